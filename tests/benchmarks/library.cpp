// Measures what has no peer program: library JOB [FOLDER], where the jobs are listed in main().
#include <hyperplane/hyperplane.hpp>

#include <chrono>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

namespace hp = hyperplane;

namespace {

long allocations = 0;

template <class T>
std::vector<T> read(const std::filesystem::path& path) {
  std::vector<T> values(file_size(path) / sizeof(T));
  std::ifstream(path, std::ios::binary)
      .read(reinterpret_cast<char*>(values.data()), static_cast<std::streamsize>(file_size(path)));
  return values;
}

/// The best of at least two runs, or of as many as fit in a fifth of a second.
template <class Work>
double seconds(const Work& work) {
  double best = 1e30;
  double total = 0;
  for (int runs = 0; runs < 2 || total < 0.2; ++runs) {
    const auto start = std::chrono::steady_clock::now();
    work();
    const double time = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    best = std::min(best, time);
    total += time;
  }
  return best;
}

hp::Model<float> random_model(hp::Index features, int classes) {
  return {hp::Rule::softmax, hp::Matrix<float>::Random(classes, features), hp::Vector<float>::Random(classes),
          hp::Labels::LinSpaced(classes, 0, classes - 1)};
}

void one_sample() {
  for (const auto& [features, classes] :
       {std::pair(4, 3), std::pair(16, 26), std::pair(784, 10), std::pair(384, 200)}) {
    const hp::Model<float> model = random_model(features, classes);
    const hp::Matrix<float> x = hp::Matrix<float>::Random(200, features);
    hp::Matrix<float> probabilities(x.rows(), classes);
    hp::Vector<float> scores(classes);
    volatile hp::Index label = 0;
    const long before = allocations;
    const double ours = seconds([&] {
      for (hp::Index i = 0; i < x.rows(); ++i) label = model.predict(x.row(i));
    });
    model.predict_proba(x, probabilities, 1);
    const long allocated = allocations - before;
    const double plain = seconds([&] {
      for (hp::Index i = 0, best = 0; i < x.rows(); ++i) {
        scores.noalias() = model.weights() * x.row(i).transpose();
        (scores + model.intercepts()).maxCoeff(&best);
        label = best;
      }
    });
    std::printf("one sample, %d features, %d classes: %.0f ns, Eigen %.0f ns, %ld allocations\n", features, classes,
                ours * 5e6, plain * 5e6, allocated);
  }
}

void functions() {
  for (const hp::Index rows : {100, 2'000'000}) {
    const hp::Matrix<float> x = hp::Matrix<float>::Random(rows, 20);
    const hp::Model<float> model = random_model(20, 20);
    const hp::Labels y = model.predict(x);
    const hp::Matrix<float> p = model.predict_proba(x);
    hp::Matrix<float> out(rows, 20);
    volatile double kept = 0;
    const auto line = [&](const char* name, const auto& work) {
      std::printf("%-18s %8ld rows of 20: %7.2f ns a row\n", name, rows,
                  seconds([&] { kept = work(); }) * 1e9 / static_cast<double>(rows));
    };
    line("copy into", [&] { return (out = x)(0, 0); });
    line("copy afresh", [&] { return hp::Matrix<float>(x + p)(y[0], y[0]); });
    line("softmax into", [&] { return hp::softmax(x, out), out(0, 0); });
    line("log_softmax into", [&] { return hp::log_softmax(x, out), out(0, 0); });
    line("sigmoid", [&] { return hp::sigmoid(x)(0, 0); });
    line("log_sigmoid", [&] { return hp::log_sigmoid(x)(0, 0); });
    line("logsumexp", [&] { return hp::logsumexp(x)[0]; });
    line("argmax", [&] { return hp::argmax(x)[0]; });
    line("one_hot", [&] { return hp::one_hot<float>(y, 20)(0, 0); });
    line("predict", [&] { return model.predict(x)[0]; });
    line("predict_proba into", [&] { return model.predict_proba(x, out), out(0, 0); });
    line("decision_function", [&] { return model.decision_function(x)(0, 0); });
    line("signed_distance", [&] { return model.signed_distance(x)(0, 0); });
    line("accuracy", [&] { return hp::accuracy(y, y); });
    line("log_loss", [&] { return hp::log_loss(y, p, model.classes()); });
    line("brier_score", [&] { return hp::brier_score(y, p, model.classes()); });
    line("top_k_accuracy", [&] { return hp::top_k_accuracy(y, p, 3, model.classes()); });
    line("confusion_matrix", [&] { return hp::confusion_matrix(y, y).counts()(0, 0); });
  }
}

double peak_bytes() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") {
  }
  double kilobytes = 0;
  status >> kilobytes;
  return 1024 * kilobytes;
}

void scaling(const std::filesystem::path& folder) {
  const auto values = read<double>(folder / "values");
  const auto labels = read<int>(folder / "labels");
  const auto x = hp::rows(values, read<int>(folder / "shape")[1]);
  const hp::Rule rule = *std::max_element(labels.begin(), labels.end()) == 1 ? hp::Rule::logistic : hp::Rule::softmax;
  const auto time = [&](hp::Index rows, int threads) {
    return seconds([&] { hp::fit(rule, {.threads = threads}, x.topRows(rows), hp::Labels::Map(labels.data(), rows)); });
  };
  const double before = peak_bytes();
  const double two = time(x.rows(), 2);
  const double added = (peak_bytes() - before) / (8 * static_cast<double>(x.size()));
  std::printf("%s: two threads %.2fx one; ten times the rows %.1fx the time; memory %.2f of the data\n",
              folder.filename().c_str(), time(x.rows(), 1) / two, two / time(x.rows() / 10, 2), added);
}

}  // namespace

// Eigen allocates with malloc, and so does operator new.
extern "C" void* __libc_malloc(std::size_t size);
extern "C" void* malloc(std::size_t size) noexcept {
  __atomic_fetch_add(&allocations, 1, __ATOMIC_RELAXED);
  return __libc_malloc(size);
}

int main(int /*count*/, char** arguments) {
  const std::string job = arguments[1];
  if (job == "one-sample") one_sample();
  if (job == "functions") functions();
  if (job == "scaling") scaling(arguments[2]);
}

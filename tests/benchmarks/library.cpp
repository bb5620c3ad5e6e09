// Measures what has no peer program: library JOB FOLDER|ROWS|'', where the jobs are listed in main().
#include <hyperplane/core/random.hpp>
#include <hyperplane/hyperplane.hpp>

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include <sys/wait.h>
#include <unistd.h>

#include "timing.hpp"

namespace hp = hyperplane;
using benchmark::read;
using benchmark::seconds;

namespace {

long allocations = 0;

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

/// Unit rows around class centres, with a common mean and a falling spectrum, as a network's embeddings have.
void large_probe(hp::Index rows) {
  constexpr hp::Index cols = 768;
  constexpr int classes = 1000;
  hp::Random random(1);
  const auto noise = [&] { return static_cast<float>(random.normal()); };
  hp::Matrix<float> centres = 0.33F * hp::Matrix<float>::NullaryExpr(classes, cols, noise);
  centres.rowwise() += Eigen::RowVectorXf::NullaryExpr(cols, noise).eval();
  const Eigen::RowVectorXf spreads = Eigen::RowVectorXf::LinSpaced(cols, 6, cols + 5).array().pow(-0.6F);
  hp::Matrix<float> x(rows, cols);
  hp::Labels y(rows);
  for (hp::Index row = 0; row < rows; ++row) {
    y[row] = static_cast<int>(row % classes);
    x.row(row) = (centres.row(y[row]) + Eigen::RowVectorXf::NullaryExpr(cols, noise)).cwiseProduct(spreads);
    x.row(row).normalize();
  }
  const double before = peak_bytes();
  hp::Report report;
  const double time = seconds([&] { report = hp::SoftmaxRegression({.l2 = 0.1}).fit(x, y).report; }, 1, 0);
  const double added = peak_bytes() - before;
  std::printf("%td x %td, %d classes: %.1f s, %td passes, gap %.1e; adds %.0f MB, %.2f of the data\n", rows, cols,
              classes, time, report.passes, report.gap.value_or(1), added / 1e6,
              added / (4 * static_cast<double>(x.size())));
}

/// The mean, since the best run would be one that the other process left alone.
double mean_fit_seconds(const hp::Matrix<double>& x, const hp::Labels& y) {
  constexpr int fits = 300;
  const auto run = [&] {
    for (int fit = 0; fit < fits; ++fit) hp::LogisticRegression().fit(x, y);
  };
  return seconds(run, 1, 0) / fits;
}

void sharing() {
  const hp::Matrix<double> x = hp::Matrix<double>::Random(30'000, 40);
  const hp::Labels y = (x.rowwise().sum().array() > 4 * Eigen::ArrayXd::Random(x.rows())).cast<int>();
  const double alone = mean_fit_seconds(x, y);
  const pid_t child = fork();
  const double shared = mean_fit_seconds(x, y);
  std::printf("30,000 x 40: %.2f ms alone, %.2fx that beside a second process\n", 1e3 * alone, shared / alone);
  if (child > 0) waitpid(child, nullptr, 0);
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
  if (job == "sharing") sharing();
  if (job == "large-probe") large_probe(*arguments[2] ? std::stol(arguments[2]) : 200'000);
  if (job == "scaling") scaling(arguments[2]);
}

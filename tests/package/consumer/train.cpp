// Trains on Iris in several ways and checks the known answers, whatever the compiler and its flags.
#include <hyperplane/hyperplane.hpp>

#include <cstdio>
#include <cstdlib>

namespace hp = hyperplane;

int count_right(const hp::Model<double>& model, const hp::Dataset& data);

namespace {

int failures = 0;

void expect(bool holds, const char* what) {
  if (!holds) std::printf("wrong: %s\n", what), ++failures;
}

bool is_near(double value, double known, double tolerance) { return std::abs(value / known - 1) < tolerance; }

template <class Action>
bool names_the_cell(const Action& action) {
  try {
    action();
  } catch (const hp::Error& error) {
    return std::string_view(error.what()).find("row 3, column 2") != std::string_view::npos;
  }
  return false;
}

}  // namespace

int main() {
  constexpr double optimum = 28.8863166041;
  hp::Dataset iris = hp::load_iris();
  const auto [model, report] = hp::SoftmaxRegression().fit(iris.x, iris.y);
  expect(report.converged && is_near(report.objective, optimum, 1e-6), "the softmax objective");
  expect(count_right(model, iris) == 146, "the softmax labels");
  expect(is_near(hp::log_loss(iris.y, model.predict_proba(iris.x)), 0.119636678, 1e-3), "the probabilities");
  expect(count_right(hp::OneVsOne().fit(iris.x, iris.y).model, iris) == 146, "one-vs-one");
  expect(count_right(hp::OneVsRest().fit(iris.x, iris.y).model, iris) == 143, "one-vs-rest");

  const hp::SoftmaxRegression sgd({.solver = hp::Sgd{}});
  expect(is_near(sgd.fit(iris.x, iris.y).report.objective, optimum, 0.02), "SGD");

  const hp::SoftmaxRegression lasso({.l1 = 1});
  const auto sparse = lasso.fit(hp::SparseMatrix<float>(iris.x.cast<float>().sparseView()), iris.y);
  expect(sparse.report.converged && (sparse.model.weights().array() == 0).any(), "L1 on sparse floats");
  expect(is_near(sparse.report.objective, lasso.fit(iris.x, iris.y).report.objective, 1e-5), "sparse against dense");

  const auto even = Eigen::seq(0, 149, 2);
  const auto sliced = hp::SoftmaxRegression().fit(iris.x(even, Eigen::seq(0, 3)), iris.y(even));
  expect(count_right(sliced.model, iris) > 140, "a slice of the rows");

  // Read at run time, so that -ffast-math cannot know them.
  for (const char* text : {"nan", "inf"}) {
    iris.x(3, 2) = std::strtod(text, nullptr);
    expect(names_the_cell([&] { hp::SoftmaxRegression().fit(iris.x, iris.y); }), "a bad number in an exact fit");
    expect(names_the_cell([&] { sgd.fit(iris.x, iris.y); }), "a bad number in SGD");
    expect(names_the_cell([&iris, &fitted = model] { fitted.predict(iris.x); }), "a bad number in a prediction");
  }
#ifdef EIGEN_OF_THE_PARENT
  std::puts("the parent's Eigen");
#endif
  std::printf("Eigen %d.%d, %d threads, %d wrong\n", EIGEN_WORLD_VERSION, EIGEN_MAJOR_VERSION,
              hp::detail::thread_count(0), failures);
  return failures;
}

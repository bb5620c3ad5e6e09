#include <hyperplane/classifiers/classifiers.hpp>
#include <hyperplane/data/iris.hpp>
#include <hyperplane/evaluation/metrics.hpp>

#include "support/checks.hpp"
#include "support/problems.hpp"

namespace descent_test {

using hp::Index;
using support::distance;
using support::near;
using Rows = hp::Matrix<double>;

hp::SparseMatrix<double> sparse(const Rows& x) { return x.sparseView(); }

/// Columns of very different sizes, some far from 0.
support::Problem unscaled_problem(Index rows, Index cols, int classes, std::uint64_t seed, double density = 1) {
  auto problem = support::random_problem(rows, cols, classes, seed, density);
  for (Index col = 0; col < cols; ++col) problem.x.col(col) *= std::pow(10.0, static_cast<double>(col % 5) - 1);
  problem.x.col(1).array() += 1e4;
  return problem;
}

/// Softmax SGD as a textbook gives it, with the intercepts in the last column.
Rows textbook(const support::Problem& data, const Eigen::VectorXd& weights, int classes, double l2,
              const hp::Sgd& sgd) {
  const Index cols = data.x.cols();
  Rows planes = Rows::Zero(classes, cols + 1);
  for (int epoch = 0; epoch < sgd.epochs; ++epoch) {
    for (Index first = 0; first < data.x.rows(); first += sgd.batch_size) {
      const Index size = std::min(sgd.batch_size, data.x.rows() - first);
      Rows gradient = l2 / weights.sum() * planes;
      gradient.col(cols).setZero();
      for (Index row = first; row < first + size; ++row) {
        Eigen::RowVectorXd x(cols + 1);
        x << data.x.row(row), 1;
        Eigen::VectorXd residual = planes.lazyProduct(x.transpose()).array().exp();
        residual /= residual.sum();
        residual[data.y[row]] -= 1;
        gradient += weights[row] / weights.mean() / static_cast<double>(size) * residual.lazyProduct(x);
      }
      planes -= sgd.learning_rate.value_or(0) * gradient;
    }
  }
  return planes;
}

TEST_CASE("per-sample softmax SGD on Iris gives the known weights") {
  const auto iris = hp::load_iris();
  const hp::Sgd sgd{.epochs = 100, .learning_rate = 0.01, .shuffle = false};
  const auto [model, report] = hp::SoftmaxRegression({.l2 = 0, .intercept = false, .solver = sgd}).fit(iris.x, iris.y);
  const Rows known{{0.845946309, 1.933741161, -2.592738728, -1.197103137},
                   {0.933542349, -0.321515714, -0.546604612, -0.988664974},
                   {-1.779488658, -1.612225446, 3.139343339, 2.185768111}};
  CHECK(distance(model.weights(), known) < 1e-8);
  CHECK(hp::accuracy(iris.y, model.predict(iris.x)) == near(123.0 / 150));
  CHECK(report.stop == hp::Stop::epochs_done);
  CHECK_FALSE(report.converged);
  CHECK(report.history.size() == 100);
}

TEST_CASE("one-vs-one by gradient descent on Iris gives the known weights") {
  const auto iris = hp::load_iris();
  const hp::GradientDescent descent{.epochs = 1000, .learning_rate = 0.02};
  const auto [model, report] = hp::OneVsOne({.l2 = 0, .intercept = false, .solver = descent}).fit(iris.x, iris.y);
  const Rows known{{-0.387685893, -1.351215093, 2.025220247, 0.874770645},
                   {-0.546525999, -1.144550665, 1.730990776, 0.879926967},
                   {-1.171492221, -0.882322162, 1.552664827, 1.412032790}};
  CHECK(distance(model.weights(), known) < 1e-8);
  CHECK(hp::accuracy(iris.y, model.predict(iris.x)) == near(146.0 / 150));
  CHECK_FALSE(report.converged);
}

TEST_CASE("with a rate, SGD is the textbook rule for any batch size, weights and L2 penalty") {
  hp::Random random(1);
  for (const Index batch_size : {1, 2, 3, 5, 8, 13, 1000}) {
    const auto classes = static_cast<int>(2 + random.below(10));
    const auto data =
        support::random_problem(70 + random.below(600), 1 + random.below(40), classes, random.next(), 0.5);
    const Eigen::VectorXd weights = support::normal_matrix(data.y.size(), 1, random).array().exp();
    const double l2 = batch_size == 1 ? 4 * weights.sum() : 3;  // so strong that the common factor must be renewed
    const hp::Sgd sgd{.epochs = 3, .learning_rate = 0.1, .batch_size = batch_size, .shuffle = false};
    const Rows expected = textbook(data, weights, classes, l2, sgd);
    const hp::SoftmaxRegression trainer({.l2 = l2, .solver = sgd});
    for (const auto& fit : {trainer.fit(data.x, data.y, weights), trainer.fit(sparse(data.x), data.y, weights)}) {
      CHECK(distance(fit.model.weights(), expected.leftCols(data.x.cols())) < 1e-11);
      CHECK(distance(fit.model.intercepts(), expected.rightCols(1)) < 1e-11);
    }
  }
}

TEST_CASE("without a rate, both solvers come close to the optimum on unscaled data") {
  const auto iris = hp::load_iris();
  CHECK(hp::SoftmaxRegression({.solver = hp::Sgd{}}).fit(iris.x, iris.y).report.objective < 1.02 * 28.8863166041);
  const auto descent = hp::SoftmaxRegression({.solver = hp::GradientDescent{}}).fit(iris.x, iris.y).report;
  CHECK(descent.converged);
  CHECK(descent.objective == near(28.8863166041, 1e-6));
  CHECK(std::is_sorted(descent.history.rbegin(), descent.history.rend()));

  hp::Random random(2);
  for (const auto& [l2, l1] : {std::pair(0.0, 0.0), {1.0, 0.0}, {1e4, 0.0}, {0.0, 5.0}, {2.0, 2.0}}) {
    const auto data = unscaled_problem(800, 10, 3, random.next(), 0.4);
    const Eigen::VectorXd weights = 50 * support::normal_matrix(800, 1, random).array().exp();
    const auto objective = [&, l2 = l2, l1 = l1](hp::Solver solver) {
      return hp::SoftmaxRegression({.l2 = 50 * l2, .l1 = 50 * l1, .solver = solver})
          .fit(data.x, data.y, weights)
          .report.objective;
    };
    const double optimum = objective(hp::Exact{});
    CHECK(objective(hp::Sgd{}) == near(optimum, 0.01));
    CHECK(objective(hp::Sgd{.batch_size = 16}) == near(optimum, 0.01));
    CHECK(objective(hp::GradientDescent{.epochs = 200}) == near(optimum, 1e-4));
  }
}

TEST_CASE("SGD learns from large numbers that are sorted by label") {
  Rows x(8000, 1);
  hp::Labels y(8000);
  for (Index row = 0; row < 8000; ++row) {
    y[row] = row >= 4000;
    x(row, 0) = (row % 4 == 0) != (row >= 4000) ? 1000 : 0;
  }
  const auto model = hp::LogisticRegression({.solver = hp::Sgd{}}).fit(x, y).model;
  CHECK(distance(model.predict_proba(Rows{{0}, {1000}}), Rows{{0.75, 0.25}, {0.25, 0.75}}) < 0.02);
}

TEST_CASE("every kind of step honours L1, with exact zeros") {
  const Rows x{{0}, {0}, {0}, {0}, {1}, {1}, {1}, {1}};
  const std::vector y{0, 0, 0, 1, 0, 1, 1, 1};
  auto wide = support::random_problem(2000, 3, 2, 3);
  hp::Random random(3);
  Rows noisy = support::normal_matrix(2000, 40, random);
  noisy.leftCols(3) = wide.x;
  for (const hp::Solver& solver :
       std::vector<hp::Solver>{hp::Sgd{}, hp::Sgd{.epochs = 300, .learning_rate = 0.003}, hp::GradientDescent{},
                               hp::GradientDescent{.learning_rate = 1}}) {
    const auto weights = [&](double l1, const Rows& rows, const auto& labels) {
      return hp::LogisticRegression({.l1 = l1, .solver = solver}).fit(rows, labels).model.weights();
    };
    CHECK(weights(1.5, x, y)(0, 0) == 0);
    const Rows few = weights(80, noisy, wide.y);
    CHECK(few.rightCols(37).isZero(0));
    CHECK(distance(few, hp::LogisticRegression({.l1 = 80}).fit(noisy, wide.y).model.weights()) < 0.05);
  }
  CHECK(hp::LogisticRegression({.l1 = 0.5, .solver = hp::Sgd{}}).fit(x, y).model.weights()(0, 0) ==
        near(1.0216512475, 0.05));
}

TEST_CASE("SGD gives one model for dense and sparse rows, and for any thread count") {
  const auto data = unscaled_problem(1500, 30, 4, 4, 0.2);
  for (const hp::Rule rule : {hp::Rule::softmax, hp::Rule::one_vs_one}) {
    for (const double l1 : {0.0, 1.0}) {
      hp::Options options{.l2 = 1, .l1 = l1, .solver = hp::Sgd{.epochs = 5, .seed = 9}, .threads = 1};
      const Rows weights = hp::fit(rule, options, data.x, data.y).model.weights();
      CHECK(distance(hp::fit(rule, options, sparse(data.x), data.y).model.weights(), weights) < 1e-8);
      options.threads = 3;
      CHECK(hp::fit(rule, options, data.x, data.y).model.weights() == weights);
      options.solver = hp::Sgd{.epochs = 5, .seed = 10};
      CHECK(hp::fit(rule, options, data.x, data.y).model.weights() != weights);
    }
  }
}

TEST_CASE("steps refuse bad numbers and senseless rates") {
  auto data = support::random_problem(50, 3, 2, 5);
  const auto fit = [&](hp::Solver solver, double l2 = 0) {
    return hp::LogisticRegression({.l2 = l2, .solver = solver}).fit(data.x, data.y);
  };
  CHECK_ERROR("too high for l2", fit(hp::Sgd{.learning_rate = 1}, 1e6));
  CHECK_ERROR("too high for l2", fit(hp::GradientDescent{.learning_rate = 1}, 1e6));
  data.x(7, 2) = 1e300;
  CHECK_ERROR("column 2", fit(hp::Sgd{}));
  CHECK_ERROR("diverged", fit(hp::Sgd{.learning_rate = 1e30}));
  CHECK_ERROR("diverged", fit(hp::GradientDescent{.learning_rate = 1e30}));
  for (const double bad : {std::nan(""), HUGE_VAL}) {
    data.x(7, 2) = bad;
    for (const auto rate : {std::optional<double>(), std::optional(0.1)}) {
      CHECK_ERROR("row 7, column 2", fit(hp::Sgd{.learning_rate = rate}));
      CHECK_ERROR("row 7, column 2", fit(hp::GradientDescent{.learning_rate = rate}));
    }
  }
}

TEST_CASE("the callback stops the steps") {
  const auto data = support::random_problem(50, 3, 2, 6);
  for (const hp::Solver& solver :
       std::vector<hp::Solver>{hp::Sgd{}, hp::GradientDescent{}, hp::GradientDescent{9, 0.1}}) {
    const auto progress = [](const hp::Progress& now) { return now.step < 2; };
    const auto report = hp::LogisticRegression({.solver = solver, .progress = progress}).fit(data.x, data.y).report;
    CHECK(report.stop == hp::Stop::cancelled);
    CHECK(report.history.size() == 2);
  }
}

}  // namespace descent_test

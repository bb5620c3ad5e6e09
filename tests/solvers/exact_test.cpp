// Each method of the exact solver, against the optimality conditions.
#include <hyperplane/classifiers/classifiers.hpp>
#include <hyperplane/solvers/detail/objective.hpp>

#include "support/checks.hpp"
#include "support/planned.hpp"
#include "support/problems.hpp"
#include "support/reference.hpp"

namespace exact_test {

using support::near;

using support::Method;
using support::StartFrom;

struct Shape {
  support::Plan plan;
  hp::Index rows;
  hp::Index cols;
  int classes;
  double density;
  double l2;
  double l1 = 0;
};

const Shape shapes[] = {
    {{Method::newton}, 6000, 40, 2, 1, 1},
    {{Method::newton}, 3000, 8, 6, 1, 0.1},
    {{Method::newton}, 8000, 90, 2, 0.04, 1},
    {{Method::newton, StartFrom::sample}, 40000, 3, 3, 1, 1},
    {{Method::block_lbfgs}, 900, 30, 25, 1, 1},
    {{Method::diagonal_lbfgs}, 500, 1500, 3, 0.01, 0.5},
    {{Method::diagonal_lbfgs, StartFrom::row_space}, 30, 900, 3, 1, 0.01},
    {{Method::dual_ascent}, 900, 700, 2, 0.003, 1},
    {{Method::dual_ascent}, 900, 700, 11, 0.003, 1},
    {{Method::l1_matrix, StartFrom::given, true}, 2000, 30, 4, 1, 0, 15},
    {{Method::l1_matrix, StartFrom::given, true}, 500, 30, 2, 1, 5, 5},
    {{Method::l1_columns, StartFrom::given, true}, 2500, 1200, 2, 0.01, 0, 0.5},
    {{Method::l1_columns, StartFrom::given, true}, 900, 600, 4, 0.01, 0, 0.5},
    {{Method::l1_columns, StartFrom::given, true}, 1500, 40, 40, 1, 0, 3},
};

TEST_CASE("every method meets the optimality conditions, with the same bits on any threads") {
  for (const Shape& shape : shapes) {
    for (const bool intercept : {true, false}) {
      CAPTURE(std::string(name_of(shape.plan.method)));
      CAPTURE(shape.rows);
      CAPTURE(intercept);
      const auto problem = support::random_problem(shape.rows, shape.cols, shape.classes, 21, shape.density);
      const hp::SparseMatrix<double> sparse = problem.x.sparseView();
      const Eigen::VectorXd weights =
          intercept ? Eigen::VectorXd::LinSpaced(shape.rows, 0.5, 1.5).eval() : Eigen::VectorXd::Ones(shape.rows);
      const auto fit = [&](double tolerance, int threads) {
        const hp::Options options{
            .l2 = shape.l2, .l1 = shape.l1, .intercept = intercept, .solver = hp::Exact{tolerance}, .threads = threads};
        const hp::NumbersView each = weights;
        return shape.density < 1 ? support::fit_by_plan(shape.plan, options, sparse, problem.y, each)
                                 : support::fit_by_plan(shape.plan, options, problem.x, problem.y, each);
      };
      const auto precise = fit(1e-13, 0);
      const support::Reference reference(problem.x, problem.y, weights, shape.l2, shape.l1, intercept, precise.model);
      CHECK(precise.report.converged);
      CHECK(precise.report.objective == near(reference.value(), 1e-11));
      // Within the tolerance, no slope exceeds the root of twice the excess times the curvature along it.
      const double curvature = static_cast<double>(shape.rows) / 2 + shape.l2;
      CHECK(reference.violation() < std::sqrt(2e-13 * reference.value() * curvature));
      if (shape.l1 > 0) CHECK((precise.model.weights().array() == 0).count() > 0);

      const auto usual = fit(1e-6, 1);
      CHECK(usual.report.converged);
      CHECK(usual.report.methods.at(shape.plan.start == StartFrom::given ? 0 : 1) == name_of(shape.plan.method));
      CHECK(usual.report.objective / precise.report.objective - 1 <= usual.report.gap.value_or(-1));
      CHECK(usual.report.objective == near(precise.report.objective, 1e-6));
      CHECK(usual.model.weights() == fit(1e-6, 3).model.weights());
    }
  }
}

/// Word counts: a few columns occur in most rows, and rows differ widely in length.
support::Problem word_counts(hp::Index rows, hp::Index words, int classes, hp::Random& random) {
  support::Problem problem{hp::Matrix<double>::Zero(rows, words), hp::Labels(rows)};
  for (hp::Index row = 0; row < rows; ++row) {
    problem.y[row] = static_cast<int>(row % classes);
    for (double left = std::exp(2 + random.normal()); left > 0; --left) {
      const auto rank = static_cast<hp::Index>(std::pow(static_cast<double>(words - classes), random.uniform()));
      ++problem.x(row, rank - 1 + (random.below(3) == 0 ? problem.y[row] : 0));
    }
  }
  return problem;
}

TEST_CASE("dual steps on word counts end where a Hessian does, however weak the penalty") {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    hp::Random random(seed);
    const int classes = seed % 2 == 0 ? 2 : 5;
    const support::Problem problem = word_counts(20 + random.below(150), 400, classes, random);
    const Eigen::VectorXd weights = Eigen::VectorXd::LinSpaced(problem.y.size(), 1, seed % 4 < 2 ? 1 : 30);
    const hp::Rule rule = classes == 2 ? hp::Rule::logistic : hp::Rule::softmax;
    hp::Options options{.l2 = std::pow(10, -4 * random.uniform()), .intercept = seed % 3 > 0};
    const auto dual =
        support::fit_by_plan({Method::dual_ascent}, options, hp::SparseMatrix<double>(problem.x.sparseView()),
                             problem.y, hp::NumbersView(weights));
    options.solver = hp::Exact{1e-11};
    CHECK(dual.report.converged);
    CHECK(dual.report.methods.front() == "dual coordinate ascent");
    CHECK(dual.report.objective == near(hp::fit(rule, options, problem.x, problem.y, weights).report.objective, 1e-6));
  }
}

TEST_CASE("the weights of a category with many levels sum to 0, and an unseen level's is 0") {
  constexpr hp::Index rows = 9000;
  const hp::Index starts[] = {0, 2, 30, 2000};
  for (const int classes : {2, 3}) {
    hp::Random random(26);
    std::vector<Eigen::Triplet<double, hp::Index>> cells;
    hp::Labels y(rows);
    for (hp::Index row = 0; row < rows; ++row) {
      for (int i = 0; i < 3; ++i) {
        const double levels = static_cast<double>(starts[i + 1] - starts[i] + (i < 2));  // the very last is never drawn
        cells.emplace_back(row, starts[i] + static_cast<hp::Index>(std::pow(levels, random.uniform())) - 1, 1);
      }
      y[row] = static_cast<int>((random.below(2) == 0 ? cells.back().col() : random.below(classes)) % classes);
    }
    hp::SparseMatrix<double> x(rows, starts[3]);
    x.setFromTriplets(cells.begin(), cells.end());
    const auto [model, report] = hp::SoftmaxRegression({.l2 = 0.3}).fit(x, y);
    CHECK(report.converged);
    CHECK(support::ran(report, "one-hot deflation"));
    CHECK(report.objective ==
          near(hp::SoftmaxRegression({.l2 = 0.3, .solver = hp::Exact{1e-12}}).fit(x, y).report.objective, 1e-6));
    for (int i = 0; i < 3; ++i) {
      CHECK(std::abs(model.weights().row(0).segment(starts[i], starts[i + 1] - starts[i]).sum()) < 1e-3);
    }
    CHECK(model.weights()(0, starts[3] - 1) == 0);
  }
}

TEST_CASE("a start that rules a class out everywhere still leads to the optimum") {
  auto problem = support::random_problem(4000, 3, 2, 27, 1, 10);
  problem.y[7] = 2;
  for (const double l1 : {0.0, 0.1}) {
    const auto best = hp::SoftmaxRegression({.l1 = l1}).fit(problem.x, problem.y);
    for (const double depth : {-30.0, -200.0, -2000.0}) {
      CAPTURE(l1);
      CAPTURE(depth);
      const hp::Vector<double> intercepts = best.model.intercepts() + depth * hp::Vector<double>::Unit(3, 2);
      const hp::Model<double> start(hp::Rule::softmax, best.model.weights(), intercepts, best.model.classes());
      const hp::Report report = hp::SoftmaxRegression({.l1 = l1, .start = start}).fit(problem.x, problem.y).report;
      CHECK(report.converged);
      CHECK(report.objective == near(best.report.objective, 2e-6));
    }
  }
}

TEST_CASE("a column far from 0 costs no digits") {
  const auto near_zero = support::random_problem(200, 4, 3, 25);
  hp::Matrix<double> x = near_zero.x;
  x.col(1) = (1024 * x.col(1)).array().round() / 1024;  // so that adding the offset is exact
  const hp::SoftmaxRegression trainer({.l2 = 1e-3, .solver = hp::Exact{1e-12}});
  const double optimum = trainer.fit(x, near_zero.y).report.objective;
  x.col(1).array() += 0x1p36;
  CHECK(trainer.fit(x, near_zero.y).report.objective == near(optimum, 1e-11));
  CHECK(trainer.fit(hp::SparseMatrix<double>(x.sparseView()), near_zero.y).report.objective == near(optimum, 1e-11));
}

TEST_CASE("a few very long rows make the dual method hand over") {
  auto problem = support::random_problem(3000, 700, 2, 22, 0.003);
  for (hp::Index row = 1; row < 100; row += 10) problem.x.row(row).setLinSpaced(20, 20 + static_cast<double>(row));
  const auto fit = hp::LogisticRegression().fit(hp::SparseMatrix<double>(problem.x.sparseView()), problem.y);
  CHECK(fit.report.converged);
  CHECK(fit.report.objective ==
        near(hp::LogisticRegression({.solver = hp::Exact{1e-11}}).fit(problem.x, problem.y).report.objective, 1e-6));
}

TEST_CASE("the gradient matches finite differences") {
  const auto data = support::random_problem(37, 3, 3, 23);
  const hp::detail::Design design(hp::detail::strided(data.x));
  const std::vector<hp::detail::Shift> shifts{{1, 2.5}};
  for (const hp::Index planes : {1, 3}) {
    hp::detail::Problem problem{.design = design, .planes = planes, .penalty = {0.3, 0}};
    for (const int label : data.y) problem.targets.push_back(static_cast<float>(planes == 1 ? label % 2 : label));
    hp::detail::Monitor monitor;
    hp::detail::Objective objective(problem, monitor, shifts);
    hp::detail::Point point{Eigen::VectorXd::LinSpaced(problem.size(), -1, 2)};
    objective.evaluate(point);
    for (hp::Index i = 0; i < problem.size(); ++i) {
      const Eigen::VectorXd step = 1e-5 * Eigen::VectorXd::Unit(problem.size(), i);
      const double rise = objective.value(point.parameters + step) - objective.value(point.parameters - step);
      CHECK(point.gradient[i] == near(rise / 2e-5, 1e-6));
    }
  }
}

TEST_CASE("the pass limit is reported, not hidden") {
  const auto problem = support::random_problem(300, 500, 3, 24, 0.004);
  const hp::SparseMatrix<double> sparse = problem.x.sparseView();
  for (const double l1 : {0.0, 0.1}) {
    const hp::SoftmaxRegression trainer({.l1 = l1, .solver = hp::Exact{.max_passes = 3}});
    for (const auto& fit : {trainer.fit(problem.x, problem.y), trainer.fit(sparse, problem.y)}) {
      CHECK(fit.report.stop == hp::Stop::pass_limit);
      CHECK_FALSE(fit.report.converged);
    }
  }
}

}  // namespace exact_test

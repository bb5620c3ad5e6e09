// Penalty factors and bounds for each feature.
#include <hyperplane/classifiers/online.hpp>
#include <hyperplane/evaluation/inference.hpp>
#include <hyperplane/evaluation/penalty_path.hpp>
#include <hyperplane/evaluation/tuning.hpp>

#include <cmath>
#include <limits>
#include <vector>

#include "support/checks.hpp"
#include "support/planned.hpp"
#include "support/problems.hpp"
#include "support/reference.hpp"

namespace penalty_test {

using support::distance;
using support::near;

constexpr double infinity = std::numeric_limits<double>::infinity();

hp::Rule rule_for(int classes) { return classes == 2 ? hp::Rule::logistic : hp::Rule::softmax; }

support::Reference reference(const support::Problem& problem, const hp::Options& options,
                             const hp::Model<double>& model) {
  return {problem.x, problem.y, Eigen::VectorXd::Ones(problem.y.size()), options, model};
}

/// Correlated columns from a formula that any language can repeat.
support::Problem waves(int classes) {
  support::Problem problem{hp::Matrix<double>(120, 6), hp::Labels(120)};
  for (int i = 0; i < 120; ++i) {
    for (int j = 0; j < 6; ++j) problem.x(i, j) = std::sin(0.7 * i * (j + 1) + j) + 0.8 * std::sin(0.31 * i);
    const auto x = problem.x.row(i);
    const double score =
        -x[0] + x[1] + x[2] - 0.5 * x[3] + x[4] + 2 * std::sin(1.9 * i + 0.3) * std::cos(0.013 * i * i);
    problem.y[i] = classes == 2 ? score > 0 : (score > -0.7) + (score > 0.9);
  }
  return problem;
}

hp::Options wave_options(double l2, double l1, bool bounded) {
  hp::Options options{.l2 = l2, .l1 = l1, .penalty_factors = {1, 0, 2.5, 0.2, 1, 4}};
  if (!bounded) return options;
  options.lower = {0, -infinity, -0.2, -infinity, -0.05, 0};
  options.upper = {infinity, infinity, 0.1, 0, 0.3, infinity};
  return options;
}

TEST_CASE("objectives with factors and bounds are glmnet's, by every method") {
  // From the coefficients of glmnet 4.1-6, with standardize = FALSE, thresh = 1e-18, alpha = l1 / (l1 + l2) and
  // lambda = (l1 + l2) * mean(factors) / rows.
  const struct {
    int classes;
    double l2;
    double l1;
    bool bounded;
    double objective;
  } cases[] = {
      {2, 2, 0, false, 54.350015372},   {2, 2, 0, true, 70.653048541},    {2, 0, 1.5, false, 56.173098733},
      {2, 0, 1.5, true, 71.692477141},  {2, 1, 0.5, false, 54.017322917}, {2, 1, 0.5, true, 71.093722537},
      {2, 0, 0, false, 46.035035799},   {2, 0, 0, true, 70.388982078},    {3, 2, 0, false, 83.236888504},
      {3, 2, 0, true, 99.148902137},    {3, 0, 1.5, false, 88.635034849}, {3, 0, 1.5, true, 103.203871819},
      {3, 1, 0.5, false, 84.110246287}, {3, 1, 0.5, true, 100.378812022}, {3, 0, 0, false, 72.832055536},
      {3, 0, 0, true, 96.383661527},
  };
  for (const auto& given : cases) {
    CAPTURE(&given - cases);
    const support::Problem problem = waves(given.classes);
    hp::Options options = wave_options(given.l2, given.l1, given.bounded);
    const auto check = [&](const hp::Fit<double>& fit) {
      CHECK(fit.report.converged);
      CHECK(fit.report.objective == near(given.objective, 1e-6));
      CHECK(fit.report.objective <= given.objective * (1 + 1e-10 + fit.report.gap.value_or(0)));
      CHECK(reference(problem, options, fit.model).value() == near(fit.report.objective));
      CHECK(reference(problem, options, fit.model).within_bounds());
    };
    check(hp::fit(rule_for(given.classes), options, hp::SparseMatrix<double>(problem.x.sparseView()), problem.y));
    for (const support::Plan& plan : support::possible_plans(options, false, given.classes)) {
      check(support::fit_by_plan(plan, options, problem.x, problem.y));
    }
    options.solver = hp::GradientDescent{.epochs = 300};
    const auto descended = hp::fit(rule_for(given.classes), options, problem.x, problem.y);
    CHECK(descended.report.objective == near(given.objective, 1e-6));
    CHECK(reference(problem, options, descended.model).within_bounds());
  }
}

TEST_CASE("a factor is a change of the column's unit") {
  auto problem = support::random_problem(200, 4, 3, 1);
  const hp::Exact exact{.tolerance = 1e-12};
  const Eigen::Vector4d units(1, 3, 0.1, 20);
  const hp::Matrix<double> scaled = problem.x * units.cwiseInverse().asDiagonal();
  for (const bool lasso : {false, true}) {
    hp::Options options{.l2 = lasso ? 0 : 2, .l1 = lasso ? 2.0 : 0.0, .solver = exact};
    const auto expected = hp::OneVsRest(options).fit(scaled, problem.y);
    for (const double unit : units) options.penalty_factors.push_back(lasso ? unit : unit * unit);
    const auto fit = hp::OneVsRest(options).fit(problem.x, problem.y);
    CHECK(fit.report.objective == near(expected.report.objective, 1e-11));
    CHECK(distance(fit.model.weights() * units.asDiagonal(), expected.model.weights()) < 1e-4);
  }
}

TEST_CASE("factors of 1 and infinite bounds change no bit") {
  const auto problem = support::random_problem(100, 2, 3, 2);
  const hp::Options idle{.penalty_factors = {1, 1}, .lower = {-infinity, -infinity}, .upper = {infinity, infinity}};
  CHECK(hp::SoftmaxRegression(idle).fit(problem.x, problem.y).model.weights() ==
        hp::SoftmaxRegression().fit(problem.x, problem.y).model.weights());
}

TEST_CASE("weights that bounds hold lie exactly on them, from any start") {
  for (const int classes : {2, 3}) {
    const auto problem = support::random_problem(300, 8, classes, 3, 1, 5);
    for (const hp::Rule rule : {hp::Rule::softmax, hp::Rule::one_vs_one, hp::Rule::one_vs_rest}) {
      for (const hp::Start& start : {hp::Start(), hp::Start(hp::RandomStart{1})}) {
        hp::Options options{.start = start, .lower = std::vector(8, -0.0123), .upper = std::vector(8, 0.07)};
        options.lower[0] = 0.03;
        options.lower[1] = options.upper[1] = -1.1;
        const auto fit = hp::fit(rule, options, problem.x, problem.y);
        CHECK(fit.report.gap.value_or(1) <= 1e-6);
        int held = 0;
        for (hp::Index i = 0; i < fit.model.weights().size(); ++i) {
          const double weight = fit.model.weights().data()[i];
          const auto col = static_cast<std::size_t>(i % 8);
          const double room = std::min(weight - options.lower[col], options.upper[col] - weight);
          CHECK((room == 0 || room > 1e-6));
          held += room == 0;
        }
        CHECK(2 * held > fit.model.weights().size());
        if (rule == hp::Rule::softmax) CHECK(reference(problem, options, fit.model).excess() < 1e-6);
      }
    }
  }
}

TEST_CASE("columns that never occur keep their own factors and bounds") {
  const support::Problem problem = waves(3);
  const hp::Options narrow = wave_options(1, 0.5, true);
  hp::Options options{.l2 = 1,
                      .l1 = 0.5,
                      .penalty_factors = std::vector(6000, 3.0),
                      .lower = std::vector(6000, -1.0),
                      .upper = std::vector(6000, 5.0)};
  hp::SparseMatrix<double> wide(120, 6000);
  for (std::size_t j = 0; j < 6; ++j) {
    const auto col = static_cast<hp::Index>(j);
    for (hp::Index row = 0; row < 120; ++row) wide.insert(row, 1000 * col + 7) = problem.x(row, col);
    options.penalty_factors[1000 * j + 7] = narrow.penalty_factors[j];
    options.lower[1000 * j + 7] = narrow.lower[j];
    options.upper[1000 * j + 7] = narrow.upper[j];
  }
  options.lower[500] = 2;
  const auto fit = hp::SoftmaxRegression(options).fit(wide, problem.y);
  const double forced = 3 * 3 * (0.5 * 2 * 2 + 0.5 * 2);
  CHECK(fit.report.objective ==
        near(hp::SoftmaxRegression(narrow).fit(problem.x, problem.y).report.objective + forced, 2e-6));
  CHECK((fit.model.weights().col(500).array() == 2).all());
  CHECK(fit.model.weights().col(501).isZero(0));
}

TEST_CASE("columns too rare to overcome their own threshold are left out, and no others, all along a path") {
  constexpr int rows = 400;
  constexpr int words = 4000;
  constexpr int classes = 17;
  hp::Random random(6);
  hp::Labels y(rows);
  hp::Matrix<double> x = hp::Matrix<double>::Zero(rows, words);
  for (int row = 0; row < rows; ++row) {
    y[row] = row % classes;
    for (int word = 0; word < 8; ++word) x(row, random.below(words)) = 0.5;
    x(row, y[row] + random.below(3)) = 1;
    x(row, 30) = x(row, 3) + (row % 50 == 0 ? 0.5 : 0);
  }
  const hp::SparseMatrix<double> sparse = x.sparseView();
  hp::Options options{.l2 = 0, .penalty_factors = std::vector(words, 1.0), .lower = std::vector(words, -1.0)};
  for (std::size_t col = 100; col < 200; ++col) options.penalty_factors[col] = 0.05;
  options.lower[300] = 0.25;
  const auto path = hp::penalty_path({hp::Rule::softmax, options}, sparse, y, {.penalties = {2, 1}});
  for (std::size_t i = 0; i < path.fits.size(); ++i) {
    const auto& [model, report] = path.fits[i];
    options.l1 = path.penalties[i];
    CHECK(report.converged);
    CHECK(model.weights().middleCols(100, 100).cwiseAbs().maxCoeff() > 0);
    // The slopes of all columns, by plain algebra.
    const hp::Matrix<double> residuals = model.predict_proba(sparse) - hp::one_hot(y, classes).cast<double>();
    const hp::Matrix<double> slopes = residuals.transpose() * sparse;
    double worst = 0;
    for (std::size_t col = 0; col < words; ++col) {
      const double threshold = options.l1 * options.penalty_factors[col];
      for (int k = 0; k < classes; ++k) {
        const double weight = model.weights()(k, static_cast<hp::Index>(col));
        const double slope = slopes(k, static_cast<hp::Index>(col));
        worst = std::max(worst, -slope - (weight < 0 ? -threshold : threshold));
        if (weight > options.lower[col]) worst = std::max(worst, slope - (weight > 0 ? -threshold : threshold));
      }
    }
    CHECK(worst < 1e-4);
    CHECK(model.weights().col(300).minCoeff() == 0.25);
  }
}

TEST_CASE("unpenalised columns that separate are found, unless a bound holds them") {
  auto problem = support::random_problem(200, 4, 2, 4);
  for (hp::Index row = 0; row < 200; ++row) {  // only their difference tells
    problem.x(row, 3) = problem.x(row, 2) + (problem.y[row] == 1 && row % 5 == 0 ? 1 : 0);
  }
  const auto stop = [&](const hp::Options& options) {
    return hp::LogisticRegression(options).fit(problem.x, problem.y).report.stop;
  };
  CHECK(stop({.penalty_factors = {1, 1, 0, 0}}) == hp::Stop::separable);
  CHECK(stop({.l1 = 1, .penalty_factors = {1, 1, 0, 0}}) == hp::Stop::separable);
  CHECK(stop({.penalty_factors = {1, 1, 1, 0}}) == hp::Stop::converged);
  CHECK(stop({.l2 = 0, .upper = {infinity, infinity, 0, infinity}}) == hp::Stop::separable);
  CHECK(stop({.l2 = 0, .upper = {infinity, infinity, infinity, 3}}) == hp::Stop::converged);
}

TEST_CASE("a path starts where the penalised weights vanish, and a search keeps the bounds") {
  for (const int classes : {2, 3}) {
    const support::Problem problem = waves(classes);
    hp::Options options = wave_options(0, 0, true);
    const hp::AnyTrainer trainer{rule_for(classes), options};
    const auto path = hp::penalty_path(trainer, problem.x, problem.y, {.count = 12});
    const auto moving = [](const hp::Model<double>& model) {
      return (model.weights().colwise().norm().array() > 0).count();
    };
    CHECK(moving(path.fits[0].model) == 1);
    options.l1 = 0.95 * path.penalties[0];
    CHECK(moving(hp::fit(trainer.rule, options, problem.x, problem.y).model) > 1);
    for (std::size_t i = 0; i < path.fits.size(); ++i) {
      options.l1 = path.penalties[i];
      CHECK(reference(problem, options, path.fits[i].model).within_bounds());
      CHECK(reference(problem, options, path.fits[i].model).excess() <= path.fits[i].report.gap.value_or(0) + 1e-13);
    }
    const hp::PenaltyChoice choice = hp::choose_penalty(trainer, problem.x, problem.y);
    CHECK(choice.options.lower == options.lower);
    CHECK(choice.chosen > 0);
  }
}

TEST_CASE("bad factors and bounds name the feature, and what cannot use them says why") {
  const auto problem = support::random_problem(50, 2, 2, 5);
  const auto fit = [&](const hp::Options& options) {
    return hp::LogisticRegression(options).fit(problem.x, problem.y);
  };
  const double nan = std::numeric_limits<double>::quiet_NaN();
  CHECK_ERROR("penalty_factors has 3 numbers, but x has 2 features", fit({.penalty_factors = {1, 1, 1}}));
  CHECK_ERROR("upper has 1 numbers", fit({.upper = {1}}));
  for (const double bad : {-1.0, nan, infinity}) CHECK_ERROR("for feature 1", fit({.penalty_factors = {1, bad}}));
  for (const double bad : {nan, infinity}) {
    CHECK_ERROR("for feature 1", fit({.lower = {0, bad}}));
    CHECK_ERROR("for feature 0", fit({.upper = {-bad, 0}}));
  }
  CHECK_ERROR("feature 1 has the lower bound 2", fit({.lower = {0, 2}, .upper = {1, 1}}));
  CHECK_ERROR("use Exact or GradientDescent", fit({.solver = hp::Sgd{}, .lower = {0, 0}}));
  CHECK_ERROR("an online learner", hp::OnlineLearner(hp::Rule::logistic, {.penalty_factors = {1, 0}}, {{0, 1}, 2, 50}));
  CHECK_ERROR("a bound may hold", hp::infer(hp::LogisticRegression({.l2 = 0, .lower = {0, 0}}), problem.x, problem.y));
}

}  // namespace penalty_test

// What holds for every trainer, solver, scalar and storage.
#include <hyperplane/classifiers/classifiers.hpp>

#include <future>
#include <limits>
#include <vector>

#include "support/checks.hpp"
#include "support/problems.hpp"

namespace contract_test {

using support::distance;
using support::near;

/// Factors and bounds, of which some hold.
hp::Options constrained(hp::Options options, std::size_t features) {
  for (std::size_t j = 0; j < features; ++j) {
    options.penalty_factors.push_back(static_cast<double>(j % 3));
    options.lower.push_back(j % 2 == 0 ? 0 : -0.3);
    options.upper.push_back(j % 4 == 1 ? 0.2 : std::numeric_limits<double>::infinity());
  }
  return options;
}

template <class Check>
void for_each_trainer(std::size_t features, const Check& check) {
  const hp::Solver solvers[] = {hp::Exact{.tolerance = 1e-13}, hp::GradientDescent{.epochs = 40},
                                hp::GradientDescent{.epochs = 40, .learning_rate = 0.1}, hp::Sgd{.epochs = 5},
                                hp::Sgd{.epochs = 5, .learning_rate = 0.05, .batch_size = 3}};
  const std::pair<hp::Rule, hp::Loss> families[] = {
      {hp::Rule::logistic, hp::Loss::log},           {hp::Rule::softmax, hp::Loss::log},
      {hp::Rule::one_vs_one, hp::Loss::log},         {hp::Rule::one_vs_rest, hp::Loss::log},
      {hp::Rule::logistic, hp::Loss::hinge},         {hp::Rule::one_vs_one, hp::Loss::hinge},
      {hp::Rule::logistic, hp::Loss::squared_hinge}, {hp::Rule::one_vs_rest, hp::Loss::squared_hinge}};
  for (const auto& family : families) {
    for (const hp::Solver& solver : solvers) {
      for (const double l1 : {0.0, 0.7}) {
        if (family.second == hp::Loss::hinge && (l1 > 0 || std::holds_alternative<hp::GradientDescent>(solver))) {
          continue;
        }
        CAPTURE(&family - families);
        CAPTURE(&solver - solvers);
        CAPTURE(l1);
        const hp::Options options{.l2 = 0.5, .l1 = l1, .solver = solver, .loss = family.second};
        const int classes = family.first == hp::Rule::logistic ? 2 : 4;
        check(family.first, options, classes);
        if (family.second == hp::Loss::hinge || std::holds_alternative<hp::Sgd>(solver)) continue;
        INFO("with factors and bounds");
        check(family.first, constrained(options, features), classes);
      }
    }
  }
}

template <class A, class B>
double model_distance(const hp::Model<A>& a, const hp::Model<B>& b) {
  return std::max(distance(a.weights(), b.weights()), distance(a.intercepts(), b.intercepts()));
}

TEST_CASE_TEMPLATE("every storage gives the same model, whose outputs are distributions and labels", Scalar, float,
                   double) {
  for_each_trainer(5, [](hp::Rule rule, const hp::Options& options, int classes) {
    const auto problem = support::random_problem(90, 5, classes, 11, 0.6);
    const hp::Labels y = 3 * problem.y.array() - 4;
    const hp::Matrix<Scalar> x = problem.x.cast<Scalar>();
    const auto fit = hp::fit(rule, options, x, y);
    const hp::Model<Scalar>& model = fit.model;
    CHECK(model.classes() == hp::Labels::LinSpaced(classes, -4, 3 * classes - 7));
    CHECK(fit.report.objective == fit.report.history.back());
    CHECK(fit.report.converged == (fit.report.stop == hp::Stop::converged));
    CHECK(fit.report.passes > 0);

    REQUIRE(model.loss() == options.loss);
    if (model.has_probabilities()) {
      const hp::Matrix<Scalar> p = model.predict_proba(x);
      CHECK(p.minCoeff() >= 0);
      CHECK(distance(p.rowwise().sum(), Eigen::VectorXd::Ones(90)) < 1e-6);
      CHECK((hp::one_hot(hp::argmax(p), classes).rowwise().sum().array() == 1).all());
    }
    CHECK((model.predict(x).array() == y.array()).count() > 90 / classes);

    Eigen::MatrixX<Scalar> larger = Eigen::MatrixX<Scalar>::Ones(99, 7);
    larger.block(3, 1, 90, 5) = x;
    const std::vector<Scalar> buffer(x.data(), x.data() + x.size());
    const auto check_same = [&](const auto& stored) {
      CHECK(model_distance(hp::fit(rule, options, stored, y).model, model) < 2e-5);
    };
    check_same(hp::rows(buffer, 5));
    check_same(larger.block(3, 1, 90, 5));
    check_same(-(-x));
    check_same(hp::SparseMatrix<Scalar>(x.sparseView()));
    check_same(Eigen::SparseMatrix<Scalar, Eigen::ColMajor, std::int64_t>(x.sparseView()));
  });
}

TEST_CASE("weights equal repeated rows") {
  for_each_trainer(4, [](hp::Rule rule, const hp::Options& options, int classes) {
    if (std::holds_alternative<hp::Sgd>(options.solver)) return;
    const auto problem = support::random_problem(60, 4, classes, 12);
    std::vector<double> weights;
    std::vector<hp::Index> repeated;
    for (hp::Index row = 0; row < 60; ++row) {
      weights.push_back(static_cast<double>((row + 1) % 5));
      repeated.insert(repeated.end(), static_cast<std::size_t>((row + 1) % 5), row);
    }
    const auto weighted = hp::fit(rule, options, problem.x, problem.y, weights);
    const auto plain =
        hp::fit(rule, options, problem.x(repeated, Eigen::indexing::all), hp::Labels(problem.y(repeated)));
    CHECK(model_distance(weighted.model, plain.model) < 1e-5);
    CHECK(weighted.report.objective == near(plain.report.objective, 1e-9));
  });
}

TEST_CASE("class weights are row weights") {
  for_each_trainer(4, [](hp::Rule rule, hp::Options options, int classes) {
    const auto problem = support::random_problem(60, 4, classes, 13);
    Eigen::VectorXd weights(60);
    std::map<int, double> factors;
    for (hp::Index row = 0; row < 60; ++row) {
      const auto alike = static_cast<double>((problem.y.array() == problem.y[row]).count());
      weights[row] = factors[problem.y[row]] = 60 / (classes * alike);
    }
    const auto expected = hp::fit(rule, options, problem.x, problem.y, weights).model;
    for (const hp::ClassWeights& given : {hp::ClassWeights(hp::Balanced{}), hp::ClassWeights(factors)}) {
      options.class_weights = given;
      CHECK(model_distance(hp::fit(rule, options, problem.x, problem.y).model, expected) < 1e-6);
    }
  });
}

TEST_CASE("the callback sees the steps and can stop the fit, and there is no intercept unless wanted") {
  for_each_trainer(4, [](hp::Rule rule, hp::Options options, int classes) {
    const auto problem = support::random_problem(60, 4, classes, 14);
    options.intercept = false;
    options.start = hp::RandomStart{3};
    int calls = 0;
    options.progress = [&](const hp::Progress& progress) { return progress.objective > 0 && ++calls < 2; };
    const auto fit = hp::fit(rule, options, problem.x, problem.y);
    CHECK(calls == 2);
    CHECK(fit.report.stop == hp::Stop::cancelled);
    CHECK(fit.model.intercepts().isZero(0));
    options.progress = [](const hp::Progress&) -> bool { throw hp::Error("from the callback"); };
    CHECK_ERROR("from the callback", hp::fit(rule, options, problem.x, problem.y));
  });
}

TEST_CASE("a model as the start carries a fit on") {
  const auto problem = support::random_problem(200, 4, 3, 15);
  const auto descend = [&](int epochs, hp::Start start) {
    const hp::GradientDescent solver{.epochs = epochs, .learning_rate = 0.1};
    return hp::OneVsOne({.solver = solver, .start = std::move(start)}).fit(problem.x, problem.y).model;
  };
  CHECK(model_distance(descend(6, descend(4, hp::RandomStart{1})), descend(10, hp::RandomStart{1})) < 1e-14);
  const auto cold = hp::SoftmaxRegression().fit(problem.x, problem.y);
  const auto warm = hp::SoftmaxRegression({.start = cold.model.cast<float>()}).fit(problem.x, problem.y);
  CHECK(warm.report.converged);
  CHECK(warm.report.passes <= 3);
}

TEST_CASE("neither the thread count nor a fit alongside changes a bit") {
  for_each_trainer(30, [](hp::Rule rule, hp::Options options, int classes) {
    if (auto* descent = std::get_if<hp::GradientDescent>(&options.solver)) descent->epochs = 3;
    if (auto* sgd = std::get_if<hp::Sgd>(&options.solver)) sgd->epochs = 1;
    if (auto* exact = std::get_if<hp::Exact>(&options.solver)) exact->tolerance = 1e-4;
    const auto problem = support::random_problem(6000, 30, classes, 16);
    const auto on = [&](int threads) {
      hp::Options own = options;
      own.threads = threads;
      return hp::fit(rule, own, problem.x, problem.y).model;
    };
    auto alongside = std::async(std::launch::async, on, 1);
    const auto one = on(1);
    CHECK(model_distance(alongside.get(), one) == 0);
    for (const int threads : {2, 4, 7}) CHECK(model_distance(on(threads), one) == 0);
  });
}

}  // namespace contract_test

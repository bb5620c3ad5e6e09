// Support vector machines: closed forms, the methods against each other, and what is refused.
#include <hyperplane/classifiers/classifiers.hpp>
#include <hyperplane/classifiers/online.hpp>

#include "support/checks.hpp"
#include "support/planned.hpp"
#include "support/problems.hpp"

namespace svm_test {

using support::distance;
using support::near;

constexpr hp::Loss hinges[] = {hp::Loss::squared_hinge, hp::Loss::hinge};

TEST_CASE("two points get the hyperplane of the closed form, wherever they lie") {
  const hp::Matrix<double> x{{1000.0}, {1004.0}};
  for (const double l2 : {0.5, 20.0}) {
    CAPTURE(l2);
    const hp::Exact solver{.tolerance = 1e-10};
    const auto squared = hp::LinearSvm({.l2 = l2, .solver = solver}).fit(x, {3, 8});
    const double weight = 8 / (16 + l2);  // 2 (1 - 2 w)^2 + l2 w^2 / 2 is least
    CHECK(squared.model.loss() == hp::Loss::squared_hinge);
    CHECK(squared.model.weights()(0, 0) == near(weight, 1e-4));
    CHECK(squared.model.intercepts()[0] == near(-1002 * weight, 1e-4));
    CHECK(squared.model.predict(x) == hp::Labels{{3, 8}});

    const auto plain = hp::LinearSvm({.l2 = l2, .solver = solver, .loss = hp::Loss::hinge}).fit(x, {3, 8});
    const double widest = std::min(0.5, 4 / l2);
    CHECK(plain.report.converged);
    CHECK(plain.model.weights()(0, 0) == near(widest, 1e-4));
    CHECK(plain.report.objective == near(2 * (1 - 2 * widest) + l2 / 2 * widest * widest, 1e-9));
  }
}

TEST_CASE("a support vector machine has one hyperplane for two classes, and else one for each") {
  const auto three = support::random_problem(80, 4, 3, 1);
  for (const hp::Loss loss : hinges) {
    const auto fit = hp::LinearSvm({.loss = loss}).fit(three.x, three.y);
    CHECK(fit.model.rule() == hp::Rule::one_vs_rest);
    CHECK_ERROR("calibrated", fit.model.predict_proba(three.x));
    double sum = 0;
    for (int label = 0; label < 3; ++label) {
      const auto lone = hp::LinearSvm({.loss = loss}).fit(three.x, (three.y.array() == label).cast<int>());
      CHECK(lone.model.weights().rows() == 1);
      sum += lone.report.objective;
    }
    CHECK(fit.report.objective == near(sum, 2e-6));
  }
}

TEST_CASE("dual ascent proves both hinges by itself, on sparse and on dense rows") {
  const auto problem = support::random_problem(120, 300, 2, 2, 0.03);
  const hp::SparseMatrix<double> sparse = problem.x.sparseView();
  for (const hp::Loss loss : hinges) {
    for (const bool intercept : {false, true}) {
      CAPTURE(static_cast<int>(loss));
      CAPTURE(intercept);
      const hp::Options options{.l2 = 30, .intercept = intercept, .loss = loss};
      const auto primal =
          support::fit_by_plan(support::possible_plans(options, false, 2)[0], options, problem.x, problem.y).report;
      for (const hp::Report& dual :
           {support::fit_by_plan({support::Method::dual_ascent}, options, sparse, problem.y).report,
            support::fit_by_plan({support::Method::dual_ascent}, options, problem.x, problem.y).report}) {
        CHECK(dual.methods.size() == 1);
        CHECK(dual.gap.value() <= 1e-6);
        CHECK(dual.objective <= primal.objective * (1 + *dual.gap));
        CHECK(primal.objective <= dual.objective * (1 + primal.gap.value()));
      }
    }
  }
}

TEST_CASE("SGD and an online learner come near the optimum of each hinge, on unscaled columns") {
  auto problem = support::random_problem(2000, 6, 3, 3);
  problem.x.col(0) = 1000 * problem.x.col(0).array() + 5000;
  for (const hp::Loss loss : hinges) {
    CAPTURE(static_cast<int>(loss));
    const auto exact = hp::LinearSvm({.loss = loss}).fit(problem.x, problem.y);
    const auto stepped = hp::LinearSvm({.solver = hp::Sgd{}, .loss = loss}).fit(problem.x, problem.y);
    CHECK(stepped.report.objective == near(exact.report.objective, 0.005));

    hp::OnlineLearner learner(hp::LinearSvm::rule, {.loss = loss}, {{0, 1, 2}, 6, 2000});
    for (int epoch = 0; epoch < 20; ++epoch) {
      learner.learn(problem.x, problem.y);
      learner = hp::OnlineLearner::load(learner.save());
    }
    CHECK(learner.model().loss() == loss);
    CHECK((learner.model().predict(problem.x).array() == exact.model.predict(problem.x).array()).count() > 1940);
  }
}

TEST_CASE("a loss that does not suit the trainer or the other options is refused") {
  const auto problem = support::random_problem(20, 2, 3, 4);
  const hp::Options hinge{.loss = hp::Loss::hinge};
  CHECK_ERROR("use LinearSvm", hp::LogisticRegression(hinge));
  CHECK_ERROR("use LinearSvm", hp::SoftmaxRegression(hinge));
  CHECK_ERROR("use LogisticRegression", hp::LinearSvm({.loss = hp::Loss::log}));
  CHECK_ERROR("needs a penalty", hp::LinearSvm({.l2 = 0}));
  CHECK_ERROR("only the L2 penalty", hp::LinearSvm({.l1 = 1, .loss = hp::Loss::hinge}));
  CHECK_ERROR("smooth loss", hp::LinearSvm({.solver = hp::GradientDescent{}, .loss = hp::Loss::hinge}));
  CHECK_ERROR("softmax has the log-loss", hp::fit(hp::Rule::softmax, hinge, problem.x, problem.y));
}

}  // namespace svm_test

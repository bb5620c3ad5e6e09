// Fits that go on past the tolerance.
#include <hyperplane/classifiers/classifiers.hpp>

#include "support/checks.hpp"
#include "support/problems.hpp"

namespace full_precision_test {

TEST_CASE("at full precision a weight of 2 is a repeated row to eight digits, and the gap is still proved") {
  hp::Random random(5);
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    CAPTURE(seed);
    const auto rows = static_cast<hp::Index>(10 + random.below(30));
    const auto problem = support::random_problem(rows, static_cast<hp::Index>(2 + random.below(100)), 3, seed);
    hp::Matrix<double> twice(2 * rows, problem.x.cols());
    twice << problem.x, problem.x;
    hp::Labels labels(2 * rows);
    labels << problem.y, problem.y;

    const hp::Rule rule = seed % 3 == 0 ? hp::Rule::softmax : hp::Rule::one_vs_rest;
    const hp::Options options{.solver = hp::Exact{.full_precision = true},
                              .loss = seed % 3 == 2 ? hp::Loss::squared_hinge : hp::Loss::log};
    const auto weighted = hp::fit(rule, options, problem.x, problem.y, Eigen::VectorXd::Constant(rows, 2));
    const auto repeated = hp::fit(rule, options, twice, labels);
    CHECK(weighted.report.converged);
    CHECK(weighted.report.gap.value_or(1) < 1e-11);
    CHECK((weighted.model.weights() - repeated.model.weights()).cwiseAbs().maxCoeff() < 1e-8);
  }
}

TEST_CASE("the hinge refuses full precision") {
  CHECK_THROWS_AS(hp::LinearSvm({.solver = hp::Exact{.full_precision = true}, .loss = hp::Loss::hinge}), hp::Error);
}

}  // namespace full_precision_test

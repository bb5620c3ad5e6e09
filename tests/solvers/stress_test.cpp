// Seeded hostile problems through the exact solver. HYPERPLANE_STRESS sets how many; the default is a quick slice.
#include <hyperplane/classifiers/classifiers.hpp>

#include <cstdlib>
#include <map>

#include "support/checks.hpp"
#include "support/problems.hpp"
#include "support/reference.hpp"

namespace stress_test {

struct Hostile : support::Problem {
  Eigen::VectorXd weights{};
  hp::Options options{};
  int classes = 2;
  bool sparse = false;
};

double power_of_ten(hp::Random& random, double least, double most) {
  return std::pow(10, least + (most - least) * random.uniform());
}

void spoil_columns(Hostile& problem, hp::Random& random) {
  hp::Matrix<double>& x = problem.x;
  const bool scaled = random.below(2) == 0;
  const bool shifted = random.below(3) == 0;
  for (hp::Index col = 0; col < x.cols(); ++col) {
    if (random.below(40) == 0) x(random.below(x.rows()), col) *= power_of_ten(random, 1, 8);
    if (shifted && random.below(2) == 0) {
      x.col(col).array() += power_of_ten(random, 0, problem.options.intercept ? 6 : 4);
    }
    if (scaled) x.col(col) *= power_of_ten(random, -8, 8);
    if (random.below(15) == 0) x.col(col).setConstant(random.below(2) == 0 ? 0 : x(0, col));
    if (col > 0 && random.below(15) == 0) x.col(col) = x.col(random.below(col));
  }
}

Hostile hostile_problem(std::uint64_t seed) {
  hp::Random random(seed);
  const int classes = random.below(2) == 0 ? 2 : 2 + static_cast<int>(random.below(4));
  const bool wide = random.below(6) == 0;
  const auto rows = classes + static_cast<hp::Index>(power_of_ten(random, 0.5,
                                                                  wide                    ? 1.3
                                                                  : random.below(20) == 0 ? 3.7
                                                                                          : 2.6));
  const hp::Index cols = wide ? rows + 1 + random.below(60 / classes) : 1 + random.below(10);
  const double density = random.below(3) == 0 ? 0.1 + 0.3 * random.uniform() : 1;
  Hostile problem{support::random_problem(rows, cols, classes, random.next(), density, power_of_ten(random, -0.5, 2))};
  problem.classes = classes;
  problem.sparse = random.below(3) == 0;
  problem.options.intercept = random.below(5) != 0;
  problem.options.l2 = random.below(5) == 0 ? 0 : power_of_ten(random, -6, 6);
  if (random.below(4) == 0) problem.options.l1 = power_of_ten(random, -4, 2);
  if (problem.options.l1 > 0 && random.below(2) == 0) problem.options.l2 = 0;
  spoil_columns(problem, random);
  if (random.below(5) == 0) {  // the last class keeps a row or two
    for (hp::Index row = classes + 1; row < rows; ++row) problem.y[row] %= classes - 1;
  }
  problem.weights.setOnes(rows);
  if (const hp::Index spread = random.below(12); spread < 3) {
    for (double& weight : problem.weights) {
      weight = power_of_ten(random, -2.0 * static_cast<double>(spread + 1), 2.0 * static_cast<double>(spread + 1));
    }
  }
  return problem;
}

TEST_CASE("hostile problems converge if they are penalised, and no fit claims an optimum that it lacks") {
  const char* wanted = std::getenv("HYPERPLANE_STRESS");
  const auto count = static_cast<std::uint64_t>(wanted ? std::atoll(wanted) : 300);
  std::map<hp::Stop, int> stops;
  double worst = 0;
  for (std::uint64_t seed = 0; seed < count; ++seed) {
    CAPTURE(seed);
    const Hostile problem = hostile_problem(seed);
    const hp::Options& options = problem.options;
    const hp::Rule rule = problem.classes == 2 && seed % 4 != 0 ? hp::Rule::logistic : hp::Rule::softmax;
    const auto fit = problem.sparse ? hp::fit(rule, options, hp::SparseMatrix<double>(problem.x.sparseView()),
                                              problem.y, problem.weights)
                                    : hp::fit(rule, options, problem.x, problem.y, problem.weights);
    ++stops[fit.report.stop];
    if (*options.l2 > 0 || options.l1 > 0) CHECK(fit.report.converged);
    if (!fit.report.converged) continue;
    const support::Reference reference(problem.x, problem.y, problem.weights, *options.l2, options.l1,
                                       options.intercept, fit.model);
    const double excess = reference.excess();
    worst = std::max(worst, excess);
    CHECK(excess <= 1e-6);
    CHECK(fit.report.objective == support::near(reference.value(), 1e-6));
  }
  if (!wanted) return;
  for (const auto& stop : stops) MESSAGE(stop.second, " times: ", std::string(hp::describe(stop.first)));
  MESSAGE("the largest excess of a converged fit: ", worst);
}

}  // namespace stress_test

// Seeded hostile problems through every method of the exact solver. HYPERPLANE_STRESS sets how many, as COUNT or
// FIRST:END; the default is a quick slice.
#include <cstdlib>
#include <map>
#include <string>

#include "support/checks.hpp"
#include "support/hostile.hpp"
#include "support/line_descent.hpp"
#include "support/planned.hpp"
#include "support/reference.hpp"

namespace stress_test {

/// The seeds to run, and what came of them.
class Tally {
 public:
  explicit Tally(std::uint64_t slice) : end(slice) {
    if (!wanted_) return;
    const std::string text = wanted_;
    end = std::stoull(text.substr(text.find(':') + 1));
    if (text.find(':') != std::string::npos) first = std::stoull(text);
  }
  Tally(const Tally&) = delete;
  ~Tally() {
    if (!wanted_) return;
    for (const auto& count : counts_) MESSAGE(count.second, " times: ", count.first);
    MESSAGE("the largest excess of a converged fit: ", worst_, "; the most passes: ", most_passes_);
  }

  std::uint64_t first = 0;
  std::uint64_t end;

  bool whole() const { return wanted_ != nullptr; }

  /// `penalized` says that every column is.
  void count(const hp::Report& report, bool penalized) {
    ++counts_[std::string(hp::describe(report.stop))];
    for (const std::string& method : report.methods) ++counts_[method];
    if (penalized && report.converged && !report.gap) ++counts_["rounding left a penalised fit without a gap"];
    most_passes_ = std::max(most_passes_, report.passes);
    if (penalized) CHECK_MESSAGE(report.converged, std::string(hp::describe(report.stop)), " at pass ", report.passes);
  }

  /// `excess` is what an independent method has gained on a converged fit.
  void check_claim(const hp::Report& report, double excess) {
    worst_ = std::max(worst_, excess);
    CHECK(excess <= report.gap.value_or(1e-6) + 1e-13);  // what `long double` rounds where scores cancel
    CHECK(report.gap.value_or(0) <= 1e-6);
  }

 private:
  const char* wanted_ = std::getenv("HYPERPLANE_STRESS");
  std::map<std::string, int> counts_;
  double worst_ = 0;
  hp::Index most_passes_ = 0;
};

/// No row's own class may lose to another along the direction by more than rounding, and some must win by more.
void check_separates(const hp::Matrix<double>& direction, const support::SmallHostile& problem) {
  using Wide = Eigen::Matrix<long double, Eigen::Dynamic, Eigen::Dynamic>;
  Wide planes = Wide::Zero(problem.classes, direction.cols());
  planes.bottomRows(direction.rows()) = direction.cast<long double>();
  Wide cells = Wide::Ones(problem.x.rows(), direction.cols());
  cells.leftCols(problem.x.cols()) = problem.x.cast<long double>();
  const Wide scores = cells.lazyProduct(planes.transpose());
  const Wide sizes = cells.cwiseAbs().lazyProduct(planes.transpose().cwiseAbs());
  long double least = 0;
  long double greatest = 0;
  for (hp::Index row = 0; row < cells.rows(); ++row) {
    for (hp::Index k = 0; k < problem.classes; ++k) {
      const int own = problem.y[row];
      const long double margin = (scores(row, own) - scores(row, k)) / (sizes(row, own) + sizes(row, k) + 1e-300L);
      least = std::min(least, margin);
      greatest = std::max(greatest, margin);
    }
  }
  CHECK(least >= -1e-12L);
  CHECK(greatest > -least);
  for (hp::Index col = 0; col < problem.x.cols(); ++col) {
    const auto penalty = support::penalty_in(problem.options).of(col);
    const double rise = direction.col(col).maxCoeff() - (direction.rows() > 1 ? direction.col(col).minCoeff() : 0);
    if (rise != 0) CHECK((penalty.is_open(rise) || (direction.rows() > 1 && penalty.is_open(-rise))));
  }
}

void check_small(const support::SmallHostile& problem, const hp::Fit<double>& fit, Tally& tally) {
  const hp::Options& options = problem.options;
  const auto penalty = support::penalty_in(options);
  tally.count(fit.report, penalty.covers_all());
  if (penalty.absent()) CHECK_FALSE(fit.report.gap);
  const support::Reference reference(problem.x, problem.y, problem.weights, options, fit.model);
  CHECK(reference.within_bounds());
  if (!fit.report.converged) return;
  if (penalty.of(problem.x.cols() - 1).is_open(-1) && penalty.of(problem.x.cols() - 1).is_open(1)) {
    CHECK_FALSE(problem.has_telling_level);
  }
  tally.check_claim(fit.report, reference.excess());
  CHECK(fit.report.objective == support::near(reference.value(), 1e-6));
}

/// By the solver's own plan, and by one that the seed picks.
void check_plans(const support::SmallHostile& problem, std::uint64_t seed, Tally& tally) {
  CAPTURE(seed);
  const hp::SparseMatrix<double> sparse = problem.x.sparseView();
  const hp::Rule rule =
      problem.classes == 2 && (seed % 4 != 0 || problem.options.loss) ? hp::Rule::logistic : hp::Rule::softmax;
  check_small(problem,
              problem.sparse ? hp::fit(rule, problem.options, sparse, problem.y, problem.weights)
                             : hp::fit(rule, problem.options, problem.x, problem.y, problem.weights),
              tally);

  const std::vector<support::Plan> plans = support::possible_plans(problem.options, problem.sparse, problem.classes);
  support::Plan plan = plans[(problem.options.loss ? seed / 2 : seed) % plans.size()];
  if (plan.start == support::StartFrom::row_space && problem.x.rows() > 100) plan.start = support::StartFrom::given;
  const std::string method(name_of(plan.method));
  CAPTURE(method);
  const hp::NumbersView weights = problem.weights;
  const auto fit = problem.sparse ? support::fit_by_plan(plan, problem.options, sparse, problem.y, weights)
                                  : support::fit_by_plan(plan, problem.options, problem.x, problem.y, weights);
  const bool started = plan.start != support::StartFrom::given;
  if (started) CHECK(fit.report.methods.at(0) == name_of(plan.start));
  CHECK(fit.report.methods.at(started ? 1 : 0) == method);
  check_small(problem, fit, tally);
  if (fit.report.stop == hp::Stop::separable) check_separates(fit.separating_direction, problem);
}

TEST_CASE("hostile small problems converge if they are penalised, by any plan, and no claim is false") {
  Tally tally(200);
  for (std::uint64_t seed = tally.first; seed < tally.end; ++seed) {
    check_plans(support::SmallHostile(seed), seed, tally);
  }
}

TEST_CASE("hostile small problems do the same with factors and bounds") {
  Tally tally(150);
  for (std::uint64_t seed = tally.first; seed < tally.end; ++seed) {
    check_plans(support::SmallHostile::constrained(seed), seed, tally);
  }
}

TEST_CASE("hostile small problems do the same under both hinges") {
  Tally tally(60);
  for (std::uint64_t seed = tally.first; seed < tally.end; ++seed) {
    check_plans(support::SmallHostile::with_hinge(seed), seed, tally);
  }
}

TEST_CASE("classes that lie so far apart that the squared hinge is a wall are proved by the hard-margin path") {
  Tally tally(0);
  for (const std::uint64_t seed : {140U, 272U, 290U, 2102U}) {
    check_plans(support::SmallHostile::with_hinge(seed), seed, tally);
  }
}

TEST_CASE("hostile medium problems converge, and no claim is false") {
  Tally tally(8);
  for (std::uint64_t seed = tally.first; seed < tally.end; ++seed) {
    CAPTURE(seed);
    const support::MediumHostile problem(seed, tally.whole() ? 1 : 0.3);
    const auto fit_with = [&](const hp::Options& options) {
      const hp::Rule rule = problem.classes == 2 ? hp::Rule::logistic : hp::Rule::softmax;
      return problem.dense ? hp::fit(rule, options, hp::Matrix<double>(problem.x), problem.y)
                           : hp::fit(rule, options, problem.x, problem.y);
    };
    const auto descent_from = [&](const hp::Model<double>& model) {
      return support::LineDescent(problem.x, problem.y, problem.amounts, *problem.options.l2, problem.options.l1,
                                  problem.options.intercept, model);
    };
    const auto [model, report] = fit_with(problem.options);
    tally.count(report, true);
    if (!report.converged) continue;
    support::LineDescent descent = descent_from(model);
    const long double value = descent.value();
    CHECK(report.objective == support::near(static_cast<double>(value), 1e-8));
    tally.check_claim(report, descent.excess());

    hp::Options further = problem.options;
    further.solver = hp::Exact{.tolerance = 1e-10, .max_passes = 10 + report.passes / 4};
    further.start = model;
    tally.check_claim(report, static_cast<double>(value / descent_from(fit_with(further).model).value() - 1));
  }
}

TEST_CASE("hostile medium problems converge under both hinges, to one optimum from any start") {
  Tally tally(3);
  for (std::uint64_t seed = tally.first; seed < tally.end; ++seed) {
    CAPTURE(seed);
    support::MediumHostile problem(seed, tally.whole() ? 0.5 : 0.2);
    for (int& label : problem.y) label %= 2;
    hp::Options options = problem.options;
    options.loss = options.l1 > 0 || seed % 3 == 0 ? hp::Loss::squared_hinge : hp::Loss::hinge;
    const hp::Report report = hp::LinearSvm(options).fit(problem.x, problem.y).report;
    tally.count(report, true);
    options.start = hp::RandomStart{seed};
    const hp::Report other = hp::LinearSvm(options).fit(hp::Matrix<double>(problem.x), problem.y).report;
    if (report.converged) tally.check_claim(report, report.objective / other.objective - 1);
  }
}

}  // namespace stress_test

// Where a penalty matters for some data, and the fits along it.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include <hyperplane/classifiers/detail/training.hpp>
#include <hyperplane/evaluation/detail/tuning/fit_series.hpp>
#include <hyperplane/evaluation/penalty_path.hpp>

namespace hyperplane::detail {

HYPERPLANE_COMPILED std::vector<double> descending(std::vector<double> penalties) {
  for (const double penalty : penalties) {
    if (!is_weight(penalty)) fail("one of the penalties is ", penalty, "; they must be finite and not negative");
  }
  std::sort(penalties.begin(), penalties.end(), std::greater());
  return penalties;
}

/// The best model whose penalised weights are all as near to 0 as their bounds allow.
inline Parameters resting_model(Problem problem) {
  Parameters parameters = prior_model(problem, problem.class_weights());
  std::vector<ElasticNet::Column> columns;
  bool moves = false;
  for (Index col = 0; col < problem.cols() && !problem.penalty.uniform(); ++col) {
    const WeightPenalty own = problem.penalty.of(col);
    columns.push_back({1, own.unpenalized() ? own.bounds : Bounds{own.rest(), own.rest()}});
    moves = moves || own.unpenalized() || own.rest() != 0;
  }
  if (!moves) return parameters;
  problem.penalty = {0, 0, std::move(columns)};
  Monitor monitor;
  solve(Exact{.tolerance = 1e-12}, problem, parameters, monitor);
  return parameters;
}

/// The least L1 penalty at which that model is the optimum: its steepest slope that no bound holds, over the factor.
/// The problem's own `l1` must be above 0.
inline double vanishing_l1(const Problem& problem) {
  Point point{resting_model(problem)};
  Monitor monitor;
  Objective(problem, monitor).evaluate(point);
  double steepest = 0;
  problem.penalty.for_each_weight(
      problem.weights(point.parameters).read_only(), [&](const WeightPenalty& own, Index i) {
        const double pull = WeightPenalty{.bounds = own.bounds}.violation(point.parameters[i], point.gradient[i]);
        if (own.l1 > 0) steepest = std::max(steepest, pull * (problem.penalty.threshold() / own.l1));
      });
  return steepest * (problem.penalty.uniform() ? 1 + 1e-9 : 1 + 1e-5);  // a fitted model's slopes have fewer digits
}

HYPERPLANE_COMPILED PenaltyRange penalty_range(const AnyTrainer& trainer, Penalty penalty, const Design& design,
                                               const LabelsView& y, std::span<const double> weights,
                                               const LabelSets* sets) {
  Labelling labelling = labelling_by(trainer.options, design, y, sets, weights);
  const Index classes = std::ssize(labelling.classes);
  const Rule rule = rule_in_force(trainer.rule, trainer.options, classes);
  check_class_count(rule, classes);
  Options options = trainer.options;
  set_penalty(options, penalty, 1);
  const Problem whole = whole_problem(rule, options, design, labelling);
  Monitor monitor;
  const DataStatistics statistics(whole, monitor);
  std::vector<double> scatters;
  for (Index col = 0; col < design.cols(); ++col) {
    const WeightPenalty own = whole.penalty.of(col);
    const double factor = penalty == Penalty::l2 ? own.l2 : own.l1 * own.l1;
    const double spread = statistics.variance(col, whole.intercept);
    if (spread > 0 && factor > 0) scatters.push_back(spread * statistics.total_weight / factor);
  }
  if (scatters.empty()) return {};
  const auto [least, most] = std::minmax_element(scatters.begin(), scatters.end());
  if (penalty == Penalty::l2) return {10 * whole.sharpness() * *most, *least / 100};
  const Members members(rule, classes, whole, std::move(labelling.rows_of_label));
  double highest = 0;
  for (Index member = 0; member < members.count(); ++member) {
    const bool constant = sets && members.positive_rows(member) % whole.rows() == 0;
    if (!constant) highest = std::max(highest, vanishing_l1(members[member]));
  }
  return {highest > 0 ? highest : 1, std::sqrt(*least) / 10};
}

HYPERPLANE_COMPILED PenaltyPath<double> follow_path(AnyTrainer trainer, const Design& design, const LabelsView& y,
                                                    const PathOptions& options, const NumbersView& weights) {
  PenaltyPath<double> path{descending(options.penalties), {}};
  if (path.penalties.empty()) {
    if (options.count < 2) fail("count is ", options.count, "; a path needs at least 2 penalties");
    const double highest = penalty_range(trainer, options.penalty, design, y, weights).highest;
    // Weights answer to the square root of l2 as they do to l1. With more columns than rows, low penalties only
    // overfit.
    const double decades = (options.penalty == Penalty::l1 ? 1 : 2) * (design.cols() > design.rows() ? 2 : 3);
    for (int i = 0; i < options.count; ++i) {
      path.penalties.push_back(highest * std::pow(10, -decades * i / (options.count - 1)));
    }
  }
  FitSeries series(std::move(trainer), options.penalty, design, y, weights, false);
  for (const double penalty : path.penalties) {
    if (path.fits.emplace_back(series.fit(penalty)).report.stop == Stop::cancelled) break;
  }
  path.penalties.resize(path.fits.size());
  return path;
}

}  // namespace hyperplane::detail

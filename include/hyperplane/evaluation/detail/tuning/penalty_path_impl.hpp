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

/// The least L1 penalty at which all weights are 0: the steepest slope of the loss at the best intercepts.
inline double vanishing_l1(const Problem& problem) {
  Point point{prior_model(problem, problem.class_weights())};
  Monitor monitor;
  Objective(problem, monitor).evaluate(point);
  double steepest = 0;
  for (Index i = 0; i < problem.weight_count(); ++i) steepest = std::max(steepest, std::abs(point.gradient[i]));
  return steepest;
}

HYPERPLANE_COMPILED PenaltyRange penalty_range(const AnyTrainer& trainer, Penalty penalty, const Design& design,
                                               const LabelsView& y, std::span<const double> weights) {
  check_labels(design.rows(), y, weights);
  Labelling labelling = label_rows(y, weights, trainer.options.class_weights);
  const Index classes = std::ssize(labelling.classes);
  check_class_count(trainer.rule, classes);
  const Problem whole = whole_problem(trainer.rule, trainer.options, design, labelling);
  Monitor monitor;
  const DataStatistics statistics(whole, monitor);
  std::vector<double> scatters;
  for (Index col = 0; col < design.cols(); ++col) {
    if (const double spread = statistics.variance(col, whole.intercept); spread > 0) {
      scatters.push_back(spread * statistics.total_weight);
    }
  }
  if (scatters.empty()) return {};
  const auto [least, most] = std::minmax_element(scatters.begin(), scatters.end());
  if (penalty == Penalty::l2) return {10 * *most, *least / 100};
  const Members members(trainer.rule, classes, whole);
  double highest = 0;
  for (Index member = 0; member < members.count(); ++member) highest = std::max(highest, vanishing_l1(members[member]));
  return {highest > 0 ? highest * (1 + 1e-9) : 1, std::sqrt(*least) / 10};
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

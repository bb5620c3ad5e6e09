// A walk down the precision-recall curve to its best point for a goal.
#pragma once

#include <algorithm>
#include <limits>
#include <utility>

#include <hyperplane/evaluation/detail/ranked_rows.hpp>
#include <hyperplane/evaluation/detail/text.hpp>
#include <hyperplane/evaluation/threshold.hpp>

namespace hyperplane {
namespace detail {

HYPERPLANE_COMPILED void check(const ThresholdGoal& goal) {
  const auto check_share = [](const char* name, double share) {
    if (is_nan(share) || share <= 0 || share > 1) {
      fail("the ", name, " to reach is ", share, "; give one above 0, up to 1");
    }
  };
  if (const auto* least = std::get_if<PrecisionAtLeast>(&goal)) check_share("precision", least->share);
  if (const auto* least = std::get_if<RecallAtLeast>(&goal)) check_share("recall", least->share);
}

/// What the goal wants most of, and then what breaks a tie. Nothing if the point misses the goal.
inline std::optional<std::pair<double, double>> merit(const ThresholdGoal& goal, const ThresholdChoice& point) {
  constexpr double rounding = 1e-12;  // of sums of weights
  if (const auto* least = std::get_if<PrecisionAtLeast>(&goal)) {
    if (point.precision < least->share * (1 - rounding)) return std::nullopt;
    return std::pair(point.recall, point.precision);
  }
  if (const auto* least = std::get_if<RecallAtLeast>(&goal)) {
    if (point.recall < least->share * (1 - rounding)) return std::nullopt;
    return std::pair(point.precision, point.recall);
  }
  return std::pair(point.f1(), point.precision);
}

/// A threshold that `above` exceeds and `below` does not, as far as it can lie between 0 and 1.
inline double threshold_between(double below, double above) {
  using Limits = std::numeric_limits<double>;
  const double middle = (below + above) / 2;
  return std::clamp(middle < above ? middle : below, Limits::min(), 1 - Limits::epsilon() / 2);
}

}  // namespace detail

HYPERPLANE_COMPILED ThresholdChoice choose_threshold(const LabelsView& truth, const NumbersView& probabilities,
                                                     const ThresholdGoal& goal, std::optional<int> positive,
                                                     const NumbersView& weights) {
  using namespace detail;
  check(goal);
  const Ranking ranking(truth, probabilities, positive, weights);
  for (Index row = 0; row < truth.size(); ++row) {
    if (weight_of(weights, row) > 0) check_probability(probabilities[row], row);
  }
  std::optional<ThresholdChoice> best;
  double most_precision = 0;
  ranking
      .trace(CurveKind::precision_recall,
             [&](const CurvePoint& point) {
               if (point.x == 0) return;
               const ThresholdChoice here{point.threshold, point.y, point.x};
               most_precision = std::max(most_precision, here.precision);
               if (merit(goal, here) > (best ? merit(goal, *best) : std::nullopt)) best = here;
             })
      .value();
  if (!best) {
    fail("no threshold reaches a precision of ", std::get<PrecisionAtLeast>(goal).share, "; the most is ",
         with_digits(most_precision, 4));
  }
  double next_below = 0;
  for (Index row = 0; row < truth.size(); ++row) {
    if (weight_of(weights, row) == 0) continue;
    best->rows_above += probabilities[row] >= best->threshold;
    if (probabilities[row] < best->threshold) next_below = std::max(next_below, probabilities[row]);
  }
  best->threshold = threshold_between(next_below, best->threshold);
  return *best;
}

}  // namespace hyperplane

// The report's table of thresholds for two classes.
#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <string>

#include <hyperplane/plot/detail/cutoffs.hpp>
#include <hyperplane/plot/detail/markup.hpp>

namespace hyperplane::detail {

/// The next threshold below a score that a person could type: three digits of a probability, or of what it lacks of 1.
inline double round_threshold_below(double score, bool is_probability) {
  const double size = is_probability ? std::clamp(std::min(score, 1 - score), 1e-9, 0.1) : 0.1;
  const double steps_in_one = std::pow(10, 2 - std::floor(std::log10(size)));
  return (std::ceil(score * steps_in_one) - 1) / steps_in_one;
}

/// A line for each of the thresholds that flag the top hundredth to half of the rows, and for the model's `own`. Each
/// line is exact for its threshold as it is printed.
inline Cells threshold_cells(const Cutoffs& rows, bool are_probabilities, double own) {
  const Tally& all = rows.all();
  std::map<double, double> threshold_by_flagged;
  for (const double share : {0.001, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5}) {
    // The top thousandth matters only where there are no more positives than a few times that.
    if (share < 0.01 && all.positives > 0.01 * all.total()) continue;
    const double threshold = round_threshold_below(rows.score_of_top(share), are_probabilities);
    if (threshold > 0 || !are_probabilities) threshold_by_flagged[rows.above(threshold).total()] = threshold;
  }
  threshold_by_flagged[rows.above(own).total()] = own;

  Cells cells{{are_probabilities ? "probability above" : "score above", "rows flagged", "precision", "recall", "lift"}};
  for (const auto& [flagged, threshold] : threshold_by_flagged) {
    const double found = rows.above(threshold).positives;
    const bool is_own = threshold == own;
    cells.push_back({with_digits(threshold, is_own ? 6 : 12) + (is_own ? " (the model's)" : ""),
                     percent(flagged / all.total()), flagged > 0 ? with_decimals(found / flagged, 3) : "undefined",
                     with_decimals(found / all.positives, 3),
                     flagged > 0 ? with_decimals(found / flagged * all.total() / all.positives, 1) : "undefined"});
  }
  return cells;
}

}  // namespace hyperplane::detail

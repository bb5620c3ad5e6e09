// The curves and areas of rows ranked by their scores, and calibration.
#pragma once

#include <algorithm>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include <hyperplane/evaluation/curves.hpp>
#include <hyperplane/evaluation/detail/ranked_rows.hpp>

namespace hyperplane {

HYPERPLANE_COMPILED Measure roc_auc(const LabelsView& truth, const NumbersView& scores, std::optional<int> positive,
                                    const NumbersView& weights) {
  return detail::Ranking(truth, scores, positive, weights).area(detail::CurveKind::roc);
}

HYPERPLANE_COMPILED Measure average_precision(const LabelsView& truth, const NumbersView& scores,
                                              std::optional<int> positive, const NumbersView& weights) {
  return detail::Ranking(truth, scores, positive, weights).area(detail::CurveKind::precision_recall);
}

HYPERPLANE_COMPILED Curve roc_curve(const LabelsView& truth, const NumbersView& scores, std::optional<int> positive,
                                    const NumbersView& weights) {
  return detail::Ranking(truth, scores, positive, weights).curve(detail::CurveKind::roc);
}

HYPERPLANE_COMPILED Curve precision_recall_curve(const LabelsView& truth, const NumbersView& scores,
                                                 std::optional<int> positive, const NumbersView& weights) {
  return detail::Ranking(truth, scores, positive, weights).curve(detail::CurveKind::precision_recall);
}

HYPERPLANE_COMPILED std::vector<CalibrationBin> calibration_bins(const LabelsView& truth,
                                                                 const NumbersView& probabilities,
                                                                 std::optional<int> positive,
                                                                 const NumbersView& weights, int count) {
  constexpr int most_bins = 1'000'000;
  if (count < 1 || count > most_bins) detail::fail("calibration_bins: ask for 1 to ", most_bins, " bins, not ", count);
  detail::check_one_for_each_label(truth, probabilities.size(), "probabilities");
  detail::checked_total_weight(weights, truth.size());
  if (!positive && detail::distinct_labels(truth).size() == 1) {
    detail::fail("calibration_bins: all rows are of one class; pass the label of the positive class");
  }
  const int label = detail::positive_label(truth, positive);
  std::vector<CalibrationBin> bins(detail::to_size(count));
  for (Index row = 0; row < truth.size(); ++row) {
    const double weight = detail::weight_of(weights, row);
    if (weight == 0) continue;
    detail::check_probability(probabilities[row], row);
    const int place = std::clamp(static_cast<int>(std::ceil(probabilities[row] * count)), 1, count) - 1;
    CalibrationBin& bin = bins[detail::to_size(place)];
    bin.predicted += weight * probabilities[row];
    bin.observed += weight * (truth[row] == label);
    bin.rows += weight;
  }
  std::erase_if(bins, [](const CalibrationBin& bin) { return bin.rows == 0; });
  for (CalibrationBin& bin : bins) bin = {bin.predicted / bin.rows, bin.observed / bin.rows, bin.rows};
  return bins;
}

}  // namespace hyperplane

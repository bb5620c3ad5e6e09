// The accuracy, and where it lies on new rows.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include <hyperplane/evaluation/detail/inference/normal.hpp>
#include <hyperplane/evaluation/metrics.hpp>

namespace hyperplane {

HYPERPLANE_COMPILED double accuracy(const LabelsView& truth, const LabelsView& predicted, const NumbersView& weights) {
  detail::check_one_for_each_label(truth, predicted.size(), "predictions");
  return detail::weighted_mean(truth.size(), weights, 0.3, [&](Index row) { return truth[row] == predicted[row]; });
}

HYPERPLANE_COMPILED Interval accuracy_interval(const LabelsView& truth, const LabelsView& predicted,
                                               const NumbersView& weights, double confidence) {
  const double share = accuracy(truth, predicted, weights);
  return detail::share_interval(share, detail::effective_rows(truth.size(), weights), detail::critical_z(confidence));
}

HYPERPLANE_COMPILED Interval grouped_accuracy_interval(const LabelsView& truth, const LabelsView& predicted,
                                                       const LabelsView& groups, double confidence,
                                                       const NumbersView& weights) {
  using namespace detail;
  if (groups.empty()) return accuracy_interval(truth, predicted, weights, confidence);
  check_one_for_each_label(truth, groups.size(), "groups");
  const double share = accuracy(truth, predicted, weights);
  const double total = checked_total_weight(weights, truth.size());
  const ClassIndex index(distinct_labels(groups));
  std::vector<double> residuals(to_size(index.size()));
  for (Index row = 0; row < truth.size(); ++row) {
    const double residual = (truth[row] == predicted[row] ? 1 : 0) - share;
    residuals[to_size(index.find(groups[row], row))] += weight_of(weights, row) / total * residual;
  }
  const double count = to_double(index.size());
  const double rows = effective_rows(truth.size(), weights);
  const double squares = std::inner_product(residuals.begin(), residuals.end(), residuals.begin(), 0.0);
  // With one group, or with all rows right or all wrong, nothing shows that a group is worth more than one row.
  const bool informative = count > 1 && share > 0 && share < 1;
  const double effect = informative ? squares * count / (count - 1) * rows / (share * (1 - share)) : rows / count;
  return share_interval(share, rows / std::max(effect, 1.0), critical_z(confidence));
}

HYPERPLANE_COMPILED double majority_baseline(const LabelsView& truth, const NumbersView& weights) {
  const double total = detail::checked_total_weight(weights, truth.size());
  const std::vector<double> sizes = detail::ClassIndex(detail::distinct_labels(truth)).sizes(truth, weights);
  return *std::max_element(sizes.begin(), sizes.end()) / total;
}

}  // namespace hyperplane

// The counts behind the multi-label metrics.
#pragma once

#include <algorithm>

#include <hyperplane/evaluation/multi_label.hpp>

namespace hyperplane {
namespace detail {

inline std::vector<int> first_labels(Index count) {
  std::vector<int> labels(to_size(count));
  std::iota(labels.begin(), labels.end(), 0);
  return labels;
}

inline bool has_label(std::span<const int> labels, int label) {
  return std::binary_search(labels.begin(), labels.end(), label);
}

}  // namespace detail

HYPERPLANE_COMPILED LabelSetScores::LabelSetScores(const LabelSetsView& truth, const LabelSetsView& predicted,
                                                   const NumbersView& weights)
    : ScoresByClass(detail::first_labels(std::max(truth.labels(), predicted.labels())),
                    detail::checked_total_weight(weights, truth.rows())) {
  detail::check_row_count("predicted", detail::to_size(predicted.rows()), truth.rows());
  for (Index row = 0; row < truth.rows(); ++row) {
    const double weight = detail::weight_of(weights, row);
    std::size_t hits = 0;
    for (const int label : truth[row]) tally(label).actual += weight;
    for (const int label : predicted[row]) {
      tally(label).answered += weight;
      if (!detail::has_label(truth[row], label)) continue;
      tally(label).hits += weight;
      ++hits;
    }
    if (hits == truth[row].size() && hits == predicted[row].size()) exact_ += weight;
  }
}

HYPERPLANE_COMPILED double precision_at_k(const LabelSetsView& truth, const Matrix<int>& ranked, Index k,
                                          const NumbersView& weights) {
  if (k < 1 || k > ranked.cols()) {
    detail::fail("precision_at_k: k is ", k, "; it must be from 1 to the ", ranked.cols(),
                 " labels that each row ranks");
  }
  detail::check_row_count("ranked", detail::to_size(ranked.rows()), truth.rows());
  return detail::weighted_mean(truth.rows(), weights, 5 * detail::to_double(k), [&](Index row) {
    double hits = 0;
    for (Index place = 0; place < k; ++place) hits += detail::has_label(truth[row], ranked(row, place));
    return hits / detail::to_double(k);
  });
}

}  // namespace hyperplane

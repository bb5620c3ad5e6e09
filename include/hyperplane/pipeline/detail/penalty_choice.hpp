// Which penalty `train` chooses by itself, and the search for it among a fit's rows.
#pragma once

#include <algorithm>
#include <numeric>
#include <optional>
#include <vector>

#include <hyperplane/data/detail/group_parts.hpp>
#include <hyperplane/pipeline/detail/training_record.hpp>

namespace hyperplane::detail {

/// The one that was asked for or, if no penalty is given, L2 for features that the usual penalty does not suit. Text is
/// at unit length, and wants a hundredth of it or less. Curves have many more weights than straight lines.
inline AutoPenalty penalty_to_choose(const TrainingOptions& options) {
  if (options.auto_penalty != AutoPenalty::none || options.fit.l2 || options.fit.l1 != 0) return options.auto_penalty;
  return options.columns.text.empty() && !options.columns.wants_curves() ? AutoPenalty::none : AutoPenalty::l2;
}

/// A class with one row, or in one group, cannot be in every fold, so it has no say. If that leaves too few, a search
/// that nobody asked for gives way to the usual penalty.
inline std::optional<PenaltyChoice> choose_penalty_on(const Design& x, const Labels& y, RowWeights row_weights,
                                                      const Labels& groups, const TrainingOptions& options,
                                                      TrainingRecord& record, const LabelSets* sets = nullptr) {
  RowNumbers counted;
  Index classes = 0;
  for (const RowNumbers& rows : rows_by_value(y)) {
    if (is_one_group(rows, groups)) continue;
    counted.insert(counted.end(), rows.begin(), rows.end());
    ++classes;
  }
  if (classes < (sets ? 1 : 2)) {
    const std::string fault =
        concat("too few classes have more than one ", groups.size() > 0 ? "group" : "row", " to choose a penalty by");
    if (options.auto_penalty != AutoPenalty::none) {
      fail(fault, "; give it", groups.size() > 0 ? ", or use `.group = \"\"`" : "");
    }
    record.warn(fault + ", so a fit took `.l2` 1");
    return std::nullopt;
  }
  std::vector<double> weights(to_size(y.size()));
  for (const Index row : counted) weights[to_size(row)] = weight_of(row_weights, row);
  const Index units =
      groups.size() > 0 ? std::ssize(distinct_labels(LabelsView(groups_of(groups, counted)))) : std::ssize(counted);
  TuningOptions tuning{.penalty = options.auto_penalty == AutoPenalty::l1 ? Penalty::l1 : Penalty::l2,
                       .folds = {.seed = options.split.seed, .groups = groups}};
  tuning.folds.count = static_cast<int>(std::min<Index>(tuning.folds.count, units));
  // Where a few rows or templates are all told apart, the loss falls for ever, and the model would be sure of any text.
  if (options.auto_penalty == AutoPenalty::none && !options.columns.text.empty()) {
    tuning.least_penalty =
        1e-4 / rows_per_weight(std::ssize(counted), std::accumulate(weights.begin(), weights.end(), 0.0));
  }
  return search_penalty({record.rule(), options.fit}, {&x}, y, tuning, weights, sets);
}

}  // namespace hyperplane::detail

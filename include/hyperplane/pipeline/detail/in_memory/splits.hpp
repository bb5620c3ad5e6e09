// Which rows `train` holds out for its score.
#pragma once

#include <algorithm>
#include <vector>

#include <hyperplane/pipeline/detail/training_record.hpp>

namespace hyperplane::detail {

/// A fifth of a few dozen groups would give a score that is mostly luck, so each fifth is held out in turn, where that
/// is cheap and leaves every class to train on.
inline TrainingOptions with_folds_for_few_groups(TrainingOptions options, const Labels& y, const Labels& groups) {
  constexpr int folds = 5;
  constexpr Index many_groups = 100;
  constexpr Index many_rows = 100'000;
  const bool usual_split = options.folds == 0 && options.split.shuffle && options.split.test_fraction == 1.0 / folds;
  if (!usual_split || groups.size() == 0 || groups.size() > many_rows) return options;
  const Index count = std::ssize(distinct_labels(LabelsView(groups)));
  const std::vector<RowNumbers> classes = rows_by_value(y);
  const auto is_lone = [&](const RowNumbers& rows) { return is_one_group(rows, groups); };
  if (count >= folds && count < many_groups && std::none_of(classes.begin(), classes.end(), is_lone)) {
    options.folds = folds;
  }
  return options;
}

/// One for each of the options' folds.
inline std::vector<Split<RowNumbers>> fold_splits(const Labels& y, const Labels& groups, const TrainingFile& file,
                                                  const TrainingOptions& options) {
  Labels fold_of_row;
  try {
    fold_of_row = stratified_folds(y, options.folds, options.split.seed, file.class_names, groups);
  } catch (const Error& error) {
    if (file.group_name.empty()) throw;
    fail(error.what(), ". The groups are those of ", in_quotes(file.group_name), "; `.group = \"\"` splits row by row");
  }
  std::vector<Split<RowNumbers>> splits;
  splits.reserve(to_size(options.folds));
  for (int fold = 0; fold < options.folds; ++fold) splits.push_back(rows_by_part(fold_of_row, fold));
  return splits;
}

/// One split, or none if the training rows are to be scored.
inline std::vector<Split<RowNumbers>> plain_split(const Labels& y, Labels groups, SplitOptions how) {
  if (how.test_fraction == 0) return {};
  how.groups = std::move(groups);
  std::vector<int> held_out(to_size(y.size()));
  const RowNumbers test = draw_split(y, how).test;
  for (const Index row : test) held_out[to_size(row)] = 1;
  if (test.empty()) return {};
  return {rows_by_part(held_out, 1)};
}

}  // namespace hyperplane::detail

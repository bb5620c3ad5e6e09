// The calibration and the threshold that `train` is asked to choose, from folds within a fit's rows.
#pragma once

#include <algorithm>

#include <hyperplane/evaluation/calibration.hpp>
#include <hyperplane/pipeline/detail/in_memory/fit_rows.hpp>
#include <hyperplane/pipeline/detail/training_record.hpp>

namespace hyperplane::detail {

inline FoldOptions folds_to_decide_by(const FitRows& rows, const TrainingFile& file, const TrainingOptions& options) {
  const bool grouped = rows.groups.size() > 0;
  for (const RowNumbers& members : rows_by_value(rows.y)) {
    if (!is_one_group(members, rows.groups)) continue;
    fail(options.calibrate ? "`.calibrate`" : "`.threshold_for`", " needs folds, but only one ",
         grouped ? "group" : "row", " of those to train on has the label ",
         in_quotes(file.class_names[to_size(rows.y[members[0]])]), "; add more of that class, or leave it out");
  }
  FoldOptions folds{.seed = options.split.seed, .groups = rows.groups};
  const Index units = grouped ? std::ssize(distinct_labels(LabelsView(rows.groups))) : rows.y.size();
  folds.count = static_cast<int>(std::min<Index>(folds.count, units));
  return folds;
}

inline void warn_of_weak(const Decisions& decisions, TrainingRecord& record) {
  constexpr Index enough_rows = 20;
  const auto& [calibration, threshold] = decisions;
  if (calibration && calibration->scales.maxCoeff() == 0) {
    record.warn(
        "out of fold, the scores say nothing of the classes, so a calibrated model gives all rows the same "
        "probabilities");
  }
  if (threshold && threshold->rows_above < enough_rows) {
    record.warn(concat("fewer than ", enough_rows,
                       " training rows lie above the chosen threshold, so new rows may give quite another precision"));
  }
}

inline Model<double> decided(Model<double> model, const Decisions& decisions) {
  if (decisions.calibration) model = decisions.calibration->folded_into(model);
  return decisions.threshold ? model.with_threshold(decisions.threshold->threshold) : model;
}

}  // namespace hyperplane::detail

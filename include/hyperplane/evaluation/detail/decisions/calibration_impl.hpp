// Calibration on given rows, and calibration and thresholds from folds.
#pragma once

#include <hyperplane/evaluation/calibration.hpp>
#include <hyperplane/evaluation/detail/decisions/unseen_scores.hpp>

namespace hyperplane::detail {

HYPERPLANE_COMPILED Model<double> Calibration::folded_into(const Model<double>& model) const {
  Matrix<double> weights = model.weights();
  Vector<double> intercepts = model.intercepts();
  for (Index plane = 0; plane < weights.rows(); ++plane) {
    for (Index feature = 0; feature < weights.cols(); ++feature) weights(plane, feature) *= scales[plane];
    intercepts[plane] = scales[plane] * intercepts[plane] + offsets[plane];
  }
  return {rule, std::move(weights), std::move(intercepts), model.classes()};
}

HYPERPLANE_COMPILED Calibration calibration_on(const Model<double>& model, const Design& x, const LabelsView& y,
                                               const NumbersView& row_weights) {
  check_not_transposed(x.rows(), x.cols(), y.size());
  check_row_count("y", to_size(y.size()), x.rows());
  UnseenScores scores(model, y, row_weights);
  RowNumbers counted = all_rows(x.rows());
  std::erase_if(counted, [&](Index row) { return weight_of(row_weights, row) == 0; });
  reject_non_finite(x.select(counted));
  scores.add(model, x, counted);
  return scores.calibration();
}

HYPERPLANE_COMPILED Decisions decide_out_of_fold(const AnyTrainer& trainer, const Model<double>& fitted,
                                                 const Design& x, const LabelsView& y, const NumbersView& row_weights,
                                                 const FoldOptions& folds, bool calibrate,
                                                 const std::optional<ThresholdGoal>& goal) {
  UnseenScores scores(fitted, y, row_weights);
  scores.add_out_of_fold(trainer, x, folds);
  Decisions decisions;
  if (calibrate) decisions.calibration = scores.calibration();
  if (goal) {
    const Vector<double> probabilities = scores.positive_probabilities(decisions.calibration);
    decisions.threshold = choose_threshold(y, probabilities, *goal, fitted.classes()[1], row_weights);
  }
  return decisions;
}

}  // namespace hyperplane::detail

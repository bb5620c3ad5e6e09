// True probabilities for a model that has none, or wrong ones: a support vector machine, or a fit with class weights.
#pragma once

#include <optional>
#include <utility>

#include <hyperplane/classifiers/classifiers.hpp>
#include <hyperplane/evaluation/fold_options.hpp>
#include <hyperplane/evaluation/threshold.hpp>

namespace hyperplane {
namespace detail {

/// A scale and an offset for each hyperplane, and the rule under which its scores are then log-odds.
struct Calibration {
  Rule rule;
  Vector<double> scales;
  Vector<double> offsets;

  HYPERPLANE_COMPILED Model<double> folded_into(const Model<double>& model) const;
};

/// What out-of-fold scores say should be done to a fitted model.
struct Decisions {
  std::optional<Calibration> calibration{};
  std::optional<ThresholdChoice> threshold{};
};

HYPERPLANE_COMPILED Calibration calibration_on(const Model<double>& model, const Design& x, const LabelsView& y,
                                               const NumbersView& row_weights);

/// `fitted` is the trainer's model of these rows.
HYPERPLANE_COMPILED Decisions decide_out_of_fold(const AnyTrainer& trainer, const Model<double>& fitted,
                                                 const Design& x, const LabelsView& y, const NumbersView& row_weights,
                                                 const FoldOptions& folds, bool calibrate,
                                                 const std::optional<ThresholdGoal>& goal);

}  // namespace detail

/// The model with its hyperplanes scaled and shifted so that its probabilities are true of these rows, which it must
/// not have seen. The result is an ordinary model of the log loss, with a threshold of 0.5.
template <Real Scalar, detail::ExpectedFeatures X>
Model<Scalar> calibrate(const Model<Scalar>& model, const X& x, const LabelsView& y,
                        const NumbersView& row_weights = {}) {
  const Model<double> given = model.template cast<double>();
  return detail::with_design(x, [&](const detail::Design& design) {
    return detail::calibration_on(given, design, y, row_weights).folded_into(given).template cast<Scalar>();
  });
}

/// Fits all rows, and calibrates the model by their out-of-fold scores. The report is that of the fit.
template <detail::ExpectedFeatures X>
Fit<ModelScalar<X>> fit_calibrated(const AnyTrainer& trainer, const X& x, const LabelsView& y,
                                   const FoldOptions& folds = {}, const NumbersView& row_weights = {}) {
  detail::check_not_transposed(x.rows(), x.cols(), y.size());
  return detail::with_design(x, [&](const detail::Design& design) {
    Fit<double> fit = detail::fit_design<double>(trainer.rule, trainer.options, design, y, row_weights);
    const auto decisions = detail::decide_out_of_fold(trainer, fit.model, design, y, row_weights, folds, true, {});
    return Fit<ModelScalar<X>>{decisions.calibration->folded_into(fit.model).template cast<ModelScalar<X>>(),
                               std::move(fit.report)};
  });
}

}  // namespace hyperplane

#ifndef HYPERPLANE_SEPARATE_COMPILATION
#include <hyperplane/evaluation/detail/decisions/calibration_impl.hpp>
#endif

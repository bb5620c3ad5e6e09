// Fits of the same rows along one penalty, each of which starts from what the ones before it have learned.
#pragma once

#include <utility>

#include <hyperplane/classifiers/detail/target_matrices.hpp>
#include <hyperplane/classifiers/detail/training.hpp>
#include <hyperplane/evaluation/penalty_path.hpp>

namespace hyperplane::detail {

/// By the label `sets` unless that is null, and else by the classes `y`.
inline Labelling labelling_by(const Options& options, const Design& design, const LabelsView& y, const LabelSets* sets,
                              RowWeights weights) {
  Labelling labelling = checked_labelling(options, design, y, weights);
  if (!sets) return labelling;
  return with_design(*sets, [&](const Design& targets) { return label_sets(targets, weights, options.class_weights); });
}

class FitSeries {
 public:
  /// `design` must outlive it. `rough` fits are only scored against each other.
  FitSeries(AnyTrainer trainer, Penalty penalty, const Design& design, const LabelsView& y, RowWeights weights,
            bool rough, const LabelSets* sets = nullptr)
      : trainer_(std::move(trainer)),
        penalty_(penalty),
        training_(trainer_.rule, trainer_.options, design, labelling_by(trainer_.options, design, y, sets, weights),
                  {}) {
    training_.begin_series(rough);
  }

  Fit<double> fit(double value) {
    set_penalty(trainer_.options, penalty_, value);
    Report report = training_.run_next(value);
    return {training_.take_model<double>(), std::move(report)};
  }

 private:
  AnyTrainer trainer_;
  Penalty penalty_;
  Training training_;
};

}  // namespace hyperplane::detail

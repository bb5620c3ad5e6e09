// Fits of the same rows along one penalty, each of which starts from what the ones before it have learned.
#pragma once

#include <utility>

#include <hyperplane/classifiers/detail/training.hpp>
#include <hyperplane/evaluation/penalty_path.hpp>

namespace hyperplane::detail {

class FitSeries {
 public:
  /// `design` must outlive it. `rough` fits are only scored against each other.
  FitSeries(AnyTrainer trainer, Penalty penalty, const Design& design, const LabelsView& y, RowWeights weights,
            bool rough)
      : trainer_(std::move(trainer)),
        penalty_(penalty),
        training_(trainer_.rule, trainer_.options, design, checked_labelling(trainer_.options, design, y, weights),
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

// Stratified k-fold cross-validation.
#pragma once

#include <vector>

#include <hyperplane/classifiers/classifiers.hpp>
#include <hyperplane/evaluation/detail/tuning/fold_source.hpp>
#include <hyperplane/evaluation/metrics.hpp>
#include <hyperplane/evaluation/multi_label.hpp>

namespace hyperplane {

struct FoldScore {
  double accuracy = 0;
  double log_loss = 0;  ///< NaN for a support vector machine.
  Report report{};
};

/// Each row as predicted by the model that did not see it.
struct CrossValidation {
  /// Over all rows, with the row weights.
  double accuracy = 0;
  double log_loss = 0;  ///< NaN for a support vector machine.
  std::vector<FoldScore> folds{};
  /// A row of weight 0 is in fold -1, keeps its own label and has probabilities of 0.
  Labels fold_of_row{};
  Labels predicted{};
  Matrix<double> probabilities{};
  /// The label of each column of `probabilities`.
  Labels classes{};
  /// In place of the probabilities, if the model has none.
  Matrix<double> class_scores{};
};

/// The same for rows with any number of labels. A row of weight 0 is in fold -1, and gets none.
struct MultiLabelValidation {
  LabelSetScores scores;
  LabelSetPredictions rows;
  Labels fold_of_row;
  std::vector<Report> reports;
};

namespace detail {

HYPERPLANE_COMPILED CrossValidation validate_folds(const AnyTrainer& trainer, const FoldSource& x, const LabelsView& y,
                                                   const FoldOptions& options, const NumbersView& row_weights);

HYPERPLANE_COMPILED MultiLabelValidation validate_folds(const MultiLabel& trainer, const FoldSource& x,
                                                        const LabelSetsView& y, const FoldOptions& options,
                                                        const NumbersView& row_weights);

}  // namespace detail

/// Fits the trainer once for each fold, without that fold's rows, and scores it on them. `x` is not copied.
template <FoldFeatures X>
CrossValidation cross_validate(const AnyTrainer& trainer, const X& x, const LabelsView& y,
                               const FoldOptions& options = {}, const NumbersView& row_weights = {}) {
  return detail::with_fold_source(x, [&](const detail::FoldSource& source) {
    return detail::validate_folds(trainer, source, y, options, row_weights);
  });
}

template <FoldFeatures X>
MultiLabelValidation cross_validate(const MultiLabel& trainer, const X& x, const LabelSetsView& y,
                                    const FoldOptions& options = {}, const NumbersView& row_weights = {}) {
  return detail::with_fold_source(x, [&](const detail::FoldSource& source) {
    return detail::validate_folds(trainer, source, y, options, row_weights);
  });
}

}  // namespace hyperplane

#ifndef HYPERPLANE_SEPARATE_COMPILATION
#include <hyperplane/evaluation/detail/tuning/cross_validation_impl.hpp>
#endif

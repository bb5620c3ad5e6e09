// Each row as predicted by the fit that left it out.
#pragma once

#include <utility>
#include <vector>

#include <hyperplane/evaluation/cross_validation.hpp>
#include <hyperplane/evaluation/detail/tuning/folds.hpp>

namespace hyperplane::detail {

inline void validate_fold(const Fold& fold, const LabelsView& y, const NumbersView& weights, CrossValidation& result) {
  Fit<double> fit = fit_fold(fold, y);
  for_each_held_out_block(fold, [&](Index first, const auto& block) {
    const Labels predicted = fit.model.predict(block, 1);
    const Matrix<double> probabilities = fit.model.predict_proba(block, 1);
    for (Index i = 0; i < block.rows(); ++i) {
      const Index row = fold.held_out[to_size(first + i)];
      result.fold_of_row[row] = fold.number;
      result.predicted[row] = predicted[i];
      std::copy_n(&probabilities(i, 0), probabilities.cols(), &result.probabilities(row, 0));
    }
  });
  std::vector<double> own(to_size(y.size()));
  for (const Index row : fold.held_out) own[to_size(row)] = weight_of(weights, row);
  result.folds[to_size(fold.number)] = {accuracy(y, result.predicted, own),
                                        log_loss(y, result.probabilities, result.classes, own), std::move(fit.report)};
}

HYPERPLANE_COMPILED CrossValidation validate_folds(const AnyTrainer& trainer, const FoldSource& x, const LabelsView& y,
                                                   const FoldOptions& options, const NumbersView& row_weights) {
  const Folds folds(y, row_weights, options);
  const std::vector<int> classes = label_rows(y, row_weights, Unweighted{}).classes;
  if (label_rows(y, row_weights, trainer.options.class_weights).classes != classes) {
    fail("class_weights gives 0 to a class, so its rows cannot be scored; give those rows a row weight of 0 instead");
  }
  CrossValidation result{.folds = std::vector<FoldScore>(to_size(folds.count())),
                         .fold_of_row = Labels::Constant(y.size(), -1),
                         .predicted = Labels::Map(y.data(), y.size()),
                         .probabilities = Matrix<double>::Zero(y.size(), std::ssize(classes)),
                         .classes = Labels::Map(classes.data(), std::ssize(classes))};
  folds.for_each(
      trainer, x, [](int /*fold*/) { return true; }, [&](Fold& fold) { validate_fold(fold, y, row_weights, result); });
  result.accuracy = accuracy(y, result.predicted, row_weights);
  result.log_loss = log_loss(y, result.probabilities, result.classes, row_weights);
  return result;
}

}  // namespace hyperplane::detail

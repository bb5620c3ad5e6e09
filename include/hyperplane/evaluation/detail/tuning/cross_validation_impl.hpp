// Each row as predicted by the fit that left it out.
#pragma once

#include <limits>
#include <utility>
#include <vector>

#include <hyperplane/evaluation/cross_validation.hpp>
#include <hyperplane/evaluation/detail/label_set_answers.hpp>
#include <hyperplane/evaluation/detail/tuning/folds.hpp>

namespace hyperplane::detail {

inline double log_loss_if_any(const CrossValidation& result, const LabelsView& y, const NumbersView& weights) {
  if (result.probabilities.size() == 0) return std::numeric_limits<double>::quiet_NaN();
  return log_loss(y, result.probabilities, result.classes, weights);
}

inline void validate_fold(const Fold& fold, const LabelsView& y, const NumbersView& weights, CrossValidation& result) {
  Fit<double> fit = fit_fold(fold, y);
  for_each_held_out_block(fold, [&](Index first, const auto& block) {
    const Labels predicted = fit.model.predict(block, 1);
    const Matrix<double> values = fit.model.class_values(block, 1);
    for (Index i = 0; i < block.rows(); ++i) {
      const Index row = fold.held_out[to_size(first + i)];
      result.fold_of_row[row] = fold.number;
      result.predicted[row] = predicted[i];
      std::copy_n(&values(i, 0), values.cols(), &place_for_values(result, fit.model)(row, 0));
    }
  });
  std::vector<double> own(to_size(y.size()));
  for (const Index row : fold.held_out) own[to_size(row)] = weight_of(weights, row);
  result.folds[to_size(fold.number)] = {accuracy(y, result.predicted, own), log_loss_if_any(result, y, own),
                                        std::move(fit.report)};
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
                         .classes = Labels::Map(classes.data(), std::ssize(classes))};
  (trainer.options.effective_loss() == Loss::log ? result.probabilities : result.class_scores)
      .setZero(y.size(), std::ssize(classes));
  folds.for_each(
      trainer, x, [](int /*fold*/) { return true; }, [&](Fold& fold) { validate_fold(fold, y, row_weights, result); });
  result.accuracy = accuracy(y, result.predicted, row_weights);
  result.log_loss = log_loss_if_any(result, y, row_weights);
  return result;
}

HYPERPLANE_COMPILED MultiLabelValidation validate_folds(const MultiLabel& trainer, const FoldSource& x,
                                                        const LabelSetsView& y, const FoldOptions& options,
                                                        const NumbersView& row_weights) {
  const Folds folds(strata_of(y.sets()), row_weights, options);
  LabelSetAnswers answers(y.rows(), y.labels());
  Labels fold_of_row = Labels::Constant(y.rows(), -1);
  std::vector<Report> reports(to_size(folds.count()));
  const auto validate = [&](Fold& fold) {
    Fit<double> fit = uncancelled(fit_label_sets(fold.trainer.options, fold.design, y.sets(), fold.training_weights));
    for_each_held_out_block(fold, [&](Index first, const auto& block) {
      answers.add(fit.model, block, 1, [&](Index i) { return fold.held_out[to_size(first + i)]; });
    });
    for (const Index row : fold.held_out) fold_of_row[row] = fold.number;
    reports[to_size(fold.number)] = std::move(fit.report);
  };
  folds.for_each(
      {Rule::multi_label, trainer.options()}, x, [](int /*fold*/) { return true; }, validate);
  LabelSetPredictions rows = std::move(answers).beside(y.sets());
  return {{y, rows.predicted, row_weights}, std::move(rows), std::move(fold_of_row), std::move(reports)};
}

}  // namespace hyperplane::detail

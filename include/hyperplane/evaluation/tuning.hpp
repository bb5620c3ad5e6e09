// Choosing a penalty by cross-validation.
#pragma once

#include <utility>
#include <vector>

#include <hyperplane/classifiers/classifiers.hpp>
#include <hyperplane/evaluation/detail/tuning/fold_source.hpp>
#include <hyperplane/evaluation/metrics.hpp>
#include <hyperplane/evaluation/penalty_path.hpp>

namespace hyperplane {

/// What the held-out rows are judged by.
enum class Criterion {
  own_loss,    ///< The log-loss if the model has probabilities, and else its hinge, summed over its hyperplanes.
  log_loss,    ///< An error for a support vector machine.
  error_rate,  ///< The wrong labels per row. It moves in steps, so it needs many rows.
};

struct TuningOptions {
  Penalty penalty = Penalty::l2;
  /// In any order. If there are none, the search descends from where the weights vanish until the loss stops falling.
  std::vector<double> penalties{};
  FoldOptions folds{};
  Criterion criterion = Criterion::own_loss;
  /// The search descends no further than this.
  double least_penalty = 0;
};

struct PenaltyChoice {
  Penalty penalty = Penalty::l2;
  /// The penalty with the least loss, and of equals the highest.
  double chosen = 0;
  /// Those that were tried, descending, and the mean held-out criterion of each, under the row and class weights.
  std::vector<double> penalties{};
  std::vector<double> losses{};
  /// The trainer's options, with the chosen penalty.
  Options options{};
};

template <Real Scalar>
struct TunedFit {
  Model<Scalar> model;
  Report report;
  PenaltyChoice choice;
};

namespace detail {

/// For `Rule::multi_label` the rows have the label `sets`, and `y` only tells what the folds keep in proportion.
HYPERPLANE_COMPILED PenaltyChoice search_penalty(const AnyTrainer& trainer, const FoldSource& x, const LabelsView& y,
                                                 const TuningOptions& options, const NumbersView& row_weights,
                                                 const LabelSets* sets = nullptr);

}  // namespace detail

/// The penalty with the least cross-validated loss. `x` is not copied.
template <FoldFeatures X>
PenaltyChoice choose_penalty(const AnyTrainer& trainer, const X& x, const LabelsView& y,
                             const TuningOptions& options = {}, const NumbersView& row_weights = {}) {
  return detail::with_fold_source(x, [&](const detail::FoldSource& source) {
    return detail::search_penalty(trainer, source, y, options, row_weights);
  });
}

/// The same for one penalty that all labels share.
template <FoldFeatures X>
PenaltyChoice choose_penalty(const MultiLabel& trainer, const X& x, const LabelSetsView& y,
                             const TuningOptions& options = {}, const NumbersView& row_weights = {}) {
  return detail::with_fold_source(x, [&](const detail::FoldSource& source) {
    return detail::search_penalty({Rule::multi_label, trainer.options()}, source, detail::strata_of(y.sets()), options,
                                  row_weights, &y.sets());
  });
}

/// Chooses the penalty, and fits all rows with it.
template <detail::ExpectedFeatures X>
TunedFit<ModelScalar<X>> fit_tuned(const AnyTrainer& trainer, const X& x, const LabelsView& y,
                                   const TuningOptions& options = {}, const NumbersView& row_weights = {}) {
  PenaltyChoice choice = choose_penalty(trainer, x, y, options, row_weights);
  auto [model, report] = row_weights.empty() ? fit(trainer.rule, choice.options, x, y)
                                             : fit(trainer.rule, choice.options, x, y, row_weights);
  return {std::move(model), std::move(report), std::move(choice)};
}

template <detail::ExpectedFeatures X>
TunedFit<ModelScalar<X>> fit_tuned(const MultiLabel& trainer, const X& x, const LabelSetsView& y,
                                   const TuningOptions& options = {}, const NumbersView& row_weights = {}) {
  PenaltyChoice choice = choose_penalty(trainer, x, y, options, row_weights);
  auto [model, report] = MultiLabel(choice.options).fit(x, y.sets(), row_weights);
  return {std::move(model), std::move(report), std::move(choice)};
}

}  // namespace hyperplane

#ifndef HYPERPLANE_SEPARATE_COMPILATION
#include <hyperplane/evaluation/detail/tuning/tuning_impl.hpp>
#endif

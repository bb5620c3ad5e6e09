// Metrics for rows that have any number of labels.
#pragma once

#include <hyperplane/core/label_sets.hpp>
#include <hyperplane/evaluation/metrics.hpp>
#include <hyperplane/evaluation/scores_by_class.hpp>

namespace hyperplane {

/// Precision, recall and F1 of each label and on average. A column that one of the two matrices lacks counts as 0.
class LabelSetScores : public ScoresByClass {
 public:
  HYPERPLANE_COMPILED LabelSetScores(const LabelSetsView& truth, const LabelSetsView& predicted,
                                     const NumbersView& weights = {});

  /// The share of the rows whose labels are all right.
  double exact_match() const { return exact_ / total(); }

 private:
  double exact_ = 0;
};

/// The F1 of all pairs of a row and a label, in which the common labels count the most.
inline Measure micro_f1(const LabelSetsView& truth, const LabelSetsView& predicted, const NumbersView& weights = {}) {
  return LabelSetScores(truth, predicted, weights).f1(Average::micro);
}

/// The mean F1 of the labels that are true or predicted of any row, in which a rare label counts as much as any.
inline Measure macro_f1(const LabelSetsView& truth, const LabelSetsView& predicted, const NumbersView& weights = {}) {
  return LabelSetScores(truth, predicted, weights).f1(Average::macro);
}

/// The mean share of each row's first `k` ranked labels that it truly has. `ranked` is `model.top_k(x, k).labels`.
HYPERPLANE_COMPILED double precision_at_k(const LabelSetsView& truth, const Matrix<int>& ranked, Index k,
                                          const NumbersView& weights = {});

/// What multi-label models said of some rows, beside the truth.
struct LabelSetPredictions {
  static constexpr Index most_ranked = 5;

  LabelSets truth{};
  LabelSets predicted{};
  Matrix<int> ranked{};  ///< Each row's likeliest labels, up to `most_ranked`.
};

}  // namespace hyperplane

#ifndef HYPERPLANE_SEPARATE_COMPILATION
#include <hyperplane/evaluation/detail/multi_label_impl.hpp>
#endif

// What a pipeline says of labelled rows, beside the truth.
#pragma once

#include <hyperplane/core/detail/compiled.hpp>
#include <hyperplane/data/libsvm.hpp>
#include <hyperplane/evaluation/confusion.hpp>
#include <hyperplane/evaluation/curves.hpp>
#include <hyperplane/evaluation/detail/label_set_answers.hpp>
#include <hyperplane/evaluation/metrics.hpp>
#include <hyperplane/pipeline/detail/input.hpp>
#include <hyperplane/pipeline/detail/matrix_input.hpp>

namespace hyperplane {

struct Evaluation {
  std::string file{};
  std::string scored_rows{};  ///< Such as "30 held-out rows".
  Labels truth{};             ///< Indexes the pipeline's `class_names()`, as `predicted` does.
  Labels predicted{};
  Matrix<double> probabilities{};
  FeatureMatrix features{};  ///< The rows, encoded. `train` keeps them only if asked to.
  Remarks remarks{};
  Labels groups{};                ///< Each row's, if `train` found or was given any.
  Matrix<double> class_scores{};  ///< In place of the probabilities, if the model has none.
  std::vector<double> weights{};  ///< Each row's, which all scores follow. Empty if each counts once.
  /// Of a multi-label model, in place of the classes and the probabilities.
  std::optional<LabelSetPredictions> label_sets{};

  Index rows() const { return label_sets ? label_sets->truth.rows() : truth.size(); }
  bool has_probabilities() const { return class_scores.size() == 0; }
  const Matrix<double>& class_values() const { return has_probabilities() ? probabilities : class_scores; }

  /// 0, 1, 2 ... for the metrics that take the classes.
  std::vector<int> classes() const {
    std::vector<int> classes(detail::to_size(class_values().cols()));
    std::iota(classes.begin(), classes.end(), 0);
    return classes;
  }

  double accuracy() const { return hyperplane::accuracy(true_classes(), predicted, weights); }
  double baseline() const { return majority_baseline(true_classes(), weights); }
  Interval accuracy_interval() const {
    return grouped_accuracy_interval(true_classes(), predicted, groups, 0.95, weights);
  }
  double log_loss() const {
    if (!has_probabilities()) detail::refuse_without_probabilities("the log-loss");
    return hyperplane::log_loss(true_classes(), probabilities, classes(), weights);
  }
  ConfusionMatrix confusion() const { return confusion_matrix(true_classes(), predicted, classes(), weights); }

  /// Of the later of two classes.
  Measure roc_auc() const { return area_by(hyperplane::roc_auc); }
  Measure average_precision() const { return area_by(hyperplane::average_precision); }

 private:
  const Labels& true_classes() const {
    if (label_sets) detail::fail("these rows can have several labels; score their label_sets with LabelSetScores");
    return truth;
  }

  template <class Area>
  Measure area_by(const Area& area) const {
    if (class_values().cols() != 2) return Measure::undefined("the areas under the curves need two classes");
    return area(truth, class_values().col(1), 1, weights);
  }
};

/// Predicts the labelled rows of a table or a LIBSVM file. A label that the pipeline does not know is an error,
/// but for a multi-label model it counts as missed.
/// `weight` may name a column of row weights.
HYPERPLANE_COMPILED Evaluation evaluate(const Pipeline& pipeline, TextFile file, const TableFormat& format = {},
                                        int threads = 0, const std::string& weight = {});

/// The same for a matrix. Its rows are copied into `features`, which the HTML report needs, only with `keep_features`.
HYPERPLANE_COMPILED Evaluation evaluate(const Pipeline& pipeline, const NpyMatrix& x, const LabelList& labels,
                                        int threads = 0, bool keep_features = false);

}  // namespace hyperplane

#ifndef HYPERPLANE_SEPARATE_COMPILATION
#include <hyperplane/pipeline/detail/evaluation_impl.hpp>
#endif

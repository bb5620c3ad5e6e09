// What a pipeline says of labelled rows, beside the truth.
#pragma once

#include <hyperplane/data/libsvm.hpp>
#include <hyperplane/evaluation/confusion.hpp>
#include <hyperplane/evaluation/curves.hpp>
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

  bool has_probabilities() const { return class_scores.size() == 0; }
  const Matrix<double>& class_values() const { return has_probabilities() ? probabilities : class_scores; }

  /// 0, 1, 2 ... for the metrics that take the classes.
  std::vector<int> classes() const {
    std::vector<int> classes(detail::to_size(class_values().cols()));
    std::iota(classes.begin(), classes.end(), 0);
    return classes;
  }

  double accuracy() const { return hyperplane::accuracy(truth, predicted, weights); }
  double baseline() const { return majority_baseline(truth, weights); }
  Interval accuracy_interval() const { return grouped_accuracy_interval(truth, predicted, groups, 0.95, weights); }
  double log_loss() const {
    if (!has_probabilities()) detail::refuse_without_probabilities("the log-loss");
    return hyperplane::log_loss(truth, probabilities, classes(), weights);
  }
  ConfusionMatrix confusion() const { return confusion_matrix(truth, predicted, classes(), weights); }

  /// Of the later of two classes.
  Measure roc_auc() const { return area_by(hyperplane::roc_auc); }
  Measure average_precision() const { return area_by(hyperplane::average_precision); }

 private:
  template <class Area>
  Measure area_by(const Area& area) const {
    if (class_values().cols() != 2) return Measure::undefined("the areas under the curves need two classes");
    return area(truth, class_values().col(1), 1, weights);
  }
};

namespace detail {

inline void read_libsvm_rows(const Pipeline& pipeline, TextFile file, int threads, Evaluation& rows) {
  const Like like(pipeline.indexing().features, pipeline.class_names(), pipeline.indexing().base);
  SparseDataset data = read_libsvm<double>(std::move(file), {.like = like, .threads = threads}, pipeline.indexing());
  rows.truth = std::move(data.y);
  rows.features.emplace<SparseMatrix<double>>().swap(data.x);
  rows.remarks.warnings = std::move(data.notes);
}

inline void read_table_rows(const Pipeline& pipeline, TextFile file, const TableFormat& format, int threads,
                            const std::string& weight_name, Evaluation& rows) {
  PlacedTable input(pipeline, std::move(file), format);
  if (!input.placement.label) {
    fail(rows.file, " lacks the label column ", in_quotes(input.encoder->encoding().label),
         ", so its rows can be predicted but not scored");
  }
  const Table table = input.reader.read_all(threads);
  const auto label = LabelColumn::with_classes(*input.placement.label, pipeline.class_names(), table);
  const WeightColumn weight(table.layout(), weight_name, label.position);
  const RowNumbers with_label = labelled_rows(table, label);
  if (with_label.empty()) fail(rows.file, " has no rows with a label");
  const RowNumbers labelled = weight.counted(table, with_label);
  rows.weights = weight.of(table, labelled);
  EncodingWarnings surprises;
  rows.features = input.encoder->encode(table, input.placement, labelled, surprises, threads);
  rows.remarks = input.remarks(surprises);
  weight.note(table.layout(), std::ssize(labelled), std::accumulate(rows.weights.begin(), rows.weights.end(), 0.0),
              std::ssize(with_label) - std::ssize(labelled), rows.remarks.notes);
  if (const std::string& trained_by = input.encoder->encoding().weight; weight_name.empty() && !trained_by.empty()) {
    rows.remarks.notes.push_back(
        concat("each row counts once, although the model was trained with `.weight` ", in_quotes(trained_by)));
  }
  LabelCollector labels(label.missing_rule);
  labels.add(table, label.position, weight);
  rows.truth = labels.numbered(pipeline.class_names(), rows.file, rows.remarks.notes, input.encoder->encoding().rules);
}

}  // namespace detail

/// Predicts the labelled rows of a table or a LIBSVM file. A label that the pipeline does not know is an error.
/// `weight` may name a column of row weights.
inline Evaluation evaluate(const Pipeline& pipeline, TextFile file, const TableFormat& format = {}, int threads = 0,
                           const std::string& weight = {}) {
  Evaluation rows{.file = file.name()};
  if (detail::holds_libsvm_for(pipeline, file, format)) {
    if (!weight.empty()) detail::refuse_weight_of_libsvm(rows.file);
    detail::read_libsvm_rows(pipeline, std::move(file), threads, rows);
  } else {
    detail::read_table_rows(pipeline, std::move(file), format, threads, weight, rows);
  }
  rows.scored_rows = detail::count_of(rows.truth.size(), "row");
  rows.predicted = pipeline.classify(rows.features, threads);
  detail::place_for_values(rows, pipeline.model()) = pipeline.class_values(rows.features, threads);
  return rows;
}

/// The same for a matrix. Its rows are copied into `features`, which the HTML report needs, only with `keep_features`.
inline Evaluation evaluate(const Pipeline& pipeline, const NpyMatrix& x, const LabelList& labels, int threads = 0,
                           bool keep_features = false) {
  const detail::Design design = detail::checked_design(x, pipeline);
  const Index classes = std::ssize(pipeline.class_names());
  Evaluation rows{.file = x.name(), .scored_rows = detail::count_of(x.rows(), "row")};
  rows.truth = detail::MatrixLabels(labels, x, rows.remarks.notes).numbered(pipeline.class_names(), rows.remarks.notes);
  rows.predicted.resize(x.rows());
  Matrix<double>& values = detail::place_for_values(rows, pipeline.model());
  values.resize(x.rows(), classes);
  const detail::RowSet all{0, x.rows()};
  for (Index first = 0, step = detail::rows_per_block(x.cols(), classes); first < x.rows(); first += step) {
    const detail::RowSet block = all.part(first, step);
    const FeatureMatrix features = detail::copy_of_rows(design, block);
    rows.predicted.segment(first, block.count) = pipeline.classify(features, threads);
    values.middleRows(first, block.count) = pipeline.class_values(features, threads);
  }
  if (keep_features) rows.features = detail::copy_of_rows(design, all);
  return rows;
}

}  // namespace hyperplane

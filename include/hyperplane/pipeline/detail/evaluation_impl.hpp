// Reading labelled rows, and predicting them.
#pragma once

#include <hyperplane/pipeline/evaluation.hpp>

namespace hyperplane {
namespace detail {

inline void read_libsvm_rows(const Pipeline& pipeline, TextFile file, int threads, Evaluation& rows) {
  const Like like(pipeline.indexing().features, pipeline.class_names(), pipeline.indexing().base);
  const LibsvmOptions options{.like = like, .threads = threads, .label_separator = pipeline.label_separator()};
  const auto take = [&](auto data, auto& truth) {
    truth = std::move(data.y);
    rows.features.emplace<SparseMatrix<double>>().swap(data.x);
    rows.remarks.warnings = std::move(data.notes);
  };
  if (pipeline.is_multi_label()) {
    take(read_multi_label_libsvm<double>(std::move(file), options, pipeline.indexing()),
         rows.label_sets.emplace().truth);
  } else {
    take(read_libsvm<double>(std::move(file), options, pipeline.indexing()), rows.truth);
  }
}

inline void read_table_rows(const Pipeline& pipeline, TextFile file, const TableFormat& format, int threads,
                            const std::string& weight_name, Evaluation& rows) {
  PlacedTable input(pipeline, std::move(file), format);
  if (!input.placement.label) {
    fail(rows.file, " lacks the label column ", in_quotes(input.encoder->encoding().label),
         ", so its rows can be predicted but not scored");
  }
  const Table table = input.reader.read_all(threads);
  Names classes = pipeline.class_names();
  const auto label = pipeline.is_multi_label() ? LabelColumn::with_lists(*input.placement.label, classes)
                                               : LabelColumn::with_classes(*input.placement.label, classes, table);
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
  if (pipeline.is_multi_label()) {
    rows.label_sets.emplace().truth =
        labels.sets(classes, pipeline.label_separator(), rows.file, rows.remarks.warnings);
  } else {
    rows.truth = labels.numbered(classes, rows.file, rows.remarks.notes, input.encoder->encoding().rules);
  }
}

/// Fills in the pipeline's answers. `for_each_block(visit)` calls `visit(first_row, features)` for all the rows.
template <class ForEachBlock>
void answer(const Pipeline& pipeline, int threads, Evaluation& rows, const ForEachBlock& for_each_block) {
  const Index classes = std::ssize(pipeline.class_names());
  rows.scored_rows = count_of(rows.rows(), "row");
  if (rows.label_sets) {
    LabelSetAnswers answers(rows.rows(), classes);
    for_each_block([&](Index first, const FeatureMatrix& features) {
      const auto place_of = [&](Index i) { return first + i; };
      std::visit([&](const auto& x) { answers.add(pipeline.model(), x, threads, place_of); }, features);
    });
    rows.label_sets = std::move(answers).beside(rows.label_sets->truth);
    return;
  }
  rows.predicted.resize(rows.rows());
  Matrix<double>& values = place_for_values(rows, pipeline.model());
  for_each_block([&](Index first, const FeatureMatrix& features) {
    const Labels predicted = pipeline.classify(features, threads);
    rows.predicted.segment(first, predicted.size()) = predicted;
    if (predicted.size() == rows.rows()) {
      values = pipeline.class_values(features, threads);
    } else {
      values.resize(rows.rows(), classes);
      values.middleRows(first, predicted.size()) = pipeline.class_values(features, threads);
    }
  });
}

}  // namespace detail

HYPERPLANE_COMPILED Evaluation evaluate(const Pipeline& pipeline, TextFile file, const TableFormat& format, int threads,
                                        const std::string& weight) {
  Evaluation rows{.file = file.name()};
  if (detail::holds_libsvm_for(pipeline, file, format)) {
    if (!weight.empty()) detail::refuse_weight_of_libsvm(rows.file);
    detail::read_libsvm_rows(pipeline, std::move(file), threads, rows);
  } else {
    detail::read_table_rows(pipeline, std::move(file), format, threads, weight, rows);
  }
  detail::answer(pipeline, threads, rows, [&](const auto& visit) { visit(0, rows.features); });
  return rows;
}

HYPERPLANE_COMPILED Evaluation evaluate(const Pipeline& pipeline, const NpyMatrix& x, const LabelList& labels,
                                        int threads, bool keep_features) {
  const detail::Design design = detail::checked_design(x, pipeline);
  const Names& classes = pipeline.class_names();
  Evaluation rows{.file = x.name()};
  Names& notes = rows.remarks.notes;
  if (pipeline.is_multi_label()) {
    rows.label_sets.emplace().truth =
        detail::MatrixLabels(labels, x, notes, pipeline.label_separator()).sets(classes, rows.remarks.warnings);
  } else {
    rows.truth = detail::MatrixLabels(labels, x, notes).numbered(classes, notes);
  }
  const detail::RowSet all{0, x.rows()};
  detail::answer(pipeline, threads, rows, [&](const auto& visit) {
    for (Index first = 0, step = detail::rows_per_block(x.cols(), std::ssize(classes)); first < x.rows();
         first += step) {
      visit(first, detail::copy_of_rows(design, all.part(first, step)));
    }
  });
  if (keep_features) rows.features = detail::copy_of_rows(design, all);
  return rows;
}

}  // namespace hyperplane

// `train`, for each kind of input.
#pragma once

#include <hyperplane/classifiers/detail/per_feature_options.hpp>
#include <hyperplane/data/detail/libsvm_contents.hpp>
#include <hyperplane/pipeline/detail/in_memory/training_rows.hpp>
#include <hyperplane/pipeline/detail/in_memory/training_run.hpp>
#include <hyperplane/pipeline/train.hpp>

namespace hyperplane {

HYPERPLANE_COMPILED TrainedPipeline train(const Table& table, const TrainingOptions& options) {
  detail::refuse_per_feature_options(
      options.fit,
      "a table's features and their units are learned anew for each fit; encode it yourself, and use a trainer");
  const detail::TableRows rows(table, options);
  return detail::TrainingRun(rows, options).run();
}

namespace detail {

inline TrainedPipeline train_sparse(const SparseDatasetRows& rows, const TrainingOptions& options) {
  if (rows.file().indexing.used) {
    refuse_per_feature_options(options.fit,
                               "most indices never occur, so `train` numbers the features anew; use a trainer");
  }
  return TrainingRun(rows, options).run();
}

}  // namespace detail

HYPERPLANE_COMPILED TrainedPipeline train(const SparseDataset& data, const TrainingOptions& options,
                                          const std::string& name) {
  return detail::train_sparse({data, name, options}, options);
}

HYPERPLANE_COMPILED TrainedPipeline train(const MultiLabelDataset& data, const TrainingOptions& options,
                                          const std::string& name) {
  return detail::train_sparse({data, name, options}, options);
}

HYPERPLANE_COMPILED TrainedPipeline train(const NpyMatrix& x, const LabelList& labels, TrainingOptions options) {
  // No one penalty suits features of every scale: rows of unit length want a hundredth of the usual one.
  if (options.auto_penalty == AutoPenalty::none && !options.fit.l2 && options.fit.l1 == 0) {
    options.auto_penalty = AutoPenalty::l2;
  }
  const detail::MatrixRows rows(x, labels, options);
  return detail::TrainingRun(rows, options).run();
}

HYPERPLANE_COMPILED TrainedPipeline train(TextFile file, const TrainingOptions& options) {
  const ColumnOptions& columns = options.columns;
  const int threads = options.fit.threads;
  if (!detail::holds_libsvm(file, options.format)) {
    return train(TableReader(std::move(file), options.format, columns.hints()).read_all(threads), options);
  }
  const std::string name = file.name();
  detail::refuse_columns_of_libsvm(columns, name);
  LibsvmOptions how{.any_labels = !columns.categorical.empty(), .threads = threads};
  if (!columns.multi_label.empty()) how.label_separator = columns.multi_label;
  using detail::LabelsPerRow;
  detail::LibsvmContents<double> contents(
      std::move(file), how, {},
      detail::asks_for_several_labels(options) ? LabelsPerRow::any : LabelsPerRow::as_written);
  return contents.lists_labels() ? train(std::move(contents).with_label_sets(), options, name)
                                 : train(std::move(contents).with_classes(), options, name);
}

}  // namespace hyperplane

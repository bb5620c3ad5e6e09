// From raw rows to a pipeline and an honest score, in one call.
#pragma once

#include <hyperplane/pipeline/detail/in_memory/training_rows.hpp>
#include <hyperplane/pipeline/detail/in_memory/training_run.hpp>

namespace hyperplane {

/// Scores a model on rows that it has not seen, and then fits it again on all rows.
inline TrainedPipeline train(const Table& table, const TrainingOptions& options = {}) {
  const detail::TableRows rows(table, options);
  return detail::TrainingRun(rows, options).run();
}

/// The same for LIBSVM data. Remarks call it `name`.
inline TrainedPipeline train(const SparseDataset& data, const TrainingOptions& options = {},
                             std::string name = "the dataset") {
  const detail::SparseDatasetRows rows(data, std::move(name), options);
  return detail::TrainingRun(rows, options).run();
}

/// The same for a file of either kind.
inline TrainedPipeline train(TextFile file, const TrainingOptions& options = {}) {
  const ColumnOptions& columns = options.columns;
  const int threads = options.fit.threads;
  if (!detail::holds_libsvm(file, options.format)) {
    return train(TableReader(std::move(file), options.format, columns.hints()).read_all(threads), options);
  }
  const std::string name = file.name();
  detail::refuse_columns_of_libsvm(columns, name);
  return train(load_libsvm(std::move(file), {.any_labels = !columns.categorical.empty(), .threads = threads}), options,
               name);
}

}  // namespace hyperplane

// Predictions for a file of any size, as CSV.
#pragma once

#include <functional>

#include <hyperplane/data/detail/written_fields.hpp>
#include <hyperplane/pipeline/detail/input.hpp>
#include <hyperplane/pipeline/detail/matrix_input.hpp>
#include <hyperplane/pipeline/detail/prediction_format.hpp>

namespace hyperplane {
namespace detail {

inline void refuse_ids(const PredictOptions& options, const std::string& file, const char* kind) {
  if (!options.id.empty()) fail(file, " is ", kind, ", which has no column to copy; leave out `.id`");
}

}  // namespace detail

/// Reads a table or a LIBSVM file in memory that does not grow with it, and passes CSV to `write`, piece by piece: a
/// header, and then one line for each row. The file needs no label.
inline Remarks predict_file(const Pipeline& pipeline, TextFile file, const std::function<void(std::string_view)>& write,
                            const PredictOptions& options = {}) {
  if (detail::holds_libsvm_for(pipeline, file, options.format)) {
    detail::refuse_ids(options, file.name(), "a LIBSVM file");
    const detail::PredictionFormat csv(pipeline, options);
    const auto predict = [&](LibsvmChunk chunk) {
      const Index unseen = chunk.confine_to(pipeline.indexing());
      FeatureMatrix x;
      chunk.copy_to(x.emplace<SparseMatrix<double>>(), pipeline.indexing());
      return std::pair(csv.lines(x), unseen);
    };
    Index unseen = 0;
    write(csv.header());
    LibsvmReader(std::move(file))
        .for_each_chunk(
            predict,
            [&](const auto& result) {
              write(result.first);
              unseen += result.second;
            },
            options.threads);
    return {csv.notes, unseen > 0 ? Names{detail::unseen_indices_warning(unseen, pipeline.indexing())} : Names()};
  }
  detail::PlacedTable input(pipeline, std::move(file), options.format);
  const TableLayout& layout = input.reader.layout();
  const detail::ColumnFinder find(layout);
  std::vector<Index> ids;
  Names id_names;
  for (const std::string& name : options.id) id_names.push_back(layout.name(ids.emplace_back(find(name))));
  const detail::PredictionFormat csv(pipeline, options, std::move(id_names));
  const auto predict = [&](const Table& rows, const detail::Chunk& text) {
    detail::EncodingWarnings found;
    const FeatureMatrix x = input.encoder->encode(rows, input.placement, detail::all_rows(rows.rows()), found, 1);
    std::string lines =
        csv.lines(x, {detail::written_fields(text, rows, ids), Explainer::cells_of(rows, input.placement)});
    return std::pair(std::move(lines), std::move(found));
  };
  detail::EncodingWarnings surprises;
  write(csv.header());
  input.reader.for_each_chunk_with_text(
      predict,
      [&](const auto& result) {
        write(result.first);
        surprises.merge(result.second);
      },
      options.threads);
  Remarks remarks = input.remarks(surprises);
  detail::append(remarks.notes, csv.notes);
  return remarks;
}

/// The same for a matrix.
inline Remarks predict_file(const Pipeline& pipeline, const NpyMatrix& x,
                            const std::function<void(std::string_view)>& write, const PredictOptions& options = {}) {
  using detail::RowSet;
  detail::refuse_format_of_matrix(options.format, x.name());
  detail::refuse_ids(options, x.name(), "a matrix");
  const detail::Design design = detail::checked_design(x, pipeline);
  const detail::PredictionFormat csv(pipeline, options);
  const Index step = detail::rows_per_block(x.cols(), std::ssize(pipeline.class_names()));
  RowSet rest{0, x.rows()};
  const auto next = [&](RowSet& block) {
    block = rest.part(0, step);
    rest = rest.part(block.count, rest.count);
    return block.count > 0;
  };
  write(csv.header());
  detail::parallel_in_order<RowSet>(
      options.threads, next, [&](RowSet block) { return csv.lines(detail::copy_of_rows(design, block)); }, write);
  return {csv.notes, {}};
}

}  // namespace hyperplane

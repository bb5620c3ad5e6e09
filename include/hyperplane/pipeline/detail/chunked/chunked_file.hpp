// A training file that is never held whole: it is read again, chunk by chunk, for each thing that is learned from it.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include <hyperplane/pipeline/detail/chunked/row_block.hpp>
#include <hyperplane/pipeline/detail/input.hpp>
#include <hyperplane/pipeline/detail/table_survey.hpp>

namespace hyperplane::detail {

inline Index size_of_rereadable(const std::filesystem::path& path) {
  std::error_code error;
  if (path == "-" || is_other(path, error)) fail("the data must be read several times; save it as a file first");
  const auto size = file_size(path, error);
  if (error) fail("cannot read ", path.string(), ": ", error.message());
  return static_cast<Index>(size);
}

/// The class, the group and the weight of each labelled row of a chunk.
struct RowKeys {
  Labels y;
  std::vector<std::uint64_t> groups{};  ///< Empty if the file has none.
  std::vector<double> weights{};        ///< Likewise.

  /// 0 for none.
  std::uint64_t group(Index row) const { return groups.empty() ? 0 : groups[to_size(row)]; }
};

class ChunkedFile {
 public:
  using Open = std::function<TextFile(const std::filesystem::path&)>;
  /// Is asked about each labelled row of the share, in the file's order.
  using RowFilter = std::function<bool(int label, std::uint64_t group)>;

  /// Reads the file to learn its classes and what its columns are for.
  ChunkedFile(std::filesystem::path path, const TrainingOptions& options, const ProcessGroup& peers, Open open = {})
      : bytes(size_of_rereadable(path)),
        path_(std::move(path)),
        options_(options),
        peers_(peers),
        open_(std::move(open)) {
    holds_libsvm(this->open(), options.format) ? survey_libsvm() : survey_table();
    Index part = 0;
    peers.pool(own_rows, [&](Index count) { earlier_rows += part++ < peers.share.part ? count : 0; });
  }

  ChunkedFile(const ChunkedFile&) = delete;
  ChunkedFile& operator=(const ChunkedFile&) = delete;

  Index bytes;
  /// The labelled rows of this share, and of the shares before it.
  Index own_rows = 0;
  Index earlier_rows = 0;

  const TrainingFile& file() const { return table_ ? table_->file : libsvm_; }
  const GroupColumn* groups() const { return table_ && table_->groups ? &*table_->groups : nullptr; }

  /// The encoding that some rows alone teach.
  Coding coding_of(const RowFilter& teaches) const {
    if (!table_) return nullptr;
    return table_->coding_of([&](const Table& table) {
      const RowNumbers labelled = table_->labelled(table);
      const RowKeys keys = keys_of(table, labelled);
      RowNumbers teaching;
      for (Index i = 0; i < keys.y.size(); ++i) {
        if (teaches(keys.y[i], keys.group(i))) teaching.push_back(labelled[to_size(i)]);
      }
      return teaching;
    });
  }

  RowBlock empty_block(const Coding& coding) const { return {file().features(coding), !coding || coding->is_sparse()}; }

  /// Calls `visit(x, keys)` for the share's labelled rows, a chunk at a time and in order.
  void read(const Coding& coding, const std::function<void(const FeatureMatrix&, const RowKeys&)>& visit) const {
    using Encoded = std::pair<FeatureMatrix, RowKeys>;
    Index seen = 0;
    const auto merge = [&](const Encoded& chunk) {
      seen += chunk.second.y.size();
      visit(chunk.first, chunk.second);
    };
    if (table_) {
      const auto encode = [&](const Table& table) {
        const RowNumbers labelled = table_->labelled(table);
        return Encoded(table_->encode(*coding, table, labelled), keys_of(table, labelled));
      };
      table_reader().for_each_chunk(encode, merge, options_.fit.threads);
    } else {
      const auto encode = [&](LibsvmChunk chunk) {
        if (chunk.confine_to(libsvm_.indexing) > 0) refuse_change();
        Encoded encoded(SparseMatrix<double>(), RowKeys{libsvm_.classes_of(chunk.labels, {})});
        chunk.copy_to(std::get<SparseMatrix<double>>(encoded.first), libsvm_.indexing);
        return encoded;
      };
      LibsvmReader(open(), peers_.share).for_each_chunk(encode, merge, options_.fit.threads);
    }
    if (seen != own_rows) refuse_change();
  }

 private:
  [[noreturn]] void refuse_change() const {
    fail(path_.string(), " changed while it was read; train on a copy that nothing writes to");
  }

  TextFile open() const { return open_ ? open_(path_) : TextFile(path_); }

  TableReader table_reader() const {
    return TableReader(open(), options_.format, options_.columns.hints(), peers_.share);
  }

  RowKeys keys_of(const Table& table, const RowNumbers& labelled) const {
    RowKeys keys{.y = table_->classes_of(table), .weights = table_->weight().of(table, labelled)};
    if (const GroupColumn* column = groups()) {
      for (const Index row : labelled) keys.groups.push_back(column->group_of(table, row));
    }
    return keys;
  }

  void survey_table() {
    TableLayout layout = table_reader().layout();
    layout.file = path_.string();
    const auto read = [this](const auto& visit) {
      TableReader reader = table_reader();
      reader.for_each_chunk(visit, options_.fit.threads);
      return reader.notes();
    };
    own_rows = table_.emplace(layout, read, options_, peers_, 1).own_rows;
  }

  void survey_libsvm() {
    libsvm_.name = path_.string();
    refuse_columns_of_libsvm(options_.columns, libsvm_.name);
    LibsvmReader reader(open(), peers_.share);
    ColumnSummary own;
    own.level_limit = limits::classes;
    IndexSet used;
    const auto add = [&](const LibsvmChunk& chunk) {
      chunk.require_labels("a multi-label model needs all rows in the memory of one process");
      used.add(chunk.rows.columns);
      CellMemo<int> memo;
      for (Index row = 0; row < chunk.labels.rows(); ++row) own.add(chunk.labels, row, 0, memo);
    };
    reader.for_each_chunk([](LibsvmChunk chunk) { return chunk; }, add, options_.fit.threads);
    own_rows = own.filled();
    const ColumnSummary labels = peers_.pooled({own})[0];
    libsvm_.rows = labels.filled();
    libsvm_.set_classes(class_names_of(reader.layout(), 0, labels, !options_.columns.categorical.empty()), options_);
    peers_.pool(used.ascending(), [&](const std::vector<int>& part) { used.add(part); });
    const std::vector<int> indices = used.ascending();
    const int base = indices.empty() ? 1 : std::min(indices.front(), 1);
    libsvm_.set_indices({indices.empty() ? 0 : indices.back() + 1 - base, base}, indices, options_);
  }

  std::filesystem::path path_;
  const TrainingOptions& options_;
  const ProcessGroup& peers_;
  Open open_;
  std::optional<TableSurvey> table_;
  TrainingFile libsvm_;
};

}  // namespace hyperplane::detail

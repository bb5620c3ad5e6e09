// A training file that is never held whole: it is read again, chunk by chunk, for each thing that is learned from it.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>

#include <hyperplane/pipeline/detail/chunked/process_group.hpp>
#include <hyperplane/pipeline/detail/chunked/row_block.hpp>
#include <hyperplane/pipeline/detail/input.hpp>
#include <hyperplane/pipeline/training_options.hpp>

namespace hyperplane::detail {

inline Index size_of_rereadable(const std::filesystem::path& path) {
  std::error_code error;
  if (path == "-" || is_other(path, error)) fail("the data must be read several times; save it as a file first");
  const auto size = file_size(path, error);
  if (error) fail("cannot read ", path.string(), ": ", error.message());
  return static_cast<Index>(size);
}

class ChunkedFile {
 public:
  /// Is asked about each labelled row of the share, in the file's order.
  using RowFilter = std::function<bool(int label)>;
  /// Null for LIBSVM data.
  using Coding = std::shared_ptr<const Encoder>;

  /// Reads the file to learn its classes and what its columns are for.
  ChunkedFile(std::filesystem::path path, const TrainingOptions& options, const ProcessGroup& peers,
              std::function<void(double)> progress = {})
      : bytes(size_of_rereadable(path)),
        path_(std::move(path)),
        options_(options),
        peers_(peers),
        progress_(std::move(progress)) {
    const ColumnSummary labels = holds_libsvm(open(), options.format) ? survey_libsvm() : survey_table();
    class_names = ordered_classes(options, std::move(class_names));
    note_lookalikes({class_names, level_key}, "the label", remarks.warnings);
    if (labels.missing > 0) {
      remarks.notes.push_back(concat("left out ", count_of(labels.missing, "row"), " with no label"));
    }
    rows = labels.filled();
    Index part = 0;
    peers.pool(own_rows, [&](Index count) { earlier_rows += part++ < peers.share.part ? count : 0; });
  }

  Index bytes;
  Names class_names;
  Remarks remarks;
  /// The labelled rows of the whole file, of this share, and of the shares before it.
  Index rows = 0;
  Index own_rows = 0;
  Index earlier_rows = 0;

  std::string name() const { return path_.string(); }

  const Coding& coding() const { return coding_; }

  /// The encoding that some rows alone teach.
  Coding coding_of(const RowFilter& teaches) const {
    if (!learner_) return nullptr;
    EncodingLearner own = learner_->with_same_roles();
    table_reader().for_each_chunk(
        [&](const Table& table) {
          const RowNumbers labelled = labelled_rows(table, label_);
          const Labels y = classes_of(table, label_);
          RowNumbers teaching;
          for (Index i = 0; i < y.size(); ++i) {
            if (teaches(y[i])) teaching.push_back(labelled[to_size(i)]);
          }
          own.add(table, teaching, 1);
        },
        options_.fit.threads);
    Remarks already_made;
    return std::make_shared<const Encoder>(
        pooled(own, learner_->with_same_roles()).finish(encoding_style(options_), already_made));
  }

  RowBlock empty_block(const Coding& coding) const {
    return {coding ? coding->features() : indexing_.features, !coding || coding->is_sparse()};
  }

  Pipeline pipeline(Model<double> model, const Coding& coding, StandardErrors errors) const {
    if (coding) return {std::move(model), class_names, coding->encoding(), std::move(errors)};
    return {std::move(model), class_names, indexing_.base, std::move(errors)};
  }

  /// Calls `visit(x, y)` for the share's labelled rows, a chunk at a time and in order.
  void read(const Coding& coding, const std::function<void(const FeatureMatrix&, const Labels&)>& visit) const {
    using Encoded = std::pair<FeatureMatrix, Labels>;
    Index seen = 0;
    const auto merge = [&](const Encoded& chunk) {
      seen += chunk.second.size();
      visit(chunk.first, chunk.second);
    };
    if (coding) {
      TableReader reader = table_reader();
      const ColumnFinder find(reader.layout());
      Placement placement;
      for (const EncodedColumn& column : coding->encoding().columns) placement.columns.push_back(find(column.name));
      const auto encode = [&](const Table& table) {
        EncodingWarnings expected_in_held_out_rows;
        return Encoded(coding->encode(table, placement, labelled_rows(table, label_), expected_in_held_out_rows, 1),
                       classes_of(table, label_));
      };
      reader.for_each_chunk(encode, merge, options_.fit.threads);
    } else {
      const auto encode = [&](LibsvmChunk chunk) {
        if (chunk.confine_to(indexing_) > 0) refuse_change();
        Encoded encoded(SparseMatrix<double>(), classes_of(chunk.labels, 0));
        chunk.copy_to(std::get<SparseMatrix<double>>(encoded.first), indexing_);
        return encoded;
      };
      LibsvmReader(open(), peers_.share).for_each_chunk(encode, merge, options_.fit.threads);
    }
    if (seen != own_rows) refuse_change();
  }

 private:
  [[noreturn]] void refuse_change() const {
    fail(name(), " changed while it was read; train on a copy that nothing writes to");
  }

  TextFile open() const {
    TextFile file(path_);
    file.on_progress(progress_);
    return file;
  }

  TableReader table_reader() const {
    return TableReader(open(), options_.format, options_.columns.hints(), peers_.share);
  }

  Labels classes_of(const Table& table, Index column) const {
    LabelCollector labels;
    labels.add(table, column);
    Names already_made;
    return labels.numbered(class_names, table.layout().file, already_made);
  }

  EncodingLearner pooled(EncodingLearner& own, EncodingLearner total) const {
    peers_.pool_each(std::move(own.columns()), [&](const auto& columns) { total.merge(columns); });
    return total;
  }

  /// Each column's summary over all shares, if `own` has those of this share.
  std::vector<ColumnSummary> pooled(std::vector<ColumnSummary> own) const {
    std::vector<ColumnSummary> total(own.size());
    peers_.pool_each(std::move(own), [&](const std::vector<ColumnSummary>& columns) {
      for (std::size_t i = 0; i < total.size(); ++i) total[i].merge(columns[i]);
    });
    return total;
  }

  ColumnSummary survey_table() {
    const int threads = options_.fit.threads;
    TableReader reader = table_reader();
    TableLayout layout = reader.layout();
    layout.file = name();
    label_ = find_label(
        layout, options_.columns, [&](const auto& visit) { table_reader().for_each_chunk(visit, threads); },
        [&](std::vector<ColumnSummary> own) { return pooled(std::move(own)); });
    const EncodingLearner blank(layout, label_, options_.columns);
    EncodingLearner own = blank;
    Index unlabelled = 0;
    reader.for_each_chunk(
        [&](const Table& table) {
          const RowNumbers labelled = labelled_rows(table, label_);
          own.add(table, labelled, 1);
          own_rows += std::ssize(labelled);
          unlabelled += table.rows() - std::ssize(labelled);
        },
        threads);
    own.columns()[to_size(label_)].summary.missing = unlabelled;
    learner_ = pooled(own, blank);
    remarks.notes = reader.notes();
    remarks.notes.push_back("the label is " + in_quotes(layout.name(label_)));
    class_names = learner_->class_names();
    coding_ = std::make_shared<const Encoder>(learner_->finish(encoding_style(options_), remarks));
    return learner_->columns()[to_size(label_)].summary;
  }

  ColumnSummary survey_libsvm() {
    refuse_columns_of_libsvm(options_.columns, name());
    LibsvmReader reader(open(), peers_.share);
    ColumnSummary own;
    own.level_limit = limits::classes;
    const auto add = [&](const LibsvmChunk& chunk) {
      chunk.require_labels();
      chunk.extend(indexing_);
      CellMemo<int> memo;
      for (Index row = 0; row < chunk.labels.rows(); ++row) own.add(chunk.labels, row, 0, memo);
    };
    reader.for_each_chunk([](LibsvmChunk chunk) { return chunk; }, add, options_.fit.threads);
    own_rows = own.filled();
    Index end = 0;
    peers_.pool(indexing_.features + indexing_.base, [&](Index own_end) { end = std::max(end, own_end); });
    peers_.pool(indexing_.base, [&](int base) { indexing_.base = std::min(indexing_.base, base); });
    indexing_.features = end - indexing_.base;
    ColumnSummary labels = pooled({own})[0];
    class_names = class_names_of(reader.layout(), 0, labels, !options_.columns.categorical.empty());
    if (indexing_.features == 0) fail(name(), " has no features");
    remarks.notes.push_back(concat(name(), " is LIBSVM data, whose indices count from ", indexing_.base));
    return labels;
  }

  std::filesystem::path path_;
  const TrainingOptions& options_;
  const ProcessGroup& peers_;
  std::function<void(double)> progress_;
  Index label_ = 0;
  std::optional<EncodingLearner> learner_;
  Coding coding_;
  Indexing indexing_;
};

}  // namespace hyperplane::detail

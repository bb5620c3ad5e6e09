// The two kinds of labelled rows that `train` learns from, behind the same few calls.
#pragma once

#include <bit>

#include <hyperplane/data/subset.hpp>
#include <hyperplane/pipeline/detail/leaks.hpp>
#include <hyperplane/pipeline/pipeline.hpp>
#include <hyperplane/pipeline/training_options.hpp>

namespace hyperplane::detail {

struct LabelledRows {
  std::string file{};
  Names class_names{};
  Labels y{};
  Remarks remarks{};
};

/// A table's rows that have a label. What its columns are for is decided once, as if a user had declared it; all that
/// goes into their encoding is learned from the rows of each fit.
class TableRows : public LabelledRows {
 public:
  TableRows(const Table& table, const TrainingOptions& options)
      : LabelledRows{.file = table.layout().file, .remarks = {table.notes, {}}},
        table_(table),
        label_(find_label(table.layout(), options.columns, [&](const auto& visit) { visit(table); })),
        rows_(labelled_rows(table, label_)),
        learner_(table.layout(), label_, options.columns),
        style_(encoding_style(options)),
        threads_(options.fit.threads) {
    remarks.notes.push_back("the label is " + in_quotes(table.layout().name(label_)));
    learner_.add(table, threads_);
    class_names = ordered_classes(options, learner_.class_names());
    LabelCollector labels;
    labels.add(table, label_);
    y = labels.numbered(class_names, file, remarks.notes);
    note_lookalikes({class_names, level_key}, "the label", remarks.warnings);
    encoding_ = learner_.finish(style_, remarks);
    const ColumnFinder find(table.layout());
    for (const EncodedColumn& column : encoding_.columns) placement_.columns.push_back(find(column.name));
    warn_of_giveaways();
  }

  /// Calls `fit(x, encoding)`, with an encoding that is learned from these rows alone.
  template <class Fit>
  auto learn(const RowNumbers& rows, const Fit& fit) const {
    const Encoder encoder(rows.size() == rows_.size() ? encoding_ : encoding_of(rows));
    return std::visit([&](const auto& x) { return fit(x, encoder.encoding()); }, encode(encoder, rows));
  }

  /// Calls `use(x)` with the rows as the pipeline encodes them.
  template <class Use>
  void with_features(const Pipeline& pipeline, const RowNumbers& rows, const Use& use) const {
    std::visit(use, encode(*pipeline.table_encoder(), rows));
  }

  std::uint64_t fingerprint(Index row) const {
    std::uint64_t hash = 1;
    for (const Index column : placement_.columns) hash = mix(hash, table_.cell(rows_[to_size(row)], column).bits());
    return hash;
  }

 private:
  RowNumbers in_table(RowNumbers rows) const {
    for (Index& row : rows) row = rows_[to_size(row)];
    return rows;
  }

  Encoding encoding_of(const RowNumbers& rows) const {
    EncodingLearner learner = learner_.with_same_roles();
    learner.add(table_, in_table(rows), threads_);
    Remarks already_made;
    return learner.finish(style_, already_made);
  }

  FeatureMatrix encode(const Encoder& encoder, const RowNumbers& rows) const {
    EncodingWarnings expected_in_held_out_rows;
    return encoder.encode(table_, placement_, in_table(rows), expected_in_held_out_rows, threads_);
  }

  void warn_of_giveaways() {
    const GiveawayTest test(table_, rows_, y);
    Names giveaways;
    for (const Index column : placement_.columns) {
      if (test.nearly_decides(column)) giveaways.push_back(table_.layout().name(column));
    }
    if (giveaways.empty()) return;
    remarks.warnings.push_back(concat(
        giveaways.size() > 1 ? "each of " : "", listed(giveaways),
        " alone nearly decides the label; if it is unknown when you predict, the score is too good, so --drop it"));
  }

  const Table& table_;
  Index label_;
  RowNumbers rows_;
  EncodingLearner learner_;
  EncodingStyle style_;
  int threads_;
  Encoding encoding_;
  Placement placement_;
};

/// LIBSVM data, which needs no encoding.
class SparseDatasetRows : public LabelledRows {
 public:
  SparseDatasetRows(const SparseDataset& data, std::string file, const TrainingOptions& options)
      : LabelledRows{std::move(file), ordered_classes(options, data.class_names), data.y, {data.notes, {}}},
        data_(data),
        threads_(options.fit.threads) {
    if (data.x.cols() == 0) fail(this->file, " has no features");
    check_index_use(this->file, data.x.cols(), data.x.nonZeros());
    if (class_names != data.class_names) y = 1 - y.array();
    remarks.notes.push_back(concat(this->file, " is LIBSVM data, whose indices count from ", data.index_base));
  }

  /// Calls `fit(x, index_base)`.
  template <class Fit>
  auto learn(const RowNumbers& rows, const Fit& fit) const {
    return with_rows(rows, [&](const SparseMatrix<double>& x) { return fit(x, data_.index_base); });
  }

  template <class Use>
  void with_features(const Pipeline& /*pipeline*/, const RowNumbers& rows, const Use& use) const {
    with_rows(rows, use);
  }

  std::uint64_t fingerprint(Index row) const {
    std::uint64_t hash = 1;
    for (SparseMatrix<double>::InnerIterator entry(data_.x, row); entry; ++entry) {
      hash = mix(hash + to_size(entry.col()), std::bit_cast<std::uint64_t>(entry.value()));
    }
    return hash;
  }

 private:
  /// The rows ascend, so as many as there are must be all of them.
  template <class Use>
  auto with_rows(const RowNumbers& rows, const Use& use) const {
    return std::ssize(rows) == y.size() ? use(data_.x) : use(take_rows(data_.x, rows, threads_));
  }

  const SparseDataset& data_;
  int threads_;
};

}  // namespace hyperplane::detail

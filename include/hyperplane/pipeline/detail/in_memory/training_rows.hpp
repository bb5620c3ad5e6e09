// The kinds of labelled rows that `train` learns from, behind the same few calls.
#pragma once

#include <hyperplane/data/subset.hpp>
#include <hyperplane/pipeline/detail/in_memory/curve_learner.hpp>
#include <hyperplane/pipeline/detail/matrix_input.hpp>
#include <hyperplane/pipeline/detail/table_survey.hpp>

namespace hyperplane::detail {

/// A table's rows that have a label, and a weight above 0.
class TableRows {
 public:
  TableRows(const Table& table, const TrainingOptions& options)
      : table_(table),
        survey_(table.layout(), reading_of(table), options, {}, options.fit.threads),
        rows_(survey_.labelled(table)),
        threads_(options.fit.threads) {
    if (file().is_multi_label()) label_sets = survey_.label_sets_of(table);
    y = file().is_multi_label() ? strata_of(label_sets) : survey_.classes_of(table);
    weights = survey_.weight().of(table, rows_);
    check_groups(options.split.groups, table.rows());
    groups = survey_.groups ? numbered_groups(*survey_.groups, table, rows_) : groups_of(options.split.groups, rows_);
    if (options.columns.wants_curves()) curves_.emplace(table, survey_.placement(), options, survey_.file);
    survey_.file.coding = with_curves(file().coding, all_rows(y.size()));
  }

  Labels y;  ///< All 0 if the rows have `label_sets`.
  LabelSets label_sets;
  Labels groups;
  std::vector<double> weights;  ///< Empty if each row counts once.

  const TrainingFile& file() const { return survey_.file; }

  /// The encoding that these rows alone teach.
  Coding coding_of(const RowNumbers& rows) const {
    if (rows.size() == rows_.size()) return file().coding;
    return with_curves(survey_.coding_of([&](const Table& /*whole*/) { return in_table(rows); }), rows);
  }

  /// Calls `use(x)` with the rows' features.
  template <class Use>
  auto with_features(const Coding& coding, const RowNumbers& rows, const Use& use) const {
    return std::visit(use, survey_.encode(*coding, table_, in_table(rows)));
  }

  template <class Use>
  auto with_design(const Coding& coding, const RowNumbers& rows, const Use& use) const {
    const auto use_own = [&](const Design& x) { return use(x.allowing_copies()); };
    return with_table_design(*coding, table_, survey_.placement(), in_table(rows), threads_, use_own);
  }

  template <class Visit>
  void for_each_value(Index row, const Visit& visit) const {
    for (const Index column : survey_.used_columns()) visit(column, table_.cell(rows_[to_size(row)], column));
    // A copy of a row would have its weight too.
    if (const auto column = survey_.weight().position()) visit(*column, table_.cell(rows_[to_size(row)], *column));
  }

  std::string text(Cell cell) const { return table_.text(cell); }

 private:
  static TableSurvey::Reading reading_of(const Table& table) {
    return [&table](const auto& visit) {
      visit(table);
      return table.notes;
    };
  }

  Coding with_curves(Coding straight, const RowNumbers& rows) const {
    if (!curves_) return straight;
    return curves_->with_curves(*straight, {in_table(rows), take_rows(y, rows, 1), weights_of(weights, rows)});
  }

  RowNumbers in_table(RowNumbers rows) const {
    for (Index& row : rows) row = rows_[to_size(row)];
    return rows;
  }

  const Table& table_;
  TableSurvey survey_;
  RowNumbers rows_;
  int threads_;
  std::optional<CurveLearner> curves_;
};

/// LIBSVM data, which needs no encoding.
class SparseDatasetRows {
 public:
  template <class Targets>
  SparseDatasetRows(const BasicDataset<SparseMatrix<double>, Targets>& data, const std::string& name,
                    const TrainingOptions& options)
      : y(strata_of(data.y)),
        groups(options.split.groups),
        file_{.name = name, .remarks = {data.notes, {}}, .rows = data.y.rows()},
        given_(data.x),
        threads_(options.fit.threads) {
    if (data.x.rows() != y.size()) fail(file_.name, " has ", data.x.rows(), " rows but ", y.size(), " labels");
    refuse_curves(options.columns, "needs a table, but ", file_.name,
                  " is LIBSVM data, whose features are taken as they are");
    check_groups(groups, y.size());
    if constexpr (Sparse<Targets>) {
      label_sets = LabelSetsView(data.y).sets();
      if (data.y.cols() != std::ssize(data.class_names)) {
        fail(file_.name, " has ", data.y.cols(), " columns of labels but ", data.class_names.size(), " class names");
      }
      file_.set_labels(data.class_names, options);
    } else {
      file_.class_names = ordered_classes(options, data.class_names);
      if (file_.class_names != data.class_names) y = 1 - y.array();
      file_.warn_of_lists();
    }
    check_model_size(1, data.x.cols());
    IndexSet used;
    with_view(data.x, [&](const auto& view) {
      for (Index row = 0; row < y.size(); ++row) {
        used.add({view.row(row).columns, to_size(view.row(row).size)}, data.index_base);
      }
    });
    file_.set_indices({data.x.cols(), data.index_base}, used.ascending(), options);
    if (file_.indexing.used) close_up();
  }

  Labels y;
  LabelSets label_sets;
  Labels groups;
  std::vector<double> weights;

  const TrainingFile& file() const { return file_; }
  static Coding coding_of(const RowNumbers& /*rows*/) { return nullptr; }

  /// The rows ascend, so as many as there are must be all of them.
  template <class Use>
  auto with_features(const Coding& /*none*/, const RowNumbers& rows, const Use& use) const {
    return std::ssize(rows) == y.size() ? use(x()) : use(take_rows(x(), rows, threads_));
  }

  template <class Use>
  auto with_design(const Coding& none, const RowNumbers& rows, const Use& use) const {
    return with_features(none, rows, [&](const auto& x) { return detail::with_design(x, use); });
  }

  template <class Visit>
  void for_each_value(Index row, const Visit& visit) const {
    for (SparseMatrix<double>::InnerIterator entry(x(), row); entry; ++entry) visit(entry.col(), Cell(entry.value()));
  }

  static std::string text(Cell cell) { return number_text(cell.plain_number()); }

 private:
  const SparseMatrix<double>& x() const { return file_.indexing.used ? closed_up_ : given_; }

  void close_up() {
    const Indexing& indexing = file_.indexing;
    closed_up_ = take_rows(given_, all_rows(y.size()), threads_);
    for (int& column : std::span(closed_up_.innerIndexPtr(), to_size(closed_up_.nonZeros()))) {
      column = indexing.feature_of(column + indexing.base);
    }
    closed_up_.conservativeResize(y.size(), indexing.features);
    closed_up_.makeCompressed();
  }

  TrainingFile file_;
  const SparseMatrix<double>& given_;
  SparseMatrix<double> closed_up_;
  int threads_;
};

/// A mapped matrix, which fits read where it lies.
class MatrixRows {
 public:
  MatrixRows(const NpyMatrix& x, const LabelList& list, const TrainingOptions& options)
      : groups(options.split.groups),
        file_{.name = x.name(), .rows = x.rows(), .indexing = {x.cols()}},
        design_(design_for(x, options)) {
    const MatrixLabels labels(list, x, file_.remarks.notes, options.columns.multi_label);
    Names already_made;
    if (options.columns.multi_label.empty()) {
      file_.set_classes(labels.classes(), options);
      y = labels.numbered(file_.class_names, already_made);
    } else {
      file_.set_labels(labels.listed_names(file_.remarks.notes), options);
      label_sets = labels.sets(file_.class_names, already_made);
      y = strata_of(label_sets);
    }
    check_groups(groups, y.size());
  }

  Labels y;
  LabelSets label_sets;
  Labels groups;
  std::vector<double> weights;

  const TrainingFile& file() const { return file_; }
  static Coding coding_of(const RowNumbers& /*rows*/) { return nullptr; }

  template <class Use>
  auto with_design(const Coding& /*none*/, const RowNumbers& rows, const Use& use) const {
    return use(std::ssize(rows) == y.size() ? design_ : design_.select(rows));
  }

  template <class Use>
  auto with_features(const Coding& /*none*/, const RowNumbers& rows, const Use& use) const {
    return use(copy_of_rows(design_, {0, std::ssize(rows), rows.data()}));
  }

  template <class Visit>
  void for_each_value(Index row, const Visit& visit) const {
    design_.tile({row, 1}, Layout::rows, buffer_).for_each_in_row(0, [&](Index col, double value) {
      visit(col, Cell(value));
    });
  }

  static std::string text(Cell cell) { return number_text(cell.plain_number()); }

 private:
  static Design design_for(const NpyMatrix& x, const TrainingOptions& options) {
    const auto refuse = [&](bool given, const char* option) {
      if (given) fail(x.name(), " is a matrix, whose columns are all features as they are; leave out `", option, '`');
    };
    refuse(!options.columns.label.empty(), ".label");
    refuse(!options.columns.drop.empty(), ".drop");
    refuse(!options.columns.keep.empty(), ".keep");
    refuse(!options.columns.categorical.empty(), ".categorical");
    refuse(!options.columns.text.empty(), ".text");
    refuse(!options.columns.weight.empty(), ".weight");
    refuse(!options.group.value_or("").empty(), ".group");
    refuse_curves(options.columns, "needs a table, but ", x.name(),
                  " is a matrix, whose features are taken as they are");
    refuse_format_of_matrix(options.format, x.name());
    check_model_size(1, x.cols());
    return checked_design(x);
  }

  TrainingFile file_;
  Design design_;
  mutable TileBuffer buffer_;
};

}  // namespace hyperplane::detail

// The checks on a mapped matrix and its labels.
#pragma once

#include <hyperplane/pipeline/detail/matrix_input.hpp>

namespace hyperplane::detail {

HYPERPLANE_COMPILED Design checked_design(const NpyMatrix& x) {
  Design design = x.visit([](const auto& view) { return Design(strided(view).read_only()); });
  TileBuffer buffer;
  design.for_each_tile({0, x.rows()}, 1, buffer, [&](Index first, const Tile& tile) {
    for (Index i = 0; i < tile.rows(); ++i) {
      tile.for_each_in_row(i, [&](Index col, double value) {
        if (is_finite(value)) return;
        fail(x.name(), " has ", is_nan(value) ? "NaN" : "an infinity", " at [", first + i, ", ", col,
             "]; fill it in or leave the row out");
      });
    }
  });
  return design;
}

HYPERPLANE_COMPILED Design checked_design(const NpyMatrix& x, const Pipeline& pipeline) {
  if (const Encoding* encoding = pipeline.encoding()) {
    fail(x.name(), " is a matrix, but the model takes a table with the columns ", listed(encoding->file_columns));
  }
  if (pipeline.indexing().used) fail(x.name(), " is a matrix, but the model takes a LIBSVM file");
  if (const Index features = pipeline.model().features(); x.cols() != features) {
    fail(x.name(), " has ", count_of(x.cols(), "column"), ", but the model has ", count_of(features, "feature"),
         x.rows() == features ? "; save it with one sample in each row" : "");
  }
  return checked_design(x);
}

HYPERPLANE_COMPILED Matrix<double> copy_of_rows(const Design& design, RowSet rows) {
  Matrix<double> x(rows.count, design.cols());
  TileBuffer buffer;
  for (Index first = 0, step = design.tile_rows(1); first < rows.count; first += step) {
    const Strided<const double> tile = design.tile(rows.part(first, step), buffer).dense;
    copy(tile, strided(x).middle_rows(first, tile.rows));
  }
  return x;
}

HYPERPLANE_COMPILED void refuse_format_of_matrix(const TableFormat& format, const std::string& file) {
  const auto refuse = [&](bool given, const char* option) {
    if (given) fail(file, " is a matrix of numbers, which is not read as text; leave out `", option, '`');
  };
  refuse(format.separator.has_value(), ".separator");
  refuse(format.decimal.has_value(), ".decimal");
  refuse(format.header.has_value(), format.header == true ? ".header = true" : ".header = false");
  refuse(!format.missing.empty(), ".missing");
  refuse(!format.date_format.empty(), ".date_format");
}

/// What a field in CSV's quotes says.
inline std::string without_quotes(std::string_view field) {
  std::string text;
  for (std::size_t i = 1; i + 1 < field.size(); i += field.substr(i).starts_with("\"\"") ? 2U : 1U) text += field[i];
  return text;
}

/// The places in the list of the rows' labels: all, or those that a header and empty lines leave.
inline RowNumbers places_of_labels(const LabelList& list, const NpyMatrix& x, Names& notes) {
  const Names& labels = list.labels;
  const Index count = std::ssize(labels);
  RowNumbers places = all_rows(count);
  if (list.from_lines && count > x.rows()) {
    // A number is a header only above words, as the 0 is that pandas writes for a column with no name.
    const bool has_header = !labels[0].empty() && !(plain_number(labels[0]) && plain_number(labels[1])) &&
                            std::count(labels.begin(), labels.end(), labels[0]) == 1;
    if (has_header) {
      if (labels[0].find_first_of(",;\t") != std::string::npos) {
        fail(list.file, " has several columns, ", in_quotes(labels[0]), "; save the labels alone, one on each line");
      }
      notes.push_back(concat("took the first line of ", list.file, ", ", in_quotes(labels[0]), ", as a header"));
      places.erase(places.begin());
    }
    if (std::ssize(places) > x.rows()) std::erase_if(places, [&](Index i) { return labels[to_size(i)].empty(); });
  }
  if (std::ssize(places) == x.rows()) return places;
  fail(list.file, " has ", count_of(count, list.from_lines ? "line" : "label"), ", but ", x.name(), " has ",
       count_of(x.rows(), "row"),
       count == x.cols() ? "; save it with one sample in each row" : "; give one label for each row, and nothing else");
}

/// Among lists of labels, an empty line is a row that has none.
inline LabelList with_empty_last_lines(LabelList list, const NpyMatrix& x) {
  list.labels.resize(list.labels.size() + to_size(list.empty_last_lines));
  const Index count = std::ssize(list.labels);
  if (list.from_lines && count > x.rows() + (list.empty_last_lines == 0)) {
    fail(list.file, " has ", count, " lines, but ", x.name(), " has ", count_of(x.rows(), "row"),
         "; an empty line is a row with no labels, so give one line for each row, and nothing else");
  }
  return list;
}

HYPERPLANE_COMPILED MatrixLabels::MatrixLabels(const LabelList& given, const NpyMatrix& x, Names& notes,
                                               std::string separator)
    : table_(std::make_shared<const TableLayout>(TableLayout{.file = given.file, .columns = {"label"}})),
      separator_(std::move(separator)) {
  const LabelList list = separator_.empty() ? given : with_empty_last_lines(given, x);
  for (const Index i : places_of_labels(list, x, notes)) {
    const std::string_view field = trimmed(list.labels[to_size(i)]);
    const bool quoted = list.from_lines && field.size() > 1 && field.starts_with('"') && field.ends_with('"');
    const Cell cell =
        quoted ? table_.parse(trimmed(without_quotes(field)), true) : table_.parse(field, !list.from_lines);
    table_.add_row({&cell, 1}, i + 1);
  }
}

HYPERPLANE_COMPILED LabelCollector MatrixLabels::collect(const LabelColumn& label) const {
  LabelCollector labels(label.missing_rule);
  labels.add(table_, 0);
  return labels;
}

HYPERPLANE_COMPILED Names MatrixLabels::classes() const {
  const LabelCollector labels = collect({0, collect({}).summary().right_missing_rule()});
  const ColumnSummary& summary = labels.summary();
  Names names = class_names_of(table_.layout(), 0, summary, true);
  // Rare classes are usual among embeddings, so only amounts and values that hardly ever repeat are refused.
  const bool amounts = summary.holds_numbers() && !summary.numbers.whole;
  if (!holds_classes(summary) && (amounts || summary.novelty() > 0.9)) {
    fail(table_.layout().file, " has ", names.size(), " different values in ", table_.rows(), " rows (",
         listed(names, 3), "), but a classifier needs classes; give each row's class, and nothing else");
  }
  return names;
}

HYPERPLANE_COMPILED void MatrixLabels::require_all(const LabelColumn& label) const {
  for (Index row = 0; row < table_.rows(); ++row) {
    if (label.is_given(table_, row)) continue;
    fail(table_.layout().file, " has no label for row ", row + 1, "; give it one, or leave the row out of both files");
  }
}

HYPERPLANE_COMPILED Labels MatrixLabels::numbered(const Names& classes, Names& notes) const {
  const auto label = LabelColumn::with_classes(0, classes, table_);
  require_all(label);
  return collect(label).numbered(classes, table_.layout().file, notes);
}

HYPERPLANE_COMPILED Names MatrixLabels::listed_names(Names& notes) const {
  return label_names_of(table_.layout(), 0, collect({0, {.lists_labels = true}}).summary(), separator_, notes);
}

HYPERPLANE_COMPILED LabelSets MatrixLabels::sets(Names labels, Names& notes) const {
  const auto label = LabelColumn::with_lists(0, labels);
  require_all(label);
  return collect(label).sets(labels, separator_, table_.layout().file, notes);
}

}  // namespace hyperplane::detail

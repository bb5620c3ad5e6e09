// Gathers a table's numbers into one dense matrix.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include <hyperplane/data/csv.hpp>
#include <hyperplane/data/detail/encoding/ids.hpp>
#include <hyperplane/data/detail/encoding/labels.hpp>
#include <hyperplane/data/detail/huge_pages.hpp>

namespace hyperplane {
namespace detail {

inline std::vector<Index> feature_columns(const TableLayout& layout, Index label, const CsvOptions& options) {
  const ColumnFinder find(layout);
  std::vector<Index> columns;
  if (options.like) {
    for (const std::string& name : options.like->feature_names) columns.push_back(find(name));
    return columns;
  }
  std::vector<char> wanted(to_size(layout.width() - layout.spare_columns), true);
  wanted.resize(to_size(layout.width()));
  wanted[to_size(label)] = false;
  for (const std::string& name : options.drop) wanted[to_size(find(name))] = false;
  for (Index column = 0; column < layout.width(); ++column) {
    if (wanted[to_size(column)]) columns.push_back(column);
  }
  return columns;
}

inline double spelled_number(const Table& table, Index row, Index column) {
  const Cell cell = table.cell(row, column);
  if (const auto number = table.number(cell)) return *number;
  fail(table.lacks_number(cell) ? table.place(row, column) + " is missing"
                                : table.quote(row, column) + " is not a number",
       "; load_csv takes numbers as they are written, so fix the cell or `.drop` the column, or use train, whose "
       "Pipeline fills missing cells and encodes dates and text");
}

/// Copies the given columns of the rows that have a label, and returns how many those are.
template <Real Scalar>
Index copy_numbers(const Table& table, const LabelColumn& label, const std::vector<Index>& columns, Scalar* out) {
  Index copied = 0;
  for (Index row = 0; row < table.rows(); ++row) {
    const Cell* const cells = table.row(row);
    if (!label.is_given(table, row)) continue;
    for (const Index column : columns) {
      const Cell cell = cells[column];
      *out++ = static_cast<Scalar>(cell.is_plain_number() ? cell.plain_number() : spelled_number(table, row, column));
    }
    ++copied;
  }
  return copied;
}

/// Watches the columns that may only name the rows. Nearly all are cleared within their first few cells.
class RowNameWatch {
 public:
  RowNameWatch(const TableLayout& layout, const std::vector<Index>& columns, const CsvOptions& options)
      : layout_(layout) {
    const ColumnFinder find(layout);
    std::vector<char> kept(to_size(layout.width()), options.like.has_value());
    for (const std::string& name : options.keep) kept[to_size(find(name))] = true;
    for (const Index column : columns) {
      if (kept[to_size(column)]) continue;
      ColumnSummary& summary = suspects_.emplace_back(column, ColumnSummary()).second;
      summary.wants_levels = may_be_id(layout, column);
      summary.watches_dates = false;
    }
  }

  void add(const Table& table) {
    CellMemo<int> memo;
    const auto cleared = [](const auto& suspect) {
      const ColumnSummary& seen = suspect.second;
      if (!seen.numbers.whole) return true;
      if (seen.wants_levels) return seen.filled() > 20 && seen.novelty() < 0.8;
      return seen.numbers.count > 0 && !seen.numbers.is_monotone();
    };
    for (auto& suspect : suspects_) {
      for (Index row = 0; row < table.rows() && !cleared(suspect); ++row) {
        suspect.second.add(table, row, suspect.first, memo);
      }
    }
    std::erase_if(suspects_, cleared);
  }

  /// The columns to leave out, ascending.
  std::vector<Index> verdict(Names& notes) const {
    std::vector<Index> columns;
    for (const auto& [column, summary] : suspects_) {
      const std::string reason = why_it_names_rows(layout_, column, summary);
      if (reason.empty()) continue;
      notes.push_back(concat("left out ", in_quotes(layout_.name(column)), ": ", reason, " (`.keep` overrules this)"));
      columns.push_back(column);
    }
    return columns;
  }

 private:
  const TableLayout& layout_;
  std::vector<std::pair<Index, ColumnSummary>> suspects_;
};

/// Closes up, in place, the matrix whose columns are `columns`, and that list too.
template <Real Scalar>
void remove_columns(Matrix<Scalar>& x, std::vector<Index>& columns, const std::vector<Index>& unwanted) {
  const auto is_unwanted = [&](Index column) { return std::binary_search(unwanted.begin(), unwanted.end(), column); };
  std::vector<Index> kept;
  for (Index feature = 0; feature < x.cols(); ++feature) {
    if (!is_unwanted(columns[to_size(feature)])) kept.push_back(feature);
  }
  std::erase_if(columns, is_unwanted);
  if (kept.empty() || std::ssize(kept) == x.cols()) return;
  Scalar* out = x.data();
  for (Index row = 0; row < x.rows(); ++row) {
    for (const Index feature : kept) *out++ = x(row, feature);
  }
  // Eigen keeps the values when a reshape keeps the size, or when only the last rows go.
  const Index rows = x.rows();
  x.resize(x.size(), 1);
  x.conservativeResize(rows * std::ssize(kept), 1);
  x.resize(rows, std::ssize(kept));
}

/// `rule` is given for a second reading, when the first has shown which labels are missing.
template <Real Scalar>
BasicDataset<Matrix<Scalar>> read_csv(const std::filesystem::path& path, const CsvOptions& options,
                                      std::optional<MissingRule> rule) {
  const auto& like = options.like;
  const std::string& label_name = options.label.empty() && like ? like->label_name : options.label;
  TableHints hints{.columns = like ? like->feature_names : Names(), .values = like ? like->class_names : Names()};
  if (!label_name.empty()) hints.columns.push_back(label_name);
  TableReader reader(path, options.format, hints);
  const TableLayout& layout = reader.layout();
  const auto require_file = [&](const char* advice) {
    if (!is_regular_file(path)) fail(layout.file, " can be read only once, so ", advice);
  };
  const Index position = find_label(layout, label_name, options.drop, [&](const auto& visit) {
    require_file("name its label with `.label`");
    for (TableReader survey(path, options.format, hints); const auto table = survey.next();) visit(*table);
  });
  const LabelColumn label = like ? LabelColumn::with_classes(position, like->class_names)
                                 : LabelColumn{position, rule.value_or(MissingRule())};
  std::vector<Index> columns = feature_columns(layout, position, options);

  BasicDataset<Matrix<Scalar>> data{
      .x = Matrix<Scalar>(0, std::ssize(columns)), .y = {}, .label_name = layout.name(position)};
  LabelCollector labels(label.missing_rule);
  RowNameWatch row_names(layout, columns, options);
  Index rows = 0;
  const auto append = [&](const Table& table) {
    if (rows + table.rows() > data.x.rows()) {
      data.x.conservativeResize(reader.room_for(rows + table.rows()), Eigen::NoChange);
      prefer_huge_pages(data.x.data(), data.x.size());
      labels.reserve(data.x.rows());
    }
    rows += copy_numbers(table, label, columns, data.x.data() + rows * data.x.cols());
    labels.add(table, position);
    row_names.add(table);
  };
  reader.for_each_chunk(append, options.threads);
  if (const MissingRule right = labels.summary().right_missing_rule(); !like && !rule && right != MissingRule()) {
    require_file("put a label NA in quotes, and leave missing labels empty");
    data.x.resize(0, 0);
    return read_csv<Scalar>(path, options, right);
  }
  data.x.conservativeResize(rows, Eigen::NoChange);

  data.notes = reader.notes();
  const Names own_classes = class_names_of(layout, position, labels.summary(), like.has_value());
  data.class_names = like ? like->class_names : own_classes;
  data.y = labels.numbered(data.class_names, layout.file, data.notes);
  note_lookalikes({data.class_names, level_key}, "the label", data.notes);
  remove_columns(data.x, columns, row_names.verdict(data.notes));
  if (columns.empty()) fail(layout.file, " has no features beside its label and row names; `.keep` a column");
  for (const Index column : columns) data.feature_names.push_back(layout.name(column));
  return data;
}

}  // namespace detail

template <Real Scalar>
BasicDataset<Matrix<Scalar>> load_csv(const std::filesystem::path& path, const CsvOptions& options) {
  return detail::read_csv<Scalar>(path, options, std::nullopt);
}

#ifdef HYPERPLANE_SEPARATE_COMPILATION
template BasicDataset<Matrix<float>> load_csv<float>(const std::filesystem::path&, const CsvOptions&);
template BasicDataset<Matrix<double>> load_csv<double>(const std::filesystem::path&, const CsvOptions&);
#endif

}  // namespace hyperplane

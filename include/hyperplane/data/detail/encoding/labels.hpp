// Which column holds the classes, and which classes it holds.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>

#include <hyperplane/data/detail/encoding/column_summary.hpp>
#include <hyperplane/data/detail/layout/layout_detection.hpp>

namespace hyperplane::detail {

/// A level without what retyping changes, so that "Yes." is like "yes", and "01" like "1".
inline std::string level_key(std::string_view level) {
  const auto number = plain_number(level);
  return number && std::abs(*number) < 0x1p53 ? number_text(*number) : simplified(level);
}

/// Sorted as numbers if all are, else by their bytes.
inline Names sorted_levels(const Dictionary& levels, NumberStyle style = {}) {
  std::vector<std::pair<double, std::string_view>> order;
  bool numeric = true;
  for (int level = 0; level < levels.size(); ++level) {
    auto number = numeric ? plain_number(levels[level]) : std::nullopt;
    if (numeric && !number) number = style.read(levels[level]);
    numeric = number.has_value();
    order.emplace_back(number.value_or(0), levels[level]);
  }
  std::sort(order.begin(), order.end(),
            [&](const auto& a, const auto& b) { return numeric ? a < b : a.second < b.second; });
  Names names;
  for (const auto& [number, name] : order) names.emplace_back(name);
  return names;
}

/// Points out the levels that are probably one.
inline void note_lookalikes(const NameFinder& levels, const std::string& owner, Names& notes) {
  if (levels.lookalikes().empty()) return;
  const auto [first, second] = levels.lookalikes().front();
  const Index others = std::ssize(levels.lookalikes()) - 1;
  notes.push_back(concat(owner, " has both ", in_quotes(levels.names()[first]), " and ",
                         in_quotes(levels.names()[second]),
                         others > 0 ? ", and " + count_of(others, "more such pair") : "",
                         "; they differ only in case, accents, spacing or a trailing dot, but are kept apart"));
}

/// Whether the values repeat as classes do.
inline bool holds_classes(const ColumnSummary& column) {
  const Index levels = column.levels.size();
  if (!column.has_all_levels) return false;
  if (column.words > 0) return levels <= 20 || column.novelty() <= 0.5;
  if (column.numbers.whole) return levels <= 20 || column.novelty() <= 0.25;
  return levels <= 2 || (levels <= 10 && column.novelty() <= 0.5);
}

/// The label, if the caller or the layout says which column it is.
inline std::optional<Index> evident_label(const TableLayout& layout, std::string_view given) {
  const ColumnFinder find(layout);
  if (!given.empty()) return find(given);
  const Index last = layout.width() - layout.spare_columns - 1;
  if (!layout.has_header) return last;
  std::vector<Index> usual;
  for (const std::string& name : usual_label_names()) {
    // Beside x, y may be a coordinate; and before other columns, a species is as often a feature.
    const auto column = find.by_name(name);
    if (column && !(name == "y" && find.by_name("x")) && !(name == "species" && column != last)) {
      usual.push_back(*column);
    }
  }
  return usual.size() == 1 ? std::optional(usual[0]) : std::nullopt;
}

/// The only column that could be the label. `summaries` has one entry per column, empty for those that are ruled out.
inline Index only_possible_label(const TableLayout& layout, const std::vector<ColumnSummary>& summaries) {
  Names candidates;
  const auto y = ColumnFinder(layout).by_name("y");
  for (Index column = 0; column < layout.width(); ++column) {
    const ColumnSummary& summary = summaries[to_size(column)];
    const bool few_numbers = summary.words > 0 || (summary.numbers.whole && summary.levels.size() <= 50);
    if (summary.levels.size() < 2 || summary.novelty() == 1 || !holds_classes(summary) || !few_numbers) continue;
    if (column == y) return column;
    candidates.push_back(layout.name(column));
  }
  if (candidates.size() == 1) return ColumnFinder(layout)(candidates[0]);
  fail(layout.file, ": which column is the label? Name it with --label, or .label in C++. ",
       candidates.empty() ? "No column looks like one: " + listed(layout.columns, 30)
                          : "Candidates: " + listed(candidates, 30));
}

/// The label's position. `for_each_chunk(visit)` passes the table's rows to `visit`, if they have to be seen.
/// `pool` adds to their summaries those of the file's other shares.
template <class ForEachChunk, class Pool = std::identity>
Index find_label(const TableLayout& layout, std::string_view given, const Names& ruled_out,
                 const ForEachChunk& for_each_chunk, const Pool& pool = {}) {
  if (const auto label = evident_label(layout, given)) return *label;
  std::vector<ColumnSummary> summaries(to_size(layout.width()));
  for_each_chunk([&](const Table& table) {
    CellMemo<int> memo;
    for (Index row = 0; row < table.rows(); ++row) {
      for (Index column = 0; column < table.width(); ++column) summaries[to_size(column)].add(table, row, column, memo);
    }
  });
  summaries = std::vector(pool(std::move(summaries)));
  if (summaries[0].filled() + summaries[0].missing == 0) fail(layout.file, " has no rows");
  const ColumnFinder find(layout);
  for (const std::string& name : ruled_out) summaries[to_size(find(name))] = {};
  return only_possible_label(layout, summaries);
}

/// The sorted classes of a label column. Unless the caller `insists`, values that do not look like classes are refused.
inline Names class_names_of(const TableLayout& layout, Index column, const ColumnSummary& summary, bool insists) {
  const std::string label = concat(layout.file, ": the label ", in_quotes(layout.name(column)));
  if (summary.filled() == 0) {
    fail(summary.missing == 0 ? layout.file + " has no rows" : label + " is empty in every row");
  }
  Names names = sorted_levels(summary.levels.words, layout.numbers);
  if (!insists && !holds_classes(summary)) {
    fail(label, summary.words == 0 ? " looks continuous" : " rarely repeats", ", with ", names.size(),
         " different values in ", summary.filled(), " rows (", listed(names, 3),
         "), but a classifier needs classes; name another column with --label, ",
         "or insist on this one with --categorical");
  }
  return names;
}

inline RowNumbers labelled_rows(const Table& table, Index label) {
  RowNumbers rows;
  for (Index row = 0; row < table.rows(); ++row) {
    if (!table.cell(row, label).is_missing()) rows.push_back(row);
  }
  return rows;
}

/// Gathers a file's labels chunk by chunk, and numbers them once all classes are known.
class LabelCollector {
 public:
  LabelCollector() { summary_.level_limit = limits::classes; }

  /// Adds the rows that have a label.
  void add(const Table& table, Index column) {
    CellMemo<int> memo;
    for (Index row = 0; row < table.rows(); ++row) {
      const int level = summary_.add(table, row, column, memo);
      if (level == std::ssize(first_lines_)) first_lines_.push_back(table.line(row));
      if (level != Dictionary::absent) levels_.push_back(level);
    }
  }

  const ColumnSummary& summary() const { return summary_; }
  void reserve(Index rows) { levels_.reserve(to_size(rows)); }

  /// Each gathered row's index among the classes. A label that is none of them is an error.
  Labels numbered(const Names& classes, const std::string& file, Names& notes) const {
    const NameFinder known(classes, level_key);
    const Dictionary& seen = summary_.levels.words;
    std::vector<int> class_of_level;
    for (int level = 0; level < seen.size(); ++level) {
      const NameFinder::Match match = known.find(seen[level]);
      if (match.index == Dictionary::absent) {
        fail(file, " line ", first_lines_[to_size(level)], ": the label ", in_quotes(seen[level]),
             " is not among the classes of the training data, ", listed(classes));
      }
      if (match.loose) {
        notes.push_back(
            concat("read the label ", in_quotes(seen[level]), " as ", in_quotes(classes[to_size(match.index)])));
      }
      class_of_level.push_back(match.index);
    }
    if (summary_.missing > 0) notes.push_back(concat("left out ", count_of(summary_.missing, "row"), " with no label"));
    Labels y(std::ssize(levels_));
    std::transform(levels_.begin(), levels_.end(), y.data(), [&](int level) { return class_of_level[to_size(level)]; });
    return y;
  }

 private:
  ColumnSummary summary_;
  std::vector<Index> first_lines_;
  std::vector<int> levels_;
};

}  // namespace hyperplane::detail

// Which column holds the classes, and which classes it holds.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>

#include <hyperplane/data/detail/encoding/column_summary.hpp>
#include <hyperplane/data/detail/encoding/label_lists.hpp>
#include <hyperplane/data/detail/layout/layout_detection.hpp>
#include <hyperplane/data/remarks.hpp>

namespace hyperplane::detail {

/// Where the classes stand, and which cells have none.
struct LabelColumn {
  Index position = 0;
  MissingRule missing_rule{};

  /// For a further file, whose classes are known.
  static LabelColumn with_classes(Index position, const Names& classes) {
    const auto is_number = [](const std::string& name) { return plain_number(name).has_value(); };
    return {position,
            {std::find(classes.begin(), classes.end(), "NA") != classes.end(),
             std::all_of(classes.begin(), classes.end(), is_number)}};
  }

  /// The same for a whole table. If it has `NA` in quotes, it tells that class from a missing one.
  static LabelColumn with_classes(Index position, const Names& classes, const Table& table) {
    LabelColumn label = with_classes(position, classes);
    for (Index row = 0; row < table.rows() && label.missing_rule.na_is_value; ++row) {
      const Cell cell = table.cell(row, position);
      label.missing_rule.na_is_value = !cell.is_word() || table.word(cell) != "NA";
    }
    return label;
  }

  /// A column whose cells list some of these labels.
  static LabelColumn with_lists(Index position, const Names& labels) {
    return {position, {.na_is_value = with_classes(position, labels).missing_rule.na_is_value, .lists_labels = true}};
  }

  bool is_given(const Table& table, Index row) const { return !missing_rule.lacks(table, table.cell(row, position)); }
};

/// Whether the values repeat as classes do.
inline bool holds_classes(const ColumnSummary& column) {
  const Index levels = column.levels.size();
  if (!column.has_all_levels) return false;
  if (!column.holds_numbers()) return levels <= 20 || column.novelty() <= 0.5;
  if (column.numbers.whole) return levels <= 20 || column.novelty() <= 0.25;
  return levels <= 2 || (levels <= 10 && column.novelty() <= 0.5);
}

/// The position of a label that lists several. Its values tell too little, so only its name or place can.
inline Index find_label_of_lists(const TableLayout& layout, std::string_view given) {
  if (const auto label = evident_label_of_lists(layout, given)) return *label;
  fail(layout.file, ": which column lists the labels? Name it with `.label`: ", listed(layout.columns, 30));
}

/// The only column that could be the label. `summaries` has one entry per column, empty for those that are ruled out.
inline Index only_possible_label(const TableLayout& layout, const std::vector<ColumnSummary>& summaries) {
  Names candidates;
  const auto y = ColumnFinder(layout).by_name("y");
  for (Index column = 0; column < layout.width(); ++column) {
    const ColumnSummary& summary = summaries[to_size(column)];
    const bool few_numbers = !summary.holds_numbers() || (summary.numbers.whole && summary.levels.size() <= 50);
    if (summary.words > 0 && summary.dates().count() == summary.words) continue;
    if (summary.levels.size() + summary.right_missing_rule().na_is_value < 2 || summary.novelty() == 1 ||
        !holds_classes(summary) || !few_numbers) {
      continue;
    }
    if (column == y) return column;
    candidates.push_back(layout.name(column));
  }
  if (candidates.size() == 1) return ColumnFinder(layout)(candidates[0]);
  fail(layout.file, ": which column is the label? Name it with `.label`. ",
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
  Names names = merged_levels(summary.levels, layout.numbers).levels;
  if (!insists && !holds_classes(summary)) {
    if (const std::string remark = remark_on_lists(names); !remark.empty()) fail(layout.file, ": ", remark);
    fail(label, summary.words == 0 ? " looks continuous" : " rarely repeats", ", with ", names.size(),
         " different values in ", summary.filled(), " rows (", listed(names, 3),
         "), but a classifier needs classes; name another column with `.label`, ",
         "or insist on this one with `.categorical`");
  }
  return names;
}

/// The sorted labels that a column's cells list.
inline Names label_names_of(const TableLayout& layout, Index column, const ColumnSummary& summary,
                            std::string_view separator, Names& notes) {
  const std::string label = concat(layout.file, ": the label ", in_quotes(layout.name(column)));
  if (summary.filled() + summary.missing == 0) fail(layout.file, " has no rows");
  CategoryColumn merged = merged_levels(listed_labels(summary.levels, separator, label), layout.numbers);
  if (merged.levels.empty()) fail(label, " is empty in every row");
  note_spellings(merged, "the label", notes);
  note_lookalikes({merged.levels, level_key}, "the label", notes);
  return std::move(merged.levels);
}

/// A bare `NA` is a label only if some list has it too.
inline MissingRule rule_of_lists(const ColumnSummary& summary, std::string_view separator) {
  const bool listed_na =
      summary.bare_na > 0 && listed_labels(summary.levels, separator, "the label").words.contains("NA");
  return {.na_is_value = listed_na, .lists_labels = true};
}

/// Lists of labels may all differ.
inline Index most_label_cells(const MissingRule& rule) {
  return rule.lists_labels ? limits::non_zeros : limits::classes;
}

inline void note_unlabelled(const ColumnSummary& labels, Names& notes) {
  if (labels.missing == 0) return;
  notes.push_back(concat("left out ", count_of(labels.missing, "row"),
                         labels.missing_rule.lists_labels ? " whose labels are marked as missing" : " with no label"));
}

inline RowNumbers labelled_rows(const Table& table, const LabelColumn& label) {
  RowNumbers rows;
  for (Index row = 0; row < table.rows(); ++row) {
    if (label.is_given(table, row)) rows.push_back(row);
  }
  return rows;
}

/// Gathers a file's labels chunk by chunk, and numbers them once all classes are known.
class LabelCollector {
 public:
  explicit LabelCollector(MissingRule missing_rule = {}) {
    summary_.missing_rule = missing_rule;
    summary_.watches_dates = false;
    summary_.level_limit = most_label_cells(missing_rule);
  }

  /// Adds the rows that have a label, and a weight above 0.
  void add(const Table& table, Index column, const WeightColumn& weight = {}) {
    CellMemo<int> memo;
    decimal_ = table.layout().numbers.decimal;
    for (Index row = 0; row < table.rows(); ++row) {
      if (weight.position() && !summary_.missing_rule.lacks(table, table.cell(row, column)) &&
          weight.of(table, row) == 0) {
        continue;
      }
      const int level = summary_.add(table, row, column, memo);
      if (level == std::ssize(first_lines_)) first_lines_.push_back(table.line(row));
      if (level != Dictionary::absent) levels_.push_back(level);
    }
  }

  /// From now on, cells list labels.
  void expect_lists() { summary_.level_limit = most_label_cells({.lists_labels = true}); }

  /// An empty cell is gathered too, in case later ones turn out to be lists.
  void keep_empty_cells() { summary_.missing_rule.lists_labels = true; }

  const ColumnSummary& summary() const { return summary_; }
  void reserve(Index rows) { levels_.reserve(to_size(rows)); }

  /// Each gathered row's index among the classes. A label that is none of them is an error.
  Labels numbered(const Names& classes, const std::string& file, Names& notes,
                  SpellingRules rules = SpellingRules::current) const {
    const LevelFinder known({classes}, rules);
    const Dictionary& seen = summary_.levels.words;
    std::vector<int> class_of_level;
    for (int level = 0; level < seen.size(); ++level) {
      const NameFinder::Match match = known.find(seen[level], decimal_);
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
    note_unlabelled(summary_, notes);
    Labels y(std::ssize(levels_));
    std::transform(levels_.begin(), levels_.end(), y.data(), [&](int level) { return class_of_level[to_size(level)]; });
    return y;
  }

  /// Each gathered row's labels, as columns of `labels`. New ones are added to these, so that they count as missed.
  LabelSets sets(Names& labels, std::string_view separator, const std::string& file, Names& notes) const {
    const LevelFinder known({labels});
    const WordCounts seen = listed_labels(summary_.levels, separator, file);
    Names unknown;
    std::vector<int> columns;
    for (int i = 0; i < seen.size(); ++i) {
      const NameFinder::Match match = known.find(seen.words[i], '.');
      if (match.loose) {
        notes.push_back(
            concat("read the label ", in_quotes(seen.words[i]), " as ", in_quotes(labels[to_size(match.index)])));
      }
      columns.push_back(match.index == Dictionary::absent ? static_cast<int>(labels.size() + unknown.size())
                                                          : match.index);
      if (match.index == Dictionary::absent) unknown.emplace_back(seen.words[i]);
    }
    if (!unknown.empty()) {
      notes.push_back(concat(file, " has ", count_of(std::ssize(unknown), "label"),
                             " that the training data lacks, and that no row can get: ", listed(unknown)));
    }
    append(labels, unknown);
    std::vector<std::vector<int>> lists(to_size(summary_.levels.size()));
    for (int level = 0; level < summary_.levels.size(); ++level) {
      std::vector<int>& list = lists[to_size(level)];
      for_each_label(summary_.levels.words[level], separator,
                     [&](std::string_view label) { list.push_back(columns[to_size(seen.words.find(label))]); });
      std::sort(list.begin(), list.end());
      list.erase(std::unique(list.begin(), list.end()), list.end());
    }
    note_unlabelled(summary_, notes);
    return label_sets_of(std::ssize(levels_), std::ssize(labels),
                         [&](Index row) { return std::span(lists[to_size(levels_[to_size(row)])]); });
  }

 private:
  ColumnSummary summary_;
  char decimal_ = '.';
  std::vector<Index> first_lines_;
  std::vector<int> levels_;
};

}  // namespace hyperplane::detail

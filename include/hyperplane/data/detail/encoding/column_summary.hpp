// What is known of a column after seeing its cells once, in memory that does not grow with their number.
#pragma once

#include <algorithm>
#include <string>

#include <hyperplane/data/detail/encoding/date_summary.hpp>
#include <hyperplane/data/detail/encoding/levels.hpp>

namespace hyperplane::detail {

inline bool is_bare_na(Cell cell) { return cell.is_missing() && cell.missing_mark() == "NA"; }

/// Which of a column's cells have no value. For two sorts of cell, only the rest of the column can tell.
struct MissingRule {
  bool na_is_value = false;    ///< `NA` without quotes.
  bool among_numbers = false;  ///< Then `None`, `-` and the like are missing.
  bool lists_labels = false;   ///< Then an empty cell is a list of none.

  bool lacks(const Table& table, Cell cell) const {
    if (lists_labels && cell.is_missing() && cell.missing_mark().empty()) return false;
    return cell.is_missing() ? !(na_is_value && is_bare_na(cell)) : among_numbers && table.lacks_number(cell);
  }

  bool operator==(const MissingRule&) const = default;
};

/// What to look for in a column.
struct ColumnWatch {
  MissingRule missing_rule{};
  bool watches_dates = true;
  DateOrder date_order = DateOrder::unknown;
  bool watches_levels = true;
  bool wants_levels = false;  ///< Even while the column looks like one of amounts.
  Index level_limit = 0;      ///< Set for a column that is known to be categorical: past it is an error.
};

struct ColumnSummary : ColumnWatch {
  /// Words with more values than this are not taken for a category unless the caller says so.
  static constexpr Index most_levels = 100'000;

  ColumnSummary() = default;
  explicit ColumnSummary(const ColumnWatch& watch) : ColumnWatch(watch) {}

  double weight = 0;  ///< Of all the cells' rows.
  NumberSummary numbers;
  Index missing = 0;
  Index bare_na = 0;       ///< Of the missing cells.
  Index marks = 0;         ///< The cells that would be missing among numbers.
  Index padded = 0;        ///< The numbers with a leading zero.
  Index words = 0;         ///< All other cells.
  std::string first_word;  ///< Its place and its text, for messages.
  WordCounts levels;       ///< The distinct spellings, until there are too many to be of use.
  bool has_all_levels = true;

  /// One that looks for the same, but has seen nothing.
  ColumnSummary blank() const { return ColumnSummary(static_cast<const ColumnWatch&>(*this)); }

  const DateSummary& dates() const {
    static const DateSummary none;
    return dates_.empty() ? none : dates_[0];
  }

  Index filled() const { return numbers.count + marks + words; }
  bool holds_numbers() const { return words == 0 && numbers.count > 0; }

  /// The share of the cells that repeat no earlier one, as far as they were tallied.
  double novelty() const {
    const double tallied = levels.size() / to_double(std::max<Index>(levels.total, 1));
    return holds_numbers() && !has_all_levels ? std::min(tallied, numbers.novelty()) : tallied;
  }

  /// Whether a bare `NA` would be a value here. If the file also has it in quotes, it tells the two apart.
  bool takes_na_as_value() const {
    return levels.words.contains("NA") ? bare_na == 0 && !holds_numbers()
                                       : bare_na > 0 && are_short_codes(levels.words);
  }

  /// The rule that the cells turned out to call for.
  MissingRule right_missing_rule() const {
    return {bare_na > 0 && takes_na_as_value(), marks > 0 && holds_numbers() && !numbers.is_constant()};
  }

  /// Whether the tally of levels had been given up by the time that a word or a code turned up.
  bool gave_up_early() const { return !has_all_levels && words + padded > 0 && levels.size() < most_levels; }

  /// Returns the number of the cell's spelling, if it has one.
  HYPERPLANE_INLINE int add(const Table& table, Index row, Index column, CellMemo<int>& memo, double row_weight = 1) {
    const Cell cell = table.cell(row, column);
    weight += row_weight;
    if (cell.is_plain_number()) {
      const double number = cell.plain_number();
      numbers.add(number, table, row, row_weight);
      if (watches_dates && may_be_date(number)) own_dates().add(table, row, column, date_order, row_weight);
    } else if (missing_rule.lacks(table, cell)) {
      ++missing;
      bare_na += is_bare_na(cell);
      return Dictionary::absent;
    } else {
      add_word(table, row, column, row_weight);
    }
    return watches_levels && has_all_levels ? add_level(table, row, column, memo, row_weight) : Dictionary::absent;
  }

  /// `later` has seen the rows after these.
  void merge(const ColumnSummary& later) {
    if (words == 0) first_word = later.first_word;
    weight += later.weight;
    numbers.merge(later.numbers);
    if (!later.dates_.empty()) own_dates().merge(later.dates());
    missing += later.missing;
    bare_na += later.bare_na;
    marks += later.marks;
    padded += later.padded;
    words += later.words;
    levels.merge(later.levels);
    has_all_levels = has_all_levels && later.has_all_levels && (level_limit > 0 || levels.size() < most_levels);
  }

  template <class Archive>
  void transfer(Archive& archive) {
    archive(weight, numbers, dates_, missing, bare_na, marks, padded, words, first_word, levels, has_all_levels);
  }

 private:
  DateSummary& own_dates() { return dates_.empty() ? dates_.emplace_back() : dates_[0]; }

  void add_word(const Table& table, Index row, Index column, double row_weight) {
    const Cell cell = table.cell(row, column);
    if (cell.is_word() && table.lacks_number(cell)) {
      ++marks;
      return;
    }
    if (const auto number = table.number(cell)) {
      const std::string_view text = table.word(cell);
      numbers.add(*number, table, row, row_weight);
      padded += text[0] == '0' && std::all_of(text.begin(), text.end(), [](char c) { return is_digit(c); });
    } else if (words++ == 0) {
      first_word = table.quote(row, column);
    }
    if (watches_dates) own_dates().add(table, row, column, date_order, row_weight);
  }

  int add_level(const Table& table, Index row, Index column, CellMemo<int>& memo, double row_weight) {
    const Cell cell = table.cell(row, column);
    const int level = memo.recall(column, cell, [&] { return levels.add(table.spelling(cell), 0); });
    levels.count(level, 1, row_weight);
    if (level_limit > 0 && levels.size() > level_limit) {
      fail(table.place(row, column), " has more than the limit of ", level_limit, " different values",
           level_limit == limits::classes
               ? " for a label; name a column of classes with `.label`, or give `.multi_label` if it lists several"
               : "; leave it out with `.drop`");
    }
    if (level_limit == 0 && levels.counts[to_size(level)] == 1) has_all_levels = levels.size() < useful_levels();
    return level;
  }

  /// Words and codes may be categories. Other numbers matter here only if they are few enough to be classes.
  Index useful_levels() const { return wants_levels || words + padded > 0 ? most_levels : numbers.whole ? 128 : 12; }

  std::vector<DateSummary> dates_;  // one at most, which a million columns of numbers must not pay for
};

}  // namespace hyperplane::detail

// What is known of a column after seeing its cells once, in memory that does not grow with their number.
#pragma once

#include <algorithm>
#include <cmath>

#include <hyperplane/data/detail/layout/column_names.hpp>

namespace hyperplane::detail {

/// Welford's running mean and spread, with the range.
struct RunningMoments {
  Index count = 0;
  double mean = 0;
  double squares = 0;
  double least = 0;
  double greatest = 0;
  bool whole = true;

  void add(double value) {
    least = count == 0 ? value : std::min(least, value);
    greatest = count == 0 ? value : std::max(greatest, value);
    whole = whole && is_whole(value);
    const double step = value - mean;
    mean += step * (1 / to_double(++count));
    squares += step * (value - mean);
  }

  void merge(const RunningMoments& other) {
    if (count == 0) {
      *this = other;
    } else if (other.count > 0) {
      const double step = other.mean - mean;
      const double share = to_double(other.count) / to_double(count + other.count);
      *this = {count + other.count,
               mean + step * share,
               squares + other.squares + step * step * share * to_double(count),
               std::min(least, other.least),
               std::max(greatest, other.greatest),
               whole && other.whole};
    }
  }
};

struct ColumnSummary {
  RunningMoments numbers;
  Index missing = 0;
  Index words = 0;         ///< The cells that are neither numbers nor missing.
  std::string first_word;  ///< Its place and its text, for messages.
  WordCounts levels;       ///< The distinct values, until there are too many to be of use.
  bool has_all_levels = true;
  Index level_limit = 0;  ///< Set for a column that is known to be categorical: past it is an error.

  Index filled() const { return numbers.count + words; }

  /// The share of the tallied cells that repeat no earlier one.
  double novelty() const { return levels.size() / to_double(std::max<Index>(levels.total, 1)); }

  /// Returns the number of the cell's level, if it has one.
  int add(const Table& table, Index row, Index column, CellMemo<int>& memo) {
    const Cell cell = table.cell(row, column);
    if (cell.is_plain_number()) {
      numbers.add(cell.plain_number());
    } else if (cell.is_word()) {
      add_word(table, row, column);
    } else {
      ++missing;
    }
    return has_all_levels && !cell.is_missing() ? add_level(table, row, column, memo) : Dictionary::absent;
  }

  void merge(const ColumnSummary& other) {
    if (words == 0) first_word = other.first_word;
    numbers.merge(other.numbers);
    missing += other.missing;
    words += other.words;
    levels.merge(other.levels);
    has_all_levels = has_all_levels && other.has_all_levels;
  }

 private:
  void add_word(const Table& table, Index row, Index column) {
    const Cell cell = table.cell(row, column);
    if (const auto number = table.number(cell)) {
      numbers.add(*number);
    } else if (words++ == 0) {
      first_word = concat(table.place(row, column), ": ", in_quotes(table.text(cell)));
    }
  }

  int add_level(const Table& table, Index row, Index column, CellMemo<int>& memo) {
    const Cell cell = table.cell(row, column);
    const int level = memo.recall(column, cell, [&] { return levels.add(table.text(cell), 0); });
    levels.count(level);
    if (level_limit > 0 && levels.size() > level_limit) {
      fail(table.place(row, column), " has more than the limit of ", level_limit, " different values",
           level_limit == limits::classes ? " for a label; name a column of classes with --label"
                                          : "; leave it out with --drop");
    }
    if (level_limit == 0 && level + 1 == levels.size()) has_all_levels = levels.size() < useful_levels();
    return level;
  }

  /// Words may be categories; whole numbers that do not repeat may be ids; few other numbers may be classes.
  Index useful_levels() const {
    if (words > 0) return 100'000;
    if (!numbers.whole) return 12;
    return novelty() > 0.9 ? 4096 : 64;
  }
};

/// Names such as "id", "user_id", "PassengerId" or "Unnamed: 0", and the blank above R's row names.
inline bool has_id_name(const TableLayout& layout, Index column) {
  const std::string& name = layout.name(column);
  if (name == TableLayout::name_by_position(column)) return layout.has_header && column == 0;
  const std::string key = name_key(name);
  for (const std::string_view whole : {"id", "#", "index", "idx", "row", "rowname", "rownames", "no", "nr", "key"}) {
    if (key == whole) return true;
  }
  const std::string words = simplified(name);
  for (const std::string_view ending : {" id", ".id", "-id", " key", " no", " nr", " number", "uuid", "guid"}) {
    if (words.ends_with(ending)) return true;
  }
  // A consonant before the ending tells "userid" from "paid" and "fluid".
  const bool run_together = key.size() >= 6 && key.ends_with("id") &&
                            std::string_view("aeiou").find(key[key.size() - 3]) == std::string::npos;
  return run_together || name.ends_with("Id") || (name.ends_with("ID") && key.size() > 5) || words.starts_with("id ") ||
         key.starts_with("unnamed:");
}

/// Why a column is no more than a name for each row, or nothing if it may be more.
inline std::string why_it_names_rows(const TableLayout& layout, Index column, const ColumnSummary& summary) {
  constexpr Index more_than_chance = 10;
  const RunningMoments& numbers = summary.numbers;
  if (summary.filled() < 2 || summary.novelty() < 0.9 || (summary.words == 0 && !numbers.whole)) return {};
  const bool running = summary.words == 0 && summary.novelty() == 1 && numbers.count > more_than_chance;
  // Rows may have been left out, but few numbers could be so dense by chance.
  const double slack = numbers.count >= 5 * more_than_chance ? 2 : 1;
  if (running && numbers.greatest - numbers.least < slack * to_double(numbers.count)) return "it numbers the rows";
  return has_id_name(layout, column) ? "it is an id" : "";
}

}  // namespace hyperplane::detail

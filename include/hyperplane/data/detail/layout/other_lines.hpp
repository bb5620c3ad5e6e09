// Lines below the header that are not rows. A line that fits the table is a row, unless its cells prove otherwise.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include <hyperplane/data/detail/layout/known_names.hpp>

namespace hyperplane::detail {

/// As opposed to a value such as #702, #ff0000 or #fun.
inline bool opens_like_comment(std::string_view line) {
  return line.size() > 2 && line[0] == '#' && (line[1] == ' ' || line[1] == '\t') && !is_digit(line[2]);
}

/// Whether the cells have a word where a number belongs, and no number there.
inline bool has_words_for_numbers(const Table& table, std::span<const Cell> cells, const std::vector<ColumnUse>& uses) {
  bool words = false;
  for (std::size_t column = 0; column < cells.size(); ++column) {
    if (uses[column] != ColumnUse::number) continue;
    if (table.number(cells[column])) return false;
    words = words || !table.lacks_number(cells[column]);
  }
  return words;
}

/// Whether the last row says "Total", and most of its numbers are their columns' sums. If the table is not `whole`,
/// the rows above are only some of those that were summed.
inline bool ends_in_totals(const Table& table, const std::vector<ColumnUse>& uses, bool whole) {
  const Index last = table.rows() - 1;
  if (last < (whole ? 2 : 0)) return false;
  const auto says_total = [&](Cell cell) {
    const std::string word = cell.is_word() ? name_key(table.text(cell)) : "";
    const std::string_view bare = std::string_view(word).substr(0, word.find(':'));
    return bare == "total" || bare == "totals" || bare == "sum" || bare == "grandtotal";
  };
  bool named = false;
  for (Index column = 0; column < table.width(); ++column) {
    // Among a model's levels or texts, the word is one more of them.
    named = named || (uses[to_size(column)] != ColumnUse::other && says_total(table.cell(last, column)));
  }
  if (!named) return false;
  Index sums_lead = 0;
  for (Index column = 0; column < table.width(); ++column) {
    const double total = table.number(table.cell(last, column)).value_or(0);
    if (uses[to_size(column)] != ColumnUse::number || total == 0) continue;
    double sum = 0;
    double largest = 0;
    for (Index row = 0; row < last; ++row) {
      const double value = table.number(table.cell(row, column)).value_or(0);
      sum += value;
      largest = std::max(largest, std::abs(value));
    }
    // The cells may have been rounded after they were summed.
    const bool is_sum = whole ? std::abs(total - sum) <= 0.005 * std::max(std::abs(sum), largest)
                              : std::abs(total) > std::max(std::abs(sum), largest);
    sums_lead += is_sum ? 2 : -1;
  }
  return sums_lead > 0;
}

}  // namespace hyperplane::detail

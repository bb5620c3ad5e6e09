// What each column is for, told from its values.
#pragma once

#include <string>

#include <hyperplane/data/detail/encoding/column_summary.hpp>

namespace hyperplane::detail {

enum class Role { undecided, left_out, label, number, category, text };

struct Verdict {
  Role role;
  std::string reason{};  ///< Why it is left out.
  bool suits_text = false;
};

/// Sentences, as opposed to long names of a few categories.
inline bool is_free_text(const ColumnSummary& column) {
  const WordCounts& levels = column.levels;
  Index gaps = 0;
  for (int level = 0; level < levels.size(); ++level) {
    gaps += std::count(levels.words[level].begin(), levels.words[level].end(), ' ');
  }
  const bool varied = (levels.size() > 20 && column.novelty() > 0.1) || (levels.size() > 3 && column.novelty() > 0.75);
  return varied && 2 * gaps >= 5 * levels.size();
}

/// Whether the words are slips among numbers, and not levels beside them, as in 1, 2, 3+.
inline bool has_stray_words(const ColumnSummary& column) {
  const Index numbers = column.numbers.count;
  if (column.words == 0 || numbers == 0) return false;
  Index different_words = 0;
  for (int level = 0; level < column.levels.size(); ++level) different_words += !any_number(column.levels.words[level]);
  const bool measured = column.levels.size() - different_words > (column.numbers.whole ? 12 : 4);
  return (column.words <= 2 && numbers > column.words) ||
         (measured && (different_words <= 3 || 20 * column.words <= numbers));
}

/// Whether the words are all numbers in a form that cannot be read safely: with a unit, or with an ambiguous mark.
inline bool has_unreadable_numbers(const ColumnSummary& column) {
  std::optional<std::string_view> unit;
  bool marked = false;
  for (int level = 0; level < column.levels.size(); ++level) {
    const std::string_view text = column.levels.words[level];
    const std::size_t digits = text.find_last_of("0123456789") + 1;
    if (!any_number(text.substr(0, digits))) return false;
    marked = marked || text.find_first_of(".,") < digits;
    if (digits == text.size()) continue;
    if (unit.value_or(text.substr(digits)) != text.substr(digits)) return false;
    unit = text.substr(digits);
  }
  return column.words > 0 && (marked || (unit && column.levels.size() > 12));
}

[[noreturn]] inline void refuse_words(const ColumnSummary& column) {
  fail(column.first_word, " is not a number",
       column.words > 1 ? concat(", nor are ", column.words - 1, " more cells") : "",
       ", in a column of numbers; fix or empty the cell, or use --categorical or --drop on the column. If it is a "
       "number, name its decimal mark with --decimal");
}

inline Verdict judge_column(const TableLayout& layout, Index position, const ColumnSummary& column, bool keep) {
  const Role plain = column.words == 0 ? Role::number : Role::category;
  if (column.filled() == 0) return {Role::left_out, "it is empty"};
  if (const std::string reason = why_it_names_rows(layout, position, column); !reason.empty() && !keep) {
    return {Role::left_out, reason};
  }
  if (has_stray_words(column) || has_unreadable_numbers(column)) refuse_words(column);
  if (is_free_text(column)) {
    if (keep) fail(in_quotes(layout.name(position)), " is free text, which is never kept as levels; use --text");
    return {Role::left_out, "it is free text", true};
  }
  const Index rows = column.filled() + column.missing;
  if (column.words > 0 && !column.has_all_levels) {
    if (keep) fail(in_quotes(layout.name(position)), " has very many different values; use --categorical to keep it");
    return {Role::left_out, "it has very many different values"};
  }
  if (keep) return {plain};
  if (column.words > 0 && 2 * column.levels.size() > rows && (rows > 20 || (rows > 5 && column.novelty() == 1))) {
    return {Role::left_out, "its values rarely repeat"};
  }
  // With one value, only the absence of that value can tell anything.
  if (column.levels.size() == 1) {
    return column.missing > 0 ? Verdict{Role::category} : Verdict{Role::left_out, "it is constant"};
  }
  return {plain};
}

}  // namespace hyperplane::detail

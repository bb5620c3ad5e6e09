// The one place that decides a column's kind from its name and its values.
#pragma once

#include <algorithm>
#include <string>

#include <hyperplane/data/detail/encoding/ids.hpp>

namespace hyperplane::detail {

/// An id is left out if it names rows, and is a category if it repeats.
enum class ColumnKind { undecided, left_out, label, number, date, category, text };

struct Verdict {
  ColumnKind kind;
  std::string reason{};  ///< Why it is left out, or why numbers are levels.
  std::string remedy{};  ///< The option that would overrule this.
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

/// Whether the words are slips among amounts, and not levels beside numbers, as in 4, 6, 8, rotary.
inline bool has_stray_words(const ColumnSummary& column) {
  const Index numbers = column.numbers.count;
  if (numbers == 0 || are_truths(column.levels.words)) return false;
  Index different_numbers = 0;
  Index different_words = 0;
  for (int level = 0; level < column.levels.size(); ++level) {
    const std::string_view text = column.levels.words[level];
    if (!means_no_number(text)) ++(any_number(text) ? different_numbers : different_words);
  }
  const bool measured = different_numbers > 20 || (different_numbers > 4 && 2 * different_numbers > numbers);
  return (column.words <= 2 && numbers > column.words) ||
         (measured && (different_words <= 3 || 20 * column.words <= numbers));
}

/// Whether the words are all numbers in a form that cannot be read safely: with a unit, or with an ambiguous mark.
inline bool has_unreadable_numbers(const ColumnSummary& column) {
  std::optional<std::string_view> unit;
  bool marked = false;
  for (int level = 0; level < column.levels.size(); ++level) {
    const std::string_view text = column.levels.words[level];
    if (means_no_number(text)) continue;
    const std::size_t digits = any_number(text) ? text.size() : text.find_last_of("0123456789") + 1;
    if (!any_number(text.substr(0, digits))) return false;
    marked = marked || text.find_first_of(".,") < digits;
    if (digits == text.size()) continue;
    if (unit.value_or(text.substr(digits)) != text.substr(digits)) return false;
    unit = text.substr(digits);
  }
  return unit ? column.words > column.numbers.count && (marked || column.levels.size() > 12) : marked;
}

/// Whether the column is one of dates or times. A few other cells among them are an error.
inline bool holds_dates(const TableLayout& layout, Index position, const ColumnSummary& column) {
  const Index cells = column.numbers.count + column.words;
  const Index dates = column.dates().count();
  if (dates == cells) return dates > 0;
  if (column.words == 0 || 5 * dates < 4 * cells) return false;
  const std::string& misfit = column.dates().first_misfit();
  fail(misfit.empty() ? concat(layout.file, ": a number in ", in_quotes(layout.name(position))) : misfit,
       " is not a date or time like the ", dates,
       " others of its column; fix or empty the cell, name it as `.missing`, ",
       "or use `.categorical` or `.drop` on the column");
}

/// Weights count as repeats, unless nearly every cell is new: such a column names its rows, however heavy they are.
inline bool rarely_repeats(const ColumnSummary& column) {
  const Index rows = column.filled() + column.missing;
  const double seen = std::max(to_double(rows), column.novelty() < 0.9 ? column.weight : 0);
  return 2 * column.levels.size() > seen && (rows > 20 || (rows > 5 && column.novelty() == 1));
}

/// `keep` takes numbers as amounts, and words as levels, whatever speaks against that.
inline Verdict judge_column(const TableLayout& layout, Index position, const ColumnSummary& column, bool keep) {
  using Kind = ColumnKind;
  const std::string name = in_quotes(layout.name(position));
  const bool numbers = column.holds_numbers();
  if (column.filled() == 0) return {Kind::left_out, "it is empty"};
  if (numbers && keep) return {Kind::number};
  // With one value, only the absence of that value can tell anything.
  if (!keep && (numbers ? column.numbers.is_constant() : column.levels.size() == 1)) {
    if (column.missing + (numbers ? column.marks : 0) > 0) return {Kind::category};
    return {Kind::left_out, "it is constant", numbers ? "`.keep`" : "`.categorical`"};
  }
  if (holds_dates(layout, position, column)) return {Kind::date};
  const char* const remedy = numbers ? "`.keep`" : "`.categorical` or `.text`";
  if (const std::string reason = why_it_names_rows(layout, position, column); !reason.empty() && !keep) {
    return {Kind::left_out, reason, remedy};
  }

  const bool id = column.numbers.whole && has_id_name(layout, position);
  const bool codes = column.numbers.whole && column.padded > 0;
  if (numbers && !id) {
    if (!codes || !column.has_all_levels || rarely_repeats(column)) return {Kind::number};
    return {Kind::category, "its leading zeros mark codes", remedy};
  }
  if (!id && !codes && column.words > 0 && (has_stray_words(column) || has_unreadable_numbers(column))) {
    fail(column.first_word, " is not a number",
         column.words > 1 ? concat(", nor are ", column.words - 1, " more cells") : "",
         ", in a column of numbers; fix or empty the cell, name it as `.missing`, or use `.categorical` or `.drop` on "
         "the "
         "column. If it is a number, name its decimal mark with `.decimal`");
  }
  if (is_free_text(column)) {
    if (keep) fail(name, " is free text, which is never kept as levels; use `.text`");
    return {Kind::left_out, "it is free text", "`.text` " + name};
  }
  if (!column.has_all_levels) {
    if (keep) fail(name, " has very many different values; use `.categorical` to keep it");
    return {Kind::left_out, "it has very many different values", "`.categorical` or `.text`"};
  }
  if (!keep && !id && rarely_repeats(column)) return {Kind::left_out, "its values rarely repeat", remedy};
  return numbers ? Verdict{Kind::category, "it is an id", remedy} : Verdict{Kind::category};
}

}  // namespace hyperplane::detail

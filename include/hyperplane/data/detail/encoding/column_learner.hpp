// Learning one column's encoding: a function for each kind.
#pragma once

#include <hyperplane/data/detail/encoding/column_kinds.hpp>
#include <hyperplane/data/detail/encoding/terms.hpp>
#include <hyperplane/data/remarks.hpp>

namespace hyperplane::detail {

struct EncodingStyle {
  bool scale = true;
  bool centre = true;  ///< Wrong for a model with no intercept, to which it would give one.
  /// Needed for a fit with no penalty, where a column's indicators would sum to the intercept.
  bool base_levels = false;
  bool bound = true;  ///< Wrong where the caller wants the exact fit to the numbers as they are.
};

/// In how many rows each term of a column occurs.
struct TermCounts {
  static constexpr Index most_terms = 1 << 20;

  WordCounts rows_with;
  Index rows = 0;
  double weight = 0;  ///< Of those rows.

  void add(std::string_view text, double row_weight) {
    std::vector<int> terms;
    for_each_term(text, SpellingRules::current,
                  [&](std::string_view term) { terms.push_back(rows_with.add(term, 0)); });
    std::sort(terms.begin(), terms.end());
    std::for_each(terms.begin(), std::unique(terms.begin(), terms.end()),
                  [&](int term) { rows_with.count(term, 1, row_weight); });
    ++rows;
    weight += row_weight;
    if (rows_with.size() > 2 * most_terms) rows_with = rows_with.commonest(most_terms);
  }

  void merge(const TermCounts& other) {
    rows_with.merge(other.rows_with);
    rows += other.rows;
    weight += other.weight;
  }

  template <class Archive>
  void transfer(Archive& archive) {
    archive(rows_with, rows, weight);
  }
};

/// What is needed to turn what has been seen of a column into its encoding.
struct ColumnLearner {
  const TableLayout& layout;
  Index position;
  const EncodingStyle& style;
  Remarks& remarks;

  NumberColumn number(const ColumnSummary& seen) const {
    NumberColumn column = scaled(seen.numbers, seen, true);
    column.binary = seen.numbers.is_binary();
    return column;
  }

  DateColumn date(const ColumnSummary& seen) const {
    const DateOrder order = seen.dates().order(seen.date_order);
    remarks.notes.push_back(concat("read ", name(), " as dates or times",
                                   order == DateOrder::unknown ? "" : concat(" (", name_of(order), ")"), ", in days"));
    return {scaled(seen.dates().days(), seen, false), order};
  }

  CategoryColumn category(const ColumnSummary& seen) const {
    const bool na_is_level = seen.takes_na_as_value();
    WordCounts with_na;
    if (na_is_level && seen.bare_na > 0) {
      with_na = seen.levels;
      with_na.add("NA", seen.bare_na);
      remarks.notes.push_back(
          concat("in ", name(), ", read NA as a code like the others (`.missing` NA overrules this)"));
    }
    CategoryColumn column = merged_levels(with_na.size() > 0 ? with_na : seen.levels, layout.numbers);
    note_spellings(column, name(), remarks.notes);
    note_lookalikes({column.levels, level_key}, name(), remarks.warnings);
    if (seen.missing > (na_is_level ? seen.bare_na : 0) || column.levels.empty()) column.levels.emplace_back();
    column.has_base = style.base_levels;
    column.na_is_level = na_is_level;
    return column;
  }

  /// A term that only one row has cannot help with another, and may be a secret, such as a card number.
  static TextColumn text(const TermCounts& seen) {
    const WordCounts common = seen.rows_with.commonest(TermCounts::most_terms);
    TextColumn text{.counts_once = true};
    for (int term = 0; term < common.size(); ++term) {
      const bool repeats = common.counts[to_size(term)] >= 2 || common.weights[to_size(term)] >= 2;
      if (repeats) text.terms.emplace_back(common.words[term]);
    }
    std::sort(text.terms.begin(), text.terms.end());
    const double per_weight = rows_per_weight(seen.rows, seen.weight);
    for (const std::string& term : text.terms) {
      const double rows_with = per_weight * common.weights[to_size(common.words.find(term))];
      text.weights.push_back(1 + std::log((1 + per_weight * seen.weight) / (1 + rows_with)));
    }
    return text;
  }

 private:
  std::string name() const { return in_quotes(layout.name(position)); }

  NumberColumn scaled(const NumberSummary& values, const ColumnSummary& seen, bool shows_value) const {
    const auto limits = values.limits();
    if (limits) warn_of_wild_cells(values, shows_value);
    const RunningMoments moments = values.moments(style.bound ? limits : std::nullopt);
    // The filled cells count too: they lie on the mean.
    const double spread = seen.weight > 0 ? std::sqrt(moments.squares / seen.weight) : 0;
    if (!is_finite(spread)) fail(layout.file, ": the numbers in ", name(), " are too large; rescale them");
    return {.offset = style.centre ? moments.mean : 0,
            .scale = style.scale && spread > 0 ? spread : 1,
            .fill = moments.mean,
            .flags_missing = seen.missing + seen.marks > 0,
            .limits = style.bound ? limits : std::nullopt};
  }

  void warn_of_wild_cells(const NumberSummary& values, bool shows_value) const {
    const auto [range, below, above] = values.bulk();
    if (below + above == 0) return;
    const bool high = values.greatest() - range.greatest >= range.least - values.least();
    const NumberSummary::Place& place = high ? values.greatest_place : values.least_place;
    const Index others = below + above - 1;
    remarks.warnings.push_back(concat(place.file, " line ", place.line, ": ",
                                      shows_value ? number_text(high ? values.greatest() : values.least()) : "the date",
                                      " in ", name(),
                                      others > 0 ? concat(", like ", count_of(others, "more cell"), ",") : "",
                                      " lies far from the column's other values",
                                      shows_value ? concat(" (", range.least, " to ", range.greatest, ")") : "",
                                      style.bound ? " and counts as the nearest of them" : " and may sway the fit",
                                      "; if it stands for no value, name it as `.missing`"));
  }
};

}  // namespace hyperplane::detail

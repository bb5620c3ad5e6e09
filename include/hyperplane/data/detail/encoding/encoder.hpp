// Applying an encoding to raw rows.
#pragma once

#include <functional>
#include <limits>
#include <numeric>
#include <span>
#include <variant>

#include <hyperplane/data/detail/encoding/labels.hpp>
#include <hyperplane/data/detail/encoding/placement.hpp>
#include <hyperplane/data/detail/encoding/terms.hpp>
#include <hyperplane/data/detail/encoding/warnings.hpp>
#include <hyperplane/data/detail/sparse_rows.hpp>

namespace hyperplane::detail {

/// Calls `visit(feature, value)` for the features of an encoded row that may not be zero, in ascending order.
template <class Visit>
void for_each_feature(const FeatureMatrix& x, Index row, const Visit& visit) {
  if (const auto* dense = std::get_if<Matrix<double>>(&x)) {
    for (Index feature = 0; feature < dense->cols(); ++feature) visit(feature, (*dense)(row, feature));
    return;
  }
  for (SparseMatrix<double>::InnerIterator entry(std::get<SparseMatrix<double>>(x), row); entry; ++entry) {
    visit(entry.col(), entry.value());
  }
}

/// A folded spline has only its first feature, which holds its position.
enum class Splines { written_out, folded };

/// An encoding with the tables to look its levels and terms up in. Immutable, so threads can share it.
class Encoder {
 public:
  explicit Encoder(Encoding encoding) : encoding_(std::move(encoding)), own_marks_(encoding_.missing) {
    const Dictionary file_columns(encoding_.file_columns);
    if (!file_columns.contains(encoding_.label)) fail("the encoding's label is not among its file's columns");
    for (const EncodedColumn& column : encoding_.columns) {
      Lookup& lookup = lookups_.emplace_back(Lookup{features_, std::get_if<NumberColumn>(&column.how)});
      const bool sound = std::visit([&](const auto& how) { return prepare(how, lookup); }, column.how);
      if (!sound || !file_columns.contains(column.name) || column.name == encoding_.label) {
        fail("the encoding of the column ", in_quotes(column.name), " is not valid");
      }
      features_ += column.features();
    }
    if (const auto& row = encoding_.typical_row;
        !row.empty() && (std::ssize(row) != features_ || !all_finite(row.data(), features_))) {
      fail("the encoding's typical row must be ", features_, " finite numbers, or empty");
    }
  }

  const Encoding& encoding() const { return encoding_; }
  Index features() const { return features_; }

  Index first_feature(std::size_t column) const { return lookups_[column].first_feature; }

  /// What the given rows hold in a column of numbers or dates, as it stands there. NaN is a missing value.
  std::vector<double> numbers(std::size_t column, const Table& table, const Placement& placement,
                              std::span<const Index> rows) const {
    EncodingWarnings none;
    Walk walk{*this, table, placement, none};
    walk.column = column;
    const auto& how = encoding_.columns[column].how;
    const auto* date = std::get_if<DateColumn>(&how);
    std::vector<double> values(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      walk.row = rows[i];
      const Cell cell = as_read(table, table.cell(walk.row, placement.columns[column]));
      const auto value = date ? walk.read(*date, cell) : walk.read(std::get<NumberColumn>(how), cell);
      values[i] = value.value_or(std::numeric_limits<double>::quiet_NaN());
    }
    return values;
  }

  /// The feature that a category's cell sets, counted from the column's first, or a negative number for none.
  Index indicator(std::size_t column, const Table& table, Cell cell) const {
    const auto& how = std::get<CategoryColumn>(encoding_.columns[column].how);
    return level_of(how, lookups_[column], table, as_read(table, cell)).index - how.has_base;
  }

  /// Whether most features of a row are zero, so that a sparse matrix is the faster.
  bool is_sparse() const { return features_ > 32 + 4 * std::ssize(encoding_.columns); }

  /// The features of the given rows, in their order.
  FeatureMatrix encode(const Table& table, const Placement& placement, std::span<const Index> rows,
                       EncodingWarnings& surprises, int threads = 0, Splines splines = Splines::written_out) const {
    const Index parts = part_count(5 * to_double(std::ssize(rows) * std::ssize(lookups_)));
    std::vector<EncodingWarnings> found(to_size(parts));
    const auto for_each_part = [&](const auto& encode_part) {
      parallel_for(parts, threads, [&](Index part) {
        Walk walk{*this, table, placement, found[to_size(part)], splines};
        encode_part(walk, part, part_of(std::ssize(rows), part, parts));
      });
    };
    FeatureMatrix x;
    if (is_sparse()) {
      std::vector<SparseRows> pieces(to_size(parts));
      for_each_part([&](Walk& walk, Index part, Range range) {
        SparseRows& piece = pieces[to_size(part)];
        for (Index i = range.begin; i < range.end; ++i) {
          walk.encode(rows[to_size(i)], [&](Index feature, double value) { piece.add(feature, value); });
          piece.end_row();
        }
      });
      assemble(std::span<const SparseRows>(pieces), features_, 0, x.emplace<SparseMatrix<double>>());
    } else {
      auto& dense = x.emplace<Matrix<double>>(std::ssize(rows), features_);
      prefer_huge_pages(dense.data(), dense.size());
      for_each_part([&](Walk& walk, Index /*part*/, Range range) {
        for (Index i = range.begin; i < range.end; ++i) {
          double* const out = dense.data() + i * features_;
          std::fill_n(out, features_, 0.0);
          walk.encode(rows[to_size(i)], [&](Index feature, double value) { out[feature] = value; });
        }
      });
    }
    for (const EncodingWarnings& part : found) surprises.merge(part);
    return x;
  }

 private:
  struct Lookup {
    Index first_feature = 0;
    const NumberColumn* number = nullptr;
    std::unique_ptr<const LevelFinder> levels{};
    std::unique_ptr<const Dictionary> terms{};
  };

  static bool prepare(const NumberColumn& how, Lookup& /*lookup*/) {
    const auto [least, greatest] = how.limits.value_or(NumberLimits());
    return is_finite(how.offset) && is_finite(how.scale) && how.scale > 0 && is_finite(how.fill.value_or(0)) &&
           is_finite(least) && is_finite(greatest) && least <= greatest && (!how.curve || is_sound(*how.curve));
  }

  static bool is_sound(const Spline& spline) {
    const std::vector<double>& knots = spline.knots;
    return spline.origin >= 0 && spline.origin < std::ssize(knots) && all_finite(knots.data(), std::ssize(knots)) &&
           std::adjacent_find(knots.begin(), knots.end(), std::greater_equal()) == knots.end() &&
           is_finite(knots.back() - knots.front()) && spline.bend > 0 && spline.bend < 1e100;
  }

  static bool prepare(const DateColumn& how, Lookup& lookup) { return prepare(how.days, lookup); }

  bool prepare(const CategoryColumn& how, Lookup& lookup) const {
    lookup.levels = std::make_unique<const LevelFinder>(how, encoding_.rules);
    const auto has_level = [&](const auto& spelling) { return to_size(spelling.level) < how.levels.size(); };
    return !how.levels.empty() && lookup.levels->names().size() == std::ssize(how.levels) &&
           std::all_of(how.spellings.begin(), how.spellings.end(), has_level);
  }

  static bool prepare(const TextColumn& how, Lookup& lookup) {
    lookup.terms = std::make_unique<const Dictionary>(how.terms);
    return lookup.terms->size() == std::ssize(how.terms) && how.weights.size() == how.terms.size() &&
           std::all_of(how.weights.begin(), how.weights.end(),
                       [](double weight) { return weight > 0 && weight < 1e100; });
  }

  Cell as_read(const Table& table, Cell cell) const {
    return !own_marks_.empty() && table.is_among(own_marks_, cell) ? Cell() : cell;
  }

  static LevelFinder::Match level_of(const CategoryColumn& how, const Lookup& lookup, const Table& table, Cell cell) {
    return lookup.levels->find(is_bare_na(cell) && !how.na_is_level ? "" : table.spelling(cell),
                               table.layout().numbers.decimal);
  }

  /// One thread's walk over rows of one table.
  struct Walk {
    const Encoder& encoder;
    const Table& table;
    const Placement& placement;
    EncodingWarnings& surprises;
    Splines splines = Splines::written_out;
    CellMemo<LevelFinder::Match> memo{};
    std::vector<int> terms{};
    Index row = 0;
    std::size_t column = 0;

    /// Calls `emit(feature, value)` for the features that may not be zero, in ascending order.
    template <class Emit>
    void encode(Index next_row, const Emit& emit) {
      row = next_row;
      const Cell* const cells = table.row(row);
      for (column = 0; column < encoder.lookups_.size(); ++column) {
        const Lookup& lookup = encoder.lookups_[column];
        const Cell cell = encoder.as_read(table, cells[placement.columns[column]]);
        const auto emit_own = [&](Index feature, double value) { emit(lookup.first_feature + feature, value); };
        if (lookup.number && !lookup.number->curve && cell.is_plain_number()) {
          encode_value(*lookup.number, cell.plain_number(), cell, emit_own);
        } else {
          std::visit([&](const auto& how) { encode_cell(how, lookup, cell, emit_own); },
                     encoder.encoding_.columns[column].how);
        }
      }
    }

    std::optional<double> read(const NumberColumn& how, Cell cell) const {
      auto number = table.number(cell);
      if (!number && !table.lacks_number(cell)) {
        const auto truth = how.binary ? truth_of(table.word(cell)) : std::nullopt;
        if (!truth) refuse(cell, " is not a number");
        number = *truth;
      }
      return number;
    }

    std::optional<double> read(const DateColumn& how, Cell cell) const {
      if (table.lacks_number(cell)) return std::nullopt;
      const DateOrder given = table.layout().date_order;
      const DateOrder order = given == DateOrder::unknown ? how.order : given;
      const std::string spelling = date_spelling(table, cell);
      const auto days = DateText(spelling).days(order);
      if (!days) {
        refuse(cell,
               order == DateOrder::unknown
                   ? " is not a date, or needs a `.date_format` such as %d/%m/%Y for the order of its parts"
                   : concat(" is not a date in the order ", name_of(order), "; fix it, or give a `.date_format`"));
      }
      return days;
    }

    template <class Emit>
    void encode_cell(const NumberColumn& how, const Lookup& /*lookup*/, Cell cell, const Emit& emit) {
      encode_number(how, read(how, cell), cell, emit);
    }

    template <class Emit>
    void encode_cell(const DateColumn& how, const Lookup& /*lookup*/, Cell cell, const Emit& emit) {
      const std::optional<double> days = read(how, cell);
      encode_number(how.days, days, cell, emit);
      if (days && how.weekdays) emit(how.first_weekday() + CalendarDay(*days).weekday(), 1);
      if (days && how.months) emit(how.first_month() + CalendarDay(*days).month(), 1);
    }

    template <class Emit>
    void encode_number(const NumberColumn& how, std::optional<double> number, Cell cell, const Emit& emit) {
      if (!number && !how.fill) refuse(cell, " is missing, and this model cannot fill it in");
      const double given = number.value_or(how.fill.value_or(0));
      encode_value(how, given, cell, emit);
      if (!number) how.flags_missing ? emit(1, 1) : note(EncodingWarnings::Kind::missing_number, cell);
      if (!how.curve || how.curve->features() == 0) return;
      if (splines == Splines::folded) return emit(how.first_curve_feature(), how.curve->position(given));
      how.curve->for_each_feature(how.curve->position(given), [&](Index feature, double value) {
        emit(how.first_curve_feature() + feature, value);
      });
    }

    template <class Emit>
    HYPERPLANE_INLINE void encode_value(const NumberColumn& how, double given, Cell cell, const Emit& emit) {
      const double bounded = how.limits ? how.limits->bound(given) : given;
      const double value = ((how.curve ? how.curve->bound(given) : bounded) - how.offset) / how.scale;
      if (!is_finite(value)) refuse(cell, " is too large");
      emit(0, value);
      if (bounded != given) note(EncodingWarnings::Kind::far_number, cell);
    }

    template <class Emit>
    void encode_cell(const CategoryColumn& how, const Lookup& lookup, Cell cell, const Emit& emit) {
      const auto match =
          memo.recall(placement.columns[column], cell, [&] { return level_of(how, lookup, table, cell); });
      if (match.index >= how.has_base) emit(match.index - how.has_base, 1);
      if (match.index == Dictionary::absent) note(EncodingWarnings::Kind::unseen_level, cell);
      if (match.loose) note(EncodingWarnings::Kind::respelled_level, cell);
    }

    template <class Emit>
    void encode_cell(const TextColumn& how, const Lookup& lookup, Cell cell, const Emit& emit) {
      terms.clear();
      const SpellingRules rules = encoder.encoding_.rules;
      std::string text = table.spelling(cell);
      if (rules == SpellingRules::version_1) {
        text = version_1::text_of(text, table.layout().numbers.decimal);
      } else if (cell.is_missing()) {
        text.clear();
      }
      bool knows_a_word = false;
      for_each_term(text, rules, [&](std::string_view term) {
        const int known = lookup.terms->find(term);
        if (known == Dictionary::absent) return;
        terms.push_back(known);
        knows_a_word = knows_a_word || !is_fragment(term);
      });
      if (!knows_a_word) {
        note(text.empty() ? EncodingWarnings::Kind::no_text : EncodingWarnings::Kind::unknown_text, cell);
      }
      std::sort(terms.begin(), terms.end());
      const auto for_each_weighted = [&](const auto& visit) {
        for (auto run = terms.begin(); run != terms.end();) {
          const auto after = std::find_if(run, terms.end(), [&](int term) { return term != *run; });
          visit(*run, (how.counts_once ? 1 : to_double(after - run)) * how.weights[to_size(*run)]);
          run = after;
        }
      };
      double squares = 0;
      for_each_weighted([&](int /*term*/, double value) { squares += value * value; });
      for_each_weighted([&](int term, double value) { emit(term, value / std::sqrt(squares)); });
    }

    void note(EncodingWarnings::Kind kind, Cell cell) {
      surprises.add(static_cast<Index>(column), kind, [&] {
        return concat(cell.is_missing() ? "" : in_quotes(table.spelling(cell)) + " on ", "line ", table.line(row));
      });
    }

    [[noreturn]] void refuse(Cell cell, std::string_view fault) const {
      fail(table.place(row, placement.columns[column]), cell.is_missing() ? "" : ": " + in_quotes(table.spelling(cell)),
           fault);
    }
  };

  Encoding encoding_;
  OwnMarks own_marks_;
  std::vector<Lookup> lookups_;
  Index features_ = 0;
};

}  // namespace hyperplane::detail

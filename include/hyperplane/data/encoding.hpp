// How a table's columns become features: plain data, which a model file holds and an export translates.
#pragma once

#include <algorithm>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include <hyperplane/data/dataset.hpp>
#include <hyperplane/data/date_order.hpp>
#include <hyperplane/data/detail/encoding/calendar.hpp>
#include <hyperplane/data/detail/text/number_text.hpp>
#include <hyperplane/data/spline.hpp>

namespace hyperplane {

/// Encoded rows. The encoding alone decides which kind they are.
using FeatureMatrix = std::variant<Matrix<double>, SparseMatrix<double>>;

struct NumberLimits {
  double least = 0;
  double greatest = 0;

  double bound(double value) const { return std::min(std::max(value, least), greatest); }
};

/// One feature, `(value - offset) / scale`, and with `flags_missing` a second that is 1 where the value is missing.
struct NumberColumn {
  double offset = 0;
  double scale = 1;
  std::optional<double> fill{};  ///< Stands in for a missing value. Without it, that is an error.
  bool flags_missing = false;
  std::optional<NumberLimits> limits{};  ///< A value beyond them counts as the nearer one.
  bool binary = false;                   ///< It takes true and false, and yes and no, for 1 and 0.
  std::optional<Spline> curve{};         ///< Its features come last, and its end knots bound the first feature too.

  Index first_curve_feature() const { return 1 + flags_missing; }
  Index features() const { return first_curve_feature() + (curve ? curve->features() : 0); }
};

/// Dates and times, as a number of days since 1970-01-01 UTC. A time alone is a fraction of a day.
struct DateColumn {
  NumberColumn days{};
  DateOrder order = DateOrder::unknown;
  bool weekdays = false;  ///< Then an indicator for each follows, from Monday.
  bool months = false;    ///< And one for each month.

  Index first_weekday() const { return days.features(); }
  Index first_month() const { return first_weekday() + (weekdays ? 7 : 0); }
  Index features() const { return first_month() + (months ? 12 : 0); }
};

/// One indicator for each level, but none for the first if that is the base. An unseen level sets no indicator.
struct CategoryColumn {
  struct Spelling {
    std::string text;
    int level = 0;
  };

  Names levels{};  ///< The empty level, which comes last, stands for a missing value.
  bool has_base = false;
  std::vector<Spelling> spellings{};  ///< The other ways in which the training file wrote its levels.
  bool na_is_level = false;           ///< `NA` without quotes is the level of that name, and not a missing value.

  Index features() const { return std::ssize(levels) - has_base; }
};

/// One feature for each term: its count times its weight, with the column's features then scaled to unit length.
struct TextColumn {
  Names terms{};
  std::vector<double> weights{};  ///< Inverse document frequencies.
  bool counts_once = false;       ///< A term that repeats in a cell has the count 1.

  Index features() const { return std::ssize(terms); }
};

struct EncodedColumn {
  std::string name;
  std::variant<NumberColumn, CategoryColumn, TextColumn, DateColumn> how;

  Index features() const {
    return std::visit([](const auto& kind) { return kind.features(); }, how);
  }

  /// How its number or its days become features. Null for the other kinds.
  const NumberColumn* number() const {
    const auto* date = std::get_if<DateColumn>(&how);
    return date ? &date->days : std::get_if<NumberColumn>(&how);
  }
  NumberColumn* number() { return const_cast<NumberColumn*>(std::as_const(*this).number()); }

  bool is_date() const { return std::holds_alternative<DateColumn>(how); }
};

namespace detail {

inline std::string knot_text(double knot, bool is_date) { return is_date ? date_text(knot) : number_text(knot); }

inline void add_number_names(const EncodedColumn& column, const NumberColumn& number, Names& names) {
  const std::string& name = column.name;
  names.push_back(name);
  if (number.flags_missing) names.push_back(name + " is missing");
  for (Index k = 0; number.curve && k < number.curve->features(); ++k) {
    const std::string knot = knot_text(number.curve->knots[to_size(k)], column.is_date());
    const bool ramps = number.curve->trend != Trend::any;
    names.push_back(ramps    ? concat(name, ": ramp from ", knot)
                    : k == 0 ? name + ": rank"
                             : concat(name, ": hat at ", knot));
  }
  const auto add_cycle = [&](const auto& levels) {
    for (const char* level : levels) names.push_back(concat(name, '=', level));
  };
  const auto* date = std::get_if<DateColumn>(&column.how);
  if (date && date->weekdays) add_cycle(weekday_names);
  if (date && date->months) add_cycle(month_names);
}

}  // namespace detail

/// How cells are matched to levels and cut into terms. A model keeps the rules that it was fitted under.
enum class SpellingRules { version_1 = 1, current };

struct Encoding {
  std::vector<EncodedColumn> columns{};  ///< In the order of their features.
  Names file_columns{};                  ///< All of the training file's, to place those of a file with no header.
  std::string label{};
  bool has_header = true;
  char decimal = '.';
  Names missing{};  ///< The caller's own marks for a missing value.
  SpellingRules rules = SpellingRules::current;
  std::string weight{};  ///< The column of the training rows' weights, if any. New rows need not have it.
  /// The mean of each feature over the training rows, which explanations measure from. Empty if it is not known.
  std::vector<double> typical_row{};

  Index features() const {
    Index count = 0;
    for (const EncodedColumn& column : columns) count += column.features();
    return count;
  }

  /// "age", "age is missing", "city=Oslo", "review: very good".
  Names feature_names() const {
    Names names;
    for (const EncodedColumn& column : columns) {
      const auto& [name, how] = column;
      if (const NumberColumn* number = column.number()) {
        detail::add_number_names(column, *number, names);
      } else if (const auto* category = std::get_if<CategoryColumn>(&how)) {
        for (auto level = category->levels.begin() + category->has_base; level != category->levels.end(); ++level) {
          names.push_back(level->empty() ? name + " is missing" : detail::concat(name, '=', *level));
        }
      } else {
        for (const std::string& term : std::get<TextColumn>(how).terms) {
          names.push_back(detail::concat(name, ": ", term));
        }
      }
    }
    return names;
  }

  /// Calls `visit(column, spline, the column's first feature)` for each column that has a curve.
  template <class Visit>
  void for_each_curve(const Visit& visit) const {
    Index feature = 0;
    for (const EncodedColumn& column : columns) {
      if (const NumberColumn* number = column.number(); number && number->curve) visit(column, *number->curve, feature);
      feature += column.features();
    }
  }

  /// Each feature is `(its value in its own units - offset) / scale`.
  struct Units {
    Vector<double> offsets;
    Vector<double> scales;
  };

  Units units() const {
    Units units{Vector<double>::Zero(features()), Vector<double>::Ones(features())};
    Index feature = 0;
    for (const EncodedColumn& column : columns) {
      if (const NumberColumn* number = column.number()) {
        units.offsets[feature] = number->offset;
        units.scales[feature] = number->scale;
      }
      feature += column.features();
    }
    return units;
  }

  /// Columns of numbers that are taken as they are, followed in their file by the label.
  static Encoding unchanged(const Names& names, const std::string& label, bool has_header) {
    Encoding encoding{.file_columns = names, .label = label, .has_header = has_header};
    for (const std::string& name : names) encoding.columns.push_back({name, NumberColumn{}});
    encoding.file_columns.push_back(label);
    return encoding;
  }
};

}  // namespace hyperplane

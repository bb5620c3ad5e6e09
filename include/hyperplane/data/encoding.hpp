// How a table's columns become features: plain data, which a model file holds and an export translates.
#pragma once

#include <algorithm>
#include <optional>
#include <variant>
#include <vector>

#include <hyperplane/data/dataset.hpp>
#include <hyperplane/data/date_order.hpp>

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

  Index features() const { return 1 + flags_missing; }
};

/// Dates and times, as a number of days since 1970-01-01 UTC. A time alone is a fraction of a day.
struct DateColumn {
  NumberColumn days{};
  DateOrder order = DateOrder::unknown;

  Index features() const { return days.features(); }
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
};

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
        names.push_back(name);
        if (number->flags_missing) names.push_back(name + " is missing");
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

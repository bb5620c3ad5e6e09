// What the caller knows of a file before it is read.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include <hyperplane/data/detail/encoding/levels.hpp>
#include <hyperplane/data/detail/layout/column_names.hpp>
#include <hyperplane/data/detail/text/date_text.hpp>
#include <hyperplane/data/table_format.hpp>

namespace hyperplane::detail {

inline bool is_date(std::string_view field) {
  const DateText date(field);
  return date.days(DateOrder::day_month_year) || date.days(DateOrder::month_day_year);
}

struct KnownNames {
  Dictionary name_keys;
  Dictionary values;
  bool header_is_likely = true;
  ColumnUses model{};  ///< Empty unless the rows are for a model.
  OwnMarks missing{{}};

  bool lacks_number(const std::string& field) const {
    return means_missing(field) || means_no_number(field) || missing.has(field);
  }

  /// Whether a column of numbers could not take it. A model's may take yes and no for 1 and 0.
  bool is_word(const std::string& field) const {
    return !lacks_number(field) && !any_number(field) && !is_date(field) && !(model && truth_of(field));
  }

  bool has_value(const Names& fields) const {
    return std::any_of(fields.begin(), fields.end(),
                       [&](const std::string& field) { return !field.empty() && values.contains(field); });
  }

  bool has_name(const Names& fields) const {
    return std::any_of(fields.begin(), fields.end(), [&](const std::string& field) {
      return name_keys.contains(name_key(field)) && !values.contains(field);
    });
  }

  /// Whether the fields name all of the columns that the model uses.
  bool is_model_header(const Names& fields) const {
    return model && header_is_likely && !model({.columns = distinct_names(fields)}).empty();
  }

  std::vector<ColumnUse> uses_by_position(Index width) const {
    return model({.columns = distinct_names(Names(to_size(width))), .has_header = false});
  }
};

}  // namespace hyperplane::detail

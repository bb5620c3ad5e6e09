// What the caller knows of a file before it is read.
#pragma once

#include <functional>
#include <vector>

#include <hyperplane/data/detail/layout/column_names.hpp>

namespace hyperplane {

enum class ColumnUse : char { unused, label, number, other };

/// What a model does with each column of such a table, or nothing if it cannot take the table.
using ColumnUses = std::function<std::vector<ColumnUse>(const TableLayout&)>;

namespace detail {

struct KnownNames {
  Dictionary name_keys;
  Dictionary values;
  bool header_is_likely = true;
  ColumnUses model{};  ///< Empty unless the rows are for a model.
  OwnMarks missing{{}};

  std::vector<ColumnUse> uses_by_name(const Names& header) const { return model({.columns = distinct_names(header)}); }

  std::vector<ColumnUse> uses_by_position(Index width) const {
    return model({.columns = distinct_names(Names(to_size(width))), .has_header = false});
  }
};

}  // namespace detail
}  // namespace hyperplane

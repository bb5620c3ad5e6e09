// Which column is the label, as far as the names and places of the columns tell.
#pragma once

#include <optional>
#include <vector>

#include <hyperplane/data/detail/layout/column_names.hpp>

namespace hyperplane::detail {

/// The names that make a column the label.
inline Names usual_label_names() { return {"label", "class", "target", "y", "species"}; }

/// The label, if the caller or the layout says which column it is.
inline std::optional<Index> evident_label(const TableLayout& layout, std::string_view given) {
  const ColumnFinder find(layout);
  if (!given.empty()) return find(given);
  const Index last = layout.width() - layout.spare_columns - 1;
  if (!layout.has_header) return last;
  std::vector<Index> usual;
  for (const std::string& name : usual_label_names()) {
    // Beside x, y may be a coordinate; and before other columns, a species is as often a feature.
    const auto column = find.by_name(name);
    if (column && !(name == "y" && find.by_name("x")) && !(name == "species" && column != last)) {
      usual.push_back(*column);
    }
  }
  return usual.size() == 1 ? std::optional(usual[0]) : std::nullopt;
}

/// The same for a column that lists several labels.
inline std::optional<Index> evident_label_of_lists(const TableLayout& layout, std::string_view given) {
  if (const auto label = evident_label(layout, given)) return label;
  const ColumnFinder find(layout);
  return find.by_name("labels") ? find.by_name("labels") : find.by_name("tags");
}

}  // namespace hyperplane::detail

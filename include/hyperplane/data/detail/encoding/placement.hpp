// Where an encoding's columns stand in another file.
#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include <hyperplane/data/detail/layout/column_names.hpp>
#include <hyperplane/data/encoding.hpp>

namespace hyperplane::detail {

struct Placement {
  std::vector<Index> columns;  ///< One for each encoded column.
  std::optional<Index> label;
  bool by_position = false;
};

/// A file may have all of the training file's columns, all but the label, all but the label and the weight, or only
/// those that the model uses.
inline Placement place_by_position(const Encoding& encoding, const TableLayout& layout) {
  const Dictionary original(encoding.file_columns);
  const Index label = original.find(encoding.label);
  const Index weight = encoding.weight.empty() ? Dictionary::absent : original.find(encoding.weight);
  const Index most_absent = weight == Dictionary::absent ? 1 : 2;
  const Index used = std::ssize(encoding.columns);
  for (Index width = layout.width() - layout.spare_columns; width <= layout.width(); ++width) {
    const Index absent = original.size() - width;
    const bool only_used = absent < 0 || absent > most_absent;
    if (only_used && width != used) continue;
    Placement placement{.columns = {}, .label = absent == 0 ? std::optional(label) : std::nullopt, .by_position = true};
    for (const EncodedColumn& column : encoding.columns) {
      const Index position = original.find(column.name);
      const Index gaps = Index{absent > 0 && position > label} + Index{absent > 1 && position > weight};
      placement.columns.push_back(only_used ? std::ssize(placement.columns) : position - gaps);
    }
    return placement;
  }
  fail(layout.file, " has ", count_of(layout.width(), "column"), ", which must be matched by position because ",
       layout.has_header ? "the training file had" : "it has", " no header; the model takes ", original.size(),
       " columns, or ", original.size() - 1, " without the label");
}

/// By name if both files have a header, and else by position.
inline Placement place(const Encoding& encoding, const TableLayout& layout) {
  if (!layout.has_header) return place_by_position(encoding, layout);
  const ColumnFinder find(layout);
  Placement placement{.columns = {}, .label = find.by_name(encoding.label)};
  std::vector<char> taken(to_size(layout.width()));
  for (const EncodedColumn& column : encoding.columns) {
    const auto position = find.by_name(column.name);
    if (!position && !encoding.has_header) return place_by_position(encoding, layout);
    if (!position) find.refuse(column.name);
    if (std::exchange(taken[to_size(*position)], true)) {
      fail(layout.file, ": ", in_quotes(layout.name(*position)),
           " could be two of the model's columns; give each its exact name");
    }
    placement.columns.push_back(*position);
  }
  return placement;
}

}  // namespace hyperplane::detail

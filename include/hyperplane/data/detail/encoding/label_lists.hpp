// Cells that list a row's labels, as `cat|dog` does.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include <hyperplane/data/detail/encoding/levels.hpp>
#include <hyperplane/data/limits.hpp>

namespace hyperplane::detail {

/// Whether this is a list as Python and JSON write one: `['cat', 'dog']`, `[1, 5]` or `[]`.
inline bool is_bracketed_list(std::string_view cell) {
  return cell.size() > 1 && cell.front() == '[' && cell.back() == ']' &&
         (cell[1] == '\'' || cell[1] == '"' || cell[1] == ']' ||
          (is_digit(cell[1]) && cell.find(']') + 1 == cell.size()));
}

/// Calls `visit(label)` for each label in a cell, without its padding.
template <class Visit>
void for_each_label(std::string_view cell, std::string_view separator, const Visit& visit) {
  const bool bracketed = (separator == "," || separator == " ") && is_bracketed_list(cell);
  if (bracketed) cell = cell.substr(1, cell.size() - 2);
  while (!(cell = trimmed(cell)).empty()) {
    const bool quoted = bracketed && (cell[0] == '\'' || cell[0] == '"');
    const std::string_view end_mark = quoted ? cell.substr(0, 1) : separator;
    cell.remove_prefix(quoted);
    const std::size_t end = std::min(cell.find(end_mark), cell.size());
    if (const std::string_view label = trimmed(cell.substr(0, end)); !label.empty()) visit(label);
    cell.remove_prefix(std::min(end + end_mark.size(), cell.size()));
  }
}

/// The labels in a column's distinct cells. Messages call the column `owner`.
inline WordCounts listed_labels(const WordCounts& cells, std::string_view separator, const std::string& owner) {
  WordCounts labels;
  for (int i = 0; i < cells.size(); ++i) {
    for_each_label(cells.words[i], separator, [&](std::string_view label) {
      labels.add(label, cells.counts[to_size(i)], cells.weights[to_size(i)]);
      if (labels.size() > limits::classes) {
        fail(owner, " lists more than the limit of ", limits::classes, " different labels; leave out the rarest");
      }
    });
  }
  return labels;
}

/// Whether the separator parts some classes into others, as in `cat|dog` beside `cat` and `dog`. Returns the first
/// such class if they are at least that share of those that it parts at all.
inline std::string class_of_other_classes(const Names& classes, std::string_view separator, double share) {
  Dictionary lone;
  std::vector<Names> lists(classes.size());
  for (std::size_t k = 0; k < classes.size(); ++k) {
    for_each_label(classes[k], separator, [&](std::string_view label) { lists[k].emplace_back(label); });
    if (lists[k].size() == 1) lone.add(lists[k][0]);
  }
  Names found;
  double parted = 0;
  for (std::size_t k = 0; k < classes.size(); ++k) {
    if (lists[k].size() < 2) continue;
    ++parted;
    const auto is_class = [&](const std::string& label) { return lone.contains(label); };
    if (std::all_of(lists[k].begin(), lists[k].end(), is_class)) found.push_back(classes[k]);
  }
  return !found.empty() && to_double(std::ssize(found)) >= share * parted ? found[0] : "";
}

/// A sentence that names the option, if the classes look like lists of labels. Else empty.
inline std::string remark_on_lists(const Names& classes) {
  // The later separators also stand inside ordinary names, so they need more evidence.
  for (const std::string_view separator : {"|", ",", ";", "+", "/", " "}) {
    const bool usual = separator.find_first_of("|,;") == 0;
    const std::string list = class_of_other_classes(classes, separator, usual ? 0 : 0.5);
    if (list.empty()) continue;
    return concat("the label ", in_quotes(list),
                  " is read as one class, but its parts are classes too; if a row can have several labels, give "
                  "`.multi_label` \"",
                  separator, '"');
  }
  return {};
}

}  // namespace hyperplane::detail

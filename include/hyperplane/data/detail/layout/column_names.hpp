// Finding a column from what a user calls it.
#pragma once

#include <optional>

#include <hyperplane/data/table.hpp>

namespace hyperplane::detail {

/// A column's name without what spreadsheets and people change: case, padding and the marks between words.
inline std::string name_key(std::string_view name) {
  std::string key = simplified(name);
  std::erase_if(key, [](char c) { return c == ' ' || c == '.' || c == '-'; });
  // NumPy writes a # before its header.
  return key.size() > 1 && key[0] == '#' ? key.substr(1) : key;
}

/// Finds a text among known ones: as it is or else, if only one fits, by a looser key.
class NameFinder {
 public:
  using Key = std::string (*)(std::string_view);

  struct Match {
    int index = Dictionary::absent;
    bool loose = false;
  };

  NameFinder(const Names& names, Key key) : exact_(names), key_(key) {
    for (int index = 0; index < exact_.size(); ++index) {
      const std::size_t known = to_size(loose_.add(key(exact_[index])));
      if (known == first_with_key_.size()) {
        first_with_key_.push_back(index);
        shared_.push_back(false);
      } else {
        shared_[known] = true;
        lookalikes_.emplace_back(first_with_key_[known], index);
      }
    }
  }

  const Dictionary& names() const { return exact_; }

  /// The pairs of names that have one key.
  const std::vector<std::pair<int, int>>& lookalikes() const { return lookalikes_; }

  Match find(std::string_view text) const {
    if (const int index = exact_.find(text); index != Dictionary::absent) return {index};
    const int known = loose_.find(key_(text));
    if (known == Dictionary::absent || shared_[to_size(known)]) return {};
    return {first_with_key_[to_size(known)], true};
  }

 private:
  Dictionary exact_;
  Dictionary loose_;
  Key key_;
  std::vector<int> first_with_key_;
  std::vector<char> shared_;
  std::vector<std::pair<int, int>> lookalikes_;
};

class ColumnFinder {
 public:
  explicit ColumnFinder(const TableLayout& layout) : layout_(layout), names_(layout.columns, name_key) {}

  std::optional<Index> by_name(std::string_view name) const {
    const int column = names_.find(name).index;
    return column == Dictionary::absent ? std::nullopt : std::optional<Index>(column);
  }

  /// The column of this name, or else at this position, as in "3" or "column 3".
  Index operator()(std::string_view name) const {
    if (const auto column = by_name(name)) return *column;
    std::string_view digits = trimmed(name);
    strip_prefix(digits, {"column "});
    const double position = plain_number(digits).value_or(0);
    if (is_whole(position) && position >= 1 && position <= to_double(layout_.width())) {
      return static_cast<Index>(position) - 1;
    }
    refuse(name);
  }

  [[noreturn]] void refuse(std::string_view name) const {
    fail(layout_.file, " has no column ", in_quotes(name),
         layout_.has_header
             ? "; its header has " + listed(layout_.columns, 30) + " (if that line is a row, use `.header = false`)"
             : concat("; it seems to have no header, so its columns are 1 to ", layout_.width()));
  }

 private:
  const TableLayout& layout_;
  NameFinder names_;
};

/// Gives each column a name of its own.
inline Names distinct_names(const Names& header) {
  WordCounts seen;
  for (std::size_t column = 0; column < header.size(); ++column) {
    const std::string base =
        header[column].empty() ? TableLayout::name_by_position(static_cast<Index>(column)) : header[column];
    std::string name = base;
    while (seen.words.contains(name)) name = concat(base, " (", seen.counts[to_size(seen.add(base))], ")");
    seen.add(name);
  }
  return seen.words.words();
}

}  // namespace hyperplane::detail

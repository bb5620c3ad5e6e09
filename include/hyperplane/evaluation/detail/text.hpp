// Numbers, names and tables as text, for terminals, figures and pages alike.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <string>
#include <string_view>
#include <vector>

#include <hyperplane/data/dataset.hpp>
#include <hyperplane/data/detail/text/unicode.hpp>
#include <hyperplane/evaluation/measure.hpp>

namespace hyperplane::detail {

inline std::string formatted(double value, std::chars_format format, int precision) {
  std::array<char, 400> text{};  // The largest double has 309 digits.
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value, format, precision).ptr};
}

inline std::string with_decimals(double value, int decimals) {
  return formatted(value, std::chars_format::fixed, decimals);
}

inline std::string with_digits(double value, int digits) {
  return formatted(value, std::chars_format::general, digits);
}

inline std::string measure_text(const Measure& measure) {
  return measure.defined() ? with_decimals(measure.value(), 3) : "undefined";
}

/// A count of rows, which weights can make fractional.
inline std::string count_text(double count) { return with_digits(count, count == std::round(count) ? 15 : 6); }

/// The name of a class or a feature, or its number if it has none.
inline std::string name_of(const Names& names, Index index, std::string_view prefix = "") {
  return index >= 0 && index < std::ssize(names) ? names[to_size(index)] : concat(prefix, index);
}

inline std::string feature_name(const Names& names, Index feature) { return name_of(names, feature, "feature "); }

inline bool starts_character(char byte) { return (byte & 0xC0) != 0x80; }

inline Index character_count(std::string_view utf8) {
  return std::count_if(utf8.begin(), utf8.end(), starts_character);
}

/// Rows of cells. The first row holds the headings, and the first column the names.
using Cells = std::vector<Names>;

/// Lines the cells up for a terminal: names to the left and numbers to the right.
inline std::string aligned(Cells cells) {
  for (Names& row : cells) {
    for (std::string& cell : row) cell = printable(cell);
  }
  std::vector<Index> widths(cells.front().size());
  for (const Names& row : cells) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], character_count(row[i]));
  }
  std::string text;
  for (const Names& row : cells) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string padding(to_size(widths[i] - character_count(row[i])), ' ');
      text += i == 0 ? row[i] + padding : "  " + padding + row[i];
    }
    text += '\n';
  }
  return text;
}

}  // namespace hyperplane::detail

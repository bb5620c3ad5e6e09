// How files spell a missing value.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include <hyperplane/data/detail/text/unicode.hpp>

namespace hyperplane::detail {

/// These mean it in any column. `NA` alone may also be a code, as for North America.
inline constexpr std::array<std::string_view, 16> missing_marks{
    "", "?", "NA", "na", "N/A", "n/a", "#N/A", "NaN", "nan", "NAN", "null", "NULL", "Null", "<NA>", "\\N", "NaT"};

inline bool means_missing(std::string_view text) {
  return text.size() <= 4 && std::find(missing_marks.begin(), missing_marks.end(), text) != missing_marks.end();
}

/// These mean it among numbers or dates, in any case. Among words, `None` or `-` is a value like any other.
inline bool means_no_number(std::string_view text) {
  static constexpr std::array<std::string_view, 30> marks{
      "na",     "n/a",     "n.a.",      "n.a",     "nan",        "-nan",
      "null",   "(null)",  "none",      "nil",     ".",          "..",
      "-",      "--",      "---",       "\u2013",  "\u2014",     "#n/a",
      "#na",    "#div/0!", "#value!",   "#ref!",   "#num!",      "#name?",
      "#null!", "#error!", "undefined", "(blank)", "0000-00-00", "0000-00-00 00:00:00"};
  return std::any_of(marks.begin(), marks.end(), [&](std::string_view mark) { return equals_lower(text, mark); });
}

}  // namespace hyperplane::detail

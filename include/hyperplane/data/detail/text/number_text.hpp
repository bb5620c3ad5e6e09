// Numbers as files spell them, read and written alike in every locale.
#pragma once

#include <array>
#include <bit>
#include <cfloat>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include <hyperplane/core/detail/dispatch.hpp>
#include <hyperplane/core/detail/finite.hpp>
#include <hyperplane/data/detail/text/unicode.hpp>

// Only some standard libraries have from_chars for floating point.
#if defined(__cpp_lib_to_chars) || (defined(_LIBCPP_VERSION) && _LIBCPP_VERSION >= 200000 && !defined(__APPLE__))
namespace hyperplane::detail {
using std::from_chars;
}
#elif __has_include(<fast_float/fast_float.h>)
#include <fast_float/fast_float.h>
namespace hyperplane::detail {
using fast_float::from_chars;
}
#else
#error "This standard library has no std::from_chars for floating point; put fast_float on the include path"
#endif

namespace hyperplane::detail {

/// Whether a number that a double cannot hold is too near 0, and not too large.
inline bool underflows(std::string_view number) {
  const std::string_view digits = number.substr(0, number.find_first_of("eE"));
  double exponent = 0;
  for (const char c : number.substr(digits.size())) exponent = is_digit(c) ? 10 * exponent + (c - '0') : exponent;
  const double whole_digits = static_cast<double>(std::min(digits.find('.'), digits.size())) -
                              static_cast<double>(digits.find_first_not_of("0."));
  return whole_digits + (number.find('-') == std::string_view::npos ? exponent : -exponent) < 0;
}

/// The general case of `scan_parts`, after the sign.
inline std::pair<const char*, double> scan_long_number(const char* first, const char* end, char decimal) {
  double value = 0;
  std::string with_point;
  std::string_view text(first, to_size(end - first));
  if (decimal != '.') {
    with_point = text.substr(0, text.find_first_not_of("0123456789,eE+-"));
    std::replace(with_point.begin(), with_point.end(), decimal, '.');
    text = with_point;
  }
  const auto [after, error] = from_chars(text.data(), text.data() + text.size(), value);
  text = text.substr(0, static_cast<std::size_t>(after - text.data()));
  if (error == std::errc::result_out_of_range && underflows(text)) return {first + text.size(), 0};
  return {error == std::errc() && is_finite(value) ? first + text.size() : nullptr, value};
}

/// Appends a run of digits to `number`, which wraps around if it is long, and returns its length.
HYPERPLANE_INLINE std::size_t scan_digits(const char* first, const char* end, std::uint64_t& number) {
  const char* at = first;
  for (; at != end && is_digit(*at); ++at) number = 10 * number + static_cast<unsigned>(*at - '0');
  return to_size(at - first);
}

/// The same, but up to seven digits are taken in one word, with no branch to mispredict on their count.
HYPERPLANE_INLINE std::size_t scan_decimals(const char* first, const char* end, std::uint64_t& number) {
  static constexpr std::array<std::uint64_t, 8> scales{1, 10, 100, 1000, 10'000, 100'000, 1'000'000, 10'000'000};
  constexpr std::uint64_t bytes = 0x0101'0101'0101'0101;
  if (end - first < 8 || std::endian::native != std::endian::little) return scan_digits(first, end, number);
  std::uint64_t word = 0;
  std::memcpy(&word, first, 8);
  word ^= '0' * bytes;
  const std::uint64_t above_nine = ((word + (0x7f - 9) * bytes) | word) & 0x80 * bytes;
  if (above_nine == 0) return scan_digits(first, end, number);
  const std::size_t count = to_size(std::countr_zero(above_nine)) / 8;
  // The digits move to the top; then neighbours are joined, into runs of two, four and eight.
  word = word << 8 << (56 - 8 * count);
  word = (word * (1 + (10 << 8)) >> 8) & 0x00ff'00ff'00ff'00ff;
  word = (word * (1 + (100 << 16)) >> 16) & 0x0000'ffff'0000'ffff;
  number = number * scales[count] + (word * (1 + (std::uint64_t{10'000} << 32)) >> 32);
  return count;
}

/// The most digits that a double always holds exactly.
inline constexpr std::size_t exact_digits = 15;

/// `digits / 10^decimals`. Both numbers are exact, so the quotient is rounded as from_chars would round it.
HYPERPLANE_INLINE double decimal_value(std::uint64_t digits, std::size_t decimals) {
#if FLT_EVAL_METHOD == 2  // an x87 would round it twice
  const std::string text = std::to_string(digits) + "e-" + std::to_string(decimals);
  return scan_long_number(text.data(), text.data() + text.size(), '.').second;
#else
  static constexpr std::array<double, exact_digits + 1> powers_of_ten{1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                                      1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
  return static_cast<double>(static_cast<std::int64_t>(digits)) / powers_of_ten[decimals];
#endif
}

/// A number, and how it is written.
struct ScannedNumber {
  const char* first = nullptr;  ///< After the sign.
  const char* end = nullptr;    ///< Null if there is no finite number.
  double value = 0;
  std::uint64_t digits = 0;
  std::size_t whole_digits = 0;
  std::size_t decimals = 0;
  bool has_mark = false;
  bool is_short = false;  ///< It has no exponent, and `digits` holds it exactly.
};

/// Reads a number such as -1.5e3 from the start of the text.
HYPERPLANE_INLINE ScannedNumber scan_parts(const char* at, const char* end, char decimal) {
  static constexpr std::array<double, 2> signs{1, -1};
  ScannedNumber number;
  if (at == end) return number;
  const bool negative = *at == '-';
  at += static_cast<int>(negative) | static_cast<int>(*at == '+');
  number.first = at;
  number.whole_digits = scan_digits(at, end, number.digits);
  at += number.whole_digits;
  number.has_mark = at != end && *at == decimal;
  number.decimals = number.has_mark ? scan_decimals(++at, end, number.digits) : 0;
  at += number.decimals;
  if (number.whole_digits + number.decimals == 0) return number;
  number.is_short = number.whole_digits + number.decimals <= exact_digits && (at == end || (*at | 0x20) != 'e');
  if (number.is_short) {
    number.end = at;
    number.value = decimal_value(number.digits, number.decimals);
  } else {
    const auto [after, exact] = scan_long_number(number.first, end, decimal);
    number.end = after;
    number.value = exact;
  }
  number.value *= signs[negative];
  return number;
}

/// The same for the value alone. It returns where the number ends, or null.
HYPERPLANE_INLINE const char* scan_number(const char* at, const char* end, char decimal, double& value) {
  const ScannedNumber number = scan_parts(at, end, decimal);
  value = number.value;
  return number.end;
}

/// The number that the whole text spells.
inline std::optional<double> plain_number(std::string_view text, char decimal = '.') {
  double value = 0;
  const char* const end = text.data() + text.size();
  if (text.empty() || scan_number(text.data(), end, decimal, value) != end) return std::nullopt;
  return value;
}

inline bool strip_prefix(std::string_view& text, std::initializer_list<std::string_view> prefixes) {
  for (const std::string_view prefix : prefixes) {
    if (!text.starts_with(prefix)) continue;
    text.remove_prefix(prefix.size());
    return true;
  }
  return false;
}

inline bool strip_suffix(std::string_view& text, std::initializer_list<std::string_view> suffixes) {
  for (const std::string_view suffix : suffixes) {
    if (!text.ends_with(suffix)) continue;
    text.remove_suffix(suffix.size());
    return true;
  }
  return false;
}

/// The digits without the marks between their thousands, or as they are if the marks stand elsewhere.
inline std::string ungrouped(std::string_view text, char decimal) {
  const auto digits_ahead = [](std::string_view rest) {
    return std::min(rest.find_first_not_of("0123456789"), rest.size());
  };
  const std::size_t leading = digits_ahead(text);
  if (leading == 0 || leading > 3 || text[0] == '0') return std::string(text);
  std::string digits(text.substr(0, leading));
  std::string_view rest = text.substr(leading);
  while (strip_prefix(rest, {decimal == '.' ? "," : ".", " ", "'", "\u00a0", "\u202f", "\u2019"})) {
    const std::size_t group = digits_ahead(rest);
    const bool lakhs =
        group == 2 && decimal == '.' && digits.size() <= 6 && leading < 3 && rest.substr(2).starts_with(',');
    if (group != 3 && !lakhs) return std::string(text);
    digits += rest.substr(0, group);
    rest.remove_prefix(group);
  }
  return digits += rest;
}

/// A number as a spreadsheet shows it: 1,234.5 or $12 or 45% or 7- or with a typographic minus. Accountants write a
/// negative amount as (3.2) or $(3.2), and none as $-.
inline std::optional<double> formatted_number(std::string_view text, char decimal) {
  const bool has_digits = std::any_of(text.begin(), text.end(), [](char c) { return is_digit(c); });
  if (text.size() > 64 || (!has_digits && text.find('-') == std::string_view::npos)) return std::nullopt;
  const std::initializer_list<std::string_view> currencies{"$",      "US$",    "R$",     "\u20ac", "\u00a3", "\u00a5",
                                                           "\u20b9", "\u20a9", "\u20bd", "\u20ba", "\u20aa"};
  const std::initializer_list<std::string_view> gaps{" ", "\u00a0", "\u202f"};
  const std::initializer_list<std::string_view> minuses{"-", "\u2212", "\u2013"};
  int signs = 0;
  int units = 0;
  bool negative = false;
  bool percent = false;
  // Signs and units come in either order, so they are peeled from the outside in.
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    if (text.size() > 2 && text.starts_with('(') && text.ends_with(')')) {
      text = text.substr(1, text.size() - 2);
      negative = ++signs > 0;
    } else if (strip_prefix(text, minuses) || strip_suffix(text, minuses)) {
      negative = ++signs > 0;
    } else if (strip_prefix(text, {"+"})) {
      ++signs;
    } else if (strip_prefix(text, currencies) || strip_suffix(text, currencies)) {
      ++units;
    } else if (strip_suffix(text, {"%"})) {
      percent = ++units > 0;
    } else if (units > 0 && !strip_prefix(text, gaps)) {
      strip_suffix(text, gaps);
    }
  }
  if (signs > 1 || units > 1) return std::nullopt;
  if (text.empty() && negative && units == 1 && !percent) return 0;
  const auto value = plain_number(ungrouped(text, decimal) + (percent ? "e-2" : ""), decimal);
  return value && negative ? -*value : value;
}

/// The value under either decimal mark.
inline std::optional<double> any_number(std::string_view text) {
  if (const auto value = plain_number(text)) return value;
  if (const auto value = formatted_number(text, '.')) return value;
  return formatted_number(text, ',');
}

/// How a file writes its numbers.
struct NumberStyle {
  char decimal = '.';
  bool certain = true;  ///< If not, either mark is taken as decimal, unless it could also group thousands.

  std::optional<double> read(std::string_view text) const {
    const auto value = formatted_number(text, decimal);
    if (certain) return value;
    const auto other = formatted_number(text, decimal == '.' ? ',' : '.');
    if (value && other && *value != *other) return std::nullopt;
    return value ? value : other;
  }
};

inline bool is_whole(double value) { return value == std::floor(value); }

/// Appends the shortest text that reads back as the same number. Whole numbers have no exponent.
inline void append_number(std::string& text, double value) {
  std::array<char, 32> digits{};
  char* const end = digits.data() + digits.size();
  const bool integer = std::abs(value) < 1e18 && is_whole(value);
  text.append(digits.data(), integer ? std::to_chars(digits.data(), end, static_cast<std::int64_t>(value)).ptr
                                     : std::to_chars(digits.data(), end, value).ptr);
}

inline std::string number_text(double value) {
  std::string text;
  append_number(text, value);
  return text;
}

/// The shortest text with no exponent, where that is of a length that people write.
inline std::string fixed_text(double value, char decimal) {
  if (is_whole(value)) return number_text(value);
  std::array<char, 24> digits{};
  const auto [end, error] =
      std::to_chars(digits.data(), digits.data() + digits.size(), value, std::chars_format::fixed);
  std::string text = error == std::errc() ? std::string(digits.data(), end) : number_text(value);
  std::replace(text.begin(), text.end(), '.', decimal);
  return text;
}

}  // namespace hyperplane::detail

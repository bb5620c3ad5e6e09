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

/// The general case of `scan_number`, after the sign.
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

/// Reads a finite number such as -1.5e3 from the start of the text, and returns where it ends, or null.
HYPERPLANE_INLINE const char* scan_number(const char* at, const char* end, char decimal, double& value) {
  static constexpr std::array<double, 16> powers_of_ten{1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                        1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
  static constexpr std::array<double, 2> signs{1, -1};
  if (at == end) return nullptr;
  const bool negative = *at == '-';
  at += static_cast<int>(negative) | static_cast<int>(*at == '+');
  const char* const first = at;
  std::uint64_t digits = 0;
  const std::size_t whole_digits = scan_digits(at, end, digits);
  at += whole_digits;
  const std::size_t decimals = at != end && *at == decimal ? scan_decimals(++at, end, digits) : 0;
  at += decimals;
  if (whole_digits + decimals == 0) return nullptr;
  if (FLT_EVAL_METHOD == 0 && whole_digits + decimals < powers_of_ten.size() && (at == end || (*at | 0x20) != 'e')) {
    // Both numbers are exact, so the quotient is rounded as from_chars would round it. An x87 would round it twice.
    value = static_cast<double>(static_cast<std::int64_t>(digits)) / powers_of_ten[decimals];
  } else {
    const auto [after, exact] = scan_long_number(first, end, decimal);
    at = after;
    value = exact;
  }
  value *= signs[negative];
  return at;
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
    if (digits_ahead(rest) != 3) return std::string(text);
    digits += rest.substr(0, 3);
    rest.remove_prefix(3);
  }
  return digits += rest;
}

/// A number as a spreadsheet shows it: 1,234.5 or $12 or 45% or (3.2) or 7- or with a typographic minus.
inline std::optional<double> formatted_number(std::string_view text, char decimal) {
  if (text.size() > 64 || std::none_of(text.begin(), text.end(), [](char c) { return is_digit(c); })) {
    return std::nullopt;
  }
  const std::initializer_list<std::string_view> currencies{"$", "\u20ac", "\u00a3", "\u00a5"};
  const std::initializer_list<std::string_view> gaps{" ", "\u00a0", "\u202f"};
  const std::initializer_list<std::string_view> minuses{"-", "\u2212"};
  const bool bracketed = text.starts_with('(') && text.ends_with(')');
  if (bracketed) text = text.substr(1, text.size() - 2);
  bool negative = bracketed || strip_prefix(text, minuses) || strip_suffix(text, minuses);
  if (strip_prefix(text, currencies)) strip_prefix(text, gaps);
  negative = negative || strip_prefix(text, minuses);
  const bool percent = strip_suffix(text, {"%"});
  if (percent || strip_suffix(text, currencies)) strip_suffix(text, gaps);
  if (text.starts_with('-')) return std::nullopt;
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

}  // namespace hyperplane::detail

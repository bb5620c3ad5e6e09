// One cell of a table.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <string>

#include <hyperplane/data/detail/text/missing_marks.hpp>
#include <hyperplane/data/detail/text/number_text.hpp>

namespace hyperplane {

/// Eight bytes: a finite number or, in the bits of a NaN, a word's number, the mark of a missing value, or the digits
/// of a number whose spelling its value does not tell. Whether 3.10 is an amount or a code shows only in its whole
/// column.
class Cell {
 public:
  Cell() = default;
  explicit Cell(double number) : bits_(std::bit_cast<std::uint64_t>(number)) {}
  static Cell word(int number) { return from_bits(word_tag | static_cast<std::uint64_t>(number)); }

  /// The missing value, if the text is a mark for one in any column.
  static std::optional<Cell> missing(std::string_view text) {
    if (!detail::means_missing(text)) return std::nullopt;
    const auto& marks = detail::missing_marks;
    const auto mark = std::find(marks.begin(), marks.end(), text) - marks.begin();
    return from_bits(missing_tag | static_cast<std::uint64_t>(mark));
  }

  /// Reads a number from the start of the text, and returns where it ends. It returns null if there is none, or if
  /// only a word can keep its spelling, as for 007 or 1E2.
  HYPERPLANE_INLINE static const char* scan(const char* at, const char* end, char decimal, Cell& cell) {
    const detail::ScannedNumber number = detail::scan_parts(at, end, decimal);
    if (!number.end) return nullptr;
    cell = Cell(number.value);
    const int edge_zero = static_cast<int>(*number.first == '0') & static_cast<int>(number.whole_digits != 1);
    const int last_zero = static_cast<int>(number.end[-1] <= '0') & static_cast<int>(number.has_mark);
    const int idle_sign =
        static_cast<int>(*at == '+') | (static_cast<int>(*at == '-') & static_cast<int>(number.digits == 0));
    const bool usual = (edge_zero | last_zero | idle_sign | static_cast<int>(!number.is_short) |
                        static_cast<int>(number.whole_digits == 0)) == 0;
    return usual || cell.keep_spelling(*at, number) ? number.end : nullptr;
  }

  bool is_plain_number() const { return bits_ < word_tag; }
  bool is_missing() const { return bits_ >= missing_tag; }
  bool is_word() const { return !is_plain_number() && !is_missing(); }
  int word() const { return static_cast<int>(bits_ - word_tag); }
  std::string_view missing_mark() const { return detail::missing_marks[static_cast<std::size_t>(bits_ - missing_tag)]; }
  std::uint64_t bits() const { return bits_; }

  HYPERPLANE_INLINE double plain_number() const {
    if (bits_ < digits_tag) return std::bit_cast<double>(bits_);
    const double size = detail::decimal_value(bits_ & digits_mask, decimals());
    return bits_ & minus_flag ? -size : size;
  }

  /// A plain number as it was written, unless that took both a decimal mark and an exponent, or over 13 digits.
  std::string plain_spelling(char decimal) const {
    if (bits_ < digits_tag) return detail::fixed_text(plain_number(), decimal);
    std::string text = std::to_string(bits_ & digits_mask);
    const std::size_t least = decimals() + (bits_ & bare_mark_flag ? 0 : 1);
    text.insert(0, least - std::min(least, text.size()), '0');
    if (decimals() > 0) text.insert(text.size() - decimals(), 1, decimal);
    return (bits_ & minus_flag ? "-" : bits_ & plus_flag ? "+" : "") + text;
  }

 private:
  static constexpr std::uint64_t digits_tag = 0xfff0'0000'0000'0000;
  static constexpr std::uint64_t word_tag = 0xfff8'0000'0000'0000;
  static constexpr std::uint64_t missing_tag = 0xffff'0000'0000'0000;

  // Below `digits_tag`: three flags, the count of decimals, and the digits as a whole number.
  static constexpr std::size_t most_digits = 13;
  static constexpr int digits_bits = 44;
  static constexpr std::uint64_t digits_mask = (std::uint64_t{1} << digits_bits) - 1;
  static constexpr std::uint64_t minus_flag = std::uint64_t{1} << 48;
  static constexpr std::uint64_t plus_flag = minus_flag << 1;
  static constexpr std::uint64_t bare_mark_flag = minus_flag << 2;  // as in .5

  static Cell from_bits(std::uint64_t bits) {
    Cell cell;
    cell.bits_ = bits;
    return cell;
  }

  std::size_t decimals() const { return static_cast<std::size_t>(bits_ >> digits_bits & 15); }

  /// False if the number must be a word. Long measurements are too many for that, and no codes.
  HYPERPLANE_INLINE bool keep_spelling(char sign, const detail::ScannedNumber& number) {
    if ((*number.first == '0' && number.whole_digits > 1) || (number.has_mark && number.decimals == 0)) return false;
    if (number.is_short && number.whole_digits + number.decimals <= most_digits) {
      bits_ = digits_tag | number.digits | std::uint64_t{number.decimals} << digits_bits |
              (sign == '-' ? minus_flag : 0) | (sign == '+' ? plus_flag : 0) |
              (number.whole_digits == 0 ? bare_mark_flag : 0);
      return true;
    }
    const double size = std::abs(number.value);
    if (number.has_mark) return size >= 1e6 || !detail::is_whole(size);
    return size < 0x1p53 && number.first + number.whole_digits == number.end;
  }

  std::uint64_t bits_ = missing_tag;
};

}  // namespace hyperplane

// Doubles as base64 of their little-endian bytes: exact, and several times faster to read than digits.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace hyperplane::detail {

static_assert(std::endian::native == std::endian::little, "model files hold little-endian numbers");

inline constexpr std::string_view base64_digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

constexpr std::size_t base64_size(std::size_t values) { return (sizeof(double) * values + 2) / 3 * 4; }

inline std::string to_base64(std::span<const double> values) {
  const auto bytes = std::as_bytes(values);
  std::string text(base64_size(values.size()), '=');
  for (std::size_t at = 0, out = 0; at < bytes.size(); at += 3, out += 4) {
    const std::size_t count = std::min<std::size_t>(3, bytes.size() - at);
    std::uint32_t bits = 0;
    for (std::size_t i = 0; i < count; ++i) bits |= std::to_integer<std::uint32_t>(bytes[at + i]) << (16 - 8 * i);
    for (std::size_t i = 0; i <= count; ++i) text[out + i] = base64_digits[bits >> (18 - 6 * i) & 63];
  }
  return text;
}

/// Whether the text, of `base64_size(values.size())` characters, was valid.
inline bool from_base64(std::string_view text, std::span<double> values) {
  static constexpr std::uint8_t invalid = 64;
  static constexpr auto worth = [] {
    std::array<std::uint8_t, 256> table{};
    table.fill(invalid);
    for (std::uint8_t digit = 0; digit < 64; ++digit) table[static_cast<unsigned char>(base64_digits[digit])] = digit;
    return table;
  }();
  const auto bytes = std::as_writable_bytes(values);
  std::uint32_t seen = 0;
  for (std::size_t at = 0, in = 0; at < bytes.size(); at += 3, in += 4) {
    const std::size_t count = std::min<std::size_t>(3, bytes.size() - at);
    std::uint32_t bits = 0;
    for (std::size_t i = 0; i <= count; ++i) {
      const std::uint32_t digit = worth[static_cast<unsigned char>(text[in + i])];
      seen |= digit;
      bits |= digit << (18 - 6 * i);
    }
    for (std::size_t i = 0; i < count; ++i) bytes[at + i] = static_cast<std::byte>(bits >> (16 - 8 * i));
  }
  return seen < invalid;
}

}  // namespace hyperplane::detail

// The little that the readers need to know of UTF-8: validity, and quoting a value in a message.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include <hyperplane/data/dataset.hpp>

namespace hyperplane::detail {

constexpr bool is_digit(char32_t c) { return c - U'0' < 10; }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

constexpr char ascii_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }

/// Whether a text is the given lower-case ASCII, in any case.
constexpr bool equals_lower(std::string_view text, std::string_view lower) {
  return std::equal(text.begin(), text.end(), lower.begin(), lower.end(),
                    [](char c, char wanted) { return ascii_lower(c) == wanted; });
}

/// One character. Invalid bytes have a `size` of 0.
struct Character {
  char32_t code = 0;
  std::size_t size = 0;
};

inline Character first_character(std::string_view text) {
  const auto byte = [&](std::size_t i) -> char32_t { return static_cast<unsigned char>(text[i]); };
  if (byte(0) < 0x80) return {byte(0), 1};
  const std::size_t size = byte(0) >= 0xf0 ? 4 : byte(0) >= 0xe0 ? 3 : 2;
  if (byte(0) < 0xc2 || byte(0) > 0xf4 || text.size() < size) return {};
  char32_t code = byte(0) & (0x7fU >> size);
  for (std::size_t i = 1; i < size; ++i) {
    if ((byte(i) & 0xc0) != 0x80) return {};
    code = code << 6 | (byte(i) & 0x3f);
  }
  const bool overlong = code < (size == 4 ? 0x10000U : size == 3 ? 0x800U : 0x80U);
  const bool surrogate = code >= 0xd800 && code < 0xe000;
  return overlong || surrogate || code > 0x10ffff ? Character{} : Character{code, size};
}

/// Calls `visit(code)` for each character, and with U+FFFD for each invalid byte.
template <class Visit>
void for_each_character(std::string_view text, const Visit& visit) {
  while (!text.empty()) {
    const Character character = first_character(text);
    visit(character.size > 0 ? character.code : U'\ufffd');
    text.remove_prefix(std::max<std::size_t>(character.size, 1));
  }
}

inline void append_character(std::string& text, char32_t code) {
  const int followers = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  text += static_cast<char>((followers > 0 ? 0xff80U >> followers : 0) | code >> (6 * followers));
  for (int i = followers - 1; i >= 0; --i) text += static_cast<char>(0x80 | (code >> (6 * i) & 0x3f));
}

/// How many bytes at the start are UTF-8 text. A NUL is not text: it marks UTF-16 or a binary file.
inline std::size_t valid_prefix(std::string_view text) {
  constexpr std::size_t block = 64;
  std::size_t at = 0;
  while (at < text.size()) {
    const std::size_t block_end = std::min(at + block, text.size());
    if (block_end - at == block) {
      std::uint8_t unusual = 0;
      for (std::size_t i = 0; i < block; ++i) unusual |= static_cast<std::int8_t>(text[at + i]) <= 0;
      if (!unusual) at = block_end;
    }
    while (at < block_end) {
      const Character character = first_character(text.substr(at));
      if (character.code == 0) return at;
      at += character.size;
    }
  }
  return at;
}

/// Text that cannot steer a terminal: control characters become visible escapes.
inline std::string printable(std::string_view text, std::size_t longest = std::string::npos) {
  std::string shown;
  std::size_t count = 0;
  for_each_character(text, [&](char32_t code) {
    if (count++ >= longest) return;
    if (code < 0x20 || (code >= 0x7f && code < 0xa0)) {
      shown += {'\\', 'x', "0123456789abcdef"[code >> 4], "0123456789abcdef"[code & 15]};
    } else {
      append_character(shown, code);
    }
  });
  return count > longest ? shown + "..." : shown;
}

inline std::string in_quotes(std::string_view text) { return '"' + printable(text, 60) + '"'; }

/// The first few names, for a message.
inline std::string listed(const Names& names, std::size_t most = 12) {
  std::string list;
  for (std::size_t i = 0; i < std::min(names.size(), most); ++i) list += (i > 0 ? ", " : "") + in_quotes(names[i]);
  return names.size() > most ? concat(list, " and ", names.size() - most, " more") : list;
}

/// "1 row", "2 rows".
inline std::string count_of(Index count, std::string_view noun) {
  return concat(count, ' ', noun, count == 1 ? "" : "s");
}

}  // namespace hyperplane::detail

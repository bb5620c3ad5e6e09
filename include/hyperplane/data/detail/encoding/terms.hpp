// The words and word pairs of free text. Saved vocabularies depend on these rules.
#pragma once

#include <string>
#include <string_view>

#include <hyperplane/data/detail/text/unicode.hpp>

namespace hyperplane::detail {

enum class Glyph { gap, letter, word };

/// Emoji, and the scripts that have no spaces, make a word of each character.
constexpr Glyph kind_of(char32_t lowered) {
  const auto within = [&](char32_t first, char32_t last) { return lowered >= first && lowered <= last; };
  if (lowered < 0xc0) return within(U'a', U'z') || is_digit(lowered) ? Glyph::letter : Glyph::gap;
  if (within(0x2600, 0x27bf) || within(0x3040, 0x9fff) || within(0x1f000, 0x3ffff)) return Glyph::word;
  const bool punctuation = lowered == 0xd7 || lowered == 0xf7 || within(0x2000, 0x303f) || within(0xfe00, 0xffff);
  return punctuation ? Glyph::gap : Glyph::letter;
}

/// Calls `visit(term)` for each word in lower case, and for each two neighbours with a space between them.
template <class Visit>
void for_each_term(std::string_view text, const Visit& visit) {
  std::string pair;  // the previous word, a space, and the current one
  std::size_t word_start = 0;
  const auto end_word = [&] {
    if (pair.size() == word_start) return;
    visit(std::string_view(pair).substr(word_start));
    if (word_start > 0) visit(std::string_view(pair));
    pair.erase(0, word_start) += ' ';
    word_start = pair.size();
  };
  for_each_character(text, [&](char32_t code) {
    code = lower_case(code);
    const Glyph kind = kind_of(code);
    if (kind != Glyph::letter) end_word();
    if (kind != Glyph::gap) append_character(pair, code);
    if (kind == Glyph::word) end_word();
  });
  end_word();
}

inline bool is_pair(std::string_view term) { return term.find(' ') != std::string_view::npos; }

}  // namespace hyperplane::detail

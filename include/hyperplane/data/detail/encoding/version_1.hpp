// How a model file of version 1 sees characters and cells. Its weights were fitted to terms and levels that these rules
// made, so no renaming of them could keep its predictions.
#pragma once

#include <hyperplane/data/detail/text/missing_marks.hpp>
#include <hyperplane/data/detail/text/normal_form.hpp>
#include <hyperplane/data/detail/text/number_text.hpp>

namespace hyperplane::detail::version_1 {

constexpr char32_t lower_case(char32_t c) {
  const auto within = [&](char32_t first, char32_t last) { return c >= first && c <= last; };
  if (within(0xff01, 0xff5e)) c -= 0xff01 - U'!';
  if (c < 0x80) return within(U'A', U'Z') ? c + 32 : c;
  if ((within(0xc0, 0xde) && c != 0xd7) || within(0x391, 0x3ab) || within(0x410, 0x42f)) return c + 32;
  if (within(0x400, 0x40f)) return c + 80;
  if (c == 0x130) return U'i';
  if (within(0x100, 0x137) || within(0x14a, 0x177)) return c | 1;
  if (within(0x139, 0x148) || within(0x179, 0x17e)) return c + (c & 1);
  return c;
}

constexpr Glyph glyph_of(char32_t lowered) {
  const auto within = [&](char32_t first, char32_t last) { return lowered >= first && lowered <= last; };
  if (lowered < 0xc0) return within(U'a', U'z') || is_digit(lowered) ? Glyph::letter : Glyph::gap;
  if (within(0x2600, 0x27bf) || within(0x3040, 0x9fff) || within(0x1f000, 0x3ffff)) return Glyph::symbol;
  const bool punctuation = lowered == 0xd7 || lowered == 0xf7 || within(0x2000, 0x303f) || within(0xfe00, 0xffff);
  return punctuation ? Glyph::gap : Glyph::letter;
}

/// A number counts by its value, unless it starts with 0 or is too long to be exact.
inline std::string text_of(std::string_view spelling, char decimal) {
  if (means_missing(spelling) && spelling != "<NA>" && spelling != "\\N" && spelling != "NaT") return {};
  const auto number = plain_number(spelling, decimal);
  if (!number || std::abs(*number) >= 0x1p53) return std::string(spelling);
  return spelling.size() > 1 && spelling[0] == '0' && is_digit(spelling[1]) ? std::string(spelling)
                                                                            : number_text(*number);
}

inline std::string level_key(std::string_view level) {
  constexpr std::string_view unaccented = "aaaaaa.ceeeeiiii.nooooo..uuuuy.y";  // from U+00E0; a dot has no such form
  if (const auto number = plain_number(level); number && std::abs(*number) < 0x1p53) return number_text(*number);
  std::u32string lower;
  for_each_character(level, [&](char32_t code) {
    code = lower_case(code);
    lower += code >= 0xe0 && code <= 0xff && unaccented[code - 0xe0] != '.' ? char32_t(unaccented[code - 0xe0]) : code;
  });
  return plainly_punctuated(lower);
}

}  // namespace hyperplane::detail::version_1

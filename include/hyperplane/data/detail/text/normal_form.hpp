// One form for all the ways to write a text: its case folded and its accents composed, as chapter 3 of the Unicode
// Standard defines them. Saved vocabularies and levels depend on these rules.
#pragma once

#include <algorithm>
#include <iterator>
#include <string>
#include <string_view>

#include <hyperplane/data/detail/text/unicode.hpp>
#include <hyperplane/data/detail/text/unicode_tables.hpp>

namespace hyperplane::detail {

/// What a character does in a word.
enum class Glyph {
  gap,
  letter,    ///< Or a digit.
  mark,      ///< An accent or a vowel sign, which belongs to the character before it.
  unspaced,  ///< A letter of a script that has no spaces between words.
  symbol,    ///< An emoji: a word of its own.
  invisible
};

inline std::uint32_t properties_of(char32_t code) {
  const auto& runs = unicode_tables::properties;
  return std::upper_bound(std::begin(runs), std::end(runs), static_cast<std::uint32_t>(code) << 11 | 0x7ff)[-1];
}

inline Glyph glyph_of(char32_t code) {
  if (code < 0x80) return (code | 0x20) - U'a' < 26 || is_digit(code) ? Glyph::letter : Glyph::gap;
  return static_cast<Glyph>(properties_of(code) & 7);
}

inline std::uint32_t combining_class(char32_t code) { return code < 0x300 ? 0 : properties_of(code) >> 3 & 0xff; }

enum class LetterCase { kept, folded };

namespace normal_form {

/// The last entry that starts at or before the character, or else the first.
template <class Entry, std::size_t Size>
const Entry& entry_for(const Entry (&table)[Size], char32_t code) {
  return std::partition_point(table + 1, table + Size, [&](const Entry& entry) { return entry.code <= code; })[-1];
}

template <std::size_t Size>
char32_t shifted(const unicode_tables::Shift (&table)[Size], char32_t code) {
  const auto& run = entry_for(table, code);
  const bool covered = code >= run.code && code <= run.last && (code - run.code) % run.step == 0;
  return covered ? run.image + (code - run.code) : code;
}

inline void append_decomposed(std::u32string& text, char32_t code) {
  if (code < 0x80) return text.push_back(code);
  if (const char32_t usual = shifted(unicode_tables::lookalikes, code); usual != code) {
    return append_decomposed(text, usual);
  }
  if (const auto& pair = entry_for(unicode_tables::pairs, code); pair.code == code) {
    append_decomposed(text, pair.first);
    append_decomposed(text, pair.second);
  } else if (glyph_of(code) != Glyph::invisible) {
    text += code;
  }
}

/// Turkish has a dotted and a dotless i in both cases. Only if all four are one does a word match its capitals.
inline void append_folded(std::u32string& text, char32_t code) {
  if (code == 0x307 && text.ends_with(U'i')) return;
  if (const auto& several = entry_for(unicode_tables::long_folds, code); several.code == code) {
    for (const char32_t part : {several.first, several.second, several.third}) {
      if (part != 0) append_decomposed(text, part);
    }
  } else {
    append_decomposed(text, code == 0x131 ? U'i' : shifted(unicode_tables::folds, code));
  }
}

inline void sort_marks(std::u32string& text) {
  const auto is_mark = [](char32_t code) { return combining_class(code) > 0; };
  for (auto run = text.begin(); (run = std::find_if(run, text.end(), is_mark)) != text.end();) {
    const auto after = std::find_if_not(run, text.end(), is_mark);
    if (after - run > 1) {
      std::stable_sort(run, after, [](char32_t a, char32_t b) { return combining_class(a) < combining_class(b); });
    }
    run = after;
  }
}

/// The character that two make together, or 0. Korean syllables follow from arithmetic.
inline char32_t composite(char32_t first, char32_t second) {
  if (second < 0x300) return 0;
  if (first - 0x1100 < 19 && second - 0x1161 < 21) return 0xac00 + ((first - 0x1100) * 21 + second - 0x1161) * 28;
  if (first - 0xac00 < 11'172 && (first - 0xac00) % 28 == 0 && second - 0x11a8 < 27) return first + second - 0x11a7;
  using unicode_tables::composable, unicode_tables::pairs;
  const auto* const found = std::partition_point(std::begin(composable), std::end(composable) - 1, [&](std::size_t i) {
    return pairs[i].first < first || (pairs[i].first == first && pairs[i].second < second);
  });
  return pairs[*found].first == first && pairs[*found].second == second ? pairs[*found].code : 0;
}

inline std::u32string composed(const std::u32string& parts) {
  std::u32string text;
  std::size_t base = std::u32string::npos;
  for (const char32_t code : parts) {
    const std::uint32_t rank = combining_class(code);
    const bool reaches_base = base < text.size() && (base + 1 == text.size() || combining_class(text.back()) < rank);
    if (const char32_t both = reaches_base ? composite(text[base], code) : 0) {
      text[base] = both;
    } else {
      if (rank == 0) base = text.size();
      text += code;
    }
  }
  return text;
}

inline std::u32string decomposed(std::string_view text, LetterCase letter_case) {
  std::u32string parts;
  for_each_character(text, [&](char32_t code) { append_decomposed(parts, code); });
  sort_marks(parts);
  if (letter_case == LetterCase::kept) return parts;
  std::u32string folded;
  for (const char32_t code : parts) append_folded(folded, code);
  return folded;
}

}  // namespace normal_form

inline bool is_ascii(std::string_view text) {
  return std::all_of(text.begin(), text.end(), [](char c) { return static_cast<unsigned char>(c) < 0x80; });
}

/// Normalization form C, without invisible characters, and with plain letters for full-width and styled ones.
inline std::string normalized(std::string_view text, LetterCase letter_case) {
  std::string normal;
  if (is_ascii(text)) {
    normal = text;
    if (letter_case == LetterCase::folded) std::transform(text.begin(), text.end(), normal.begin(), ascii_lower);
  } else {
    for (const char32_t code : normal_form::composed(normal_form::decomposed(text, letter_case))) {
      append_character(normal, code);
    }
  }
  return normal;
}

/// Without a trailing dot, loose accents, or differences between kinds of gap, dash and apostrophe.
inline std::string plainly_punctuated(std::u32string_view text) {
  std::string simple;
  for (char32_t code : text) {
    if (code == U'_' || code == 0xa0 || code < U' ') code = U' ';
    if (code >= 0x2010 && code <= 0x2015) code = U'-';
    if (code == 0x2019) code = U'\'';
    const bool accent = code >= 0x300 && code < 0x370;
    const bool needless_gap = code == U' ' && (simple.empty() || simple.back() == ' ');
    if (!accent && !needless_gap) append_character(simple, code);
  }
  while (!simple.empty() && (simple.back() == '.' || simple.back() == ' ')) simple.pop_back();
  return simple;
}

/// What is left of a name or a value without its case, accents, trailing dot and kind of gap between words.
inline std::string simplified(std::string_view text) {
  if (!is_ascii(text)) return plainly_punctuated(normal_form::decomposed(text, LetterCase::folded));
  std::u32string lower(text.size(), 0);
  std::transform(text.begin(), text.end(), lower.begin(), [](char c) { return static_cast<char32_t>(ascii_lower(c)); });
  return plainly_punctuated(lower);
}

}  // namespace hyperplane::detail

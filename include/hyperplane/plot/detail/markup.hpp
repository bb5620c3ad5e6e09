// Users' text on its way into a figure or a page.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include <hyperplane/evaluation/detail/text.hpp>

namespace hyperplane::detail {

/// Text that stays text in XML and HTML, in an element or in a quoted attribute.
inline std::string escaped(std::string_view text) {
  std::string markup;
  for_each_character(text, [&](char32_t code) {
    if (std::u32string_view(U"<>&\"'").find(code) != std::u32string_view::npos) {
      markup += "&#" + std::to_string(static_cast<int>(code)) + ';';
    } else {
      // XML and HTML cannot hold control characters, nor the code points that Unicode leaves unassigned for good.
      const bool control = code < 0x20 || (code >= 0x7f && code < 0xa0);
      const bool noncharacter = (code & 0xfffe) == 0xfffe || (code >= 0xfdd0 && code < 0xfdf0);
      append_character(markup, control ? U' ' : noncharacter ? U'\ufffd' : code);
    }
  });
  return markup;
}

/// An element whose content is text.
inline std::string element(const std::string& tag, std::string_view text) {
  return '<' + tag + '>' + escaped(text) + "</" + tag + '>';
}

/// A generous guess at the width of text in a sans-serif font, since only the viewer knows the font.
inline double text_width(std::string_view text, double font_size) {
  double ems = 0;
  for (const char byte : text) {
    if (!starts_character(byte)) continue;
    const auto among = [byte](std::string_view letters) { return letters.find(byte) != std::string_view::npos; };
    const bool wide = among("mwMW%@") || static_cast<unsigned char>(byte) >= 0xE0;
    ems += wide ? 1 : among("ijlft.,:;'|!()- ") ? 0.36 : byte >= 'A' && byte <= 'Z' ? 0.74 : 0.6;
  }
  return ems * font_size;
}

/// Cuts from the middle, because names such as `country=Peru` and `country=Poland` differ at their ends.
inline std::string shortened(std::string_view text, std::size_t most_bytes = 32) {
  if (text.size() <= most_bytes) return std::string(text);
  std::size_t head = most_bytes / 2 - 1;
  std::size_t tail = text.size() - head;
  while (head > 0 && !starts_character(text[head])) --head;
  while (tail < text.size() && !starts_character(text[tail])) ++tail;
  return std::string(text.substr(0, head)) + "\xE2\x80\xA6" + std::string(text.substr(tail));
}

/// The width of the widest name, once shortened.
inline double widest(const Names& names, double font_size) {
  double width = 0;
  for (const std::string& name : names) width = std::max(width, text_width(shortened(name), font_size));
  return width;
}

inline std::string percent(double share) { return with_decimals(100 * share, 1) + '%'; }

}  // namespace hyperplane::detail

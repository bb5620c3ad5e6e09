// The colours, symbols and dashes that tell classes apart, and the key to them.
#pragma once

#include <array>
#include <string>
#include <vector>

#include <hyperplane/plot/detail/canvas.hpp>

namespace hyperplane::detail {

/// Okabe and Ito's colours for colour-blind readers, less the yellow, which white paper swallows.
inline constexpr std::array<const char*, 7> colours{"#0072B2", "#E69F00", "#009E73", "#CC79A7",
                                                    "#56B4E9", "#D55E00", "#333333"};

/// Colour is never the only difference between neighbours: shape and dashes change with it.
struct Look {
  const char* colour;
  const char* symbol;
  const char* dashes;

  Pen pen() const { return {colour, 2, dashes}; }
};

/// The counts of colours and of symbols share no factor, so the first 35 looks all differ.
inline Look look(Index series) {
  constexpr std::array<const char*, 5> symbols{"m-3.4 0a3.4 3.4 0 1 0 0-.01z", "m0-4.4l4.2 7.2h-8.4z", "m-3-3h6v6h-6z",
                                               "m0 4.4l4.2-7.2h-8.4z", "m0-4.4l4 4.4-4 4.4-4-4.4z"};
  constexpr std::array<const char*, 4> dashes{"none", "7 3", "2 2", "8 3 2 3"};
  const std::size_t i = to_size(series);
  return {colours[i % colours.size()], symbols[i % symbols.size()], dashes[i % dashes.size()]};
}

/// For what a figure has too many of to name.
inline constexpr Look background_look{pale_ink, "m-2 0a2 2 0 1 0 0-.01z", "none"};

struct LegendEntry {
  std::string name;
  Look look;
  std::string value{};
};

enum class LegendKey { symbol, line };

/// Lists the entries to the right of `beside`, in as many columns as its height asks for.
inline void draw_legend(Canvas& canvas, const Box& beside, const std::vector<LegendEntry>& entries, LegendKey key) {
  constexpr double spacing = 18;
  if (entries.empty()) return;
  const Index count = std::ssize(entries);
  const Index per_column = ceil_div(count, ceil_div(count, static_cast<Index>(beside.height / spacing)));
  const double key_width = key == LegendKey::line ? 26 : 8;
  double left = beside.right() + margin;
  double next_left = left;
  for (Index i = 0; i < count; ++i) {
    if (i % per_column == 0) left = next_left;
    const LegendEntry& entry = entries[to_size(i)];
    const double y = beside.top + spacing * (to_double(i % per_column) + 0.5);
    if (key == LegendKey::line) {
      canvas.line({{left, y}, {left + key_width, y}}, entry.look.pen());
    } else {
      canvas.symbol({left + key_width / 2, y}, entry.look.symbol, {entry.look.colour});
    }
    const std::string words = shortened(entry.name) + entry.value;
    canvas.text({left + key_width + 6, y}, words);
    next_left = std::max(next_left, left + key_width + 6 + text_width(words, font_size) + margin);
  }
}

}  // namespace hyperplane::detail

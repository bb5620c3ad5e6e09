// The confusion matrix as shaded squares.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include <hyperplane/evaluation/confusion.hpp>
#include <hyperplane/plot/detail/largest.hpp>
#include <hyperplane/plot/detail/legend.hpp>

namespace hyperplane {
namespace detail {

inline std::vector<Index> most_confused_classes(const ConfusionMatrix& confusion, Index count) {
  std::vector<double> errors(to_size(confusion.size()));
  for (Index k = 0; k < confusion.size(); ++k) errors[to_size(k)] = confusion.support(k) - confusion.counts()(k, k);
  return largest_in_order(errors, count);
}

/// At most five characters, to fit a square.
inline std::string brief_count(double count) {
  if (count >= 1e9) return with_digits(count, 1);
  if (count >= 999'500) return with_digits(count / 1e6, 3) + 'M';
  if (count >= 99'999.5) return with_digits(count / 1e3, 3) + 'k';
  return count >= 100 ? with_decimals(count, 0) : with_digits(count, count >= 1 ? 3 : 1);
}

inline void draw_count(Canvas& canvas, const Box& square, double count, double share, bool right) {
  constexpr double faintest = 0.08;  // Keeps a rare error visible.
  if (count == 0) return;
  canvas.polygon(square.corners(), {right ? colours[0] : colours[5], faintest + (1 - faintest) * share});
  const std::string words = brief_count(count);
  const double size = std::min({14.0, 0.42 * square.height, (square.width - 2) / text_width(words, 1)});
  canvas.text(square.middle(), words, {Anchor::middle, size, share > 0.7 ? "white" : ink});
}

}  // namespace detail

/// Of more than 30 classes it shows the 30 with the most errors.
inline Figure confusion_plot(const ConfusionMatrix& confusion, const Captions& captions = {}) {
  using namespace detail;
  const std::vector<Index> shown = most_confused_classes(confusion, 30);
  const bool partial = std::ssize(shown) < confusion.size();
  Names names;
  for (const Index k : shown) names.push_back(name_of(captions.class_names, confusion.classes()[to_size(k)]));
  if (partial) names.emplace_back("(all others)");

  const double side = std::clamp(300 / to_double(std::ssize(shown)), 27.0, 110.0);
  const double name_width = widest(names, font_size);
  const bool slanted = name_width > side - 4;
  const Box grid{margin + 28 + name_width, below_title + 24 + (slanted ? 0.87 * name_width + 8 : 16),
                 side * to_double(std::ssize(names)), side * to_double(std::ssize(shown))};
  const auto square = [&](std::size_t row, std::size_t column) {
    return Box{grid.left + side * static_cast<double>(column), grid.top + side * static_cast<double>(row), side, side};
  };

  Canvas canvas;
  canvas.text({grid.middle().x, below_title + 6}, "predicted class", {.anchor = Anchor::middle, .colour = faint_ink});
  canvas.text({margin + 6, grid.middle().y}, "true class", {Anchor::middle, font_size, faint_ink, false, 90});
  for (std::size_t column = 0; column < names.size(); ++column) {
    const Box top = square(0, column);
    canvas.polygon(Box{top.left, top.top, side, grid.height}.corners(), {}, {"#EEE"});
    canvas.text({top.middle().x, grid.top - 10}, shortened(names[column]),
                slanted ? Lettering{.degrees = 60} : Lettering{Anchor::middle});
  }
  for (std::size_t row = 0; row < shown.size(); ++row) {
    const Box first = square(row, 0);
    canvas.polygon(Box{first.left, first.top, grid.width, side}.corners(), {}, {"#EEE"});
    canvas.text({grid.left - 7, first.middle().y}, shortened(names[row]), {Anchor::end});
    std::vector<double> counts(names.size());
    for (Index k = 0; k < confusion.size(); ++k) {
      const auto column = std::find(shown.begin(), shown.end(), k) - shown.begin();
      counts[to_size(column)] += confusion.counts()(shown[row], k);
    }
    for (std::size_t column = 0; column < counts.size(); ++column) {
      draw_count(canvas, square(row, column), counts[column], counts[column] / confusion.support(shown[row]),
                 row == column);
    }
  }
  Names notes{"The shade is the share of the true class. Blue is right and orange is wrong."};
  if (partial) {
    notes.push_back(concat("The ", shown.size(), " of ", confusion.size(), " classes with the most errors."));
  }
  return canvas.finish(captions.title_or("Confusion matrix"), notes);
}

}  // namespace hyperplane

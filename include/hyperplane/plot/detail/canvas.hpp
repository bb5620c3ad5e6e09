// The few SVG shapes that figures are made of, in pixels from the top left.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <string>
#include <string_view>
#include <vector>

#include <hyperplane/plot/detail/markup.hpp>
#include <hyperplane/plot/figure.hpp>

namespace hyperplane::detail {

struct Position {
  double x = 0;
  double y = 0;
};

using Path = std::vector<Position>;

struct Box {
  double left = 0;
  double top = 0;
  double width = 0;
  double height = 0;

  double right() const { return left + width; }
  double bottom() const { return top + height; }
  Position middle() const { return {left + width / 2, top + height / 2}; }
  Path corners() const { return {{left, top}, {right(), top}, {right(), bottom()}, {left, bottom()}}; }
  bool holds(Position point) const {
    return point.x >= left && point.x <= right() && point.y >= top && point.y <= bottom();
  }
  bool overlaps(const Box& other) const {
    return left < other.right() && other.left < right() && top < other.bottom() && other.top < bottom();
  }
};

inline constexpr const char* ink = "#222";
inline constexpr const char* faint_ink = "#666";
inline constexpr const char* pale_ink = "#BBB";
inline constexpr double font_size = 12;
inline constexpr double margin = 16;
inline constexpr double below_title = 48;

struct Pen {
  const char* colour = ink;
  double width = 1;
  const char* dashes = "none";
};

inline constexpr Pen no_outline{"none"};
inline constexpr Pen guide_pen{faint_ink, 1, "4 4"};

struct Fill {
  const char* colour = "none";
  double opacity = 1;
};

enum class Anchor { start, middle, end };

struct Lettering {
  Anchor anchor = Anchor::start;
  double size = font_size;
  const char* colour = ink;
  bool bold = false;
  int degrees = 0;  // Anticlockwise.
};

/// Grows to the right and down to hold what is drawn on it.
class Canvas {
 public:
  void line(const Path& points, const Pen& pen) { shape(trace(points), {}, pen); }

  void polygon(const Path& corners, const Fill& fill, const Pen& pen = no_outline) {
    shape(trace(corners) + 'z', fill, pen);
  }

  /// `outline` is path data relative to `centre`.
  void symbol(Position centre, std::string_view outline, const Fill& fill, const Pen& pen = no_outline) {
    shape(trace({centre}).append(outline), fill, pen);
  }

  /// `at` is halfway up the letters.
  void text(Position at, std::string_view words, const Lettering& style = {}) {
    const auto anchor = static_cast<std::size_t>(style.anchor);
    constexpr const char* anchor_names[] = {"start", "middle", "end"};
    elements_ += "<text transform='translate(" + coordinates(at) + ") rotate(" + std::to_string(-style.degrees) +
                 ")' dy='.35em' font-size='" + with_digits(style.size, 3) + "' text-anchor='" + anchor_names[anchor] +
                 "' fill='" + style.colour + (style.bold ? "' font-weight='bold'>" : "'>") + escaped(words) +
                 "</text>\n";
    const double ahead = text_width(words, style.size) * (1 - static_cast<double>(anchor) / 2);
    const double radians = style.degrees * std::numbers::pi / 180;
    reach({at.x + ahead * std::cos(radians), at.y + style.size / 2});
  }

  /// Puts the title above the drawing and the notes below it.
  Figure finish(const std::string& title, const Names& notes = {}) {
    text({margin, 22}, shortened(title, 90), {.size = 16, .bold = true});
    for (const std::string& note : notes) text({margin, extent_.y + 13}, note, {.size = 11, .colour = faint_ink});
    return {title, std::ceil(extent_.x + margin), std::ceil(extent_.y + margin), elements_};
  }

 private:
  static std::string coordinates(Position point) { return with_decimals(point.x, 1) + ' ' + with_decimals(point.y, 1); }

  void reach(Position point) { extent_ = {std::max(extent_.x, point.x), std::max(extent_.y, point.y)}; }

  std::string trace(const Path& points) {
    std::string data;
    for (const Position point : points) {
      data += (data.empty() ? 'M' : ' ') + coordinates(point);
      reach(point);
    }
    return data;
  }

  void shape(const std::string& data, const Fill& fill, const Pen& pen) {
    elements_ += "<path d='" + data + "' fill='" + fill.colour;
    if (fill.opacity < 1) elements_ += "' fill-opacity='" + with_decimals(fill.opacity, 2);
    if (std::string_view(pen.colour) != no_outline.colour) {
      elements_ += std::string("' stroke='") + pen.colour + "' stroke-width='" + with_digits(pen.width, 2) +
                   "' stroke-linejoin='round' stroke-dasharray='" + pen.dashes;
    }
    elements_ += "'/>\n";
  }

  std::string elements_;
  Position extent_;
};

}  // namespace hyperplane::detail

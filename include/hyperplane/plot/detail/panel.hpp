// A pair of axes: from the data's units to pixels, with round ticks.
#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include <hyperplane/core/detail/finite.hpp>
#include <hyperplane/core/vector_view.hpp>
#include <hyperplane/plot/detail/canvas.hpp>

namespace hyperplane::detail {

inline void check_drawable(const NumbersView& values, const std::string& what) {
  constexpr double largest = 1e300;  // Leaves room for the margins of an axis.
  if (values.empty()) fail("there is nothing to plot for \"", what, "\"; give at least one value");
  for (Index i = 0; i < values.size(); ++i) {
    if (!is_finite(values[i]) || std::abs(values[i]) > largest) {
      fail("value ", i, " of \"", what, "\" is ", values[i], "; a figure takes finite numbers up to ", largest);
    }
  }
}

enum class Spacing { linear, whole_numbers, logarithmic };

struct Ticks {
  std::vector<double> shares;  // Of the axis's length.
  Names labels;
};

class Axis {
 public:
  /// Runs from the least to the greatest of the values, and `slack` of that span further at each end.
  Axis(std::string label, const NumbersView& values, Spacing spacing = Spacing::linear, double slack = 0.04)
      : label_(std::move(label)), spacing_(spacing) {
    check_drawable(values, label_);
    const auto [least, most] = std::minmax_element(values.begin(), values.end());
    if (*least <= 0 && spacing == Spacing::logarithmic) spacing_ = Spacing::linear;
    low_ = stretched(*least);
    high_ = stretched(*most);
    const double size = std::max(std::abs(low_), std::abs(high_));
    const bool flat = high_ - low_ <= 1e-12 * size + 1e-300;
    const double padding = flat ? std::max(1.0, size / 10) : slack * (high_ - low_);
    low_ -= padding;
    high_ += padding;
  }

  const std::string& label() const { return label_; }

  /// 0 at the low end and 1 at the high one.
  double share(double value) const { return (stretched(value) - low_) / (high_ - low_); }
  double value(double share) const {
    const double place = low_ + share * (high_ - low_);
    return spacing_ == Spacing::logarithmic ? std::pow(10, place) : place;
  }

  /// As many as have room along so many pixels.
  Ticks ticks(double length, bool side_by_side) const {
    const bool decades = spacing_ == Spacing::logarithmic && high_ - low_ >= 1;
    Ticks crowded;
    for (double most = std::floor(length / 44); most > 1; --most) {
      Ticks found = decades ? decade_ticks(most) : even_ticks(most);
      if (found.shares.size() < 2 && !crowded.shares.empty()) break;
      double gap = length;
      for (std::size_t i = 1; i < found.shares.size(); ++i) {
        gap = std::min(gap, length * (found.shares[i] - found.shares[i - 1]));
      }
      if (gap > 10 + (side_by_side ? widest(found.labels, font_size) : font_size)) return found;
      crowded = std::move(found);
    }
    return {{crowded.shares.front(), crowded.shares.back()}, {crowded.labels.front(), crowded.labels.back()}};
  }

 private:
  double stretched(double value) const { return spacing_ == Spacing::logarithmic ? std::log10(value) : value; }

  /// The least of 1, 2 or 5 times a power of ten that is at least `size`.
  static double round_step(double size) {
    const double power = std::pow(10, std::floor(std::log10(size)));
    return power * (size <= power ? 1 : size <= 2 * power ? 2 : size <= 5 * power ? 5 : 10);
  }

  Ticks even_ticks(double most) const {
    const double step =
        std::max(spacing_ == Spacing::whole_numbers ? 1.0 : 0.0, round_step((value(1) - value(0)) / most));
    const double size = std::max(std::abs(value(0)), std::abs(value(1)));
    const bool plain = step >= 1e-4 && size < 1e7;
    const int decimals = std::max(0, -static_cast<int>(std::floor(std::log10(step) + 1e-9)));
    const int digits = 2 + static_cast<int>(std::log10(size / step));
    Ticks found;
    for (auto i = static_cast<Index>(std::ceil(value(0) / step)); to_double(i) <= value(1) / step + 1e-9; ++i) {
      const double tick = to_double(i) * step;
      found.shares.push_back(share(tick));
      found.labels.push_back(plain ? with_decimals(tick, decimals) : with_digits(tick, digits));
    }
    return found;
  }

  /// Powers of ten, with their doubles and fivefolds if there is room.
  Ticks decade_ticks(double most) const {
    const double step = std::max(1.0, round_step((high_ - low_) / most));
    Ticks found;
    for (auto i = static_cast<Index>(std::floor(low_ / step)); to_double(i) * step <= high_; ++i) {
      for (const double factor : {1, 2, 5}) {
        const double tick = factor * std::pow(10, to_double(i) * step);
        if (share(tick) < 0 || share(tick) > 1 || (factor > 1 && 3 * (high_ - low_) > most)) continue;
        found.shares.push_back(share(tick));
        found.labels.push_back(with_digits(tick, 5));
      }
    }
    return found;
  }

  std::string label_;
  Spacing spacing_;
  double low_ = 0;
  double high_ = 0;
};

inline Axis share_axis(const std::string& label, double end = 1) { return {label, {0.0, end}, Spacing::linear, 0.02}; }

inline constexpr Pen grid_pen{"#E8E8E8"};

/// Draws the grid lines, ticks and label of an axis along the bottom of a box.
inline void draw_bottom_axis(Canvas& canvas, const Box& box, const Axis& axis) {
  const Ticks ticks = axis.ticks(box.width, true);
  for (std::size_t i = 0; i < ticks.labels.size(); ++i) {
    const double x = box.left + ticks.shares[i] * box.width;
    canvas.line({{x, box.top}, {x, box.bottom() + 4}}, grid_pen);
    canvas.text({x, box.bottom() + 14}, ticks.labels[i], {.anchor = Anchor::middle, .colour = faint_ink});
  }
  canvas.text({box.middle().x, box.bottom() + 34}, shortened(axis.label(), 70), {Anchor::middle});
  canvas.polygon(box.corners(), {}, {pale_ink});
}

/// The area between two axes.
class Panel {
 public:
  /// Draws the axes. `place` gives the size of the area, and the left edge of the labels beside it.
  Panel(Canvas& canvas, const Box& place, Axis x, Axis y) : box_(place), x_(std::move(x)), y_(std::move(y)) {
    const Ticks ticks = y_.ticks(box_.height, false);
    box_.left += 28 + widest(ticks.labels, font_size);
    for (std::size_t i = 0; i < ticks.labels.size(); ++i) {
      const double height = box_.bottom() - ticks.shares[i] * box_.height;
      canvas.line({{box_.left - 4, height}, {box_.right(), height}}, grid_pen);
      canvas.text({box_.left - 7, height}, ticks.labels[i], {.anchor = Anchor::end, .colour = faint_ink});
    }
    canvas.text({place.left + font_size / 2, box_.middle().y}, shortened(y_.label(), 50),
                {.anchor = Anchor::middle, .degrees = 90});
    draw_bottom_axis(canvas, box_, x_);
  }

  const Box& box() const { return box_; }

  Position pixel(Position value) const {
    return {box_.left + x_.share(value.x) * box_.width, box_.bottom() - y_.share(value.y) * box_.height};
  }
  Position value(Position pixel) const {
    return {x_.value((pixel.x - box_.left) / box_.width), y_.value((box_.bottom() - pixel.y) / box_.height)};
  }

 private:
  Box box_;
  Axis x_;
  Axis y_;
};

inline constexpr Box usual_place{margin, below_title, 380, 320};

}  // namespace hyperplane::detail

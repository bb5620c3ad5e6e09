// The features that let a linear model draw a curve through a column's knots.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <hyperplane/core/types.hpp>

namespace hyperplane {

enum class Trend { any, rising, falling };

namespace detail {

constexpr const char* name_of(Trend trend) {
  return trend == Trend::any ? "any" : trend == Trend::rising ? "rising" : "falling";
}

}  // namespace detail

/// A linear spline with n segments has n features, beside the column's straight line. Their scale makes an L2 penalty
/// of 1 a random walk over the knots, whose n steps add up to a spread of `bend`:
///   |w|^2 = n / bend^2 * sum over segments of rise^2
/// With a trend, each feature is the ramp of one segment, so that a bound on its weight is a bound on that slope.
/// Without one they are the hats of repeated bisection, as in Lévy's construction of Brownian motion. Those have the
/// same curves and the same penalty, and only about log2(n) of them are not 0 in a row.
struct Spline {
  std::vector<double> knots{};  ///< Ascending. The curve is flat beyond the first and the last.
  Index origin = 0;             ///< The knot nearest to the median, from which ramps and scores are measured.
  double bend = 1;
  Trend trend = Trend::any;

  Index segments() const { return std::ssize(knots) - 1; }

  /// The straight line is all that one segment needs.
  Index features() const { return segments() > 1 ? segments() : 0; }

  double bound(double value) const { return std::clamp(value, knots.front(), knots.back()); }

  /// k at knot k, and linear in between.
  double position(double value) const {
    if (value >= knots.back()) return detail::to_double(segments());
    if (value <= knots.front()) return 0;
    const auto above = std::upper_bound(knots.begin(), knots.end(), value);
    return detail::to_double(above - knots.begin() - 1) + (value - above[-1]) / (*above - above[-1]);
  }

  /// Calls `emit(feature, value)` for the features that are not 0 at a position, in ascending order.
  template <class Emit>
  void for_each_feature(double position, const Emit& emit) const {
    if (features() == 0) return;
    const double step = bend / std::sqrt(detail::to_double(segments()));
    if (trend != Trend::any) return for_each_ramp(position, step, emit);
    if (position > 0) emit(0, bend * position / detail::to_double(segments()));
    for_each_hat(0, segments(), position, step, emit);
  }

  /// The sum of the features at each knot, under these weights.
  std::vector<double> heights(const double* weights) const {
    std::vector<double> sums(knots.size());
    for (std::size_t k = 0; k < sums.size(); ++k) {
      for_each_feature(static_cast<double>(k),
                       [&](Index feature, double value) { sums[k] += weights[feature] * value; });
    }
    return sums;
  }

 private:
  /// Only the segments between the origin and the position count, which keeps rows short.
  template <class Emit>
  void for_each_ramp(double position, double step, const Emit& emit) const {
    const double start = detail::to_double(origin);
    for (auto k = static_cast<Index>(std::min(position, start)); detail::to_double(k) < std::max(position, start);
         ++k) {
      emit(k, step * (std::clamp(position - detail::to_double(k), 0.0, 1.0) - (k < origin)));
    }
  }

  /// Feature k is the hat that peaks at knot k. It is as high as the spread there of a walk that is tied at its feet.
  template <class Emit>
  void for_each_hat(Index low, Index high, double position, double step, const Emit& emit) const {
    const double from_low = position - detail::to_double(low);
    const double to_high = detail::to_double(high) - position;
    if (high - low < 2 || from_low <= 0 || to_high <= 0) return;
    const Index peak = (low + high) / 2;
    const double left = detail::to_double(peak - low);
    const double right = detail::to_double(high - peak);
    for_each_hat(low, peak, position, step, emit);
    emit(peak, step * std::sqrt(left * right / (left + right)) * std::min(from_low / left, to_high / right));
    for_each_hat(peak, high, position, step, emit);
  }
};

}  // namespace hyperplane

// Finds a step along a direction of descent. Each trial costs a pass, so the first is usually the only one.
#pragma once

#include <algorithm>
#include <cmath>

#include <hyperplane/solvers/objective.hpp>

namespace hyperplane::detail {

struct Step {
  /// 0 if no step helped.
  double length = 0;
  /// Where the minimum along the line probably is, as judged from the slopes.
  double best_length = 0;
};

/// Leaves the last trial, `from + length * direction`, in `to`. `slope(point)` is the derivative along the direction,
/// and `start_slope` is negative.
template <class Slope>
Step search_line(Objective& objective, const Point& from, const Parameters& direction, double start_slope,
                 double length, const Slope& slope, Point& to) {
  for (int trial = 0; trial < 30; ++trial) {
    to.parameters = from.parameters;
    add_scaled(length, direction, to.parameters);
    objective.evaluate(to);
    const double end_slope = slope(to);
    if (!is_finite(to.value) || !is_finite(end_slope)) {
      length *= 1e-6;
      continue;
    }
    const double rise = to.value - from.value;
    // Near the optimum the decrease drowns in rounding errors, but the slope does not.
    const bool flattened = std::abs(rise) <= 1e-10 * from.value && end_slope <= -0.5 * start_slope;
    if (rise <= 1e-3 * length * start_slope || flattened) {
      return {length, length / std::max(1 - end_slope / start_slope, 0.1)};
    }
    if (-start_slope * length < 1e-17 * from.value) break;
    // Log-loss is a parabola near its minimum and two straight lines far from it: take the nearer of both guesses.
    const double vertex = -start_slope * length / (2 * (rise - start_slope * length));
    const double kink = (end_slope - rise / length) / (end_slope - start_slope);
    length *= std::clamp(kink > 0 && kink < vertex ? kink : vertex, 0.01, 0.6);
  }
  return {};
}

}  // namespace hyperplane::detail

// Finds a step along a direction of descent. Each trial costs a pass, so the first is usually the only one.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include <hyperplane/solvers/detail/objective.hpp>

namespace hyperplane::detail {

struct Step {
  /// 0 if no step helped.
  double length = 0;
  /// Where the minimum along the line probably is, as judged from the slopes.
  double best_length = 0;

  /// Whether the objective behaved much as the quadratic model said it would.
  bool as_predicted() const { return length >= 0.3 && best_length <= 2.5 * length; }
};

/// A point on the line, with its value relative to the start.
struct Trial {
  double length;
  double rise;
  double slope;
};

/// The next length to try between one that is too short and one that is too long. Log-loss is a parabola near its
/// minimum, but far from it two straight lines, which meet where their tangents do.
inline double interpolate(const Trial& low, const Trial& high) {
  const double width = high.length - low.length;
  if (!is_finite(high.rise) || !is_finite(high.slope)) return low.length + 1e-4 * width;
  const double secant = (high.rise - low.rise) / width;
  const double vertex = -low.slope / (2 * (secant - low.slope));
  const double kink = (high.slope - secant) / (high.slope - low.slope);
  const bool parabola = vertex > 0.25 || (low.length == 0 && std::abs(kink - 0.5) < 0.12);
  const double guess = parabola ? std::min(vertex, kink) : 0.7 * kink;
  return low.length + width * (is_finite(guess) ? std::clamp(guess, 1e-3, 0.7) : 0.5);
}

/// Leaves the accepted trial, `from + length * direction`, in `to`. `slope(point)` is the derivative along the
/// direction, and `start_slope` is negative. A step that was shortened must flatten the slope: one that stops short of
/// where more rows begin to bend the objective would teach the next step nothing.
template <class Slope>
Step search_line(Objective& objective, const Point& from, const Parameters& direction, double start_slope,
                 double length, const Slope& slope, Point& to) {
  Trial low{0, 0, start_slope};
  std::optional<Trial> high;
  for (int trials = 1; trials <= 40; ++trials) {
    combine(&from.parameters, length, direction, to.parameters, nullptr, objective.threads());
    objective.evaluate(to);
    const Trial trial{length, to.value - from.value, slope(to)};
    // Near the optimum the decrease drowns in rounding errors, but the slope does not.
    const bool level = std::abs(trial.rise) <= 1e-10 * from.value && trial.slope <= -0.5 * start_slope;
    if (is_finite(trial.rise) && is_finite(trial.slope) && (trial.rise <= 1e-3 * length * start_slope || level)) {
      if (!high || trial.slope >= 0.7 * start_slope || trials > 12) {
        return {length, length / std::max(1 - trial.slope / start_slope, 0.1)};
      }
      low = trial;
    } else if (-start_slope * length < 1e-17 * from.value) {
      break;
    } else {
      high = trial;
    }
    length = interpolate(low, *high);
  }
  return {};
}

}  // namespace hyperplane::detail

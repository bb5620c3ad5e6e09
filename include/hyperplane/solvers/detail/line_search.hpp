// Finds a step along a direction of descent that meets Armijo's condition, or where rounding hides the objective's
// decrease, the approximate Wolfe condition of Hager and Zhang (2005). Each trial costs a pass, so the first is usually
// the only one.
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
/// direction, which must be negative at the start. A step that was shortened must flatten the slope: one that stops
/// short of where more rows begin to bend the objective would teach the next step nothing. If no step helps, `from` is
/// evaluated again, for its residuals.
template <class Slope>
Step search_line(Objective& objective, Point& from, const Parameters& direction, double start_slope, double length,
                 const Slope& slope, Point& to) {
  if (!is_finite(start_slope) || start_slope >= 0) return {};
  Trial low{0, 0, start_slope};
  std::optional<Trial> high;
  for (int trials = 1; trials <= 40; ++trials) {
    combine(&from.parameters, length, direction, to.parameters, nullptr, objective.threads());
    objective.confine(to.parameters);  // rounding can carry a step past a bound
    objective.evaluate(to);
    const Trial trial{length, to.value - from.value, slope(to)};
    // Near the optimum the decrease drowns in rounding errors, but the slope does not.
    const bool slight = std::abs(trial.rise) <= 1e-10 * from.value || -start_slope * length <= 1e-8 * from.value;
    const bool level = trial.slope <= (slight ? -0.5 * start_slope : 0);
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
  objective.evaluate(from);
  return {};
}

/// Tells when steps go on but gain nothing, as happens when only rounding errors are left.
class Stagnation {
 public:
  /// It waits for about so many steps that gain nothing. A decrease below the share `noise` of the objective
  /// gains only if it has halved.
  Stagnation(int patience, double noise) : patience_(patience), noise_(noise) {}

  /// Takes the objective and the next step's predicted decrease. It says so once for each such stretch.
  bool note(double value, double decrease) {
    const bool slight = decrease <= noise_ * value;
    const bool gains = decrease < least_decrease_ / 2 || (!slight && value < least_value_);
    idle_ = gains ? 0 : idle_ + (slight ? 2 : 1);
    if (gains) least_decrease_ = decrease;
    least_value_ = std::min(least_value_, value);
    if (idle_ <= patience_ && decrease > 1e-32 * value) return false;
    idle_ = 0;
    least_decrease_ = 1e300;
    return true;
  }

 private:
  int patience_;
  double noise_;
  double least_value_ = 1e300;
  double least_decrease_ = 1e300;
  int idle_ = 0;
};

}  // namespace hyperplane::detail

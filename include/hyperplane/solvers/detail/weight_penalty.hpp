// The penalty of one column's weights: the elastic net (Zou and Hastie, 2005), within bounds,
//   r(w) = l2/2 * w^2 + l1 * |w|,   lower <= w <= upper
// Solvers count the first term as part of the smooth objective. The rest has kinks, at 0 and at the bounds, which hold
// a weight against a whole range of slopes.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <utility>

#include <hyperplane/core/types.hpp>

namespace hyperplane::detail {

/// Stands for an infinite bound, which -ffast-math could not compare.
constexpr double unbounded = 1e150;

/// Moves a value toward 0 by `threshold`, but not past it.
inline double soft_threshold(double value, double threshold) {
  return value - std::clamp(value, -threshold, threshold);
}

struct Bounds {
  double lower = -unbounded;
  double upper = unbounded;

  double nearest(double value) const { return std::clamp(value, lower, upper); }
};

/// The penalty's share of a duality gap, R(W) + R*(-G) + <W, G>, where G is the loss's gradient at the dual point.
///
/// Without an L2 term, R* is infinite if G pulls harder than l1 toward a side without a bound. The dual point is then
/// scaled by s = 1 / (1 + overshoot), which costs at most 1 - s of the objective, because the dual is concave and is
/// not negative at 0.
struct FenchelGap {
  double sum = 0;
  double overshoot = 0;

  void add(const FenchelGap& other) {
    sum += other.sum;
    overshoot = std::max(overshoot, other.overshoot);
  }

  /// The whole duality gap, given the loss's share of it.
  double total(double loss_gap, double objective) const {
    return (std::max(0.0, loss_gap + sum) + overshoot * objective) / (1 + overshoot);
  }
};

/// By default it is an intercept's: none. A `slope` is that of the smooth objective, G + l2 * w.
struct WeightPenalty {
  double l2 = 0;
  double l1 = 0;
  Bounds bounds{};

  /// It may still have bounds.
  bool unpenalized() const { return l2 == 0 && l1 == 0; }
  /// Whether weights can grow without end or cost, in the direction of `sign`.
  bool is_open(double sign) const { return unpenalized() && (sign > 0 ? bounds.upper : -bounds.lower) >= unbounded; }

  /// The weight that costs least.
  double rest() const { return bounds.nearest(0); }
  bool at_bound(double weight) const { return weight == bounds.lower || weight == bounds.upper; }
  bool at_kink(double weight) const { return (weight == 0 && l1 > 0) || at_bound(weight); }

  /// From the next kink below a weight to the next above.
  Bounds piece(double weight) const {
    return {l1 > 0 && weight > 0 ? std::max(bounds.lower, 0.0) : bounds.lower,
            l1 > 0 && weight < 0 ? std::min(bounds.upper, 0.0) : bounds.upper};
  }

  double value(double weight) const { return l2 / 2 * weight * weight + l1 * std::abs(weight); }

  /// A move by the distance to a bound ends on it, whatever the rounding.
  double moved(double weight, double move) const {
    if (move <= bounds.lower - weight) return bounds.lower;
    return move >= bounds.upper - weight ? bounds.upper : bounds.nearest(weight + move);
  }

  /// The rise of the L1 term, when a weight moves.
  double kink_rise(double weight, double move) const {
    return l1 * (weight * (weight + move) > 0 ? std::copysign(1.0, weight) * move
                                              : std::abs(weight + move) - std::abs(weight));
  }

  /// The proximal map of all that is not smooth, after a step at `rate`.
  double proximal(double weight, double rate) const { return bounds.nearest(soft_threshold(weight, rate * l1)); }

  /// The slopes at which a weight is optimal.
  Bounds optimal_slopes(double weight) const {
    return {weight == bounds.upper ? -unbounded : (weight < 0 ? l1 : -l1),
            weight == bounds.lower ? unbounded : (weight > 0 ? -l1 : l1)};
  }

  /// How far a slope lies outside those. It is negative where a kink holds the weight with some to spare.
  double violation(double weight, double slope) const {
    const Bounds optimal = optimal_slopes(weight);
    return std::max(optimal.lower - slope, slope - optimal.upper);
  }

  /// The number whose removal from all `weights` makes their penalty least: their mean without an L1 term, and a median
  /// without an L2 term, as far as the bounds allow. It reorders them.
  double best_shift(std::span<double> weights) const {
    const auto [least, greatest] = std::minmax_element(weights.begin(), weights.end());
    const Bounds allowed{*greatest - bounds.upper, *least - bounds.lower};
    return allowed.nearest(best_free_shift(weights));
  }

  /// A column's weights and their slopes, which both lie `step` apart.
  struct Column {
    const double* weights;
    const double* slopes;
    Index count;
    Index step;
  };

  /// Whether kinks hold all of them, even if the slopes are off by `doubt`.
  bool holds(const Column& column, double doubt) const {
    for (Index i = 0; i < column.count * column.step; i += column.step) {
      if (!(violation(column.weights[i], column.slopes[i]) < -doubt)) return false;
    }
    return true;
  }

  /// Their share of the gap, where the slopes may be off by a vector as long as `doubt`.
  FenchelGap fenchel_gap(const Column& column, double doubt, double objective) const {
    FenchelGap gap;
    if (holds(column, doubt)) return gap;
    for (Index i = 0; i < column.count * column.step; i += column.step) {
      if (l2 > 0) {
        gap.sum += curved_gap(column.weights[i], column.slopes[i]);
      } else {
        gap.add(straight_gap(column.weights[i], column.slopes[i], doubt, objective));
      }
    }
    // The root of a convex gap whose curvature is at most 1 / l2 has a slope of at most 1 / sqrt(2 * l2).
    if (l2 > 0 && doubt > 0) gap.sum += doubt * (doubt / (2 * l2) + std::sqrt(2 * gap.sum / l2));
    return gap;
  }

 private:
  double best_free_shift(std::span<double> weights) const {
    const auto count = to_double(std::ssize(weights));
    if (l1 > 0 && l2 == 0 && 2 * std::count(weights.begin(), weights.end(), 0.0) >= std::ssize(weights)) return 0;
    const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
    if (l1 == 0) return sum / count;
    std::sort(weights.begin(), weights.end());
    // The slope by the shift, just above the weight in place i.
    const auto slope_above = [&](std::size_t i) {
      return l2 * (count * weights[i] - sum) + l1 * (2 * static_cast<double>(i + 1) - count);
    };
    std::size_t i = 0;
    while (i + 1 < weights.size() && (slope_above(i) < 0 || (slope_above(i) == 0 && weights[i + 1] <= 0))) ++i;
    const double slope_below = slope_above(i) - 2 * l1;
    return weights[i] - (slope_below > 0 && l2 > 0 ? slope_below / (l2 * count) : 0);
  }

  /// What r(w) + G * w falls by on the way to its minimum.
  double curved_gap(double weight, double slope) const {
    const double held = std::clamp(l2 * weight - slope, -l1, l1);
    const double move = -(slope + held) / l2;
    const double allowed = std::clamp(move, bounds.lower - weight, bounds.upper - weight);
    if (allowed == move) return (slope + held) * (slope + held) / (2 * l2) + (l1 * std::abs(weight) - held * weight);
    return std::max(0.0, -allowed * (slope + l2 * allowed / 2) - kink_rise(weight, allowed));
  }

  /// The same without an L2 term, where the minimum lies at a kink. A bound whose penalty alone exceeds the objective
  /// holds no optimum, and counts as none.
  FenchelGap straight_gap(double weight, double slope, double doubt, double objective) const {
    const auto fall_to = [&](double kink) {
      const double move = kink - weight;
      return doubt * std::abs(move) - slope * move - kink_rise(weight, move);
    };
    FenchelGap gap{fall_to(rest())};
    for (const auto& [bound, pull] : {std::pair(bounds.lower, doubt + slope), std::pair(bounds.upper, doubt - slope)}) {
      if (std::abs(bound) < unbounded && l1 * (std::abs(bound) - std::abs(rest())) <= objective) {
        gap.sum = std::max(gap.sum, fall_to(bound));
      } else if (pull > l1) {
        gap.overshoot = std::max(gap.overshoot, pull < 1e30 * l1 ? pull / l1 - 1 : 1e30);
      }
    }
    return gap;
  }
};

}  // namespace hyperplane::detail

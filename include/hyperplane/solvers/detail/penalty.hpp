// The penalty seam. The elastic net (Zou and Hastie, 2005) is
//   R(W) = l2/2 * |W|^2 + l1 * |W|_1
// Solvers count the first term as part of the smooth objective, and meet the second only through the calls here.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include <hyperplane/math/detail/kernels/vectors.hpp>

namespace hyperplane::detail {

/// Moves a value toward 0 by `threshold`, but not past it.
inline double soft_threshold(double value, double threshold) {
  return value - std::clamp(value, -threshold, threshold);
}

/// The penalty's share of a duality gap, R(W) + R*(-G) + <W, G>, where G is the loss's gradient at the dual point.
///
/// Without an L2 term, R* is infinite unless |G| <= l1. The dual point is then scaled by s = 1 / (1 + overshoot),
/// which costs at most 1 - s of the objective, because the dual is concave and is 0 at 0.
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

class ElasticNet {
 public:
  ElasticNet() = default;
  ElasticNet(double l2, double l1) : l2_(l2), l1_(l1) {}

  bool absent() const { return l2_ == 0 && l1_ == 0; }
  bool smooth() const { return l1_ == 0; }
  /// Whether it is the L2 term alone, so that the optimal weights are a combination of the rows.
  bool quadratic() const { return l2_ > 0 && l1_ == 0; }

  /// What the smooth term adds to the Hessian's diagonal.
  double curvature() const { return l2_; }
  /// The slope that a weight must overcome to leave 0.
  double threshold() const { return l1_; }

  /// The penalty of the hyperplanes w/2 and -w/2 together, as one of w.
  ElasticNet of_halves() const { return {l2_ / 2, l1_}; }

  double value(const double* weights, Index count) const {
    const double squares = l2_ > 0 ? l2_ / 2 * dot(weights, weights, count) : 0;
    return squares + (l1_ > 0 ? l1_ * Eigen::VectorXd::Map(weights, count).lpNorm<1>() : 0);
  }

  /// The rise of the term that is not smooth, when a weight moves.
  double kink_rise(double weight, double move) const {
    return l1_ * (weight * (weight + move) > 0 ? std::copysign(1.0, weight) * move
                                               : std::abs(weight + move) - std::abs(weight));
  }

  /// Adds the smooth term's gradient.
  void add_gradient(const double* weights, double* gradient, Index count) const {
    if (l2_ > 0) add_scaled(l2_, weights, gradient, count);
  }

  /// The proximal map of the term that is not smooth, after a step at `rate`.
  double proximal(double weight, double rate) const { return soft_threshold(weight, rate * l1_); }

  /// The number whose removal from all `weights` makes their penalty least: their mean without an L1 term, and a median
  /// without an L2 term. It reorders them.
  double best_shift(std::span<double> weights) const {
    const auto count = to_double(std::ssize(weights));
    if (l2_ == 0 && 2 * std::count(weights.begin(), weights.end(), 0.0) >= std::ssize(weights)) return 0;
    std::sort(weights.begin(), weights.end());
    const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
    // The slope by the shift, just above the weight in place i.
    const auto slope_above = [&](std::size_t i) {
      return l2_ * (count * weights[i] - sum) + l1_ * (2 * static_cast<double>(i + 1) - count);
    };
    std::size_t i = 0;
    while (i + 1 < weights.size() && (slope_above(i) < 0 || (slope_above(i) == 0 && weights[i + 1] <= 0))) ++i;
    const double slope_below = slope_above(i) - 2 * l1_;
    return weights[i] - (slope_below > 0 && l2_ > 0 ? slope_below / (l2_ * count) : 0);
  }

  /// The smooth objective's slope that would make a weight optimal, and is nearest to its present `slope`.
  double optimal_slope(double weight, double slope) const {
    return weight != 0 ? -std::copysign(l1_, weight) : std::clamp(slope, -l1_, l1_);
  }

  /// The share of one column's `count` weights. `slopes` are the smooth objective's, G + l2 * W, and may be off by a
  /// vector as long as `doubt`. Both lie `step` apart.
  FenchelGap fenchel_gap(const double* weights, const double* slopes, Index count, Index step, double doubt) const {
    FenchelGap gap;
    double steepest = 0;
    for (Index i = 0; i < count * step; i += step) {
      const double weight = weights[i];
      if (l2_ > 0) {
        const double held = std::clamp(l2_ * weight - slopes[i], -l1_, l1_);
        gap.sum += (slopes[i] + held) * (slopes[i] + held) / (2 * l2_) + (l1_ * std::abs(weight) - held * weight);
      } else {
        gap.sum += (l1_ + doubt) * std::abs(weight) + slopes[i] * weight;
        steepest = std::max(steepest, std::abs(slopes[i]));
      }
    }
    // The root of a convex gap whose curvature is at most 1 / l2 has a slope of at most 1 / sqrt(2 * l2).
    if (l2_ > 0 && doubt > 0) gap.sum += doubt * (doubt / (2 * l2_) + std::sqrt(2 * gap.sum / l2_));
    if (l2_ == 0) gap.overshoot = std::clamp((steepest + doubt) / l1_ - 1, 0.0, 1e30);
    return gap;
  }

 private:
  double l2_ = 0;
  double l1_ = 0;
};

}  // namespace hyperplane::detail

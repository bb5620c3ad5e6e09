// What the logistic and the softmax loss share. Both are -log p[target], whose derivative, the residual, is the
// probability less the one-hot target, and whose conjugate is the negative entropy.
#pragma once

#include <cmath>

#include <hyperplane/math/detail/kernels/distribution.hpp>
#include <hyperplane/solvers/detail/loss/row_steps.hpp>

namespace hyperplane::detail {

struct LogLoss {
  static constexpr double sharpness = 1;

  /// Dual steps are Newton's with the greatest curvature on their way, and so too short. They count only this share of
  /// it, which must exceed a half for a step to gain.
  static constexpr double counted_curvature = 0.65;

  /// p * (1 - p) of one hyperplane, where the probability of the row's own class is at least `floor`.
  template <class P>
  HYPERPLANE_INLINE static P curvature(const P& residual, const P& floor) {
    const P miss = magnitude(residual);
    return miss * at_least(P::all(1) - miss, floor);
  }

  /// -p * log(p), given p and 1 - p.
  template <class P>
  HYPERPLANE_INLINE static P surprise(const P& p, const P& rest) {
    return p * log1p_nonnegative(at_least(rest, P{}) / at_least(p, P::all(1e-200)));
  }

  /// A row's loss as the probability of its wrong classes suggests it, without a logarithm.
  template <class T>
  HYPERPLANE_INLINE static T rough_loss(const T& miss) {
    return miss + miss * miss;
  }

  static double leeway(double residual) { return std::abs(residual) * (1 - std::abs(residual)); }

  static double balancing_divergence(double decrement, double /*squared_step*/, double /*objective*/) {
    return decrement;
  }

  static double prior_score(double weight, double other_weight) { return std::log(weight / other_weight); }

  static double at_zero(Index classes) { return std::log(to_double(classes)); }
};

}  // namespace hyperplane::detail

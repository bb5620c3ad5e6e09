// What the logistic and the softmax loss share. Both are -log p[target], whose derivative, the residual, is the
// probability less the one-hot target, and whose conjugate is the negative entropy.
#pragma once

#include <cmath>

#include <hyperplane/math/detail/kernels/distribution.hpp>
#include <hyperplane/solvers/detail/loss/row_steps.hpp>

namespace hyperplane::detail {

/// Stands for the divergence of a dual point that is no distribution.
constexpr double infeasible = 1e200;

struct LogLoss {
  /// A tilt may take this share of a probability, which leaves a margin for rounding.
  static constexpr double greatest_tilt = 0.999;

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

  /// The best intercept of a class without features, given its total weight and that of class 0.
  static double prior_score(double weight, double first_weight) { return std::log(weight / first_weight); }

  /// A row's loss where all scores are 0.
  static double at_zero(Index classes) { return std::log(to_double(classes)); }
};

}  // namespace hyperplane::detail

// What solvers hand to a loss, and get back.
#pragma once

#include <hyperplane/core/detail/pack.hpp>

namespace hyperplane::detail {

/// Stands for the divergence of a dual point that lies outside the conjugate's domain.
constexpr double infeasible = 1e200;

/// A tilt may take this share of a dual variable, which leaves a margin for rounding.
constexpr double greatest_tilt = 0.999;

/// That of a lone hyperplane's residual, given a target of 0 or 1.
template <class P>
HYPERPLANE_INLINE P residual_sign(const P& target) {
  return P::all(1) - target - target;
}

/// What a visit found, before its step and without the row's weight. All are estimates, summed over the hyperplanes.
struct RowGap {
  /// The row's share of the duality gap.
  float gap = 0;
  float loss = 0;
  float curvature = 0;
};

/// Steps of dual ascent for independent hyperplanes, one in each lane: the new dual variable, and what the visit found.
template <class P>
struct LaneStep {
  P dual;
  P gap;
  P loss;
  P curvature;
};

/// One row's step of dual ascent. The arrays have an entry for each hyperplane, padded to `width`.
struct DualStep {
  Index planes;
  Index width;
  /// As in `Problem`.
  Index target;
  double weight;
  /// How far the row's scores move for each unit of its own weighted residual: through the weights, |x|^2 / l2, and
  /// through each intercept.
  double stiffness;
  const double* intercept_stiffness;
  /// Overwritten.
  double* scores;
  /// The row's dual variables, as residuals: its distribution less the one-hot target.
  double* residuals;
  /// Receives their change.
  double* change;
};

}  // namespace hyperplane::detail

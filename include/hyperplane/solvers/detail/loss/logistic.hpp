// The logistic loss of one score z and a target y of 0 or 1:
//   loss = log(1 + exp(z)) - y * z,   residual = p - y,   curvature = p * (1 - p),   p = sigmoid(z)
// The residual's magnitude is the probability of the wrong class, and stays precise when that is tiny.
#pragma once

#include <algorithm>

#include <hyperplane/solvers/detail/loss/log_loss.hpp>

namespace hyperplane::detail {

struct LogisticLoss : LogLoss {
  static constexpr bool couples_planes = false;
  static constexpr double greatest_curvature = 0.25;

  template <class P>
  HYPERPLANE_INLINE static P to_residuals(const AcrossLanes<P>& scores, const P& target) {
    const P sign = residual_sign(target);
    const Logistic wrong(sign * scores.input(0));
    scores.store(0, sign * wrong.sigmoid());
    return at_least(wrong.z, P{}) + log1p_nonnegative(wrong.odds);
  }

  template <class P>
  HYPERPLANE_INLINE static double row_to_residuals(double* scores, Index /*width*/, Index target) {
    *scores = Logistic(Pack<double, 1>{*scores}).sigmoid().native - to_double(target);
    return std::abs(*scores) / 4;
  }

  template <class P>
  HYPERPLANE_INLINE static P tilt(const AcrossLanes<P>& residuals, const AcrossLanes<P>& moves, const P& target) {
    const P move = moves.input(0);
    const P miss = magnitude(residuals.input(0));
    const P bend = curvature(miss, P{});
    moves.store(0, bend * move);
    const P toward_wrong = residual_sign(target) * move;
    const P taken = at_least(toward_wrong * miss, toward_wrong * (miss - P::all(1)));
    const P blocked = if_less(P::all(greatest_tilt), taken, bend, P{});
    residuals.store(0, if_less(P{}, blocked, P{}, residuals.input(0)));
    return if_less(P{}, blocked, P::all(infeasible), bend * move * move);
  }

  template <class P>
  HYPERPLANE_INLINE static P dual_value(const AcrossLanes<P>& residuals, const P& /*target*/) {
    const P miss = magnitude(residuals.input(0));
    return surprise(miss, P::all(1) - miss) + surprise(P::all(1) - miss, miss);
  }

  template <class P>
  HYPERPLANE_INLINE static LaneStep<P> lane_step(const P& wrong_score, const P& dual, const P& stiffness) {
    const P one = P::all(1);
    const P wrong = Logistic(wrong_score).sigmoid();
    const P nearest_half = at_most(at_least(P::all(0.5), at_most(wrong, dual)), at_least(wrong, dual));
    const P bend = nearest_half * (one - nearest_half);
    const P difference = wrong - dual;
    return {dual + difference / multiply_add(P::all(counted_curvature) * stiffness, bend, one),
            difference * difference / (bend + bend + P::all(1e-300)), rough_loss(wrong), wrong * (one - wrong)};
  }
};

}  // namespace hyperplane::detail

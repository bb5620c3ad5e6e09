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
    const P sign = sign_of(target);
    const Logistic wrong(sign * scores.input(0));
    scores.store(0, sign * wrong.sigmoid());
    return at_least(wrong.z, P{}) + log1p_nonnegative(wrong.odds);
  }

  template <class P>
  HYPERPLANE_INLINE static double row_to_residuals(double* scores, Index /*width*/, Index target) {
    *scores = Logistic(Pack<double, 1>{*scores}).sigmoid().native - to_double(target);
    return std::abs(*scores);
  }

  template <class P>
  HYPERPLANE_INLINE static P tilt(const AcrossLanes<P>& residuals, const AcrossLanes<P>& moves, const P& target) {
    const P move = moves.input(0);
    const P miss = magnitude(residuals.input(0));
    const P bend = curvature(miss, P{});
    moves.store(0, bend * move);
    const P toward_wrong = sign_of(target) * move;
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
  HYPERPLANE_INLINE static RowGap dual_step(const DualStep& step) {
    const double sign = 1 - 2 * to_double(step.target);
    const double wrong = Logistic(Pack<double, 1>{sign * *step.scores}).sigmoid().native;
    const double dual = sign * *step.residuals;
    const double nearest_half = std::clamp(0.5, std::min(wrong, dual), std::max(wrong, dual));
    const double bend = nearest_half * (1 - nearest_half);
    const double stiffness = counted_curvature * step.weight * (step.stiffness + *step.intercept_stiffness);
    *step.change = sign * (wrong - dual) / (1 + stiffness * bend);
    *step.residuals += *step.change;
    return {static_cast<float>((wrong - dual) * (wrong - dual) / (2 * bend + 1e-300)), static_cast<float>(wrong)};
  }

 private:
  /// That of the residual.
  template <class P>
  HYPERPLANE_INLINE static P sign_of(const P& target) {
    return P::all(1) - target - target;
  }
};

}  // namespace hyperplane::detail

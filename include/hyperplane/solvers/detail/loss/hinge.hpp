// The losses of a support vector machine (Cortes and Vapnik, 1995), of one score z and a target y of -1 or 1:
//   hinge = max(0, 1 - y z),   squared hinge = hinge^2
// A dual variable a is the residual's magnitude. It is worth a, for a from 0 to 1, or a - a^2 / 4, for any a >= 0.
// Only the squared hinge has a curvature, so only it is tilted by Newton's steps.
#pragma once

#include <algorithm>

#include <hyperplane/math/detail/kernels/distribution.hpp>
#include <hyperplane/solvers/detail/loss/row_steps.hpp>

namespace hyperplane::detail {

struct HingeLoss {
  bool squared;

  static constexpr bool couples_planes = false;
  static constexpr double greatest_curvature = 2;
  static constexpr double sharpness = 8;

  template <class P>
  HYPERPLANE_INLINE P to_residuals(const AcrossLanes<P>& scores, const P& target) const {
    const P sign = residual_sign(target);
    const P shortfall = multiply_add(sign, scores.input(0), P::all(1));
    const P trace = if_less(shortfall, P::all(-margin_rounding), P{}, P::all(least_residual));
    scores.store(0, sign * at_least(slope(at_least(shortfall, P{})), trace));
    return value(at_least(shortfall, P{}));
  }

  template <class P>
  HYPERPLANE_INLINE double row_to_residuals(double* scores, Index /*width*/, Index target) const {
    to_residuals(AcrossLanes<Pack<double, 1>>{scores, 1, 0}, {to_double(target)});
    return *scores == 0 ? 0 : squared ? 2 : 0.5;
  }

  /// A row that pulls has all of it, so there is no need for a floor.
  template <class P>
  HYPERPLANE_INLINE static P curvature(const P& residual, const P& /*floor*/) {
    return if_equal(residual, P{}, P{}, P::all(2));
  }

  template <class P>
  HYPERPLANE_INLINE static P tilt(const AcrossLanes<P>& residuals, const AcrossLanes<P>& moves, const P& target) {
    const P residual = residuals.input(0);
    const P change = curvature(residual, P{}) * moves.input(0);
    moves.store(0, change);
    const P spare = multiply_add(residual_sign(target), change, P::all(greatest_tilt) * magnitude(residual));
    residuals.store(0, if_less(spare, P{}, P{}, residual));
    const P past_margin = if_less(magnitude(residual), P::all(2 * least_residual), P::all(margin_rounding), P{});
    return if_less(spare, P{}, P::all(infeasible), change * change * P::all(0.25) + past_margin * magnitude(change));
  }

  double leeway(double residual) const { return std::abs(residual) * (squared ? 1 : 1 - std::abs(residual)); }

  /// The squared residuals sum to four times the loss.
  static double balancing_divergence(double /*decrement*/, double squared_step, double objective) {
    return 2 * squared_step * objective;
  }

  template <class P>
  HYPERPLANE_INLINE P dual_value(const AcrossLanes<P>& residuals, const P& /*target*/) const {
    return worth(magnitude(residuals.input(0)));
  }

  /// The step along one dual variable (Hsieh, Chang, Lin, Keerthi and Sundararajan, 2008). By measurement, epochs are
  /// fewest if the squared hinge oversteps and the hinge falls short, and if proximal centres see these curvatures.
  template <class P>
  HYPERPLANE_INLINE LaneStep<P> lane_step(const P& wrong_score, const P& dual, const P& stiffness) const {
    const P shortfall = wrong_score + P::all(1);
    const P own_bend = P::all(squared ? 0.5 : 0);
    const P free =
        dual + P::all(squared ? 1.2 : 0.9) * (shortfall - own_bend * dual) / (stiffness + own_bend + P::all(1e-290));
    const P ceiling = P::all(squared ? 1e300 : 1);
    const P loss = value(at_least(shortfall, P{}));
    return {at_most(at_least(free, P{}), ceiling), at_least(loss + shortfall * -dual + (dual - worth(dual)), P{}), loss,
            if_less(P{}, free, if_less(free, ceiling, P::all(squared ? 1 : 0.3), P{}), P{})};
  }

  /// That of the squared hinge, which also does as a start for the hinge.
  static double prior_score(double weight, double other_weight) {
    return (weight - other_weight) / (weight + other_weight);
  }

  static double at_zero(Index /*classes*/) { return 1; }

 private:
  /// Where the classes lie far apart, the rows that hold the hyperplane fall short by less than a score's rounding. So
  /// those this near the margin keep a trace of a residual, and with it their curvature.
  static constexpr double margin_rounding = 2e-14;
  static constexpr double least_residual = 1e-30;

  template <class P>
  HYPERPLANE_INLINE P value(const P& shortfall) const {
    return squared ? shortfall * shortfall : shortfall;
  }
  template <class P>
  HYPERPLANE_INLINE P slope(const P& shortfall) const {
    return squared ? shortfall + shortfall : if_less(P{}, shortfall, P::all(1), shortfall);
  }
  template <class P>
  HYPERPLANE_INLINE P worth(const P& dual) const {
    return squared ? dual - dual * dual * P::all(0.25) : dual;
  }
};

}  // namespace hyperplane::detail

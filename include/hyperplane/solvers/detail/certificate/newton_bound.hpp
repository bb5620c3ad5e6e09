// The duality gap for a tilt by an exact Newton step in some columns and the intercepts. The step cancels their slopes,
// so their share of the gap falls from gradient^2 / (2 l2) to their Newton decrement, and one pass measures what it
// does to the other columns.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include <hyperplane/solvers/detail/certificate/duality_gap.hpp>
#include <hyperplane/solvers/detail/certificate/subspace_hessian.hpp>

namespace hyperplane::detail {

struct NewtonBound {
  /// The duality gap.
  double gap = infeasible;
  /// The same, as if rounding had left nothing of the slopes in the subspace. With all columns, the Newton decrement.
  double estimate = infeasible;
  /// A step that gains more than the allowance, or none.
  Parameters step{};
  /// The band above which the columns would have had to be in the subspace.
  std::size_t bearable_band = PenaltyGaps::band_count;
  /// Whether some direction has lost its curvature, so that the optimum may lie at infinity.
  bool degenerate = false;
};

/// Sets a column's slopes to the nearest that are optimal for its weights, and that a dual point can have: those of
/// the loss sum to 0 over coupled hyperplanes.
inline void aim_column(const Problem& problem, Strided<const double> weights, Strided<double> slopes,
                       bool unpenalized) {
  const ElasticNet& penalty = problem.penalty;
  double excess = 0;
  for (Index k = 0; k < weights.rows; ++k) {
    slopes(k, 0) = unpenalized ? 0 : penalty.optimal_slope(weights(k, 0), slopes(k, 0));
    excess += slopes(k, 0) - penalty.curvature() * weights(k, 0);
  }
  if (weights.rows == 1) return;
  for (const bool at_zero : {true, false}) {  // the slope of a weight at 0 is free within the threshold
    for (Index k = 0; k < weights.rows; ++k) {
      if ((weights(k, 0) == 0) != at_zero) continue;
      const double moved = penalty.optimal_slope(0, slopes(k, 0) - excess);
      excess += moved - std::exchange(slopes(k, 0), moved);
    }
  }
  for (Index k = 0; k < weights.rows; ++k) slopes(k, 0) -= excess / to_double(weights.rows);
}

/// The slopes that the tilt should bring about: the gradient outside the subspace.
inline Parameters aimed_slopes(const Context& context, const Point& point, const std::vector<int>& columns,
                               double allowance) {
  const Problem& problem = context.problem;
  Parameters aim = point.gradient;
  std::fill_n(problem.intercepts(aim), problem.planes, 0.0);
  for (const int col : columns) {
    const auto weights = problem.weights(point.parameters).middle_cols(col, 1);
    // Where rounding drowns the L1 threshold, a slope of 0 is the safer aim, and costs only the weights' penalty.
    double forgone = 0;
    for (Index k = 0; k < problem.planes; ++k) forgone += problem.penalty.kink_rise(0, weights(k, 0));
    const double noise = 1e-9 * point.value * std::sqrt(context.statistics.mean_squares[col]);
    const bool drowned =
        problem.penalty.threshold() < noise && 8 * forgone * to_double(std::ssize(columns)) < allowance;
    aim_column(problem, weights, problem.weights(aim).middle_cols(col, 1), drowned);
  }
  return aim;
}

/// `point` is the one that the objective has evaluated last. Rows that the step would tilt too far, such as an outlier
/// whose fading curvature pins a weight, are left out of it, and have no curvature until the next evaluation.
inline NewtonBound newton_bound(const Context& context, const Point& point, std::vector<int> columns,
                                double allowance) {
  const Problem& problem = context.problem;
  Curvature unguarded(problem, context.statistics, context.objective);
  SubspaceHessian hessian({problem, context.statistics, context.objective, unguarded, context.costs, context.monitor},
                          std::move(columns), point.value);
  const Parameters aim = aimed_slopes(context, point, hessian.columns(), allowance);
  Parameters excess = point.gradient;
  add_scaled(-1, aim, excess);
  Parameters slopes;
  NewtonBound bound;
  for (int round = 0; round < 6; ++round) {
    hessian.factor();
    bound.degenerate = round > 0 || hessian.singular();
    SubspaceHessian::Solution newton = hessian.solve(excess);
    const double decrement = newton.decrement;
    if (!is_finite(decrement)) break;
    if (decrement > allowance) {
      bound.step = std::move(newton.step);
      break;
    }
    const double divergence = context.objective.tilt(newton.step, slopes, true);
    if (!is_finite(divergence) || divergence > 1e-50 * infeasible) continue;
    bound.estimate = decrement;
    if (problem.penalty.absent()) break;

    add_scaled(1, point.gradient, slopes);
    const auto gaps = [&] { return PenaltyGaps(context, point.parameters, slopes); };
    bound.gap = gaps().all().total(divergence, point.value);
    // Within the subspace, algebra gives the slopes without the rounding errors of sums over huge cells.
    const auto restate = [&](double share_left) {
      for (const int col : hessian.columns()) {
        for (Index k = 0; k < problem.planes; ++k) {
          problem.weights(slopes)(k, col) =
              problem.weights(aim)(k, col) + share_left * problem.weights(newton.leftover)(k, col);
        }
      }
      return gaps();
    };
    bound.gap = std::min(bound.gap, restate(1).all().total(divergence, point.value));
    const PenaltyGaps ideal = restate(0);
    bound.estimate = ideal.all().total(decrement, point.value);
    bound.bearable_band = ideal.bearable_band(point.value, allowance / 2);
    break;
  }
  return bound;
}

}  // namespace hyperplane::detail

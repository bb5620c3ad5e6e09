// The duality gap for a tilt by an exact Newton step in some columns and the intercepts. The step cancels their slopes,
// so their share of the gap falls from gradient^2 / (2 l2) to their Newton decrement, and one pass measures what it
// does to the other columns.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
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
  /// Whether the gap takes the slopes of unpenalised columns for cancelled, though their Hessian is singular. It is
  /// then a decrement, and no proof.
  bool assumed = false;
};

/// A tilt that the Newton step adds to, or none, and the smooth objective's slopes after it.
struct FirstTilt {
  const Parameters* step;
  const Parameters& slopes;
  /// The same, where rounding and an inexact step may have spoiled them.
  const Parameters& exact_slopes;

  static FirstTilt none(const Point& point) { return {nullptr, point.gradient, point.gradient}; }
};

/// Moves a column's slopes, within what the kinks bear as far as it can, until those of the loss sum to 0 over coupled
/// hyperplanes, as they do at any dual point.
inline void balance_slopes(const WeightPenalty& penalty, Strided<const double> weights, Strided<double> slopes) {
  double excess = 0;
  for (Index k = 0; k < weights.rows; ++k) excess += slopes(k, 0) - penalty.l2 * weights(k, 0);
  std::vector<std::pair<double, Index>> cheapest;  // a move costs in proportion to the weight, or nothing at a bound
  for (Index k = 0; k < weights.rows; ++k) {
    cheapest.emplace_back(penalty.at_bound(weights(k, 0)) ? 0 : std::abs(weights(k, 0)), k);
  }
  std::sort(cheapest.begin(), cheapest.end());
  for (const auto& [size, k] : cheapest) {
    const Bounds borne = size == 0 ? penalty.optimal_slopes(weights(k, 0)) : Bounds{-penalty.l1, penalty.l1};
    const double moved = borne.nearest(slopes(k, 0) - excess);
    excess += moved - std::exchange(slopes(k, 0), moved);
  }
  if (penalty.unpenalized()) return;  // slopes of 0 always balance, so only rounding is left
  for (Index k = 0; k < weights.rows; ++k) slopes(k, 0) -= excess / to_double(weights.rows);
}

/// The slopes that the tilt should bring about: in the subspace, the nearest that are optimal for the weights.
inline Parameters aimed_slopes(const Problem& problem, const Point& point, const FirstTilt& first,
                               const std::vector<int>& columns) {
  Parameters aim = first.slopes;
  std::fill_n(problem.intercepts(aim), problem.planes, 0.0);
  for (const int col : columns) {
    const WeightPenalty penalty = problem.penalty.of(col);
    const auto weights = problem.weights(point.parameters).middle_cols(col, 1);
    const auto slopes = problem.weights(aim).middle_cols(col, 1);
    for (Index k = 0; k < problem.planes; ++k) {
      const double weight = penalty.moved(weights(k, 0), first.step ? problem.weights(*first.step)(k, col) : 0);
      slopes(k, 0) = penalty.optimal_slopes(weight).nearest(problem.weights(first.exact_slopes)(k, col));
    }
    if (problem.planes > 1) balance_slopes(penalty, weights, slopes);
  }
  return aim;
}

/// `point` is the one that the objective has evaluated last. Rows that the step would tilt too far, such as an outlier
/// whose fading curvature pins a weight, are left out of it, and have no curvature until the next evaluation.
inline NewtonBound newton_bound(const Context& context, const Point& point, const FirstTilt& first,
                                std::vector<int> columns, double allowance) {
  const Problem& problem = context.problem;
  Curvature unguarded(problem, context.statistics, context.objective);
  SubspaceHessian hessian({problem, context.statistics, context.objective, unguarded, context.costs, context.monitor},
                          std::move(columns), point.value);
  const Parameters aim = aimed_slopes(problem, point, first, hessian.columns());
  Parameters excess = first.slopes;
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
    if (first.step) add_scaled(1, *first.step, newton.step);
    const double divergence = context.objective.tilt(newton.step, slopes, true);
    const bool feasible = is_finite(divergence) && divergence < 1e-50 * infeasible;
    if (!feasible && first.step) break;  // its slopes were those of rows that are now left out
    if (!feasible) continue;
    bound.estimate = decrement;
    if (problem.penalty.absent()) break;

    add_scaled(1, point.gradient, slopes);
    // Damping leaves the intercepts a little of their slopes, which counts where the step, and so the optimum, is far.
    double loss_gap = divergence;
    for (Index k = 0; k < problem.planes; ++k) {
      loss_gap += 2 * std::abs(problem.intercepts(slopes)[k] * problem.intercepts(newton.step)[k]);
    }
    // Within the subspace, algebra gives the slopes without the rounding errors of sums over huge cells. Those of an
    // unpenalised column are met as the intercepts' are.
    const auto restate = [&](std::optional<double> share_left) {
      for (const int col : hessian.columns()) {
        const bool met = problem.penalty.of(col).unpenalized();
        bound.assumed = bound.assumed || (met && hessian.singular());
        for (Index k = 0; k < problem.planes && (met || share_left); ++k) {
          problem.weights(slopes)(k, col) =
              problem.weights(aim)(k, col) + (met ? 0 : *share_left * problem.weights(newton.leftover)(k, col));
        }
      }
      return PenaltyGaps(context, point, slopes);
    };
    bound.gap = restate({}).all().total(loss_gap, point.value);
    bound.gap = std::min(bound.gap, restate(1).all().total(loss_gap, point.value));
    const PenaltyGaps ideal = restate(0);
    bound.estimate = ideal.all().total(std::max(decrement, divergence), point.value);
    bound.bearable_band = ideal.bearable_band(point.value, allowance / 2);
    break;
  }
  return bound;
}

}  // namespace hyperplane::detail

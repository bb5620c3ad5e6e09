// One row's step of dual ascent: its distribution over the classes moves toward the model's probabilities.
#pragma once

#include <algorithm>

#include <hyperplane/math/detail/kernels/distribution.hpp>
#include <hyperplane/math/detail/kernels/elementary.hpp>
#include <hyperplane/solvers/detail/dual/schedule.hpp>

namespace hyperplane::detail {

/// Steps are Newton's with the greatest curvature on their way, and so too short. They count only this share of it,
/// which must exceed a half for a step to gain.
constexpr double counted_curvature = 0.65;

/// The arrays have an entry for each hyperplane, padded to whole packs.
struct DualStep {
  Index target;
  double weight;
  /// How far the row's scores move for each unit of its own weighted residual: through the weights, and through each
  /// intercept.
  double reach;
  const double* slack;
  /// Overwritten.
  double* scores;
  double* duals;
  /// Receives the change of the residuals.
  double* change;
};

/// The row's dual variable is the probability of the wrong class.
HYPERPLANE_INLINE RowGap logistic_step(const DualStep& step) {
  const double sign = 1 - 2 * to_double(step.target);
  const double wrong = Logistic(Pack<double, 1>{sign * *step.scores}).sigmoid().native;
  const double dual = *step.duals;
  const double nearest_half = std::clamp(0.5, std::min(wrong, dual), std::max(wrong, dual));
  const double curvature = nearest_half * (1 - nearest_half);
  const double move = (wrong - dual) / (1 + counted_curvature * step.weight * (step.reach + *step.slack) * curvature);
  *step.duals += move;
  *step.change = sign * move;
  return {static_cast<float>((wrong - dual) * (wrong - dual) / (2 * curvature + 1e-300)), static_cast<float>(wrong)};
}

/// The same step for each class, less a common term that keeps the distribution's sum at 1.
template <class P>
HYPERPLANE_INLINE RowGap softmax_step(const DualStep& step, Index classes, Index width) {
  const auto [target, weight, reach, slack, p, duals, change] = step;
  std::fill(p + classes, p + width, -1e300);
  apply_softmax(AlongRow<P>{p, p, width / P::lanes});
  const double miss = 1 - p[target];
  P moves{};
  P gives{};
  P gap{};
  for (Index k = 0; k < width; k += P::lanes) {
    const P difference = P::load(p + k) - P::load(duals + k);
    const P curvature = at_least(at_least(P::load(p + k), P::load(duals + k)), P::all(1e-100));
    const P stiffness = P::all(counted_curvature * weight) * (P::all(reach) + P::load(slack + k));
    const P damping = P::all(1) / multiply_add(stiffness, curvature, P::all(1));
    gap = gap + difference * difference / curvature;
    (difference * damping).store(change + k);
    (curvature * damping).store(p + k);
    moves = moves + difference * damping;
    gives = gives + curvature * damping;
  }
  const P common = P::all(-moves.sum() / gives.sum());
  P total{};
  for (Index k = 0; k < width; k += P::lanes) {
    const P moved = at_least(multiply_add(common, P::load(p + k), P::load(duals + k) + P::load(change + k)), P{});
    moved.store(p + k);
    total = total + moved;
  }
  const P share = P::all(1 / total.sum());
  for (Index k = 0; k < width; k += P::lanes) {
    const P moved = P::load(p + k) * share;
    (moved - P::load(duals + k)).store(change + k);
    moved.store(duals + k);
  }
  return {static_cast<float>(gap.sum() / 2), static_cast<float>(miss)};
}

/// The weighted entropy of some rows' distributions, each of which has `width` dual variables.
inline double dual_entropy(const Problem& problem, const double* duals, Index width, Range rows) {
  return dispatch([&]<class Target>(Target) HYPERPLANE_KERNEL {
    using P = PackOf<double, Target>;
    const P one = P::all(1);
    const auto surprise = [&](const P& p, const P& rest) HYPERPLANE_KERNEL {  // -p log p
      return p * log1p_nonnegative(at_least(rest, P{}) / at_least(p, P::all(1e-200)));
    };
    P sum{};
    for (Index row = rows.begin; row < rows.end; row += width == 1 ? P::lanes : 1) {
      if (width == 1) {
        const P p = P::load_first(duals + row, rows.end - row, 0);
        const P weight =
            problem.row_weights.empty() ? one : P::load_first(problem.row_weights.data() + row, rows.end - row, 0);
        sum = multiply_add(weight, surprise(p, one - p) + surprise(one - p, p), sum);
        continue;
      }
      for (Index k = 0; k < width; k += P::lanes) {
        const P p = P::load(duals + row * width + k);
        sum = multiply_add(P::all(problem.row_weight(row)), surprise(p, one - p), sum);
      }
    }
    return sum.sum();
  });
}

}  // namespace hyperplane::detail

// One row's step of dual ascent for independent hyperplanes: a lone one, or a bundle with one in each lane.
#pragma once

#include <array>

#include <hyperplane/solvers/detail/loss/loss.hpp>

namespace hyperplane::detail {

/// For each set of eight targets as bits, the signs of their residuals.
inline constexpr auto residual_signs = [] {
  std::array<float, 256 * 8> signs{};
  for (std::size_t i = 0; i < signs.size(); ++i) signs[i] = (i / 8 >> i % 8 & 1) != 0 ? -1 : 1;
  return signs;
}();

/// `live` is 1 for each hyperplane, and 0 in the padding.
template <class P, class Loss>
HYPERPLANE_INLINE RowGap step_lanes(const Loss& loss, const DualStep& step, const double* live) {
  LaneStep<P> sums{};
  for (Index k = 0; k < step.width; k += P::lanes) {
    const P counts = P::load(live + k);
    const float* signs = residual_signs.data() + 8 * (step.target >> (k / 8 * 8) & 255) + k % 8;
    const P sign = counts * Pack<float, P::lanes>::load(signs).template cast<double>();
    const P residual = P::load(step.residuals + k);
    const P stiffness = P::all(step.weight) * (P::all(step.stiffness) + P::load(step.intercept_stiffness + k));
    const LaneStep<P> lanes = loss.lane_step(sign * P::load(step.scores + k), sign * residual, stiffness);
    (sign * lanes.dual - residual).store(step.change + k);
    (sign * lanes.dual).store(step.residuals + k);
    sums.gap = multiply_add(counts, lanes.gap, sums.gap);
    sums.loss = multiply_add(counts, lanes.loss, sums.loss);
    sums.curvature = multiply_add(counts, lanes.curvature, sums.curvature);
  }
  return {static_cast<float>(sums.gap.sum()), static_cast<float>(sums.loss.sum()),
          static_cast<float>(sums.curvature.sum())};
}

}  // namespace hyperplane::detail

// Where the classes lie far apart, the squared hinge acts as a wall at the margin, which Newton's steps do not see
// coming. So the penalty starts c times as strong, and falls. The optimum f(c) is concave in c and not negative, so
//   f(1) >= f(c) / c
// which is tight once the rows fall short by little, long before that drowns in rounding.
#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include <hyperplane/solvers/detail/paths/stages.hpp>

namespace hyperplane::detail {

/// The mean loss of a row below which this path serves.
constexpr double hard_margin_loss = 1e-4;

/// The first stage's rows fall short by about a hundredth.
inline Report follow_hard_margin(Stages& stages, double total_weight) {
  constexpr double fall = 16;
  stages.consider(stages.best());
  Parameters parameters = Parameters::Zero(stages.problem().size());
  for (double strength = 0.01 / std::clamp(stages.value() / total_weight, 1e-40, 0.01);;
       strength = std::max(1.0, strength / fall)) {
    Problem stronger = stages.problem();
    stronger.penalty = stronger.penalty.times(strength);
    const double tolerance = stages.tolerance() / 4;
    const Report report = stages.fit(std::move(stronger), 1 / strength, tolerance, parameters);
    stages.consider(parameters);
    stages.consider(parameters, tolerance);
    if (!report.converged) return stages.finish(report.stop);
    const double gap = stages.gap_to(report.objective / (1 + report.gap.value_or(tolerance)) / strength);
    if (gap <= stages.tolerance()) {
      return stages.finish(Stop::converged, report.gap ? std::optional(gap) : std::nullopt);
    }
    if (!stages.record()) return stages.finish(Stop::cancelled);
    if (strength == 1) return stages.finish(Stop::stalled);
  }
}

}  // namespace hyperplane::detail

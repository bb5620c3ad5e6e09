// The hinge has no curvature to steer by, so it is reached through smooth losses (Nesterov, 2005):
//   h * log(1 + exp((1 - margin) / h)),   which tends to the hinge as h falls
// In units of h, each is a logistic regression that asks for a margin of 1 / h. The weights end up linear in h, which
// gives each fit its start, and the answer. The optimum f(h) is convex in h, so two fits prove a bound on the hinge's:
//   f(0) >= f(h) - h * (f(H) - f(h)) / (H - h),   H > h
#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include <hyperplane/solvers/detail/paths/stages.hpp>

namespace hyperplane::detail {

class SmoothingPath {
 public:
  explicit SmoothingPath(Stages& stages) : stages_(stages) {}

  Report run() {
    Stage latest = fit_at(first_width, stages_.best(), loosest);
    stages_.consider(latest.parameters);
    Parameters limit = latest.parameters;
    for (double gap = 1; latest.stop == Stop::converged;) {
      if (!stages_.record()) return stages_.finish(Stop::cancelled);
      if (latest.width < least_width) return stages_.finish(Stop::stalled);
      const Stage before = std::move(latest);
      // The gap falls with the square of the width.
      const double tolerance = std::max(stages_.tolerance() / 5, std::min(loosest, gap / (10 * fall * fall)));
      latest = fit_at(before.width / fall, between(limit, before.parameters, 1 / fall), tolerance);
      limit = between(latest.parameters, before.parameters, -1 / (fall - 1));
      stages_.consider(limit);
      stages_.consider(limit, std::min(gap, 1.0) / 50);
      stages_.consider(latest.parameters);
      const double lowest = latest.value / (1 + latest.gap.value_or(tolerance));
      gap = stages_.gap_to(lowest - (before.value - lowest) / (fall - 1));
      if (latest.stop == Stop::converged && gap <= stages_.tolerance()) {
        return stages_.finish(Stop::converged, latest.gap ? std::optional(gap) : std::nullopt);
      }
    }
    return stages_.finish(latest.stop);
  }

 private:
  /// Powers of two, so that a change of units is exact.
  static constexpr double first_width = 0.5;
  static constexpr double fall = 4;
  static constexpr double least_width = 1e-13;
  static constexpr double loosest = 1e-3;

  struct Stage {
    double width;
    Parameters parameters;
    Stop stop;
    double value;
    std::optional<double> gap;
  };

  static Parameters between(const Parameters& from, const Parameters& to, double share) {
    Parameters mixed = from;
    for (Index i = 0; i < mixed.size(); ++i) mixed[i] += share * (to[i] - from[i]);
    return mixed;
  }

  Stage fit_at(double width, Parameters parameters, double tolerance) {
    Problem smooth = stages_.problem();
    smooth.family = Loss::log;
    smooth.margin = 1 / width;
    smooth.penalty = smooth.penalty.in_units_of(width);
    scale(1 / width, parameters.data(), parameters.size());
    const Report report = stages_.fit(std::move(smooth), width, tolerance, parameters);
    scale(width, parameters.data(), parameters.size());
    return {width, std::move(parameters), report.stop, report.objective * width, report.gap};
  }

  Stages& stages_;
};

}  // namespace hyperplane::detail

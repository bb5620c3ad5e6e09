// The hinge has no curvature to steer by, so it is reached through smooth losses (Nesterov, 2005):
//   h * log(1 + exp((1 - margin) / h)),   which tends to the hinge as h falls
// In units of h, each is a logistic regression that asks for a margin of 1 / h. The weights end up linear in h, which
// gives each fit its start, and the answer. The optimum f(h) is convex in h, so two fits prove a bound on the hinge's:
//   f(0) >= f(h) - h * (f(H) - f(h)) / (H - h),   H > h
#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include <hyperplane/solvers/detail/certificate/proof_rules.hpp>

namespace hyperplane::detail {

class SmoothingPath {
 public:
  using SmoothFit = FunctionRef<Report(const Goal&, const Problem&, Parameters&, Monitor&)>;

  SmoothingPath(const Goal& goal, const Problem& problem, Monitor& monitor, SmoothFit fit)
      : goal_(goal), problem_(problem), monitor_(monitor), fit_(fit), smooth_(problem) {
    smooth_.family = Loss::log;
    smooth_.memory = problem.memory ? problem.memory : &memory_;
  }

  /// `best` holds the start and receives the result.
  Report run(Parameters& best) {
    Stage latest = fit_at(first_width, best, 1e-3);
    double value = hinge_objective(best = latest.parameters);
    double gap = 1;
    while (latest.stop == Stop::converged) {
      if (!monitor_.record(value)) return monitor_.finish(Stop::cancelled, value);
      const Stage before = std::move(latest);
      const double width = before.width / fall;
      // The gap falls with the square of the width.
      const double tolerance = std::max(goal_.tolerance / 5, std::min(1e-3, gap / (10 * fall * fall)));
      latest = fit_at(width, limit_.size() > 0 ? between(limit_, before.parameters, 1 / fall) : best, tolerance);
      limit_ = between(latest.parameters, before.parameters, -1 / (fall - 1));
      // Where no row falls short, an error in a margin costs far more than longer weights do.
      Parameters longer = limit_;
      scale(1 + std::min(gap, 1.0) / 50, longer.data(), longer.size());
      for (Parameters* candidate : {&limit_, &longer, &latest.parameters}) {
        problem_.penalty.confine(problem_.weights(*candidate));
        const double own = hinge_objective(*candidate);
        if (own < value) best = *candidate;
        value = std::min(value, own);
      }
      if (latest.stop != Stop::converged) break;
      const double lowest = latest.value / (1 + latest.gap.value_or(tolerance));
      gap = relative_gap(value, value - (lowest - (before.value - lowest) / (fall - 1)));
      if (gap <= goal_.tolerance) {
        if (latest.gap) monitor_.note_gap(gap);
        return monitor_.finish(Stop::converged, value);
      }
    }
    return monitor_.finish(latest.stop, value);
  }

 private:
  /// Powers of two, so that a change of units is exact.
  static constexpr double first_width = 0.5;
  static constexpr double fall = 4;
  static constexpr double least_width = 1e-13;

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
    smooth_.margin = 1 / width;
    smooth_.penalty = problem_.penalty.in_units_of(width);
    Monitor aside([&](const Progress& progress) { return monitor_.announce(progress.objective * width); });
    scale(1 / width, parameters.data(), parameters.size());
    const Report report = fit_({tolerance, goal_.max_passes - monitor_.passes()}, smooth_, parameters, aside);
    scale(width, parameters.data(), parameters.size());
    monitor_.absorb(report);
    const double value = report.objective * width;
    return {width, std::move(parameters), report.converged && width < least_width ? Stop::stalled : report.stop, value,
            report.gap};
  }

  /// On centred columns, with what rounding in the intercept may take off each margin.
  double hinge_objective(Parameters parameters) {
    const DataStatistics& statistics = *smooth_.memory->statistics;
    Problem rounded = problem_;
    rounded.margin = 4e-16 * largest_offset(problem_.weights(parameters).read_only(), statistics.shifts);
    Objective objective(rounded, monitor_, statistics.shifts);
    if (statistics.has_far_column()) objective.shift_tiles();
    move_origin(problem_, statistics.shifts, 1, parameters);
    return objective.value(parameters);
  }

  Goal goal_;
  const Problem& problem_;
  Monitor& monitor_;
  SmoothFit fit_;
  Problem smooth_;
  FitMemory memory_;
  Parameters limit_;  // where the latest two fits point
};

}  // namespace hyperplane::detail

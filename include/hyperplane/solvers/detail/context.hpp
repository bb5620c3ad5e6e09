// What the exact solver's parts know about a problem.
#pragma once

#include <hyperplane/solvers/detail/costs.hpp>
#include <hyperplane/solvers/detail/curvature.hpp>
#include <hyperplane/solvers/detail/data_statistics.hpp>
#include <hyperplane/solvers/detail/objective.hpp>

namespace hyperplane::detail {

struct Context {
  const Problem& problem;
  const DataStatistics& statistics;
  Objective& objective;
  Curvature& curvature;
  const Costs& costs;
  Monitor& monitor;
};

/// The objective on centred columns, with the residuals from which its curvature is read.
class CentredObjective {
 public:
  /// The arguments must outlive it.
  CentredObjective(const Problem& problem, const DataStatistics& statistics, const Costs& costs, Monitor& monitor)
      : objective_(centred(problem, statistics, monitor)),
        curvature_(problem, statistics, objective_),
        context_{problem, statistics, objective_, curvature_, costs, monitor} {}
  CentredObjective(const CentredObjective&) = delete;

  const Context& context() const { return context_; }

 private:
  static Objective centred(const Problem& problem, const DataStatistics& statistics, Monitor& monitor) {
    Objective objective(problem, monitor, statistics.shifts);
    objective.keep_residuals();
    if (statistics.has_far_column()) objective.shift_tiles();
    return objective;
  }

  Objective objective_;
  Curvature curvature_;
  Context context_;
};

}  // namespace hyperplane::detail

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

}  // namespace hyperplane::detail

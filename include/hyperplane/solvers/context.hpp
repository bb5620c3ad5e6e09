// What the exact solver's parts know about a problem.
#pragma once

#include <hyperplane/solvers/costs.hpp>
#include <hyperplane/solvers/curvature.hpp>
#include <hyperplane/solvers/objective.hpp>
#include <hyperplane/solvers/survey.hpp>

namespace hyperplane::detail {

struct Context {
  const Problem& problem;
  const Survey& survey;
  Objective& objective;
  Curvature& curvature;
  const Costs& costs;
  Monitor& monitor;
};

}  // namespace hyperplane::detail

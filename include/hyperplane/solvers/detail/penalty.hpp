// The L1 term, as one weight feels it.
#pragma once

#include <algorithm>
#include <cmath>

namespace hyperplane::detail {

/// Moves a value toward 0 by `reach`, but not past it.
inline double soft_threshold(double value, double reach) { return value - std::clamp(value, -reach, reach); }

/// The steepest slope of the objective, L1 term included, along one weight: 0 at the optimum.
inline double violation(double gradient, double weight, double l1) {
  return weight != 0 ? gradient + std::copysign(l1, weight) : soft_threshold(gradient, l1);
}

}  // namespace hyperplane::detail

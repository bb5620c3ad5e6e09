// The tails of the standard normal distribution, for p values and confidence intervals.
#pragma once

#include <cmath>
#include <numbers>

#include <hyperplane/core/error.hpp>
#include <hyperplane/core/finite.hpp>

namespace hyperplane::detail {

/// The probability of landing at least |z| from 0.
inline double both_tails(double z) { return std::erfc(std::abs(z) / std::numbers::sqrt2); }

/// The z for which -z .. z holds the given probability: 1.96 for 0.95.
inline double critical_z(double confidence) {
  if (!is_finite(confidence) || confidence <= 0 || confidence >= 1) {
    fail("the confidence is ", confidence, "; give a share between 0 and 1, such as 0.95");
  }
  double z = 0;
  for (int bit = 3; bit > -60; --bit) {
    const double step = std::ldexp(1.0, bit);
    if (both_tails(z + step) >= 1 - confidence) z += step;
  }
  return z;
}

}  // namespace hyperplane::detail

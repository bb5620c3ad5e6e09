// The tails of the standard normal distribution, for p values and confidence intervals.
#pragma once

#include <cmath>
#include <numbers>

#include <hyperplane/core/detail/finite.hpp>
#include <hyperplane/core/error.hpp>

namespace hyperplane::detail {

/// The probability of landing at least |z| from 0.
inline double both_tails(double z) { return std::erfc(std::abs(z) / std::numbers::sqrt2); }

/// The z for which -z .. z holds the given probability: 1.96 for 0.95.
inline double critical_z(double confidence) {
  if (!is_finite(confidence) || confidence <= 0 || confidence >= 1) {
    fail("the confidence is ", confidence, "; give a share between 0 and 1, such as 0.95");
  }
  // Newton's method on the tails' logarithm, which is concave, closes in from above.
  double z = 9;
  for (int step = 0; step < 10; ++step) {
    const double density = std::exp(-z * z / 2) * std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
    z += std::log(both_tails(z) / (1 - confidence)) * both_tails(z) / density;
  }
  return z;
}

}  // namespace hyperplane::detail

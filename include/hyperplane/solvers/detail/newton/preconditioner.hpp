// An approximation of the inverse Hessian.
#pragma once

#include <hyperplane/solvers/detail/problem.hpp>

namespace hyperplane::detail {

class Preconditioner {
 public:
  virtual ~Preconditioner() = default;

  /// Estimates the curvature at the latest point. Returns the least pivot, which is small if it is nearly singular.
  virtual double refresh(double draws, bool precise) = 0;

  /// Replaces a gradient by the step that would cancel it, up to the sign.
  virtual void apply(Parameters& values, double scale) = 0;

  /// One that is right only up to a scale gives `values` times the result of `apply`, for fitting that scale.
  /// The others give 0 and ignore the scale.
  virtual double rough_square(const Parameters& /*values*/) const { return 0; }
};

}  // namespace hyperplane::detail

// The Hessian H on a working set, as coordinate descent needs it.
#pragma once

#include <span>

#include <hyperplane/core/types.hpp>

namespace hyperplane::detail {

/// A model reads H d from a `state` that is linear in the step d. Unknowns count within the working set.
class QuadraticModel {
 public:
  virtual ~QuadraticModel() = default;

  /// Estimates H at the latest point, from about `draws` rows for each hyperplane if it does not take all.
  virtual void refresh(double draws, bool precise) = 0;
  /// Takes note of the change of gradient that a step brought.
  virtual void learn(const Eigen::VectorXd& /*step*/, const Eigen::VectorXd& /*change*/) {}
  /// Whether `float` products were too coarse for a system that had to be solved.
  virtual bool needs_precision() const { return false; }

  /// Rough nanoseconds to move and read every unknown once.
  virtual double sweep_cost() const = 0;

  virtual Index state_size() const = 0;
  virtual double diagonal(Index i) const = 0;
  /// Entry `i` of H d, where `step` is entry `i` of d.
  virtual double product(Index i, double step, const Eigen::VectorXd& state) const = 0;
  /// Adds `by` to entry `i` of d.
  virtual void move(Index i, double by, Eigen::VectorXd& state) const = 0;
  /// Sets `state` and `image`, which is H d, for the d that moves just the `free` unknowns.
  virtual void multiply(std::span<const Index> free, const Eigen::VectorXd& moves, Eigen::VectorXd& state,
                        Eigen::VectorXd& image) = 0;
  /// Replaces an image by its moves, more precisely in later rounds.
  virtual void solve(std::span<const Index> free, Eigen::VectorXd& values, int round) = 0;
};

}  // namespace hyperplane::detail

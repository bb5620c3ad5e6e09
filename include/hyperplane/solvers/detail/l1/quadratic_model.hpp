// The Hessian H on a working set, as the L1 subproblem needs it.
#pragma once

#include <span>
#include <vector>

#include <hyperplane/core/detail/function_ref.hpp>
#include <hyperplane/solvers/detail/weight_penalty.hpp>

namespace hyperplane::detail {

/// The moves of some unknowns, between those that would take each to a kink.
using Stops = std::vector<Bounds>;

/// Unknowns count within the working set.
class QuadraticModel {
 public:
  /// Is given an unknown and its entry of H d, and returns how far it has moved that unknown of d.
  using Coordinate = FunctionRef<double(Index i, double product)>;

  /// Is given the same, and tells whether a kink holds that unknown, and whether it would go on holding it.
  enum class State { free, held, waking };
  using Probe = FunctionRef<State(Index i, double product)>;

  virtual ~QuadraticModel() = default;

  /// Estimates H at the latest point. The more `effort`, from 1 up, the more rows it draws, if it draws any.
  virtual void refresh(double effort, bool precise) = 0;
  /// Takes note of the change of gradient that a step brought.
  virtual void learn(const Eigen::VectorXd& /*step*/, const Eigen::VectorXd& /*change*/) {}
  /// Whether `float` products were too coarse for a system that had to be solved.
  virtual bool needs_precision() const { return false; }

  /// `solve` may add this share of the diagonal, which keeps the moves of indicators short.
  virtual void damp(double /*share*/) {}

  /// The unknowns of large columns that nearly depend on each other, and then of the intercepts too. They ascend.
  virtual std::vector<Index> valley_unknowns() const { return {}; }

  virtual double diagonal(Index i) const = 0;
  /// Visits unknowns of `step`, at least those that are waking.
  virtual void sweep(const Eigen::VectorXd& step, Coordinate visit, Probe probe) = 0;
  /// The `free` entries of H d, for the d whose entries there are `moves`, and are else those of `rest`, or 0.
  virtual Eigen::VectorXd multiply(std::span<const Index> free, const Eigen::VectorXd& moves,
                                   const Eigen::VectorXd* rest = nullptr) = 0;
  /// Replaces such a product by its moves, more precisely in later rounds, and returns the product that they have. If
  /// it can do so cheaply, it holds an unknown at one of its `stops` once it would pass that.
  virtual Eigen::VectorXd solve(std::span<const Index> free, Eigen::VectorXd& values, const Stops& stops,
                                int round) = 0;
};

}  // namespace hyperplane::detail

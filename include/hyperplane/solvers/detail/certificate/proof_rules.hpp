// What a proof must show, and when one is worth its cost.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <hyperplane/solvers/detail/certificate/newton_bound.hpp>

namespace hyperplane::detail {

/// When a fit may end.
struct Goal {
  double tolerance;
  Index max_passes;
  /// A fit that only gives another its start needs no proof.
  bool proved = true;
  /// The proof then waits until the method expects to gain nothing more.
  bool full_precision = false;
  /// A fit that is slow below this objective ends as stalled, since there is a better way.
  double slow_below = 0;
};

class ProofRules {
 public:
  ProofRules(const Context& context, const Goal& goal)
      : context_(context), tolerance_(std::max(goal.tolerance, 1e-15)) {}

  double tolerance() const { return tolerance_; }

  /// How far above the optimum the fit may end. Without a penalty it runs to full precision, which standard errors
  /// need, and at which separated rows have faded.
  double allowance(const Point& point) const {
    return (context_.problem.penalty.absent() ? std::min(tolerance_, 1e-12) : 0.999 * tolerance_ / (1 + tolerance_)) *
           point.value;
  }

  /// Whether the model keeps the objective's digits once its intercepts have made up for the centres.
  bool representable(const Point& point) const {
    return std::pow(rounding_root(context_, point), 2) <= std::max(tolerance_, 1e-6) / 2 * point.value;
  }

  /// Whether the decrement may take the place of a proof.
  bool stands_in(const Point& point, const NewtonBound& bound, double allowed) const {
    return bound.estimate <= allowed && representable(point);
  }

  /// Rough nanoseconds that the fit has taken.
  double work() const {
    return to_double(context_.monitor.passes()) * context_.costs.pass() + context_.monitor.other_work();
  }

  /// Dear proofs wait until the steps since the last attempt have cost as much, which at most doubles the time.
  bool due(double cost) {
    if (waiting_since_ < 0) waiting_since_ = work();
    const double waited = work() - waiting_since_;
    return cost <= 1.2 * (waited + context_.costs.pass()) && waited >= pause_ * context_.costs.pass();
  }
  void note_attempt() {
    waiting_since_ = work();
    pause_ += 1 + pause_ / 2;
  }

  /// Whether the Hessian of these columns fits in memory.
  bool affordable(const std::vector<int>& columns, bool last_resort) const {
    const double memory = std::max(context_.costs.memory(), last_resort ? cost::last_resort_memory : 0);
    return 8 * std::pow(context_.costs.unknowns(to_double(std::ssize(columns) + 1)), 2) <= memory;
  }

  std::vector<int> all_columns() const { return PenaltyGaps::columns_above(context_, 0); }

 private:
  Context context_;
  double tolerance_;
  double waiting_since_ = -1;
  double pause_ = 0;  // the least passes between attempts, which grows as they fail
};

}  // namespace hyperplane::detail

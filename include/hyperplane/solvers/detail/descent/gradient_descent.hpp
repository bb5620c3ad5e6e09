// Full-batch proximal gradient steps: the textbook's at a given rate, or accelerated ones on standardised columns.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include <hyperplane/solvers/detail/data_statistics.hpp>
#include <hyperplane/solvers/detail/objective.hpp>
#include <hyperplane/solvers/detail/penalty.hpp>
#include <hyperplane/solvers/settings.hpp>

namespace hyperplane::detail {

/// Returns an objective that is finite, and else throws the reason.
inline double checked_objective(double value, const Problem& problem, std::optional<double> learning_rate) {
  if (is_finite(value)) return value;
  reject_non_finite(*problem.source);
  if (!learning_rate) fail("the objective overflows; scale down x or the starting model");
  fail("the steps diverged at learning_rate ", *learning_rate, "; lower it, or leave it unset");
}

/// The L2 penalty bends the objective by at least `l2`, so its slopes bound the distance from the optimum. Without
/// that penalty there is no such proof. Intercepts are bent by the loss alone, and are held to a wide margin.
inline bool is_proven_optimal(const Problem& problem, const Point& point) {
  if (problem.l2 == 0) return false;
  double excess = 0;
  for (Index i = 0; i < problem.size(); ++i) {
    const bool weight = i < problem.weight_count();
    const double slope = violation(point.gradient[i], point.parameters[i], weight ? problem.l1 : 0);
    excess += slope * slope / (weight ? problem.l2 : std::min(problem.l2, 1e-3 * point.value));
  }
  return excess <= Exact{}.tolerance * point.value;
}

/// Moves each parameter down the gradient at the rate `rate(index)`, and then each weight toward 0 for the L1 penalty.
template <class Rate>
void proximal_step(const Problem& problem, const Point& from, const Rate& rate, Parameters& to) {
  for (Index i = 0; i < problem.size(); ++i) {
    const double moved = from.parameters[i] - rate(i) * from.gradient[i];
    const double reach = i < problem.weight_count() ? rate(i) * problem.l1 : 0;
    to[i] = soft_threshold(moved, reach);
  }
}

inline Report descend_at_rate(const GradientDescent& solver, const Problem& problem, Parameters& parameters,
                              Monitor& monitor) {
  const double rate = *solver.learning_rate / problem.class_weights().sum();
  if (rate * problem.l2 >= 2) {
    fail("learning_rate ", *solver.learning_rate, " is too high for l2 ", problem.l2, "; lower it, or leave it unset");
  }
  Objective objective(problem, monitor);
  Point point{std::move(parameters)};
  objective.evaluate(point);
  bool wanted = true;
  int epoch = 0;
  for (; epoch < solver.epochs && wanted; ++epoch) {
    proximal_step(
        problem, point, [&](Index /*index*/) { return rate; }, point.parameters);
    objective.evaluate(point);
    wanted = monitor.record(checked_objective(point.value, problem, solver.learning_rate));
  }
  const Stop stop = is_proven_optimal(problem, point) ? Stop::converged : Stop::epochs_done;
  parameters = std::move(point.parameters);
  return monitor.finish(epoch == solver.epochs ? stop : Stop::cancelled, point.value);
}

inline std::vector<Shift> shifts_to_means(const Problem& problem, const DataStatistics& statistics) {
  std::vector<Shift> shifts;
  for (int col = 0; col < problem.cols() && problem.intercept; ++col) shifts.push_back({col, statistics.means[col]});
  for (const Shift& shift : statistics.shifts) shifts[to_size(shift.column)].centre += shift.centre;
  return shifts;
}

/// FISTA, with a rate for each column from its spread, a common length found by backtracking, and momentum that
/// restarts when the objective would rise.
class AcceleratedDescent {
 public:
  AcceleratedDescent(const Problem& problem, Monitor& monitor)
      : problem_(problem),
        monitor_(monitor),
        statistics_(problem, monitor),
        shifts_(shifts_to_means(problem, statistics_)),
        objective_(problem, monitor, shifts_),
        rates_(problem.size()) {
    const double greatest_curvature = statistics_.total_weight / 4;
    for (Index k = 0; k < problem.planes; ++k) {
      for (Index col = 0; col < problem.cols(); ++col) {
        const double curvature = greatest_curvature * statistics_.variance(col, problem.intercept) + problem.l2;
        problem.weights(rates_)(k, col) = curvature > 1e-280 ? 1 / curvature : 1;
      }
      problem.intercepts(rates_)[k] = 1 / greatest_curvature;
    }
  }

  Report run(int epochs, Parameters& best) {
    move_origin(problem_, shifts_, 1, best);
    double least = checked_objective(objective_.value(best), problem_, {});
    Point ahead{best};
    Parameters next(problem_.size());
    Stop stop = Stop::epochs_done;
    for (int epoch = 0, streak = 0; epoch < epochs && stop == Stop::epochs_done; ++epoch) {
      objective_.evaluate(ahead);
      const double value = backtrack(ahead, next);
      const bool better = is_finite(value) && value <= least;
      const bool proven = std::min(value, least) <= ahead.value && is_proven_optimal(problem_, ahead);
      streak = better ? streak + 1 : 0;
      const double momentum = (streak - 1.0) / (streak + 2.0);
      for (Index i = 0; i < best.size(); ++i) {
        ahead.parameters[i] = better ? next[i] + momentum * (next[i] - best[i]) : best[i];
      }
      if (better) {
        best.swap(next);
        least = value;
      }
      if (!monitor_.record(least) && epoch + 1 < epochs) stop = Stop::cancelled;
      if (proven) stop = Stop::converged;
    }
    move_origin(problem_, shifts_, -1, best);
    return monitor_.finish(stop, least);
  }

 private:
  /// Shortens the step until the objective lies under the quadratic model that the step minimises, and returns it.
  double backtrack(const Point& from, Parameters& to) {
    length_ = std::min(1.1 * length_, 1e12);
    for (;; length_ /= 2) {
      proximal_step(
          problem_, from, [&](Index i) { return length_ * rates_[i]; }, to);
      double bound = from.value * (1 + 1e-14);
      for (Index i = 0; i < to.size(); ++i) {
        const double move = to[i] - from.parameters[i];
        bound += move * (from.gradient[i] + move / (2 * length_ * rates_[i]));
        if (i < problem_.weight_count()) bound += problem_.l1 * (std::abs(to[i]) - std::abs(from.parameters[i]));
      }
      const double value = objective_.value(to);
      if ((is_finite(value) && value <= bound) || length_ < 1e-12) return value;
    }
  }

  const Problem& problem_;
  Monitor& monitor_;
  DataStatistics statistics_;
  std::vector<Shift> shifts_;
  Objective objective_;
  Parameters rates_;
  double length_ = 1;
};

inline Report solve(const GradientDescent& solver, Problem& problem, Parameters& parameters, Monitor& monitor) {
  if (solver.learning_rate) return descend_at_rate(solver, problem, parameters, monitor);
  return AcceleratedDescent(problem, monitor).run(solver.epochs, parameters);
}

}  // namespace hyperplane::detail

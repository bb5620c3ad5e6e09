// Full-batch proximal gradient steps,
//   W = clamp(soft_threshold(W - rate * gradient, rate * l1), lower, upper)
// the textbook's at a given rate, or accelerated ones on standardised columns (FISTA: Beck and Teboulle, 2009).
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include <hyperplane/solvers/detail/certificate/duality_gap.hpp>
#include <hyperplane/solvers/detail/data_statistics.hpp>
#include <hyperplane/solvers/detail/objective.hpp>
#include <hyperplane/solvers/settings.hpp>

namespace hyperplane::detail {

/// Returns an objective that is finite, and else throws the reason.
inline double checked_objective(double value, const Problem& problem, std::optional<double> learning_rate) {
  if (is_finite(value)) return value;
  reject_non_finite(*problem.source);
  if (!learning_rate) fail("the objective overflows; scale down x or the starting model");
  fail("the steps diverged at learning_rate ", *learning_rate, "; lower it, or leave it unset");
}

/// Whether the gradient proves that the point, which the objective has evaluated last, is within the exact solver's
/// default tolerance. The report then gets the gap.
inline bool is_proven_optimal(const Context& context, const Point& point) {
  const double allowance = Exact{}.tolerance * point.value;
  if (context.problem.penalty.absent()) return false;
  if (!(PenaltyGaps(context, point, point.gradient).all().total(0, point.value) <= allowance)) return false;
  const double gap = rounded_gap(point, gradient_bound(context, point), rounding_root(context, point));
  if (gap <= Exact{}.tolerance) context.monitor.note_gap(gap);
  return gap <= Exact{}.tolerance;
}

/// The same for any parameters in the units of x. The passes that it takes are not the fit's.
inline bool is_proven_optimal(const Problem& problem, Parameters parameters, Monitor& monitor) {
  Monitor aside;
  const DataStatistics statistics(problem, aside);
  const Costs costs(problem.shape());
  const CentredObjective centred(problem, statistics, costs, aside);
  const Context& context = centred.context();
  move_origin(problem, statistics.shifts, 1, parameters);
  Point point{std::move(parameters)};
  context.objective.evaluate(point);
  return is_proven_optimal({problem, statistics, context.objective, context.curvature, costs, monitor}, point);
}

/// Moves each parameter down the gradient at the rate `rate(index)`, and then each weight toward 0 for the L1 penalty,
/// and into its bounds.
template <class Rate>
void proximal_step(const Problem& problem, const Point& from, const Rate& rate, Parameters& to) {
  for (Index i = 0; i < problem.size(); ++i) to[i] = from.parameters[i] - rate(i) * from.gradient[i];
  if (problem.penalty.smooth()) return;
  problem.penalty.for_each_weight(problem.weights(to).read_only(), [&](const WeightPenalty& penalty, Index i) {
    to[i] = penalty.proximal(to[i], rate(i));
  });
}

inline Report descend_at_rate(const GradientDescent& solver, const Problem& problem, Parameters& parameters,
                              Monitor& monitor) {
  const double rate = *solver.learning_rate / problem.class_weights().sum();
  if (rate * problem.penalty.greatest_curvature() >= 2) {
    fail("learning_rate ", *solver.learning_rate, " is too high for l2 ", problem.penalty.greatest_curvature(),
         "; lower it, or leave it unset");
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
  parameters = std::move(point.parameters);
  if (epoch < solver.epochs) return monitor.finish(Stop::cancelled, point.value);
  return monitor.finish(is_proven_optimal(problem, parameters, monitor) ? Stop::converged : Stop::epochs_done,
                        point.value);
}

/// It has a rate for each column from its spread, a common length found by backtracking, and momentum that
/// restarts when the objective would rise.
class AcceleratedDescent {
 public:
  AcceleratedDescent(const Problem& problem, Monitor& monitor)
      : problem_(problem),
        monitor_(monitor),
        statistics_(DataStatistics(problem, monitor).about_means(problem.intercept)),
        costs_(problem.shape()),
        centred_(problem, statistics_, costs_, monitor),
        objective_(centred_.context().objective),
        rates_(problem.size()) {
    const double greatest_curvature = statistics_.total_weight * LogisticLoss::greatest_curvature * problem.sharpness();
    for (Index k = 0; k < problem.planes; ++k) {
      for (Index col = 0; col < problem.cols(); ++col) {
        const double curvature =
            greatest_curvature * statistics_.variance(col, problem.intercept) + problem.penalty.of(col).l2;
        problem.weights(rates_)(k, col) = curvature > 1e-280 ? 1 / curvature : 1;
      }
      problem.intercepts(rates_)[k] = 1 / greatest_curvature;
    }
  }

  Report run(int epochs, Parameters& best) {
    move_origin(problem_, statistics_.shifts, 1, best);
    double least = checked_objective(objective_.value(best), problem_, {});
    Point ahead{best};
    Parameters next(problem_.size());
    Stop stop = Stop::epochs_done;
    for (int epoch = 0, streak = 0; epoch < epochs && stop == Stop::epochs_done; ++epoch) {
      objective_.evaluate(ahead);
      const double value = backtrack(ahead, next);
      const bool better = is_finite(value) && value <= least;
      const bool proven = std::min(value, least) <= ahead.value && is_proven_optimal(centred_.context(), ahead);
      streak = better ? streak + 1 : 0;
      const double momentum = (streak - 1.0) / (streak + 2.0);
      for (Index i = 0; i < best.size(); ++i) {
        ahead.parameters[i] = better ? next[i] + momentum * (next[i] - best[i]) : best[i];
      }
      objective_.confine(ahead.parameters);  // a gap is only defined within the bounds
      if (better) {
        best.swap(next);
        least = value;
      }
      if (!monitor_.record(least) && epoch + 1 < epochs) stop = Stop::cancelled;
      if (proven) stop = Stop::converged;
    }
    move_origin(problem_, statistics_.shifts, -1, best);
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
      }
      problem_.penalty.for_each_weight(problem_.weights(from.parameters), [&](const WeightPenalty& penalty, Index i) {
        bound += penalty.kink_rise(from.parameters[i], to[i] - from.parameters[i]);
      });
      const double value = objective_.value(to);
      if ((is_finite(value) && value <= bound) || length_ < 1e-12) return value;
    }
  }

  const Problem& problem_;
  Monitor& monitor_;
  DataStatistics statistics_;
  Costs costs_;
  CentredObjective centred_;
  Objective& objective_;
  Parameters rates_;
  double length_ = 1;
};

inline Report solve(const GradientDescent& solver, Problem& problem, Parameters& parameters, Monitor& monitor) {
  monitor.note_method("gradient descent");
  problem.penalty.confine(problem.weights(parameters));
  if (solver.learning_rate) return descend_at_rate(solver, problem, parameters, monitor);
  return AcceleratedDescent(problem, monitor).run(solver.epochs, parameters);
}

}  // namespace hyperplane::detail

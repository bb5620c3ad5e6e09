// Stochastic gradient descent (Robbins and Monro, 1951) over rows that are all in memory. Each row takes the step
//   W = W - rate * (weight * residual * x' + its share of the penalty's gradient)
#pragma once

#include <cmath>
#include <utility>

#include <hyperplane/solvers/detail/descent/gradient_descent.hpp>
#include <hyperplane/solvers/detail/sgd/stepper.hpp>

namespace hyperplane::detail {

/// The error of SGD falls with its count of steps, so few rows get more epochs.
inline int default_epochs(double rows) { return 1 + static_cast<int>(std::ceil(3000 / std::sqrt(rows))); }

inline Report solve(const Sgd& solver, Problem& problem, Parameters& parameters, Monitor& monitor) {
  if (problem.distributed()) fail("Sgd takes its steps one after another, so it cannot span processes; use Exact");
  monitor.note_method("SGD");
  const double rows = to_double(problem.rows());
  const int epochs = solver.epochs.value_or(default_epochs(rows));
  ColumnTally tally(needs_tally(solver, problem.penalty) ? problem.cols() : 0);
  tally.add(problem);
  const StepRule rule(solver, tally, rows);
  SgdState state;
  state.place(problem, std::move(parameters),
              solver.learning_rate ? Scaling{} : choose_scaling(problem, tally, epochs, epochs));
  const Standardizer standardizer(problem.design, state.scaling.shifts, state.scaling.scales);
  Stepper stepper(problem, rule, standardizer, state);
  Objective objective(problem, monitor);
  Visits visits(problem, solver, standardizer);
  if (!tally.columns.empty()) monitor.count_pass();
  Random random(solver.seed);
  for (int epoch = 0;; ++epoch) {
    visits.shuffle(random);
    stepper.run(visits, {0, visits.count()}, {1 - to_double(epoch) / epochs, 1 / to_double(visits.count() * epochs)});
    stepper.settle();
    monitor.count_pass();
    parameters = state.parameters(problem);
    const double value = checked_objective(objective.value(parameters), problem, solver.learning_rate);
    const bool wanted = monitor.record(value);
    if (epoch + 1 == epochs) return monitor.finish(Stop::epochs_done, value);
    if (!wanted) return monitor.finish(Stop::cancelled, value);
  }
}

}  // namespace hyperplane::detail

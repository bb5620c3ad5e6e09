// Stochastic gradient descent over rows that are all in memory.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include <hyperplane/core/random.hpp>
#include <hyperplane/solvers/gradient_descent.hpp>
#include <hyperplane/solvers/sgd_stepper.hpp>

namespace hyperplane::detail {

/// The error of SGD falls with its count of steps, so few rows get more epochs.
inline int default_epochs(double rows) {
  return static_cast<int>(std::clamp(std::ceil(1000 / std::sqrt(rows)), 1.0, 1000.0) + 2);
}

inline Report solve(const Sgd& solver, Problem& problem, Parameters& parameters, Monitor& monitor) {
  if (problem.distributed()) fail("Sgd takes its steps one after another, so it cannot span processes; use Exact");
  const double rows = to_double(problem.rows());
  const int epochs = solver.epochs.value_or(default_epochs(rows));
  StepRule rule{solver.learning_rate, solver.batch_size, rows, problem.class_weights().sum() / rows};
  Scaling scaling;
  if (!solver.learning_rate || problem.l1 > 0) {
    ColumnTally tally(problem.cols());
    tally.add(problem);
    monitor.count_pass();
    if (!std::all_of(tally.columns.begin(), tally.columns.end(),
                     [](auto& column) { return is_finite(column.squares); })) {
      problem.check_features();
    }
    rule.settle_rows = tally.rows_worth_a_sweep();
    if (!solver.learning_rate) {
      scaling = choose_scaling(tally, epochs, epochs * problem.l2 / rule.mean_weight, problem.intercept);
    }
  }
  SgdState state;
  state.place(problem, std::move(parameters), std::move(scaling));
  const Standardizer standardizer(problem.design, state.scaling.shifts, state.scaling.scales);
  Stepper stepper(problem, rule, standardizer, state);
  Objective objective(problem, monitor);
  std::vector<Index> order(solver.shuffle ? to_size(problem.rows()) : 0);
  std::iota(order.begin(), order.end(), 0);
  Random random(solver.seed);
  for (int epoch = 0;; ++epoch) {
    random.shuffle(order);
    stepper.run({0, problem.rows(), solver.shuffle ? order.data() : nullptr},
                {1 - to_double(epoch) / epochs, 1 / (rows * epochs)});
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

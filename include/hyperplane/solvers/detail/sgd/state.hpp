// Where an SGD run stands. Steps touch only a row's own features; the penalties, which touch all weights, are owed
// and settled in bulk.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include <hyperplane/solvers/detail/objective.hpp>
#include <hyperplane/solvers/detail/sgd/scaling.hpp>

namespace hyperplane::detail {

/// What stays the same from step to step.
struct StepRule {
  /// Given, the textbook rule. Unset, the rates are in the scaling, and long rows take shorter steps.
  std::optional<double> learning_rate;
  Index batch_size;
  /// The rows that the objective sums over, and their mean weight.
  double rows;
  double mean_weight;
  double settle_rows;

  StepRule(const Sgd& solver, const ColumnTally& tally, double objective_rows)
      : learning_rate(solver.learning_rate),
        batch_size(solver.batch_size),
        rows(objective_rows),
        mean_weight(tally.mean_weight()),
        settle_rows(tally.columns.empty() ? std::numeric_limits<double>::max() : tally.rows_worth_a_sweep()) {}

  double per_row(double penalty) const { return penalty / (rows * mean_weight); }
};

struct SgdState {
  /// The weights of the scaled columns, over `shrinkage`, and then the intercepts.
  Parameters position{};
  /// For each weight, a running mean of the loss's pull on it in units of the L1 penalty, from -1 to 1. A weight
  /// leaves 0 only when that thresholdes an end, so single noisy steps cannot move it.
  Eigen::VectorXd pulls{};
  Scaling scaling{};
  /// The textbook's weight decay is one factor for all weights.
  double shrinkage = 1;
  /// Sums of the rates that rows were stepped at.
  double settled_time = 0;
  double owed_time = 0;
  double owed_rows = 0;

  /// Scales the columns anew. `parameters` are in the units of x.
  void place(const Problem& problem, Parameters parameters, Scaling next) {
    scaling = std::move(next);
    position = std::move(parameters);
    shrinkage = 1;
    move_origin(problem, scaling.shifts, 1, position);
    for_each_weight(problem, [&](Index i, double scale) { position[i] /= scale; });
    if (!problem.penalty.smooth() && pulls.size() == 0) pulls.setZero(problem.weight_count());
  }

  /// In the units of x, without the penalties that are still owed.
  Parameters parameters(const Problem& problem) const {
    Parameters raw = position;
    for_each_weight(problem, [&](Index i, double scale) { raw[i] *= scale * shrinkage; });
    move_origin(problem, scaling.shifts, -1, raw);
    return raw;
  }

  /// One proximal step for all that is owed. Pulls are averaged over about half an epoch.
  void settle(const Problem& problem, const StepRule& rule) {
    const double l2 = rule.learning_rate ? 0 : rule.per_row(problem.penalty.curvature());
    const double l1 = rule.per_row(problem.penalty.threshold());
    const double past = std::min(settled_time, rule.rows / 2 * rule.learning_rate.value_or(1));
    const double owed = std::exchange(owed_time, 0);
    const double factor = std::exchange(shrinkage, 1);
    double* weights = position.data();
    if (l1 > 0 && owed > 0) {
      for_each_weight(problem, [=, pull = pulls.data()](Index i, double scale) {
        const double threshold = l1 * scale * (past + owed);
        const double pulled = weights[i] * factor + l1 * scale * past * pull[i];
        const double held = std::clamp(pulled, -threshold, threshold);
        pull[i] = held / (threshold + 1e-300);
        weights[i] = (pulled - held) / (1 + l2 * owed * scale * scale);
      });
    } else {
      for_each_weight(problem, [=](Index i, double scale) { weights[i] *= factor / (1 + l2 * owed * scale * scale); });
    }
    settled_time += owed;
    owed_rows = 0;
  }

  /// Calls `visit(index, column_scale)` in storage order.
  template <class Visit>
  void for_each_weight(const Problem& problem, const Visit& visit) const {
    const bool by_feature = problem.design.sparse();
    const Index runs = by_feature ? problem.cols() : problem.planes;
    const Index length = by_feature ? problem.planes : problem.cols();
    const double* scales = scaling.scales.empty() ? nullptr : scaling.scales.data();
    for (Index run = 0; run < runs; ++run) {
      if (by_feature || !scales) {
        const double scale = scales ? scales[run] : 1;
        for (Index i = 0; i < length; ++i) visit(run * length + i, scale);
      } else {
        for (Index i = 0; i < length; ++i) visit(run * length + i, scales[i]);
      }
    }
  }
};

}  // namespace hyperplane::detail

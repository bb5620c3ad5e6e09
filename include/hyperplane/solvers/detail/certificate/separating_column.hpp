// The commonest way for data to be separable: one column tells a class, as a rare level does that a class never has.
// The direction is then a single weight, and signs alone prove it.
#pragma once

#include <optional>

#include <hyperplane/solvers/detail/context.hpp>

namespace hyperplane::detail {

/// Whether a column's weight can grow without end or cost. A coupled hyperplane may leave that to the others, which
/// then go the other way.
inline bool can_run_off(const Problem& problem, Index col, double sign) {
  const WeightPenalty penalty = problem.penalty.of(col);
  return penalty.is_open(sign) || (problem.planes > 1 && penalty.is_open(-sign));
}

/// A separating direction for the centred columns, if a class has all of a column's positive cells and none of its
/// negative ones, or the reverse, and nothing holds that weight back. It reads the data once.
inline std::optional<Parameters> find_separating_column(const Context& context) {
  const Problem& problem = context.problem;
  const Index classes = problem.classes();
  Matrix<double> counts(2 * problem.cols(), classes);  // for each column, of its negative and its positive cells
  problem.pass().run(counts.data(), counts.size(), [&](Range rows, double* sums, Workspace& workspace) {
    problem.design.for_each_tile(rows, 1, workspace.loaded, [&](Index first, const Tile& tile) {
      for (Index i = 0; i < tile.rows(); ++i) {
        double* own = sums + problem.target(first + i);
        tile.for_each_in_row(i, [=](Index col, double value) { own[(2 * col + (value > 0)) * classes] += value != 0; });
      }
    });
    return 0.0;
  });
  context.monitor.count_pass();
  for (Index side = 0; side < counts.rows(); ++side) {
    const double total = counts.row(side).sum();
    const double sign = side % 2 == 1 ? 1 : -1;
    const bool possible = total + counts.row(side ^ 1).sum() > 0 && can_run_off(problem, side / 2, sign);
    for (Index k = classes - problem.planes; k < classes && possible; ++k) {
      if (counts(side, k) < total || counts(side ^ 1, k) > 0) continue;
      Parameters direction = Parameters::Zero(problem.size());
      problem.weights(direction)(k + problem.planes - classes, side / 2) = sign;
      move_origin(problem, context.statistics.shifts, 1, direction);
      return direction;
    }
  }
  return std::nullopt;
}

}  // namespace hyperplane::detail

// No residual of the log-loss exceeds 1, so a column's slope never exceeds the sum of weight * |cell|. Where that is
// within the L1 threshold, its weights are 0 at the optimum, and add nothing to any duality gap. Most words of a text
// are that rare.
#pragma once

#include <cmath>
#include <optional>
#include <vector>

#include <hyperplane/solvers/detail/problem.hpp>

namespace hyperplane::detail {

/// The other columns, ascending, if a copy of them would pay.
inline std::optional<std::vector<int>> screen_columns(const Problem& problem) {
  const bool applies = problem.family == Loss::log && problem.penalty.threshold() > 0 && !problem.distributed();
  if (!applies || !problem.design.sparse() || to_double(problem.weight_count()) < cost::cached_weights) {
    return std::nullopt;
  }
  Eigen::VectorXd reach(problem.cols());
  Pass(problem.rows(), cost::row(true, 1, problem.design.row_entries()) / 2, problem.threads)
      .run(reach.data(), reach.size(), [&](Range rows, double* sums, Workspace& workspace) {
        problem.design.for_each_tile(rows, 1, workspace.loaded, [&](Index first, const Tile& tile) {
          for (Index i = 0; i < tile.rows(); ++i) {
            tile.for_each_in_row(i, [=, weight = problem.row_weight(first + i)](Index col, double value) {
              sums[col] += weight * std::abs(value);
            });
          }
        });
        return 0.0;
      });
  std::vector<int> kept;
  for (int col = 0; col < problem.cols(); ++col) {
    const WeightPenalty penalty = problem.penalty.of(col);
    if (!is_finite(reach[col] * reach[col])) return std::nullopt;  // the error will name the column by its own number
    const bool idle = reach[col] <= penalty.l1 && penalty.rest() == 0;
    if (!idle || col == 0) kept.push_back(col);  // a problem needs a column
  }
  if (to_double(std::ssize(kept)) > cost::most_screened * to_double(problem.cols())) return std::nullopt;
  return kept;
}

}  // namespace hyperplane::detail

// Where rows far outnumber unknowns, a fit to a few of them ends close to the optimum, and saves most of the passes.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include <hyperplane/core/random.hpp>
#include <hyperplane/solvers/detail/problem.hpp>

namespace hyperplane::detail {

/// A weighted sample whose objective estimates the whole one, if that is much smaller. Rare classes are kept whole.
inline std::optional<Problem> subsample(const Problem& problem, const Eigen::VectorXd& class_weights) {
  const double rows = to_double(problem.rows());
  // Enough rows to pin a hyperplane's weights, and few enough to cost less than a pass or two.
  const double per_class = std::max(200 * to_double(problem.cols() + 1), 0.02 * rows / to_double(problem.classes()));
  if (problem.distributed() || 8 * per_class * to_double(problem.classes()) > rows) return std::nullopt;
  const Eigen::VectorXd odds = (class_weights * (rows / class_weights.sum() / per_class)).cwiseMax(1);
  Problem sample = problem.settings_for(problem.design, problem.planes);
  std::vector<Index> kept;
  Random random;
  double lot = 0;
  for (Index row = 0; row < problem.rows(); ++row) {
    if (row % 16 == 0) lot = random.uniform();  // neighbours share their lot, as they share cache lines
    const double against = odds[problem.target(row)];
    if (lot * against >= 1) continue;
    kept.push_back(row);
    sample.targets.push_back(problem.targets[to_size(row)]);
    sample.row_weights.push_back(problem.row_weight(row) * against);
  }
  sample.design = problem.design.select(std::move(kept));
  if (sample.class_weights().minCoeff() == 0) return std::nullopt;
  return sample;
}

}  // namespace hyperplane::detail

// Where rows far outnumber unknowns, a fit to a few of them ends close to the optimum, and saves most of the passes.
// Each row that is kept counts with its weight over its chance (Horvitz and Thompson, 1952).
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include <hyperplane/core/random.hpp>
#include <hyperplane/solvers/detail/problem.hpp>

namespace hyperplane::detail {

/// A weighted sample, of about so many rows for each class, whose objective estimates the whole one. Rare classes are
/// kept whole. There is none if it misses a class.
inline std::optional<Problem> sample_rows(const Problem& problem, const Eigen::VectorXd& class_weights,
                                          double per_class) {
  const double rows = to_double(problem.rows());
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

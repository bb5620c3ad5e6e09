// Whether dual ascent suits a problem, as a few hundred of its rows show it.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include <hyperplane/solvers/detail/costs.hpp>
#include <hyperplane/solvers/detail/problem.hpp>

namespace hyperplane::detail {

/// A row's stiffness, weight * |x|^2 / l2, is how far its own step moves its score. Below this mean, a handful of plain
/// epochs reach the optimum.
constexpr double mild_stiffness = 3;

/// The mean stiffness, if dual steps should be tried. They pay where factoring a Hessian costs more than they do, and
/// rows leave each other's scores alone: they are short beside the penalty, or few enough to have columns of their own.
inline std::optional<double> stiffness_if_dual(const Problem& problem) {
  if (!problem.design.sparse() || problem.l1 > 0 || problem.l2 == 0 || problem.distributed()) return std::nullopt;
  TileBuffer buffer;
  const std::vector<Index> picks = spread_rows(problem.rows(), 512);
  const SparseTile sample = problem.design.tile({0, std::ssize(picks), picks.data()}, buffer).sparse;
  double stiffness = 0;
  bool equally_long = true;
  for (Index i = 0; i < sample.rows; ++i) {
    const auto row = sample.row(i);
    stiffness += problem.row_weight(picks[to_size(i)]) * dot(row.values, row.values, row.size);
    equally_long = equally_long && row.size == sample.row(0).size;
  }
  stiffness /= to_double(sample.rows) * problem.l2;

  const double epoch = 1000 + to_double(problem.rows()) * problem.row_cost(problem.design.row_entries());
  const double hessian = to_double(problem.planes) * Costs::factorization(to_double(problem.cols()));
  if (!is_finite(stiffness) || hessian < epoch * std::max(std::clamp(stiffness, 1.0, 10.0), std::cbrt(stiffness))) {
    return std::nullopt;
  }
  // With many classes a primal method's steps are dear and many. Not so for an encoded table, whose rows all have one
  // entry for each of its columns: there the diagonal knows the categories.
  const Index leeway = problem.planes > 1 && !equally_long ? 30 : 1;
  const bool suits = stiffness < mild_stiffness * to_double(leeway) || problem.rows() < 4 * leeway * problem.cols();
  return suits ? std::optional(stiffness) : std::nullopt;
}

}  // namespace hyperplane::detail

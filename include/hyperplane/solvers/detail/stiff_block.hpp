// Large columns that nearly depend on each other, such as a start and an end time, form a narrow valley. A diagonal
// cannot see it, and past a ratio of 1e7 between a column and its own part, neither can a Hessian in `double`. So the
// Hessian of the few largest columns is kept as the triangle R of
//   sqrt(weight * curvature) * [1, X] = Q R
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include <hyperplane/math/detail/linear_algebra/qr.hpp>
#include <hyperplane/solvers/detail/importance_sampler.hpp>

namespace hyperplane::detail {

/// A direction whose curvature is less than this share of its columns' is lost in the rounding of their cells.
constexpr double least_resolved = 1e-24;

/// Up to `most` of the `columns`, those with the greatest mean squares, in ascending order.
inline std::vector<int> largest_columns(const DataStatistics& statistics, std::vector<int> columns, Index most) {
  if (std::ssize(columns) <= most) return columns;
  std::vector<std::pair<double, Index>> ranked;
  ranked.reserve(columns.size());
  for (const int col : columns) ranked.emplace_back(-statistics.mean_squares[col], col);
  std::nth_element(ranked.begin(), ranked.begin() + most, ranked.end());
  columns.resize(to_size(most));
  for (std::size_t i = 0; i < columns.size(); ++i) columns[i] = static_cast<int>(ranked[i].second);
  std::sort(columns.begin(), columns.end());
  return columns;
}

/// A factor's first unknown is the intercept, and the columns follow.
class StiffBlock {
 public:
  static constexpr std::string_view name = "stiff block";

  /// The columns ascend.
  StiffBlock(const Context& context, std::vector<int> columns) : context_(context), columns_(std::move(columns)) {}

  /// Takes the largest columns whose curvature can dwarf the penalty, and of those the ones in a valley.
  explicit StiffBlock(const Context& context) : context_(context) {
    constexpr Index most = 32;
    for (int col = 0; col < context.problem.cols(); ++col) {
      const WeightPenalty penalty = context.problem.penalty.of(col);
      const double slight = 1e4 * (penalty.l2 + penalty.l1 * penalty.l1);
      if (context.statistics.scatter(col) > slight && !context.statistics.is_indicator(col)) columns_.push_back(col);
    }
    columns_ = largest_columns(context.statistics, std::move(columns_), most);
    if (columns_.size() > 1) estimate(std::min<Index>(context.problem.planes, 3));
    keep_dependent_columns();
  }

  const std::vector<int>& columns() const { return columns_; }
  bool empty() const { return columns_.empty(); }
  Index size() const { return std::ssize(columns_) + 1; }

  /// Whether a valley is too narrow for a Hessian in `double`, and yet more than rounding.
  bool has_hidden_valley() const { return hidden_valley_; }

  /// Estimates each hyperplane's factor at the latest point.
  void refresh() { estimate(context_.problem.planes); }

  /// That of one hyperplane and some of its unknowns, with the penalty.
  TriangularFactor factor(Index k, std::span<const Index> unknowns) const {
    Matrix<double> picked(size(), std::ssize(unknowns));
    for (Index i = 0; i < picked.size(); ++i) {
      picked.data()[i] = factors_[to_size(k)].upper()(i / picked.cols(), unknowns[to_size(i % picked.cols())]);
    }
    TriangularFactor factor(picked.cols());
    factor.add_copy(strided(picked).read_only());
    add_ridge(factor, unknowns);
    return factor;
  }

  /// That of the sum over hyperplanes, with the penalty.
  TriangularFactor pooled() const {
    TriangularFactor factor(size());
    for (const TriangularFactor& each : factors_) factor.add_copy(strided(each.upper()));
    std::vector<Index> all(to_size(size()));
    std::iota(all.begin(), all.end(), Index{0});
    add_ridge(factor, all);
    return factor;
  }

 private:
  void add_ridge(TriangularFactor& factor, std::span<const Index> unknowns) const {
    Eigen::VectorXd diagonal = Eigen::VectorXd::Zero(factor.size());
    for (Index j = 0; j < factor.size(); ++j) {
      if (unknowns[to_size(j)] == 0) continue;
      const double ridge = context_.problem.penalty.of(columns_[to_size(unknowns[to_size(j)] - 1)]).l2;
      diagonal[j] = ridge + least_resolved * factor.column_square(j);
    }
    factor.add_diagonal(diagonal);
  }

  /// A column is in a valley if the others explain nearly all that the intercept leaves of it.
  void keep_dependent_columns() {
    constexpr double least_inflation = 30;
    const TriangularFactor factor = pooled();
    std::vector<int> kept;
    for (Index j = 1; j < size() && !factors_.empty(); ++j) {
      Eigen::VectorXd row = Eigen::VectorXd::Unit(size(), j);  // becomes row j of the inverse
      factor.solve_lower(row.data());
      const double inflation = dot(row, row) * (factor.column_square(j) - std::pow(factor.upper()(0, j), 2));
      if (is_finite(inflation) && inflation > least_inflation) kept.push_back(columns_[to_size(j - 1)]);
      hidden_valley_ = hidden_valley_ || (factor.pivot(j) < 1e-11 && factor.pivot(j) > 10 * least_resolved);
    }
    columns_ = std::move(kept);
  }

  void estimate(Index planes) {
    const Problem& problem = context_.problem;
    const ImportanceSampler sampler(context_);
    const double draws = cost::l1_draws_per_column * to_double(size()) + 10 * cost::extra_draws;
    const bool all_rows = context_.costs.rows <= draws;
    const std::vector<double> thresholds = all_rows ? std::vector<double>() : sampler.thresholds(draws);
    const Standardizer picked(problem.design, context_.statistics.shifts, {}, &columns_);
    factors_.assign(to_size(planes), TriangularFactor(size()));
    ++estimates_;
    const double work =
        to_double(planes) * std::min(draws, context_.costs.rows) * context_.costs.draw(to_double(size()));
    parallel_ranges(planes, work, problem.threads, [&](Range some) {
      Draws drawn;
      for (Index k = some.begin; k < some.end; ++k) {
        const auto seed = static_cast<std::uint64_t>(estimates_ * planes + k);
        all_rows ? sampler.draw_all({k, k}, {0, problem.rows()}, drawn)
                 : sampler.draw({k, k}, thresholds[to_size(k)], {0, problem.rows()}, seed, drawn);
        add_rows(picked, drawn, factors_[to_size(k)]);
      }
    });
    if (problem.distributed()) std::for_each(factors_.begin(), factors_.end(), [&](auto& each) { gather(each); });
  }

  void add_rows(const Standardizer& picked, const Draws& drawn, TriangularFactor& factor) const {
    const Design& design = context_.problem.design;
    const Index step = std::min<Index>(128, design.tile_rows(1));
    Workspace space;
    for (Index first = 0; first < drawn.rows.count; first += step) {
      const Tile tile = picked.apply(design.tile(drawn.rows.part(first, step), space.loaded), space.derived);
      const Strided<double> rows = zero_tile(space.scores, size(), tile.rows()).transposed();
      for (Index i = 0; i < tile.rows(); ++i) {
        const double root = std::sqrt(drawn.weights.data()[first + i]);
        rows(i, 0) = context_.problem.intercept ? root : 0;
        tile.for_each_in_row(i, [&](Index place, double value) { rows(i, place + 1) += root * value; });
      }
      factor.add_rows(rows);
    }
  }

  /// The factor of all processes' rows is that of their factors, stacked.
  void gather(TriangularFactor& factor) const {
    const Processes& processes = context_.problem.processes;
    Matrix<double> stack = Matrix<double>::Zero(processes.count * size(), size());
    std::copy_n(factor.upper().data(), size() * size(), &stack(processes.rank * size(), 0));
    context_.problem.sum(stack.data(), stack.size());
    factor = TriangularFactor(size());
    factor.add_copy(strided(stack).read_only());
  }

  Context context_;
  std::vector<int> columns_;
  std::vector<TriangularFactor> factors_;
  Index estimates_ = 0;
  bool hidden_valley_ = false;
};

}  // namespace hyperplane::detail

// The penalty seam: the elastic net, with a factor and bounds for each column, as in glmnet (Friedman, Hastie and
// Tibshirani, 2010),
//   R(W) = sum over weights of factor * (l2/2 * w^2 + l1 * |w|),   lower <= w <= upper
#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include <hyperplane/core/detail/matrix_views.hpp>
#include <hyperplane/math/detail/kernels/vectors.hpp>
#include <hyperplane/solvers/detail/weight_penalty.hpp>

namespace hyperplane::detail {

/// Weights are given as the problem lays them out: a row for each hyperplane, without gaps.
class ElasticNet {
 public:
  struct Column {
    double factor = 1;
    Bounds bounds{};
  };

  ElasticNet() = default;
  ElasticNet(double l2, double l1) : l2_(l2), l1_(l1) {}

  ElasticNet(double l2, double l1, std::vector<Column> columns) : l2_(l2), l1_(l1) {
    if (columns.empty()) return;
    least_factor_ = greatest_factor_ = columns[0].factor;
    for (const Column& column : columns) {
      least_factor_ = std::min(least_factor_, column.factor);
      greatest_factor_ = std::max(greatest_factor_, column.factor);
      bounded_ = bounded_ || column.bounds.lower > -unbounded || column.bounds.upper < unbounded;
    }
    if (least_factor_ == greatest_factor_) {
      l2_ *= std::exchange(least_factor_, 1);
      l1_ *= std::exchange(greatest_factor_, 1);
      for (Column& column : columns) column.factor = 1;
    }
    if (bounded_ || (least_factor_ < greatest_factor_ && (l2 > 0 || l1 > 0))) {
      columns_ = std::make_shared<const std::vector<Column>>(std::move(columns));
    }
  }

  /// Whether all columns have the same penalty, and no bounds.
  bool uniform() const { return !columns_; }
  bool bounded() const { return bounded_; }
  bool absent() const { return l2_ == 0 && l1_ == 0 && !bounded_; }
  bool smooth() const { return l1_ == 0 && !bounded_; }
  /// Whether it is the same L2 term on all columns and no more, so that the optimal weights are a combination of the
  /// rows.
  bool quadratic() const { return l2_ > 0 && l1_ == 0 && uniform(); }
  /// Whether no column is unpenalised.
  bool covers_all() const { return (l2_ > 0 || l1_ > 0) && least_factor_ > 0; }

  WeightPenalty of(Index col) const {
    if (uniform()) return {l2_, l1_};
    const Column& column = (*columns_)[to_size(col)];
    return {l2_ * column.factor, l1_ * column.factor, column.bounds};
  }

  double factor(Index col) const { return uniform() ? 1 : (*columns_)[to_size(col)].factor; }

  /// What the smooth term adds to the Hessian's diagonal, at a factor of 1.
  double curvature() const { return l2_; }
  double least_curvature() const { return l2_ * least_factor_; }
  double greatest_curvature() const { return l2_ * greatest_factor_; }
  /// The slope that a weight must overcome to leave 0, at a factor of 1.
  double threshold() const { return l1_; }

  /// The penalty of the hyperplanes w/2 and -w/2 together, as one of w. There must be no bounds.
  ElasticNet of_halves() const {
    ElasticNet halves = *this;
    halves.l2_ /= 2;
    return halves;
  }

  ElasticNet times(double strength) const {
    ElasticNet stronger = *this;
    stronger.l2_ *= strength;
    stronger.l1_ *= strength;
    return stronger;
  }

  /// The penalty over `unit`, of the weights over `unit`.
  ElasticNet in_units_of(double unit) const {
    std::vector<Column> columns = uniform() ? std::vector<Column>() : *columns_;
    for (Column& column : columns) {
      for (double* bound : {&column.bounds.lower, &column.bounds.upper}) {
        *bound /= std::abs(*bound) < unbounded ? unit : 1;
      }
    }
    return {l2_ * unit, l1_, std::move(columns)};
  }

  ElasticNet of_columns(std::span<const int> kept) const {
    std::vector<Column> columns;
    for (std::size_t j = 0; j < kept.size() && !uniform(); ++j) columns.push_back((*columns_)[to_size(kept[j])]);
    return {l2_, l1_, std::move(columns)};
  }

  double value(Strided<const double> weights, int threads) const {
    if (uniform()) {
      return sum_over_slices(weights.rows * weights.cols, threads, [&](Range slice) {
        const double* some = weights.data + slice.begin;
        const double squares = l2_ > 0 ? l2_ / 2 * dot(some, some, slice.size()) : 0;
        return squares + (l1_ > 0 ? l1_ * Eigen::VectorXd::Map(some, slice.size()).lpNorm<1>() : 0);
      });
    }
    double sum = 0;
    for_each_weight(weights, [&](const WeightPenalty& own, Index place) { sum += own.value(weights.data[place]); });
    return sum;
  }

  /// Adds the smooth term's gradient.
  void add_gradient(Strided<const double> weights, double* gradient) const {
    if (l2_ == 0) return;
    if (uniform()) return add_scaled(l2_, weights.data, gradient, weights.rows * weights.cols);
    for_each_weight(weights,
                    [&](const WeightPenalty& own, Index place) { gradient[place] += own.l2 * weights.data[place]; });
  }

  /// Moves weights that lie outside their bounds onto them.
  void confine(Strided<double> weights) const {
    if (!bounded_) return;
    for_each_weight(weights.read_only(), [&](const WeightPenalty& own, Index place) {
      weights.data[place] = own.bounds.nearest(weights.data[place]);
    });
  }

  /// Calls `visit(its penalty, place)` for each weight.
  template <class Visit>
  void for_each_weight(Strided<const double> weights, const Visit& visit) const {
    for (Index col = 0; col < weights.cols; ++col) {
      const WeightPenalty own = of(col);
      for (Index k = 0; k < weights.rows; ++k) visit(own, k * weights.row_step + col * weights.col_step);
    }
  }

 private:
  double l2_ = 0;
  double l1_ = 0;
  std::shared_ptr<const std::vector<Column>> columns_;
  double least_factor_ = 1;
  double greatest_factor_ = 1;
  bool bounded_ = false;
};

}  // namespace hyperplane::detail

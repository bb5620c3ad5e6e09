// For any distributions q, one for each row, whose weighted class totals are those of the labels y, the objective is
// above its optimum by at most the Fenchel duality gap (Boyd and Vandenberghe, 2004, chapter 5)
//   sum of weight * KL(q || p)  +  R(W) + R*(-G) + <W, G>,   G = X' diag(weight) (q - y)
// where p are the model's probabilities and R is the penalty. With q = p and the L2 penalty, that is
// |gradient|^2 / (2 l2). Each q here is p tilted by a step d: q = p + (a row's Hessian) * (its scores under d). Its
// divergence is at most d' H d, and G changes by H d.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include <hyperplane/solvers/detail/certificate/intercept_hessian.hpp>

namespace hyperplane::detail {

/// A column's weights, with their slopes.
inline WeightPenalty::Column column_at(const Problem& problem, const Point& point, const Parameters& slopes,
                                       Index col) {
  const auto weights = problem.weights(point.parameters);
  return {weights.at(0, col), problem.weights(slopes).at(0, col), weights.rows, weights.row_step};
}

/// By Cauchy and Schwarz, a tilt with this divergence changes a column's slopes by no more.
inline double slope_doubt(const Context& context, Index col, double divergence) {
  if (divergence == 0) return 0;
  const double greatest = with_loss(context.problem.loss(), [](auto loss) { return loss.greatest_curvature; });
  return std::sqrt(greatest * divergence * context.statistics.scatter(col));
}

/// The penalty's share of the gap, sorted by the columns' mean squares over their factors. The share of a large column
/// stays large even near the optimum, since the bound credits it with no curvature but the penalty's.
class PenaltyGaps {
 public:
  /// `slopes` are the smooth objective's at the dual point, or before a last tilt with this `divergence`.
  PenaltyGaps(const Context& context, const Point& point, const Parameters& slopes, double divergence = 0) {
    const Problem& problem = context.problem;
    for (Index col = 0; col < problem.cols(); ++col) {
      const double doubt = slope_doubt(context, col, divergence);
      bands_[band_of(context, col)].add(
          problem.penalty.of(col).fenchel_gap(column_at(problem, point, slopes, col), doubt, point.value));
    }
  }

  FenchelGap all() const {
    FenchelGap gap;
    for (const FenchelGap& each : bands_) gap.add(each);
    return gap;
  }

  /// The greatest band up to which the columns' share is within `allowance`, to be passed to `columns_above`.
  std::size_t bearable_band(double objective, double allowance) const {
    FenchelGap gap = bands_[0];
    std::size_t last = 0;
    for (; last + 1 < unpenalized_band; ++last) {
      gap.add(bands_[last + 1]);
      if (!(gap.total(0, objective) <= allowance)) break;
    }
    return last;
  }

  /// Band 0 has the constant columns. The last has the unpenalised ones, whose slopes a tilt must cancel as it does the
  /// intercepts'.
  static constexpr std::size_t unpenalized_band = 129;
  static constexpr std::size_t band_count = unpenalized_band + 1;

  static std::size_t band_below(const Context& context, Index col) {
    return std::max<std::size_t>(band_of(context, col), 1) - 1;
  }

  static std::vector<int> columns_above(const Context& context, std::size_t last) {
    std::vector<int> columns;
    for (int col = 0; col < context.problem.cols(); ++col) {
      if (band_of(context, col) > last) columns.push_back(col);
    }
    return columns;
  }

 private:
  /// Each band between spans a factor of 4, from 2^-96 to 2^160.
  static std::size_t band_of(const Context& context, Index col) {
    const ElasticNet& penalty = context.problem.penalty;
    const double mean_square = context.statistics.mean_squares[col];
    if (mean_square == 0) return 0;
    if (penalty.of(col).unpenalized()) return unpenalized_band;
    const auto exponent = static_cast<Index>(magnitude_bits(mean_square / penalty.factor(col)) >> 52) - 1023;
    return to_size(1 + std::clamp<Index>(exponent + 96, 0, 255) / 2);
  }

  std::array<FenchelGap, band_count> bands_{};
};

/// The divergence of a lone hyperplane's residuals once those of the heavier class have shrunk to balance the other's.
/// It is convex, and is the loss where they shrink to 0. That serves where no row has curvature left for a tilt.
inline double shrinking_divergence(const Context& context, const Point& point) {
  const Problem& problem = context.problem;
  if (problem.planes > 1 || problem.soft) return infeasible;
  const float* residuals = context.objective.residuals().data;
  double mass = 0;
  for (Index row = 0; row < problem.rows(); ++row) mass += problem.row_weight(row) * std::abs(residuals[row]);
  const double share = 2 * std::abs(*problem.intercepts(point.gradient)) / (problem.sum(mass) + 1e-300);
  return share < 0.25 ? share * point.value : infeasible;
}

/// The gap for a tilt by the intercepts alone, without reading the data.
inline double gradient_bound(const Context& context, const Point& point) {
  const Problem& problem = context.problem;
  const auto residuals = [&](Range rows, Buffer<double>& buffer) {
    return context.objective.residual_tile(rows, buffer);
  };
  const double* slopes = problem.intercepts(point.gradient);
  const std::optional<Eigen::VectorXd> step = intercept_step(problem, residuals, slopes);
  const double divergence = !step ? shrinking_divergence(context, point) : with_loss(problem.loss(), [&](auto loss) {
    return loss.balancing_divergence(std::abs(dot(step->data(), slopes, problem.planes)), dot(*step, *step),
                                     point.value);
  });
  if (divergence >= infeasible) return infeasible;
  return PenaltyGaps(context, point, point.gradient, divergence).all().total(divergence, point.value);
}

/// The relative excess that a gap proves, with what rounding can add to it in the sums.
inline double relative_gap(double objective, double gap) {
  const double excess = std::max(gap, 0.0) + 1e-13 * objective;
  return excess < objective ? excess / (objective - excess) : infeasible;
}

/// What rounding adds to the root of a gap: in scores whose terms cancel, and in intercepts that make up for columns
/// far from 0. An error in every score moves that root by at most itself times the root of the rows' curvature.
inline double rounding_root(const Context& context, const Point& point) {
  const auto weights = context.problem.weights(point.parameters);
  double squares = 0;
  for (Index col = 0; col < weights.cols; ++col) {
    double largest = 0;
    for (Index k = 0; k < weights.rows; ++k) largest = std::max(largest, std::abs(weights(k, col)));
    if (largest > 0) squares += largest * largest * context.statistics.usual_square(col);
  }
  const double terms = largest_offset(weights, context.statistics.shifts) + std::sqrt(squares);
  const double rows = context.statistics.total_weight;
  return 4e-16 * terms * std::sqrt(context.problem.family == Loss::log ? std::min(rows, 2 * point.value) : 2 * rows);
}

/// The relative excess that a gap proves for the model in the caller's columns.
inline double rounded_gap(const Point& point, double gap, double rounding_root) {
  return relative_gap(point.value, std::pow(std::sqrt(gap) + rounding_root, 2));
}

}  // namespace hyperplane::detail

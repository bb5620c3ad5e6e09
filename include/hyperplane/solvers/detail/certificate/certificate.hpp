// The checks behind `converged`. A small predicted decrease alone is not enough, since a Hessian that is stale, partial
// or ruled by an outlier predicts too little.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <hyperplane/solvers/detail/context.hpp>
#include <hyperplane/solvers/detail/penalty.hpp>

namespace hyperplane::detail {

/// How far above the optimum a fit may end. Less than this least share would be lost in rounding.
inline double allowance_at(const Point& point, double tolerance) { return std::max(tolerance, 1e-15) * point.value; }

class Optimality {
 public:
  explicit Optimality(const Context& context)
      : problem_(context.problem), statistics_(context.statistics), curvature_(context.curvature) {
    for (Index col = 0; col < problem_.cols(); ++col) {
      if (statistics_.has_outliers(col)) outlier_columns_.push_back(col);
    }
  }

  void note(double value) { values_.push_back(value); }

  /// A class that is ruled out everywhere has no curvature, so a Hessian predicts no gain from its intercept, however
  /// hard its rows pull.
  bool intercepts_are_settled(const Point& point, double allowance) const {
    const std::vector<double> curvatures = curvature_.importances(std::vector<double>(to_size(problem_.planes), 1e30));
    for (Index k = 0; k < problem_.planes; ++k) {
      const double slope = std::abs(problem_.intercepts(point.gradient)[k]);
      const bool matters = slope * (100 + std::abs(problem_.intercepts(point.parameters)[k])) > allowance;
      if (matters && slope > 10 * curvatures[to_size(k)] * statistics_.total_weight / statistics_.rows) return false;
    }
    return true;
  }

  /// An outlier's curvature can pin a weight while the other rows still pull at it. So the slope must also be small
  /// beside the curvature of usual cells, of which the objective's value is an upper estimate.
  bool slopes_are_settled(const Point& point, double allowance) const {
    if (!intercepts_are_settled(point, allowance)) return false;
    const auto weights = problem_.weights(point.parameters);
    const auto gradient = problem_.weights(point.gradient);
    return std::all_of(outlier_columns_.begin(), outlier_columns_.end(), [&](Index col) {
      double squares = 0;
      for (Index k = 0; k < problem_.planes; ++k) {
        squares += std::pow(violation(gradient(k, col), weights(k, col), problem_.l1), 2);
      }
      return squares <= allowance * (problem_.l2 + statistics_.usual_squares[col] * point.value);
    });
  }

  /// Whether a Hessian still holds, given the drift since it was estimated and the drift after the latest step, which
  /// differ if it has just been estimated.
  ///
  /// Rows whose loss is fading away can pin the weights by their curvature until they are all but gone, unless the L2
  /// penalty bends the objective more than they can. So with a weak penalty, no row may have faded in the last step,
  /// and the predicted decrease needs a wider margin.
  bool curvature_holds(const Drift& drift, const Drift& last_drift, double decrease, double allowance) const {
    if (curvature_.remembers_guards()) return false;
    const double harmless = 30 * problem_.l2 / (statistics_.row_square * std::sqrt(statistics_.rows) + 1e-300);
    if (harmless >= allowance) return drift.hidden_loss <= allowance / 4;
    return 100 * decrease <= allowance &&
           std::max(drift.lost_curvature, last_drift.lost_curvature) <= std::max(harmless / 4, 1e-13 * allowance);
  }

  /// The L2 penalty bends the objective by at least `l2`, which bounds the distance from the optimum. The intercepts
  /// have no penalty, so what settling them could add to the other slopes counts too.
  bool bounded_by_penalty(const Point& point, double allowance) const {
    const double* intercepts = problem_.intercepts(point.gradient);
    return dot(point.gradient, point.gradient) +
               dot(intercepts, intercepts, problem_.planes) * statistics_.row_square <=
           1.9 * problem_.l2 * allowance;
  }

  /// Whether the last fifth of the steps gained less than `gain`. At a steady rate, that stretch brings more than a
  /// digit, so less than it gained is left.
  bool levelled_off(double gain) const {
    const std::size_t window = std::max<std::size_t>(2, values_.size() / 5);
    return values_.size() > window && values_[values_.size() - 1 - window] - values_.back() <= gain;
  }

  /// Whether many steps in a row have gained nothing, as happens when only rounding errors are left. It says so once
  /// for each such stretch.
  bool stuck() {
    constexpr std::size_t patience = 8;
    if (values_.size() <= stuck_at_ + patience || values_[values_.size() - 1 - patience] > values_.back()) return false;
    stuck_at_ = values_.size();
    return true;
  }

 private:
  const Problem& problem_;
  const DataStatistics& statistics_;
  const Curvature& curvature_;
  std::vector<Index> outlier_columns_;
  std::vector<double> values_;
  std::size_t stuck_at_ = 0;
};

}  // namespace hyperplane::detail

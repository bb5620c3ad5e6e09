// The scale a >= 0 and the offsets b under which scores s are the best log-odds of their rows' classes:
//
//   minimise  sum over rows of  w (log sum_k exp(z_k) - sum_k t_k z_k),  where z_k = a s_k + b_k and b_0 = 0.
//
// For two classes this is Platt's method (1999), and for more a temperature with class offsets. As in Platt's, the
// targets t stop short of certainty, so the optimum is finite even if the scores separate the classes: a row of a class
// of n leaves 1 / ((K - 1) (n + 2)) to the other classes, in equal parts.
//
// Newton's method finds it. Its steps come from conjugate gradients, so time and memory are linear in the classes.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include <hyperplane/core/detail/row_weights.hpp>
#include <hyperplane/math/detail/kernels/vectors.hpp>

namespace hyperplane::detail {

class PlattScaling {
 public:
  /// `scores` has a column for each class, and `targets` each row's column. Every class must have rows, and every row
  /// a weight above 0.
  PlattScaling(Matrix<double> scores, std::vector<Index> targets, std::vector<double> weights)
      : scores_(std::move(scores)),
        targets_(std::move(targets)),
        weights_(std::move(weights)),
        p_(scores_.rows(), scores_.cols()),
        centres_(to_size(classes())),
        doubts_(to_size(classes())),
        point_(to_size(classes())) {
    const double total = std::accumulate(weights_.begin(), weights_.end(), 0.0);
    const double rows = total * rows_per_weight(scores_.rows(), total);
    for (double& weight : weights_) weight /= total;
    standardize();
    std::vector<double> shares(to_size(classes()));
    for (std::size_t row = 0; row < targets_.size(); ++row) shares[to_size(targets_[row])] += weights_[row];
    for (std::size_t k = 0; k < shares.size(); ++k) {
      doubts_[k] = 1 / (to_double(classes() - 1) * (rows * shares[k] + 2));
    }
    start_from(shares);
    minimize();
  }

  double scale() const { return point_[0] / unit_; }
  double offset(Index k) const {
    return (k > 0 ? point_[to_size(k)] : 0) - scale() * (centres_[to_size(k)] - centres_[0]);
  }

 private:
  /// The scale, in the place of b_0, and then the other offsets.
  using Unknowns = std::vector<double>;

  Index classes() const { return scores_.cols(); }

  double target(Index row, Index k) const {
    const Index own = targets_[to_size(row)];
    return k == own ? 1 - doubts_[to_size(own)] : doubts_[to_size(own)] / to_double(classes() - 1);
  }

  double log_odds(const Unknowns& at, Index row, Index k) const {
    return at[0] * scores_(row, k) + (k > 0 ? at[to_size(k)] : 0);
  }

  /// Centres each column and brings all within 1, which keeps the scale apart from the offsets.
  void standardize() {
    for (Index row = 0; row < scores_.rows(); ++row) {
      add_scaled(weights_[to_size(row)], &scores_(row, 0), centres_.data(), classes());
    }
    double reach = 0;
    double size = 0;
    for (Index i = 0; i < scores_.size(); ++i) {
      size = std::max(size, std::abs(scores_.data()[i]));
      reach = std::max(reach, std::abs(scores_.data()[i] -= centres_[to_size(i % classes())]));
    }
    const bool varies = reach > 1e-9 * size;  // by more than the centres' rounding
    if (varies) unit_ = reach;
    for (Index i = 0; i < scores_.size(); ++i) scores_.data()[i] = varies ? scores_.data()[i] / unit_ : 0;
  }

  /// The optimum at a scale of 0, where each class has its share of the targets.
  void start_from(const std::vector<double>& shares) {
    const double others = to_double(classes() - 1);
    const double doubt = dot(shares.data(), doubts_.data(), classes());
    const auto share_of_targets = [&](std::size_t k) {
      return shares[k] * (1 - doubts_[k]) + (doubt - shares[k] * doubts_[k]) / others;
    };
    for (std::size_t k = 1; k < shares.size(); ++k) point_[k] = std::log(share_of_targets(k) / share_of_targets(0));
  }

  /// It leaves the probabilities in `p_`.
  double loss(const Unknowns& at) {
    double sum = 0;
    for (Index row = 0; row < p_.rows(); ++row) {
      double* const p = &p_(row, 0);
      for (Index k = 0; k < classes(); ++k) p[k] = log_odds(at, row, k);
      const double top = *std::max_element(p, p + classes());
      double expected = 0;
      double total = 0;
      for (Index k = 0; k < classes(); ++k) {
        expected += target(row, k) * (p[k] - top);
        total += p[k] = std::exp(p[k] - top);
      }
      for (Index k = 0; k < classes(); ++k) p[k] /= total;
      sum += weights_[to_size(row)] * (std::log(total) - expected);
    }
    return sum;
  }

  /// The chain rule, from a slope for each log-odds to one for each unknown.
  template <class Slope>
  void add_slopes(Index row, const Slope& slope_of, Unknowns& sums) const {
    for (Index k = 0; k < classes(); ++k) {
      const double slope = weights_[to_size(row)] * slope_of(k);
      sums[0] += slope * scores_(row, k);
      if (k > 0) sums[to_size(k)] += slope;
    }
  }

  Unknowns gradient() const {
    Unknowns sums(point_.size());
    for (Index row = 0; row < p_.rows(); ++row) {
      add_slopes(
          row, [&](Index k) { return p_(row, k) - target(row, k); }, sums);
    }
    return sums;
  }

  Unknowns hessian_times(const Unknowns& direction) const {
    Unknowns sums(point_.size());
    for (Index row = 0; row < p_.rows(); ++row) {
      double mean = 0;
      for (Index k = 0; k < classes(); ++k) mean += p_(row, k) * log_odds(direction, row, k);
      add_slopes(
          row, [&](Index k) { return p_(row, k) * (log_odds(direction, row, k) - mean); }, sums);
    }
    return sums;
  }

  Unknowns hessian_diagonal() const {
    Unknowns diagonal(point_.size());
    diagonal[0] = 1;
    diagonal[0] = hessian_times(diagonal)[0];
    for (Index row = 0; row < p_.rows(); ++row) {
      for (Index k = 1; k < classes(); ++k) {
        diagonal[to_size(k)] += weights_[to_size(row)] * p_(row, k) * (1 - p_(row, k));
      }
    }
    return diagonal;
  }

  /// Solves H step = gradient, until the residual has fallen a hundredfold.
  Unknowns newton_step(Unknowns residual) const {
    const Unknowns diagonal = hessian_diagonal();
    Unknowns step(point_.size());
    Unknowns direction(point_.size());
    Unknowns scaled(point_.size());
    double first = 0;
    double before = 0;
    for (Index iteration = 0; iteration < classes(); ++iteration) {
      for (std::size_t i = 0; i < scaled.size(); ++i) scaled[i] = residual[i] / std::max(diagonal[i], 1e-100);
      const double now = dot(residual.data(), scaled.data(), classes());
      if (iteration == 0) first = before = now;
      if (now <= 1e-4 * first) break;
      for (std::size_t i = 0; i < scaled.size(); ++i) direction[i] = scaled[i] + now / before * direction[i];
      const Unknowns product = hessian_times(direction);
      const double curvature = dot(direction.data(), product.data(), classes());
      if (curvature <= 0) break;
      add_scaled(now / curvature, direction.data(), step.data(), classes());
      add_scaled(-now / curvature, product.data(), residual.data(), classes());
      before = now;
    }
    return step;
  }

  void minimize() {
    constexpr int most_steps = 200;
    double value = loss(point_);
    Unknowns slopes = gradient();
    // The loss is convex, so if it does not fall as the scale leaves 0, no positive scale is better.
    if (slopes[0] > -1e-15) return;
    for (int steps = 0; steps < most_steps; ++steps, slopes = gradient()) {
      const Unknowns step = newton_step(slopes);
      const double promise = dot(slopes.data(), step.data(), classes());
      if (promise <= 1e-13 * value || !descend(step, promise, value)) return;
    }
    fail("the calibration did not converge");
  }

  /// Armijo's backtracking. False if rounding hides any gain.
  bool descend(const Unknowns& step, double promise, double& value) {
    for (double length = 1; length * promise > 1e-15 * value; length /= 2) {
      Unknowns trial = point_;
      add_scaled(-length, step.data(), trial.data(), classes());
      if (const double reached = loss(trial); reached <= value - 1e-4 * length * promise) {
        point_ = std::move(trial);
        value = reached;
        return true;
      }
    }
    return false;
  }

  Matrix<double> scores_;
  std::vector<Index> targets_;
  std::vector<double> weights_;  // they sum to 1
  Matrix<double> p_;
  std::vector<double> centres_;
  double unit_ = 1;
  std::vector<double> doubts_;  // what a row of each class leaves to the others
  Unknowns point_;
};

}  // namespace hyperplane::detail

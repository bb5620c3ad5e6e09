// The L-BFGS memory: recent steps and the changes of gradient along them, which correct a preconditioner.
#pragma once

#include <algorithm>
#include <vector>

#include <hyperplane/math/vectors.hpp>

namespace hyperplane::detail {

class Lbfgs {
 public:
  explicit Lbfgs(Index capacity) : capacity_(to_size(capacity)) {}

  bool empty() const { return count_ == 0; }
  void clear() { count_ = 0; }

  /// Remembers the step between two points. One along which rounding hides the curvature is dropped.
  template <class Point>
  void remember(const Point& from, const Point& to) {
    if (count_ == capacity_) {
      std::rotate(pairs_.begin(), pairs_.begin() + 1, pairs_.end());
      --count_;
    }
    if (count_ == pairs_.size()) pairs_.emplace_back();
    Pair& pair = pairs_[count_];
    pair.step = to.parameters - from.parameters;
    pair.change = to.gradient - from.gradient;
    pair.curvature = dot(pair.step, pair.change);
    if (pair.curvature > 1e-300) ++count_;
  }

  /// The factor that would make `precondition` right, on average, along the latest step; 1 if there is none.
  template <class Precondition>
  double fitting_scale(Eigen::VectorXd& scratch, const Precondition& precondition) const {
    if (empty()) return 1;
    const Pair& latest = pairs_[count_ - 1];
    scratch = latest.change;
    precondition(scratch);
    const double predicted = dot(scratch, latest.change);
    return predicted > 0 ? latest.curvature / predicted : 1;
  }

  /// Multiplies `values` by the inverse Hessian, by the two-loop recursion around `precondition(values)`.
  template <class Precondition>
  void apply(Eigen::VectorXd& values, const Precondition& precondition) {
    for (std::size_t i = count_; i-- > 0;) {
      Pair& pair = pairs_[i];
      pair.share = dot(pair.step, values) / pair.curvature;
      add_scaled(-pair.share, pair.change, values);
    }
    precondition(values);
    for (std::size_t i = 0; i < count_; ++i) {
      const Pair& pair = pairs_[i];
      add_scaled(pair.share - dot(pair.change, values) / pair.curvature, pair.step, values);
    }
  }

 private:
  struct Pair {
    Eigen::VectorXd step;
    Eigen::VectorXd change;
    double curvature = 0;
    double share = 0;
  };

  std::size_t capacity_;
  std::size_t count_ = 0;
  std::vector<Pair> pairs_;
};

}  // namespace hyperplane::detail

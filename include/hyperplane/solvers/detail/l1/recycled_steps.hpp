// Conjugate gradients solve much the same system again and again. So the steps of earlier solves, with their images,
// correct the preconditioner of the next as in L-BFGS (Morales and Nocedal, 2000).
#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include <hyperplane/math/detail/kernels/vectors.hpp>

namespace hyperplane::detail {

class RecycledSteps {
 public:
  /// Vectors are given for the `free` ones among so many unknowns.
  RecycledSteps(Index unknowns, Index capacity) : unknowns_(unknowns), capacity_(capacity) {}

  void remember(std::span<const Index> free, const Eigen::VectorXd& step, const Eigen::VectorXd& image) {
    if (capacity_ == 0) return;
    if (std::ssize(kept_) == capacity_) kept_.erase(kept_.begin());
    Pair& pair = kept_.emplace_back(Pair{Eigen::VectorXd::Zero(unknowns_), Eigen::VectorXd::Zero(unknowns_)});
    for (Index a = 0; a < step.size(); ++a) {
      pair.step[free[to_size(a)]] = step[a];
      pair.image[free[to_size(a)]] = image[a];
    }
  }

  /// Fixes the correction for one solve. A step that owed much to unknowns that are no longer free is left out.
  void begin(std::span<const Index> free) {
    used_.clear();
    for (const Pair& pair : kept_) {
      Pair part{Eigen::VectorXd(std::ssize(free)), Eigen::VectorXd(std::ssize(free))};
      for (Index a = 0; a < part.step.size(); ++a) {
        part.step[a] = pair.step[free[to_size(a)]];
        part.image[a] = pair.image[free[to_size(a)]];
      }
      part.curvature = dot(part.step, part.image);
      if (part.curvature > 0.7 * dot(pair.step, pair.image)) used_.push_back(std::move(part));
    }
  }

  /// The two-loop recursion around `precondition`.
  void apply(Eigen::VectorXd& values, FunctionRef<void()> precondition) const {
    std::vector<double> shares(used_.size());
    for (std::size_t i = used_.size(); i-- > 0;) {
      shares[i] = dot(used_[i].step, values) / used_[i].curvature;
      add_scaled(-shares[i], used_[i].image, values);
    }
    precondition();
    for (std::size_t i = 0; i < used_.size(); ++i) {
      add_scaled(shares[i] - dot(used_[i].image, values) / used_[i].curvature, used_[i].step, values);
    }
  }

 private:
  struct Pair {
    Eigen::VectorXd step;
    Eigen::VectorXd image;
    double curvature = 0;
  };

  Index unknowns_;
  Index capacity_;
  std::vector<Pair> kept_;
  std::vector<Pair> used_;
};

}  // namespace hyperplane::detail

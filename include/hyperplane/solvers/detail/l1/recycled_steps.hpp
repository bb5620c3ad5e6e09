// Conjugate gradients solve much the same system again and again. So the steps of earlier solves, with their images,
// correct the preconditioner of the next as in L-BFGS (Morales and Nocedal, 2000).
#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include <hyperplane/solvers/detail/newton/lbfgs.hpp>

namespace hyperplane::detail {

class RecycledSteps {
 public:
  /// Vectors are given for the `free` ones among so many unknowns.
  RecycledSteps(Index unknowns, Index capacity) : unknowns_(unknowns), capacity_(capacity), used_(capacity, 1) {}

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
      if (dot(part.step, part.image) > 0.7 * dot(pair.step, pair.image)) used_.remember(part.step, part.image);
    }
  }

  /// The corrected `precondition` of a residual.
  Eigen::VectorXd apply(const Eigen::VectorXd& residual, FunctionRef<void(Eigen::VectorXd&)> precondition) {
    Eigen::VectorXd direction;
    used_.descend(residual, precondition, direction);
    scale(-1, direction.data(), direction.size());
    return direction;
  }

 private:
  struct Pair {
    Eigen::VectorXd step;
    Eigen::VectorXd image;
  };

  Index unknowns_;
  Index capacity_;
  std::vector<Pair> kept_;
  Lbfgs used_;
};

}  // namespace hyperplane::detail

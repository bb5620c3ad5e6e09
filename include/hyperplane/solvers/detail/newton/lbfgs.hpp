// The L-BFGS memory: recent steps and the changes of gradient along them, which correct a preconditioner by the
// two-loop recursion (Nocedal, 1980).
#pragma once

#include <algorithm>
#include <vector>

#include <hyperplane/math/detail/kernels/vectors.hpp>
#include <hyperplane/solvers/detail/objective.hpp>

namespace hyperplane::detail {

class Lbfgs {
 public:
  Lbfgs(Index capacity, int threads) : pairs_(to_size(capacity)), threads_(threads) {}

  bool empty() const { return count_ == 0; }
  void clear() { count_ = 0; }

  /// Remembers the step between two points. One along which rounding hides the curvature is dropped.
  void remember(const Point& from, const Point& to) {
    Pair& latest = next_pair();
    combine(&to.parameters, -1, from.parameters, latest.step, nullptr, threads_);
    latest.curvature = combine(&to.gradient, -1, from.gradient, latest.change, &latest.step, threads_);
    if (latest.curvature > 1e-300) ++count_;
  }

  void remember(const Parameters& step, const Parameters& change) {
    Pair& latest = next_pair();
    latest.step = step;
    latest.change = change;
    latest.curvature = dot(step, change, threads_);
    if (latest.curvature > 1e-300) ++count_;
  }

  /// The factor that would make a preconditioner right, on average, along the latest step; 1 if there is none.
  /// `square(v)` is v times the preconditioned v.
  double fitting_scale(FunctionRef<double(const Parameters&)> square) {
    const double predicted = empty() ? 0 : square(pair(count_ - 1).change);
    return predicted > 0 ? pair(count_ - 1).curvature / predicted : 1;
  }

  /// Sets the direction of descent by the two-loop recursion around `precondition`, and returns the slope along it.
  double descend(const Parameters& gradient, FunctionRef<void(Parameters&)> precondition, Parameters& direction) {
    const auto step_before = [&](std::size_t i) { return i > 0 ? &pair(i - 1).step : nullptr; };
    const auto change_at = [&](std::size_t i) { return i < count_ ? &pair(i).change : &gradient; };
    double product = combine(nullptr, -1, gradient, direction, step_before(count_), threads_);
    for (std::size_t i = count_; i-- > 0;) {
      pair(i).share = product / pair(i).curvature;
      product = combine(&direction, -pair(i).share, pair(i).change, direction, step_before(i), threads_);
    }
    precondition(direction);
    product = dot(direction, *change_at(0), threads_);
    for (std::size_t i = 0; i < count_; ++i) {
      product = combine(&direction, pair(i).share - product / pair(i).curvature, pair(i).step, direction,
                        change_at(i + 1), threads_);
    }
    return product;
  }

 private:
  struct Pair {
    Parameters step;
    Parameters change;
    double curvature = 0;
    double share = 0;
  };

  Pair& pair(std::size_t i) { return pairs_[(oldest_ + i) % pairs_.size()]; }

  Pair& next_pair() {
    if (count_ == pairs_.size()) {
      ++oldest_;
      --count_;
    }
    return pair(count_);
  }

  std::vector<Pair> pairs_;
  int threads_;
  std::size_t oldest_ = 0;
  std::size_t count_ = 0;
};

}  // namespace hyperplane::detail

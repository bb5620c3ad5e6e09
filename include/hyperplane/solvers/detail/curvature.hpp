// How much each row bends the objective, read from the residuals of the latest pass.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include <hyperplane/solvers/detail/data_statistics.hpp>
#include <hyperplane/solvers/detail/objective.hpp>

namespace hyperplane::detail {

/// A block of the Hessian, the sum over rows of curvature * x x'. The curvature is p(1 - p) of one hyperplane if the
/// two are equal, and else the product of two classes' probabilities.
struct Block {
  Index first;
  Index second;
};

/// How the curvature has changed since it was remembered.
struct Drift {
  /// The share of the Hessian that has changed.
  double share = 0;
  /// About the loss that is left in rows that have lost half their curvature. An old Hessian hides no more than this.
  double hidden_loss = 0;
  /// The curvature that those rows had.
  double lost_curvature = 0;

  static Drift unknown() { return {1, 1e300, 1e300}; }
};

class Curvature {
 public:
  /// The objective must keep its residuals.
  Curvature(const Problem& problem, const DataStatistics& statistics, const Objective& objective)
      : problem_(problem), statistics_(statistics), residuals_(objective.residuals()) {}

  /// Rows far from the boundary have no curvature, which Newton's steps must be guarded against until they fit.
  ///
  /// A badly misclassified row still pulls at full strength, so its step has no bound. While steps gain much, or have
  /// to be shortened, the probability of each row's own class gets a floor. And nothing keeps a long row that is right
  /// from being thrown across, so after a step that was far too long the diagonal can get a ridge.
  void adapt_guards(double step_length, double relative_gain, bool with_ridge = false) {
    floor_ = std::min(0.25, std::max(3 * relative_gain, step_length < 1 ? floor_ : 0.3 * floor_));
    if (floor_ < 3e-3) floor_ = 0;
    if (step_length < 0.2) ridge_ = std::clamp(3 * ridge_, 1e-3, 0.03);
    if (step_length >= 1) ridge_ *= 0.7;
    if (ridge_ < 1e-6 || !with_ridge) ridge_ = 0;
  }
  void raise_guard() { floor_ = 0.25; }
  void drop_guards() { floor_ = ridge_ = 0; }
  bool remembers_guards() const { return remembered_guards_; }

  /// As a share of what a column's diagonal entry would be if all rows had the mean curvature.
  double ridge() const { return ridge_; }

  /// Of a softmax class.
  double probability(Index k, Index row) const {
    const double lift = std::max(0.0, floor_ - 1 - residuals_(problem_.target(row), row));
    return (double{residuals_(k, row)} + (problem_.target(row) == k ? 1 + lift : 0)) / (1 + lift);
  }

  /// A row's weight times p(1 - p).
  double at(Index plane, Index row) const {
    const double miss = std::abs(residuals_(plane, row));
    return problem_.row_weight(row) * miss * std::max(1 - miss, floor_);
  }

  /// A block's curvatures, a pack of rows at a time. It holds copies, which a loop can keep in registers.
  template <class P>
  class InBlock {
   public:
    HYPERPLANE_INLINE InBlock(const Curvature& all, Block block)
        : floor_(P::all(static_cast<float>(all.floor_))),
          classes_{P::all(static_cast<float>(block.first)), P::all(static_cast<float>(block.second))},
          residuals_{all.residuals_.at(block.first), all.residuals_.at(block.second)},
          targets_(all.problem_.targets.data()),
          rows_(all.problem_.rows()) {}

    HYPERPLANE_INLINE P operator()(Index row) const {
      if (residuals_[0] == residuals_[1]) {
        const P miss = magnitude(P::load(residuals_[0] + row));
        return miss * at_least(P::all(1) - miss, floor_);
      }
      const P target = P::load_first(targets_ + row, rows_ - row, -1);
      const auto probability = [&](int side) HYPERPLANE_KERNEL {
        const P residual = P::load(residuals_[side] + row);
        return if_equal(target, classes_[side], at_least(residual + P::all(1), floor_), residual);
      };
      return probability(0) * probability(1);
    }

   private:
    P floor_;
    P classes_[2];
    const float* residuals_[2];
    const float* targets_;
    Index rows_;
  };

  /// A row's importance is its curvature times its leverage. Sums it for each hyperplane, each row's up to a cap.
  std::vector<double> importances(const std::vector<double>& caps) const {
    std::vector<double> totals(caps.size());
    for_each_plane([&](Index k) { totals[to_size(k)] = capped_importance(k, static_cast<float>(caps[to_size(k)])); });
    problem_.sum(totals.data(), problem_.planes);
    return totals;
  }

  void remember() {
    remembered_guards_ = floor_ + ridge_ > 0;
    remembered_ = dense_in(storage_, residuals_.rows, residuals_.cols, Layout::rows);
    for_each_plane([&](Index k) { std::copy_n(residuals_.at(k), residuals_.row_step, remembered_.at(k)); });
  }

  Drift drift() const {
    const Index planes = problem_.planes;
    std::vector<double> sums(to_size(4 * planes));
    for_each_plane([&](Index k) { add_drift(k, sums.data() + 4 * k); });
    problem_.sum(sums.data(), 4 * planes);
    Drift drift;
    for (const double* sum = sums.data(); sum < sums.data() + 4 * planes; sum += 4) {
      drift.share += sum[0] / (sum[1] + 1e-300) / to_double(planes);
      drift.hidden_loss += sum[2];
      drift.lost_curvature += sum[3];
    }
    return drift;
  }

 private:
  template <class P>
  HYPERPLANE_INLINE static P from_residual(const P& residual) {
    return magnitude(residual) * (P::all(1) - magnitude(residual));
  }

  template <class Body>
  void for_each_plane(const Body& body) const {
    parallel_ranges(problem_.planes, 0.1 * to_double(problem_.planes * problem_.rows()), problem_.threads,
                    [&](Range planes) {
                      for (Index k = planes.begin; k < planes.end; ++k) body(k);
                    });
  }

  double capped_importance(Index plane, float cap) const {
    return dispatch([&]<class Target>(Target) HYPERPLANE_KERNEL {
      using P = PackOf<float, Target>;
      const InBlock<P> in_block(*this, {plane, plane});
      P sum{};
      for (Index row = 0; row < problem_.rows(); row += P::lanes) {
        sum = sum + at_most(in_block(row) * P::load(statistics_.leverages.data() + row), P::all(cap));
      }
      return sum.sum();
    });
  }

  void add_drift(Index plane, double* sums) const {
    dispatch([&]<class Target>(Target) HYPERPLANE_KERNEL {
      using Wide = PackOf<double, Target>;
      using P = Pack<float, Wide::lanes>;
      P changed{};
      P total{};
      Wide hidden{};
      Wide lost{};
      for (Index row = 0; row < problem_.rows(); row += P::lanes) {
        const P now = from_residual(P::load(residuals_.at(plane) + row));
        const P then = from_residual(P::load(remembered_.at(plane) + row));
        const P leverage = P::load(statistics_.leverages.data() + row);
        changed = multiply_add(magnitude(now - then), leverage, changed);
        total = multiply_add(at_least(now, then), leverage, total);
        const Wide weight = problem_.row_weights.empty()
                                ? Wide::all(1)
                                : Wide::load_first(problem_.row_weights.data() + row, problem_.rows() - row, 0);
        hidden = multiply_add(if_less(now * P::all(2), then, now, P{}).template cast<double>(), weight, hidden);
        lost = multiply_add(if_less(now * P::all(2), then, then, P{}).template cast<double>(), weight, lost);
      }
      sums[0] = changed.sum();
      sums[1] = total.sum();
      sums[2] = hidden.sum();
      sums[3] = lost.sum();
    });
  }

  const Problem& problem_;
  const DataStatistics& statistics_;
  Strided<const float> residuals_;
  Buffer<float> storage_;
  Strided<float> remembered_;
  double floor_ = 0;
  double ridge_ = 0;
  bool remembered_guards_ = false;
};

}  // namespace hyperplane::detail

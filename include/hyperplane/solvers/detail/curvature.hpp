// How much each row bends the objective, read from the residuals of the latest pass.
#pragma once

#include <algorithm>
#include <vector>

#include <hyperplane/solvers/detail/data_statistics.hpp>
#include <hyperplane/solvers/detail/objective.hpp>

namespace hyperplane::detail {

/// A block of the Hessian, the sum over rows of curvature * x x'. The curvature is that of one hyperplane if the two
/// are equal, and else the product of two classes' probabilities.
struct Block {
  Index first;
  Index second;
};

/// Lists of classes.
using ClassGroups = std::vector<std::vector<int>>;

class Curvature {
 public:
  /// Curvatures are handed out for so many rows at a time.
  static constexpr Index chunk = 24 * widest_pack;

  /// The objective must keep its residuals.
  Curvature(const Problem& problem, const DataStatistics& statistics, const Objective& objective)
      : problem_(problem), leverages_(statistics.leverages.data()), residuals_(objective.residuals().read_only()) {}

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

  /// Until the next call, each group counts as one more hyperplane, whose residual is the sum of its classes' now.
  void set_groups(const ClassGroups& groups) {
    group_residuals_ = dense_in(group_storage_, std::ssize(groups), residuals_.cols, Layout::rows);
    for (Index group = 0; group < group_residuals_.rows; ++group) {
      for (Index row = 0; row < residuals_.cols; ++row) {
        float sum = 0;
        for (const int k : groups[to_size(group)]) sum += residuals_(k, row);
        group_residuals_(group, row) = std::clamp(sum, -1.0F, 1.0F);
      }
    }
  }
  Index own_blocks() const { return problem_.planes + group_residuals_.rows; }

  /// As a share of what a column's diagonal entry would be if all rows had the mean curvature.
  double ridge() const { return ridge_; }

  /// A row's, where the loss couples the classes. They sum to 1 in `double`, or a shift of all scores would bend it.
  void write_probabilities(Index row, double* p) const {
    const Index own = problem_.target(row);
    double rivals = 0;
    for (Index k = 0; k < problem_.planes; ++k) rivals += p[k] = k == own ? 0 : residuals_(k, row);
    p[own] = std::max(floor_, 1.0 + residuals_(own, row));
    scale(1 / (rivals + p[own]), p, problem_.planes);
  }

  /// Writes a block's curvatures, without the row weights, and pads them with zeros to a whole pack.
  void write(Block block, Range rows, float* out) const { write(block, rows, out, static_cast<float>(floor_)); }

  /// Writes them with the row weights.
  void write_weighted(Block block, Range rows, double* out) const {
    for_each_chunk(rows, [&](Range some, float* curvatures) {
      write(block, some, curvatures);
      copy(row_major<const float>(curvatures, 1, some.size()),
           row_major(out + some.begin - rows.begin, 1, some.size()));
    });
    if (problem_.row_weights.empty()) return;
    for (Index i = 0; i < rows.size(); ++i) out[i] *= problem_.row_weight(rows.begin + i);
  }

  /// A row's importance is its curvature times its leverage. Sums it for each hyperplane, each row's up to a cap.
  std::vector<double> importances(const std::vector<double>& caps) const {
    std::vector<double> totals(caps.size());
    for_each_plane(std::ssize(caps), [&](Index k, Range rows, float* curvatures) {
      write({k, k}, rows, curvatures);
      totals[to_size(k)] += dispatch([&]<class Target>(Target) HYPERPLANE_KERNEL {
        using P = PackOf<float, Target>;
        const P cap = P::all(static_cast<float>(caps[to_size(k)]));
        P sum{};
        for (Index i = 0; i < rows.size(); i += P::lanes) {
          sum = sum + at_most(P::load(curvatures + i) * P::load(leverages_ + rows.begin + i), cap);
        }
        return sum.sum();
      });
    });
    problem_.sum(totals.data(), std::ssize(totals));
    return totals;
  }

  void remember() {
    remembered_ = dense_in(storage_, std::min(residuals_.rows, most_watched), residuals_.cols, Layout::rows);
    for_each_plane(remembered_.rows,
                   [&](Index k, Range rows, float*) { write(watched(k), rows, remembered_.at(k, rows.begin), 0); });
  }

  /// The share of the Hessian that has changed since it was remembered.
  double drift() const {
    Matrix<double> sums = Matrix<double>::Zero(remembered_.rows, 2);
    for_each_plane(remembered_.rows, [&](Index k, Range rows, float* curvatures) {
      write(watched(k), rows, curvatures, 0);
      dispatch([&]<class Target>(Target) HYPERPLANE_KERNEL {
        using P = PackOf<float, Target>;
        P changed{};
        P total{};
        for (Index i = 0; i < rows.size(); i += P::lanes) {
          const P now = P::load(curvatures + i);
          const P then = P::load(remembered_.at(k) + rows.begin + i);
          const P leverage = P::load(leverages_ + rows.begin + i);
          changed = multiply_add(magnitude(now - then), leverage, changed);
          total = multiply_add(at_least(now, then), leverage, total);
        }
        sums(k, 0) += changed.sum();
        sums(k, 1) += total.sum();
      });
    });
    problem_.sum(sums.data(), sums.size());
    double share = 0;
    for (Index k = 0; k < sums.rows(); ++k) share += sums(k, 0) / (sums(k, 1) + 1e-300);
    return share / to_double(sums.rows());
  }

 private:
  /// The drift is a mean over hyperplanes, for which so many will do.
  static constexpr Index most_watched = 32;

  Block watched(Index place) const {
    const Index k = place * problem_.planes / remembered_.rows;
    return {k, k};
  }

  const float* residuals_of(Index k) const {
    return k < problem_.planes ? residuals_.at(k) : group_residuals_.at(k - problem_.planes);
  }

  HYPERPLANE_NOINLINE void write(Block block, Range rows, float* out, float floor) const {
    const float* first = residuals_of(block.first) + rows.begin;
    const float* second = residuals_of(block.second) + rows.begin;
    const float* targets = problem_.targets.data() + rows.begin;
    dispatch_loss(problem_.loss(), [=]<class Loss, class Target>(Loss, Target) HYPERPLANE_KERNEL {
      using P = PackOf<float, Target>;
      const P least = P::all(floor);
      const P labels[] = {P::all(static_cast<float>(block.first)), P::all(static_cast<float>(block.second))};
      const auto each = [=](const auto& curvature) HYPERPLANE_KERNEL {
        Index i = 0;
        for (; i + P::lanes <= rows.size(); i += P::lanes) curvature(i, P::lanes).store(out + i);
        if (i < rows.size()) curvature(i, rows.size() - i).store(out + i);
      };
      if (first == second) {
        each([=](Index i, Index count)
                 HYPERPLANE_KERNEL { return Loss::curvature(P::load_first(first + i, count, 0), least); });
      } else if constexpr (Loss::couples_planes) {
        each([=](Index i, Index count) HYPERPLANE_KERNEL {
          const P target = P::load_first(targets + i, count, -1);
          return Loss::probability(P::load_first(first + i, count, 0), labels[0], target, least) *
                 Loss::probability(P::load_first(second + i, count, 0), labels[1], target, least);
        });
      }
    });
  }

  /// Calls `visit(rows, room)`, with room for the curvatures of a few rows.
  template <class Visit>
  static void for_each_chunk(Range rows, const Visit& visit) {
    alignas(64) float room[4 * chunk];
    for (Index first = rows.begin; first < rows.end; first += 4 * chunk) {
      visit(Range{first, std::min(first + 4 * chunk, rows.end)}, room);
    }
  }

  void for_each_plane(Index count, FunctionRef<void(Index k, Range rows, float* room)> visit) const {
    parallel_ranges(count, 0.1 * to_double(count * problem_.rows()), problem_.threads, [&](Range planes) {
      for (Index k = planes.begin; k < planes.end; ++k) {
        for_each_chunk({0, problem_.rows()}, [&](Range rows, float* room) { visit(k, rows, room); });
      }
    });
  }

  const Problem& problem_;
  const float* leverages_;
  Strided<const float> residuals_;
  Buffer<float> storage_;
  Strided<float> remembered_;
  Buffer<float> group_storage_;
  Strided<float> group_residuals_;
  double floor_ = 0;
  double ridge_ = 0;
};

}  // namespace hyperplane::detail

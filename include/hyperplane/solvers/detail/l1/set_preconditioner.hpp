// The preconditioner for the free unknowns of a working set: the Hessian's diagonal, and the two kinds of shallow
// direction that sparse data is full of.
//
// - A column nearly repeats a longer one, as the words of a phrase do. Its unknown is then measured by what that
// partner
//   leaves unexplained, as in a sparse approximate inverse (Kolotilina and Yeremin, 1993) with one entry in each row.
// - A column's free weights all move alike, which only the other classes resist.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include <hyperplane/solvers/detail/l1/set_hessian.hpp>

namespace hyperplane::detail {

class SetPreconditioner {
 public:
  /// The arguments must outlive it. The diagonal includes the penalty's curvature.
  SetPreconditioner(const WorkingSet& set, const Eigen::VectorXd& diagonal) : set_(set), diagonal_(diagonal) {}

  /// Pairs the unknowns of partner columns, hyperplane by hyperplane.
  void find_pairs(const SetHessian& hessian) {
    pairs_.clear();
    const std::vector<int> partners = hessian.partners();
    std::vector<Index> unknown_of(partners.size(), -1);
    for (Index first = 0, end = 0; first < set_.size(); first = end) {
      for (; end < set_.size() && plane_of(end) == plane_of(first); ++end) unknown_of[to_size(column_of(end))] = end;
      for (Index i = first; i < end; ++i) {
        const int partner = partners[to_size(column_of(i))];
        if (partner >= 0 && unknown_of[to_size(partner)] >= first) pairs_.push_back({i, unknown_of[to_size(partner)]});
      }
    }
  }

  void refresh(SetHessian& hessian) {
    column_totals_ = hessian.column_totals();
    for (Pair& pair : pairs_) pair.cross = hessian.entry(pair.own, pair.partner);
  }

  /// Fixes it for one solve. No direction counts as shallower than the share `floor` of its diagonal.
  void begin(std::span<const Index> free, double floor) {
    std::vector<Index> places(to_size(set_.size()), -1);
    inverses_.resize(std::ssize(free));
    for (Index a = 0; a < inverses_.size(); ++a) {
      places[to_size(free[to_size(a)])] = a;
      inverses_[a] = 1 / diagonal_[free[to_size(a)]];
    }
    links_.clear();
    for (const auto& [own, partner, cross] : pairs_) {
      if (places[to_size(own)] < 0 || places[to_size(partner)] < 0) continue;
      const double slope = cross / diagonal_[partner];
      const double left = std::max(diagonal_[own] - slope * cross, 0.0) + floor * diagonal_[own];
      links_.push_back({places[to_size(own)], places[to_size(partner)], slope, 1 / left});
      inverses_[places[to_size(own)]] = 0;
    }
    begin_shifts(free, floor);
  }

  /// Replaces the free unknowns' slopes by their steps.
  void apply(const Eigen::VectorXd& slopes, Eigen::VectorXd& steps) const {
    for (Index a = 0; a < slopes.size(); ++a) steps[a] = inverses_[a] * slopes[a];
    for (const Link& link : links_) {
      const double step = link.inverse * (slopes[link.own] - link.slope * slopes[link.partner]);
      steps[link.own] += step;
      steps[link.partner] -= link.slope * step;
    }
    std::vector<double> sums(to_size(shift_inverses_.size()));
    for (std::size_t a = 0; a < columns_.size(); ++a) sums[to_size(columns_[a])] += slopes.data()[a];
    for (std::size_t a = 0; a < columns_.size(); ++a) {
      steps.data()[a] += shift_inverses_[columns_[a]] * sums[to_size(columns_[a])];
    }
  }

 private:
  /// Unknowns of the set, and their entry of the Hessian.
  struct Pair {
    Index own;
    Index partner;
    double cross = 0;
  };

  /// Free unknowns, the slope of the one's column on the other's, and the inverse of the curvature that is left.
  struct Link {
    Index own;
    Index partner;
    double slope;
    double inverse;
  };

  Index plane_of(Index i) const { return set_.unknowns()[to_size(i)].plane; }
  Index column_of(Index i) const { return set_.unknowns()[to_size(i)].column; }

  void begin_shifts(std::span<const Index> free, double floor) {
    shift_inverses_ = column_totals_;
    columns_.clear();
    if (column_totals_.size() == 0) return;
    std::vector<int> counts(to_size(column_totals_.size()));
    for (const Index i : free) {
      const Index col = columns_.emplace_back(column_of(i));
      shift_inverses_[col] -= diagonal_[i] - 2 * set_.penalty(i).l2;
      counts[to_size(col)] += set_.is_weight(i);
    }
    for (Index col = 0; col < column_totals_.size(); ++col) {
      const double curvature = std::max(shift_inverses_[col], 0.0) + floor * column_totals_[col];
      shift_inverses_[col] = counts[to_size(col)] > 1 && curvature > 1e-300 ? 1 / curvature : 0;
    }
  }

  const WorkingSet& set_;
  const Eigen::VectorXd& diagonal_;
  std::vector<Pair> pairs_;
  Eigen::VectorXd column_totals_;
  // For one solve:
  Eigen::VectorXd inverses_;
  std::vector<Link> links_;
  std::vector<Index> columns_;  // of each free unknown, if there are several hyperplanes
  Eigen::VectorXd shift_inverses_;
};

}  // namespace hyperplane::detail

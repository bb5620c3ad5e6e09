// The stiff block as part of a preconditioner for the unknowns of a working set that are free to move.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include <hyperplane/solvers/detail/l1/working_set.hpp>
#include <hyperplane/solvers/detail/stiff_block.hpp>

namespace hyperplane::detail {

class FreeValleys {
 public:
  FreeValleys(const Context& context, const WorkingSet& set) : context_(context), set_(set) {}

  void refresh() {
    places_.clear();
    block_.emplace(context_);
    if (block_->empty()) return;
    context_.monitor.note_method(StiffBlock::name);
    block_->refresh();
    const std::vector<int>& columns = block_->columns();
    for (Index i = 0; i < set_.size(); ++i) {
      const int col = set_.is_weight(i) ? set_.columns()[to_size(set_.unknowns()[to_size(i)].column)] : -1;
      const auto found = std::lower_bound(columns.begin(), columns.end(), col);
      places_.push_back(col < 0 ? 0 : found != columns.end() && *found == col ? 1 + (found - columns.begin()) : -1);
    }
  }

  bool empty() const { return places_.empty(); }

  /// Whether an unknown of the set is in the block.
  bool covers(Index i) const { return !places_.empty() && places_[to_size(i)] >= 0; }

  void factor(std::span<const Index> free) {
    planes_.assign(places_.empty() ? 0 : to_size(context_.problem.planes), {});
    for (Index a = 0; a < std::ssize(free); ++a) {
      const Index i = free[to_size(a)];
      if (!covers(i)) continue;
      Plane& plane = planes_[to_size(set_.unknowns()[to_size(i)].plane)];
      const bool first = places_[to_size(i)] == 0;
      plane.entries.insert(first ? plane.entries.begin() : plane.entries.end(), a);
      plane.places.insert(first ? plane.places.begin() : plane.places.end(), places_[to_size(i)]);
    }
    for (std::size_t k = 0; k < planes_.size(); ++k) {
      planes_[k].factor = block_->factor(static_cast<Index>(k), planes_[k].places);
    }
  }

  /// Overwrites the block's entries of `steps`. Both vectors count among the free unknowns.
  void solve(const Eigen::VectorXd& slopes, Eigen::VectorXd& steps) const {
    std::vector<double> values;
    for (const Plane& plane : planes_) {
      values.clear();
      for (const Index a : plane.entries) values.push_back(slopes[a]);
      plane.factor.solve(values.data());
      for (std::size_t j = 0; j < values.size(); ++j) steps[plane.entries[j]] = values[j];
    }
  }

 private:
  struct Plane {
    std::vector<Index> entries;  // among the free unknowns
    std::vector<Index> places;   // in the block
    TriangularFactor factor{0};
  };

  Context context_;
  const WorkingSet& set_;
  std::optional<StiffBlock> block_;
  std::vector<Index> places_;  // of each unknown in the block, or -1
  std::vector<Plane> planes_;
};

}  // namespace hyperplane::detail

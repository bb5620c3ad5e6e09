// The order in which an epoch of SGD visits the rows.
#pragma once

#include <numeric>
#include <vector>

#include <hyperplane/core/random.hpp>
#include <hyperplane/math/detail/design/standardizer.hpp>
#include <hyperplane/math/detail/kernels/vectors.hpp>
#include <hyperplane/solvers/detail/problem.hpp>
#include <hyperplane/solvers/settings.hpp>

namespace hyperplane::detail {

/// A dense tile must have contiguous rows.
inline double squared_length(const Tile& tile, Index row) {
  const bool sparse = tile.layout == Layout::sparse;
  const double* values = sparse ? tile.sparse.row(row).values : tile.dense.at(row);
  return dot(values, values, sparse ? tile.sparse.row(row).size : tile.dense.cols);
}

/// When SGD chooses its own steps, a long or heavy row is visited several times, each for a share of its weight.
/// One damped step would undercount it. That adds at most half as many visits as there are rows.
class Visits {
 public:
  Visits(const Problem& problem, const Sgd& solver, const Standardizer& standardizer) : count_(problem.rows()) {
    if (!solver.shuffle) return;
    order_.resize(to_size(count_));
    std::iota(order_.begin(), order_.end(), 0);
    if (!solver.learning_rate) repeat_long_rows(problem, standardizer);
  }

  Index count() const { return count_; }
  double share(Index row) const { return shares_.empty() ? 1 : shares_[to_size(row)]; }

  RowSet rows(Range stretch) const {
    return {stretch.begin, stretch.size(), order_.empty() ? nullptr : order_.data() + stretch.begin};
  }

  void shuffle(Random& random) { random.shuffle(order_); }

 private:
  void repeat_long_rows(const Problem& problem, const Standardizer& standardizer) {
    std::vector<double> lengths(order_.size());
    TileBuffer loaded;
    TileBuffer scaled;
    const Index step = problem.design.tile_rows(1);
    for (Index first = 0; first < count_; first += step) {
      const RowSet some{first, std::min(step, count_ - first)};
      const Tile tile = standardizer.apply(problem.design.tile(some, Layout::rows, loaded), scaled);
      for (Index i = 0; i < some.count; ++i) {
        lengths[to_size(first + i)] = problem.row_weight(first + i) * squared_length(tile, i);
      }
    }
    const double longest = 2 * std::accumulate(lengths.begin(), lengths.end(), 0.0) / to_double(count_);
    if (!is_finite(longest) || longest == 0) return;
    for (Index row = 0; row < count_; ++row) {
      const auto repeats = static_cast<Index>(lengths[to_size(row)] / longest * 0.999);  // equal rows stay off the edge
      order_.insert(order_.end(), to_size(repeats), row);
      lengths[to_size(row)] = 1 / to_double(1 + repeats);
    }
    if (std::ssize(order_) > count_) shares_ = std::move(lengths);
    count_ = std::ssize(order_);
  }

  Index count_;
  std::vector<Index> order_;
  std::vector<double> shares_;
};

}  // namespace hyperplane::detail

// A few rows of the data in `double`, small enough to stay in cache while a pass does all its work on them.
// Above this seam, code does not know whether the data is dense or sparse, `float` or `double`.
#pragma once

#include <vector>

#include <hyperplane/core/detail/buffer.hpp>
#include <hyperplane/math/detail/kernels/copy.hpp>
#include <hyperplane/math/detail/kernels/products.hpp>
#include <hyperplane/math/detail/kernels/sparse_products.hpp>

namespace hyperplane::detail {

enum class Layout { rows, columns, sparse };

struct SparseTile {
  const SparseRow<double, int>* entries = nullptr;
  Index rows = 0;

  SparseRow<double, int> row(Index i) const { return entries[i]; }
};

/// Where a tile lives when it cannot point into the data itself. Each thread needs its own.
struct TileBuffer {
  Buffer<double> values;
  Buffer<int> columns;
  Buffer<SparseRow<double, int>> sparse_rows;
  Buffer<Index> row_numbers;
  Buffer<double> factors;
  Buffer<float> rough;
};

/// Dense rows in `float`. Each of two products over them can fetch a part of the next tile's, from so far ahead.
struct RoughTile {
  Strided<const float> cells;
  Index ahead[2] = {};
};

/// A dense matrix in `buffer`, with each contiguous run starting on a cache line.
template <class T>
Strided<T> dense_in(Buffer<T>& buffer, Index rows, Index cols, Layout layout) {
  if (layout == Layout::columns) return dense_in(buffer, cols, rows, Layout::rows).transposed();
  constexpr Index line = 64 / sizeof(T);
  const Index step = (ceil_div(cols, line) | 1) * line;  // an odd count of lines spreads the runs over the cache's sets
  return {buffer.reserve(rows * step), rows, cols, step, 1};
}

struct Tile {
  Layout layout = Layout::rows;
  Strided<const double> dense;
  SparseTile sparse;
  /// How far behind these numbers the next tile's lie, if it is worth fetching them early; else 0.
  Index ahead = 0;
  /// Whether these numbers are a copy. `ahead` then leads to what the next copy will read.
  bool copied = false;

  Index rows() const { return layout == Layout::sparse ? sparse.rows : dense.rows; }

  /// Work on a small tile is too brief to hide the wait for the next, so both of its products fetch ahead.
  bool is_small() const { return !copied && dense.rows * dense.cols <= 8192; }

  /// scores += weights * tile', with one row per hyperplane in both. `scores` has contiguous rows, and `weights` is
  /// laid out by `Design::planes`.
  void add_scores(Strided<const double> weights, Strided<double> scores) const {
    if (layout == Layout::sparse) return add_sparse_scores(sparse, weights.transposed(), scores.transposed());
    add_product<double>({weights, dense.transposed(), scores, 1, is_small() ? ahead : 0});
  }

  /// sums += factors * tile, with the same shapes and layouts as in `add_scores`.
  void add_gradient(Strided<const double> factors, Strided<double> sums, TileBuffer& buffer) const {
    if (layout != Layout::sparse) return add_product<double>({factors, dense, sums, 1, is_small() ? 2 * ahead : ahead});
    Strided<const double> by_row = factors.transposed();
    if (factors.rows > 1) {
      const auto turned = row_major(buffer.factors.reserve(factors.rows * factors.cols), factors.cols, factors.rows);
      copy(by_row, turned);
      by_row = turned.read_only();
    }
    add_sparse_gradient(sparse, by_row, sums.transposed());
  }

  /// Calls `visit(column, value)` for the numbers that a row stores.
  template <class Visit>
  void for_each_in_row(Index row, const Visit& visit) const {
    layout == Layout::sparse ? detail::for_each_in_row(sparse, row, visit) : detail::for_each_in_row(dense, row, visit);
  }
};

}  // namespace hyperplane::detail

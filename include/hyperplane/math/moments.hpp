// The first and second moments of the columns, each from one read of the data.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <hyperplane/core/view.hpp>
#include <hyperplane/math/design.hpp>
#include <hyperplane/math/pass.hpp>
#include <hyperplane/math/standardizer.hpp>

namespace hyperplane::detail {

/// Adds the distances of a tile's stored numbers from `origin`, their squares, and for sparse rows their count.
inline void add_distances(const Tile& tile, const double* origin, double* sums, double* squares, double* counts) {
  const auto add = [=]<class P>(const P& value, Index col) HYPERPLANE_KERNEL {
    const P distance = value - P::load(origin + col);
    (P::load(sums + col) + distance).store(sums + col);
    multiply_add(distance, distance, P::load(squares + col)).store(squares + col);
  };
  if (tile.layout == Layout::sparse) {
    for (Index row = 0; row < tile.rows(); ++row) {
      tile.for_each_in_row(row, [&](Index col, double value) {
        add(Pack<double, 1>{value}, col);
        ++counts[col];
      });
    }
    return;
  }
  dispatch([=, x = tile.dense, ahead = tile.ahead]<class Target>(Target) HYPERPLANE_KERNEL {
    for (Index row = 0; row < x.rows; ++row) {
      for_each_pack<PackOf<double, Target>>(x.cols, [&]<class P>(const P&, Index col) HYPERPLANE_KERNEL {
        prefetch(x.at(row) + col, ahead);
        add(P::load(x.at(row) + col), col);
      });
    }
  });
}

struct ColumnMoments {
  std::vector<double> means;
  std::vector<double> variances;  // Divided by the number of rows; exactly 0 for a constant column.
};

/// Distances are taken from the first row, so a column far from 0 loses no digits.
inline ColumnMoments column_moments(const Design& design, int threads) {
  if (design.rows() == 0 || design.cols() == 0) fail("x has no rows or no columns; give at least one of each");
  const std::size_t cols = to_size(design.cols());
  ColumnMoments moments{std::vector<double>(cols), std::vector<double>(cols)};
  std::vector<double>& origin = moments.means;
  TileBuffer first_row;
  design.tile({0, 1}, first_row).for_each_in_row(0, [&](Index col, double value) { origin[to_size(col)] = value; });
  std::vector<double> totals(3 * cols);
  const Index step = design.tile_rows(1);
  Pass(design.rows(), design.row_entries(), threads)
      .run(totals.data(), std::ssize(totals), [&](Range range, double* sums, Workspace& space) {
        for (Index first = range.begin; first < range.end; first += step) {
          const Tile tile = design.tile({first, std::min(step, range.end - first)}, Layout::rows, space.loaded);
          add_distances(tile, origin.data(), sums, sums + cols, sums + 2 * cols);
        }
        return 0.0;
      });
  const double rows = to_double(design.rows());
  for (std::size_t col = 0; col < cols; ++col) {
    const double to_zeros = design.sparse() ? (totals[2 * cols + col] - rows) * origin[col] : 0;
    const double shift = (totals[col] + to_zeros) / rows;
    const double variance = (totals[cols + col] - to_zeros * origin[col]) / rows - shift * shift;
    if (!is_finite(variance)) {
      reject_non_finite(design);
      fail("the variance of column ", col, " of x overflows; divide the column by its largest value");
    }
    moments.means[col] += shift;
    moments.variances[col] = std::max(variance, 0.0);
  }
  return moments;
}

/// Sums weight * z * z' over the rows, where z is the shifted row followed by a 1. A sparse row costs the square of
/// its non-zeros and of the shifts.
class ShiftedGram {
 public:
  ShiftedGram(const Design& design, std::span<const Shift> shifts) : design_(design), shifted_(design, shifts) {}

  static double row_nanoseconds(const Design& design) {
    return design.row_entries() * (1 + design.row_entries() * (design.sparse() ? 0.5 : 0.012));
  }

  /// The weights are not negative.
  Matrix<double> operator()(const NumbersView& weights, int threads) const {
    const Index side = design_.cols() + 1;
    Matrix<double> gram(side, side);
    Pass pass(design_.rows(), row_nanoseconds(design_), threads);
    pass.run(gram.data(), gram.size(), [&](Range range, double* sums, Workspace& space) {
      const Strided<double> upper = row_major(sums, side, side);
      for (Index first = range.begin; first < range.end; first += tile_rows) {
        const Tile tile = design_.tile({first, std::min(tile_rows, range.end - first)}, space.loaded);
        double roots[tile_rows];
        for (Index i = 0; i < tile.rows(); ++i) roots[i] = std::sqrt(weight_of(weights, first + i));
        design_.sparse() ? add_sparse(tile, roots, space.derived, upper) : add_dense(tile, roots, space.derived, upper);
      }
      return 0.0;
    });
    for (Index i = 0; i < side; ++i) {
      for (Index j = 0; j < i; ++j) gram(i, j) = gram(j, i);
    }
    return gram;
  }

 private:
  static constexpr Index tile_rows = 128;

  void add_dense(const Tile& tile, const double* roots, TileBuffer& buffer, Strided<double> gram) const {
    const Strided<double> z = dense_in(buffer.values, tile.rows(), gram.cols, tile.layout);
    shifted_.write(tile, roots, z.middle_cols(0, design_.cols()), buffer);
    for (Index i = 0; i < z.rows; ++i) z(i, design_.cols()) = roots[i];
    add_gram(z.read_only(), gram);
  }

  void add_sparse(const Tile& tile, const double* roots, TileBuffer& buffer, Strided<double> gram) const {
    const SparseTile shifted = shifted_.apply(tile, buffer).sparse;
    const Index last = design_.cols();
    for (Index i = 0; i < shifted.rows; ++i) {
      const auto [columns, values, size] = shifted.row(i);
      const double weight = roots[i] * roots[i];
      gram(last, last) += weight;
      for (Index a = 0; a < size; ++a) {
        const double factor = weight * values[a];
        gram(columns[a], last) += factor;
        for (Index b = a; b < size; ++b) {
          gram(std::min(columns[a], columns[b]), std::max(columns[a], columns[b])) += factor * values[b];
        }
      }
    }
  }

  const Design& design_;
  Standardizer shifted_;
};

}  // namespace hyperplane::detail

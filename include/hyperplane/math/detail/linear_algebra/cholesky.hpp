// The Cholesky factorisation, on the dispatched products: Eigen's would run at the baseline's width, and takes seconds
// to compile.
#pragma once

#include <algorithm>
#include <cmath>

#include <hyperplane/core/detail/buffer.hpp>
#include <hyperplane/core/detail/parallel.hpp>
#include <hyperplane/math/detail/design/tile.hpp>
#include <hyperplane/math/detail/kernels/vectors.hpp>

namespace hyperplane::detail {

/// Solves with a symmetric positive semi-definite matrix, however its rows are scaled.
class Cholesky {
 public:
  /// Room for the matrix, of which the caller fills the upper triangle.
  HYPERPLANE_NOINLINE Strided<double> matrix(Index size) {
    scales_.resize(size);
    return upper_ = dense_in(storage_, size, size, Layout::rows);
  }

  /// Adds `damping` times the diagonal and factors. Returns the least pivot as a share of its diagonal entry, which is
  /// near `damping` if the matrix is singular. An unknown whose diagonal entry is 0 is held at 0.
  double factor(double damping, int threads) {
    equilibrate(damping);
    const Index size = upper_.rows;
    constexpr Index panel = 40;
    double least_pivot = 1;
    for (Index first = 0; first < size; first += panel) {
      const Index count = std::min(panel, size - first);
      const Index width = size - first;
      const Index strips = std::min(ceil_div(width, 32), part_count(0.03 * to_double(first * count * width)));
      parallel_for(first > 0 ? strips : 0, threads, [&](Index strip) {
        const Range packs = part_of(ceil_div(width, 32), strip, strips);
        subtract_rows_above({0, first}, {first, first + count},
                            {first + 32 * packs.begin, std::min(first + 32 * packs.end, size)});
      });
      for (Index row = first; row < first + count; ++row) {
        if (row > first) subtract_rows_above({first, row}, {row, row + 1}, {row / 8 * 8, size});
        least_pivot = std::min(least_pivot, upper_(row, row));
        // Rounding can leave a dependent unknown without a pivot; it is then cut loose from those after it.
        const bool lost = upper_(row, row) < damping / 2;
        const double inverse = lost ? 0 : 1 / std::sqrt(upper_(row, row));
        scale(inverse, upper_.at(row, row), size - row);
        upper_(row, row) = inverse;  // the inverse spares `solve` its divisions
      }
    }
    return least_pivot;
  }

  /// Writes L, where the matrix is L L'.
  void write_lower(Strided<double> lower) const {
    for (Index i = 0; i < lower.rows; ++i) {
      const double unscale = scales_[i] > 0 ? 1 / scales_[i] : 0;
      for (Index j = 0; j < lower.cols; ++j) lower(i, j) = j < i ? upper_(j, i) * unscale : 0;
      if (upper_(i, i) > 0) lower(i, i) = unscale / upper_(i, i);
    }
  }

  /// Replaces `values` by the solution.
  void solve(double* values) const { substitute(values, true); }

  /// Solves with L' alone.
  void solve_upper(double* values) const { substitute(values, false); }

 private:
  HYPERPLANE_NOINLINE void substitute(double* values, bool forward) const {
    dispatch([values, forward, upper = upper_, scales = scales_.data()]<class Target>(Target) HYPERPLANE_KERNEL {
      using P = PackOf<double, Target>;
      const Index size = upper.rows;
      for (Index i = 0; i < size && forward; ++i) values[i] *= scales[i];
      for (Index i = 0; i < size && forward; ++i) {
        values[i] *= upper(i, i);
        add_scaled_packs<P>(-values[i], upper.at(i, i + 1), values + i + 1, size - i - 1);
      }
      for (Index i = size - 1; i >= 0; --i) {
        values[i] = (values[i] - dot_packs<P>(upper.at(i, i + 1), values + i + 1, size - i - 1)) * upper(i, i);
      }
      for (Index i = 0; i < size; ++i) values[i] *= scales[i];
    });
  }

  /// Scales the diagonal to 1. Products reach below the diagonal and into the padding, so these are cleared.
  void equilibrate(double damping) {
    const Index size = upper_.rows;
    for (Index i = 0; i < size; ++i) scales_[i] = upper_(i, i) > 1e-300 ? 1 / std::sqrt(upper_(i, i)) : 0;
    for (Index i = 0; i < size; ++i) {
      double* row = upper_.at(i);
      std::fill(row + std::max<Index>(0, i - 48), row + i, 0.0);
      std::fill(row + size, row + upper_.row_step, 0.0);
      for (Index j = i + 1; j < size; ++j) row[j] = row[j] * scales_[i] * scales_[j];
      row[i] = 1 + damping;
    }
  }

  void subtract_rows_above(Range above, Range rows, Range cols) const {
    const auto done = upper_.middle_rows(above.begin, above.size()).read_only();
    const Index width = round_up(cols.end, 8) - cols.begin;
    add_outer_products<double>({done.middle_cols(rows.begin, rows.size()).transposed(),
                                done.middle_cols(cols.begin, width),
                                upper_.middle_rows(rows.begin, rows.size()).middle_cols(cols.begin, width), -1});
  }

  Buffer<double> storage_;
  Strided<double> upper_;
  Eigen::VectorXd scales_;
};

}  // namespace hyperplane::detail

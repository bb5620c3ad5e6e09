// Scores of samples under a stack of hyperplanes, computed on the calling thread without allocating.
#pragma once

#include <algorithm>

#include <hyperplane/core/finite.hpp>
#include <hyperplane/core/views.hpp>
#include <hyperplane/math/copy.hpp>
#include <hyperplane/math/products.hpp>
#include <hyperplane/math/softmax.hpp>
#include <hyperplane/math/sparse_products.hpp>

namespace hyperplane::detail {

template <Real T>
struct Scorer {
  /// The weights in both storage orders, since dense rows want one and sparse rows the other.
  Strided<const T> by_plane;
  Strided<const T> by_feature;
  const T* intercepts;
  /// Whether the rows of `by_feature` are whole, aligned packs, with zeros after the weights.
  bool padded;

  /// Fills `scores`, whose contiguous rows are hyperplanes from `first_plane` on, for samples from `first_row` on.
  /// The rows are padded to whole packs, and the padding is filled too.
  template <class View>
  void score(const View& x, Index first_row, Index first_plane, Strided<T> scores) const {
    const View samples = x.middle_rows(first_row, scores.cols);
    fill_rows(intercepts + first_plane, scores);
    if constexpr (is_dense_view<View>) {
      add_dense_scores(samples, by_plane.middle_rows(first_plane, scores.rows), scores);
    } else {
      add_sparse_scores(samples, by_feature.middle_cols(first_plane, scores.rows), scores.transposed());
    }
    if (!finite(scores)) {
      for (Index i = 0; i < scores.cols; ++i) {
        for (Index plane = 0; plane < scores.rows; ++plane) {
          if (!is_finite(scores(plane, i))) reject(x, first_row + i);
        }
      }
    }
  }

  /// Fills `scores` with those of `count` hyperplanes for the only sample in `x`. It has room for whole packs.
  template <class View>
  void score_one(const View& x, Index first_plane, Index count, T* scores) const {
    const auto row = row_major(scores, 1, count);
    if constexpr (is_dense_view<View>) {
      if (x.cols * count <= 64) {  // too small to repay the way to a kernel
        for (Index plane = 0; plane < count; ++plane) {
          const T* weights = by_plane.at(first_plane + plane);
          T sum = intercepts[first_plane + plane];
          for (Index col = 0; col < x.cols; ++col) sum += weights[col] * x(0, col);
          if (!is_finite(sum)) reject(x, 0);
          scores[plane] = sum;
        }
        return;
      }
      if (padded) {
        if (!is_finite(score_padded(x, first_plane, count, scores))) reject(x, 0);
        return;
      }
      std::copy_n(intercepts + first_plane, count, scores);
      add_product<T>({by_plane.middle_rows(first_plane, count), x.transposed(), row.transposed()});
    } else {
      std::copy_n(intercepts + first_plane, count, scores);
      add_sparse_scores(x, by_feature.middle_cols(first_plane, count), row);
    }
    if (!all_finite(scores, count)) reject(x, 0);
  }

 private:
  /// Returns a sum as `finite` takes it. The intercepts are the row after the last feature.
  T score_padded(Strided<const T> x, Index first_plane, Index count, T* scores) const {
    return dispatch([&, weights = by_feature]<class Target>(Target) HYPERPLANE_KERNEL {
      using P = PackOf<T, Target>;
      P total{};
      for (Index plane = 0; plane < count; plane += P::lanes) {
        const T* column = weights.data + first_plane + plane;
        P sums[4] = {P::load(column + x.cols * weights.row_step)};
        const auto add = [&](Index col, P& sum) HYPERPLANE_KERNEL {
          sum = multiply_add(P::all(x.data[col * x.col_step]), P::load(column + col * weights.row_step), sum);
        };
        Index col = 0;
        for (; col + 4 <= x.cols; col += 4) {
          HYPERPLANE_UNROLL
          for (int i = 0; i < 4; ++i) add(col + i, sums[i]);
        }
        for (; col < x.cols; ++col) add(col, sums[0]);
        const P sum = (sums[0] + sums[1]) + (sums[2] + sums[3]);
        sum.store(scores + plane);
        total = multiply_add(sum, P::all(T{0x1p-30}), total);
      }
      return total.sum();
    });
  }

  /// A sum of the scores, scaled so that it cannot overflow, is finite only if they all are.
  static bool finite(Strided<T> scores) {
    return is_finite(dispatch([=]<class Target>(Target) HYPERPLANE_KERNEL {
      using P = PackOf<T, Target>;
      P total{};
      for (Index i = 0; i < scores.cols; i += P::lanes) {
        P sum{};
        for (Index plane = 0; plane < scores.rows; ++plane) {
          sum = multiply_add(P::load(scores.at(plane) + i), P::all(T{0x1p-30}), sum);
        }
        total = total + sum;
      }
      return total.sum();
    }));
  }

  static void add_dense_scores(Strided<const T> x, Strided<const T> weights, Strided<T> scores) {
    // Short rows would spend their time summing lanes, and scattered ones cannot be loaded as packs.
    const bool long_rows = x.col_step == 1 && x.cols * Index{sizeof(T)} >= 128;
    if (long_rows) return add_product<T>({weights, x.transposed(), scores, 1, 4 * x.row_step});
    if (x.row_step == 1) return add_product<T>({weights, x.transposed(), scores});
    alignas(64) T columns[stack_tile];
    const Index width = stack_tile / scores.row_step;
    for (Index first = 0; first < x.cols; first += width) {
      const Strided<T> tile{columns, std::min(width, x.cols - first), x.rows, scores.row_step, 1};
      copy(x.middle_cols(first, tile.rows), tile.transposed());
      add_outer_products<T>({weights.middle_cols(first, tile.rows), tile.read_only(), scores});
    }
  }

  template <class View>
  [[noreturn]] static void reject(const View& x, Index row) {
    for_each_in_row(x, row, [&](Index col, T value) { check_feature(value, row, col); });
    fail("the score of row ", row, " overflows; its features are too large for this model");
  }
};

}  // namespace hyperplane::detail

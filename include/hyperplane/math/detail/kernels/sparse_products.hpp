// Products with sparse rows. The dense side is stored feature by feature, so that each non-zero meets one short,
// contiguous run of numbers: one per hyperplane.
#pragma once

#include <hyperplane/core/detail/matrix_views.hpp>
#include <hyperplane/core/detail/pack.hpp>

namespace hyperplane::detail {

/// Calls `take(first_plane, pack)` with the row's products with the columns of `by_feature`.
template <class P, class T, class Column, class Take>
HYPERPLANE_INLINE void row_times(SparseRow<T, Column> row, Strided<const T> by_feature, const Take& take) {
  for_each_pack<P>(by_feature.cols, [&]<class Q>(const Q&, Index plane) HYPERPLANE_KERNEL {
    const auto add = [&](Index entry, const Q& sum) HYPERPLANE_KERNEL {
      return multiply_add(Q::all(row.values[entry]), Q::load(by_feature.at(row.columns[entry]) + plane), sum);
    };
    Q even{};
    Q odd{};
    Index entry = 0;
    for (; entry + 1 < row.size; entry += 2) {
      even = add(entry, even);
      odd = add(entry + 1, odd);
    }
    if (entry < row.size) even = add(entry, even);
    take(plane, even + odd);
  });
}

/// by_feature += row' * factors.
template <class P, class T, class Column>
HYPERPLANE_INLINE void add_row_times(SparseRow<T, Column> row, const T* factors, Strided<T> by_feature) {
  for_each_pack<P>(by_feature.cols, [&]<class Q>(const Q&, Index plane) HYPERPLANE_KERNEL {
    const Q factor = Q::load(factors + plane);
    for (Index entry = 0; entry < row.size; ++entry) {
      T* target = by_feature.at(row.columns[entry]) + plane;
      multiply_add(Q::all(row.values[entry]), factor, Q::load(target)).store(target);
    }
  });
}

/// Starts to fetch the numbers that a row will meet.
template <class T, class Column>
HYPERPLANE_INLINE void prefetch_features(SparseRow<T, Column> row, Strided<const T> by_feature) {
  for (Index entry = 0; entry < row.size; ++entry) {
    const T* run = by_feature.at(row.columns[entry]);
    for (Index plane = 0; plane < by_feature.cols; plane += 64 / Index{sizeof(T)}) prefetch(run, plane);
  }
}

/// Calls `body(pack, planes)` with the widest pack, or with a scalar and a constant count for a single hyperplane, so
/// that the loops over hyperplanes compile away.
template <class T, class Target, class Body>
HYPERPLANE_INLINE void with_plane_pack(Index planes, const Body& body) {
  if (planes == 1) {
    body(Pack<T, 1>{}, Index{1});
  } else {
    body(PackOf<T, Target>{}, planes);
  }
}

/// scores += x * by_feature. `Rows` has `rows` and `row(i)`.
template <Real T, class Rows>
void add_sparse_scores(const Rows& x, Strided<const T> by_feature, Strided<T> scores) {
  dispatch([=]<class Target>(Target) HYPERPLANE_KERNEL {
    with_plane_pack<T, Target>(by_feature.cols, [&]<class P>(const P&, Index planes) HYPERPLANE_KERNEL {
      const Strided<const T> weights{by_feature.data, by_feature.rows, planes, by_feature.row_step, 1};
      for (Index i = 0; i < x.rows; ++i) {
        if (planes > 1 && i + 1 < x.rows) prefetch_features(x.row(i + 1), weights);
        row_times<P>(x.row(i), weights, [&]<class Q>(Index plane, const Q& products) HYPERPLANE_KERNEL {
          T values[Q::lanes];
          products.store(values);
          for (int lane = 0; lane < Q::lanes; ++lane) scores(i, plane + lane) += values[lane];
        });
      }
    });
  });
}

/// by_feature += x' * factors, where `factors` has contiguous rows.
template <Real T, class Rows>
void add_sparse_gradient(const Rows& x, Strided<const T> factors, Strided<T> by_feature) {
  dispatch([=]<class Target>(Target) HYPERPLANE_KERNEL {
    with_plane_pack<T, Target>(by_feature.cols, [&]<class P>(const P&, Index planes) HYPERPLANE_KERNEL {
      const Strided<T> sums{by_feature.data, by_feature.rows, planes, by_feature.row_step, 1};
      for (Index i = 0; i < x.rows; ++i) {
        if (planes > 1 && i + 1 < x.rows) prefetch_features(x.row(i + 1), sums.read_only());
        add_row_times<P>(x.row(i), factors.at(i), sums);
      }
    });
  });
}

}  // namespace hyperplane::detail

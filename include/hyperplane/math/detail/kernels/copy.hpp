// Copies between storage orders and scalar types.
#pragma once

#include <algorithm>

#include <hyperplane/core/detail/matrix_views.hpp>
#include <hyperplane/core/detail/pack.hpp>

namespace hyperplane::detail {

/// Splitting even from odd lanes, once for each bit of the width, transposes a square of packs.
template <class P>
HYPERPLANE_INLINE void transpose_square(P (&square)[P::lanes]) {
  HYPERPLANE_UNROLL
  for (int round = 1; round < P::lanes; round *= 2) {
    P split[P::lanes];
    HYPERPLANE_UNROLL
    for (int i = 0; i < P::lanes / 2; ++i) {
      split[i] = P::template pick<0, 2>(square[2 * i], square[2 * i + 1]);
      split[i + P::lanes / 2] = P::template pick<1, 2>(square[2 * i], square[2 * i + 1]);
    }
    HYPERPLANE_UNROLL
    for (int i = 0; i < P::lanes; ++i) square[i] = split[i];
  }
}

/// From contiguous rows to contiguous columns. The last squares overlap the ones before, so there is no tail.
template <int Side, class From, class To>
HYPERPLANE_INLINE void copy_transposing(Strided<const From> from, Strided<To> to) {
  if constexpr (Side > 1) {
    if (std::min(from.rows, from.cols) < Side) return copy_transposing<Side / 2>(from, to);
  }
  for (Index next_col = 0; next_col < from.cols; next_col += Side) {
    const Index col = std::min(next_col, from.cols - Side);
    for (Index next_row = 0; next_row < from.rows; next_row += Side) {
      const Index row = std::min(next_row, from.rows - Side);
      Pack<From, Side> square[Side];
      HYPERPLANE_UNROLL
      for (int i = 0; i < Side; ++i) square[i] = Pack<From, Side>::load(from.data + (row + i) * from.row_step + col);
      transpose_square(square);
      HYPERPLANE_UNROLL
      for (int i = 0; i < Side; ++i) square[i].template cast<To>().store(to.data + (col + i) * to.col_step + row);
    }
  }
}

/// Copies a matrix to another of its shape that does not overlap it.
template <Real From, Real To>
void copy(Strided<const From> from, Strided<To> to) {
  if (from.col_step != 1 || (from.cols == 1 && from.row_step == 1)) {
    from = from.transposed();
    to = to.transposed();
  }
  dispatch([=]<class Target>(Target) HYPERPLANE_KERNEL {
    using P = PackOf<std::common_type_t<From, To>, Target>;
    if (from.col_step == 1 && to.col_step == 1) {
      for (Index row = 0; row < from.rows; ++row) {
        for_each_pack<Pack<From, P::lanes>>(from.cols, [=]<class Q>(const Q&, Index col) HYPERPLANE_KERNEL {
          Q::load(from.at(row) + col).template cast<To>().store(to.at(row) + col);
        });
      }
    } else if (from.col_step == 1 && to.row_step == 1) {
      copy_transposing<std::min(P::lanes, 8)>(from, to);
    } else {
      for (Index row = 0; row < from.rows; ++row) {
        for (Index col = 0; col < from.cols; ++col) to(row, col) = static_cast<To>(from(row, col));
      }
    }
  });
}

/// The same from integers and half precision, which packs do not hold. A run of fixed length is vectorised at -O2.
template <Number From, Real To>
requires(!Real<From>) void copy(Strided<const From> from, Strided<To> to) {
  if (from.col_step != 1) {
    from = from.transposed();
    to = to.transposed();
  }
  dispatch([=]<class Target>(Target) HYPERPLANE_KERNEL {
    constexpr Index run = 32;
    const Index in_runs = from.col_step == 1 && to.col_step == 1 ? from.cols / run * run : 0;
    for (Index row = 0; row < from.rows; ++row) {
      for (Index col = 0; col < in_runs; col += run) {
        From values[run];  // the compiler cannot know that bytes do not overlap their copy
        std::memcpy(values, from.at(row) + col, sizeof values);
        for (Index i = 0; i < run; ++i) to.at(row)[col + i] = static_cast<To>(values[i]);
      }
      for (Index col = in_runs; col < from.cols; ++col) to(row, col) = static_cast<To>(from(row, col));
    }
  });
}

/// Copies the upper triangle to the lower.
inline void mirror_upper(Strided<double> square) {
  for (Index i = 0; i < square.rows; ++i) {
    for (Index j = 0; j < i; ++j) square(i, j) = square(j, i);
  }
}

/// Fills each contiguous row, padding included, with its own value. The step between rows is whole packs.
template <Real T>
void fill_rows(const T* values, Strided<T> matrix) {
  dispatch([=]<class Target>(Target) HYPERPLANE_KERNEL {
    using P = PackOf<T, Target>;
    for (Index row = 0; row < matrix.rows; ++row) {
      const P value = P::all(values[row]);
      for (Index col = 0; col < matrix.row_step; col += P::lanes) value.store(matrix.at(row) + col);
    }
  });
}

}  // namespace hyperplane::detail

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

template <class From, class To>
HYPERPLANE_INLINE void copy_each(Strided<const From> from, Strided<To> to) {
  for (Index row = 0; row < from.rows; ++row) {
    for (Index col = 0; col < from.cols; ++col) to(row, col) = static_cast<To>(from(row, col));
  }
}

/// Between contiguous rows of at least a pack. The last pack overlaps the one before.
template <int Lanes, class From, class To>
HYPERPLANE_INLINE void copy_rows(Strided<const From> from, Strided<To> to) {
  using P = Pack<From, Lanes>;
  const Index last = from.cols - Lanes;
  for (Index row = 0; row < from.rows; ++row) {
    for (Index col = 0; col < last; col += Lanes) {
      P::load(from.at(row) + col).template cast<To>().store(to.at(row) + col);
    }
    P::load(from.at(row) + last).template cast<To>().store(to.at(row) + last);
  }
}

/// Copies a matrix to another of its shape that does not overlap it. Short runs go to a narrower target, so that no
/// target needs every width.
template <Real From, Real To>
HYPERPLANE_NOINLINE void copy(const Strided<const From>& from, const Strided<To>& to) {
  if (from.row_step == 1 && (from.col_step != 1 || (from.cols == 1 && from.rows > 1))) {
    return copy(from.transposed(), to.transposed());
  }
  using Wider = std::common_type_t<From, To>;
  constexpr int greatest_side = 8;
  const bool transposes = to.col_step != 1;
  const bool in_runs = from.col_step == 1 && (!transposes || to.row_step == 1);
  const Index run = !in_runs ? 0 : transposes ? std::min(from.rows, from.cols) : from.cols;
  const auto kernel = [&]<class Target>(Target) HYPERPLANE_KERNEL {
    constexpr int lanes = PackOf<Wider, Target>::lanes;
    if constexpr (std::is_same_v<Target, Baseline>) {
      if (lanes > 2 && transposes && run > 1 && run < lanes) return copy_transposing<std::min(lanes, 2)>(from, to);
      if (run < lanes) return copy_each(from, to);
    }
    transposes ? copy_transposing<std::min(lanes, greatest_side)>(from, to) : copy_rows<lanes>(from, to);
  };
  dispatch(kernel, transposes && run >= greatest_side ? 64 : run * Index{sizeof(Wider)});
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

// The matrix products that passes over the data are made of. They work on views, on the calling thread, and allocate
// nothing. Two register tiles cover both storage orders: one sums outer products, the other takes dot products.
#pragma once

#include <algorithm>

#include <hyperplane/core/detail/matrix_views.hpp>
#include <hyperplane/core/detail/pack.hpp>

namespace hyperplane::detail {

/// c += factor * a * b.
template <Real T>
struct Product {
  Strided<const T> a;
  Strided<const T> b;
  Strided<T> c;
  T factor = 1;
  /// If not 0, the numbers this far behind those of `b` are fetched meanwhile, for the product that follows.
  Index ahead = 0;
};

/// Height rows by Width packs of c, where the rows of b and c are contiguous.
template <class P, int Height, int Width, class T>
HYPERPLANE_INLINE void outer_tile(const Product<T>& product, Index row, Index col) {
  P sums[Height][Width] = {};
  const T* a = product.a.at(row);
  const T* b = product.b.data + col;
  for (Index k = 0; k < product.a.cols; ++k, a += product.a.col_step, b += product.b.row_step) {
    P right[Width];
    HYPERPLANE_UNROLL
    for (int j = 0; j < Width; ++j) right[j] = P::load(b + j * P::lanes);
    if (product.ahead != 0) {
      HYPERPLANE_UNROLL
      for (int j = 0; j < Width * P::lanes; j += 64 / int{sizeof(T)}) prefetch(b + j, product.ahead);
    }
    HYPERPLANE_UNROLL
    for (int i = 0; i < Height; ++i) {
      const P left = P::all(a[i * product.a.row_step]);
      HYPERPLANE_UNROLL
      for (int j = 0; j < Width; ++j) sums[i][j] = multiply_add(left, right[j], sums[i][j]);
    }
  }
  const P factor = P::all(product.factor);
  HYPERPLANE_UNROLL
  for (int i = 0; i < Height; ++i) {
    T* c = product.c.at(row + i) + col;
    HYPERPLANE_UNROLL
    for (int j = 0; j < Width; ++j) multiply_add(factor, sums[i][j], P::load(c + j * P::lanes)).store(c + j * P::lanes);
  }
}

/// One strip of columns, top to bottom, so that its part of b stays in the nearest cache.
template <class P, int Width, class T>
HYPERPLANE_INLINE void outer_strip(const Product<T>& product, Index col) {
  Index row = 0;
  for (; row + 5 <= product.c.rows; row += 5) outer_tile<P, 5, Width>(product, row, col);
  if constexpr (Width > 1) {
    for (; row + 2 <= product.c.rows; row += 2) outer_tile<P, 2, Width>(product, row, col);
  }
  for (; row < product.c.rows; ++row) outer_tile<P, 1, Width>(product, row, col);
}

template <Real T>
HYPERPLANE_NOINLINE void add_outer_products(const Product<T>& operands) {
  dispatch([&]<class Target>(Target) HYPERPLANE_KERNEL {
    using P = PackOf<T, Target>;
    constexpr int width = Target::registers / 8;
    const Product<T> product = operands;
    Index col = 0;
    for (; col + width * P::lanes <= product.c.cols; col += width * P::lanes) outer_strip<P, width>(product, col);
    for_each_pack<P>(
        product.c.cols, [&]<class Q>(const Q&, Index rest) HYPERPLANE_KERNEL { outer_strip<Q, 1>(product, rest); },
        col);
  });
}

/// Writes the sum of each pack's lanes. Neighbours are added across packs, which takes fewer shuffles than one by one.
template <int Count, class P, int Packs>
HYPERPLANE_INLINE void sum_each(const P (&packs)[Packs], typename P::Scalar* sums) {
  if constexpr (Packs * P::lanes == Count) {
    HYPERPLANE_UNROLL
    for (int i = 0; i < Packs; ++i) packs[i].store(sums + i * P::lanes);
  } else if constexpr (Packs == 1) {
    const typename P::Half halves[] = {packs[0].half(0), packs[0].half(1)};
    sum_each<Count>(halves, sums);
  } else {
    P merged[Packs / 2];
    HYPERPLANE_UNROLL
    for (int i = 0; i < Packs / 2; ++i) {
      merged[i] = P::template pick<0, 2>(packs[2 * i], packs[2 * i + 1]) +
                  P::template pick<1, 2>(packs[2 * i], packs[2 * i + 1]);
    }
    sum_each<Count>(merged, sums);
  }
}

template <Real T>
constexpr T zeros_then_ones[2 * widest_pack] = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
                                                1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};

/// Height by Width elements of c, where the rows of a and the columns of b are contiguous and at least a pack long.
template <class P, int Height, int Width, class T>
HYPERPLANE_INLINE void dot_tile(const Product<T>& product, Index row, Index col) {
  P sums[Height][Width] = {};
  const T* a = product.a.at(row);
  const T* b = product.b.data + col * product.b.col_step;
  const auto add = [&](Index k, const auto& mask) HYPERPLANE_KERNEL {
    P left[Height];
    HYPERPLANE_UNROLL
    for (int i = 0; i < Height; ++i) left[i] = mask(P::load(a + i * product.a.row_step + k));
    HYPERPLANE_UNROLL
    for (int j = 0; j < Width; ++j) {
      const P right = P::load(b + j * product.b.col_step + k);
      if (product.ahead != 0) prefetch(b + j * product.b.col_step + k, product.ahead);
      HYPERPLANE_UNROLL
      for (int i = 0; i < Height; ++i) sums[i][j] = multiply_add(left[i], right, sums[i][j]);
    }
  };
  const Index depth = product.a.cols;
  Index k = 0;
  for (; k + P::lanes <= depth; k += P::lanes) add(k, [](const P& left) HYPERPLANE_KERNEL { return left; });
  if (k < depth) {  // the last pack overlaps the one before, whose lanes are masked
    const P fresh = P::load(zeros_then_ones<T> + widest_pack - P::lanes + (depth - k));
    add(depth - P::lanes, [&](const P& left) HYPERPLANE_KERNEL { return left * fresh; });
  }
  HYPERPLANE_UNROLL
  for (int i = 0; i < Height; ++i) {
    T dots[Width];
    sum_each<Width>(sums[i], dots);
    HYPERPLANE_UNROLL
    for (int j = 0; j < Width; ++j) product.c(row + i, col + j) += product.factor * dots[j];
  }
}

template <class P, int Height, int Width, class T>
HYPERPLANE_INLINE void dot_strip(const Product<T>& product, Index col) {
  Index row = 0;
  for (; row + Height <= product.c.rows; row += Height) dot_tile<P, Height, Width>(product, row, col);
  if constexpr (Width > 1 && Height > 3) {
    for (; row + 2 <= product.c.rows; row += 2) dot_tile<P, 2, Width>(product, row, col);
  }
  for (; row < product.c.rows; ++row) dot_tile<P, 1, Width>(product, row, col);
}

template <Real T>
HYPERPLANE_NOINLINE void add_dot_products(const Product<T>& operands) {
  dispatch([&]<class Target>(Target) HYPERPLANE_KERNEL {
    using P = PackOf<T, Target>;
    constexpr int height = Target::registers >= 32 ? 5 : 3;
    const Product<T> product = operands;
    Index col = 0;
    for (; col + 4 <= product.c.cols; col += 4) dot_strip<P, height, 4>(product, col);
    for (; col < product.c.cols; ++col) dot_strip<P, height, 1>(product, col);
  });
}

/// c += factor * a * b, for any strides. Pass the data as b: it is read once, in the order in which it is stored.
template <Real T>
HYPERPLANE_NOINLINE void add_product(Product<T> product) {
  const auto [a, b, c, factor, ahead] = product;
  if (a.col_step == 1 && b.row_step == 1 && a.cols >= Index{64 / sizeof(T)}) return add_dot_products(product);
  if (b.col_step == 1 && c.col_step == 1) {
    // The hardware prefetcher follows only so many far-apart rows at a time.
    const Index depth = b.row_step * Index{sizeof(T)} > 4096 ? 32 : a.cols;
    for (Index first = 0; first < a.cols; first += depth) {
      product.a = a.middle_cols(first, std::min(depth, a.cols - first));
      product.b = b.middle_rows(first, product.a.cols);
      add_outer_products(product);
    }
    return;
  }
  for (Index row = 0; row < c.rows; ++row) {
    for (Index col = 0; col < c.cols; ++col) {
      T sum = 0;
      for (Index k = 0; k < a.cols; ++k) sum += a(row, k) * b(k, col);
      c(row, col) += factor * sum;
    }
  }
}

/// Adds x' * x to the upper triangle of the row-major `gram`, and some of it below the diagonal.
template <Real T>
void add_gram(Strided<const T> x, Strided<T> gram) {
  const bool rows_contiguous = x.col_step == 1;
  const Index strip = rows_contiguous ? 256 / Index{sizeof(T)} : (x.cols > 64 ? 20 : 4);
  for (Index first = 0; first < x.cols; first += strip) {
    const Index count = std::min(strip, x.cols - first);
    const Index above = std::min(first + count, gram.rows);
    const Product<T> product{x.middle_cols(0, above).transposed(), x.middle_cols(first, count),
                             gram.middle_rows(0, above).middle_cols(first, count)};
    rows_contiguous ? add_outer_products(product) : add_product(product);
  }
}

}  // namespace hyperplane::detail

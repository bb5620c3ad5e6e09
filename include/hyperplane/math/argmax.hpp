// From scores to an index, and from an index to a one-hot vector.
#pragma once

#include <hyperplane/core/detail/finite.hpp>
#include <hyperplane/core/detail/matrix_views.hpp>
#include <hyperplane/core/detail/parallel.hpp>
#include <hyperplane/math/softmax.hpp>

namespace hyperplane {
namespace detail {

/// The first index of the largest of `score(0 .. count - 1)`, which it asks for in order.
template <class Score>
Index first_largest(Index count, Score&& score) {
  Index best = 0;
  auto largest = score(0);
  for (Index i = 1; i < count; ++i) {
    const auto value = score(i);
    best = value > largest ? i : best;
    largest = std::max(largest, value);
  }
  return best;
}

template <class T>
int argmax_of_row(Strided<const T> z, Index row) {
  return static_cast<int>(first_largest(z.cols, [&](Index col) {
    if constexpr (Real<T>) {
      if (is_nan(z(row, col))) fail("argmax: the score in row ", row, ", column ", col, " is NaN");
    }
    return z(row, col);
  }));
}

}  // namespace detail

/// The index of the largest score, the first of equals: an `int` for a vector, and one per row for a matrix.
template <Dense Z>
auto argmax(const Z& z) {
  const auto& values = detail::in_memory(z);
  const auto scores = detail::strided_rows(values).read_only();
  detail::check_distributions("argmax", scores);
  if constexpr (Z::IsVectorAtCompileTime) {
    return detail::argmax_of_row(scores, 0);
  } else {
    Labels indices(scores.rows);
    detail::parallel_ranges(scores.rows, 0.5 * detail::to_double(z.size()), 0, [&](detail::Range rows) {
      for (Index row = rows.begin; row < rows.end; ++row) indices[row] = detail::argmax_of_row(scores, row);
    });
    return indices;
  }
}

/// One row per index, with a 1 at the index and 0 elsewhere.
template <class Scalar = double, class Indices>
requires requires(const Indices& indices) { std::ssize(indices); }
Matrix<Scalar> one_hot(const Indices& indices, Index classes) {
  if (classes < 1) detail::fail("one_hot: classes is ", classes, "; it must be at least 1");
  Matrix<Scalar> hot = Matrix<Scalar>::Zero(std::ssize(indices), classes);
  Index row = 0;
  for (const auto index : indices) {
    if (index < 0 || index >= classes) {
      detail::fail("one_hot: the index in row ", row, " is ", index, "; it must be from 0 to ", classes - 1);
    }
    hot(row++, index) = 1;
  }
  return hot;
}

/// A vector with a 1 at the index and 0 elsewhere.
template <class Scalar = double>
Vector<Scalar> one_hot(Index index, Index classes) {
  return one_hot<Scalar>(std::span(&index, 1), classes).transpose();
}

}  // namespace hyperplane

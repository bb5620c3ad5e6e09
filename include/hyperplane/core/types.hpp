// The matrix types that the whole library speaks.
#pragma once

#include <Eigen/Core>
#include <Eigen/SparseCore>

#include <cmath>
#include <concepts>
#include <cstddef>
#include <iterator>
#include <span>
#include <type_traits>

#include <hyperplane/core/error.hpp>

namespace hyperplane {

/// The same as `Eigen::Index`, unless a program narrows that.
using Index = std::ptrdiff_t;

/// Row-major, because a row is a sample or a hyperplane.
template <class Scalar>
using Matrix = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
template <class Scalar>
using Vector = Eigen::Matrix<Scalar, Eigen::Dynamic, 1>;
template <class Scalar>
using SparseMatrix = Eigen::SparseMatrix<Scalar, Eigen::RowMajor>;
using Labels = Eigen::VectorXi;

template <class T>
concept Real = std::same_as<T, float> || std::same_as<T, double>;

template <class T>
concept HalfPrecision = std::same_as<T, Eigen::half> || std::same_as<T, Eigen::bfloat16>;

/// What a matrix of features may hold.
template <class T>
concept Number = std::is_arithmetic_v<T> || HalfPrecision<T>;

namespace detail {
template <template <class> class Base, class Derived>
void derives_from(const Base<Derived>&);

template <class T>
concept FitsFloat = std::same_as<typename T::Scalar, float> || HalfPrecision<typename T::Scalar>;
}  // namespace detail

/// Any dense Eigen matrix, array, map, block or expression.
template <class T>
concept Dense = requires(const T& x) {
  detail::derives_from<Eigen::DenseBase>(x);
};

/// Any sparse Eigen matrix, map, block or expression.
template <class T>
concept Sparse = requires(const T& x) {
  detail::derives_from<Eigen::SparseMatrixBase>(x);
};

/// Samples in rows, features in columns.
template <class T>
concept Features = Number<typename T::Scalar> &&(Dense<T> || Sparse<T>);

/// The scalar of a model that is fitted to `X`: `float` for `float` and half precision, and `double` for all else.
template <class X>
using ModelScalar = std::conditional_t<detail::FitsFloat<X>, float, double>;

/// Views a plain row-major buffer, such as a `std::vector<float>` or a span, as a matrix. Nothing is copied.
template <class Buffer>
auto rows(const Buffer& buffer, Index columns) {
  using Scalar = std::remove_cvref_t<decltype(*std::data(buffer))>;
  const Index size = std::ssize(buffer);
  if (columns <= 0 || size % columns != 0) {
    detail::fail("rows: ", size, " values do not fill rows of ", columns, " columns; check the column count");
  }
  return Eigen::Map<const Matrix<Scalar>>(std::data(buffer), size / columns, columns);
}

namespace detail {

/// A dense Eigen object whose numbers can be read where they are. The slices of Eigen 3.4 have only the flag.
template <class T>
concept InMemory = (T::Flags & Eigen::DirectAccessBit) != 0 && requires(const T& x) {
  x.data();
};

constexpr Index ceil_div(Index count, Index divisor) { return (count + divisor - 1) / divisor; }
constexpr Index round_up(Index count, Index multiple) { return ceil_div(count, multiple) * multiple; }

/// Eigen counts with a signed type and the standard containers with an unsigned one.
constexpr std::size_t to_size(Index count) { return static_cast<std::size_t>(count); }
constexpr double to_double(Index count) { return static_cast<double>(count); }
inline Index to_nearest_index(double value) { return static_cast<Index>(std::llround(value)); }

}  // namespace detail
}  // namespace hyperplane

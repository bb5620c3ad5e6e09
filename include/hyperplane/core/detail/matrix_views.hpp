// Every Eigen input is reduced to one of two plain views before any heavy code sees it.
#pragma once

#include <type_traits>

#include <hyperplane/core/types.hpp>

namespace hyperplane::detail {

/// A dense matrix in either storage order.
template <class T>
struct Strided {
  using Scalar = std::remove_const_t<T>;

  T* data = nullptr;
  Index rows = 0;
  Index cols = 0;
  Index row_step = 0;
  Index col_step = 0;

  T& operator()(Index row, Index col) const { return data[row * row_step + col * col_step]; }
  T* at(Index row, Index col = 0) const { return data + row * row_step + col * col_step; }

  Strided transposed() const { return {data, cols, rows, col_step, row_step}; }
  Strided middle_rows(Index first, Index count) const { return {at(first), count, cols, row_step, col_step}; }
  Strided middle_cols(Index first, Index count) const { return {at(0, first), rows, count, row_step, col_step}; }
  Strided<const T> read_only() const { return {data, rows, cols, row_step, col_step}; }
};

template <class T>
Strided<T> row_major(T* data, Index rows, Index cols) {
  return {data, rows, cols, cols, 1};
}

/// Views a dense Eigen object that holds its numbers in memory.
template <class X>
auto strided(X& x) {
  return Strided<std::remove_pointer_t<decltype(x.data())>>{x.data(), x.rows(), x.cols(), x.rowStride(), x.colStride()};
}

/// Views it with one sample or distribution in each row: a compile-time vector is a single row.
template <class X>
auto strided_rows(X& x) {
  auto view = strided(x);
  if constexpr (X::IsVectorAtCompileTime) view = {x.data(), 1, x.size(), x.size() * x.innerStride(), x.innerStride()};
  return view;
}

/// `x` itself if it is in memory, else its value.
template <Dense X>
decltype(auto) in_memory(const X& x) {
  if constexpr (InMemory<X>) {
    return (x);
  } else {
    return typename X::PlainObject(x);
  }
}

template <class T, class Column>
struct SparseRow {
  const Column* columns = nullptr;
  const T* values = nullptr;
  Index size = 0;
};

/// A matrix of compressed rows. `counts` is null unless there are gaps between the rows.
template <class T, class Column>
struct CompressedRows {
  using Scalar = T;

  Index rows = 0;
  Index cols = 0;
  const Column* starts = nullptr;
  const Column* counts = nullptr;
  const Column* columns = nullptr;
  const T* values = nullptr;

  SparseRow<T, Column> row(Index i) const {
    return {columns + starts[i], values + starts[i], counts ? counts[i] : starts[i + 1] - starts[i]};
  }
  CompressedRows middle_rows(Index first, Index count) const {
    return {count, cols, starts + first, counts ? counts + first : nullptr, columns, values};
  }
};

template <class View>
constexpr bool is_dense_view = requires(View view) {
  view.row_step;
};

/// The numbers that a view stores.
template <class View>
Index entry_count(const View& view) {
  if constexpr (is_dense_view<View>) {
    return view.rows * view.cols;
  } else {
    return view.starts[view.rows] - view.starts[0];
  }
}

/// Returns `use(view)` for a view of the samples in `x`, which lives as long as the call. An expression is evaluated
/// and sparse columns are transposed; all else is viewed where it is.
template <Features X, class Use>
decltype(auto) with_view(const X& x, const Use& use) {
  using Scalar = typename X::Scalar;
  if constexpr (Dense<X>) {
    const auto& values = in_memory(x);
    return use(strided(values).read_only());
  } else if constexpr (X::IsRowMajor && requires { x.outerIndexPtr(); } && !X::IsVectorAtCompileTime) {
    return use(CompressedRows<Scalar, typename X::StorageIndex>{x.rows(), x.cols(), x.outerIndexPtr(),
                                                                x.innerNonZeroPtr(), x.innerIndexPtr(), x.valuePtr()});
  } else {
    return with_view(Eigen::SparseMatrix<Scalar, Eigen::RowMajor, typename X::StorageIndex>(x), use);
  }
}

/// As `with_view`, but a compile-time vector, row or column, is one sample.
template <Features X, class Use>
decltype(auto) with_sample_view(const X& x, const Use& use) {
  if constexpr (!X::IsVectorAtCompileTime) {
    return with_view(x, use);
  } else if constexpr (Dense<X>) {
    const auto& values = in_memory(x);
    return use(strided_rows(values).read_only());
  } else if constexpr (requires { x.outerIndexPtr(); }) {
    using Column = typename X::StorageIndex;
    const Column first = x.outerIndexPtr() ? *x.outerIndexPtr() : 0;
    const Column starts[] = {first, static_cast<Column>(first + x.nonZeros())};
    return use(
        CompressedRows<typename X::Scalar, Column>{1, x.size(), starts, nullptr, x.innerIndexPtr(), x.valuePtr()});
  } else {
    return with_sample_view(Eigen::SparseVector<typename X::Scalar, 0, typename X::StorageIndex>(x), use);
  }
}

/// Calls `visit(column, value)` for the numbers that a row stores.
template <class View, class Visit>
void for_each_in_row(const View& view, Index row, const Visit& visit) {
  if constexpr (is_dense_view<View>) {
    for (Index col = 0; col < view.cols; ++col) visit(col, view(row, col));
  } else {
    const auto entries = view.row(row);
    for (Index entry = 0; entry < entries.size; ++entry) visit(Index{entries.columns[entry]}, entries.values[entry]);
  }
}

}  // namespace hyperplane::detail

// A few samples of another scalar type, converted to the model's, so that a batch is never copied whole.
#pragma once

#include <algorithm>

#include <hyperplane/core/detail/buffer.hpp>
#include <hyperplane/core/detail/matrix_views.hpp>
#include <hyperplane/math/detail/kernels/copy.hpp>

namespace hyperplane::detail {

/// Calls `use(view)` for the same samples in `T` and in the same storage order, which live as long as the call.
template <Real T, class From, class Use>
void with_converted(Strided<const From> x, const Use& use) {
  Buffer<T> buffer;
  T* values = buffer.reserve(x.rows * x.cols);
  const Strided<T> converted =
      x.col_step == 1 ? row_major(values, x.rows, x.cols) : row_major(values, x.cols, x.rows).transposed();
  copy(x, converted);
  use(converted.read_only());
}

template <Real T, class From, class Column, class Use>
void with_converted(CompressedRows<From, Column> x, const Use& use) {
  const Column first = x.starts[0];
  Buffer<Column> starts;
  Buffer<T> values;
  std::transform(x.starts, x.starts + x.rows + 1, starts.reserve(x.rows + 1),
                 [&](Column start) { return static_cast<Column>(start - first); });
  values.reserve(entry_count(x));
  for (Index i = 0; i < x.rows; ++i) {
    const auto row = x.row(i);
    std::transform(row.values, row.values + row.size, values.data() + starts.data()[i],
                   [](From value) { return static_cast<T>(value); });
  }
  use(CompressedRows<T, Column>{x.rows, x.cols, starts.data(), x.counts, x.columns + first, values.data()});
}

}  // namespace hyperplane::detail

// Copies of some rows of a dataset.
#pragma once

#include <algorithm>
#include <span>
#include <utility>

#include <hyperplane/core/detail/dispatch.hpp>
#include <hyperplane/core/detail/matrix_views.hpp>
#include <hyperplane/core/detail/parallel.hpp>
#include <hyperplane/data/dataset.hpp>
#include <hyperplane/data/detail/huge_pages.hpp>

namespace hyperplane {

namespace detail {

/// A copy of the given rows. Much of the time goes to the first touch of its pages, which threads share too.
template <Dense Storage>
Storage take_rows(const Storage& x, std::span<const Index> rows, int threads = 0) {
  Storage taken(std::ssize(rows), x.cols());
  prefer_huge_pages(taken.data(), taken.size());
  parallel_ranges(taken.rows(), 0.5 * to_double(taken.size()), threads, [&](Range range) {
    for (Index i = range.begin; i < range.end; ++i) {
      const Index later = rows[to_size(std::min(i + 8, range.end - 1))];
      for (Index col = 0; col < std::min<Index>(x.cols(), 32); col += 8) prefetch(&x.coeffRef(later, col));
      if constexpr (Storage::IsRowMajor) {
        std::copy_n(x.data() + rows[to_size(i)] * x.cols(), x.cols(), taken.data() + i * x.cols());
      } else {
        for (Index col = 0; col < x.cols(); ++col) taken.coeffRef(i, col) = x.coeff(rows[to_size(i)], col);
      }
    }
  });
  return taken;
}

template <Sparse Storage>
Storage take_rows(const Storage& x, std::span<const Index> rows, int threads = 0) {
  SparseMatrix<typename Storage::Scalar> taken(std::ssize(rows), x.cols());
  with_view(x, [&](const auto& view) {
    auto* starts = taken.outerIndexPtr();
    Index entries = 0;
    for (Index i = 0; i < taken.rows(); ++i) {
      entries += view.row(rows[to_size(i)]).size;
      if (!std::in_range<int>(entries)) fail("the rows hold too many non-zeros for one matrix");
      starts[i + 1] = static_cast<int>(entries);
    }
    taken.resizeNonZeros(entries);
    prefer_huge_pages(taken.valuePtr(), entries);
    parallel_ranges(taken.rows(), to_double(entries), threads, [&](Range range) {
      for (Index i = range.begin; i < range.end; ++i) {
        const auto row = view.row(rows[to_size(i)]);
        std::copy_n(row.columns, row.size, taken.innerIndexPtr() + starts[i]);
        std::copy_n(row.values, row.size, taken.valuePtr() + starts[i]);
      }
    });
  });
  return taken;
}

}  // namespace detail

/// A copy of the given rows, in the given order, with all of the names.
template <class Storage, class Targets>
BasicDataset<Storage, Targets> subset(const BasicDataset<Storage, Targets>& data, std::span<const Index> rows) {
  if (data.x.rows() != data.y.rows()) {
    detail::fail("the dataset has ", data.x.rows(), " rows but ", data.y.rows(),
                 " labels; give one label for each row");
  }
  for (const Index row : rows) {
    if (row < 0 || row >= data.y.rows()) detail::fail("subset: there is no row ", row, " among ", data.y.rows());
  }
  return {detail::take_rows(data.x, rows),
          detail::take_rows(data.y, rows),
          data.feature_names,
          data.class_names,
          data.label_name,
          data.index_base,
          data.notes};
}

#ifdef HYPERPLANE_SEPARATE_COMPILATION
extern template Dataset subset(const Dataset&, std::span<const Index>);
#endif

}  // namespace hyperplane

// Eigen's views of NumPy arrays and of SciPy's CSR matrices. _inputs.py has checked their types and shapes.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <cstdint>
#include <span>
#include <tuple>
#include <variant>

#include <hyperplane/core/types.hpp>

namespace binding {

namespace hp = hyperplane;
namespace nb = nanobind;

template <class T>
using Numbers = nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

using Array = nb::ndarray<nb::ro, nb::device::cpu>;
/// `data`, `indices`, `indptr` and the count of columns.
using Csr = std::tuple<Array, Array, Array, hp::Index>;
using Rows = std::variant<Csr, Array>;

template <class T>
std::span<const T> span_of(const Numbers<T>& numbers) {
  return {numbers.data(), numbers.size()};
}

template <class T>
auto dense_view(const Array& x) {
  using Steps = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
  return Eigen::Map<const hp::Matrix<T>, Eigen::Unaligned, Steps>(
      static_cast<const T*>(x.data()), static_cast<hp::Index>(x.shape(0)), static_cast<hp::Index>(x.shape(1)),
      Steps(static_cast<hp::Index>(x.stride(0)), static_cast<hp::Index>(x.stride(1))));
}

template <class T, class Column>
auto sparse_view(const Csr& x) {
  const auto& [values, columns, starts, width] = x;
  return Eigen::Map<const Eigen::SparseMatrix<T, Eigen::RowMajor, Column>>(
      static_cast<hp::Index>(starts.size()) - 1, width, static_cast<hp::Index>(values.size()),
      static_cast<const Column*>(starts.data()), static_cast<const Column*>(columns.data()),
      static_cast<const T*>(values.data()));
}

/// Calls `use(matrix)` with a view of the rows, and lets other Python threads run meanwhile.
template <class Use>
void with_rows(const Rows& rows, const Use& use) {
  const nb::gil_scoped_release unlocked;
  const auto* csr = std::get_if<Csr>(&rows);
  const Array& values = csr ? std::get<0>(*csr) : std::get<Array>(rows);
  const auto as = [&]<class T>(T /*type*/) {
    if (!csr) return use(dense_view<T>(values));
    if (std::get<1>(*csr).itemsize() == sizeof(int)) return use(sparse_view<T, int>(*csr));
    return use(sparse_view<T, std::int64_t>(*csr));
  };
  values.itemsize() == sizeof(float) ? as(float{}) : as(double{});
}

}  // namespace binding

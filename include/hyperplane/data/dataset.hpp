// Labelled rows with their names.
#pragma once

#include <span>
#include <string>
#include <vector>

#include <hyperplane/core/types.hpp>

namespace hyperplane {

using Names = std::vector<std::string>;
using RowNumbers = std::vector<Index>;

/// Rows of features, each with a class.
template <class Storage>
struct BasicDataset {
  Storage x;
  Labels y;                  ///< Indexes `class_names`.
  Names feature_names{};     ///< Empty for LIBSVM data, whose features have only numbers.
  Names class_names{};       ///< Sorted; as numbers, if all are.
  std::string label_name{};  ///< The table's column that held the classes.
  int index_base = 1;        ///< The index that a LIBSVM file gave to feature 0.
  Names notes{};             ///< What the reader assumed or left out, as sentences for the user.
};

using Dataset = BasicDataset<Matrix<double>>;
using SparseDataset = BasicDataset<SparseMatrix<double>>;

namespace detail {

template <class Storage>
Storage take_rows(const Storage& x, std::span<const Index> rows) {
  Storage taken(std::ssize(rows), x.cols());
  if constexpr (Sparse<Storage>) {
    Index entries = 0;
    for (const Index row : rows) entries += x.row(row).nonZeros();
    taken.reserve(entries);
    for (Index i = 0; i < taken.rows(); ++i) {
      taken.startVec(i);
      for (typename Storage::InnerIterator entry(x, rows[to_size(i)]); entry; ++entry) {
        taken.insertBack(i, entry.col()) = entry.value();
      }
    }
    taken.finalize();
  } else {
    for (Index i = 0; i < taken.rows(); ++i) taken.row(i) = x.row(rows[to_size(i)]);
  }
  return taken;
}

}  // namespace detail

/// A copy of the given rows, in the given order, with all of the names.
template <class Storage>
BasicDataset<Storage> subset(const BasicDataset<Storage>& data, std::span<const Index> rows) {
  if (data.x.rows() != data.y.size()) {
    detail::fail("the dataset has ", data.x.rows(), " rows but ", data.y.size(),
                 " labels; give one label for each row");
  }
  for (const Index row : rows) {
    if (row < 0 || row >= data.y.size()) detail::fail("subset: there is no row ", row, " among ", data.y.size());
  }
  return {detail::take_rows(data.x, rows),
          detail::take_rows(data.y, rows),
          data.feature_names,
          data.class_names,
          data.label_name,
          data.index_base,
          data.notes};
}

}  // namespace hyperplane

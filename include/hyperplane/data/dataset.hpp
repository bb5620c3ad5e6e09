// Labelled rows with their names.
#pragma once

#include <numeric>
#include <string>
#include <vector>

#include <hyperplane/core/label_sets.hpp>
#include <hyperplane/core/types.hpp>

namespace hyperplane {

using Names = std::vector<std::string>;
using RowNumbers = std::vector<Index>;

/// Rows of features, each with a class or with a set of labels.
template <class Storage, class Targets = Labels>
struct BasicDataset {
  Storage x;
  Targets y;                 ///< Its values, or the columns of its sets, index `class_names`.
  Names feature_names{};     ///< Empty for LIBSVM data, whose features have only numbers.
  Names class_names{};       ///< Sorted; as numbers, if all are.
  std::string label_name{};  ///< The table's column that held the classes.
  int index_base = 1;        ///< The index that a LIBSVM file gave to feature 0.
  Names notes{};             ///< What the reader assumed or left out, as sentences for the user.
};

using Dataset = BasicDataset<Matrix<double>>;
using SparseDataset = BasicDataset<SparseMatrix<double>>;
using MultiLabelDataset = BasicDataset<SparseMatrix<double>, LabelSets>;

namespace detail {

/// The row numbers 0 .. count - 1.
inline RowNumbers all_rows(Index count) {
  RowNumbers rows(to_size(count));
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

}  // namespace detail

}  // namespace hyperplane

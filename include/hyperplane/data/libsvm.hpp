// From a LIBSVM file straight to a sparse matrix.
#pragma once

#include <optional>

#include <hyperplane/core/detail/compiled.hpp>
#include <hyperplane/data/detail/libsvm_reader.hpp>
#include <hyperplane/data/like.hpp>

namespace hyperplane {

struct LibsvmOptions {
  std::optional<Like> like{};
  bool any_labels = false;  ///< Takes the labels as classes even if they look continuous.
  int threads = 0;
  std::string label_separator = ",";  ///< For `load_multi_label_libsvm`.
};

namespace detail {

/// With `options.like`, the `indexing` says which indices are features. Else it grows to cover the file's.
template <Real Scalar>
BasicDataset<SparseMatrix<Scalar>> read_libsvm(TextFile file, const LibsvmOptions& options, Indexing indexing);

template <Real Scalar>
BasicDataset<SparseMatrix<Scalar>, LabelSets> read_multi_label_libsvm(TextFile file, const LibsvmOptions& options,
                                                                      Indexing indexing);

inline Indexing indexing_of(const std::optional<Like>& like) {
  return like ? Indexing{like->features, like->index_base} : Indexing{};
}

}  // namespace detail

/// Reads a LIBSVM file, whose indices count from 1 unless a 0 occurs. If it is read `like` another, the values at
/// indices that the other lacks are ignored, which `.notes` tells.
template <Real Scalar = double>
BasicDataset<SparseMatrix<Scalar>> load_libsvm(TextFile file, const LibsvmOptions& options = {}) {
  return detail::read_libsvm<Scalar>(std::move(file), options, detail::indexing_of(options.like));
}

/// The same for rows with any number of labels, as in `1,5,9`. If it is read `like` another file, the labels that the
/// other lacks get the last columns of `y`.
template <Real Scalar = double>
BasicDataset<SparseMatrix<Scalar>, LabelSets> load_multi_label_libsvm(TextFile file,
                                                                      const LibsvmOptions& options = {}) {
  return detail::read_multi_label_libsvm<Scalar>(std::move(file), options, detail::indexing_of(options.like));
}

}  // namespace hyperplane

#ifndef HYPERPLANE_SEPARATE_COMPILATION
#include <hyperplane/data/detail/libsvm_impl.hpp>
#endif

// What data/libsvm.hpp declares.
#pragma once

#include <utility>

#include <hyperplane/data/detail/libsvm_contents.hpp>
#include <hyperplane/data/libsvm.hpp>

namespace hyperplane {
namespace detail {

template <Real Scalar>
BasicDataset<SparseMatrix<Scalar>> read_libsvm(TextFile file, const LibsvmOptions& options, Indexing indexing) {
  return LibsvmContents<Scalar>(std::move(file), options, std::move(indexing), LabelsPerRow::one).with_classes();
}

template <Real Scalar>
BasicDataset<SparseMatrix<Scalar>, LabelSets> read_multi_label_libsvm(TextFile file, const LibsvmOptions& options,
                                                                      Indexing indexing) {
  return LibsvmContents<Scalar>(std::move(file), options, std::move(indexing), LabelsPerRow::any).with_label_sets();
}

}  // namespace detail

#ifdef HYPERPLANE_SEPARATE_COMPILATION
template BasicDataset<SparseMatrix<float>> detail::read_libsvm<float>(TextFile, const LibsvmOptions&, Indexing);
template BasicDataset<SparseMatrix<double>> detail::read_libsvm<double>(TextFile, const LibsvmOptions&, Indexing);
template BasicDataset<SparseMatrix<float>, LabelSets> detail::read_multi_label_libsvm<float>(TextFile,
                                                                                             const LibsvmOptions&,
                                                                                             Indexing);
template MultiLabelDataset detail::read_multi_label_libsvm<double>(TextFile, const LibsvmOptions&, Indexing);
#endif

}  // namespace hyperplane

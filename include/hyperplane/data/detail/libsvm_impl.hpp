// Gathers a LIBSVM file's chunks into one sparse matrix.
#pragma once

#include <utility>

#include <hyperplane/data/detail/encoding/labels.hpp>
#include <hyperplane/data/libsvm.hpp>

namespace hyperplane {
namespace detail {

template <Real Scalar>
BasicDataset<SparseMatrix<Scalar>> read_libsvm(TextFile file, const LibsvmOptions& options, Indexing indexing) {
  const auto& like = options.like;
  LibsvmReader reader(std::move(file));
  SparseBuilder<Scalar> builder;
  LabelCollector labels;
  Index unseen = 0;
  const auto append = [&](LibsvmChunk& chunk) {
    chunk.require_labels();
    labels.add(chunk.labels, 0);
    if (like) {
      unseen += chunk.confine_to(indexing);
    } else {
      chunk.extend(indexing);
    }
    const Index needed = builder.entries() + chunk.rows.entries();
    if (needed > builder.capacity()) builder.reserve(reader.room_for(needed));
    builder.append(chunk.rows);
  };
  reader.for_each_chunk([](LibsvmChunk chunk) { return chunk; }, append, options.threads);

  BasicDataset<SparseMatrix<Scalar>> data{.x = {}, .y = {}, .label_name = "label", .index_base = indexing.base};
  const Names own_classes = class_names_of(reader.layout(), 0, labels.summary(), like || options.any_labels);
  data.class_names = like ? like->class_names : own_classes;
  data.y = labels.numbered(data.class_names, reader.layout().file, data.notes);
  note_lookalikes({data.class_names, level_key}, "the label", data.notes);
  if (unseen > 0) data.notes.push_back(unseen_indices_warning(unseen, indexing));
  builder.finish(data.x, indexing.features, indexing.base);
  return data;
}

}  // namespace detail

#ifdef HYPERPLANE_SEPARATE_COMPILATION
template BasicDataset<SparseMatrix<float>> detail::read_libsvm<float>(TextFile, const LibsvmOptions&, Indexing);
template BasicDataset<SparseMatrix<double>> detail::read_libsvm<double>(TextFile, const LibsvmOptions&, Indexing);
#endif

}  // namespace hyperplane

// Gathers a LIBSVM file's chunks into one sparse matrix, with one class or any number of labels for each row.
#pragma once

#include <utility>

#include <hyperplane/data/detail/encoding/labels.hpp>
#include <hyperplane/data/libsvm.hpp>

namespace hyperplane::detail {

enum class LabelsPerRow { one, any, as_written };

template <Real Scalar>
class LibsvmContents {
 public:
  /// With `options.like`, the `indexing` says which indices are features. Else it grows to cover the file's.
  LibsvmContents(TextFile file, const LibsvmOptions& options, Indexing indexing, LabelsPerRow expected)
      : options_(options), indexing_(std::move(indexing)), expected_(expected), reader_(std::move(file)) {
    labels_.keep_empty_cells();
    reader_.for_each_chunk([](LibsvmChunk chunk) { return chunk; }, [&](LibsvmChunk& chunk) { add(chunk); },
                           options.threads);
  }

  bool lists_labels() const { return expected_ == LabelsPerRow::any; }

  BasicDataset<SparseMatrix<Scalar>> with_classes() && {
    if (first_empty_line_ > 0) {
      fail(name(), " line ", first_empty_line_, " has no label; if a row can have none, give `.multi_label` \",\"");
    }
    BasicDataset<SparseMatrix<Scalar>> data{.x = {}, .y = {}};
    const auto& like = options_.like;
    const Names own_classes = class_names_of(reader_.layout(), 0, labels_.summary(), like || options_.any_labels);
    data.class_names = like ? like->class_names : own_classes;
    data.y = labels_.numbered(data.class_names, name(), data.notes);
    note_lookalikes({data.class_names, level_key}, "the label", data.notes);
    finish(data);
    return data;
  }

  BasicDataset<SparseMatrix<Scalar>, LabelSets> with_label_sets() && {
    BasicDataset<SparseMatrix<Scalar>, LabelSets> data{.x = {}, .y = {}};
    const auto& like = options_.like;
    const std::string& separator = options_.label_separator;
    if (separator.empty()) fail("the label separator is empty");
    if (labels_.summary().filled() == 0) fail(name(), " has no rows");
    data.class_names =
        like ? like->class_names : label_names_of(reader_.layout(), 0, labels_.summary(), separator, data.notes);
    data.y = labels_.sets(data.class_names, separator, name(), data.notes);
    finish(data);
    return data;
  }

 private:
  const std::string& name() const { return reader_.layout().file; }

  void add(LibsvmChunk& chunk) {
    if (expected_ == LabelsPerRow::one) {
      options_.like ? chunk.require_labels("the training data had one for each row") : chunk.require_labels();
    } else if (const Index line = chunk.first_line_without_label(true)) {
      fail(name(), " line ", line, " has no label");
    }
    if (first_empty_line_ == 0) first_empty_line_ = chunk.first_line_without_label();
    if (chunk.first_list_line > 0) expected_ = LabelsPerRow::any;
    if (lists_labels()) labels_.expect_lists();
    labels_.add(chunk.labels, 0);
    if (options_.like) {
      unseen_ += chunk.confine_to(indexing_);
    } else {
      chunk.extend(indexing_);
    }
    const Index needed = builder_.entries() + chunk.rows.entries();
    if (needed > builder_.capacity()) builder_.reserve(reader_.room_for(needed));
    builder_.append(chunk.rows);
  }

  template <class Data>
  void finish(Data& data) {
    data.label_name = "label";
    data.index_base = indexing_.base;
    if (unseen_ > 0) data.notes.push_back(unseen_indices_warning(unseen_, indexing_));
    builder_.finish(data.x, indexing_.features, indexing_.base);
  }

  const LibsvmOptions& options_;
  Indexing indexing_;
  LabelsPerRow expected_;
  LibsvmReader reader_;
  SparseBuilder<Scalar> builder_;
  LabelCollector labels_;
  Index unseen_ = 0;
  Index first_empty_line_ = 0;
};

}  // namespace hyperplane::detail

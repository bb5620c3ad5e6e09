// From raw rows to a pipeline and an honest score, in one call.
#pragma once

#include <hyperplane/core/detail/compiled.hpp>
#include <hyperplane/data/label_list.hpp>
#include <hyperplane/data/npy.hpp>
#include <hyperplane/evaluation/inference.hpp>
#include <hyperplane/pipeline/trained_pipeline.hpp>
#include <hyperplane/pipeline/training_options.hpp>

namespace hyperplane {

/// Scores a model on rows that it has not seen, and then fits it again on all rows.
HYPERPLANE_COMPILED TrainedPipeline train(const Table& table, const TrainingOptions& options = {});

/// The same for LIBSVM data. Remarks call it `name`.
HYPERPLANE_COMPILED TrainedPipeline train(const SparseDataset& data, const TrainingOptions& options = {},
                                          const std::string& name = "the dataset");

HYPERPLANE_COMPILED TrainedPipeline train(const MultiLabelDataset& data, const TrainingOptions& options = {},
                                          const std::string& name = "the dataset");

/// The same for a matrix, which is neither copied nor standardised. Unless a penalty is given, cross-validation chooses
/// `l2`.
HYPERPLANE_COMPILED TrainedPipeline train(const NpyMatrix& x, const LabelList& labels, TrainingOptions options = {});

/// The same for a table or a LIBSVM file. Labels such as `1,5,9` in the latter give a multi-label model.
HYPERPLANE_COMPILED TrainedPipeline train(TextFile file, const TrainingOptions& options = {});

}  // namespace hyperplane

#ifndef HYPERPLANE_SEPARATE_COMPILATION
#include <hyperplane/pipeline/detail/train_impl.hpp>
#endif

// Training on a file that is larger than memory.
#pragma once

#include <filesystem>
#include <functional>

#include <hyperplane/classifiers/online.hpp>
#include <hyperplane/core/detail/compiled.hpp>
#include <hyperplane/data/write_file.hpp>
#include <hyperplane/pipeline/trained_pipeline.hpp>
#include <hyperplane/pipeline/training_options.hpp>

namespace hyperplane {

struct StreamOptions {
  /// Progress is kept here, and taken up again if the file exists. Delete it once the model is safe.
  std::filesystem::path checkpoint{};
  /// The folder for a copy of the encoded rows. If empty: the checkpoint's, or else the system's temporary one.
  std::filesystem::path scratch{};
  /// Is told the fraction of each reading of the file.
  std::function<void(double)> on_reading{};
  /// Writes a checkpoint, wholly or not at all.
  std::function<void(const std::filesystem::path&, std::string_view)> write = write_file;
  /// Opens the file for each reading, if it needs unpacking or decoding.
  std::function<TextFile(const std::filesystem::path&)> open{};
};

/// As `train`, by SGD and in memory that does not grow with the rows, which may be in any order. A run that resumes
/// from a checkpoint ends with the same bits as one that was never stopped.
HYPERPLANE_COMPILED TrainedPipeline train_streaming(const std::filesystem::path& path, TrainingOptions options,
                                                    const StreamOptions& stream = {});

}  // namespace hyperplane

#ifndef HYPERPLANE_SEPARATE_COMPILATION
#include <hyperplane/pipeline/detail/stream_impl.hpp>
#endif

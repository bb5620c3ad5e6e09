// Saving and loading models. This header needs nlohmann/json, which the target hyperplane::model_file brings.
#pragma once

#include <filesystem>
#include <istream>

#include <hyperplane/core/detail/compiled.hpp>
#include <hyperplane/pipeline/pipeline.hpp>

namespace hyperplane {

/// The version that is written. All earlier ones are read.
inline constexpr int model_file_version = 2;

/// The text of a model file.
HYPERPLANE_COMPILED std::string to_json_text(const Pipeline& pipeline);

/// Saves a pipeline or a bare `Model`. If that fails, an earlier file at the path stays whole.
HYPERPLANE_COMPILED void save(const Pipeline& pipeline, const std::filesystem::path& path);

/// Reads the text of a model file, or of one of LIBLINEAR's. Messages call it `name`.
HYPERPLANE_COMPILED Pipeline load_pipeline(std::istream& text, const std::string& name);

/// Its predictions have the same bits as those of the pipeline that was saved.
HYPERPLANE_COMPILED Pipeline load_pipeline(const std::filesystem::path& path);

/// The model alone, for a file that was saved from one. A model whose rows need encoding is refused.
template <Real Scalar = double>
Model<Scalar> load_model(const std::filesystem::path& path) {
  const Pipeline pipeline = load_pipeline(path);
  const auto unchanged = [](const EncodedColumn& column) {
    const auto* number = std::get_if<NumberColumn>(&column.how);
    return number && number->offset == 0 && number->scale == 1 && !number->flags_missing && !number->limits &&
           !number->curve;
  };
  if (const Encoding* encoding = pipeline.encoding();
      encoding && !std::all_of(encoding->columns.begin(), encoding->columns.end(), unchanged)) {
    detail::fail(path.string(), " holds a model whose columns are encoded first; use load_pipeline");
  }
  return pipeline.model_of_all_indices().template cast<Scalar>();
}

}  // namespace hyperplane

#ifndef HYPERPLANE_SEPARATE_COMPILATION
#include <hyperplane/io/detail/model_file_impl.hpp>
#endif

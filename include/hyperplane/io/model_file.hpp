// Saving and loading models. This header needs nlohmann/json, which the target hyperplane::model_file brings.
#pragma once

#include <filesystem>
#include <fstream>

#include <hyperplane/data/write_file.hpp>
#include <hyperplane/io/detail/pipeline_json.hpp>
#include <hyperplane/io/liblinear.hpp>

namespace hyperplane {

/// The version that is written. All earlier ones are read.
inline constexpr int model_file_version = 1;

/// The text of a model file.
inline std::string to_json_text(const Pipeline& pipeline) {
  detail::Json json = detail::pipeline_to_json(pipeline);
  json["format"] = "hyperplane";
  json["version"] = model_file_version;
  try {
    return json.dump(1, '\t') + '\n';
  } catch (const detail::Json::type_error&) {
    detail::fail("the model cannot be saved, because one of its names is not UTF-8 text");
  }
}

/// Saves a pipeline or a bare `Model`. If that fails, an earlier file at the path stays whole.
inline void save(const Pipeline& pipeline, const std::filesystem::path& path) {
  write_file(path, to_json_text(pipeline));
}

/// Reads the text of a model file, or of one of LIBLINEAR's. Messages call it `name`.
inline Pipeline load_pipeline(std::istream& text, const std::string& name) {
  if (text.peek() == 's') return load_liblinear(text, name);  // "solver_type"
  if (text.bad()) detail::fail("cannot read ", name, ": ", std::generic_category().message(errno));
  detail::Json document;
  try {
    document = detail::Json::parse(text);
  } catch (const detail::Json::parse_error& error) {
    detail::fail(name, " is not a model file, or it is damaged or cut short: its JSON breaks at byte ", error.byte);
  } catch (const detail::Json::out_of_range&) {
    detail::fail(name, " is damaged: it holds a number that is too large");
  } catch (const std::ios_base::failure& error) {
    detail::fail("cannot read ", name, ": ", error.code().message());
  }
  const detail::JsonField json(document, "the document");
  if (!json.has("format") || document["format"] != "hyperplane") {
    detail::fail(name, " is JSON, but not a hyperplane model file");
  }
  int version = 0;
  try {
    version = json["version"].integer(1);
    if (version <= model_file_version) return detail::pipeline_from_json(json);
  } catch (const Error& error) {
    detail::fail(name, " is damaged: ", error.what());
  }
  detail::fail(name, " is a model file of version ", version, ", but this release reads up to version ",
               model_file_version, "; use a newer hyperplane");
}

/// Its predictions have the same bits as those of the pipeline that was saved.
inline Pipeline load_pipeline(const std::filesystem::path& path) {
  std::ifstream file = detail::open_to_read(path);
  return load_pipeline(file, path.string());
}

/// The model alone, for a file that was saved from one. A model whose rows need encoding is refused.
template <Real Scalar = double>
Model<Scalar> load_model(const std::filesystem::path& path) {
  const Pipeline pipeline = load_pipeline(path);
  const auto unchanged = [](const EncodedColumn& column) {
    const auto* number = std::get_if<NumberColumn>(&column.how);
    return number && number->offset == 0 && number->scale == 1 && !number->flags_missing;
  };
  if (const Encoding* encoding = pipeline.encoding();
      encoding && !std::all_of(encoding->columns.begin(), encoding->columns.end(), unchanged)) {
    detail::fail(path.string(), " holds a model whose columns are encoded first; use load_pipeline");
  }
  return pipeline.model_of_all_indices().template cast<Scalar>();
}

}  // namespace hyperplane

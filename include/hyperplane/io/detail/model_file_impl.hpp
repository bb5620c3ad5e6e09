// What io/model_file.hpp declares: the frame of a model file, and the errors for one that cannot be read.
#pragma once

#include <fstream>

#include <hyperplane/data/write_file.hpp>
#include <hyperplane/io/detail/pipeline_json.hpp>
#include <hyperplane/io/liblinear.hpp>
#include <hyperplane/io/model_file.hpp>

namespace hyperplane {

HYPERPLANE_COMPILED std::string to_json_text(const Pipeline& pipeline) {
  detail::Json json = detail::pipeline_to_json(pipeline);
  json["format"] = "hyperplane";
  json["version"] = model_file_version;
  try {
    return json.dump(1, '\t') + '\n';
  } catch (const detail::Json::type_error&) {
    detail::fail("the model cannot be saved, because one of its names is not UTF-8 text");
  }
}

HYPERPLANE_COMPILED void save(const Pipeline& pipeline, const std::filesystem::path& path) {
  write_file(path, to_json_text(pipeline));
}

HYPERPLANE_COMPILED Pipeline load_pipeline(std::istream& text, const std::string& name) {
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
    if (version <= model_file_version) return detail::pipeline_from_json(json, version);
  } catch (const Error& error) {
    detail::fail(name, " is damaged: ", error.what());
  }
  detail::fail(name, " is a model file of version ", version, ", but this release reads up to version ",
               model_file_version, "; use a newer hyperplane");
}

HYPERPLANE_COMPILED Pipeline load_pipeline(const std::filesystem::path& path) {
  std::ifstream file = detail::open_to_read(path);
  return load_pipeline(file, path.string());
}

}  // namespace hyperplane

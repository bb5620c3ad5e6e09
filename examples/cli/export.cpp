// hyperplane export MODEL --format c|onnx|liblinear -o FILE
#include <hyperplane/io/c_export.hpp>
#include <hyperplane/io/liblinear.hpp>
#include <hyperplane/io/model_file.hpp>
#include <hyperplane/io/onnx_export.hpp>

#include "commands.hpp"
#include "data_options.hpp"
#include "output.hpp"

namespace cli {
namespace {

enum class ExportFormat { c, onnx, liblinear };

struct ExportRequest {
  std::string model_path;
  std::string output_path;
  ExportFormat format{};
  std::string prefix;
};

/// The header's own name, as far as C allows, so that two models can meet in one program.
std::string prefix_from(const std::string& path) {
  std::string name = std::filesystem::path(path).stem().string();
  std::replace_if(name.begin(), name.end(), std::not_fn(hp::detail::is_c_name_part), '_');
  return !name.empty() && hp::detail::is_c_letter(name[0]) ? name : "model_" + name;
}

void export_model(const ExportRequest& request) {
  if (!request.prefix.empty() && request.format != ExportFormat::c) {
    throw CLI::ValidationError("--prefix needs --format c");
  }
  check_output(request.output_path, {request.model_path});
  const hp::Pipeline pipeline = hp::load_pipeline(request.model_path);
  if (request.format == ExportFormat::c) {
    const std::string prefix = request.prefix.empty() ? prefix_from(request.output_path) : request.prefix;
    Output::save(request.output_path, hp::to_c_header(pipeline, prefix));
    tell("note", "call " + prefix + "_predict, as the top of " + request.output_path + " explains");
  } else if (request.format == ExportFormat::onnx) {
    Output::save(request.output_path, hp::to_onnx(pipeline));
  } else {
    const hp::LiblinearExport file = hp::to_liblinear(pipeline);
    Output::save(request.output_path, file.text);
    tell({.notes = {}, .warnings = file.warnings});
  }
}

}  // namespace

void add_export(CLI::App& program) {
  CLI::App& command = *program.add_subcommand("export", "Write a model as a C header, or for ONNX or LIBLINEAR");
  const auto request = std::make_shared<ExportRequest>();
  add_model_path(command, request->model_path);
  add_choice<ExportFormat>(
      command, "--format", request->format,
      {{"c", ExportFormat::c}, {"onnx", ExportFormat::onnx}, {"liblinear", ExportFormat::liblinear}}, "What to write")
      ->required();
  command.add_option("-o,--output", request->output_path, "Where to write it")->required()->type_name("FILE");
  command.add_option("--prefix", request->prefix, "Starts the names in a C header (default: the file's name)")
      ->type_name("NAME");
  command.callback([request] { export_model(*request); });
}

}  // namespace cli

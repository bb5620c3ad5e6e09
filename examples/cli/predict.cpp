// hyperplane predict MODEL DATA
#include <hyperplane/io/model_file.hpp>
#include <hyperplane/pipeline/predict_file.hpp>

#include "commands.hpp"
#include "data_options.hpp"
#include "output.hpp"

namespace cli {
namespace {

struct PredictRequest {
  std::string model_path;
  DataOptions data;
  std::string output_path;
  bool probabilities = false;
};

void predict(const PredictRequest& request) {
  std::optional<Output> file;
  if (!request.output_path.empty() && request.output_path != "-") {
    check_output(request.output_path, {request.model_path, request.data.path});
    if (request.output_path != "/dev/stdout") file.emplace(request.output_path);
  }
  const auto write = [&](std::string_view lines) { file ? file->write(lines) : print(lines); };
  const hp::Pipeline pipeline = hp::load_pipeline(request.model_path);
  const DataOptions& data = request.data;
  const hp::PredictOptions options{request.probabilities, data.format, data.threads};
  const hp::Remarks remarks = data.is_matrix() ? hp::predict_file(pipeline, data.matrix(), write, options)
                                               : hp::predict_file(pipeline, data.open(), write, options);
  file ? file->commit() : finish_printing();
  tell(remarks);
}

}  // namespace

void add_predict(CLI::App& program) {
  CLI::App& command = *program.add_subcommand("predict", "Write a CSV line with the predicted class of each row");
  const auto request = std::make_shared<PredictRequest>();
  add_model_path(command, request->model_path);
  request->data.add_to(command, "Rows like the training file's, with or without the label");
  command.add_flag("--proba", request->probabilities, "Add a column with each class's probability");
  command.add_option("-o,--output", request->output_path, "Default: standard output")->type_name("FILE");
  command.callback([request] { predict(*request); });
}

}  // namespace cli

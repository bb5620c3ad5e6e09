// hyperplane predict MODEL DATA
#include <hyperplane/io/model_file.hpp>
#include <hyperplane/pipeline/predict_file.hpp>

#include "commands.hpp"
#include "data_options.hpp"
#include "number_option.hpp"
#include "output.hpp"

namespace cli {
namespace {

struct PredictRequest {
  std::string model_path;
  DataOptions data;
  std::string output_path;
  hp::PredictOptions options;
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
  hp::PredictOptions options = request.options;
  options.format = data.format;
  options.threads = data.threads;
  const hp::Remarks remarks = data.is_matrix() ? hp::predict_file(pipeline, data.matrix(), write, options)
                                               : hp::predict_file(pipeline, data.open(), write, options);
  file ? file->commit() : finish_printing();
  tell(remarks);
}

void add_column_options(CLI::App& command, hp::PredictOptions& options) {
  const auto is_count = [](double k) { return hp::detail::is_whole(k) && k >= 1 && k <= 1e9; };
  const auto is_probability = [](double p) { return p >= 0 && p <= 1; };
  const char* const count = "a whole number of at least 1";
  for (CLI::Option* option : {
           command.add_option("--id", options.id, "Copy a column to the output; repeatable")
               ->allow_extra_args(false)
               ->type_name("COLUMN"),
           command.add_flag("--proba", options.probabilities, "Add a column with each class's probability"),
           command.add_flag("--scores", options.scores, "Add a column with each class's score"),
           add_number(command, "--top", options.top, is_count, count,
                      "Add the K likeliest classes, with their probabilities")
               ->type_name("K"),
           add_number(command, "--unsure", options.unsure, is_probability, "a number from 0 to 1",
                      "Leave the prediction empty where its probability is below P")
               ->type_name("P"),
           add_number(command, "--explain", options.explain, is_count, count,
                      "Add the score, and the K columns that moved it most")
               ->type_name("K"),
       }) {
    option->group("Columns of the output");
  }
}

}  // namespace

void add_predict(CLI::App& program) {
  CLI::App& command = *program.add_subcommand("predict", "Write a CSV line with the predicted class of each row");
  const auto request = std::make_shared<PredictRequest>();
  add_model_path(command, request->model_path);
  request->data.add_to(command, "Rows like the training file's, with or without the label");
  add_column_options(command, request->options);
  command.add_option("-o,--output", request->output_path, "Default: standard output")->type_name("FILE");
  command.callback([request] { predict(*request); });
}

}  // namespace cli

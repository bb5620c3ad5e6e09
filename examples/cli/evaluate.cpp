// hyperplane evaluate MODEL DATA
#include <hyperplane/io/model_file.hpp>
#include <hyperplane/io/report_page.hpp>
#include <hyperplane/io/summary_json.hpp>
#include <hyperplane/io/summary_text.hpp>

#include "commands.hpp"
#include "data_options.hpp"
#include "number_option.hpp"
#include "output.hpp"

namespace cli {
namespace {

struct EvaluateRequest {
  std::string model_path;
  DataOptions data;
  std::string report_path;
  bool json = false;
  std::string weight;
  std::optional<double> threshold;
};

hp::Evaluation scores_of(const hp::Pipeline& pipeline, const EvaluateRequest& request) {
  const DataOptions& data = request.data;
  if (!data.is_matrix()) return hp::evaluate(pipeline, data.open(), data.format, data.threads, request.weight);
  if (!request.weight.empty()) {
    throw CLI::ValidationError(data.path + " is a matrix, which has no column to be the --weight");
  }
  hp::detail::refuse_format_of_matrix(data.format, data.path);
  const hp::NpyMatrix x = data.matrix();
  return hp::evaluate(pipeline, x, data.labels(), data.threads, !request.report_path.empty());
}

void evaluate(const EvaluateRequest& request) {
  request.data.check_labels();
  check_output(request.report_path, {request.model_path, request.data.path, request.data.labels_path});
  hp::Pipeline pipeline = hp::load_pipeline(request.model_path);
  if (request.threshold) pipeline = pipeline.with_threshold(*request.threshold);
  hp::Evaluation rows = scores_of(pipeline, request);
  use_flags(rows.remarks);
  tell(rows.remarks);
  if (!request.report_path.empty()) Output::save(request.report_path, hp::html_report(pipeline, rows));
  print(request.json ? hp::summary_json(rows, pipeline.class_names()) : hp::to_text(rows, pipeline.class_names()));
}

}  // namespace

void add_evaluate(CLI::App& program) {
  CLI::App& command = *program.add_subcommand("evaluate", "Score a saved model on labelled rows");
  const auto request = std::make_shared<EvaluateRequest>();
  add_model_path(command, request->model_path);
  request->data.add_to(command, "Rows like the training file's, with the label");
  request->data.add_labels_to(command);
  command.add_option("--weight", request->weight, "The column that says how often each row counts")
      ->type_name("COLUMN");
  add_number(command, "--threshold", request->threshold, is_threshold,
             "a number between 0 and 1 (only train chooses one, so that the scored rows have no say)",
             "Predict the positive class above this probability (default: the model's)")
      ->type_name("P");
  add_result_options(command, request->report_path, request->json);
  command.callback([request] { evaluate(*request); });
}

}  // namespace cli

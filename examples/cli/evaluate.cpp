// hyperplane evaluate MODEL DATA
#include <hyperplane/io/model_file.hpp>
#include <hyperplane/io/report_page.hpp>
#include <hyperplane/io/summary_json.hpp>
#include <hyperplane/io/summary_text.hpp>

#include "commands.hpp"
#include "data_options.hpp"
#include "output.hpp"

namespace cli {
namespace {

struct EvaluateRequest {
  std::string model_path;
  DataOptions data;
  std::string report_path;
  bool json = false;
};

void evaluate(const EvaluateRequest& request) {
  check_output(request.report_path, {request.model_path, request.data.path});
  const hp::Pipeline pipeline = hp::load_pipeline(request.model_path);
  hp::Evaluation rows = hp::evaluate(pipeline, request.data.open(), request.data.format, request.data.threads);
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
  add_result_options(command, request->report_path, request->json);
  command.callback([request] { evaluate(*request); });
}

}  // namespace cli

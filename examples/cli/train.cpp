// hyperplane train DATA
#include <hyperplane/io/model_file.hpp>
#include <hyperplane/io/report_page.hpp>
#include <hyperplane/io/summary_json.hpp>
#include <hyperplane/io/summary_text.hpp>
#include <hyperplane/pipeline/stream.hpp>
#include <hyperplane/pipeline/train.hpp>

#include "commands.hpp"
#include "output.hpp"
#include "ranks.hpp"
#include "train_request.hpp"

namespace cli {
namespace {

hp::TrainedPipeline run_training(const TrainRequest& request) {
  const auto check_outputs = [&] {
    check_output(request.model_path, {request.data.path, request.data.labels_path});
    check_output(request.report_path, {request.data.path, request.data.labels_path, request.model_path});
    check_output(request.checkpoint_path(), {request.data.path, request.model_path, request.report_path});
  };
  request.data.check_labels();
  if (request.data.is_matrix()) {
    if (request.stream) throw CLI::ValidationError("a matrix is mapped, not read into memory; leave out --stream");
    if (has_other_ranks()) throw CLI::ValidationError("a matrix is fitted in one process; leave out mpirun");
    check_outputs();
    const hp::NpyMatrix x = request.data.matrix();
    return hp::train(x, request.data.labels(), request.settled());
  }
  if (has_other_ranks()) {
    if (request.stream) throw CLI::ValidationError("--stream runs in one process; leave it or mpirun out");
    if (is_gzipped(request.data.path) || !request.data.encoding.empty()) {
      throw CLI::ValidationError("each rank reads its own share of the file, so save it as plain UTF-8 first");
    }
    return train_on_ranks(request.data.path, request.settled(), check_outputs);
  }
  check_outputs();
  if (!request.stream) return hp::train(request.data.open(), request.settled());
  return hp::train_streaming(request.data.path, request.settled(),
                             {.checkpoint = request.checkpoint_path(),
                              .on_reading = [](double fraction) { StatusLine::instance().show("reading", fraction); },
                              .write = Output::save,
                              .open = [&](const std::filesystem::path& /*path*/) { return request.data.open(); }});
}

void train(const TrainRequest& request) {
  hp::TrainedPipeline trained = run_training(request);
  use_flags(trained.evaluation.remarks);
  tell(trained.evaluation.remarks);
  const bool failed = !trained.report.converged && std::holds_alternative<hp::Exact>(trained.options.solver);
  if (!failed && !request.model_path.empty()) Output::save(request.model_path, hp::to_json_text(trained.pipeline));
  if (!request.report_path.empty()) Output::save(request.report_path, hp::html_report(trained));
  if (request.stream) std::remove(request.checkpoint_path().c_str());
  print(request.json ? hp::summary_json(trained) : hp::to_text(trained));
  finish_printing();
  if (failed) hp::detail::fail("the fit failed, so no model was saved: ", hp::describe(trained.report.stop));
  tell("note", request.model_path.empty() ? "the model was not saved; add -o MODEL for that"
                                          : "saved the model as " + request.model_path);
}

}  // namespace

void add_train(CLI::App& program) {
  CLI::App& command = *program.add_subcommand("train", "Score a model on held-out rows, then fit it on all rows");
  command.footer(
      "Examples:\n"
      "  hyperplane train titanic.csv --label Survived -o titanic.json\n"
      "  hyperplane train embeddings.npy --labels intents.txt -o intents.json\n"
      "  hyperplane train tickets.csv --label team --text message --report tickets.html");
  const auto request = std::make_shared<TrainRequest>();
  request->add_to(command);
  command.callback([request] { train(*request); });
}

}  // namespace cli

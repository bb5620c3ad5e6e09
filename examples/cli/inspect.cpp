// hyperplane inspect MODEL
#include <hyperplane/io/model_file.hpp>
#include <hyperplane/io/summary_json.hpp>
#include <hyperplane/io/summary_text.hpp>

#include "commands.hpp"
#include "console.hpp"

namespace cli {
namespace {

struct InspectRequest {
  std::string model_path;
  bool json = false;
};

void inspect(const InspectRequest& request) {
  const hp::Pipeline pipeline = hp::load_pipeline(request.model_path);
  request.json ? hp::write_summary_json(pipeline, print) : print(with_flags(hp::to_text(pipeline)));
}

}  // namespace

void add_inspect(CLI::App& program) {
  CLI::App& command =
      *program.add_subcommand("inspect", "Print a model's weights, with standard errors where they are valid");
  const auto request = std::make_shared<InspectRequest>();
  add_model_path(command, request->model_path);
  add_json_flag(command, request->json);
  command.callback([request] { inspect(*request); });
}

}  // namespace cli

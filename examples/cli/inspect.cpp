// hyperplane inspect MODEL
#include <hyperplane/io/model_file.hpp>
#include <hyperplane/pipeline/coefficients.hpp>
#include <hyperplane/plot/largest.hpp>

#include "commands.hpp"
#include "summaries.hpp"

namespace cli {
namespace {

struct InspectRequest {
  std::string model_path;
  bool json = false;
};

/// In the features' order if they are few, and else those with the largest weights as fitted.
std::vector<hp::Index> features_to_show(const hp::Matrix<double>& weights, hp::Index plane) {
  constexpr hp::Index few = 200;
  if (weights.cols() <= few) return hp::all_rows(weights.cols());
  std::vector<double> sizes;
  for (hp::Index feature = 0; feature < weights.cols(); ++feature) sizes.push_back(std::abs(weights(plane, feature)));
  return hp::detail::largest(sizes, weights.rows() == 1 ? 40 : 10);
}

void print_weights(const hp::Pipeline& pipeline, const hp::Names& feature_names) {
  const hp::Model<double> model = pipeline.model_in_own_units();
  const auto digits = [](double weight) { return hp::detail::with_digits(weight, 6); };
  hp::Index plane = 0;
  for (const auto& [label, against] : hp::contrasts(pipeline)) {
    const auto shown = features_to_show(pipeline.model().weights(), plane);
    hp::detail::Cells cells{{"feature", "weight"}, {"(intercept)", digits(model.intercepts()[plane])}};
    for (const hp::Index feature : shown)
      cells.push_back({feature_names[hp::detail::to_size(feature)], digits(model.weights()(plane, feature))});
    print(hp::detail::concat("\nFor ", hp::detail::in_quotes(label),
                             against.empty() ? "" : " against " + hp::detail::in_quotes(against),
                             std::ssize(shown) < model.features() ? " (the largest weights; --json gives all)" : "",
                             '\n', hp::detail::aligned(cells)));
    ++plane;
  }
}

void print_as_text(const hp::Pipeline& pipeline) {
  print("Model: " + hp::detail::model_title(pipeline.model()) + '\n');
  if (const hp::Encoder* encoder = pipeline.encoder())
    print("  the label is " + hp::detail::in_quotes(encoder->encoding().label) + '\n');
  if (pipeline.class_names().size() == 2) print("  " + threshold_as_text(pipeline) + '\n');
  print("  weights are per unit of each column\n");
  const hp::Names feature_names = printable(pipeline.feature_names());
  if (const hp::Inference* inference = pipeline.inference())
    return print('\n' + hp::to_text(*inference, feature_names, printable(pipeline.class_names())));
  if (const auto& why = std::get<std::string>(pipeline.standard_errors()); !why.empty())
    print("  " + hp::detail::printable(why) + '\n');
  print_weights(pipeline, feature_names);
}

Json coefficient_as_json(const hp::NamedCoefficient& coefficient) {
  Json json{{"class", coefficient.contrast.label}, {"feature", coefficient.feature}, {"weight", coefficient.weight}};
  if (!coefficient.contrast.against.empty()) json["against"] = coefficient.contrast.against;
  if (const hp::Coefficient* row = coefficient.inference) {
    json["std_error"] = row->std_error;
    json["z"] = row->z();
    json["p_value"] = row->p_value();
    json["interval"] = {row->interval().low, row->interval().high};
    json["odds_ratio"] = row->odds_ratio();
  }
  return json;
}

/// The coefficients are printed one by one, since there may be many millions.
void print_as_json(const hp::Pipeline& pipeline) {
  Json json;
  add_model(json, pipeline);
  if (const hp::Inference* inference = pipeline.inference()) {
    json["deviance"] = inference->deviance;
    json["null_deviance"] = inference->null_deviance;
    json["aic"] = inference->aic();
  } else {
    json["why_no_inference"] = std::get<std::string>(pipeline.standard_errors());
  }
  const std::string head = dumped(json);
  print(head.substr(0, head.rfind('\n')) + ",\n  \"coefficients\": [");
  const char* separator = "\n    ";
  hp::for_each_coefficient(pipeline, [&](const hp::NamedCoefficient& coefficient) {
    print(std::exchange(separator, ",\n    ") + dumped(coefficient_as_json(coefficient), -1));
  });
  print("\n  ]\n}\n");
}

}  // namespace

void add_inspect(CLI::App& program) {
  CLI::App& command =
      *program.add_subcommand("inspect", "Print a model's weights, with standard errors where they are valid");
  const auto request = std::make_shared<InspectRequest>();
  add_model_path(command, request->model_path);
  add_json_flag(command, request->json);
  command.callback(
      [request] { (request->json ? print_as_json : print_as_text)(hp::load_pipeline(request->model_path)); });
}

}  // namespace cli

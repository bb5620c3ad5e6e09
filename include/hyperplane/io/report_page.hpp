// The HTML report of a pipeline.
#pragma once

#include <hyperplane/io/detail/multi_label_report.hpp>
#include <hyperplane/io/detail/rule_names.hpp>
#include <hyperplane/pipeline/trained_pipeline.hpp>
#include <hyperplane/plot/curve_plot.hpp>
#include <hyperplane/plot/report.hpp>

namespace hyperplane {

/// The page for an evaluation that has its features. `context` may bring what only the training knows.
inline std::string html_report(const Pipeline& pipeline, const Evaluation& rows, ReportContext context = {}) {
  using namespace detail;
  const Model<double>& model = pipeline.model();
  context.title = "Model report: " + std::filesystem::path(rows.file).filename().string();
  context.facts.insert(context.facts.begin(), {{"File", rows.file}, {"Model", model_title(model)}});
  if (model.threshold() != 0.5) {
    context.facts.emplace_back(
        "Threshold",
        concat(model.threshold(), " for ", pipeline.is_multi_label() ? "each label" : pipeline.class_names().back()));
  }
  for (const std::string& warning : rows.remarks.warnings) context.notes.push_back("Warning: " + warning);
  append(context.notes, rows.remarks.notes);
  context.scored_rows = rows.scored_rows;
  context.class_names = pipeline.class_names();
  context.feature_names = pipeline.feature_names();
  if (pipeline.inference()) context.inference = *pipeline.inference();
  if (rows.label_sets) return multi_label_report(model, rows, context);
  for (Figure& curve : curve_plots(pipeline, rows.features, rows.weights)) context.figures.push_back(std::move(curve));
  context.in_figures = curve_features(pipeline);
  const std::vector<int> classes = rows.classes();
  const Model<double> by_index(model.rule(), model.weights(), model.intercepts(),
                               Labels::Map(classes.data(), std::ssize(classes)), model.threshold(), model.loss());
  const Predictions predictions{rows.truth,  rows.predicted,    rows.probabilities,
                                rows.groups, rows.class_scores, rows.weights};
  return std::visit([&](const auto& x) { return html_report(by_index, x, predictions, context); }, rows.features);
}

/// The page for what `train` returns, if `keep_features` was set.
inline std::string html_report(const TrainedPipeline& trained) {
  ReportContext context{
      .facts = {{"Rows", std::to_string(trained.rows)},
                {"Penalties", detail::concat("l2 = ", trained.options.effective_l2(), ", l1 = ", trained.options.l1)},
                {"Fit", std::string(describe(trained.report.stop))}},
      .loss_history = trained.report.history};
  if (trained.calibrated) context.facts.emplace_back("Probabilities", "calibrated by out-of-fold scores");
  if (const auto& choice = trained.penalty_choice) {
    context.penalties = {choice->penalty == Penalty::l1 ? "l1" : "l2", choice->penalties, choice->losses,
                         choice->chosen};
  }
  return html_report(trained.pipeline, trained.evaluation, std::move(context));
}

}  // namespace hyperplane

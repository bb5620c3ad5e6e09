// A model and its scores as text for a terminal: what the command line prints.
#pragma once

#include <string>
#include <vector>

#include <hyperplane/io/detail/curve_tables.hpp>
#include <hyperplane/io/detail/label_set_summary.hpp>
#include <hyperplane/io/detail/rule_names.hpp>
#include <hyperplane/pipeline/coefficients.hpp>
#include <hyperplane/pipeline/trained_pipeline.hpp>
#include <hyperplane/plot/detail/largest.hpp>

namespace hyperplane {

namespace detail {

/// Names from a file, made safe for a terminal.
inline Names printable_names(Names names) {
  for (std::string& name : names) name = printable(name, 60);
  return names;
}

inline std::string threshold_text(const Pipeline& pipeline) {
  if (pipeline.is_multi_label()) {
    return pipeline.model().has_probabilities()
               ? concat("predicts each label whose probability is above ", pipeline.model().threshold())
               : "predicts each label whose score is above 0";
  }
  if (!pipeline.model().has_probabilities()) {
    return concat("predicts ", in_quotes(pipeline.class_names().back()), " where its score is the higher");
  }
  return concat("predicts ", in_quotes(pipeline.class_names().back()), " where its probability is above ",
                pipeline.model().threshold());
}

/// Nothing unless there are two classes, and rows of both.
inline std::string ranking_text(const Evaluation& rows, const Names& class_names) {
  const Measure area = rows.roc_auc();
  if (!area.defined()) return {};
  return concat("  ROC area  ", with_decimals(area.value(), 4), "  (average precision ",
                with_decimals(rows.average_precision().value(), 4), " for ", in_quotes(class_names.back()), ")\n");
}

/// In the features' order if they are few, and else those with the largest weights as fitted.
inline std::vector<Index> features_to_show(const RowNumbers& features, const Matrix<double>& weights, Index plane) {
  constexpr std::size_t few = 200;
  if (features.size() <= few) return features;
  std::vector<double> sizes(features.size());
  for (std::size_t i = 0; i < sizes.size(); ++i) sizes[i] = std::abs(weights(plane, features[i]));
  std::vector<Index> shown = largest(sizes, weights.rows() == 1 ? 40 : 10);
  for (Index& place : shown) place = features[to_size(place)];
  return shown;
}

inline std::string weight_tables(const Pipeline& pipeline, const Names& feature_names) {
  const Model<double> model = model_beside_curves(pipeline);
  RowNumbers features = all_rows(model.features());
  std::erase_if(features, [in_curve = curve_features(pipeline)](Index feature) { return in_curve[to_size(feature)]; });
  std::string text;
  Index plane = 0;
  for (const auto& [label, against] : contrasts(pipeline)) {
    const std::vector<Index> shown = features_to_show(features, pipeline.model().weights(), plane);
    Cells cells{{"feature", "weight"}, {"(intercept)", with_digits(model.intercepts()[plane], 6)}};
    for (const Index feature : shown) {
      cells.push_back({feature_names[to_size(feature)], with_digits(model.weights()(plane, feature), 6)});
    }
    text += concat("\nFor ", in_quotes(label), against.empty() ? "" : " against " + in_quotes(against),
                   shown.size() < features.size() ? " (the largest weights; `for_each_coefficient` gives all)" : "",
                   '\n', aligned(cells));
    ++plane;
  }
  return text;
}

}  // namespace detail

/// The accuracy beside its baseline, the log-loss, the areas under the curves, and the scores of each class.
inline std::string to_text(const Evaluation& rows, const Names& class_names) {
  using namespace detail;
  if (rows.label_sets) {
    const LabelSetSummary summary(rows);
    return concat("Scores on ", rows.scored_rows, "\n\n", aligned(summary.headline_cells()), '\n',
                  aligned(summary.label_cells(printable_names(class_names), 30)));
  }
  constexpr std::size_t most_columns = 12;
  const auto decimals = [](double value) { return with_decimals(value, 4); };
  const Interval interval = rows.accuracy_interval();
  const ConfusionMatrix confusion = rows.confusion();
  const Names names = printable_names(class_names);
  return concat("Scores on ", rows.scored_rows, "\n",  //
                "  accuracy  ", decimals(rows.accuracy()), "  (95% interval ", decimals(interval.low), " to ",
                decimals(interval.high), ")\n",                                                //
                "  baseline  ", decimals(rows.baseline()), "  (always the majority class)\n",  //
                rows.has_probabilities() ? "  log-loss  " + decimals(rows.log_loss()) + '\n' : "",
                ranking_text(rows, class_names), '\n',  //
                class_table(confusion, names), names.size() > most_columns ? "" : '\n' + to_text(confusion, names));
}

/// Those scores, and the final fit.
inline std::string to_text(const TrainedPipeline& trained) {
  using namespace detail;
  const Pipeline& pipeline = trained.pipeline;
  const auto digits = [](double value) { return with_digits(value, 6); };

  std::string text = concat(
      to_text(trained.evaluation, pipeline.class_names()), '\n', trained.held_out ? "Refitted" : "Fitted", " on all ",
      trained.rows, " rows: ", model_title(pipeline.model()), '\n', "  l2 ", digits(trained.options.effective_l2()),
      ", l1 ", digits(trained.options.l1), trained.penalty_choice ? " (chosen by cross-validation)" : "", '\n',
      "  objective ", with_digits(trained.report.objective, 10), " after ", trained.report.passes,
      " passes: ", trained.report.converged ? "converged" : describe(trained.report.stop), '\n');
  if (trained.calibrated) text += "  calibrated by out-of-fold scores\n";
  if (pipeline.class_names().size() == 2 || pipeline.is_multi_label()) text += "  " + threshold_text(pipeline) + '\n';
  if (const auto& choice = trained.threshold_choice) {
    text += concat("  out of fold, that threshold gave precision ", with_decimals(choice->precision, 3), ", recall ",
                   with_decimals(choice->recall, 3), " and F1 ", with_decimals(choice->f1(), 3), '\n');
  }
  return text;
}

/// The weights in the columns' own units, with standard errors where they are valid.
inline std::string to_text(const Pipeline& pipeline) {
  using namespace detail;
  std::string text = "Model: " + model_title(pipeline.model()) + '\n';
  if (const Encoding* encoding = pipeline.encoding()) text += "  the label is " + in_quotes(encoding->label) + '\n';
  if (pipeline.class_names().size() == 2 || pipeline.is_multi_label()) text += "  " + threshold_text(pipeline) + '\n';
  text += "  weights are per unit of each column\n";
  const Names feature_names = printable_names(pipeline.feature_names());
  if (const Inference* inference = pipeline.inference()) {
    return text + '\n' + to_text(*inference, feature_names, printable_names(pipeline.class_names()));
  }
  const auto& why_none = std::get<std::string>(pipeline.standard_errors());
  if (!why_none.empty()) text += "  " + printable(why_none) + '\n';
  return text + weight_tables(pipeline, feature_names) + curve_tables(pipeline);
}

}  // namespace hyperplane

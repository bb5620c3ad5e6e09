// A model and its scores as JSON: what the command line prints with --json. This header needs nlohmann/json.
#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <string_view>

#include <nlohmann/json.hpp>

#include <hyperplane/io/detail/label_set_summary.hpp>
#include <hyperplane/io/detail/rule_names.hpp>
#include <hyperplane/pipeline/coefficients.hpp>
#include <hyperplane/pipeline/trained_pipeline.hpp>

namespace hyperplane {

namespace detail {

using OrderedJson = nlohmann::ordered_json;

/// A path need not be UTF-8, so such bytes are replaced.
inline std::string dumped(const OrderedJson& json, int indent = 2) {
  return json.dump(indent, ' ', false, OrderedJson::error_handler_t::replace);
}

/// Weights can make a count of rows fractional.
inline OrderedJson count_json(double count) {
  return is_whole(count) && count < 0x1p53 ? OrderedJson(static_cast<std::int64_t>(count)) : OrderedJson(count);
}

inline void add_model(OrderedJson& json, const Pipeline& pipeline) {
  json["model"] = rule_name(pipeline.model().rule());
  json["loss"] = loss_name(pipeline.model().loss());
  json["features"] = pipeline.model().features();
  json["classes"] = pipeline.class_names().size();
  json["class_names"] = pipeline.class_names();
  if (pipeline.is_multi_label()) {
    json["label_separator"] = pipeline.label_separator();
  } else if (pipeline.class_names().size() == 2) {
    json["positive"] = pipeline.class_names().back();
  } else {
    return;
  }
  if (pipeline.model().has_probabilities()) json["threshold"] = pipeline.model().threshold();
}

inline OrderedJson or_null(const Measure& measure) {
  return measure.defined() ? OrderedJson(measure.value()) : OrderedJson();
}

inline void add_each_class(OrderedJson& json, const ScoresByClass& scores, const Names& class_names) {
  for (Index k = 0; k < std::min(scores.size(), std::ssize(class_names)); ++k) {
    json["per_class"].push_back({{"class", class_names[to_size(k)]},
                                 {"rows", count_json(scores.support(k))},
                                 {"precision", or_null(scores.precision(k))},
                                 {"recall", or_null(scores.recall(k))},
                                 {"f1", or_null(scores.f1(k))}});
  }
}

inline void add_accuracy(OrderedJson& json, const Evaluation& rows, const Names& class_names) {
  const Interval interval = rows.accuracy_interval();
  const ConfusionMatrix confusion = rows.confusion();
  json["accuracy"] = rows.accuracy();
  json["accuracy_interval"] = {interval.low, interval.high};
  json["baseline"] = rows.baseline();
  json["balanced_accuracy"] = or_null(confusion.balanced_accuracy());
  if (rows.has_probabilities()) json["log_loss"] = rows.log_loss();
  if (confusion.size() == 2) {
    json["roc_auc"] = or_null(rows.roc_auc());
    json["average_precision"] = or_null(rows.average_precision());
  }
  add_each_class(json, confusion, class_names);
}

inline void add_scores(OrderedJson& json, const Evaluation& rows, const Names& class_names) {
  json["scored_on"] = rows.scored_rows;
  json["scored_rows"] = rows.rows();
  if (rows.label_sets) {
    const LabelSetSummary summary(rows);
    for (const LabelSetSummary::Headline& score : summary.headlines()) json[score.key] = or_null(score.value);
    add_each_class(json, summary.scores(), class_names);
  } else {
    add_accuracy(json, rows, class_names);
  }
  json["notes"] = rows.remarks.notes;
  json["warnings"] = rows.remarks.warnings;
}

inline void add_curves(OrderedJson& json, const Pipeline& pipeline) {
  for (const LearnedCurve& curve : learned_curves(pipeline)) {
    OrderedJson planes;
    const double* scores = curve.scores.data();
    for (const auto& [label, against] : contrasts(pipeline)) {
      planes.push_back({{"class", label}});
      if (!against.empty()) planes.back()["against"] = against;
      planes.back()["values"] = std::vector(scores, scores + curve.knots.size());
      scores += curve.knots.size();
    }
    json["curves"].push_back(
        {{"column", curve.column}, {"trend", name_of(curve.trend)}, {"knots", curve.knots}, {"scores", planes}});
  }
}

inline void append_name(std::string& text, std::string_view name) {
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  if (std::all_of(name.begin(), name.end(), is_plain)) {
    ((text += '"') += name) += '"';
  } else {
    text += dumped(name);
  }
}

/// There may be many millions, so no document is built for them.
inline void append_coefficient(std::string& text, const NamedCoefficient& coefficient) {
  append_name(text += "{\"class\":", coefficient.contrast.label);
  append_name(text += ",\"feature\":", coefficient.feature);
  append_number(text += ",\"weight\":", coefficient.weight);
  if (!coefficient.contrast.against.empty()) append_name(text += ",\"against\":", coefficient.contrast.against);
  if (const Coefficient* row = coefficient.inference) {
    const OrderedJson tests{{"std_error", row->std_error},
                            {"z", row->z()},
                            {"p_value", row->p_value()},
                            {"interval", {row->interval().low, row->interval().high}},
                            {"odds_ratio", row->odds_ratio()}};
    text += ',' + dumped(tests, -1).substr(1);
  } else {
    text += '}';
  }
}

}  // namespace detail

inline std::string summary_json(const Evaluation& rows, const Names& class_names) {
  detail::OrderedJson json{{"rows", rows.rows()}};
  detail::add_scores(json, rows, class_names);
  return detail::dumped(json) + '\n';
}

inline std::string summary_json(const TrainedPipeline& trained) {
  using namespace detail;
  const Pipeline& pipeline = trained.pipeline;
  OrderedJson json{{"rows", trained.rows}};
  add_model(json, pipeline);
  json["l2"] = trained.options.effective_l2();
  json["l1"] = trained.options.l1;
  json["objective"] = trained.report.objective;
  json["converged"] = trained.report.converged;
  json["stop"] = describe(trained.report.stop);
  json["passes"] = trained.report.passes;
  if (trained.report.gap) json["gap"] = *trained.report.gap;
  json["methods"] = trained.report.methods;
  json["calibrated"] = trained.calibrated;
  if (const auto& choice = trained.threshold_choice) {
    json["threshold_choice"] = {{"precision", choice->precision}, {"recall", choice->recall}, {"f1", choice->f1()}};
  }
  add_scores(json, trained.evaluation, pipeline.class_names());
  return dumped(json) + '\n';
}

/// Passes the model and all its coefficients to `write`, piece by piece.
inline void write_summary_json(const Pipeline& pipeline, const std::function<void(std::string_view)>& write) {
  using namespace detail;
  constexpr std::size_t piece = 1 << 16;
  OrderedJson json;
  add_model(json, pipeline);
  if (const Inference* inference = pipeline.inference()) {
    json["deviance"] = inference->deviance;
    json["null_deviance"] = inference->null_deviance;
    json["aic"] = inference->aic();
    if (inference->clusters > 0) json["clusters"] = inference->clusters;
    json["notes"] = inference->notes;
  } else {
    json["why_no_inference"] = std::get<std::string>(pipeline.standard_errors());
  }
  add_curves(json, pipeline);
  std::string text = dumped(json);
  text.erase(text.rfind('\n')) += ",\n  \"coefficients\": [";
  std::string_view separator = "\n    ";
  for_each_coefficient(pipeline, [&](const NamedCoefficient& coefficient) {
    append_coefficient(text += std::exchange(separator, ",\n    "), coefficient);
    if (text.size() < piece) return;
    write(text);
    text.clear();
  });
  write(text + "\n  ]\n}\n");
}

}  // namespace hyperplane

// What the commands print of a model and its scores, for people and as JSON.
#pragma once

#include <nlohmann/json.hpp>

#include <hyperplane/io/rule_names.hpp>
#include <hyperplane/pipeline/evaluation.hpp>

#include "console.hpp"

namespace cli {

using Json = nlohmann::ordered_json;

/// A path need not be UTF-8, so such bytes are replaced.
inline std::string dumped(const Json& json, int indent = 2) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

inline std::string threshold_as_text(const hp::Pipeline& pipeline) {
  return hp::detail::concat("predicts ", hp::detail::in_quotes(pipeline.class_names().back()),
                            " where its probability is above ", pipeline.model().threshold());
}

inline void add_model(Json& json, const hp::Pipeline& pipeline) {
  json["model"] = hp::detail::rule_name(pipeline.model().rule());
  json["features"] = pipeline.model().features();
  json["classes"] = pipeline.class_names().size();
  json["class_names"] = pipeline.class_names();
  if (pipeline.class_names().size() > 2) return;
  json["positive"] = pipeline.class_names().back();
  json["threshold"] = pipeline.model().threshold();
}

inline std::string scores_as_text(const hp::Evaluation& rows, const hp::Names& class_names) {
  constexpr std::size_t most_columns = 12;
  const auto decimals = [](double value) { return hp::detail::with_decimals(value, 4); };
  const hp::Interval interval = hp::accuracy_interval(rows.truth, rows.predicted);
  const hp::ConfusionMatrix confusion = rows.confusion();
  const hp::Names names = printable(class_names);
  return hp::detail::concat(
      "Scores on ", rows.scored_rows, "\n",  //
      "  accuracy  ", decimals(rows.accuracy()), "  (95% interval ", decimals(interval.low), " to ",
      decimals(interval.high), ")\n",                                                                  //
      "  baseline  ", decimals(hp::majority_baseline(rows.truth)), "  (always the majority class)\n",  //
      "  log-loss  ", decimals(rows.log_loss()), "\n\n",                                               //
      hp::class_table(confusion, names), names.size() > most_columns ? "" : '\n' + hp::to_text(confusion, names));
}

inline void add_scores(Json& json, const hp::Evaluation& rows, const hp::Names& class_names) {
  const hp::Interval interval = hp::accuracy_interval(rows.truth, rows.predicted);
  const hp::ConfusionMatrix confusion = rows.confusion();
  const auto or_null = [](const hp::Measure& measure) { return measure.defined() ? Json(measure.value()) : Json(); };
  json["scored_on"] = rows.scored_rows;
  json["scored_rows"] = rows.truth.size();
  json["accuracy"] = rows.accuracy();
  json["accuracy_interval"] = {interval.low, interval.high};
  json["baseline"] = hp::majority_baseline(rows.truth);
  json["balanced_accuracy"] = or_null(confusion.balanced_accuracy());
  json["log_loss"] = rows.log_loss();
  for (hp::Index k = 0; k < confusion.size(); ++k) {
    json["per_class"].push_back({{"class", class_names[hp::detail::to_size(k)]},
                                 {"rows", static_cast<hp::Index>(confusion.support(k))},
                                 {"precision", or_null(confusion.precision(k))},
                                 {"recall", or_null(confusion.recall(k))},
                                 {"f1", or_null(confusion.f1(k))}});
  }
  json["notes"] = rows.remarks.notes;
  json["warnings"] = rows.remarks.warnings;
}

}  // namespace cli

// The model file's document, both ways. docs/model-files.md describes it. Every earlier version must stay readable.
#pragma once

#include <hyperplane/io/detail/json_fields.hpp>
#include <hyperplane/io/detail/rule_names.hpp>
#include <hyperplane/pipeline/pipeline.hpp>

namespace hyperplane::detail {

/// In the order of `DateOrder`.
inline constexpr std::array<std::string_view, 4> date_order_keys{"unknown", "dmy", "mdy", "ymd"};

inline Json column_to_json(const NumberColumn& number) {
  Json json{
      {"kind", "number"}, {"offset", number.offset}, {"scale", number.scale}, {"flags_missing", number.flags_missing}};
  if (number.fill) json["fill"] = *number.fill;
  if (number.limits) json["limits"] = {number.limits->least, number.limits->greatest};
  if (number.binary) json["binary"] = true;
  if (const auto& curve = number.curve) {
    json["curve"] = {
        {"knots", curve->knots}, {"origin", curve->origin}, {"bend", curve->bend}, {"trend", name_of(curve->trend)}};
  }
  return json;
}

inline Json column_to_json(const DateColumn& date) {
  Json json = column_to_json(date.days);
  json["kind"] = "date";
  json["order"] = date_order_keys[static_cast<std::size_t>(date.order)];
  if (date.weekdays) json["weekdays"] = true;
  if (date.months) json["months"] = true;
  return json;
}

inline Json column_to_json(const CategoryColumn& category) {
  Json json{{"kind", "category"}, {"levels", category.levels}, {"has_base", category.has_base}};
  for (const auto& [text, level] : category.spellings) json["spellings"].push_back({{"text", text}, {"level", level}});
  if (category.na_is_level) json["na_is_level"] = true;
  return json;
}

inline Json column_to_json(const TextColumn& text) {
  Json json{{"kind", "text"}, {"terms", text.terms}, {"weights", numbers_to_json(text.weights, text.features())}};
  if (text.counts_once) json["counts_once"] = true;
  return json;
}

inline Spline spline_from_json(const JsonField& json) {
  Spline spline{.origin = json["origin"].integer(0), .bend = json["bend"].number()};
  for (const JsonField& knot : json["knots"].items()) spline.knots.push_back(knot.number());
  for (const Trend trend : {Trend::rising, Trend::falling}) {
    if (json["trend"].text() == name_of(trend)) spline.trend = trend;
  }
  json["trend"].require(json["trend"].text() == name_of(spline.trend), "any, rising or falling");
  return spline;
}

inline NumberColumn number_from_json(const JsonField& json) {
  NumberColumn number{.offset = json["offset"].number(),
                      .scale = json["scale"].number(),
                      .flags_missing = json["flags_missing"].flag(),
                      .binary = json.has("binary") && json["binary"].flag()};
  if (json.has("fill")) number.fill = json["fill"].number();
  if (json.has("limits")) {
    std::array<double, 2> limits{};
    json["limits"].read_numbers(limits);
    number.limits = {limits[0], limits[1]};
  }
  if (json.has("curve")) number.curve = spline_from_json(json["curve"]);
  return number;
}

inline DateColumn date_from_json(const JsonField& json) {
  const auto order = to_size(std::find(date_order_keys.begin(), date_order_keys.end(), json["order"].text()) -
                             date_order_keys.begin());
  json["order"].require(order < date_order_keys.size(), "unknown, dmy, mdy or ymd");
  return {number_from_json(json), static_cast<DateOrder>(order), json.has("weekdays") && json["weekdays"].flag(),
          json.has("months") && json["months"].flag()};
}

inline CategoryColumn category_from_json(const JsonField& json) {
  CategoryColumn category{.levels = json["levels"].names(),
                          .has_base = json["has_base"].flag(),
                          .na_is_level = json.has("na_is_level") && json["na_is_level"].flag()};
  if (!json.has("spellings")) return category;
  for (const JsonField& spelling : json["spellings"].items()) {
    category.spellings.push_back({spelling["text"].text(), spelling["level"].integer(0)});
  }
  return category;
}

inline EncodedColumn column_from_json(const JsonField& json) {
  const std::string& name = json["name"].text();
  const std::string& kind = json["kind"].text();
  if (kind == "number") return {name, number_from_json(json)};
  if (kind == "date") return {name, date_from_json(json)};
  if (kind == "category") return {name, category_from_json(json)};
  json["kind"].require(kind == "text", "number, date, category or text");
  TextColumn text{.terms = json["terms"].names(), .counts_once = json.has("counts_once") && json["counts_once"].flag()};
  text.weights.resize(text.terms.size());
  json["weights"].read_numbers(text.weights);
  return {name, std::move(text)};
}

inline Json encoding_to_json(const Encoding& encoding) {
  Json columns = Json::array();
  for (const EncodedColumn& column : encoding.columns) {
    columns.push_back(std::visit([](const auto& how) { return column_to_json(how); }, column.how));
    columns.back()["name"] = column.name;
  }
  Json json{{"columns", std::move(columns)},
            {"file_columns", encoding.file_columns},
            {"label", encoding.label},
            {"has_header", encoding.has_header},
            {"decimal", std::string(1, encoding.decimal)},
            {"missing", encoding.missing},
            {"spelling_rules", static_cast<int>(encoding.rules)}};
  if (!encoding.weight.empty()) json["weight"] = encoding.weight;
  if (const auto& row = encoding.typical_row; !row.empty()) json["typical_row"] = numbers_to_json(row, std::ssize(row));
  return json;
}

inline Encoding encoding_from_json(const JsonField& json, int version) {
  const std::string& decimal = json["decimal"].text();
  json["decimal"].require(decimal == "." || decimal == ",", "a point or a comma");
  Encoding encoding{.file_columns = json["file_columns"].names(),
                    .label = json["label"].text(),
                    .has_header = json["has_header"].flag(),
                    .decimal = decimal[0]};
  if (json.has("weight")) encoding.weight = json["weight"].text();
  if (json.has("missing")) encoding.missing = json["missing"].names();
  encoding.rules = static_cast<SpellingRules>(version == 1 ? 1 : json["spelling_rules"].integer(1, 2));
  for (const JsonField& column : json["columns"].items()) encoding.columns.push_back(column_from_json(column));
  if (json.has("typical_row")) {
    encoding.typical_row.resize(to_size(encoding.features()));
    json["typical_row"].read_numbers(encoding.typical_row);
  }
  return encoding;
}

inline Json inference_to_json(const Inference& inference) {
  Json rows = Json::array();
  for (const Coefficient& row : inference.coefficients) {
    rows.push_back(
        {{"label", row.label}, {"feature", row.feature}, {"estimate", row.estimate}, {"std_error", row.std_error}});
  }
  Json json{{"base_label", inference.base_class},
            {"coefficients", std::move(rows)},
            {"deviance", inference.deviance},
            {"null_deviance", inference.null_deviance}};
  if (inference.clusters > 0) json["clusters"] = inference.clusters;
  if (!inference.notes.empty()) json["notes"] = inference.notes;
  return json;
}

inline Inference inference_from_json(const JsonField& json) {
  Inference inference{.base_class = json["base_label"].integer(),
                      .deviance = json["deviance"].number(),
                      .null_deviance = json["null_deviance"].number()};
  if (json.has("clusters")) inference.clusters = json["clusters"].integer(0);
  if (json.has("notes")) inference.notes = json["notes"].names();
  for (const JsonField& row : json["coefficients"].items()) {
    inference.coefficients.push_back(
        {row["label"].integer(), row["feature"].integer(), row["estimate"].number(), row["std_error"].number()});
  }
  return inference;
}

inline Json model_to_json(const Model<double>& model) {
  const Matrix<double>& weights = model.weights();
  check_model_size(weights.rows(), weights.cols());
  Json planes = Json::array();
  for (Index plane = 0; plane < weights.rows(); ++plane) {
    planes.push_back(
        numbers_to_json({weights.data() + plane * weights.cols(), to_size(weights.cols())}, weights.size()));
  }
  Json json{{"rule", rule_name(model.rule())},
            {"labels", std::vector(model.classes().data(), model.classes().data() + model.classes().size())},
            {"threshold", model.threshold()},
            {"features", model.features()},
            {"intercepts", numbers_to_json({model.intercepts().data(), to_size(weights.rows())}, weights.rows())}};
  if (model.loss() != Loss::log) json["loss"] = loss_name(model.loss());
  json["weights"] = std::move(planes);
  return json;
}

inline Model<double> model_from_json(const JsonField& json) {
  const auto* const rule = std::find(rule_names.begin(), rule_names.end(), json["rule"].text());
  json["rule"].require(rule != rule_names.end(), "logistic, softmax, one_vs_one, one_vs_rest or multi_label");
  const auto* loss = loss_names.begin();
  if (json.has("loss")) {
    loss = std::find(loss_names.begin(), loss_names.end(), json["loss"].text());
    json["loss"].require(loss != loss_names.end(), "log, squared_hinge or hinge");
  }
  const Index features = json["features"].integer(0, limits::features);
  const auto planes = json["weights"].items();
  for (const JsonField& plane : planes) plane.require_numbers(features);
  Matrix<double> weights(std::ssize(planes), features);
  for (Index plane = 0; plane < weights.rows(); ++plane) {
    planes[to_size(plane)].read_numbers({weights.data() + plane * features, to_size(features)});
  }
  Vector<double> intercepts(weights.rows());
  json["intercepts"].read_numbers({intercepts.data(), planes.size()});
  const auto label_fields = json["labels"].items();
  Labels labels(std::ssize(label_fields));
  std::transform(label_fields.begin(), label_fields.end(), labels.data(),
                 [](const JsonField& label) { return label.integer(); });
  return {static_cast<Rule>(rule - rule_names.begin()),
          std::move(weights),
          std::move(intercepts),
          std::move(labels),
          json["threshold"].number(),
          static_cast<Loss>(loss - loss_names.begin())};
}

inline Json pipeline_to_json(const Pipeline& pipeline) {
  Json json{{"classes", pipeline.class_names()}};
  json["model"] = model_to_json(pipeline.model());
  if (pipeline.is_multi_label()) json["label_separator"] = pipeline.label_separator();
  if (const Encoding* encoding = pipeline.encoding()) {
    json["encoding"] = encoding_to_json(*encoding);
  } else {
    json["index_base"] = pipeline.indexing().base;
    if (const auto& used = pipeline.indexing().used) json["indices"] = used->list();
  }
  if (pipeline.inference()) {
    json["inference"] = inference_to_json(*pipeline.inference());
  } else {
    json["why_no_inference"] = std::get<std::string>(pipeline.standard_errors());
  }
  return json;
}

inline Indexing indexing_from_json(const JsonField& json) {
  const int base = json["index_base"].integer();
  if (!json.has("indices")) return {.base = base};
  std::vector<int> indices;
  for (const JsonField& index : json["indices"].items()) indices.push_back(index.integer());
  return Indexing::only(std::move(indices), base);
}

inline Pipeline pipeline_from_json(const JsonField& json, int version) {
  Model<double> model = model_from_json(json["model"]);
  StandardErrors errors;
  if (json.has("why_no_inference")) errors = json["why_no_inference"].text();
  if (json.has("inference")) errors = inference_from_json(json["inference"]);
  Names classes = json["classes"].names();
  Pipeline pipeline = json.has("encoding")
                          ? Pipeline(std::move(model), std::move(classes),
                                     encoding_from_json(json["encoding"], version), std::move(errors))
                          : Pipeline(std::move(model), std::move(classes), indexing_from_json(json), std::move(errors));
  if (!pipeline.is_multi_label()) return pipeline;
  return std::move(pipeline).with_label_separator(json["label_separator"].text());
}

}  // namespace hyperplane::detail

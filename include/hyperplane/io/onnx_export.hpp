// A model as an ONNX graph. This header needs protozero and nlohmann/json, which the target hyperplane::onnx brings.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>

#include <nlohmann/json.hpp>

#include <hyperplane/io/detail/export_layout.hpp>
#include <hyperplane/io/detail/onnx_graph.hpp>

namespace hyperplane {
namespace detail {

/// `float` is the custom, but its rounding moves a score by about 1e-7 of the terms that it sums, and those can be huge
/// and cancel, as for a start and an end time. So it serves only where the encoding shows that all terms are small.
/// A curve may be steep between two close knots, and a late hour must not round to the next day.
inline bool float_suffices(const Pipeline& pipeline, const ExportLayout& layout) {
  constexpr double typical_spreads = 4;
  constexpr double greatest_sum = 1000;
  if (!layout.curves.empty() || !layout.cycles.empty()) return false;
  const auto& weights = pipeline.model().weights();
  Vector<double> sums = pipeline.model().intercepts().cwiseAbs();
  for (const NumberInput& input : layout.numbers) {
    const NumberColumn& how = input.how;
    const bool size_is_known = how.fill && (how.scale != 1 || how.limits || how.binary);
    if (!size_is_known || how.scale > 1e20 || how.scale < 1e-20) return false;
    sums += weights.col(input.feature).cwiseAbs() * (std::abs(input.fill()) / how.scale + typical_spreads);
  }
  return sums.maxCoeff() < greatest_sum;
}

class OnnxModel {
 public:
  explicit OnnxModel(const Pipeline& pipeline)
      : pipeline_(pipeline),
        layout_(pipeline, "ONNX"),
        classes_(layout_.classes()),
        graph_(float_suffices(pipeline, layout_) ? OnnxGraph::float32 : OnnxGraph::float64) {}

  std::string write() && {
    Value scores = graph_.reals(layout_.intercepts(), {layout_.planes()});
    if (!layout_.numbers.empty()) scores = add_numbers(scores);
    if (!layout_.categories.empty()) scores = add_categories(scores);
    layout_.is_multi_label() ? output_labels(scores) : output_label(scores);
    Names dates;
    for (const NumberInput& input : layout_.numbers) {
      if (input.is_date) dates.push_back(input.name);
    }
    return std::move(graph_).model({{"classes", as_json(pipeline_.class_names())},
                                    {"numbers", as_json(names_of(layout_.numbers))},
                                    {"dates", as_json(dates)},
                                    {"categories", as_json(names_of(layout_.categories))}});
  }

 private:
  using Value = OnnxGraph::Value;
  using Integers = OnnxGraph::Integers;

  struct Decision {
    Value merits;  // the first of the greatest wins
    Value class_values;
  };

  void output_label(const Value& scores) {
    const auto [merits, values] = layout_.rule() == Rule::one_vs_one ? by_votes(scores) : by_score(scores);
    graph_.output("label", label(merits, scores), OnnxGraph::text, {});
    graph_.output(layout_.values_name(), values, graph_.real(), {classes_});
  }

  /// A row whose scores are not finite gets no labels, and NaN for its values.
  void output_labels(const Value& scores) {
    const Value checked = graph_("Add", {scores, sum(graph_("Sub", {scores, scores}), 1, true)});
    graph_.output("labels", graph_("Greater", {checked, real(layout_.cutoff())}), OnnxGraph::flag, {classes_});
    const Value values = layout_.has_probabilities() ? graph_("Exp", {log_sigmoid(checked)}) : checked;
    graph_.output(layout_.values_name(), values, graph_.real(), {classes_});
  }

  static std::string as_json(const Names& names) {
    return nlohmann::json(names).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  }

  template <class Input>
  static Names names_of(const std::vector<Input>& inputs) {
    Names names;
    for (const Input& input : inputs) names.push_back(input.name);
    return names;
  }

  template <class Get>
  auto of_numbers(const Get& get) const {
    std::vector<decltype(get(layout_.numbers[0]))> values(layout_.numbers.size());
    std::transform(layout_.numbers.begin(), layout_.numbers.end(), values.begin(), get);
    return values;
  }

  Value real(double value) { return graph_.reals({value}); }
  Value sum(const Value& values, int axis, bool keeps_axis = false) {
    return graph_("ReduceSum", {values, graph_.integers({axis}, {1})}, {{"keepdims", keeps_axis}});
  }

  /// A row of weights for each feature.
  Value weights(const std::vector<Index>& features) {
    std::vector<double> all;
    for (const Index feature : features) {
      const std::vector<double> own = layout_.weights(feature);
      all.insert(all.end(), own.begin(), own.end());
    }
    return graph_.reals(all, {std::ssize(features), layout_.planes()});
  }

  Value add_numbers(Value scores) {
    const Integers shape{std::ssize(layout_.numbers)};
    Value values = graph_.input("numbers", graph_.real(), shape);
    const auto add = [&](const Value& features, const auto& feature_of) {
      const Value table = weights(of_numbers(feature_of));
      scores = graph_("Add", {graph_("MatMul", {features, table}), scores});
    };
    if (pipeline_.encoding()) {
      const auto each = [&](const auto& get) { return graph_.reals(of_numbers(get), shape); };
      Value missing = graph_("IsNaN", {values});
      for (const double mark : layout_.missing_numbers) {
        missing = graph_("Or", {missing, graph_("Equal", {values, real(mark)})});
      }
      add(graph_("Cast", {missing}, {{"to", graph_.real()}}), [](auto& input) { return input.missing_feature(); });
      for (const CycleInput& cycle : layout_.cycles) {
        scores = graph_("Add", {cycle_scores(cycle, values, missing), scores});
      }
      values = graph_("Where", {missing, each([](auto& input) { return input.fill(); }), values});
      const double widest =
          graph_.real() == OnnxGraph::float32 ? std::numeric_limits<float>::max() : std::numeric_limits<double>::max();
      const Value nan_if_infinite = graph_("Sub", {values, values});
      values = graph_("Max", {values, each([&](auto& input) { return input.limits(widest).least; })});
      values = graph_("Min", {values, each([&](auto& input) { return input.limits(widest).greatest; })});
      values = graph_("Add", {values, nan_if_infinite});
      for (const CurveInput& curve : layout_.curves) scores = graph_("Add", {curve_scores(curve, values), scores});
      values = graph_("Sub", {values, each([](auto& input) { return input.how.offset; })});
      values = graph_("Div", {values, each([](auto& input) { return input.how.scale; })});
    }
    add(values, [](auto& input) { return input.feature; });
    return scores;
  }

  static std::vector<Index> run_of_features(Index first, Index count) {
    std::vector<Index> features(to_size(count));
    std::iota(features.begin(), features.end(), first);
    return features;
  }

  /// The share of each segment that lies below the value, times its rise.
  Value curve_scores(const CurveInput& curve, const Value& numbers) {
    const std::vector<double> starts(curve.knots.begin(), curve.knots.end() - 1);
    std::vector<double> widths(starts.size());
    std::transform(starts.begin(), starts.end(), curve.knots.begin() + 1, widths.begin(),
                   [](double start, double end) { return end - start; });
    Value ramps = graph_("Gather", {numbers, graph_.integers({curve.number}, {1})}, {{"axis", 1}});
    ramps = graph_("Sub", {ramps, graph_.reals(starts, {curve.segments()})});
    ramps = graph_("Div", {ramps, graph_.reals(widths, {curve.segments()})});
    ramps = graph_("Max", {ramps, real(0)});
    ramps = graph_("Min", {ramps, real(1)});
    return graph_("MatMul", {ramps, weights(run_of_features(curve.feature, curve.segments()))});
  }

  /// The arithmetic of `CalendarDay`, for all rows at once.
  Value cycle_scores(const CycleInput& cycle, const Value& numbers, const Value& missing) {
    const Value column = graph_.integers({cycle.number});
    const Value days = graph_("Gather", {numbers, column}, {{"axis", 1}});
    const Value of_era = graph_("Mod", {days, real(CalendarDay::days_of_era)}, {{"fmod", 1}});
    const Value is_missing = graph_("Gather", {missing, column}, {{"axis", 1}});
    const Value absent = graph_("Or", {is_missing, graph_("IsNaN", {of_era})});
    Value place = graph_("Where", {absent, real(0), of_era});
    place = graph_("Cast", {graph_("Add", {place, real(CalendarDay::days_before_1970)})}, {{"to", OnnxGraph::int64}});
    const auto apply = [&](std::initializer_list<std::pair<const char*, std::int64_t>> steps) {
      for (const auto& [operation, operand] : steps) place = graph_(operation, {place, graph_.integers({operand})});
    };
    if (cycle.length == 12) {
      apply({{"Mul", 4}, {"Add", 3}, {"Mod", CalendarDay::days_of_era}, {"Div", 4}});  // the day of the century
      apply({{"Mul", 4}, {"Add", 3}, {"Mod", 1461}, {"Div", 4}});                      // that of the year
      apply({{"Mul", 5}, {"Add", 2}, {"Div", 153}});                                   // the month, from March
    }
    apply({{"Add", 2}, {"Mod", cycle.length}});
    place = graph_("Where", {absent, graph_.integers({cycle.length}), place});
    std::vector<Index> features = run_of_features(cycle.feature, cycle.length);
    features.push_back(no_feature);
    return graph_("Gather", {weights(features), place});
  }

  Value add_categories(Value scores) {
    const Value all = graph_.input("categories", OnnxGraph::text, {std::ssize(layout_.categories)});
    std::int64_t column = 0;
    for (const CategoryInput& input : layout_.categories) {
      Names spellings;
      Integers places;
      std::vector<Index> features{no_feature};
      for (const auto& [spelling, feature] : input.levels) {
        spellings.push_back(spelling);
        places.push_back(std::ssize(features));
        features.push_back(feature);
      }
      if (spellings.empty()) {  // ONNX has no empty lists
        spellings = {""};
        places = {0};
      }
      const Value cells = graph_("Gather", {all, graph_.integers({column++})}, {{"axis", 1}});
      const Value place = graph_("LabelEncoder", {cells},
                                 {{"keys_strings", spellings}, {"values_int64s", places}, {"default_int64", 0}});
      scores = graph_("Add", {graph_("Gather", {weights(features), place}), scores});
    }
    return scores;
  }

  Value log_sigmoid(const Value& scores) {
    const Value odds = graph_("Exp", {graph_("Neg", {graph_("Abs", {scores})})});
    const Value excess = graph_("Log", {graph_("Add", {odds, real(1)})});
    return graph_("Sub", {graph_("Min", {scores, real(0)}), excess});
  }

  Decision by_score(const Value& scores) {
    if (!layout_.has_probabilities()) return {scores, scores};
    const Value log_odds = layout_.rule() == Rule::one_vs_rest ? log_sigmoid(scores) : scores;
    const Value merits =
        layout_.cutoff() == 0 ? scores : graph_("Sub", {log_odds, graph_.reals({0, layout_.cutoff()}, {2})});
    return {merits, graph_("Softmax", {log_odds})};
  }

  Decision by_votes(const Value& scores) {
    Integers planes(to_size(classes_ * classes_));
    std::vector<double> signs(planes.size());
    for_each_pair(classes_, [&](Index plane, Index earlier, Index later) {
      planes[to_size(earlier * classes_ + later)] = planes[to_size(later * classes_ + earlier)] = plane;
      signs[to_size(earlier * classes_ + later)] = -1;
      signs[to_size(later * classes_ + earlier)] = 1;
    });
    const Value pairs = graph_("Gather", {scores, graph_.integers(planes, {classes_, classes_})}, {{"axis", 1}});
    const Value margins = graph_("Mul", {pairs, graph_.reals(signs, {classes_, classes_})});
    const Value votes = sum(graph_("Cast", {graph_("Greater", {margins, real(0)})}, {{"to", graph_.real()}}), 2);
    const Value trails = graph_("Less", {votes, graph_("ReduceMax", {votes}, {{"axes", Integers{1}}})});
    const Value sums = sum(margins, 2);
    const Value merits = graph_("Where", {trails, real(-1e38), sums});
    if (layout_.has_probabilities()) return {merits, coupled(margins)};
    const Value thrice = graph_("Mul", {real(3), graph_("Add", {graph_("Abs", {sums}), real(1)})});
    return {merits, graph_("Add", {votes, graph_("Div", {sums, thrice})})};
  }

  /// The linear system of model/detail/coupling.hpp, for all rows at once, by Gauss-Jordan elimination.
  Value coupled(const Value& margins) {
    std::vector<double> ones(to_size(classes_ * classes_));
    for (Index k = 0; k < classes_; ++k) ones[to_size(k * classes_ + k)] = 1;
    const Value identity = graph_.reals(ones, {classes_, classes_});
    const Value wins = graph_("Sigmoid", {margins});
    const Value loses = graph_("Sub", {real(1), wins});
    const Value squares = sum(graph_("Mul", {loses, loses}), 2, true);
    Value system = graph_("Sub", {real(1), graph_("Mul", {wins, loses})});
    system = graph_("Add", {system, graph_("Mul", {identity, squares})});
    Value solution = graph_.reals(std::vector<double>(to_size(classes_), 1), {1, classes_, 1});
    for (Index k = 0; k < classes_; ++k) {
      const Value place = graph_.integers({k}, {1});
      const auto slice = [&](const Value& of, int axis) { return graph_("Gather", {of, place}, {{"axis", axis}}); };
      const Value column = slice(system, 2);
      const Value pivot = slice(column, 1);
      const Value factors = graph_("Div", {graph_("Sub", {column, slice(identity, 1)}), pivot});
      solution = graph_("Sub", {solution, graph_("Mul", {factors, slice(solution, 1)})});
      if (k + 1 < classes_) system = graph_("Sub", {system, graph_("Mul", {factors, slice(system, 1)})});
    }
    const Value shares = graph_("Max", {sum(solution, 2), real(0)});
    return graph_("Div", {shares, sum(shares, 1, true)});
  }

  /// A graph cannot throw, so a row whose scores are not finite gets the empty label.
  Value label(const Value& merits, const Value& scores) {
    Names names = pipeline_.class_names();
    names.emplace_back();
    const Value broken = graph_("IsNaN", {sum(graph_("Sub", {scores, scores}), 1)});
    const Value best = graph_("ArgMax", {merits}, {{"axis", 1}, {"keepdims", 0}});
    const Value chosen = graph_("Where", {broken, graph_.integers({classes_}), best});
    return graph_("Gather", {graph_.texts(names), chosen});
  }

  const Pipeline& pipeline_;
  ExportLayout layout_;
  Index classes_;
  OnnxGraph graph_;
};

}  // namespace detail

/// The bytes of an ONNX model from the raw `numbers` and `categories` of each row to its `label` and `probabilities`.
/// A multi-label model gives `labels`, a flag for each, and a model without probabilities gives `class_scores`.
inline std::string to_onnx(const Pipeline& pipeline) {
  std::string bytes = detail::OnnxModel(pipeline).write();
  if (bytes.size() >> 31 != 0) {
    detail::fail("an ONNX file cannot exceed 2 GiB, but this model needs ", bytes.size() >> 20, " MiB");
  }
  return bytes;
}

}  // namespace hyperplane

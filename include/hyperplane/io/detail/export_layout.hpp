// A pipeline as C and ONNX take it: numbers and categories apart, and a score for each class where the rule allows.
#pragma once

#include <cmath>
#include <limits>
#include <map>
#include <string>
#include <vector>

#include <hyperplane/pipeline/pipeline.hpp>

namespace hyperplane::detail {

/// Stands for a feature that the model lacks, and has weights of 0.
constexpr Index no_feature = -1;

struct NumberInput {
  std::string name;
  NumberColumn how;
  Index feature;
  bool is_date = false;

  Index missing_feature() const { return how.flags_missing ? feature + 1 : no_feature; }
  double fill() const { return how.fill.value_or(std::numeric_limits<double>::quiet_NaN()); }
  NumberLimits limits(double widest) const {
    if (how.curve) return {how.curve->knots.front(), how.curve->knots.back()};
    return how.limits.value_or(NumberLimits{-widest, widest});
  }
};

/// From `feature` on, the weights are how far the scores rise along each segment, beside the straight line.
struct CurveInput {
  Index number;  ///< Its place among the numbers.
  Index feature;
  std::vector<double> knots;

  Index segments() const { return std::ssize(knots) - 1; }
};

/// The indicators of a date's weekday or month.
struct CycleInput {
  Index number;
  Index feature;
  Index length;  ///< 7 or 12.
};

struct CategoryInput {
  std::string name;
  /// Each spelling that sets an indicator, with its feature.
  std::map<std::string, Index> levels;
};

class ExportLayout {
 public:
  /// Messages call the target `format`.
  ExportLayout(const Pipeline& pipeline, const char* format)
      : model_(pipeline.model()), weights_(model_.weights()), intercepts_(model_.intercepts()) {
    if (!pipeline.encoding()) {
      for (const std::string& name : pipeline.feature_names()) numbers.push_back({name, {}, std::ssize(numbers)});
      return;
    }
    const Encoding& encoding = *pipeline.encoding();
    missing_numbers = OwnMarks(encoding.missing).numbers();
    Index feature = 0;
    for (std::size_t i = 0; i < encoding.columns.size(); ++i) {
      const EncodedColumn& column = encoding.columns[i];
      if (const NumberColumn* number = column.number()) {
        add_cycles(column, feature);
        if (number->curve) add_curve(*number->curve, feature + number->first_curve_feature());
        numbers.push_back({column.name, *number, feature, column.is_date()});
      } else if (std::holds_alternative<CategoryColumn>(column.how)) {
        categories.push_back({column.name, spellings(*pipeline.table_encoder(), i, feature)});
      } else {
        fail(format, " export cannot split free text into words, which the column ", in_quotes(column.name),
             " needs; train without `.text`, or predict with hyperplane");
      }
      feature += column.features();
    }
  }

  std::vector<NumberInput> numbers;
  std::vector<CurveInput> curves;
  std::vector<CycleInput> cycles;
  std::vector<CategoryInput> categories;
  std::vector<double> missing_numbers;  ///< Those that stand for no value, as NaN does.

  Index classes() const { return model_.classes().size(); }

  bool is_multi_label() const { return model_.rule() == Rule::multi_label; }
  bool has_probabilities() const { return model_.has_probabilities(); }

  /// What an export calls its value for each class.
  const char* values_name() const { return has_probabilities() ? "probabilities" : "class_scores"; }

  /// A single hyperplane between two classes is a softmax whose first class scores 0. Without probabilities it scores
  /// the opposite, as in `class_scores`.
  Rule rule() const { return model_.weights().rows() < classes() ? Rule::softmax : model_.rule(); }
  Index planes() const { return hyperplane_count(rule(), classes()); }

  double cutoff() const { return cutoff_of(model_.threshold()); }

  std::vector<double> intercepts() const {
    return for_planes([&](Index plane) { return intercepts_[plane]; });
  }

  std::vector<double> weights(Index feature) const {
    return for_planes([&](Index plane) { return feature == no_feature ? 0 : weights_(plane, feature); });
  }

 private:
  void add_curve(const Spline& spline, Index feature) {
    if (spline.features() == 0) return;
    curves.push_back({std::ssize(numbers), feature, spline.knots});
    for (Index plane = 0; plane < weights_.rows(); ++plane) {
      double* const weights = &weights_(plane, feature);
      const std::vector<double> heights = spline.heights(weights);
      intercepts_[plane] += heights[0];
      for (std::size_t k = 1; k < heights.size(); ++k) weights[k - 1] = heights[k] - heights[k - 1];
    }
  }

  void add_cycles(const EncodedColumn& column, Index feature) {
    const auto* date = std::get_if<DateColumn>(&column.how);
    if (date && date->weekdays) cycles.push_back({std::ssize(numbers), feature + date->first_weekday(), 7});
    if (date && date->months) cycles.push_back({std::ssize(numbers), feature + date->first_month(), 12});
  }

  template <class Value>
  std::vector<double> for_planes(const Value& value) const {
    std::vector<double> values;
    if (planes() > model_.weights().rows()) values.push_back(has_probabilities() ? 0 : -value(0));
    for (Index plane = 0; plane < model_.weights().rows(); ++plane) values.push_back(value(plane));
    return values;
  }

  /// The spellings of the training file, and the usual others.
  static Names likely_spellings(const Encoding& encoding, const CategoryColumn& column) {
    constexpr std::size_t few = 100;
    Names all = column.levels;
    all.insert(all.end(), encoding.missing.begin(), encoding.missing.end());
    for (std::size_t i = 0, named = all.size(); i < named && column.levels.size() <= few; ++i) {
      if (!plain_number(all[i])) continue;
      const std::string pointed = all[i].find('.') == std::string::npos ? all[i] + '.' : all[i];
      for (const char* zeros : {"0", "00", "000"}) all.push_back(pointed + zeros);
    }
    for (const auto& spelling : column.spellings) all.push_back(spelling.text);
    all.insert(all.end(), missing_marks.begin(), missing_marks.end());
    for (const char* truth : {"0", "1", "false", "true", "False", "True", "FALSE", "TRUE"}) all.emplace_back(truth);
    return all;
  }

  /// An export only compares bytes, so the encoder is asked here what each spelling means.
  static std::map<std::string, Index> spellings(const Encoder& encoder, std::size_t column, Index first_feature) {
    const Encoding& encoding = encoder.encoding();
    Table cells(std::make_shared<const TableLayout>(TableLayout{.numbers = {encoding.decimal}}));
    std::map<std::string, Index> features;
    for (const std::string& text : likely_spellings(encoding, std::get<CategoryColumn>(encoding.columns[column].how))) {
      const Index indicator = encoder.indicator(column, cells, cells.parse(text, true));
      if (indicator >= 0) features[text] = first_feature + indicator;
    }
    return features;
  }

  const Model<double>& model_;
  Matrix<double> weights_;  // with each curve as the rises of its segments
  Vector<double> intercepts_;
};

}  // namespace hyperplane::detail

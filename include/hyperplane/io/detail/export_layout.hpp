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

  Index missing_feature() const { return how.flags_missing ? feature + 1 : no_feature; }
  double fill() const { return how.fill.value_or(std::numeric_limits<double>::quiet_NaN()); }
};

struct CategoryInput {
  std::string name;
  /// Each spelling that sets an indicator, with its feature.
  std::map<std::string, Index> levels;
};

class ExportLayout {
 public:
  /// Messages call the target `format`.
  ExportLayout(const Pipeline& pipeline, const char* format) : model_(pipeline.model()) {
    if (!pipeline.encoding()) {
      for (const std::string& name : pipeline.feature_names()) numbers.push_back({name, {}, std::ssize(numbers)});
      return;
    }
    Index feature = 0;
    for (const EncodedColumn& column : pipeline.encoding()->columns) {
      if (const auto* number = std::get_if<NumberColumn>(&column.how)) {
        numbers.push_back({column.name, *number, feature});
      } else if (const auto* category = std::get_if<CategoryColumn>(&column.how)) {
        categories.push_back({column.name, spellings(*category, feature)});
      } else {
        fail(format, " export cannot split free text into words, which the column ", in_quotes(column.name),
             " needs; train without --text, or predict with hyperplane");
      }
      feature += column.features();
    }
  }

  std::vector<NumberInput> numbers;
  std::vector<CategoryInput> categories;

  Index classes() const { return model_.classes().size(); }

  /// A single hyperplane is a softmax whose first class scores 0.
  Rule rule() const { return model_.weights().rows() == 1 ? Rule::softmax : model_.rule(); }
  Index planes() const { return hyperplane_count(rule(), classes()); }

  double cutoff() const { return cutoff_of(model_.threshold()); }

  std::vector<double> intercepts() const {
    return for_planes([&](Index plane) { return model_.intercepts()[plane]; });
  }

  std::vector<double> weights(Index feature) const {
    return for_planes([&](Index plane) { return feature == no_feature ? 0 : model_.weights()(plane, feature); });
  }

 private:
  template <class Value>
  std::vector<double> for_planes(const Value& value) const {
    std::vector<double> values(to_size(planes() - model_.weights().rows()));
    for (Index plane = 0; plane < model_.weights().rows(); ++plane) values.push_back(value(plane));
    return values;
  }

  static std::map<std::string, Index> spellings(const CategoryColumn& column, Index feature) {
    std::map<std::string, Index> levels;
    for (auto level = column.levels.begin() + column.has_base; level != column.levels.end(); ++level, ++feature) {
      levels[*level] = feature;
      if (!level->empty()) continue;
      for (const std::string_view mark : missing_marks) levels.emplace(mark, feature);
    }
    return levels;
  }

  const Model<double>& model_;
};

}  // namespace hyperplane::detail

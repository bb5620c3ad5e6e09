// A pipeline's weights by name, in the columns' own units.
#pragma once

#include <hyperplane/pipeline/learned_curves.hpp>

namespace hyperplane {

/// What a hyperplane tells apart: a positive score speaks for `label`, and against the class `against`, or against all
/// others if that is empty.
struct Contrast {
  std::string label;
  std::string against{};
};

/// One for each hyperplane.
inline std::vector<Contrast> contrasts(const Pipeline& pipeline) {
  const Names& names = pipeline.class_names();
  const Rule rule = pipeline.model().rule();
  std::vector<Contrast> all;
  if (rule == Rule::logistic || rule == Rule::one_vs_one) {
    detail::for_each_pair(std::ssize(names), [&](Index /*plane*/, Index earlier, Index later) {
      all.push_back({names[detail::to_size(later)], names[detail::to_size(earlier)]});
    });
  } else {
    for (const std::string& name : names) all.push_back({name});
  }
  return all;
}

struct NamedCoefficient {
  const Contrast& contrast;
  std::string_view feature;  ///< "(intercept)" for the intercept.
  double weight = 0;
  const Coefficient* inference = nullptr;  ///< The standard error and its tests, where they are valid.
};

/// Calls `visit(NamedCoefficient)` for each intercept and weight. With standard errors, they are log-odds against the
/// base class; else they are those of the model's hyperplanes, less the weights that `learned_curves` sums up.
template <class Visit>
void for_each_coefficient(const Pipeline& pipeline, const Visit& visit) {
  const Names features = pipeline.feature_names();
  const auto feature_name = [&](Index feature) -> std::string_view {
    if (feature == Coefficient::intercept) return "(intercept)";
    return features[detail::to_size(feature)];
  };
  if (const Inference* inference = pipeline.inference()) {
    const auto class_name = [&](int label) {
      return pipeline.class_names()[detail::to_size(pipeline.class_index(label))];
    };
    for (const Coefficient& row : inference->coefficients) {
      visit(NamedCoefficient{
          {class_name(row.label), class_name(inference->base_class)}, feature_name(row.feature), row.estimate, &row});
    }
    return;
  }
  const Model<double> model = detail::model_beside_curves(pipeline);
  const std::vector<bool> in_curve = detail::curve_features(pipeline);
  Index plane = 0;
  for (const Contrast& contrast : contrasts(pipeline)) {
    visit(NamedCoefficient{contrast, feature_name(Coefficient::intercept), model.intercepts()[plane]});
    for (Index feature = 0; feature < model.features(); ++feature) {
      if (in_curve[detail::to_size(feature)]) continue;
      visit(NamedCoefficient{contrast, feature_name(feature), model.weights()(plane, feature)});
    }
    ++plane;
  }
}

}  // namespace hyperplane

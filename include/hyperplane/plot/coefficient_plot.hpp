// The largest weights of a model as bars.
#pragma once

#include <cmath>
#include <string>
#include <vector>

#include <hyperplane/math/detail/design/moments.hpp>
#include <hyperplane/model/model.hpp>
#include <hyperplane/plot/detail/largest.hpp>
#include <hyperplane/plot/detail/panel.hpp>

namespace hyperplane {
namespace detail {

/// What a hyperplane's positive side stands for.
inline std::string hyperplane_name(Rule rule, Index plane, const LabelsView& classes, const Names& class_names) {
  const auto name = [&](Index k) { return shortened(name_of(class_names, classes[k])); };
  if (rule != Rule::one_vs_one) return name(rule == Rule::logistic ? 1 : plane);
  std::string pair;
  for_each_pair(classes.size(), [&](Index candidate, Index earlier, Index later) {
    if (candidate == plane) pair = name(later) + " over " + name(earlier);
  });
  return pair;
}

struct Bars {
  Names features;
  Names hyperplanes;
  std::vector<double> values;
};

inline Figure bar_figure(const Bars& bars, const std::string& measure, const std::string& title, const Names& notes) {
  constexpr double spacing = 18;
  std::vector<double> ends = bars.values;
  ends.push_back(0);
  const Axis axis(measure, ends);
  const Box box{margin + widest(bars.features, font_size) + 7, below_title, 300,
                spacing * to_double(std::ssize(bars.values)) + 8};
  const auto x = [&](double value) { return box.left + axis.share(value) * box.width; };
  Canvas canvas;
  draw_bottom_axis(canvas, box, axis);
  for (std::size_t i = 0; i < bars.values.size(); ++i) {
    const double y = box.top + 4 + spacing * (static_cast<double>(i) + 0.5);
    const Box bar{x(0), y - 6, x(bars.values[i]) - x(0), 12};
    canvas.polygon(bar.corners(), {"#5B6B7A"});  // No class has this colour.
    canvas.text({box.left - 7, y}, shortened(bars.features[i]), {Anchor::end});
    if (!bars.hyperplanes.empty()) canvas.text({box.right() + 7, y}, bars.hyperplanes[i], {.colour = faint_ink});
  }
  canvas.line({{x(0), box.top}, {x(0), box.bottom()}}, {ink});
  return canvas.finish(title, notes);
}

template <Real Scalar, Features X>
Vector<double> feature_spreads(const Model<Scalar>& model, const X& x) {
  if (x.cols() != model.features()) fail("x has ", x.cols(), " features, but the model has ", model.features());
  Vector<double> spreads = with_design(x, [](const Design& design) { return column_spreads(design, 0).variances; });
  for (double& spread : spreads) spread = std::sqrt(spread);
  return spreads;
}

/// `spreads` scales each feature's weights, unless it is empty. The features that are `left_out` get no bars.
template <Real Scalar>
Figure weight_figure(const Model<Scalar>& model, const NumbersView& spreads, const Captions& captions,
                     const std::vector<bool>& left_out = {}) {
  constexpr Index most_bars = 18;
  const auto value = [&](Index i) { return model.weights().data()[i] * weight_of(spreads, i % model.features()); };
  const auto name = [&](Index plane) {
    return hyperplane_name(model.rule(), plane, model.classes(), captions.class_names);
  };
  std::vector<double> sizes(to_size(model.weights().size()));
  Index count = 0;
  for (Index i = 0; i < model.weights().size(); ++i) {
    const bool shown = i % model.features() >= std::ssize(left_out) || !left_out[to_size(i % model.features())];
    sizes[to_size(i)] = shown ? std::abs(value(i)) : -1;
    count += shown;
  }
  const bool single = model.weights().rows() == 1;
  Bars bars;
  for (const Index i : largest(sizes, std::min(most_bars, count))) {
    bars.features.push_back(feature_name(captions.feature_names, i % model.features()));
    if (!single) bars.hyperplanes.push_back(name(i / model.features()));
    bars.values.push_back(value(i));
  }
  Names notes{"A bar to the right speaks for " + (single ? "class " + name(0) : "the class beside it") + '.'};
  if (count > most_bars) notes[0] += concat(" The ", most_bars, " largest of ", count, '.');
  return bar_figure(bars, spreads.empty() ? "weight" : "weight times the feature's standard deviation",
                    captions.title_or("Largest coefficients"), notes);
}

}  // namespace detail

/// The weights as they are, which compare only if the features share a scale.
template <Real Scalar>
Figure coefficient_plot(const Model<Scalar>& model, const Captions& captions = {}) {
  return detail::weight_figure(model, {}, captions);
}

/// Each weight times the standard deviation of its feature in `x`, so that units do not decide the order.
template <Real Scalar, Features X>
Figure coefficient_plot(const Model<Scalar>& model, const X& x, const Captions& captions = {}) {
  return detail::weight_figure(model, detail::feature_spreads(model, x), captions);
}

}  // namespace hyperplane

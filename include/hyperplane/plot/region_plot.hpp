// Where in a plane a model predicts which class.
#pragma once

#include <algorithm>
#include <cmath>
#include <string>

#include <hyperplane/evaluation/metrics.hpp>
#include <hyperplane/model/model.hpp>
#include <hyperplane/plot/detail/regions.hpp>
#include <hyperplane/plot/plane.hpp>

namespace hyperplane {
namespace detail {

/// Asks the model itself for a grid of labels, so the picture follows every rule, tie and threshold.
template <class PlaneModel>
void draw_regions(Canvas& canvas, const Panel& panel, const Scatter& scatter, const PlaneModel& model) {
  constexpr double affordable_scores = 1e8;
  const Box& box = panel.box();
  const double affordable_side = std::sqrt(affordable_scores / to_double(model.weights().rows()));
  const auto side = static_cast<Index>(std::clamp(affordable_side, 50.0, box.width));
  const auto pixel = [&](Position cell) {
    return Position{box.left + cell.x * box.width / to_double(side), box.top + cell.y * box.height / to_double(side)};
  };
  std::vector<double> grid;
  grid.reserve(to_size(2 * side * side));
  for (Index row = 0; row < side; ++row) {
    for (Index column = 0; column < side; ++column) {
      const Position middle = panel.value(pixel({to_double(column) + 0.5, to_double(row) + 0.5}));
      grid.insert(grid.end(), {middle.x, middle.y});
    }
  }
  for (const Region& region : find_regions(model.predict(rows(grid, 2)), side)) {
    Path corners = outline(region);
    std::transform(corners.begin(), corners.end(), corners.begin(), pixel);
    canvas.polygon(corners, {scatter.entry(region.label).look.colour, 0.16}, {"#999", 0.8});
  }
}

/// The part of a box in which a linear function is 0; empty if there is none.
template <class Linear>
Path zero_line(const Box& box, const Linear& score) {
  const Path corners = box.corners();
  Path ends;
  for (std::size_t i = 0; i < corners.size(); ++i) {
    const Position from = corners[i];
    const Position to = corners[(i + 1) % corners.size()];
    if ((score(from) < 0) == (score(to) < 0)) continue;
    const double share = score(from) / (score(from) - score(to));
    ends.push_back({from.x + share * (to.x - from.x), from.y + share * (to.y - from.y)});
  }
  return ends;
}

/// Draws the hyperplanes that are classifiers of their own, if they are few, and says what they are.
template <class PlaneModel>
void draw_hyperplanes(Canvas& canvas, const Panel& panel, const Scatter& scatter, const PlaneModel& model,
                      Names& notes) {
  constexpr Index most_lines = 10;
  const bool by_class = model.rule() == Rule::one_vs_rest;
  if (model.weights().rows() > most_lines || !(by_class || model.rule() == Rule::one_vs_one)) return;
  for (Index plane = 0; plane < model.weights().rows(); ++plane) {
    const Path ends = zero_line(panel.box(), [&](Position pixel) {
      const Position at = panel.value(pixel);
      return model.weights()(plane, 0) * at.x + model.weights()(plane, 1) * at.y + model.intercepts()[plane];
    });
    if (!ends.empty()) {
      canvas.line(ends, {by_class ? scatter.entry(model.classes()[plane]).look.colour : ink, 2, "7 4"});
    }
  }
  notes.emplace_back(by_class ? "Each dashed line parts the class of its colour from the rest."
                              : "Each dashed line parts one pair of classes.");
}

/// `predicted` is what the whole model says of each row, which a slice through more dimensions may not.
template <class ModelInPlane>
Figure region_figure(const ModelInPlane& flat, const LabelsView& truth, const LabelsView& predicted, bool sliced,
                     const Captions& captions) {
  const Scatter scatter(flat.plane, truth, flat.model.classes(), captions.class_names);
  Canvas canvas;
  const Panel panel = scatter.panel(canvas, {margin, below_title, 400, 360});
  Names notes{"The shade is the predicted class, and a point's symbol its true class."};
  draw_regions(canvas, panel, scatter, flat.model);
  draw_hyperplanes(canvas, panel, scatter, flat.model, notes);
  scatter.draw(canvas, panel, truth);
  scatter.draw_key(canvas, panel);
  if (sliced) {
    notes.push_back("Rows lie off this plane; for " +
                    percent(accuracy(predicted, flat.model.predict(flat.plane.points))) +
                    " of them the shade is their real prediction.");
  }
  for (const std::string& note : scatter.notes(panel)) notes.push_back(note);
  return canvas.finish(captions.title_or("Decision regions"), notes);
}

}  // namespace detail

/// The rows over the model's decision regions, with the separating lines of one-vs-rest and one-vs-one. With more than
/// two features it shows the plane of the first two principal components.
template <Real Scalar, Features X>
Figure region_plot(const Model<Scalar>& model, const X& x, const LabelsView& truth, const Captions& captions = {}) {
  if (x.cols() < 2) detail::fail("region_plot needs at least two features, but x has ", x.cols());
  return detail::region_figure(detail::model_plane(model, x, captions.feature_names), truth, model.predict(x),
                               x.cols() > 2, captions);
}

}  // namespace hyperplane

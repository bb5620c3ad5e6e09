// Rows as points in a plane, coloured by class.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include <hyperplane/core/detail/class_index.hpp>
#include <hyperplane/core/random.hpp>
#include <hyperplane/plot/detail/largest.hpp>
#include <hyperplane/plot/detail/legend.hpp>
#include <hyperplane/plot/detail/panel.hpp>

namespace hyperplane {

/// Rows in two dimensions.
struct Plane {
  Matrix<double> points;  ///< Two columns.
  std::string x_label = "x";
  std::string y_label = "y";
};

namespace detail {

/// What the scatter and the region plot share: which rows are drawn, on what axes, and how each class looks.
class Scatter {
 public:
  /// `other_labels` are classes that the figure shows though `truth` may lack them.
  Scatter(const Plane& plane, const LabelsView& truth, const LabelsView& other_labels, const Names& class_names)
      : plane_(plane), index_(labels_in(truth, other_labels)), sizes_(index_.sizes(truth)) {
    check_one_for_each_label(truth, plane.points.rows(), "points");
    if (plane.points.cols() != 2) fail("points in a plane have 2 columns, not ", plane.points.cols(), "; use pca_plot");
    check_drawable(std::span(plane.points.data(), to_size(plane.points.size())), "the points, row by row");

    choose_looks(class_names);
    choose_rows(truth);
  }

  const std::vector<Index>& rows() const { return rows_; }
  Position point(Index row) const { return {plane_.points(row, 0), plane_.points(row, 1)}; }
  const LegendEntry& entry(int label) const { return legend_[entry_of_class_[to_size(index_.find(label, 0))]]; }

  Panel panel(Canvas& canvas, const Box& place) const {
    return {canvas, place, axis(0, plane_.x_label), axis(1, plane_.y_label)};
  }

  void draw(Canvas& canvas, const Panel& panel, const LabelsView& labels) const {
    const double opacity = rows_.size() > 500 ? 0.55 : 0.85;
    std::vector<Path> pixels_of_entry(legend_.size());
    for (const Index row : rows_) {
      const Position pixel = panel.pixel(point(row));
      if (!panel.box().holds(pixel)) continue;
      const LegendEntry& own = entry(labels[row]);
      canvas.symbol(pixel, own.look.symbol, {own.look.colour, opacity});
      pixels_of_entry[to_size(&own - legend_.data())].push_back(pixel);
    }
    const auto brief = [](const LegendEntry& entry) { return text_width(entry.name, font_size) < 80; };
    if (legend_.size() > colours.size() && std::all_of(legend_.begin(), legend_.end(), brief)) {
      name_clouds(canvas, panel.box(), pixels_of_entry);
    }
  }

  void draw_key(Canvas& canvas, const Panel& panel) const {
    draw_legend(canvas, panel.box(), legend_, LegendKey::symbol);
  }

  /// Says what the picture leaves out.
  Names notes(const Panel& panel) const {
    Names notes;
    if (std::ssize(rows_) < plane_.points.rows()) {
      notes.push_back(concat("A random ", rows_.size(), " of ", plane_.points.rows(), " rows",
                             rare_classes_favoured_ ? ", with more than their share of the rare classes." : "."));
    }
    const auto outside = [&](Index row) { return !panel.box().holds(panel.pixel(point(row))); };
    if (const auto count = std::count_if(rows_.begin(), rows_.end(), outside); count > 0) {
      notes.push_back(concat("Outliers beyond the axes: ", count, "."));
    }
    return notes;
  }

 private:
  static constexpr Index most_named_classes = 30;
  static constexpr double usual_points = 2500;
  static constexpr double points_of_a_rare_class = 20;

  static double quantile(std::vector<double> values, double share) {
    const auto place = values.begin() + std::lround(share * to_double(std::ssize(values) - 1));
    std::nth_element(values.begin(), place, values.end());
    return *place;
  }

  void choose_looks(const Names& class_names) {
    const std::vector<Index> named = largest_in_order(sizes_, most_named_classes);
    entry_of_class_.assign(sizes_.size(), named.size());
    for (const Index k : named) {
      entry_of_class_[to_size(k)] = legend_.size();
      legend_.push_back({name_of(class_names, index_.classes()[to_size(k)]), look(std::ssize(legend_))});
    }
    const std::size_t others = sizes_.size() - named.size();
    if (others > 0) legend_.push_back({concat(others, " more"), background_look});
  }

  /// A sample in random order, so that no class is always on top.
  void choose_rows(const LabelsView& truth) {
    const double usual_chance = usual_points / to_double(truth.size());
    Random random;
    for (Index row = 0; row < truth.size(); ++row) {
      const std::size_t k = to_size(index_.find(truth[row], row));
      const double least_chance = entry_of_class_[k] < most_named_classes ? points_of_a_rare_class / sizes_[k] : 0;
      rare_classes_favoured_ |= least_chance > usual_chance;
      if (random.uniform() < std::max(usual_chance, least_chance)) rows_.push_back(row);
    }
    random.shuffle(rows_);
  }

  /// Leaves out the few points that would squeeze the rest into a corner.
  Axis axis(Index column, const std::string& label) const {
    std::vector<double> values;
    values.reserve(rows_.size());
    for (const Index row : rows_) values.push_back(plane_.points(row, column));
    const double low = quantile(values, 0.01);
    const double high = quantile(values, 0.99);
    const auto far_out = [&](double value) { return value < low - (high - low) || value > high + (high - low); };
    if (low < high) std::erase_if(values, far_out);
    return {label, values};
  }

  /// Once colours repeat, names go on the middle of their points, unless they would hide them or each other.
  void name_clouds(Canvas& canvas, const Box& area, const std::vector<Path>& pixels_of_entry) const {
    std::vector<Box> taken;
    for (std::size_t i = 0; i < std::min<std::size_t>(legend_.size(), most_named_classes); ++i) {
      std::vector<double> across, down;
      for (const Position pixel : pixels_of_entry[i]) {
        across.push_back(pixel.x);
        down.push_back(pixel.y);
      }
      if (across.empty()) continue;
      const std::string& name = legend_[i].name;
      const double width = text_width(name, 11) + 6;
      const Box tag{std::clamp(quantile(across, 0.5) - width / 2, area.left, area.right() - width),
                    quantile(down, 0.5) - 7, width, 14};
      if (std::any_of(taken.begin(), taken.end(), [&](const Box& other) { return tag.overlaps(other); })) continue;
      taken.push_back(tag);
      canvas.polygon(tag.corners(), {"white", 0.9}, {legend_[i].look.colour});
      canvas.text(tag.middle(), name, {Anchor::middle, 11});
    }
  }

  const Plane& plane_;
  ClassIndex index_;
  std::vector<double> sizes_;
  std::vector<LegendEntry> legend_;
  std::vector<std::size_t> entry_of_class_;
  std::vector<Index> rows_;
  bool rare_classes_favoured_ = false;
};

/// Circles the wrong predictions if they are few enough to look at one by one, and says whether it did.
inline bool circle_errors(Canvas& canvas, const Panel& panel, const Scatter& scatter, const LabelsView& truth,
                          const LabelsView& predicted) {
  constexpr std::size_t most_circles = 40;
  Path errors;
  for (const Index row : scatter.rows()) {
    const Position pixel = panel.pixel(scatter.point(row));
    if (truth[row] != predicted[row] && panel.box().holds(pixel)) errors.push_back(pixel);
  }
  if (errors.empty() || errors.size() > most_circles) return false;
  for (const Position pixel : errors) canvas.symbol(pixel, "m-7 0a7 7 0 1 0 0-.01z", {}, {ink});
  return true;
}

}  // namespace detail

/// The points by true class and, if `predicted` is not empty, by predicted class beside them. Of many rows it draws a
/// sample of about 2,500, and of many classes it names the 30 largest.
inline Figure scatter_plot(const Plane& plane, const LabelsView& truth, const LabelsView& predicted = {},
                           const Captions& captions = {}) {
  using namespace detail;
  if (!predicted.empty()) check_one_for_each_label(truth, predicted.size(), "predictions");
  const Scatter scatter(plane, truth, predicted, captions.class_names);
  Canvas canvas;
  const auto draw_panel = [&](double left, const char* heading, const LabelsView& labels) {
    Panel panel = scatter.panel(canvas, {left, below_title + 16, 400, 360});
    canvas.text({panel.box().middle().x, below_title + 4}, heading, {.anchor = Anchor::middle, .bold = true});
    scatter.draw(canvas, panel, labels);
    return panel;
  };
  Panel panel = draw_panel(margin, "True class", truth);
  Names notes = scatter.notes(panel);
  if (!predicted.empty()) {
    panel = draw_panel(panel.box().right() + 1.5 * margin, "Predicted class", predicted);
    if (circle_errors(canvas, panel, scatter, truth, predicted)) notes.emplace_back("Wrong predictions are circled.");
  }
  scatter.draw_key(canvas, panel);
  return canvas.finish(captions.title_or("Rows by class"), notes);
}

}  // namespace hyperplane

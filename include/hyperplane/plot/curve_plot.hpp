// A learned curve, over the distribution of its column.
#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include <hyperplane/pipeline/coefficients.hpp>
#include <hyperplane/pipeline/learned_curves.hpp>
#include <hyperplane/plot/detail/largest.hpp>
#include <hyperplane/plot/detail/legend.hpp>
#include <hyperplane/plot/detail/panel.hpp>

namespace hyperplane {
namespace detail {

class CurvePlot {
 public:
  CurvePlot(const LearnedCurve& curve, const NumbersView& values, RowWeights weights)
      : curve_(curve), spline_{curve.knots}, values_(values), weights_(weights), shown_(shown_range()) {}

  Figure draw(const Names& series_names) const {
    const std::vector<Index> planes = shown_planes();
    std::vector<Path> lines;
    std::vector<double> scores;
    for (const Index plane : planes) {
      for (const Position point : lines.emplace_back(line(plane))) scores.push_back(point.y);
    }
    Canvas canvas;
    const std::string for_whom = curve_.scores.rows() == 1 ? " for " + name_of(series_names, 0) : "";
    const Panel panel(canvas, {margin, below_title, 300, 230}, across(), {"score" + shortened(for_whom, 28), scores});
    draw_histogram(canvas, panel);
    std::vector<LegendEntry> legend;
    for (std::size_t i = 0; i < planes.size(); ++i) {
      for (Position& point : lines[i]) point = panel.pixel(point);
      legend.push_back({name_of(series_names, planes[i]), look(static_cast<Index>(i))});
      canvas.line(lines[i], legend.back().look.pen());
    }
    if (planes.size() > 1) draw_legend(canvas, panel.box(), legend, LegendKey::line);
    const std::string trend = curve_.trend == Trend::any ? "" : concat(", ", name_of(curve_.trend));
    return canvas.finish(shortened(curve_.column) + trend, notes(std::ssize(planes)));
  }

 private:
  /// The knots' range, unless a hundredth of the rows take more than half of it.
  NumberLimits shown_range() const {
    const NumberLimits whole{curve_.knots.front(), curve_.knots.back()};
    if (values_.empty()) return whole;
    std::vector<double> sorted(values_.begin(), values_.end());
    std::sort(sorted.begin(), sorted.end());
    const std::size_t tail = sorted.size() / 200;
    const NumberLimits most{whole.bound(sorted[tail]), whole.bound(sorted[sorted.size() - 1 - tail])};
    const double width = most.greatest - most.least;
    return width > 0 && 2 * width < whole.greatest - whole.least ? most : whole;
  }

  std::vector<Index> shown_planes() const {
    std::vector<double> spans;
    for (Index plane = 0; plane < curve_.scores.rows(); ++plane) {
      const auto [least, greatest] = std::minmax_element(&score(plane, 0), &score(plane, 0) + curve_.scores.cols());
      spans.push_back(*greatest - *least);
    }
    return largest_in_order(spans, std::ssize(colours));
  }

  const double& score(Index plane, Index knot) const { return curve_.scores(plane, knot); }
  bool in_years() const { return curve_.is_date && shown_.greatest - shown_.least > 3 * 365; }
  bool in_hours() const { return curve_.is_date && shown_.greatest - shown_.least < 2; }

  /// Dates are drawn in years, or in days or hours from their first midnight.
  double abscissa(double value) const {
    if (!curve_.is_date) return value;
    return in_years() ? 1970 + value / 365.2425 : (value - std::floor(shown_.least)) * (in_hours() ? 24 : 1);
  }

  Axis across() const {
    std::string label = shortened(curve_.column);
    if (in_years()) {
      label = "year";
    } else if (curve_.is_date) {
      label = concat(in_hours() ? "hours" : "days", " from ", date_text(std::floor(shown_.least)));
    }
    const bool whole = !curve_.is_date && std::all_of(curve_.knots.begin(), curve_.knots.end(),
                                                      [](double knot) { return is_whole(knot); });
    return {
        label, {abscissa(shown_.least), abscissa(shown_.greatest)}, whole ? Spacing::whole_numbers : Spacing::linear};
  }

  Path line(Index plane) const {
    Path points;
    const auto add = [&](double value) {
      const double position = spline_.position(value);
      const Index below = std::min(static_cast<Index>(position), spline_.segments() - 1);
      points.push_back(
          {abscissa(value), std::lerp(score(plane, below), score(plane, below + 1), position - to_double(below))});
    };
    add(shown_.least);
    for (const double knot : curve_.knots) {
      if (knot > shown_.least && knot < shown_.greatest) add(knot);
    }
    add(shown_.greatest);
    return points;
  }

  /// Bars of whole numbers are a whole number wide, or some would hold more of them than others.
  void draw_histogram(Canvas& canvas, const Panel& panel) const {
    constexpr double most_bars = 40;
    const double span = shown_.greatest - shown_.least;
    const bool whole =
        std::all_of(values_.begin(), values_.end(), [](double x) { return is_whole(std::round(x * 1e6) / 1e6); });
    const double width = whole ? std::ceil(span / most_bars) : span / most_bars;
    const double start = shown_.least - (whole ? 0.5 : width / 2);
    std::vector<double> counts(static_cast<std::size_t>(most_bars) + 2);
    for (Index i = 0; i < values_.size(); ++i) {
      const double value = spline_.bound(values_[i]);
      if (shown_.bound(value) != value) continue;
      counts[static_cast<std::size_t>(std::clamp((value - start) / width, 0.0, most_bars + 1))] +=
          weight_of(weights_, i);
    }
    const double tallest = *std::max_element(counts.begin(), counts.end());
    const Box& box = panel.box();
    const auto edge = [&](std::size_t bar) {
      return std::clamp(panel.pixel({abscissa(start + width * static_cast<double>(bar)), 0}).x, box.left, box.right());
    };
    for (std::size_t bar = 0; bar < counts.size(); ++bar) {
      if (counts[bar] == 0) continue;
      const double height = std::max(1.5, 0.4 * box.height * counts[bar] / tallest);
      canvas.polygon(Box{edge(bar), box.bottom() - height, edge(bar + 1) - edge(bar), height}.corners(),
                     {pale_ink, 0.6});
    }
  }

  Names notes(Index planes) const {
    Names notes;
    const auto text = [&](double value) { return curve_.is_date ? date_text(value) : with_digits(value, 6); };
    if (shown_.least > curve_.knots.front() || shown_.greatest < curve_.knots.back()) {
      notes.push_back(
          concat("The whole curve runs from ", text(curve_.knots.front()), " to ", text(curve_.knots.back())));
    }
    if (planes < curve_.scores.rows()) {
      notes.push_back(concat("The ", planes, " of ", curve_.scores.rows(), " curves that vary most"));
    }
    return notes;
  }

  const LearnedCurve& curve_;
  Spline spline_;
  const NumbersView& values_;
  RowWeights weights_;
  NumberLimits shown_;
};

/// A column's values in some encoded rows, less the missing ones, with those rows' weights.
struct ColumnValues {
  std::vector<double> values;
  std::vector<double> weights;

  ColumnValues(const NumberColumn& how, Index feature, const FeatureMatrix& x, RowWeights row_weights) {
    std::visit(
        [&](const auto& rows) {
          for (Index row = 0; row < rows.rows(); ++row) {
            if (how.flags_missing && rows.coeff(row, feature + 1) != 0) continue;
            values.push_back(rows.coeff(row, feature) * how.scale + how.offset);
            weights.push_back(weight_of(row_weights, row));
          }
        },
        x);
  }

  /// How far the curve moves these rows' scores from the median row's.
  double reach(const LearnedCurve& curve) const {
    const Spline spline{curve.knots};
    const Vector<double> sizes = curve.scores.colwise().norm();
    double sum = 0;
    for (std::size_t i = 0; i < values.size(); ++i) sum += weights[i] * sizes[std::lround(spline.position(values[i]))];
    return sum;
  }
};

}  // namespace detail

/// One line for each hyperplane, named by `series_names`, over a histogram of the column's `values`, if any are given.
inline Figure curve_plot(const LearnedCurve& curve, const NumbersView& values = {}, const Names& series_names = {},
                         const std::vector<double>& row_weights = {}) {
  using namespace detail;
  check_drawable(curve.knots, curve.column);
  if (!values.empty()) check_drawable(values, curve.column);
  const bool ascending =
      std::adjacent_find(curve.knots.begin(), curve.knots.end(), std::greater_equal()) == curve.knots.end();
  if (curve.knots.size() < 2 || !ascending || curve.scores.rows() == 0 ||
      curve.scores.cols() != std::ssize(curve.knots)) {
    fail("a curve needs two or more ascending knots, and a score for each");
  }
  if (!row_weights.empty()) check_row_count("row_weights", row_weights.size(), values.size());
  return CurvePlot(curve, values, row_weights).draw(series_names);
}

/// A pipeline's curves over the encoded rows `x`: up to `most`, from the one that moves their scores furthest.
inline std::vector<Figure> curve_plots(const Pipeline& pipeline, const FeatureMatrix& x,
                                       const std::vector<double>& row_weights = {}, Index most = 24) {
  using namespace detail;
  const std::vector<LearnedCurve> curves = learned_curves(pipeline);
  if (curves.empty()) return {};
  const Encoding& encoding = *pipeline.encoding();
  std::visit(
      [&](const auto& rows) {
        if (rows.cols() != encoding.features()) {
          fail("x has ", rows.cols(), " features, but the model has ", encoding.features());
        }
        if (!row_weights.empty()) check_row_count("row_weights", row_weights.size(), rows.rows());
      },
      x);
  const auto values_of = [&](const LearnedCurve& curve) {
    return ColumnValues(*encoding.columns[to_size(curve.place)].number(), curve.first_feature, x, row_weights);
  };
  Names series;
  for (const auto& [label, against] : contrasts(pipeline)) {
    series.push_back(against.empty() || pipeline.class_names().size() == 2 ? label
                                                                           : concat(label, " against ", against));
  }
  std::vector<double> reaches(curves.size());
  for (std::size_t i = 0; i < curves.size(); ++i) reaches[i] = values_of(curves[i]).reach(curves[i]);
  std::vector<Figure> figures;
  for (const Index i : largest(reaches, most)) {
    const ColumnValues column = values_of(curves[to_size(i)]);
    figures.push_back(curve_plot(curves[to_size(i)], column.values, series, column.weights));
  }
  return figures;
}

}  // namespace hyperplane

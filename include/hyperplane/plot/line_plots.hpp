// Figures made of lines: the loss, ROC, precision against recall, calibration, and the effects of a penalty.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>
#include <vector>

#include <hyperplane/evaluation/curves.hpp>
#include <hyperplane/evaluation/detail/inference/normal.hpp>
#include <hyperplane/evaluation/detail/ranked_rows.hpp>
#include <hyperplane/plot/detail/largest.hpp>
#include <hyperplane/plot/detail/legend.hpp>
#include <hyperplane/plot/detail/panel.hpp>

namespace hyperplane {

struct NamedCurve {
  std::string name;
  Curve curve;
};

/// The cross-validated loss of each penalty that was tried.
struct PenaltyScores {
  std::string name = "l2";
  std::vector<double> penalties{};
  std::vector<double> losses{};
  double chosen = 0;
};

namespace detail {

struct Series {
  std::string name;
  Path values;          // In order of x.
  double interest = 0;  // Decides which series are named when there are more than colours.
  std::string remark{};
};

/// The pixels of a line, keeping only the ends and the extremes of each pixel column.
inline Path thinned(const Panel& panel, const Path& values) {
  Path kept;
  for (std::size_t i = 0; i < values.size();) {
    const Position first = panel.pixel(values[i]);
    Position top = first, bottom = first, last = first;
    const std::size_t start = i;
    for (++i; i < values.size() && std::abs(panel.pixel(values[i]).x - first.x) < 1; ++i) {
      last = panel.pixel(values[i]);
      if (last.y < top.y) top = last;
      if (last.y > bottom.y) bottom = last;
    }
    kept.push_back(first);
    if (i - start == 1) continue;
    if (top.y < std::min(first.y, last.y)) kept.push_back(top);
    if (bottom.y > std::max(first.y, last.y)) kept.push_back(bottom);
    kept.push_back(last);
  }
  return kept;
}

inline constexpr Index most_series = 60;

/// Colours and names the series of most interest, and draws the next ones in grey behind them.
inline void draw_series(Canvas& canvas, const Panel& panel, const std::vector<Series>& all) {
  std::vector<double> interests;
  interests.reserve(all.size());
  for (const Series& series : all) interests.push_back(series.interest);
  std::vector<Index> order = largest(interests, most_series);
  if (all.size() <= colours.size()) std::sort(order.begin(), order.end());
  const std::size_t named = std::min(order.size(), colours.size());
  for (std::size_t rank = named; rank < order.size(); ++rank) {
    canvas.line(thinned(panel, all[to_size(order[rank])].values), {pale_ink});
  }
  std::vector<LegendEntry> legend;
  for (std::size_t rank = 0; rank < named; ++rank) {  // The solid line comes first, so that dashes show on top of it.
    const Series& series = all[to_size(order[rank])];
    legend.push_back({series.name, look(std::ssize(legend)), series.remark});
    canvas.line(thinned(panel, series.values), legend.back().look.pen());
  }
  if (order.size() > named) legend.push_back({concat("the next ", order.size() - named), background_look});
  draw_legend(canvas, panel.box(), legend, LegendKey::line);
}

inline Path paired(const NumbersView& x, const NumbersView& y) {
  if (x.size() != y.size()) fail("a line needs as many heights as places, not ", y.size(), " and ", x.size());
  Path points;
  points.reserve(to_size(x.size()));
  for (Index i = 0; i < x.size(); ++i) points.push_back({x[i], y[i]});
  return points;
}

/// A line, with a dot at each value if they are few.
inline void draw_dotted_line(Canvas& canvas, const Panel& panel, const Path& values) {
  constexpr std::size_t most_dots = 40;
  canvas.line(thinned(panel, values), look(0).pen());
  if (values.size() > most_dots) return;
  for (const Position value : values) canvas.symbol(panel.pixel(value), look(0).symbol, {look(0).colour});
}

inline Figure curve_plot(const std::vector<NamedCurve>& curves, CurveKind kind, const std::string& title) {
  if (curves.empty()) fail("there is nothing to plot for \"", title, "\"; give at least one curve");
  const bool roc = kind == CurveKind::roc;
  Canvas canvas;
  const Panel panel(canvas, {margin, below_title, 320, 320}, share_axis(roc ? "false positive rate" : "recall"),
                    share_axis(roc ? "true positive rate" : "precision"));
  if (roc) canvas.line({panel.pixel({0, 0}), panel.pixel({1, 1})}, guide_pen);
  std::vector<Series> all;
  for (const auto& [name, curve] : curves) {
    Path values;
    for (const CurvePoint& point : curve.points) {
      check_probability(point.x, std::ssize(values));
      check_probability(point.y, std::ssize(values));
      if (!roc && !values.empty()) values.push_back({values.back().x, point.y});
      values.push_back({point.x, point.y});
    }
    all.push_back({name, std::move(values), -curve.area, " (" + with_decimals(curve.area, 3) + ')'});
  }
  draw_series(canvas, panel, all);
  Names notes{roc ? "In brackets: the area under the curve. The diagonal is guessing."
                  : "In brackets: the average precision."};
  if (curves.size() > colours.size()) notes.push_back(concat("The weakest of ", curves.size(), " curves are named."));
  return canvas.finish(title, notes);
}

}  // namespace detail

/// The objective after each step of a fit, from `Report::history`.
inline Figure loss_plot(const NumbersView& history, const Captions& captions = {}) {
  using namespace detail;
  check_drawable(history, "objective");
  std::vector<double> steps(to_size(history.size()));
  std::iota(steps.begin(), steps.end(), 1.0);
  const auto [least, most] = std::minmax_element(history.begin(), history.end());
  const bool steep = *least > 0 && *most > 100 * *least;
  Canvas canvas;
  const Panel panel(canvas, usual_place, {"step", steps, Spacing::whole_numbers},
                    {"objective", history, steep ? Spacing::logarithmic : Spacing::linear});
  draw_dotted_line(canvas, panel, paired(steps, history));
  return canvas.finish(captions.title_or("Loss during training"));
}

/// Curves from `roc_curve`.
inline Figure roc_plot(const std::vector<NamedCurve>& curves, const Captions& captions = {}) {
  return detail::curve_plot(curves, detail::CurveKind::roc, captions.title_or("ROC"));
}

/// Curves from `precision_recall_curve`.
inline Figure precision_recall_plot(const std::vector<NamedCurve>& curves, const Captions& captions = {}) {
  return detail::curve_plot(curves, detail::CurveKind::precision_recall, captions.title_or("Precision and recall"));
}

/// Bins from `calibration_bins`. Each has its interval, so that a bin of three rows does not look like a fault.
inline Figure calibration_plot(const std::vector<CalibrationBin>& bins, const Captions& captions = {}) {
  using namespace detail;
  if (bins.empty()) fail("there is nothing to plot for the calibration; give at least one bin");
  const auto interval_of = [](const CalibrationBin& bin) {
    return share_interval(bin.observed, bin.rows, critical_z(0.95));
  };
  double highest = 0;
  for (const CalibrationBin& bin : bins) {
    const Index place = &bin - bins.data();
    for (const double share : {bin.predicted, bin.observed}) check_probability(share, place);
    if (!is_finite(bin.rows) || bin.rows <= 0) fail("bin ", place, " has ", bin.rows, " rows; leave it out");
    highest = std::max({highest, bin.predicted, interval_of(bin).high});
  }
  const double end = highest < 0.75 ? highest : 1;  // A rare class would fill only a corner.
  Canvas canvas;
  const Panel panel(canvas, usual_place, share_axis("predicted probability", end),
                    share_axis("share that came true", end));
  canvas.line({panel.pixel({0, 0}), panel.pixel({end, end})}, guide_pen);
  for (const CalibrationBin& bin : bins) {
    const Interval range = interval_of(bin);
    canvas.line({panel.pixel({bin.predicted, range.low}), panel.pixel({bin.predicted, range.high})}, {colours[4], 2});
    canvas.symbol(panel.pixel({bin.predicted, bin.observed}), look(0).symbol, {look(0).colour});
  }
  return canvas.finish(captions.title_or("Calibration"),
                       {"On the diagonal, probabilities are right. The bars are 95% intervals."});
}

/// The cross-validated loss against the penalty, with the chosen one marked.
inline Figure penalty_plot(const PenaltyScores& scores, const Captions& captions = {}) {
  using namespace detail;
  Canvas canvas;
  const Panel panel(canvas, usual_place, {"penalty " + scores.name, scores.penalties, Spacing::logarithmic},
                    {"cross-validated loss", scores.losses});
  draw_dotted_line(canvas, panel, paired(scores.penalties, scores.losses));
  Names notes;
  if (std::find(scores.penalties.begin(), scores.penalties.end(), scores.chosen) != scores.penalties.end()) {
    const double x = panel.pixel({scores.chosen, 0}).x;
    canvas.line({{x, panel.box().top}, {x, panel.box().bottom()}}, guide_pen);
    notes.push_back("The dashed line marks the chosen penalty, " + with_digits(scores.chosen, 3) + '.');
  }
  return canvas.finish(captions.title_or("Choice of penalty"), notes);
}

/// How weights shrink as the penalty grows. `weights` has a row for each penalty and a column for each feature.
inline Figure path_plot(const NumbersView& penalties, const Matrix<double>& weights, const Captions& captions = {}) {
  using namespace detail;
  if (weights.rows() != penalties.size()) {
    fail("path_plot: there are ", penalties.size(), " penalties but ", weights.rows(), " rows of weights");
  }
  Canvas canvas;
  const Panel panel(canvas, usual_place, {"penalty", penalties, Spacing::logarithmic},
                    {"weight", std::span(weights.data(), to_size(weights.size()))});
  std::vector<double> reach(to_size(weights.cols()));
  for (Index i = 0; i < weights.size(); ++i) {
    double& most = reach[to_size(i % weights.cols())];
    most = std::max(most, std::abs(weights.data()[i]));
  }
  std::vector<Series> all;
  for (const Index feature : largest(reach, most_series)) {
    Series& series =
        all.emplace_back(Series{feature_name(captions.feature_names, feature), {}, reach[to_size(feature)]});
    for (Index i = 0; i < weights.rows(); ++i) series.values.push_back({penalties[i], weights(i, feature)});
  }
  draw_series(canvas, panel, all);
  Names notes;
  if (all.size() > colours.size()) notes.push_back(concat("The largest of ", weights.cols(), " weights are named."));
  return canvas.finish(captions.title_or("Penalty path"), notes);
}

}  // namespace hyperplane

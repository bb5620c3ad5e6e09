// How well scores rank one class above the rest, and whether probabilities mean what they say.
#pragma once

#include <algorithm>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include <hyperplane/core/vector_view.hpp>
#include <hyperplane/evaluation/detail/ranking.hpp>
#include <hyperplane/evaluation/measure.hpp>
#include <hyperplane/evaluation/metrics.hpp>

namespace hyperplane {

/// What follows from calling every row positive whose score is at least `threshold`.
struct CurvePoint {
  double x = 0;
  double y = 0;
  double threshold = 0;
};

struct Curve {
  std::vector<CurvePoint> points{};  ///< By falling threshold. The first calls no row positive.
  double area = 0;
};

/// Rows whose predicted probabilities are close together.
struct CalibrationBin {
  double predicted = 0;  ///< Their mean probability.
  double observed = 0;   ///< The share of them that are positive.
  double rows = 0;       ///< Their summed weight.
};

namespace detail {

/// The label that a curve is about: the one given, or else the greater of two.
inline int positive_label(const LabelsView& truth, std::optional<int> given) {
  if (given) return *given;
  const auto [least, most] = std::minmax_element(truth.begin(), truth.end());
  const auto is_third = [low = *least, high = *most](int label) { return label > low && label < high; };
  if (std::any_of(truth.begin(), truth.end(), is_third)) {
    fail("the rows have more than two classes; pass the label of the positive one");
  }
  return *most;
}

/// The weight of the positive and of the negative rows at or above a score.
struct Tally {
  double positives = 0;
  double negatives = 0;

  void add(double signed_weight) {
    positives += std::max(signed_weight, 0.0);
    negatives += std::max(-signed_weight, 0.0);
  }
};

enum class CurveKind { roc, precision_recall };

class Ranking {
 public:
  Ranking(const LabelsView& truth, const NumbersView& scores, std::optional<int> positive, const NumbersView& weights) {
    check_one_for_each_label(truth, scores.size(), "scores");
    checked_total_weight(weights, truth.size());
    const int label = positive_label(truth, positive);
    rows_.reserve(to_size(truth.size()));
    for (Index row = 0; row < truth.size(); ++row) {
      const double weight = weight_of(weights, row);
      if (weight == 0) continue;
      if (!is_finite(scores[row])) fail("the score of row ", row, " is ", scores[row], "; scores must be finite");
      rows_.push_back(RankedRow::of(scores[row], weight * (2 * (truth[row] == label) - 1)));
    }
    sort_ranked(rows_);
    for (const RankedRow& row : rows_) all_.add(row.signed_weight);
  }

  /// Calls `visit(point)` once for each distinct score, and gives the area.
  template <class Visit>
  Measure trace(CurveKind kind, const Visit& visit) const {
    const bool roc = kind == CurveKind::roc;
    if (all_.positives == 0 || all_.negatives == 0) {
      return Measure::undefined(concat(roc ? "the ROC" : "the precision-recall", " curve is undefined, because ",
                                       all_.positives == 0 ? "no row is positive" : "all rows are of one class"));
    }
    CurvePoint last{0, roc ? 0.0 : 1.0, std::numeric_limits<double>::max()};
    visit(last);
    Tally above;
    double area = 0;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      above.add(rows_[i].signed_weight);
      if (i + 1 < rows_.size() && rows_[i + 1].key == rows_[i].key) continue;
      const double recall = above.positives / all_.positives;
      const CurvePoint point{roc ? above.negatives / all_.negatives : recall,
                             roc ? recall : above.positives / (above.positives + above.negatives), rows_[i].score()};
      // Precision is not linear between two points, so a trapezoid would flatter it.
      area += (point.x - last.x) * (roc ? (point.y + last.y) / 2 : point.y);
      visit(last = point);
    }
    return area;
  }

  Measure area(CurveKind kind) const {
    return trace(kind, [](const CurvePoint& /*point*/) {});
  }

  Curve curve(CurveKind kind) const {
    Curve curve;
    curve.area = trace(kind, [&](const CurvePoint& point) { curve.points.push_back(point); }).value();
    return curve;
  }

 private:
  std::vector<RankedRow> rows_;
  Tally all_;
};

}  // namespace detail

/// The chance that a positive row scores above a negative one, a tie counting half. `positive` is the label that high
/// scores stand for; with two classes it defaults to the greater.
inline Measure roc_auc(const LabelsView& truth, const NumbersView& scores, std::optional<int> positive = {},
                       const NumbersView& weights = {}) {
  return detail::Ranking(truth, scores, positive, weights).area(detail::CurveKind::roc);
}

/// The area under the precision-recall curve, taken in steps.
inline Measure average_precision(const LabelsView& truth, const NumbersView& scores, std::optional<int> positive = {},
                                 const NumbersView& weights = {}) {
  return detail::Ranking(truth, scores, positive, weights).area(detail::CurveKind::precision_recall);
}

/// The true positive rate (y) against the false positive rate (x). Throws unless both kinds of row occur.
inline Curve roc_curve(const LabelsView& truth, const NumbersView& scores, std::optional<int> positive = {},
                       const NumbersView& weights = {}) {
  return detail::Ranking(truth, scores, positive, weights).curve(detail::CurveKind::roc);
}

/// Precision (y) against recall (x). Throws unless both kinds of row occur.
inline Curve precision_recall_curve(const LabelsView& truth, const NumbersView& scores,
                                    std::optional<int> positive = {}, const NumbersView& weights = {}) {
  return detail::Ranking(truth, scores, positive, weights).curve(detail::CurveKind::precision_recall);
}

/// Sorts the probabilities of the positive class into `count` bins of equal width, and gives those that hold rows.
/// A probability on an edge goes to the lower bin.
inline std::vector<CalibrationBin> calibration_bins(const LabelsView& truth, const NumbersView& probabilities,
                                                    std::optional<int> positive = {}, const NumbersView& weights = {},
                                                    int count = 10) {
  constexpr int most_bins = 1'000'000;
  if (count < 1 || count > most_bins) detail::fail("calibration_bins: ask for 1 to ", most_bins, " bins, not ", count);
  detail::check_one_for_each_label(truth, probabilities.size(), "probabilities");
  detail::checked_total_weight(weights, truth.size());
  if (!positive && detail::distinct_labels(truth).size() == 1) {
    detail::fail("calibration_bins: all rows are of one class; pass the label of the positive class");
  }
  const int label = detail::positive_label(truth, positive);
  std::vector<CalibrationBin> bins(detail::to_size(count));
  for (Index row = 0; row < truth.size(); ++row) {
    const double weight = detail::weight_of(weights, row);
    if (weight == 0) continue;
    detail::check_probability(probabilities[row], row);
    const int place = std::clamp(static_cast<int>(std::ceil(probabilities[row] * count)), 1, count) - 1;
    CalibrationBin& bin = bins[detail::to_size(place)];
    bin.predicted += weight * probabilities[row];
    bin.observed += weight * (truth[row] == label);
    bin.rows += weight;
  }
  std::erase_if(bins, [](const CalibrationBin& bin) { return bin.rows == 0; });
  for (CalibrationBin& bin : bins) bin = {bin.predicted / bin.rows, bin.observed / bin.rows, bin.rows};
  return bins;
}

}  // namespace hyperplane

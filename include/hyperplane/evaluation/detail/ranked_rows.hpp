// Rows ranked by their scores, and the curves and areas that follow.
#pragma once

#include <algorithm>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include <hyperplane/evaluation/curve.hpp>
#include <hyperplane/evaluation/detail/ranking.hpp>
#include <hyperplane/evaluation/metrics.hpp>

namespace hyperplane::detail {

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

  double total() const { return positives + negatives; }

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

  /// Calls `visit(score, tally)` for each distinct score, from the highest.
  template <class Visit>
  void for_each_score(const Visit& visit) const {
    Tally above;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      above.add(rows_[i].signed_weight);
      if (i + 1 == rows_.size() || rows_[i + 1].key != rows_[i].key) visit(rows_[i].score(), above);
    }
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
    double area = 0;
    for_each_score([&](double score, const Tally& above) {
      const double recall = above.positives / all_.positives;
      const CurvePoint point{roc ? above.negatives / all_.negatives : recall,
                             roc ? recall : above.positives / above.total(), score};
      // Precision is not linear between two points, so a trapezoid would flatter it.
      area += (point.x - last.x) * (roc ? (point.y + last.y) / 2 : point.y);
      visit(last = point);
    });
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

}  // namespace hyperplane::detail

// The scores of a set of predictions, each beside that of a model that ignores the features.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include <hyperplane/evaluation/confusion.hpp>
#include <hyperplane/evaluation/curves.hpp>
#include <hyperplane/evaluation/metrics.hpp>
#include <hyperplane/plot/detail/cutoffs.hpp>
#include <hyperplane/plot/line_plots.hpp>

namespace hyperplane {

/// What a model said of some rows, beside the truth.
struct Predictions {
  Labels truth;
  Labels predicted;
  Matrix<double> probabilities;   ///< One column for each of the model's classes.
  Labels groups{};                ///< Empty, or each row's subject. They widen the intervals.
  Matrix<double> class_scores{};  ///< In place of the probabilities, if the model has none.
  std::vector<double> weights{};  ///< Empty, or how much each row counts.
};

namespace detail {

/// A curve with its exact area, but only the points that a figure can tell apart.
inline Curve coarse_curve(const Ranking& ranking, CurveKind kind) {
  Curve curve;
  const Measure area = ranking.trace(kind, [&points = curve.points](const CurvePoint& point) {
    const auto close = [](const CurvePoint& a, const CurvePoint& b) {
      return std::abs(a.x - b.x) + std::abs(a.y - b.y) < 1e-3;
    };
    if (points.size() > 1 && close(points.back(), points[points.size() - 2])) points.pop_back();
    points.push_back(point);
  });
  curve.area = area.value();
  return curve;
}

class Scorecard {
 public:
  Scorecard(const Predictions& rows, const LabelsView& classes, const Names& class_names)
      : rows_(rows),
        confusion_(rows.truth, rows.predicted, classes, rows.weights),
        names_(names_of(confusion_.classes(), class_names)) {
    if (has_probabilities()) {
      log_loss_ = log_loss(rows.truth, rows.probabilities, classes, rows.weights);
    } else if (rows.class_scores.rows() != rows.truth.size() || rows.class_scores.cols() != confusion_.size()) {
      fail("class_scores needs a row for each of the ", rows.truth.size(), " labels and a column for each class");
    }
    for (Index k = 0; k < confusion_.size(); ++k) {
      if (confusion_.support(k) > 0) present_.push_back(k);
    }
    if (present_.size() > 1) trace_curves(two_classes() ? std::vector<Index>{1} : present_);
  }

  const ConfusionMatrix& confusion() const { return confusion_; }
  bool has_probabilities() const { return rows_.class_scores.size() == 0; }

  /// Of the greater of two classes, or of each class against the rest. Empty if all rows are of one class.
  const std::vector<NamedCurve>& roc() const { return roc_; }

  /// Only with two classes.
  const std::vector<NamedCurve>& precision_recall() const { return precision_recall_; }

  std::string verdict() const {
    const Interval interval =
        grouped_accuracy_interval(rows_.truth, rows_.predicted, rows_.groups, 0.95, rows_.weights);
    const double baseline = majority_baseline(rows_.truth, rows_.weights);
    return "The model gets " + percent(accuracy(rows_.truth, rows_.predicted, rows_.weights)) +
           " right (95% interval " + percent(interval.low) + " to " + percent(interval.high) +
           "). Always answering the most common class gets " + percent(baseline) +
           (interval.low > baseline ? "." : beyond_accuracy());
  }

  Cells scores() const {
    std::vector<double> shares;
    double entropy = 0;
    double impurity = 1;
    for (const Index k : present_) {
      const double share = shares.emplace_back(confusion_.support(k) / confusion_.total());
      entropy += share * std::log(1 / share);
      impurity -= share * share;
    }
    const auto top_share = [&](Index count) {
      double sum = 0;
      for (const Index k : largest(shares, count)) sum += shares[to_size(k)];
      return sum;
    };
    Cells cells{{"score", "model", "baseline", "better is"}};
    const auto add = [&](const std::string& name, const Measure& score, double baseline,
                         const char* better = "higher") {
      cells.push_back({name, measure_text(score), measure_text(score.defined() ? baseline : score), better});
    };
    const LabelsView classes = confusion_.classes();
    add("accuracy", accuracy(rows_.truth, rows_.predicted, rows_.weights), top_share(1));
    add("balanced accuracy", confusion_.balanced_accuracy(), 1 / to_double(std::ssize(present_)));
    if (classes.size() > 5 && has_probabilities()) {
      add("top-3 accuracy", top_k_accuracy(rows_.truth, rows_.probabilities, 3, classes, rows_.weights), top_share(3));
    }
    add(two_classes() ? "ROC area" : "ROC area, mean over classes", mean_area(roc_), 0.5);
    if (two_classes()) add("average precision, class " + names_[1], mean_area(precision_recall_), shares.back());
    if (!has_probabilities()) return cells;
    add("log-loss", log_loss_, entropy, "lower");
    add("Brier score", brier_score(rows_.truth, rows_.probabilities, classes, rows_.weights),
        impurity / (two_classes() ? 2 : 1), "lower");
    return cells;
  }

  /// Why cells say "undefined".
  Names remarks() const {
    Names remarks;
    if (!has_probabilities()) {
      remarks.emplace_back("This model gives scores and no probabilities, so it has no log-loss and no calibration.");
    }
    if (present_.size() < 2) {
      remarks.emplace_back("All rows are of one class, so scores that compare classes are undefined.");
    }
    if (!confusion_.precision(Average::macro).defined() || std::ssize(present_) < confusion_.size()) {
      remarks.emplace_back(
          "Precision is undefined for a class that is never predicted, and recall for one that has no rows.");
    }
    return remarks;
  }

  /// Of two classes that both occur, the one with under a third of the rows.
  std::optional<Index> rare_class() const {
    if (!two_classes() || present_.size() < 2) return std::nullopt;
    const Index rarer = confusion_.support(0) < confusion_.support(1) ? 0 : 1;
    return 3 * confusion_.support(rarer) < confusion_.total() ? std::optional(rarer) : std::nullopt;
  }

  /// The rows by the probability or score of the class at place `k`, whose own rows are the positives.
  Ranking ranking(Index k) const {
    const Matrix<double>& values = has_probabilities() ? rows_.probabilities : rows_.class_scores;
    return {rows_.truth, values.col(k), confusion_.classes()[to_size(k)], rows_.weights};
  }

  /// Of the rare or else the greater of two classes; of more, of each row's most probable class. Nearly all of a rare
  /// class's probabilities would share the lowest of ten bins of equal width.
  Figure calibration() const {
    const std::optional<Index> rare = rare_class();
    std::vector<CalibrationBin> bins = rare ? Cutoffs(ranking(*rare)).equal_bins(10) : bins_of_equal_width();
    // The intervals go by how much the rows tell, whatever the unit of their weights.
    const double rows_per_unit = effective_rows(rows_.truth.size(), rows_.weights) / confusion_.total();
    for (CalibrationBin& bin : bins) bin.rows *= rows_per_unit;
    const std::string subject =
        two_classes() ? "class " + shortened(names_[to_size(rare.value_or(1))]) : "the most probable class";
    return calibration_plot(bins, {"Calibration of " + subject + (rare ? ", in bins of equal size" : "")});
  }

 private:
  bool two_classes() const { return confusion_.size() == 2; }

  std::vector<CalibrationBin> bins_of_equal_width() const {
    std::vector<int> came_true;
    std::vector<double> stated;
    for (Index row = 0; row < rows_.truth.size(); ++row) {
      const double* first = rows_.probabilities.data() + row * confusion_.size();
      const double* chosen = two_classes() ? first + 1 : std::max_element(first, first + confusion_.size());
      came_true.push_back(rows_.truth[row] == confusion_.classes()[to_size(chosen - first)]);
      stated.push_back(*chosen);
    }
    return calibration_bins(came_true, stated, 1, rows_.weights);
  }

  /// With a rare class, a useful model may hardly ever predict it, so accuracy alone cannot dismiss it.
  std::string beyond_accuracy() const {
    constexpr double z = 1.96;
    const std::string area = roc_.empty() ? "" : with_decimals(mean_area(roc_).value(), 2);
    if (!roc_.empty() && mean_area(roc_).value() - z * chance_area_error() > 0.5) {
      return ", but the model ranks the rows clearly better than chance: its ROC area is " + area + " against 0.5.";
    }
    return ", and the model does not clearly beat chance at ranking the rows either, so it is not clearly better.";
  }

  /// The standard error of the ROC area if scores say nothing, sqrt((n + 1) / (12 n1 n0)) after Mann and Whitney. Its
  /// mean over the classes bounds that of their mean area.
  double chance_area_error() const {
    const double rows = effective_rows(rows_.truth.size(), rows_.weights);
    // At worst, a group tells no more than one row.
    const double units =
        rows_.groups.size() == 0 ? rows : to_double(std::ssize(distinct_labels(LabelsView(rows_.groups))));
    double sum = 0;
    for (const Index k : present_) {
      const double own = rows * confusion_.support(k) / confusion_.total();
      sum += std::sqrt((rows + 1) / (12 * own * (rows - own)));
    }
    return std::sqrt(std::max(1.0, rows / units)) * sum / to_double(std::ssize(present_));
  }

  static Measure mean_area(const std::vector<NamedCurve>& curves) {
    if (curves.empty()) return Measure::undefined("all rows are of one class");
    double sum = 0;
    for (const NamedCurve& named : curves) sum += named.curve.area;
    return sum / to_double(std::ssize(curves));
  }

  void trace_curves(const std::vector<Index>& columns) {
    roc_.resize(columns.size());
    parallel_for(std::ssize(columns), 0, [&](Index i) {
      const Index k = columns[to_size(i)];
      const Ranking ranked = ranking(k);
      roc_[to_size(i)] = {names_[to_size(k)], coarse_curve(ranked, CurveKind::roc)};
      if (two_classes()) precision_recall_ = {{names_[1], coarse_curve(ranked, CurveKind::precision_recall)}};
    });
  }

  const Predictions& rows_;
  ConfusionMatrix confusion_;
  Names names_;
  double log_loss_ = 0;
  std::vector<Index> present_;
  std::vector<NamedCurve> roc_;
  std::vector<NamedCurve> precision_recall_;
};

}  // namespace detail
}  // namespace hyperplane

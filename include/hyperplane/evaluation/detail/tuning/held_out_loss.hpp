// What a model's answers to held-out rows cost, by each criterion of a search.
#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include <hyperplane/evaluation/tuning.hpp>

namespace hyperplane::detail {

/// Of one hyperplane's answer, whose score is `margin` on the side where the row belongs.
inline double margin_loss(Loss loss, double margin) {
  if (loss == Loss::log) return -log_sigmoid(margin);
  const double shortfall = std::max(0.0, 1 - margin);
  return loss == Loss::hinge ? shortfall : shortfall * shortfall;
}

/// The side of each hyperplane on which a row of class `k` belongs: 1, -1, or 0 if it is no part of that fit.
inline void write_sides(const Model<double>& model, Index k, std::vector<double>& sides) {
  if (model.rule() == Rule::one_vs_rest) {
    std::fill(sides.begin(), sides.end(), -1);
    sides[to_size(k)] = 1;
  } else {
    for_each_pair(model.classes().size(), [&](Index plane, Index earlier, Index later) {
      sides[to_size(plane)] = (k == later) - (k == earlier);
    });
  }
}

class HeldOutLoss {
 public:
  /// The rows have the label `sets` unless that is null, and else the classes `y`.
  HeldOutLoss(Criterion criterion, const Options& options, const LabelsView& y, const LabelSets* sets)
      : counts_errors_(criterion == Criterion::error_rate), y_(y), sets_(sets) {
    if (criterion == Criterion::log_loss && options.effective_loss() != Loss::log) {
      fail(
          "the log-loss needs probabilities, and a support vector machine has only scores; tune it by "
          "Criterion::own_loss or Criterion::error_rate");
    }
  }

  /// The weighted sum over some `rows`, whose features are `x`. Their `weights` are not all 0.
  template <class X>
  double sum(const Model<double>& model, const X& x, std::span<const Index> rows, RowWeights weights) const {
    std::vector<int> truth;
    for (const Index row : rows) truth.push_back(y_[row]);
    if (sets_ || !(counts_errors_ || model.has_probabilities())) {
      return sum_over_hyperplanes(model, model.decision_function(x, 1), rows, weights);
    }
    return std::accumulate(weights.begin(), weights.end(), 0.0) *
           (counts_errors_ ? 1 - accuracy(truth, model.predict(x, 1), weights)
                           : log_loss(truth, model.predict_proba(x, 1), model.classes(), weights));
  }

 private:
  double sum_over_hyperplanes(const Model<double>& model, const Matrix<double>& scores, std::span<const Index> rows,
                              RowWeights weights) const {
    const ClassIndex classes(model.classes());
    std::vector<double> sides(to_size(scores.cols()));
    double sum = 0;
    for (Index i = 0; i < scores.rows(); ++i) {
      const Index row = rows[to_size(i)];
      if (weights[to_size(i)] == 0) continue;
      if (sets_) {
        std::fill(sides.begin(), sides.end(), -1);
        for (const int label : labels_of_row(*sets_, row)) sides[to_size(label)] = 1;
      } else {
        write_sides(model, classes.find(y_[row], row), sides);
      }
      for (Index plane = 0; plane < scores.cols(); ++plane) {
        const double side = sides[to_size(plane)];
        const double score = scores(i, plane);
        if (side != 0) {
          sum += weights[to_size(i)] *
                 (counts_errors_ ? (score > 0) != (side > 0) : margin_loss(model.loss(), side * score));
        }
      }
    }
    return sum;
  }

  bool counts_errors_;
  const LabelsView& y_;
  const LabelSets* sets_;
};

}  // namespace hyperplane::detail

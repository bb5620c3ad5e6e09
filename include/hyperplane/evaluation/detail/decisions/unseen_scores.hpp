// Rows' scores from models that have not seen them, and the calibration that they teach.
#pragma once

#include <algorithm>
#include <vector>

#include <hyperplane/evaluation/calibration.hpp>
#include <hyperplane/evaluation/detail/decisions/platt_scaling.hpp>
#include <hyperplane/evaluation/detail/tuning/folds.hpp>

namespace hyperplane::detail {

class UnseenScores {
 public:
  /// For models with the rule and the classes of `like`. `y` and `weights` must outlive it.
  UnseenScores(const Model<double>& like, const LabelsView& y, RowWeights weights)
      : rule_(like.rule()),
        classes_(like.classes()),
        y_(y),
        weights_(weights),
        rows_of_class_(to_size(classes_.size())) {
    if (rule_ == Rule::multi_label) fail("a multi-label model cannot be calibrated");
    checked_total_weight(weights, y.size());
    for (Index row = 0; row < y.size(); ++row) {
      if (weight_of(weights, row) > 0) rows_of_class_[to_size(classes_.find(y[row], row))].push_back(row);
    }
    for (std::size_t k = 0; k < rows_of_class_.size(); ++k) {
      if (rows_of_class_[k].empty()) {
        fail("no row has the label ", classes_.classes()[k], "; calibration needs rows of every class");
      }
    }
    scores_.setZero(y.size(), by_pairs() ? classes_.size() - 1 : classes_.size());
  }

  /// Scores some rows of `x`.
  void add(const Model<double>& model, const Design& x, const RowNumbers& rows) {
    if (model.classes().size() != classes_.size()) fail("a fold lacks a class, so its scores cannot be calibrated");
    for_each_block(x, rows, [&](Index first, const auto& block) {
      const Matrix<double> scores = model.decision_function(block, 1);
      for (Index i = 0; i < scores.rows(); ++i) {
        const Index row = rows[to_size(first + i)];
        const Index own = classes_.find(y_[row], row);
        for (Index k = 0; k < scores_.cols(); ++k) {
          scores_(row, k) = scores(i, by_pairs() ? plane_of_pair(own, k + (k >= own)) : k);
        }
      }
    });
  }

  /// Scores each row by the fit to the folds that it is not in.
  void add_out_of_fold(const AnyTrainer& trainer, const Design& x, const FoldOptions& options) {
    Folds(y_, weights_, options)
        .for_each(
            trainer, {&x}, [](int /*fold*/) { return true; },
            [&](Fold& fold) { add(fit_fold(fold, y_).model, x, fold.held_out); });
  }

  Calibration calibration() const {
    const Index planes = hyperplane_count(rule_, classes_.size());
    Calibration found{by_pairs() ? rule_ : Rule::softmax, Vector<double>(planes), Vector<double>(planes)};
    if (by_pairs()) {
      for_each_pair(classes_.size(), [&](Index plane, Index earlier, Index later) {
        const PlattScaling platt = scaling_of({earlier, later}, [&](Index row, Index own, Index k) {
          return k == 0 ? 0 : scores_(row, own == earlier ? later - 1 : earlier);
        });
        found.scales[plane] = platt.scale();
        found.offsets[plane] = platt.offset(1);
      });
      return found;
    }
    const PlattScaling platt =
        scaling_of(all_rows(planes), [&](Index row, Index /*own*/, Index k) { return scores_(row, k); });
    for (Index k = 0; k < planes; ++k) {
      found.scales[k] = platt.scale();
      found.offsets[k] = platt.offset(k);
    }
    return found;
  }

  /// Of the later of two classes, under a model's rule or a calibration.
  Vector<double> positive_probabilities(const std::optional<Calibration>& calibration) const {
    const Index planes = scores_.cols();
    Matrix<double> identity = Matrix<double>::Zero(planes, planes);
    for (Index plane = 0; plane < planes; ++plane) identity(plane, plane) = 1;
    const Model<double> as_given(rule_, std::move(identity), Vector<double>::Zero(planes),
                                 Labels::Map(classes_.classes().data(), 2));
    return (calibration ? calibration->folded_into(as_given) : as_given).predict_proba(scores_).col(1);
  }

 private:
  bool by_pairs() const { return rule_ == Rule::logistic || rule_ == Rule::one_vs_one; }

  Index plane_of_pair(Index a, Index b) const {
    const Index earlier = std::min(a, b);
    return earlier * (2 * classes_.size() - earlier - 1) / 2 + std::max(a, b) - earlier - 1;
  }

  /// Among the rows of some classes. `score(row, its class, k)` speaks for the k-th of them.
  template <class Score>
  PlattScaling scaling_of(const std::vector<Index>& classes, const Score& score) const {
    std::vector<Index> targets;
    for (Index k = 0; k < std::ssize(classes); ++k) {
      targets.insert(targets.end(), rows_of_class_[to_size(classes[to_size(k)])].size(), k);
    }
    Matrix<double> scores(std::ssize(targets), std::ssize(classes));
    std::vector<double> weights;
    for (const Index own : classes) {
      for (const Index row : rows_of_class_[to_size(own)]) {
        for (Index k = 0; k < scores.cols(); ++k) scores(std::ssize(weights), k) = score(row, own, k);
        weights.push_back(weight_of(weights_, row));
      }
    }
    return {std::move(scores), std::move(targets), std::move(weights)};
  }

  Rule rule_;
  ClassIndex classes_;
  const LabelsView& y_;
  RowWeights weights_;
  std::vector<RowNumbers> rows_of_class_;
  Matrix<double> scores_;  // of each hyperplane or, by pairs, of the row's class with each other class
};

}  // namespace hyperplane::detail

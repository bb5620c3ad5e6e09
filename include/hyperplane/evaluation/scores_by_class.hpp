// Precision, recall and F1, of each class or label and on average.
#pragma once

#include <vector>

#include <hyperplane/core/detail/class_index.hpp>
#include <hyperplane/core/vector_view.hpp>
#include <hyperplane/evaluation/measure.hpp>

namespace hyperplane {

/// How a metric of each class becomes one number. Classes that are neither true nor predicted of any row are left out.
enum class Average {
  macro,     ///< Every class counts alike.
  weighted,  ///< Every class counts by its rows.
  micro,     ///< The counts of all classes are pooled, which with one label a row gives the accuracy.
};

/// `k` is a place in `classes()`.
class ScoresByClass {
 public:
  const std::vector<int>& classes() const { return index_.classes(); }
  Index size() const { return index_.size(); }
  double total() const { return total_; }

  /// The weight of the rows that are of the class.
  double support(Index k) const { return totals(k).actual; }

  /// Of the rows predicted as the class, the share that are of it.
  Measure precision(Index k) const { return hits_over(totals(k).answered, k, "precision", "is predicted as"); }

  /// Of the rows of the class, the share that are predicted as it.
  Measure recall(Index k) const { return hits_over(support(k), k, "recall", "is of"); }

  /// The harmonic mean of precision and recall.
  Measure f1(Index k) const {
    return hits_over((support(k) + totals(k).answered) / 2, k, "F1", "is of or predicted as");
  }

  /// An average is undefined if one of its terms is.
  Measure precision(Average average) const { return mean(&ScoresByClass::precision, average, 1); }
  Measure recall(Average average) const { return mean(&ScoresByClass::recall, average, 0); }
  Measure f1(Average average) const { return mean(&ScoresByClass::f1, average, 0.5); }

 protected:
  /// The weight of the rows that are of a class, that are predicted as it, and that are both.
  struct Totals {
    double actual = 0;
    double answered = 0;
    double hits = 0;
  };

  ScoresByClass(const LabelsView& classes, double total)
      : index_(classes), total_(total), totals_(index_.classes().size()) {}

  const detail::ClassIndex& index() const { return index_; }
  Totals& tally(Index k) { return totals_[detail::to_size(k)]; }

 private:
  const Totals& totals(Index k) const {
    if (k < 0 || k >= size()) detail::fail("there is no class at place ", k, " among ", size(), "; see classes()");
    return totals_[detail::to_size(k)];
  }

  Measure hits_over(double rows, Index k, const char* metric, const char* relation) const {
    if (rows > 0) return totals(k).hits / rows;
    return Measure::undefined(
        detail::concat(metric, " is undefined, because no row ", relation, " class ", classes()[detail::to_size(k)]));
  }

  /// The metric divides the hits by a mix of the predicted and the true rows, with this share of the former.
  Measure mean(Measure (ScoresByClass::*metric)(Index) const, Average average, double share_answered) const {
    double sum = 0;
    double weights = 0;
    for (Index k = 0; k < size(); ++k) {
      const auto [actual, answered, hits] = totals(k);
      if (average == Average::micro) {
        sum += hits;
        weights += share_answered * answered + (1 - share_answered) * actual;
      } else if (const double weight = average == Average::macro ? actual + answered > 0 : actual; weight > 0) {
        Measure term = (this->*metric)(k);
        if (!term.defined()) return term;
        sum += weight * term.value();
        weights += weight;
      }
    }
    if (weights == 0) return Measure::undefined("the average is undefined, because no row has or gets a label");
    return sum / weights;
  }

  detail::ClassIndex index_;
  double total_;
  std::vector<Totals> totals_;
};

}  // namespace hyperplane

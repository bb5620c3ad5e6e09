// The confusion matrix, and the metrics that are read from it.
#pragma once

#include <string>
#include <vector>

#include <hyperplane/core/detail/class_index.hpp>
#include <hyperplane/core/vector_view.hpp>
#include <hyperplane/evaluation/detail/text.hpp>
#include <hyperplane/evaluation/scores_by_class.hpp>

namespace hyperplane {

/// The weight of the rows of each true class (down) and predicted class (across).
class ConfusionMatrix : public ScoresByClass {
 public:
  static constexpr Index max_classes = 20'000;

  /// Without `classes`, they are the labels that occur.
  ConfusionMatrix(const LabelsView& truth, const LabelsView& predicted, const LabelsView& classes = {},
                  const NumbersView& weights = {})
      : ScoresByClass(classes.empty() ? LabelsView(detail::labels_in(truth, predicted)) : classes,
                      detail::checked_total_weight(weights, truth.size())) {
    detail::check_one_for_each_label(truth, predicted.size(), "predictions");
    if (size() > max_classes) {
      detail::fail("a confusion matrix holds at most ", max_classes, " classes, not ", size(), "; check the labels");
    }
    counts_.setZero(size(), size());
    for (Index row = 0; row < truth.size(); ++row) {
      const double weight = detail::weight_of(weights, row);
      if (weight == 0) continue;
      const Index actual = index().find(truth[row], row);
      const Index answered = index().find(predicted[row], row);
      counts_(actual, answered) += weight;
      tally(actual).actual += weight;
      tally(answered).answered += weight;
      if (actual == answered) tally(actual).hits += weight;
    }
  }

  const Matrix<double>& counts() const { return counts_; }

  /// The mean recall of the classes that have rows.
  Measure balanced_accuracy() const {
    double sum = 0;
    double present = 0;
    for (Index k = 0; k < size(); ++k) {
      if (support(k) == 0) continue;
      sum += recall(k).value();
      ++present;
    }
    if (present < 2) return Measure::undefined("balanced accuracy is undefined, because all rows are of one class");
    return sum / present;
  }

 private:
  Matrix<double> counts_;
};

inline ConfusionMatrix confusion_matrix(const LabelsView& truth, const LabelsView& predicted,
                                        const LabelsView& classes = {}, const NumbersView& weights = {}) {
  return {truth, predicted, classes, weights};
}

namespace detail {

/// The name of each label: `class_names[label]`, or else its number.
inline Names names_of(const std::vector<int>& labels, const Names& class_names) {
  Names names;
  names.reserve(labels.size());
  for (const int label : labels) names.push_back(name_of(class_names, label));
  return names;
}

inline Cells class_cells(const ConfusionMatrix& confusion, const Names& class_names) {
  Cells cells{{"class", "precision", "recall", "F1", "rows"}};
  const auto add = [&](const std::string& name, auto which, double rows) {
    cells.push_back({name, measure_text(confusion.precision(which)), measure_text(confusion.recall(which)),
                     measure_text(confusion.f1(which)), count_text(rows)});
  };
  const Names names = names_of(confusion.classes(), class_names);
  for (Index k = 0; k < confusion.size(); ++k) add(names[to_size(k)], k, confusion.support(k));
  add("macro average", Average::macro, confusion.total());
  add("weighted average", Average::weighted, confusion.total());
  return cells;
}

}  // namespace detail

/// The counts as a table for a terminal. A label's name is `class_names[label]`, or else its number.
inline std::string to_text(const ConfusionMatrix& confusion, const Names& class_names = {}) {
  const Names names = detail::names_of(confusion.classes(), class_names);
  detail::Cells cells{names};
  cells.front().insert(cells.front().begin(), "true \\ predicted");
  for (Index actual = 0; actual < confusion.size(); ++actual) {
    Names& row = cells.emplace_back(1, names[detail::to_size(actual)]);
    for (Index k = 0; k < confusion.size(); ++k) row.push_back(detail::count_text(confusion.counts()(actual, k)));
  }
  return detail::aligned(cells);
}

/// The precision, recall, F1 and rows of each class, and their averages, as a table for a terminal.
inline std::string class_table(const ConfusionMatrix& confusion, const Names& class_names = {}) {
  return detail::aligned(detail::class_cells(confusion, class_names));
}

}  // namespace hyperplane

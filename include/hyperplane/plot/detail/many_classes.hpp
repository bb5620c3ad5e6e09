// What the report shows of more classes than colours can tell apart: the pairs that the model confuses, and how much
// more accurate it is if it answers only the rows that it is surest of.
#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include <hyperplane/model/rule.hpp>
#include <hyperplane/plot/detail/cutoffs.hpp>
#include <hyperplane/plot/scorecard.hpp>

namespace hyperplane::detail {

/// The pairs with the most errors in both directions together. The first of each is the one more often mistaken.
inline Cells confused_pair_cells(const ConfusionMatrix& confusion, const Names& class_names) {
  constexpr Index most_pairs = 12;
  const Matrix<double>& counts = confusion.counts();
  std::vector<std::pair<Index, Index>> pairs;
  std::vector<double> errors;
  for_each_pair(confusion.size(), [&](Index /*plane*/, Index a, Index b) {
    if (counts(a, b) + counts(b, a) == 0) return;
    pairs.push_back(counts(a, b) >= counts(b, a) ? std::pair(a, b) : std::pair(b, a));
    errors.push_back(counts(a, b) + counts(b, a));
  });
  const double all_errors = std::accumulate(errors.begin(), errors.end(), 0.0);
  const Names names = names_of(confusion.classes(), class_names);
  Cells cells{{"class", "mistaken for", "rows", "the other way", "share of all errors"}};
  for (const Index place : largest(errors, most_pairs)) {
    const auto [a, b] = pairs[to_size(place)];
    cells.push_back({names[to_size(a)], names[to_size(b)], count_text(counts(a, b)), count_text(counts(b, a)),
                     percent(errors[to_size(place)] / all_errors)});
  }
  return cells;
}

/// The right answers are the positives. They are ranked by the probability of the predicted class or, without
/// probabilities, by its score's lead over the next.
inline Cutoffs answers_by_confidence(const Predictions& rows, const std::vector<int>& classes) {
  const ClassIndex index(classes);
  std::vector<int> right;
  std::vector<double> confidences;
  for (Index row = 0; row < rows.truth.size(); ++row) {
    const Index answer = index.find(rows.predicted[row], row);
    double next = std::numeric_limits<double>::lowest();
    for (Index k = 0; k < rows.class_scores.cols(); ++k) {
      if (k != answer) next = std::max(next, rows.class_scores(row, k));
    }
    right.push_back(rows.truth[row] == rows.predicted[row]);
    confidences.push_back(rows.class_scores.size() == 0 ? rows.probabilities(row, answer)
                                                        : rows.class_scores(row, answer) - next);
  }
  return Cutoffs(Ranking(right, confidences, 1, rows.weights));
}

inline Cells coverage_cells(const Cutoffs& answers) {
  Cells cells{{"probability at least", "rows answered", "accuracy on those"}};
  for (const double least : {0.0, 0.3, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99}) {
    const Tally answered = answers.at_least(least);
    if (answered.total() == 0) break;
    cells.push_back({with_digits(least, 2), percent(answered.total() / answers.all().total()),
                     percent(answered.positives / answered.total())});
  }
  return cells;
}

inline Figure coverage_figure(const Cutoffs& answers) {
  constexpr double least_coverage = 0.05;  // The accuracy of fewer rows is mostly noise, and would set the scale.
  std::vector<double> coverages;
  std::vector<double> accuracies;
  for (const Cutoffs::Step& step : answers.steps()) {
    const double coverage = step.at_least.total() / answers.all().total();
    if (coverage < least_coverage) continue;
    coverages.push_back(coverage);
    accuracies.push_back(step.at_least.positives / step.at_least.total());
  }
  const double lowest = std::min(0.99, *std::min_element(accuracies.begin(), accuracies.end()));
  Canvas canvas;
  const Panel panel(canvas, usual_place, share_axis("coverage: the share of rows answered"),
                    {"accuracy on those rows", {lowest, 1.0}});
  draw_dotted_line(canvas, panel, paired(coverages, accuracies));
  return canvas.finish("Accuracy against coverage", {"The model answers the rows that it is surest of first."});
}

}  // namespace hyperplane::detail

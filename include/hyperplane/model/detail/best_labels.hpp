// Several labels for each sample: its best few, or all that pass a threshold. Neither holds samples by classes.
#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include <hyperplane/core/label_sets.hpp>
#include <hyperplane/model/detail/probabilities.hpp>

namespace hyperplane::detail {

/// One score for each class of sample `i` in a scored tile, the higher the better.
template <Real T>
void write_class_scores(Rule rule, Strided<T> scores, Index i, Index classes, T* out) {
  if (scores.rows < classes) {
    out[0] = -scores(0, i);
    out[1] = scores(0, i);
  } else if (rule == Rule::one_vs_one) {
    const Votes votes(classes, [&](Index plane) { return scores(plane, i); });
    for (Index k = 0; k < classes; ++k) out[k] = static_cast<T>(votes.merit(k));
  } else {
    for (Index k = 0; k < classes; ++k) out[k] = scores(k, i);
  }
}

/// Fills a row of `labels` and `values` for each sample of a scored tile, which it overwrites. Scores break ties
/// between probabilities, which round to 0 and 1 long before the scores stop differing.
template <Real T>
void write_top_labels(Rule rule, bool by_probability, const Labels& classes, Strided<T> scores, Strided<int> labels,
                      Strided<T> values) {
  const Index count = classes.size();
  Buffer<T> buffer;
  const auto merits = row_major(buffer.reserve(2 * scores.cols * count), scores.cols, count);
  const auto ranked = by_probability ? merits.middle_rows(scores.cols, scores.cols) : merits;
  for (Index i = 0; i < scores.cols; ++i) write_class_scores(rule, scores, i, count, merits.at(i));
  if (by_probability) to_probabilities(rule, scores, ranked);
  std::vector<int> order(to_size(count));
  for (Index i = 0; i < scores.cols; ++i) {
    std::iota(order.begin(), order.end(), 0);
    std::partial_sort(order.begin(), order.begin() + labels.cols, order.end(), [&](int a, int b) {
      if (ranked(i, a) != ranked(i, b)) return ranked(i, a) > ranked(i, b);
      return merits(i, a) != merits(i, b) ? merits(i, a) > merits(i, b) : a < b;
    });
    for (Index place = 0; place < labels.cols; ++place) {
      labels(i, place) = classes[order[to_size(place)]];
      values(i, place) = ranked(i, order[to_size(place)]);
    }
  }
}

/// A 1 wherever a sample's score exceeds `cutoff`.
template <Real T, class View>
LabelSets labels_above(double cutoff, const Scorer<T>& scorer, const View& x, int threads) {
  std::vector<std::vector<int>> found(to_size(x.rows));
  scorer.for_each_scored_tile(x, threads, [&](Index first, Strided<T> scores) {
    for (Index k = 0; k < scores.rows; ++k) {
      for (Index i = 0; i < scores.cols; ++i) {
        if (scores(k, i) > cutoff) found[to_size(first + i)].push_back(static_cast<int>(k));
      }
    }
  });
  return label_sets_of(x.rows, scorer.planes(), [&](Index row) { return std::span(found[to_size(row)]); });
}

}  // namespace hyperplane::detail

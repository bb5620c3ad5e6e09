// From scores to class probabilities, under each rule.
#pragma once

#include <utility>

#include <hyperplane/math/sigmoid.hpp>
#include <hyperplane/math/softmax.hpp>
#include <hyperplane/model/detail/coupling.hpp>
#include <hyperplane/model/detail/scorer.hpp>
#include <hyperplane/model/rule.hpp>

namespace hyperplane::detail {

/// One-vs-rest normalises its sigmoids, as the softmax of their logarithms, which cannot underflow.
template <Real T>
void to_log_odds(Rule rule, T* scores, Index count) {
  if (rule == Rule::one_vs_rest) sigmoid_span<Scale::logarithmic>(scores, scores, count);
}

/// `scores` is a scored tile, which this overwrites; `out` gets a row for each of its samples.
template <Real T>
void to_probabilities(Rule rule, Strided<T> scores, Strided<T> out) {
  if (rule == Rule::one_vs_one && scores.rows > 1) return couple_pairs(scores.read_only(), out);
  if (rule == Rule::multi_label) {
    sigmoid_span<Scale::linear>(scores.data, scores.data, scores.rows * scores.row_step);
  } else {
    if (scores.rows == 1) {  // a softmax whose first class scores 0
      scores.rows = 2;
      for (Index i = 0; i < scores.row_step; ++i) scores(1, i) = std::exchange(scores(0, i), 0);
    }
    to_log_odds(rule, scores.data, scores.rows * scores.row_step);
    normalize_columns<Normalized::probabilities>(scores);
  }
  copy(scores.transposed().read_only(), out);
}

/// Fills `out` with a row for each sample.
template <Real T, class View>
void write_probabilities(Rule rule, const Scorer<T>& scorer, const View& x, Strided<T> out, int threads) {
  if (rule == Rule::one_vs_one || scorer.planes() <= Scorer<T>::stack_planes) {
    scorer.for_each_scored_tile(x, threads, [&](Index first, Strided<T> scores) {
      to_probabilities(rule, scores, out.middle_rows(first, scores.cols));
    });
  } else {
    scorer.for_each_tile(x, threads, [&](Index first, Index count) {
      const Strided<T> rows = out.middle_rows(first, count);
      scorer.write_scores(x, first, rows);
      const Strided<T> runs = rows.col_step == 1 ? rows : rows.transposed();
      const Index run = runs.col_step == 1 ? runs.cols : 1;
      for (Index i = 0; i < runs.rows; ++i) {
        for (Index j = 0; j < runs.cols; j += run) {
          if (rule == Rule::multi_label) sigmoid_span<Scale::linear>(runs.at(i, j), runs.at(i, j), run);
          to_log_odds(rule, runs.at(i, j), run);
        }
      }
      if (rule != Rule::multi_label) normalize_rows<Normalized::probabilities>(rows.read_only(), rows);
    });
  }
}

}  // namespace hyperplane::detail

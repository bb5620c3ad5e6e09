// Metrics that are a mean over rows, with optional row weights.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

#include <hyperplane/core/detail/class_index.hpp>
#include <hyperplane/core/detail/compiled.hpp>
#include <hyperplane/core/detail/parallel.hpp>
#include <hyperplane/core/vector_view.hpp>
#include <hyperplane/evaluation/measure.hpp>

namespace hyperplane {
namespace detail {

/// Rows of weight 0 are not read. Each value takes about so many nanoseconds.
template <class Value>
double weighted_mean(Index rows, RowWeights weights, double nanoseconds, const Value& value_of_row) {
  const double total = checked_total_weight(weights, rows);
  const auto sum_over = [&](Range range) {
    double sum = 0;
    for (Index row = range.begin; row < range.end; ++row) {
      if (const double weight = weight_of(weights, row); weight > 0) sum += weight * value_of_row(row);
    }
    return sum;
  };
  return parallel_sum(rows, nanoseconds * to_double(rows), 0, sum_over) / total;
}

/// Kish's (sum of w)^2 / sum of w^2: how many rows of equal weight would tell as much.
inline double effective_rows(Index rows, RowWeights weights) {
  const double total = checked_total_weight(weights, rows);
  const auto part_of_total = [&](Index row) { return weight_of(weights, row) / total; };
  return weights.empty() ? total : 1 / weighted_mean(rows, weights, 1, part_of_total);
}

/// Wilson's interval, which unlike share +- z * error stays honest near 0 and 1 and with few rows.
inline Interval share_interval(double share, double rows, double z) {
  const double pull = z * z / rows;
  const double middle = (share + pull / 2) / (1 + pull);
  const double reach = std::sqrt(pull * share * (1 - share) + pull * pull / 4) / (1 + pull);
  return {std::max(0.0, middle - reach), std::min(1.0, middle + reach)};
}

inline void check_probability(double probability, Index row) {
  constexpr double rounding = 1e-6;
  if (!is_finite(probability) || probability < 0 || probability > 1 + rounding) {
    fail("row ", row, " has ", probability, " for a probability; pass what predict_proba gives");
  }
}

template <class Row>
void check_distribution(const Row& probabilities, Index row) {
  double sum = 0;
  for (Index k = 0; k < probabilities.size(); ++k) {
    check_probability(probabilities(k), row);
    sum += probabilities(k);
  }
  constexpr double rounding = 0.01;
  if (std::abs(sum - 1) > rounding) {
    fail("the probabilities of row ", row, " sum to ", sum, "; pass one column for each class, as predict_proba does");
  }
}

/// The mean of `value(a row's probabilities, the column of its true class)`.
template <Dense Probabilities, class Value>
double mean_over_distributions(const LabelsView& truth, const Probabilities& probabilities, const LabelsView& classes,
                               const NumbersView& weights, const Value& value) {
  check_one_for_each_label(truth, probabilities.rows(), "rows of probabilities");
  const ClassIndex index(classes.empty() ? LabelsView(distinct_labels(truth)) : classes);
  if (!truth.empty() && index.size() != probabilities.cols()) {
    fail("there are ", index.size(), " classes but ", probabilities.cols(),
         " columns of probabilities; pass model.classes() to say which class each column holds");
  }
  const auto& evaluated = probabilities.eval();
  return weighted_mean(truth.size(), weights, 3 + to_double(index.size()), [&](Index row) {
    check_distribution(evaluated.row(row), row);
    return value(evaluated.row(row), index.find(truth[row], row));
  });
}

}  // namespace detail

/// The share of rows whose predicted label is the true one.
HYPERPLANE_COMPILED double accuracy(const LabelsView& truth, const LabelsView& predicted,
                                    const NumbersView& weights = {});

/// Where the accuracy on new rows lies, by Wilson's interval. Uneven weights count as fewer rows (Kish's formula), so
/// their scale does not matter.
HYPERPLANE_COMPILED Interval accuracy_interval(const LabelsView& truth, const LabelsView& predicted,
                                               const NumbersView& weights = {}, double confidence = 0.95);

/// The same for rows that come in groups, such as one patient's, and so tell less than as many strangers would. They
/// count as the rows that would give the variance between the groups (Kish's design effect). `groups` may be empty.
HYPERPLANE_COMPILED Interval grouped_accuracy_interval(const LabelsView& truth, const LabelsView& predicted,
                                                       const LabelsView& groups, double confidence = 0.95,
                                                       const NumbersView& weights = {});

/// The accuracy of always answering the most common class of these rows.
HYPERPLANE_COMPILED double majority_baseline(const LabelsView& truth, const NumbersView& weights = {});

/// The mean of -log(probability of the true class). A probability counts as at least 2^-52, so the mean is finite.
/// `classes` is `model.classes()`, the label of each column; it may be left out if every class occurs in `truth`.
template <Dense Probabilities>
double log_loss(const LabelsView& truth, const Probabilities& probabilities, const LabelsView& classes = {},
                const NumbersView& weights = {}) {
  return detail::mean_over_distributions(truth, probabilities, classes, weights, [](const auto& row, Index right) {
    return -std::log(std::clamp<double>(row(right), std::numeric_limits<double>::epsilon(), 1));
  });
}

/// The mean squared distance from the probabilities to the truth: from 0 to 2, or by custom 0 to 1 for two classes.
template <Dense Probabilities>
double brier_score(const LabelsView& truth, const Probabilities& probabilities, const LabelsView& classes = {},
                   const NumbersView& weights = {}) {
  return detail::mean_over_distributions(truth, probabilities, classes, weights, [](const auto& row, Index right) {
    double squares = 0;
    for (Index k = 0; k < row.size(); ++k) {
      const double miss = row(k) - (k == right ? 1.0 : 0.0);
      squares += miss * miss;
    }
    return row.size() == 2 ? squares / 2 : squares;
  });
}

/// The share of rows whose true class is among the `k` most probable. As in `argmax`, the first of equals wins.
template <Dense Probabilities>
double top_k_accuracy(const LabelsView& truth, const Probabilities& probabilities, Index k,
                      const LabelsView& classes = {}, const NumbersView& weights = {}) {
  if (k < 1) detail::fail("top_k_accuracy: k is ", k, "; make it at least 1");
  return detail::mean_over_distributions(truth, probabilities, classes, weights, [k](const auto& row, Index right) {
    Index ahead = 0;
    for (Index other = 0; other < row.size(); ++other) {
      ahead += other < right ? row(other) >= row(right) : row(other) > row(right);
    }
    return ahead < k;
  });
}

}  // namespace hyperplane

#ifndef HYPERPLANE_SEPARATE_COMPILATION
#include <hyperplane/evaluation/detail/metrics_impl.hpp>
#endif

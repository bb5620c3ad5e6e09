// Row weights, and the checks that labels and weights belong to the same rows. No weights means that each row counts
// once.
#pragma once

#include <cmath>
#include <numeric>
#include <span>
#include <vector>

#include <hyperplane/core/detail/finite.hpp>
#include <hyperplane/core/types.hpp>

namespace hyperplane::detail {

using RowWeights = std::span<const double>;

inline double weight_of(RowWeights weights, Index row) { return weights.empty() ? 1 : weights[to_size(row)]; }
inline bool is_weight(double value) { return is_finite(value) && value >= 0; }

/// A weight is how often its row was seen. But where weights average below 1, they cannot be counts, so rules that ask
/// for some number of rows take them times this factor.
inline double rows_per_weight(Index rows, double weight) {
  return weight > 0 && weight < to_double(rows) ? to_double(rows) / weight : 1;
}

inline bool are_counts(RowWeights weights) {
  for (const double weight : weights) {
    if (weight != std::floor(weight)) return false;
  }
  return true;
}

/// The weights of some of the rows.
inline std::vector<double> weights_of(RowWeights weights, std::span<const Index> rows) {
  std::vector<double> taken(weights.empty() ? 0 : rows.size());
  for (std::size_t i = 0; i < taken.size(); ++i) taken[i] = weights[to_size(rows[i])];
  return taken;
}

inline void check_row_count(const char* name, std::size_t size, Index rows) {
  if (size != to_size(rows)) fail("there are ", rows, " rows, but ", name, " has ", size, "; each row needs one entry");
}

constexpr const char* transposed_hint = "; x may be transposed: each sample must be a row, so try x.transpose()";

/// Names the likely cause where the labels match the columns and not the rows.
inline void check_not_transposed(Index rows, Index cols, Index labels) {
  if (labels != rows && labels == cols) fail("there are ", rows, " rows, but y has ", labels, transposed_hint);
}

inline void check_row_weights(RowWeights weights, Index rows) {
  if (!weights.empty()) check_row_count("row_weights", weights.size(), rows);
  for (std::size_t row = 0; row < weights.size(); ++row) {
    if (!is_weight(weights[row]) || weights[row] > 1e100) {
      fail("the weight of row ", row, " is ", weights[row], "; it must be from 0 to 1e100");
    }
  }
}

/// The sum of the weights of so many rows, once they are known to make sense.
inline double checked_total_weight(RowWeights weights, Index rows) {
  if (rows == 0) fail("there are no rows; give at least one");
  check_row_weights(weights, rows);
  const double total = weights.empty() ? to_double(rows) : std::accumulate(weights.begin(), weights.end(), 0.0);
  if (total == 0) fail("all rows have weight 0; give at least one more than that");
  return total;
}

inline void check_one_for_each_label(std::span<const int> truth, Index count, const char* things) {
  if (std::ssize(truth) != count) {
    fail("there are ", truth.size(), " true labels but ", count, " ", things, "; give both for the same rows");
  }
}

}  // namespace hyperplane::detail

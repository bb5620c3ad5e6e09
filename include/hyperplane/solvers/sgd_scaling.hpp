// The step size of each column, which lets SGD work on unscaled data. It follows from running sums, so rows may
// arrive in batches.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <hyperplane/math/standardizer.hpp>
#include <hyperplane/solvers/problem.hpp>

namespace hyperplane::detail {

/// SGD takes plain steps on the columns (x - centre) * scale, so a column's rate is the square of its scale.
struct Scaling {
  std::vector<Shift> shifts{};
  /// Empty if all are 1.
  std::vector<double> scales{};
  double intercept_rate = 1;
};

/// Weighted sums over each column's non-zeros. Zeros add nothing, so dense and sparse rows give the same bits.
struct ColumnTally {
  struct Column {
    /// The first non-zero. Distances are taken from it, so a column far from 0 loses no digits.
    double origin = 0;
    double weight = 0;
    double distances = 0;
    double squares = 0;
  };

  std::vector<Column> columns;
  double rows = 0;
  double weight = 0;
  double non_zeros = 0;

  explicit ColumnTally(Index cols) : columns(to_size(cols)) {}

  void add(const Problem& problem) {
    TileBuffer buffer;
    Index entries = 0;
    problem.design.for_each_tile({0, problem.rows()}, 1, buffer, [&](Index first, const Tile& tile) {
      for (Index i = 0; i < tile.rows(); ++i) {
        const double row_weight = problem.row_weight(first + i);
        weight += row_weight;
        tile.for_each_in_row(i, [&](Index col, double value) {
          Column& column = columns[to_size(col)];
          if (column.weight == 0) column.origin = value;
          const bool counts = magnitude_bits(value) != 0;
          const double share = row_weight * counts;
          const double distance = value - column.origin;
          entries += counts;
          column.weight += share;
          column.distances += share * distance;
          column.squares += share * distance * distance;
        });
      }
    });
    rows += to_double(problem.rows());
    non_zeros += to_double(entries);
  }

  /// How many rows hold as many non-zeros as a few sweeps over all weights touch.
  double rows_worth_a_sweep() const {
    return std::max(32.0, 4 * to_double(std::ssize(columns)) * rows / (non_zeros + 1));
  }
};

/// Rates for `visits` steps on each tallied row, in which the L2 penalty adds up to `total_l2`. As in AdaGrad, a
/// column's rate is 1 / (its typical square * the root of its count of steps); it is also kept low enough for the
/// penalty to forget a weight only a few times over.
inline Scaling choose_scaling(const ColumnTally& tally, double visits, double total_l2, bool intercept) {
  const double boldness = 8;
  const double forgettings = 8;
  const double unit = tally.weight / tally.rows;
  Scaling scaling{.intercept_rate = boldness / std::sqrt(visits * tally.rows)};
  for (const auto& [origin, weight, distances, squares] : tally.columns) {
    const auto col = static_cast<int>(scaling.scales.size());
    double stiffness = 0;
    if (weight > 0) {
      const double mean = origin + distances / weight;
      const double scatter = std::max(0.0, squares - distances * distances / weight);
      const double zero_share = std::max(0.0, 1 - weight / tally.weight);
      const double variance = scatter / tally.weight + mean * mean * (1 - zero_share) * zero_share;
      const double centre = mean * (1 - zero_share);
      // A mean beyond the spread needs a column that is mostly non-zero, so centring keeps sparse rows sparse.
      const bool centred = intercept && centre * centre > variance;
      if (centred) scaling.shifts.push_back({col, centre});
      const double square = centred ? variance : scatter / weight + mean * mean;
      stiffness = square * std::sqrt(visits * std::max(1.0, (centred ? tally.weight : weight) / unit)) / boldness;
      if (!is_finite(stiffness) || !is_finite(squares)) {
        fail("column ", col, " of x holds numbers too large to square; divide the column by a constant");
      }
    }
    scaling.scales.push_back(1 / std::sqrt((stiffness > 1e-280 ? stiffness : 1) + total_l2 / forgettings));
  }
  return scaling;
}

}  // namespace hyperplane::detail

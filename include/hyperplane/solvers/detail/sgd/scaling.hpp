// The step size of each column, which lets SGD work on unscaled data. It follows from running sums, so rows may
// arrive in batches.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <hyperplane/math/detail/design/standardizer.hpp>
#include <hyperplane/solvers/detail/problem.hpp>
#include <hyperplane/solvers/settings.hpp>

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

  /// With no columns, it only counts rows.
  explicit ColumnTally(Index cols = 0) : columns(to_size(cols)) {}

  void add(const Problem& problem) {
    rows += to_double(problem.rows());
    weight += problem.class_weights().sum();
    if (columns.empty()) return;
    TileBuffer buffer;
    Index entries = 0;
    problem.design.for_each_tile({0, problem.rows()}, 1, buffer, [&](Index first, const Tile& tile) {
      for (Index i = 0; i < tile.rows(); ++i) {
        const double row_weight = problem.row_weight(first + i);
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
    non_zeros += to_double(entries);
  }

  double mean_weight() const { return weight / rows; }

  /// How many rows hold as many non-zeros as a few sweeps over all weights touch.
  double rows_worth_a_sweep() const {
    return std::max(32.0, 4 * to_double(std::ssize(columns)) * rows / (non_zeros + 1));
  }
};

/// The textbook rule needs no tally, unless it has an L1 penalty to settle.
inline bool needs_tally(const Sgd& solver, const ElasticNet& penalty) {
  return !solver.learning_rate || !penalty.smooth();
}

/// Rates for so many `epochs` over the tallied rows. As in AdaGrad, a column's rate is inverse to its typical square
/// and to the root of its count of steps. It is also so low that the penalties, paid `penalty_epochs` times, erase a
/// weight only a few times over.
inline Scaling choose_scaling(const Problem& problem, const ColumnTally& tally, double epochs, double penalty_epochs) {
  const double boldness = 48 / problem.sharpness();
  constexpr double erasures = 8;
  const double unit = tally.mean_weight();
  Scaling scaling{.intercept_rate = boldness / std::sqrt(epochs * tally.rows)};
  for (const auto& [origin, weight, distances, squares] : tally.columns) {
    const auto col = static_cast<int>(scaling.scales.size());
    const double offset = weight > 0 ? distances / weight : 0;
    const double level = origin + offset;  // the mean of the non-zeros
    const double spread = weight > 0 ? std::max(0.0, squares / weight - offset * offset) : 0;
    const double density = std::min(1.0, weight / tally.weight);
    const double mean = density * level;
    const double variance = density * (spread + (1 - density) * level * level);
    if (!is_finite(squares) || !is_finite(variance)) reject_column(*problem.source, col);
    // A mean beyond the spread needs a column that is mostly non-zero, so centring keeps sparse rows sparse.
    const bool centred = problem.intercept && mean * mean > variance;
    if (centred) scaling.shifts.push_back({col, mean});
    const double square = centred ? variance : spread + level * level;
    const double steps = epochs * std::max(1.0, (centred ? tally.weight : weight) / unit);
    const double penalties =
        penalty_epochs * (problem.penalty.curvature() + problem.penalty.threshold() * std::sqrt(square)) / unit;
    scaling.scales.push_back(
        1 / std::sqrt((square > 1e-280 ? square * std::sqrt(steps) / boldness : 1) + penalties / erasures));
  }
  return scaling;
}

}  // namespace hyperplane::detail

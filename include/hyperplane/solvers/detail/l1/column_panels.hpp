// Some rows of a working set's columns, stored for products with the Hessian, whose share from a row is
//   weight * (diag(p) - p p') times x x'
// Most of a row's classes have little probability. So p is resampled to a few classes (Fearnhead and Clifford, 2003):
// the likely ones keep theirs, and the rest is dealt out in equal shares, by lot. Each hyperplane then has a panel of
// just the rows that it has kept.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <vector>

#include <hyperplane/core/random.hpp>
#include <hyperplane/solvers/detail/l1/working_set.hpp>

namespace hyperplane::detail {

/// One hyperplane's rows, and the cells of its unknowns' columns in them.
class ColumnPanel {
 public:
  using Place = std::uint16_t;
  static constexpr Index most_rows = 1 << 15;

  struct Row {
    /// Among the rows of the part.
    int number;
    /// The row's weight times p, or for a single hyperplane, times its curvature.
    double weight;
    /// 0 for a single hyperplane.
    double probability;
  };
  std::vector<Row> rows;

  /// `unknown_of` maps the tile's columns, and then the intercept, to 0 .. count - 1, or to `count` for none. Cells are
  /// kept in `float` unless they are to be `precise`.
  void fill(const Tile& tile, const std::vector<int>& unknown_of, Index count, bool precise) {
    starts_.assign(to_size(count + 3), 0);
    for_each_cell(tile, unknown_of, [starts = starts_.data() + 2](Index, int unknown, double) { ++starts[unknown]; });
    starts_.back() = 0;
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    precise_ = precise;
    Place* places = places_.reserve(starts_.back() + 1);
    const auto write = [&]<class Cell>(Cell* cells) {
      // Cells of other columns all go to one spare place, since a branch here cannot be predicted.
      for_each_cell(tile, unknown_of, [=, cursors = starts_.data() + 1](Index row, int unknown, double value) {
        places[cursors[unknown]] = static_cast<Place>(row);
        cells[cursors[unknown]] = static_cast<Cell>(value);
        cursors[unknown] += unknown < count;
      });
    };
    precise ? write(cells_.reserve(starts_.back() + 1)) : write(rough_cells_.reserve(starts_.back() + 1));
  }

  Index entries() const { return starts_.back(); }
  Index entries(Index unknown) const { return starts_[to_size(unknown + 1)] - starts_[to_size(unknown)]; }

  /// The sum over an unknown's column of term(row, cell).
  template <class Term>
  double sum(Index unknown, const Term& term) const {
    double even = 0;
    double odd = 0;
    with_column(unknown, [&](const Place* places, const auto* cells, Index count) {
      const auto at = [&](Index i) { return term(places[i], double{cells[i]}); };
      Index i = 0;
      for (; i + 3 < count; i += 4) {
        even += at(i) + at(i + 2);
        odd += at(i + 1) + at(i + 3);
      }
      for (; i < count; ++i) even += at(i);
    });
    return even + odd;
  }

  template <class Visit>
  void for_each(Index unknown, const Visit& visit) const {
    with_column(unknown, [&](const Place* places, const auto* cells, Index count) {
      const auto at = [&](Index i) { visit(places[i], double{cells[i]}); };
      Index i = 0;
      for (; i + 3 < count; i += 4) at(i), at(i + 1), at(i + 2), at(i + 3);
      for (; i < count; ++i) at(i);
    });
  }

  double dot(Index unknown, const double* per_row) const {
    return sum(unknown, [=](Place row, double cell) { return cell * per_row[row]; });
  }

  /// Sets each row's score under the hyperplane's `moves`.
  void score(const double* moves, double* scores) const {
    std::fill_n(scores, rows.size(), 0.0);
    for (Index unknown = 0; unknown + 3 < std::ssize(starts_); ++unknown) {
      const double move = moves[unknown];
      if (move != 0) for_each(unknown, [=](Place row, double cell) { scores[row] += move * cell; });
    }
  }

 private:
  template <class Use>
  void with_column(Index unknown, const Use& use) const {
    const Index first = starts_[to_size(unknown)];
    const Place* places = places_.data() + first;
    precise_ ? use(places, cells_.data() + first, entries(unknown))
             : use(places, rough_cells_.data() + first, entries(unknown));
  }

  template <class Visit>
  void for_each_cell(const Tile& tile, const std::vector<int>& unknown_of, const Visit& visit) const {
    const int* unknowns = unknown_of.data();
    for (Index i = 0; i < std::ssize(rows); ++i) {
      tile.for_each_in_row(rows[to_size(i)].number, [&](Index col, double value) { visit(i, unknowns[col], value); });
      visit(i, unknown_of.back(), 1.0);
    }
  }

  std::vector<Index> starts_;
  Buffer<Place> places_;
  Buffer<double> cells_;
  Buffer<float> rough_cells_;
  bool precise_ = false;
};

/// Gives each class's panel its rows. A class keeps a probability of at least `least`, less in a row that sticks out.
inline void resample_classes(const Context& context, Range rows, double least, Random random,
                             std::vector<ColumnPanel>& panels) {
  const Problem& problem = context.problem;
  for (ColumnPanel& panel : panels) panel.rows.clear();
  std::vector<double> p(panels.size());
  for (Index row = rows.begin; row < rows.end; ++row) {
    const double leverage = context.statistics.leverages[to_size(row)] / (4 * to_double(problem.cols() + 1));
    const double cutoff = least / std::max(1.0, leverage);
    const auto keep = [&](std::size_t k, double probability) {
      panels[k].rows.push_back(
          {static_cast<int>(row - rows.begin), problem.row_weight(row) * probability, probability});
    };
    context.curvature.write_probabilities(row, p.data());
    const auto own = to_size(problem.target(row));
    keep(own, std::exchange(p[own], 0));
    double rest = 0;
    for (std::size_t k = 0; k < p.size(); ++k) {
      if (p[k] > cutoff) keep(k, std::exchange(p[k], 0));
      rest += p[k];
    }
    if (rest == 0) continue;
    const double share = rest / std::ceil(rest / cutoff);
    double until_next = share * (1 - random.uniform());
    for (std::size_t k = 0; k < p.size(); ++k) {
      double won = 0;
      for (until_next -= p[k]; until_next < 0; until_next += share) won += share;
      if (won > 0) keep(k, won);
    }
  }
}

}  // namespace hyperplane::detail

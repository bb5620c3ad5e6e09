// Some rows of a working set's columns, stored column by column.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include <hyperplane/math/detail/design/tile.hpp>

namespace hyperplane::detail {

class ColumnPanel {
 public:
  using Place = std::uint16_t;
  static constexpr Index most_rows = 1 << 15;

  /// Takes the tile's rows in the given order. It has `cols` columns, and the intercept follows them. Cells are kept in
  /// `float` unless they are to be `precise`.
  void fill(const Tile& tile, std::span<const int> order, Index cols, bool intercept, bool precise) {
    const auto for_each_cell = [&](const auto& visit) {
      for (Index i = 0; i < std::ssize(order); ++i) {
        tile.for_each_in_row(order[to_size(i)], [&](Index col, double value) { visit(i, col, value); });
        if (intercept) visit(i, cols, 1.0);
      }
    };
    starts_.assign(to_size(cols + 3), 0);
    for_each_cell([starts = starts_.data() + 2](Index, Index col, double) { ++starts[col]; });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    precise_ = precise;
    Place* places = places_.reserve(entries());
    const auto write = [&]<class Cell>(Cell* cells) {
      for_each_cell([=, cursors = starts_.data() + 1](Index row, Index col, double value) {
        places[cursors[col]] = static_cast<Place>(row);
        cells[cursors[col]++] = static_cast<Cell>(value);
      });
    };
    precise ? write(cells_.reserve(entries())) : write(rough_cells_.reserve(entries()));
  }

  Index entries() const { return starts_.back(); }
  Index entries(Index col) const { return starts_[to_size(col + 1)] - starts_[to_size(col)]; }

  /// A column's first row from `row` on, or -1.
  Index first_row_from(Index col, Index row) const {
    const Place* end = places_.data() + starts_[to_size(col + 1)];
    const Place* found = std::lower_bound(end - entries(col), end, row);
    return found == end ? -1 : *found;
  }

  /// The sum over a column of term(row, cell).
  template <class Term>
  double sum(Index col, const Term& term) const {
    double even = 0;
    double odd = 0;
    with_column(col, [&](const Place* places, const auto* cells, Index count) {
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
  void for_each(Index col, const Visit& visit) const {
    with_column(col, [&](const Place* places, const auto* cells, Index count) {
      const auto at = [&](Index i) { visit(places[i], double{cells[i]}); };
      Index i = 0;
      for (; i + 3 < count; i += 4) at(i), at(i + 1), at(i + 2), at(i + 3);
      for (; i < count; ++i) at(i);
    });
  }

  double dot(Index col, const double* per_row) const {
    return sum(col, [=](Place row, double cell) { return cell * per_row[row]; });
  }

  /// The same with the squares of its cells.
  double square(Index col, const double* per_row) const {
    return sum(col, [=](Place row, double cell) { return cell * cell * per_row[row]; });
  }

 private:
  template <class Use>
  void with_column(Index col, const Use& use) const {
    const Index first = starts_[to_size(col)];
    const Place* places = places_.data() + first;
    precise_ ? use(places, cells_.data() + first, entries(col))
             : use(places, rough_cells_.data() + first, entries(col));
  }

  std::vector<Index> starts_;
  Buffer<Place> places_;
  Buffer<double> cells_;
  Buffer<float> rough_cells_;
  bool precise_ = false;
};

}  // namespace hyperplane::detail

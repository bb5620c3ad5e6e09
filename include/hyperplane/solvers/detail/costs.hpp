// The cost model by which the exact solver picks its methods: rough nanoseconds on one core, from operation counts.
// It knows the shape of the data but not the thread count, so the choices, and with them the bits, never depend on it.
#pragma once

#include <algorithm>

#include <hyperplane/math/detail/design/gram.hpp>
#include <hyperplane/solvers/detail/data_statistics.hpp>

namespace hyperplane::detail {

class Costs {
 public:
  Costs(const Problem& problem, const DataStatistics& statistics)
      : rows_(statistics.rows),
        planes_(to_double(problem.planes)),
        row_entries_(statistics.row_entries),
        pass_(1000 + statistics.rows * problem.row_cost(statistics.row_entries) + 2 * to_double(problem.size())),
        memory_(std::max(256e6, 8 * statistics.rows * statistics.row_entries)) {}

  /// One evaluation of the objective.
  double pass() const { return pass_; }

  /// The bytes that a Hessian may take: as many as the data, or 256 MB.
  double memory() const { return memory_; }

  bool scatters(double columns) const { return gram_scatters(row_entries_, columns); }

  /// RowGap and adding one drawn row to a block with so many columns.
  double draw(double columns) const { return 10 + 0.5 * row_entries_ + product(columns); }

  /// Whether taking every row in turn costs little more than drawing `count` for each hyperplane.
  bool takes_all_rows(double blocks, double count, double columns) const {
    return blocks * rows_ * product(columns) <= 1.5 * planes_ * count * draw(columns);
  }

  /// Filling so many blocks from `count` rows for each hyperplane.
  double blocks(double blocks, double count, double columns) const {
    return std::min(planes_ * count * draw(columns), blocks * rows_ * product(columns)) +
           blocks * (300 + 0.2 * rows_ + columns * columns);
  }

  static double factorization(double size) { return size * (100 + size * (1 + 0.006 * size)); }
  static double solution(double size) { return size * (10 + 0.25 * size); }

 private:
  double product(double columns) const { return gram_row_cost(row_entries_, columns); }

  double rows_;
  double planes_;
  double row_entries_;
  double pass_;
  double memory_;
};

}  // namespace hyperplane::detail

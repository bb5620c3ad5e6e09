// The cost model by which the exact solver picks its methods: rough nanoseconds on one core, from operation counts.
// It knows the shape of the data but not the thread count, so the choices, and with them the bits, never depend on it.
#pragma once

#include <algorithm>

#include <hyperplane/solvers/survey.hpp>

namespace hyperplane::detail {

class Costs {
 public:
  Costs(const Problem& problem, const Survey& survey)
      : rows_(survey.rows),
        planes_(to_double(problem.planes)),
        row_entries_(survey.row_entries),
        pass_(1000 + survey.rows * problem.row_cost(survey.row_entries) + 2 * to_double(problem.size())),
        memory_(std::max(256e6, 8 * survey.rows * survey.row_entries)) {}

  /// One evaluation of the objective.
  double pass() const { return pass_; }

  /// The bytes that a Hessian may take: as many as the data, or 256 MB.
  double memory() const { return memory_; }

  /// Whether a row's x x' is added entry by entry, or as a dense product.
  bool scatters(double columns) const { return row_entries_ < 0.12 * columns; }

  /// Adding one drawn row to a block with so many columns.
  double draw(double columns) const {
    return 12 + 0.4 * row_entries_ +
           (scatters(columns) ? row_entries_ * (2 + 0.4 * row_entries_) : columns * (0.3 + 0.005 * columns));
  }

  /// Drawing `count` rows for each hyperplane into `blocks` blocks.
  double blocks(double blocks, double count, double columns) const {
    return std::min(planes_ * count, blocks * rows_) * draw(columns) + blocks * (300 + 0.2 * rows_ + columns * columns);
  }

  static double factorization(double size) { return size * (100 + size * (1 + 0.006 * size)); }
  static double solution(double size) { return size * (10 + 0.25 * size); }

 private:
  double rows_;
  double planes_;
  double row_entries_;
  double pass_;
  double memory_;
};

}  // namespace hyperplane::detail

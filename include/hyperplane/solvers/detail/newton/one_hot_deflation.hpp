// Runs of indicator columns that sum to 1 in every row. Adding a number to all their weights and taking it off the
// intercept changes no score, so only the penalty bends the objective that way, which a diagonal cannot know.
// Deflation (Nicolaides, 1987) takes the exact step, slope / l2, along each such direction.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include <hyperplane/solvers/detail/context.hpp>

namespace hyperplane::detail {

class OneHotDeflation {
 public:
  static constexpr std::string_view name = "one-hot deflation";

  /// They are found by their means and checked on a few rows. A false one would cost time, but not change the optimum.
  explicit OneHotDeflation(const Context& context) : problem_(context.problem) {
    const Problem& problem = context.problem;
    const DataStatistics& statistics = context.statistics;
    if (!problem.intercept || !problem.penalty.quadratic() || problem.distributed()) return;
    Eigen::VectorXd centres = Eigen::VectorXd::Zero(problem.cols());
    for (const Shift& shift : statistics.shifts) centres[shift.column] = shift.centre;
    const auto share = [&](Index col) { return statistics.means[col] + centres[col]; };
    TileBuffer buffer;
    std::optional<Tile> sample;  // most data never needs it
    const auto sums_to_one = [&](Range run) {
      if (!sample) {
        const std::vector<Index> picks = spread_rows(problem.rows(), 256);
        sample = problem.design.tile({0, std::ssize(picks), picks.data()}, buffer);
      }
      Index row = 0;
      while (row < sample->rows() && sum_over(run, *sample, row) == 1) ++row;
      return row == sample->rows();
    };

    constexpr double rounding = 1e-10;
    double shares = 0;
    for (Range run; run.end < problem.cols();) {
      const Index col = run.end++;
      const bool indicator = statistics.is_indicator(col);
      for (shares += share(col); indicator && shares > 1 + rounding && run.size() > 1;) shares -= share(run.begin++);
      const bool whole = indicator && share(col) != 0 && shares > 1 - rounding && sums_to_one(run);
      if (whole) {
        Run& category = runs_.emplace_back();
        for (Index level = run.begin; level < run.end; ++level) {
          if (share(level) != 0) category.columns.push_back(level);  // the weight of an empty column stays 0
          category.sum -= centres[level];
        }
      }
      if (whole || !indicator) {
        run.begin = run.end;
        shares = 0;
      }
    }
    if (!runs_.empty()) context.monitor.note_method(name);
  }

  /// Calls `precondition` for the slopes across these directions alone, and takes the exact step along each.
  void deflate(Parameters& values, FunctionRef<void()> precondition) const {
    const auto weights = problem_.weights(values);
    double* intercepts = problem_.intercepts(values);
    std::vector<double> steps;
    for_each_run([&](const Run& run, Index k) {
      const double slope = mean(weights, run, k) - run.sum * intercepts[k] / to_double(std::ssize(run.columns));
      add(-slope, weights, run, k);
      steps.push_back(slope / problem_.penalty.curvature());
    });
    precondition();
    auto step = steps.begin();
    for_each_run([&](const Run& run, Index k) {
      const double move = *step++ - mean(weights, run, k);
      add(move, weights, run, k);
      intercepts[k] -= move * run.sum;
    });
  }

 private:
  struct Run {
    std::vector<Index> columns;
    /// Of a row's cells, measured from their centres.
    double sum = 1;
  };

  static double sum_over(Range run, const Tile& tile, Index row) {
    double sum = 0;
    if (tile.layout == Layout::sparse) {
      const auto [columns, values, size] = tile.sparse.row(row);
      Index entry = std::lower_bound(columns, columns + size, run.begin) - columns;
      for (; entry < size && columns[entry] < run.end; ++entry) sum += values[entry];
    } else {
      for (Index col = run.begin; col < run.end; ++col) sum += tile.dense(row, col);
    }
    return sum;
  }

  static double mean(Strided<double> weights, const Run& run, Index k) {
    double sum = 0;
    for (const Index col : run.columns) sum += weights(k, col);
    return sum / to_double(std::ssize(run.columns));
  }

  static void add(double amount, Strided<double> weights, const Run& run, Index k) {
    for (const Index col : run.columns) weights(k, col) += amount;
  }

  void for_each_run(FunctionRef<void(const Run&, Index k)> visit) const {
    for (const Run& run : runs_) {
      for (Index k = 0; k < problem_.planes; ++k) visit(run, k);
    }
  }

  const Problem& problem_;
  std::vector<Run> runs_;
};

}  // namespace hyperplane::detail

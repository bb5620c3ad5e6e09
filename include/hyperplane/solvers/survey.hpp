// What solvers need to know about unscaled data: where each column lies, how far it spreads, and which rows stick out.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include <hyperplane/math/standardizer.hpp>
#include <hyperplane/solvers/problem.hpp>
#include <hyperplane/solvers/report.hpp>

namespace hyperplane::detail {

class Survey {
 public:
  /// Reads the data once. Throws if it holds NaN, an infinity or a number too large to square.
  Survey(const Problem& problem, Monitor& monitor) {
    look_at_few_rows(problem);
    read_all_rows(problem);
    monitor.count_pass();
  }

  /// Centres that outliers cannot move, for the columns that need one, ascending. There are none without an intercept.
  /// A sparse column gets one only if most of its cells are stored.
  std::vector<Shift> shifts;
  /// Each column's weighted mean and mean square, measured from its centre.
  Eigen::VectorXd means;
  Eigen::VectorXd mean_squares;
  /// The square of a column's usual distance from its centre, which outliers cannot inflate; huge if unknown.
  Eigen::VectorXd usual_squares;
  /// Each row's weight times 1 + its squared length in units of the columns' spread, over the mean weight. Padded
  /// with zeros to whole packs.
  std::vector<float> leverages;
  /// The mean squared length of a row, measured from the centres.
  double row_square = 0;
  /// Over all processes.
  double rows = 0;
  double row_entries = 0;
  double total_weight = 0;

  /// Whether a few cells make up nearly all of the column's mean square.
  bool has_outliers(Index col) const { return mean_squares[col] > outlier_ratio * usual_squares[col]; }

  /// Whether some column, such as one of time stamps, lies so far from 0 that its products lose digits that matter.
  bool has_far_column() const {
    return std::any_of(shifts.begin(), shifts.end(), [&](const Shift& shift) {
      const double square = std::min(mean_squares[shift.column], usual_squares[shift.column]);
      return !shift.constant && shift.centre * shift.centre > 1e7 * square;
    });
  }

 private:
  static constexpr Index few = 15;
  static constexpr double outlier_ratio = 1e4;

  static double median(double* values, Index count) {
    std::nth_element(values, values + count / 2, values + count);
    return values[count / 2];
  }

  void look_at_few_rows(const Problem& problem) {
    const Index count = std::min(few, problem.rows());
    std::array<Index, few> picks{};
    for (Index i = 0; i < count; ++i) picks[to_size(i)] = (2 * i + 1) * problem.rows() / (2 * count);
    TileBuffer buffer;
    const Tile tile = problem.design.tile({0, count, picks.data()}, buffer);
    std::vector<int> slots(to_size(problem.cols()), -1);
    std::vector<std::array<double, few>> samples;
    for (Index i = 0; i < count; ++i) {
      tile.for_each_in_row(i, [&](Index col, double value) {
        if (!is_finite(value)) return;  // the full pass reports it
        int& slot = slots[to_size(col)];
        if (slot < 0) {
          slot = static_cast<int>(samples.size());
          samples.emplace_back();
        }
        samples[to_size(slot)][to_size(i)] = value;
      });
    }
    Eigen::VectorXd centres = Eigen::VectorXd::Zero(problem.cols());
    usual_squares.setConstant(problem.cols(), 1e300);
    for (Index col = 0; col < problem.cols(); ++col) {
      if (slots[to_size(col)] < 0) continue;
      double* values = samples[to_size(slots[to_size(col)])].data();
      if (problem.intercept) centres[col] = median(values, count);
      std::transform(values, values + count, values, [&](double value) { return std::abs(value - centres[col]); });
      const Index others = std::remove(values, values + count, 0.0) - values;
      if (others > 2) usual_squares[col] = std::min(std::pow(median(values, others), 2), 1e300);
    }
    if (problem.distributed()) {  // all take the view of one process
      const bool leads = problem.has_most_rows();
      for (Eigen::VectorXd* values : {&centres, &usual_squares}) {
        if (!leads) values->setZero();
        problem.sum(values->data(), values->size());
      }
    }
    for (Index col = 0; col < problem.cols(); ++col) {
      if (centres[col] != 0) shifts.push_back({static_cast<int>(col), centres[col]});
    }
  }

  void read_all_rows(const Problem& problem) {
    const Index cols = problem.cols();
    double totals[] = {to_double(problem.rows()), to_double(problem.rows()) * problem.design.row_entries(),
                       problem.row_weights.empty()
                           ? to_double(problem.rows())
                           : std::accumulate(problem.row_weights.begin(), problem.row_weights.end(), 0.0)};
    problem.sum(totals, 3);
    rows = totals[0];
    row_entries = totals[1] / rows;
    total_weight = totals[2];

    const Standardizer centred(problem.design, shifts);
    leverages.resize(to_size(round_up(problem.rows(), widest_pack)));
    Eigen::VectorXd moments(2 * cols);
    problem.pass().run(moments.data(), moments.size(), [&](Range range, double* sums, Workspace& workspace) {
      read_rows(problem, centred, range, sums, workspace);
      return 0.0;
    });
    means = moments.head(cols) / rows;
    mean_squares = moments.tail(cols) / rows;
    for (Shift& shift : shifts) {
      shift.constant = mean_squares[shift.column] == 0;
      means[shift.column] = shift.constant ? 0 : means[shift.column] - shift.centre;
    }
    for (Index col = 0; col < cols; ++col) {
      check_column(problem, col);
      row_square += mean_squares[col];
    }
  }

  /// Lengths are measured against the spread of the rows read so far, which saves a second pass.
  void read_rows(const Problem& problem, const Standardizer& centred, Range range, double* sums, Workspace& workspace) {
    const Design& design = problem.design;
    const Index cols = design.cols();
    double* squares = sums + cols;
    double* precisions = workspace.column_factors.reserve(cols);
    design.for_each_tile(range, 1, workspace.loaded, [&](Index first, const Tile& tile) {
      const Strided<double> both = dense_in(workspace.scores, 2, tile.rows(), Layout::rows);
      const Strided<double> weights = both.middle_rows(0, 1);
      const Strided<double> lengths = both.middle_rows(1, 1);
      const double ones[] = {1, 1};
      fill_rows(ones, both);
      if (!problem.row_weights.empty()) {
        for (Index i = 0; i < tile.rows(); ++i) weights(0, i) = problem.row_weight(first + i) / total_weight * rows;
      }
      const Tile squared = centred.apply<Power::two>(tile, workspace.derived);
      tile.add_gradient(weights.read_only(), design.planes(sums, 1), workspace.derived);
      squared.add_gradient(weights.read_only(), design.planes(squares, 1), workspace.derived);
      const double per_row = 1 / to_double(first + tile.rows() - range.begin);
      const auto update = [&](Index col, double /*value*/ = 0) {
        precisions[col] = 1 / (std::min(squares[col] * per_row, outlier_ratio * usual_squares[col]) + 1e-290);
      };
      for (Index i = 0; i < (design.sparse() ? tile.rows() : 1); ++i) squared.for_each_in_row(i, update);
      squared.add_scores(design.planes(precisions, 1).read_only(), lengths);
      for (Index i = 0; i < tile.rows(); ++i)
        leverages[to_size(first + i)] = static_cast<float>(std::min(weights(0, i) * lengths(0, i), 1e25));
    });
  }

  void check_column(const Problem& problem, Index col) const {
    if (!is_finite(mean_squares[col])) {
      problem.check_features();
      fail("column ", col, " of x holds numbers too large to square; divide the column by a constant");
    }
    const bool vanishes = mean_squares[col] < 1e-270 && std::abs(means[col]) > 0 && std::abs(means[col]) < 1e-135;
    if (vanishes && problem.l2 == 0 && problem.l1 == 0) {
      fail("column ", col, " of x holds numbers too small to square; multiply the column by a constant");
    }
  }
};

}  // namespace hyperplane::detail

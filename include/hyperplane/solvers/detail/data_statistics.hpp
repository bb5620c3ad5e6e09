// What solvers need to know about unscaled data: where each column lies, how far it spreads, and which rows stick out.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <hyperplane/math/detail/design/moments.hpp>
#include <hyperplane/solvers/detail/monitor.hpp>
#include <hyperplane/solvers/detail/problem.hpp>

namespace hyperplane::detail {

class DataStatistics {
 public:
  /// Reads the data once. Throws if it holds NaN, an infinity or a number too large to square.
  DataStatistics(const Problem& problem, Monitor& monitor) {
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
  double total_weight = 0;

  /// A column's mean square about its mean, or about 0 if the model has no intercept; 0 if that is lost in rounding.
  double variance(Index col, bool intercept) const {
    const double excess = mean_squares[col] - (intercept ? means[col] * means[col] : 0);
    return excess > 1e-12 * mean_squares[col] ? excess : 0;
  }

  /// The sum over rows of weight * x^2, measured from the column's centre.
  double scatter(Index col) const { return total_weight * mean_squares[col]; }

  /// A column's mean square without its outliers.
  double usual_square(Index col) const { return std::min(mean_squares[col], usual_squares[col]); }

  /// Whether a column seems to hold only zeros and ones, which lie at a distance of 0 or 1 from its centre.
  bool is_indicator(Index col) const { return std::abs(mean_squares[col] - std::abs(means[col])) < 1e-10; }

  /// Whether some column, such as one of time stamps, lies so far from 0 that its products lose digits that matter.
  bool has_far_column() const {
    return std::any_of(shifts.begin(), shifts.end(), [&](const Shift& shift) {
      return !shift.constant && shift.centre * shift.centre > 1e7 * usual_square(shift.column);
    });
  }

  /// Whether `float` has the range for the products of these columns and row weights.
  bool suit_floats() const {
    const auto moderate = [](double square) { return square == 0 || (square > 1e-16 && square < 1e16); };
    return moderate(std::pow(total_weight / rows, 2)) &&
           std::all_of(mean_squares.data(), mean_squares.data() + mean_squares.size(), moderate) &&
           std::all_of(shifts.begin(), shifts.end(), [](const Shift& shift) { return std::abs(shift.centre) < 1e8; });
  }

  /// The same, with every column measured from its mean if the model has an intercept.
  DataStatistics about_means(bool intercept) && {
    if (!intercept) return std::move(*this);
    std::vector<Shift> all;
    all.reserve(to_size(means.size()));
    for (int col = 0; col < means.size(); ++col) all.push_back({col, means[col]});
    for (const Shift& shift : shifts) {
      all[to_size(shift.column)] = {shift.column, shift.centre + means[shift.column], shift.constant};
    }
    shifts = std::move(all);
    for (Index col = 0; col < means.size(); ++col) mean_squares[col] = variance(col, true);
    means.setZero();
    return std::move(*this);
  }

 private:
  static constexpr double outlier_ratio = 1e4;

  void look_at_few_rows(const Problem& problem) {
    Centres centres = find_centres(problem.design, problem.intercept);
    if (problem.distributed()) {  // all take the view of one process
      const bool leads = problem.has_most_rows();
      for (Eigen::VectorXd* values : {&centres.values, &centres.usual_squares}) {
        if (!leads) values->setZero();
        problem.sum(values->data(), values->size());
      }
    }
    shifts = centres.shifts();
    usual_squares = std::move(centres.usual_squares);
  }

  void read_all_rows(const Problem& problem) {
    const Index cols = problem.cols();
    const auto& weights = problem.row_weights;
    rows = problem.sum(to_double(problem.rows()));
    total_weight =
        problem.sum(weights.empty() ? to_double(problem.rows()) : std::accumulate(weights.begin(), weights.end(), 0.0));

    const Moments moments(problem.design, shifts);
    leverages.resize(to_size(round_up(problem.rows(), widest_pack)));
    Eigen::VectorXd column_sums(moments.size());
    problem.pass().run(column_sums.data(), column_sums.size(), [&](Range range, double* sums, Workspace& workspace) {
      read_rows(problem, moments, range, sums, workspace);
      return 0.0;
    });
    moments.finish(column_sums, rows, means, mean_squares);
    for (Shift& shift : shifts) shift.constant = mean_squares[shift.column] == 0;
    for (Index col = 0; col < cols; ++col) {
      check_column(problem, col);
      row_square += mean_squares[col];
    }
  }

  /// Lengths are measured against the spread of the rows read so far, which saves a second pass.
  void read_rows(const Problem& problem, const Moments& moments, Range range, double* sums, Workspace& workspace) {
    const Design& design = problem.design;
    const Index cols = design.cols();
    const double* squares = sums + cols;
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
      const Tile squared = moments.add(tile, weights.read_only(), sums, workspace.derived);
      const double per_row = 1 / to_double(first + tile.rows() - range.begin);
      const auto update = [&](Index col, double /*value*/ = 0) {
        precisions[col] = 1 / (std::min(squares[col] * per_row, outlier_ratio * usual_squares[col]) + 1e-290);
      };
      for (Index i = 0; i < (design.sparse() ? tile.rows() : 1); ++i) squared.for_each_in_row(i, update);
      squared.add_scores(design.planes(precisions, 1).read_only(), lengths);
      for (Index i = 0; i < tile.rows(); ++i) {
        leverages[to_size(first + i)] = static_cast<float>(std::min(weights(0, i) * lengths(0, i), 1e25));
      }
    });
  }

  void check_column(const Problem& problem, Index col) const {
    if (!is_finite(mean_squares[col])) reject_column(*problem.source, col);
    const bool vanishes = mean_squares[col] < 1e-270 && std::abs(means[col]) > 0 && std::abs(means[col]) < 1e-135;
    if (vanishes && problem.penalty.of(col).unpenalized()) {
      fail("column ", col, " of x holds numbers too small to square; multiply the column by a constant");
    }
  }
};

}  // namespace hyperplane::detail

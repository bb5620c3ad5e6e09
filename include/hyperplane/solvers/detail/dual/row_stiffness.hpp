// A row's stiffness, weight * |x|^2 / l2, is how far its dual step moves its own score. It counts for more where the
// loss is sharper. A few hundred rows show it.
#pragma once

#include <cstdint>
#include <vector>

#include <hyperplane/math/detail/design/standardizer.hpp>
#include <hyperplane/solvers/detail/problem.hpp>

namespace hyperplane::detail {

struct RowStiffness {
  double mean = 0;
  /// The part of it from columns that few rows have.
  double own = 0;
  /// As the rows of an encoded table are.
  bool equally_long = true;
  /// The means from which dense rows are measured, if the model has an intercept.
  std::vector<Shift> centres;

  explicit RowStiffness(const Problem& problem) {
    TileBuffer buffer;
    const std::vector<Index> picks = spread_rows(problem.rows(), problem.design.sparse() ? 512 : 256);
    const Tile sample = problem.design.tile({0, std::ssize(picks), picks.data()}, Layout::rows, buffer);
    const auto share = [&](Index i) {
      return problem.sharpness() * problem.row_weight(picks[to_size(i)]) /
             (to_double(sample.rows()) * problem.penalty.curvature());
    };
    if (problem.design.sparse()) {
      measure_sparse(sample.sparse, problem.cols(), share);
      return;
    }
    Eigen::VectorXd means = Eigen::VectorXd::Zero(problem.cols());
    for (Index i = 0; i < sample.rows() && problem.intercept; ++i) {
      add_scaled(1 / to_double(sample.rows()), sample.dense.at(i), means.data(), means.size());
    }
    for (int col = 0; col < means.size() && problem.intercept; ++col) centres.push_back({col, means[col]});
    for (Index i = 0; i < sample.rows(); ++i) {
      Eigen::VectorXd row = means;
      add_scaled(-1, sample.dense.at(i), row.data(), row.size());
      mean += share(i) * dot(row, row);
    }
  }

 private:
  void measure_sparse(SparseTile sample, Index cols, FunctionRef<double(Index)> share) {
    std::vector<std::uint16_t> counts(to_size(cols));
    for (Index i = 0; i < sample.rows; ++i) {
      for_each_in_row(sample, i, [&](Index col, double) { ++counts[to_size(col)]; });
      equally_long = equally_long && sample.row(i).size == sample.row(0).size;
    }
    for (Index i = 0; i < sample.rows; ++i) {
      for_each_in_row(sample, i, [&, each = share(i)](Index col, double value) {
        mean += each * value * value;
        own += 8 * (counts[to_size(col)] - 1) < sample.rows ? each * value * value : 0;
      });
    }
  }
};

}  // namespace hyperplane::detail

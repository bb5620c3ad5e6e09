// The diagonal of the loss's Hessian: the sum over rows of weight * curvature * x^2, in one pass.
#pragma once

#include <hyperplane/solvers/detail/context.hpp>

namespace hyperplane::detail {

/// `centred` measures the columns from their centres.
inline void write_hessian_diagonal(const Context& context, const Standardizer& centred, Parameters& diagonal) {
  const Problem& problem = context.problem;
  diagonal.resize(problem.size());
  problem.pass().run(diagonal.data(), diagonal.size(), [&](Range rows, double* sums, Workspace& workspace) {
    problem.design.for_each_tile(rows, problem.planes, workspace.loaded, [&](Index first, const Tile& tile) {
      const Strided<double> curvatures = dense_in(workspace.scores, problem.planes, tile.rows(), Layout::rows);
      for (Index k = 0; k < problem.planes; ++k) {
        context.curvature.write_weighted({k, k}, {first, first + tile.rows()}, curvatures.at(k));
        sums[problem.weight_count() + k] += Eigen::VectorXd::Map(curvatures.at(k), tile.rows()).sum();
      }
      centred.apply<Power::two>(tile, workspace.derived)
          .add_gradient(curvatures.read_only(), problem.design.planes(sums, problem.planes), workspace.derived);
    });
    return 0.0;
  });
  context.monitor.count_pass();
}

}  // namespace hyperplane::detail

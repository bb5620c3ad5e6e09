// The duality gap of dual ascent. Its dual variables are tilted until each class has the labels' total weight, and
// the dual objective is then summed afresh, so that nothing that the epochs approximate enters the proof:
//   dual = sum of weight * dual_value(r)  -  |G|^2 / (2 l2),   G = X' diag(weight) r
#pragma once

#include <hyperplane/solvers/detail/certificate/intercept_hessian.hpp>
#include <hyperplane/solvers/detail/dual/dual_variables.hpp>

namespace hyperplane::detail {

struct DualBound {
  double primal;
  /// Far below 0 if there is no proof.
  double dual;
};

/// `residuals` has a row of dual variables for each of the data. It reads the data once.
inline DualBound dual_bound(const Problem& problem, Objective& objective, const Parameters& parameters,
                            Strided<const float> residuals) {
  const auto tile_of = [&](Range rows, Buffer<double>& buffer) {
    const Strided<double> tile = zero_tile(buffer, problem.planes, rows.size());
    copy(residuals.middle_rows(rows.begin, rows.size()), tile.transposed());
    DualVariables::balance(problem, rows.begin, tile);
    return tile;
  };
  const Eigen::VectorXd imbalance = DualVariables::column_totals(problem, residuals);
  const std::optional<Eigen::VectorXd> step = intercept_step(problem, tile_of, imbalance.data());
  if (!step) return {objective.value(parameters), -infeasible};

  // A sweep adds up one number, so each tile's loss gets a place of its own. Tiles start 8 rows apart or more.
  Eigen::VectorXd losses = Eigen::VectorXd::Zero(ceil_div(problem.rows(), 8));
  Parameters gradient;
  const double worth = objective.sweep(parameters, &gradient, [&](Index first, const LossTile& tile, Workspace& space) {
    LossTile aside = tile;  // only the dual variables count toward the gradient
    aside.intercept_gradient = space.derived.factors.reserve(problem.planes);
    std::fill_n(aside.intercept_gradient, problem.planes, 0.0);
    losses[first / 8] = apply_loss(aside);
    const Strided<double> own = tile_of({first, first + tile.scores.cols}, space.column_factors);
    fill_rows(step->data(), tile.scores);
    aside.weights = nullptr;
    if (problem.intercept && problem.coupled()) apply_tilt(aside, own);
    for (Index k = 0; k < own.rows && problem.intercept && !problem.coupled(); ++k) {
      with_loss<false>(problem.loss(), [&](auto loss) {
        for (Index i = 0; i < own.cols; ++i) tile.scores.at(k)[i] *= loss.leeway(own.at(k)[i]);
      });
    }
    add_scaled(1, own.data, tile.scores.data, own.rows * own.row_step);
    return apply_dual(tile);
  });
  const double squares = dot(gradient.data(), gradient.data(), problem.weight_count());
  return {losses.sum() + objective.penalty(parameters), worth - squares / (2 * problem.penalty.curvature())};
}

}  // namespace hyperplane::detail

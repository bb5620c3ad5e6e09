// The loss seam. A loss is a struct of static members that work on packs, chosen at run time for each tile, so only
// the small kernels are compiled once for each. All are of one row, without its weight:
//
//   to_residuals(scores, target)      Replaces scores by the loss's derivatives, the residuals, and returns the loss.
//   row_to_residuals(scores, ...)     The same for one row's contiguous scores. Returns the residual's magnitude.
//   curvature(residual, floor)        The second derivative in one score. No eigenvalue exceeds greatest_curvature.
//   couples_planes                    Whether the Hessian is diag(p) - p p', where p is `probability(residual, ...)`.
//   dual_value(residuals, target)     Minus the conjugate, for residuals as dual variables.
//   dual_step(step)                   Moves one row's dual variables toward the model's residuals.
//   tilt(residuals, moves, target)    Replaces moves of the scores by the Hessian times them: a change of the dual
//                                     variables. Returns a bound on what that adds to the duality gap. A change that
//                                     would leave the conjugate's domain gives `infeasible`, and the residuals that it
//                                     would take there lose their curvature, so that the next tilt spares them.
//   prior_score, at_zero              The best intercepts without features, and the loss of a model of zeros.
#pragma once

#include <hyperplane/core/detail/matrix_views.hpp>
#include <hyperplane/math/detail/kernels/products.hpp>
#include <hyperplane/solvers/detail/loss/logistic.hpp>
#include <hyperplane/solvers/detail/loss/softmax.hpp>

namespace hyperplane::detail {

enum class LossKind { logistic, softmax };

/// Returns `use(loss)`.
template <class Use>
auto with_loss(LossKind kind, const Use& use) {
  return kind == LossKind::logistic ? use(LogisticLoss{}) : use(SoftmaxLoss{});
}

/// Returns `kernel(loss, target)`, compiled for this CPU.
template <class Kernel>
auto dispatch_loss(LossKind kind, const Kernel& kernel) {
  return with_loss(
      kind, [&](auto loss) { return dispatch([&](auto target) HYPERPLANE_KERNEL { return kernel(loss, target); }); });
}

/// The pack for one row's scores: the widest, or a scalar if the loss has one score.
template <class Loss, class Target>
using RowPack = std::conditional_t<Loss::couples_planes, PackOf<double, Target>, Pack<double, 1>>;

struct LossTile {
  LossKind loss;
  /// A row per hyperplane, padded to whole packs with finite numbers.
  Strided<double> scores;
  const float* targets;
  /// Null if all are 1.
  const double* weights;
  /// The weighted residuals of each hyperplane are added to these.
  double* intercept_gradient;
};

/// The pack of a tile's rows that starts at `first`.
template <class P>
HYPERPLANE_INLINE AcrossLanes<P> lanes_at(Strided<double> tile, Index first) {
  return {tile.data + first, tile.rows, tile.row_step};
}

/// Calls `convert(loss, first_row, targets)` for each pack of rows, which replaces their scores by residuals. Returns
/// the weighted sum of its results, and weights the residuals. `kept` receives them unweighted, unless it is empty.
template <class Convert>
double convert_scores(const LossTile& tile, const Convert& convert, Strided<float> kept = {}) {
  return dispatch_loss(tile.loss, [&]<class Target>(auto loss, Target) HYPERPLANE_KERNEL {
    using P = PackOf<double, Target>;
    const Strided<double> scores = tile.scores;
    const auto weight_at = [&, weights = tile.weights](Index i) HYPERPLANE_KERNEL {
      return P::load_first(weights ? weights + i : zeros_then_ones<double> + widest_pack, scores.cols - i, 0);
    };
    P sum{};
    for (Index i = 0; i < scores.cols; i += P::lanes) {
      const P targets = Pack<float, P::lanes>::load_first(tile.targets + i, scores.cols - i, 0).template cast<double>();
      sum = multiply_add(weight_at(i), convert(loss, i, targets), sum);
    }
    for (Index k = 0; k < scores.rows; ++k) {
      P total{};
      for (Index i = 0; i < scores.cols; i += P::lanes) {
        const P residual = P::load(scores.at(k) + i);
        if (kept.data) residual.template cast<float>().store(kept.at(k) + i);
        const P weighted = residual * weight_at(i);
        weighted.store(scores.at(k) + i);
        total = total + weighted;
      }
      tile.intercept_gradient[k] += total.sum();
    }
    return sum.sum();
  });
}

/// Returns the weighted loss, and replaces the scores by weighted residuals.
inline double apply_loss(const LossTile& tile, Strided<float> kept = {}) {
  const auto convert = [scores = tile.scores]<class P>(auto loss, Index i, const P& targets)
                           HYPERPLANE_KERNEL { return loss.to_residuals(lanes_at<P>(scores, i), targets); };
  return convert_scores(tile, convert, kept);
}

/// Takes the tile's scores for moves, and replaces them by the weighted change of `residuals`, which are padded alike.
/// Returns the divergence.
inline double apply_tilt(const LossTile& tile, Strided<double> residuals) {
  return convert_scores(tile, [&]<class P>(auto loss, Index i, const P& targets) HYPERPLANE_KERNEL {
    return loss.tilt(lanes_at<P>(residuals, i), lanes_at<P>(tile.scores, i), targets);
  });
}

/// Takes the tile's scores for dual variables, and weights them. Returns their part of the dual objective.
inline double apply_dual(const LossTile& tile) {
  return convert_scores(tile, [&]<class P>(auto loss, Index i, const P& targets)
                                  HYPERPLANE_KERNEL { return loss.dual_value(lanes_at<P>(tile.scores, i), targets); });
}

}  // namespace hyperplane::detail

// The loss seam. A loss is a small struct whose members work on packs. It is chosen at run time for each tile, so only
// the small kernels are compiled once for each. All are of one row, without its weight:
//
//   to_residuals(scores, target)      Replaces scores by the loss's derivatives, the residuals, and returns the loss.
//   row_to_residuals(scores, ...)     The same for one row's contiguous scores. Returns the curvature that damps SGD.
//   curvature(residual, floor)        The second derivative in one score. No eigenvalue exceeds greatest_curvature.
//   sharpness                         That curvature over the log-loss's, which scales step sizes.
//   couples_planes                    Whether the Hessian is diag(p) - p p', where p is `probability(residual, ...)`.
//   dual_value(residuals, target)     Minus the conjugate, for residuals as dual variables.
//   dual_step or lane_step            Moves one row's dual variables toward the model's residuals: all together if the
//                                     loss couples them, and else each in its own lane.
//   tilt(residuals, moves, target)    Replaces moves of the scores by the Hessian times them: a change of the dual
//                                     variables. Returns a bound on what that adds to the duality gap. A change that
//                                     would leave the conjugate's domain gives `infeasible`, and the residuals that it
//                                     would take there lose their curvature, so that the next tilt spares them.
//   leeway(residual)                  How far a lone dual variable can safely move either way, to balance the classes.
//   balancing_divergence              A bound on what all such moves add to the duality gap.
//   prior_score, at_zero              The best intercept without features, and the loss of a model of zeros.
#pragma once

#include <type_traits>

#include <hyperplane/core/detail/matrix_views.hpp>
#include <hyperplane/solvers/detail/loss/hinge.hpp>
#include <hyperplane/solvers/detail/loss/logistic.hpp>
#include <hyperplane/solvers/detail/loss/softmax.hpp>

namespace hyperplane::detail {

enum class LossKind { logistic, softmax, squared_hinge, hinge };

/// Returns `use(loss)`. Without `Coupled`, the kind must not be softmax, which is then not compiled.
template <bool Coupled = true, class Use>
HYPERPLANE_INLINE auto with_loss(LossKind kind, const Use& use) {
  if constexpr (Coupled) {
    if (kind == LossKind::softmax) return use(SoftmaxLoss{});
  }
  return kind == LossKind::logistic ? use(LogisticLoss{}) : use(HingeLoss{kind == LossKind::squared_hinge});
}

/// Returns `kernel(loss, target)`, compiled for this CPU.
template <class Kernel>
auto dispatch_loss(LossKind kind, const Kernel& kernel) {
  return with_loss(
      kind, [&](auto loss) { return dispatch([&](auto target) HYPERPLANE_KERNEL { return kernel(loss, target); }); });
}

/// How a kernel meets one row's scores: in the widest packs, or as a scalar if there is only one.
/// `Count` is their number, or 0 if that is known only at run time.
template <Index Count, class Target>
struct RowScores {
  static constexpr bool many = Count != 1;
  static constexpr bool may_couple = Count == 0;
  static constexpr Index count(Index given) { return Count > 0 ? Count : given; }
  template <class T>
  using PackType = std::conditional_t<many, PackOf<T, Target>, Pack<T, 1>>;
  using P = PackType<double>;
};

/// Calls `kernel(RowScores)`, compiled for this CPU. A single score gains nothing from AVX-512.
template <class Kernel>
void dispatch_rows(Index planes, const Kernel& kernel) {
  if (planes > 1) return dispatch([&]<class Target>(Target) HYPERPLANE_KERNEL { kernel(RowScores<0, Target>{}); });
  dispatch<32>([&](auto /*target*/) HYPERPLANE_KERNEL { kernel(RowScores<1, Baseline>{}); });
}

}  // namespace hyperplane::detail

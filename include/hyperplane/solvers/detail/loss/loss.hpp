// The log-loss of a tile of scores, and its derivative: the residual, probability less one-hot target.
#pragma once

#include <hyperplane/core/detail/matrix_views.hpp>
#include <hyperplane/math/detail/kernels/distribution.hpp>
#include <hyperplane/math/detail/kernels/products.hpp>

namespace hyperplane::detail {

/// Replaces one pack of scores by residuals and returns the losses. Both stay precise when they are tiny.
template <class P>
HYPERPLANE_INLINE P logistic_loss(double* scores, const P& target) {
  const P sign = P::all(1) - target - target;
  const Logistic wrong(sign * P::load(scores));
  (sign * wrong.sigmoid()).store(scores);
  return at_least(wrong.z, P{}) + log1p_nonnegative(wrong.odds);
}

template <class P>
HYPERPLANE_INLINE P softmax_loss(const AcrossLanes<P>& scores, const P& target) {
  const Peak<P> peak(scores);
  const P one = P::all(1);
  P own_score{};
  P own_odds{};
  P other_odds{};
  P label{};
  for (Index k = 0; k < scores.packs; ++k, label = label + one) {
    const P score = scores.input(k) - peak.value();
    const P odds = exp_nonpositive(score);
    scores.store(k, odds);
    own_score = if_equal(label, target, score, own_score);
    own_odds = if_equal(label, target, odds, own_odds);
    other_odds = other_odds + if_equal(label, target, P{}, odds);
  }
  const P share = one / (own_odds + other_odds);
  label = P{};
  for (Index k = 0; k < scores.packs; ++k, label = label + one) {
    scores.store(k, if_equal(label, target, -other_odds, scores.output(k)) * share);
  }
  return log1p_nonnegative(if_equal(own_score, P{}, other_odds, other_odds + own_odds - one)) - own_score;
}

struct LossTile {
  /// A row per hyperplane, padded to whole packs with finite numbers.
  Strided<double> scores;
  const float* targets;
  /// Null if all are 1.
  const double* weights;
  /// Receives the unweighted residuals, padding included, unless its data is null.
  Strided<float> residuals;
  /// The weighted residuals of each hyperplane are added to these.
  double* intercept_gradient;
};

/// Returns the weighted loss, and replaces the scores by weighted residuals.
inline double apply_loss(const LossTile& operands) {
  return dispatch([&]<class Target>(Target) HYPERPLANE_KERNEL {
    using P = PackOf<double, Target>;
    const auto [scores, targets, weights, residuals, intercept_gradient] = operands;
    P loss{};
    const auto weight_at = [&](Index i) HYPERPLANE_KERNEL {
      return P::load_first(operands.weights ? operands.weights + i : zeros_then_ones<double> + widest_pack,
                           operands.scores.cols - i, 0);
    };
    for (Index i = 0; i < scores.cols; i += P::lanes) {
      const P target = Pack<float, P::lanes>::load_first(targets + i, scores.cols - i, 0).template cast<double>();
      const P losses = scores.rows == 1
                           ? logistic_loss(scores.data + i, target)
                           : softmax_loss(AcrossLanes<P>{scores.data + i, scores.rows, scores.row_step}, target);
      loss = multiply_add(weight_at(i), losses, loss);
    }
    for (Index k = 0; k < scores.rows; ++k) {
      P total{};
      for (Index i = 0; i < scores.cols; i += P::lanes) {
        const P residual = P::load(scores.at(k) + i);
        if (residuals.data) residual.template cast<float>().store(residuals.at(k) + i);
        const P weighted = residual * weight_at(i);
        weighted.store(scores.at(k) + i);
        total = total + weighted;
      }
      intercept_gradient[k] += total.sum();
    }
    return loss.sum();
  });
}

}  // namespace hyperplane::detail

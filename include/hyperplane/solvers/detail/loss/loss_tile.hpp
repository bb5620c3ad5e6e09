// A loss at work on the scores of a tile of rows.
#pragma once

#include <hyperplane/core/detail/matrix_views.hpp>
#include <hyperplane/math/detail/kernels/products.hpp>
#include <hyperplane/solvers/detail/loss/loss.hpp>

namespace hyperplane::detail {

struct LossTile {
  LossKind loss;
  /// A row per hyperplane, padded to whole packs with finite numbers.
  Strided<double> scores;
  const float* targets;
  /// Null if all are 1.
  const double* weights;
  /// The weighted residuals of each hyperplane are added to these.
  double* intercept_gradient;
  /// These two are as in `Problem`. `softening` has the shape of the scores, or is empty.
  Strided<const double> softening{};
  double margin = 0;

  double weight(Index i) const { return weights ? weights[i] : 1; }
};

/// The pack of a tile's rows that starts at `first`, from one hyperplane on.
template <class P>
HYPERPLANE_INLINE AcrossLanes<P> lanes_at(Strided<double> tile, Index plane, Index first) {
  return {tile.at(plane) + first, tile.rows, tile.row_step};
}

/// The weights of such a pack, with 0 beyond the last row.
template <class P>
HYPERPLANE_INLINE P weights_at(const double* weights, Index rows, Index first) {
  return P::load_first(weights ? weights + first : zeros_then_ones<double> + widest_pack, rows - first, 0);
}

/// Weights the tile's residuals, and adds them to the intercepts' gradient. `kept` receives them unweighted, unless it
/// is empty.
inline void weight_residuals(const LossTile& tile, const Strided<float>& kept) {
  dispatch([&]<class Target>(Target) HYPERPLANE_KERNEL {
    using P = PackOf<double, Target>;
    const Strided<double> scores = tile.scores;
    const double* weights = tile.weights;
    for (Index k = 0; k < scores.rows; ++k) {
      float* unweighted = kept.data ? kept.at(k) : nullptr;
      P total{};
      for (Index i = 0; i < scores.cols; i += P::lanes) {
        const P residual = P::load(scores.at(k) + i);
        if (unweighted) residual.template cast<float>().store(unweighted + i);
        const P weighted = residual * weights_at<P>(weights, scores.cols, i);
        weighted.store(scores.at(k) + i);
        total = total + weighted;
      }
      tile.intercept_gradient[k] += total.sum();
    }
  });
}

/// Calls `convert(loss, plane, first_row, targets)` for each pack of rows, and for each hyperplane unless the loss
/// couples them, which replaces their scores by residuals. Returns the weighted sum of its results, and weights the
/// residuals.
template <class Convert>
double convert_scores(const LossTile& tile, const Convert& convert, Strided<float> kept = {}) {
  const double value = dispatch([&]<class Target>(Target) HYPERPLANE_KERNEL {
    using P = PackOf<double, Target>;
    const Strided<double> scores = tile.scores;
    const double* weights = tile.weights;
    P sum{};
    for (Index i = 0; i < scores.cols; i += P::lanes) {
      P targets = Pack<float, P::lanes>::load_first(tile.targets + i, scores.cols - i, 0).template cast<double>();
      P results{};
      with_loss(tile.loss, [&](auto loss) HYPERPLANE_KERNEL {
        for (Index k = loss.couples_planes ? 0 : scores.rows - 1; k >= 0; --k) {
          const P bit = P::all(to_double(Index{1} << k));
          const P target = k == 0 ? targets : if_less(targets, bit, P{}, P::all(1));
          targets = targets - target * bit;
          results = results + convert(loss, k, i, target);
        }
      });
      sum = multiply_add(weights_at<P>(weights, scores.cols, i), results, sum);
    }
    return sum.sum();
  });
  weight_residuals(tile, kept);
  return value;
}

/// Turns weighted residuals from the targets into those from the soft labels.
inline void soften_residuals(const LossTile& tile) {
  for (Index k = 0; k < tile.softening.rows; ++k) {
    double total = 0;
    for (Index i = 0; i < tile.softening.cols; ++i) {
      const double shift = tile.weight(i) * tile.softening(k, i);
      tile.scores(k, i) -= shift;
      total += shift;
    }
    tile.intercept_gradient[k] -= total;
  }
}

/// Returns the weighted loss, and replaces the scores by weighted residuals. Those that are `kept` are from the
/// targets, even under soft labels, so that they still tell the probabilities.
inline double apply_loss(const LossTile& tile, Strided<float> kept = {}) {
  for (Index i = 0; i < tile.scores.cols && tile.margin > 0; ++i) {
    tile.scores(0, i) += tile.margin * (1 - 2 * double{tile.targets[i]});
  }
  double linear = 0;
  for (Index i = 0; i < tile.softening.cols; ++i) {
    double product = 0;
    for (Index k = 0; k < tile.softening.rows; ++k) product += tile.softening(k, i) * tile.scores(k, i);
    linear += tile.weight(i) * product;
  }
  const auto convert = [scores = tile.scores]<class P>(auto loss, Index k, Index i, const P& targets)
                           HYPERPLANE_KERNEL { return loss.to_residuals(lanes_at<P>(scores, k, i), targets); };
  const double loss = convert_scores(tile, convert, kept);
  soften_residuals(tile);
  return loss - linear;
}

/// Takes the tile's scores for moves, and replaces them by the weighted change of `residuals`, which are padded alike.
/// Returns the divergence.
inline double apply_tilt(const LossTile& tile, Strided<double> residuals) {
  return convert_scores(tile, [&]<class P>(auto loss, Index k, Index i, const P& targets) HYPERPLANE_KERNEL {
    return loss.tilt(lanes_at<P>(residuals, k, i), lanes_at<P>(tile.scores, k, i), targets);
  });
}

/// Takes the tile's scores for dual variables, and weights them. Returns their part of the dual objective.
inline double apply_dual(const LossTile& tile) {
  const double value =
      convert_scores(tile, [&]<class P>(auto loss, Index k, Index i, const P& targets)
                               HYPERPLANE_KERNEL { return loss.dual_value(lanes_at<P>(tile.scores, k, i), targets); });
  soften_residuals(tile);
  return value;
}

}  // namespace hyperplane::detail

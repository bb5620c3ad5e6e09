// What methods that take one row at a time hand to a loss, and get back.
#pragma once

#include <hyperplane/core/types.hpp>

namespace hyperplane::detail {

/// What a visit found, before its step and without the row's weight. Both are estimates.
struct RowGap {
  /// The row's share of the duality gap.
  float gap = 0;
  /// The probability of a wrong class.
  float miss = 0.1F;
};

/// One row's step of dual ascent. The arrays have an entry for each hyperplane, padded to `width`.
struct DualStep {
  Index planes;
  Index width;
  Index target;
  double weight;
  /// How far the row's scores move for each unit of its own weighted residual: through the weights, |x|^2 / l2, and
  /// through each intercept.
  double stiffness;
  const double* intercept_stiffness;
  /// Overwritten.
  double* scores;
  /// The row's dual variables, as residuals: its distribution less the one-hot target.
  double* residuals;
  /// Receives their change.
  double* change;
};

}  // namespace hyperplane::detail

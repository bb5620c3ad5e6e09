// Choosing the probability above which a row counts as positive.
#pragma once

#include <optional>
#include <variant>

#include <hyperplane/core/detail/compiled.hpp>
#include <hyperplane/core/vector_view.hpp>

namespace hyperplane {

struct BestF1 {};

/// The most recall that comes with this precision.
struct PrecisionAtLeast {
  double share = 0;
};

/// The most precision that comes with this recall.
struct RecallAtLeast {
  double share = 0;
};

using ThresholdGoal = std::variant<BestF1, PrecisionAtLeast, RecallAtLeast>;

/// A threshold for `Model::with_threshold`, and what it gives on the rows that chose it.
struct ThresholdChoice {
  double threshold = 0.5;
  double precision = 0;
  double recall = 0;
  Index rows_above = 0;  ///< Whatever their weights. If they are few, the precision is mostly luck.

  double f1() const { return precision > 0 ? 2 * precision * recall / (precision + recall) : 0; }
};

/// The threshold lies halfway between two rows' probabilities, which must come from models that have not seen these
/// rows, as those of `cross_validate` do. A precision that no threshold reaches is an error.
HYPERPLANE_COMPILED ThresholdChoice choose_threshold(const LabelsView& truth, const NumbersView& probabilities,
                                                     const ThresholdGoal& goal, std::optional<int> positive = {},
                                                     const NumbersView& weights = {});

namespace detail {

HYPERPLANE_COMPILED void check(const ThresholdGoal& goal);

}  // namespace detail
}  // namespace hyperplane

#ifndef HYPERPLANE_SEPARATE_COMPILATION
#include <hyperplane/evaluation/detail/decisions/threshold_impl.hpp>
#endif

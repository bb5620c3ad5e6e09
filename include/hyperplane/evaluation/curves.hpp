// How well scores rank one class above the rest, and whether probabilities mean what they say.
#pragma once

#include <optional>
#include <vector>

#include <hyperplane/core/detail/compiled.hpp>
#include <hyperplane/core/vector_view.hpp>
#include <hyperplane/evaluation/curve.hpp>
#include <hyperplane/evaluation/measure.hpp>
#include <hyperplane/evaluation/metrics.hpp>

namespace hyperplane {

/// The chance that a positive row scores above a negative one, a tie counting half. `positive` is the label that high
/// scores stand for; with two classes it defaults to the greater.
HYPERPLANE_COMPILED Measure roc_auc(const LabelsView& truth, const NumbersView& scores,
                                    std::optional<int> positive = {}, const NumbersView& weights = {});

/// The area under the precision-recall curve, taken in steps.
HYPERPLANE_COMPILED Measure average_precision(const LabelsView& truth, const NumbersView& scores,
                                              std::optional<int> positive = {}, const NumbersView& weights = {});

/// The true positive rate (y) against the false positive rate (x). Throws unless both kinds of row occur.
HYPERPLANE_COMPILED Curve roc_curve(const LabelsView& truth, const NumbersView& scores,
                                    std::optional<int> positive = {}, const NumbersView& weights = {});

/// Precision (y) against recall (x). Throws unless both kinds of row occur.
HYPERPLANE_COMPILED Curve precision_recall_curve(const LabelsView& truth, const NumbersView& scores,
                                                 std::optional<int> positive = {}, const NumbersView& weights = {});

/// Sorts the probabilities of the positive class into `count` bins of equal width, and gives those that hold rows.
/// A probability on an edge goes to the lower bin.
HYPERPLANE_COMPILED std::vector<CalibrationBin> calibration_bins(const LabelsView& truth,
                                                                 const NumbersView& probabilities,
                                                                 std::optional<int> positive = {},
                                                                 const NumbersView& weights = {}, int count = 10);

}  // namespace hyperplane

#ifndef HYPERPLANE_SEPARATE_COMPILATION
#include <hyperplane/evaluation/detail/curves_impl.hpp>
#endif

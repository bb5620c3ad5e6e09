// The one way into the solvers for a whole fit.
#pragma once

#include <utility>

#include <hyperplane/classifiers/classifiers.hpp>
#include <hyperplane/classifiers/detail/training.hpp>

namespace hyperplane::detail {

template <Real Scalar>
Fit<Scalar> fit_design(Rule rule, const Options& options, const Design& design, std::span<const int> y,
                       RowWeights row_weights, const Processes& processes) {
  Training training(rule, options, design, checked_labelling(options, design, y, row_weights, processes), processes);
  Report report = training.run();
  return {training.take_model<Scalar>(), std::move(report)};
}

#ifdef HYPERPLANE_SEPARATE_COMPILATION
template Tile load_tile(Strided<const double>, RowSet, Layout, TileBuffer&);
template Fit<float> fit_design(Rule, const Options&, const Design&, std::span<const int>, RowWeights, const Processes&);
template Fit<double> fit_design(Rule, const Options&, const Design&, std::span<const int>, RowWeights,
                                const Processes&);
#endif

}  // namespace hyperplane::detail

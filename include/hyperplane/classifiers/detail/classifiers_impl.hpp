// The ways into the solvers for a whole fit.
#pragma once

#include <utility>

#include <hyperplane/classifiers/classifiers.hpp>
#include <hyperplane/classifiers/detail/target_matrices.hpp>
#include <hyperplane/classifiers/detail/training.hpp>

namespace hyperplane::detail {

template <Real Scalar>
Fit<Scalar> fit_design(Rule rule, const Options& options, const Design& design, std::span<const int> y,
                       RowWeights row_weights, const Processes& processes) {
  Training training(rule, options, design, checked_labelling(options, design, y, row_weights, processes), processes);
  Report report = training.run();
  return {training.take_model<Scalar>(), std::move(report)};
}

template <Real Scalar>
Fit<Scalar> fit_design(Rule rule, const Options& options, const Design& design, const Design& targets,
                       RowWeights row_weights) {
  check_row_count(rule == Rule::multi_label ? "the matrix of targets" : "the matrix of soft labels",
                  to_size(targets.rows()), design.rows());
  check_row_weights(row_weights, design.rows());
  check_fit(options, design);
  Training training(rule, options, design, label_by_matrix(rule, options, targets, row_weights), {});
  Report report = training.run();
  return {training.take_model<Scalar>(), std::move(report)};
}

#ifdef HYPERPLANE_SEPARATE_COMPILATION
template Fit<float> fit_design(Rule, const Options&, const Design&, const Design&, RowWeights);
template Fit<double> fit_design(Rule, const Options&, const Design&, const Design&, RowWeights);
template Tile load_tile(Strided<const double>, RowSet, Layout, TileBuffer&);
template Fit<float> fit_design(Rule, const Options&, const Design&, std::span<const int>, RowWeights, const Processes&);
template Fit<double> fit_design(Rule, const Options&, const Design&, std::span<const int>, RowWeights,
                                const Processes&);
#endif

}  // namespace hyperplane::detail

// Standard errors for unpenalised logistic and softmax fits, or the reason why they would mislead.
#pragma once

#include <hyperplane/classifiers/classifiers.hpp>
#include <hyperplane/evaluation/inference_options.hpp>

namespace hyperplane {

struct InferredFit {
  Model<double> model;
  Report report;
  Inference inference;
};

/// The covariance takes the square of this in memory and the cube in time.
inline constexpr Index max_inferred_coefficients = 4000;

namespace detail {

HYPERPLANE_COMPILED InferredFit infer_design(Rule rule, Options options, const Design& design, std::span<const int> y,
                                             RowWeights weights, const InferenceOptions& settings);

}  // namespace detail

/// Fits to full precision and gives the table of coefficients, or throws `NoInference`. A row's weight is how often it
/// was seen.
template <detail::ExpectedFeatures X>
InferredFit infer(const AnyTrainer& trainer, const X& x, const LabelsView& y, const NumbersView& row_weights = {},
                  const InferenceOptions& settings = {}) {
  detail::check_not_transposed(x.rows(), x.cols(), y.size());
  return detail::with_design(x, [&](const auto& design) {
    return detail::infer_design(trainer.rule, trainer.options, design, y, row_weights, settings);
  });
}

}  // namespace hyperplane

#ifndef HYPERPLANE_SEPARATE_COMPILATION
#include <hyperplane/evaluation/detail/inference/inference_impl.hpp>
#endif

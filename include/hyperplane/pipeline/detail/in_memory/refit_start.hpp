// The fit for the score is close to the fit to all rows, so it starts that one.
#pragma once

#include <hyperplane/pipeline/detail/training_file.hpp>

namespace hyperplane::detail {

/// Whether the result is the same from any start. SGD ends where its start and its epochs take it, and without a
/// penalty the optimum need not be one point. A caller's own start stays.
inline bool takes_any_start(const Options& options) {
  return std::holds_alternative<Exact>(options.solver) && std::holds_alternative<Zeros>(options.start) &&
         (options.effective_l2() > 0 || options.l1 > 0);
}

/// The hyperplanes of a model, which are over the features of `own`, over those of `coding`, or zeros if those are
/// other features. As a feature is (value - offset) / scale, w' = w scale' / scale and b' = b + sum of w (offset' -
/// offset) / scale.
inline Start refit_start(const Model<double>& model, const Coding& own, const Coding& coding) {
  if (!coding) return model;
  if (own->encoding().feature_names() != coding->encoding().feature_names()) return Zeros{};
  const Encoding::Units from = own->encoding().units();
  const Encoding::Units to = coding->encoding().units();
  Matrix<double> weights = model.weights();
  Vector<double> intercepts = model.intercepts();
  for (Index plane = 0; plane < weights.rows(); ++plane) {
    for (Index feature = 0; feature < weights.cols(); ++feature) {
      double& weight = weights(plane, feature);
      intercepts[plane] += weight * ((to.offsets[feature] - from.offsets[feature]) / from.scales[feature]);
      weight *= to.scales[feature] / from.scales[feature];
    }
  }
  if (!all_finite(weights.data(), weights.size()) || !all_finite(intercepts.data(), intercepts.size())) return Zeros{};
  return model.with_hyperplanes(std::move(weights), std::move(intercepts));
}

}  // namespace hyperplane::detail

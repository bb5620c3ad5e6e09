// Starts for fits along falling penalties.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include <hyperplane/classifiers/options.hpp>

namespace hyperplane::detail {

/// Starts each fit along falling penalties where the two before it point.
class WarmStart {
 public:
  /// Only the exact solver ends at the same model from any start, so the others keep their own.
  void apply(double penalty, Options& options) const {
    if (!last_ || !std::holds_alternative<Exact>(options.solver)) return;
    options.start = last_->model;
    if (!before_ || penalty <= 0 || before_->penalty == last_->penalty) return;
    // Weights move about evenly with the logarithm of the penalty, but not over long distances.
    const double span = std::log(before_->penalty / last_->penalty);
    const double stride = std::log(last_->penalty / penalty);
    const double reach = std::min(1.0, stride / span) / (1 + 0.1 * stride * stride);
    Matrix<double> weights = last_->model.weights();
    Vector<double> intercepts = last_->model.intercepts();
    for (Index i = 0; i < weights.size(); ++i) {
      double& weight = weights.data()[i];
      const double next = weight + reach * (weight - before_->model.weights().data()[i]);
      weight = options.l1 > 0 && next * weight <= 0 ? 0 : next;
    }
    for (Index k = 0; k < intercepts.size(); ++k) {
      intercepts[k] += reach * (intercepts[k] - before_->model.intercepts()[k]);
    }
    options.start =
        Model<double>(last_->model.rule(), std::move(weights), std::move(intercepts), last_->model.classes());
  }

  void note(double penalty, Model<double> model) {
    before_ = std::exchange(last_, Waypoint{penalty, std::move(model)});
  }

 private:
  struct Waypoint {
    double penalty;
    Model<double> model;
  };

  std::optional<Waypoint> before_;
  std::optional<Waypoint> last_;
};

}  // namespace hyperplane::detail

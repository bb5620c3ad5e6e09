// Fits along falling penalties, each starting from the one before.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include <hyperplane/classifiers/classifiers.hpp>

namespace hyperplane {

/// The penalty that varies. The other one stays as the trainer's options give it, and an unset `l2` is 0.
enum class Penalty { l2, l1 };

struct PathOptions {
  Penalty penalty = Penalty::l1;
  /// In any order. If there are none, `count` of them fall from where the weights vanish, by equal factors.
  std::vector<double> penalties{};
  int count = 50;
};

template <Real Scalar>
struct PenaltyPath {
  /// Descending. The path ends early if the progress callback stops a fit.
  std::vector<double> penalties;
  std::vector<Fit<Scalar>> fits;

  /// The weights of one hyperplane, with a row for each penalty, as `path_plot` takes them.
  Matrix<double> weights(Index plane = 0) const {
    const Matrix<Scalar>& first = fits.front().model.weights();
    if (plane < 0 || plane >= first.rows()) detail::fail("there is no hyperplane ", plane, " among ", first.rows());
    Matrix<double> all(std::ssize(fits), first.cols());
    for (Index i = 0; i < all.rows(); ++i) {
      std::copy_n(&fits[detail::to_size(i)].model.weights()(plane, 0), all.cols(), &all(i, 0));
    }
    return all;
  }
};

namespace detail {

inline void set_penalty(Options& options, Penalty penalty, double value) {
  if (penalty == Penalty::l1) options.l1 = value;
  options.l2 = penalty == Penalty::l2 ? value : options.l2.value_or(0);
}

inline std::vector<double> descending(std::vector<double> penalties) {
  for (const double penalty : penalties) {
    if (!is_weight(penalty)) fail("one of the penalties is ", penalty, "; they must be finite and not negative");
  }
  std::sort(penalties.begin(), penalties.end(), std::greater());
  return penalties;
}

/// Where a penalty matters for some data.
struct PenaltyRange {
  /// Above this, all weights are 0 or next to it.
  double highest = 1;
  /// Below this, even the column with the least spread has its say.
  double lenient = 1;
};

HYPERPLANE_COMPILED PenaltyRange penalty_range(const AnyTrainer& trainer, Penalty penalty, const Design& design,
                                               const LabelsView& y, std::span<const double> weights);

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

HYPERPLANE_COMPILED PenaltyPath<double> follow_path(AnyTrainer trainer, const Design& design, const LabelsView& y,
                                                    const PathOptions& options, const NumbersView& weights);

}  // namespace detail

/// Fits the trainer at each penalty, from the highest to the lowest.
template <detail::ExpectedFeatures X, class Scalar = ModelScalar<X>>
PenaltyPath<Scalar> penalty_path(const AnyTrainer& trainer, const X& x, const LabelsView& y,
                                 const PathOptions& options = {}, const NumbersView& row_weights = {}) {
  detail::check_not_transposed(x.rows(), x.cols(), y.size());
  PenaltyPath<double> path = detail::with_design(
      x, [&](const detail::Design& design) { return detail::follow_path(trainer, design, y, options, row_weights); });
  if constexpr (std::is_same_v<Scalar, double>) {
    return path;
  } else {
    PenaltyPath<Scalar> rounded{std::move(path.penalties), {}};
    for (const Fit<double>& fit : path.fits) rounded.fits.push_back({fit.model.cast<Scalar>(), fit.report});
    return rounded;
  }
}

}  // namespace hyperplane

#ifndef HYPERPLANE_SEPARATE_COMPILATION
#include <hyperplane/evaluation/detail/tuning/penalty_path_impl.hpp>
#endif

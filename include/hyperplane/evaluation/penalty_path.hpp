// Fits along falling penalties, each starting from the one before.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include <hyperplane/classifiers/classifiers.hpp>
#include <hyperplane/classifiers/detail/members.hpp>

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

/// The least L1 penalty at which all weights are 0: the steepest slope of the loss at the best intercepts.
inline double vanishing_l1(const Problem& problem) {
  Point point{prior_model(problem, problem.class_weights())};
  Monitor monitor;
  Objective(problem, monitor).evaluate(point);
  double steepest = 0;
  for (Index i = 0; i < problem.weight_count(); ++i) steepest = std::max(steepest, std::abs(point.gradient[i]));
  return steepest;
}

/// Where a penalty matters for some data.
struct PenaltyRange {
  /// Above this, all weights are 0 or next to it.
  double highest = 1;
  /// Below this, even the column with the least spread has its say.
  double lenient = 1;
};

inline PenaltyRange penalty_range(const AnyTrainer& trainer, Penalty penalty, const Design& design, const LabelsView& y,
                                  std::span<const double> weights) {
  check_labels(design.rows(), y, weights);
  Labelling labelling = label_rows(y, weights, trainer.options.class_weights);
  const Index classes = std::ssize(labelling.classes);
  check_class_count(trainer.rule, classes);
  const Problem whole = whole_problem(trainer.rule, trainer.options, design, labelling);
  Monitor monitor;
  const Survey survey(whole, monitor);
  std::vector<double> scatters;
  for (Index col = 0; col < design.cols(); ++col) {
    if (const double spread = survey.variance(col, whole.intercept); spread > 0) {
      scatters.push_back(spread * survey.total_weight);
    }
  }
  if (scatters.empty()) return {};
  const auto [least, most] = std::minmax_element(scatters.begin(), scatters.end());
  if (penalty == Penalty::l2) return {10 * *most, *least / 100};
  const Members members(trainer.rule, classes, whole);
  double highest = 0;
  for (Index member = 0; member < members.count(); ++member) highest = std::max(highest, vanishing_l1(members[member]));
  return {highest > 0 ? highest * (1 + 1e-9) : 1, std::sqrt(*least) / 10};
}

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

inline PenaltyPath<double> follow_path(AnyTrainer trainer, const Design& design, const LabelsView& y,
                                       const PathOptions& options, const NumbersView& weights) {
  PenaltyPath<double> path{descending(options.penalties), {}};
  if (path.penalties.empty()) {
    if (options.count < 2) fail("count is ", options.count, "; a path needs at least 2 penalties");
    const double highest = penalty_range(trainer, options.penalty, design, y, weights).highest;
    // Weights answer to the square root of l2 as they do to l1. With more columns than rows, low penalties only
    // overfit.
    const double decades = (options.penalty == Penalty::l1 ? 1 : 2) * (design.cols() > design.rows() ? 2 : 3);
    for (int i = 0; i < options.count; ++i) {
      path.penalties.push_back(highest * std::pow(10, -decades * i / (options.count - 1)));
    }
  }
  TileBuffer cache;
  const Design cached = design.cached(cache);
  WarmStart start;
  for (const double penalty : path.penalties) {
    set_penalty(trainer.options, options.penalty, penalty);
    start.apply(penalty, trainer.options);
    const Fit<double>& fit =
        path.fits.emplace_back(fit_design<double>(trainer.rule, trainer.options, cached, y, weights));
    if (fit.report.stop == Stop::cancelled) break;
    start.note(penalty, fit.model);
  }
  path.penalties.resize(path.fits.size());
  return path;
}

}  // namespace detail

/// Fits the trainer at each penalty, from the highest to the lowest.
template <Features X, class Scalar = typename X::Scalar>
PenaltyPath<Scalar> penalty_path(const AnyTrainer& trainer, const X& x, const LabelsView& y,
                                 const PathOptions& options = {}, const NumbersView& row_weights = {}) {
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

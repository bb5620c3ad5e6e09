// Dual coordinate ascent (Shalev-Shwartz and Zhang, 2013). Each row has dual variables r, which stand for its
// residuals, and the weights are those that these imply:
//   maximise  sum of weight * dual_value(r)  -  l2/2 * |W|^2,   W = -X' diag(weight) r / l2
// A step moves one row's toward the model's residuals. The intercepts are the multipliers of the constraint on the
// classes' totals, found by the method of multipliers.
#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <vector>

#include <hyperplane/solvers/detail/certificate/proof_rules.hpp>
#include <hyperplane/solvers/detail/dual/dense_epochs.hpp>
#include <hyperplane/solvers/detail/dual/dual_bound.hpp>
#include <hyperplane/solvers/detail/dual/sparse_epochs.hpp>
#include <hyperplane/solvers/detail/plan.hpp>

namespace hyperplane::detail {

class DualAscent {
 public:
  /// It starts from `state` if that is of a penalty at least as strong, and else without weights. `parameters` receives
  /// the result.
  DualAscent(const Problem& problem, Planner& planner, const Eigen::VectorXd& class_weights, DualState& state,
             Parameters& parameters, Monitor& monitor)
      : problem_(problem),
        planner_(planner),
        class_weights_(class_weights),
        state_(state),
        warm_(state.l2 >= problem.penalty.curvature()),
        parameters_(parameters = warm_ ? std::move(state.parameters) : prior_model(problem, class_weights)),
        monitor_(monitor),
        stiffness_(planner.stiffness().mean),
        duals_(problem, state, problem.intercepts(parameters)) {
    warm_ ? duals_.shrink(problem.penalty.curvature() / state.l2) : duals_.clear();
    state.l2 = 0;
    if (problem.design.sparse()) {
      epochs_ = std::make_unique<SparseEpochs>(problem, duals_, parameters, monitor);
    } else {
      epochs_ = std::make_unique<DenseEpochs>(problem, duals_, parameters, planner.stiffness().centres);
    }
    loosen_intercepts(total_weight() * fits());
  }

  /// Gives no reason to stop if it gives up because a primal method would now be faster.
  std::optional<Stop> run(const Goal& goal) {
    move_origin(problem_, epochs_->shifts(), 1, parameters_);
    const std::optional<Stop> stop = ascend(goal);
    move_origin(problem_, epochs_->shifts(), -1, parameters_);
    return stop;
  }

  /// Leaves the state for the next fit, once this one has converged.
  void keep_state() {
    const Parameters fitted = parameters_;
    epochs_->finish();
    state_.parameters = std::exchange(parameters_, fitted);
    state_.l2 = problem_.penalty.curvature();
  }

  double value() const { return value_; }

 private:
  std::optional<Stop> ascend(const Goal& goal) {
    Objective objective(problem_, monitor_, epochs_->shifts());
    DualSchedule& schedule = duals_.schedule();
    for (int epoch = 0;; ++epoch) {
      epochs_->run(epoch, focused() && epoch > 0 ? schedule.focused_epoch(epoch) : schedule.even_epoch(), stiff());
      monitor_.count_pass();
      const auto [gap, loss] = schedule.totals();
      // The intercepts must be able to make up for the centres without losing digits.
      if (!is_finite(gap) || !(largest_offset(problem_.weights(parameters_).read_only(), epochs_->shifts()) < 1e5)) {
        return std::nullopt;
      }
      value_ = loss + objective.penalty(parameters_);
      const double rate = gaps_.empty() ? 1 : std::min(gap / gaps_.back(), 1.0);
      const double allowance = goal.tolerance * value_;
      // The epoch's gap is a mean over its course, so what is left is less by about the rate.
      const bool near_end = gap * rate * doubt_ <= allowance;
      if (near_end && !goal.proved) return monitor_.announce(value_) ? Stop::converged : Stop::cancelled;
      const bool check = near_end || monitor_.passes() + 1 >= goal.max_passes;
      const bool proved = check && proves(goal.tolerance, gap * rate);
      const bool wanted = check ? monitor_.record(value_) : monitor_.announce(value_);
      if (proved) return Stop::converged;
      if (!wanted) value_ = objective.value(parameters_);
      if (!wanted) return Stop::cancelled;
      if (check && monitor_.passes() >= goal.max_passes) return Stop::pass_limit;
      gaps_.push_back(gap);
      planner_.note_row_loss(loss / total_weight());
      if (too_slow(allowance)) return std::nullopt;
      loosen_intercepts(loss);
      // The intercept is a constant feature whose penalty is centred on the last epoch's value, so that it fades.
      for (Index k = 0; k < problem_.planes; ++k) {
        problem_.intercepts(parameters_)[k] -= duals_.slack()[k] * duals_.imbalance()[k];
      }
    }
  }

  double fits() const { return to_double(problem_.bundled ? problem_.planes : 1); }
  double total_weight() const { return class_weights_.sum() / fits(); }

  /// If not, proximal centres would not repay their cost.
  bool stiff() const { return stiffness_ > cost::mild_stiffness * problem_.sharpness(); }

  /// Whether a few rows hold most of the gap.
  bool focused() const { return stiff() || problem_.family != Loss::log; }

  /// Whether the rate over the later half of the epochs promises more of them than a primal method would cost.
  bool too_slow(double allowance) const {
    const double patience = planner_.dual_patience();
    if (to_double(std::ssize(gaps_)) > patience) return true;
    const std::size_t span = gaps_.size() / 2;
    if (span == 0) return false;
    const double digits_gained = std::log(gaps_[gaps_.size() - 1 - span] / (gaps_.back() + 1e-300));
    const double digits_wanted = std::max(std::log(gaps_.back() / allowance + 1e-300), 1.0);
    const double epochs_left = digits_wanted * static_cast<double>(span) / std::max(digits_gained, 1e-9);
    if (span >= 2 && planner_.dense_dual_outgrown(epochs_left)) return true;
    if (to_double(std::ssize(gaps_)) < patience / 8) return false;
    return epochs_left > 2 * patience || gaps_.back() < 1e-3 * allowance;
  }

  /// An intercept moves by -slack * (its class's imbalance), which adds slack * weight to every row's stiffness. A
  /// small slack leaves the rows' steps long, but an epoch then cuts the intercept's error only by the factor
  /// 1 + slack * curvature, which is least for a rare class.
  void loosen_intercepts(double loss) {
    const double total = total_weight();
    const double bearable = 0.3 * stiffness_ * to_double(problem_.rows()) / total;
    for (Index k = 0; k < problem_.planes && problem_.intercept; ++k) {
      const double own = class_weights_[problem_.bundled ? 2 * k : k];
      const double rarer = std::min(own, problem_.bundled ? class_weights_[2 * k + 1] : total - own);
      const double curvature = rarer * loss / total + 1e-300;
      const double ample = std::max(20 / curvature, 0.5 / problem_.sharpness());  // less is not felt
      duals_.slack()[k] = std::max(focused() ? std::min(ample, bearable) : bearable, 10 / rarer) / problem_.sharpness();
    }
  }

  /// Sets the value, and tells whether it is proved to be within the tolerance. `expected` is the estimated gap.
  bool proves(double tolerance, double expected) {
    Objective objective(problem_, monitor_, epochs_->shifts());  // its partial sums are too large to keep
    const auto [primal, dual] = dual_bound(problem_, objective, parameters_, duals_.residuals().read_only());
    value_ = primal;
    const double gap = relative_gap(primal, primal - dual);
    if (is_finite(dual) && gap <= tolerance) {
      monitor_.note_gap(gap);
      return true;
    }
    doubt_ = std::clamp((primal - dual) / (expected + 1e-300), 1.0, 30.0);
    return false;
  }

  const Problem& problem_;
  Planner& planner_;
  const Eigen::VectorXd& class_weights_;
  DualState& state_;
  bool warm_;
  Parameters& parameters_;
  Monitor& monitor_;
  double stiffness_;
  DualVariables duals_;
  std::unique_ptr<DualEpochs> epochs_;
  std::vector<double> gaps_;
  double doubt_ = 1;  // how far the true gap was above its estimate
  double value_ = 0;
};

}  // namespace hyperplane::detail

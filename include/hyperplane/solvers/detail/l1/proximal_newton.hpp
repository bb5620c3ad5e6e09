// The exact solver with an L1 penalty. Each step minimises a quadratic model plus the penalty on a working set: the
// weights that are not 0, and those that break their optimality condition. Every pass checks that of all weights.
#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include <hyperplane/solvers/detail/certificate/certificate.hpp>
#include <hyperplane/solvers/detail/l1/column_model.hpp>
#include <hyperplane/solvers/detail/l1/matrix_model.hpp>
#include <hyperplane/solvers/detail/l1/subproblem.hpp>
#include <hyperplane/solvers/detail/line_search.hpp>
#include <hyperplane/solvers/settings.hpp>

namespace hyperplane::detail {

class ProximalNewton {
 public:
  /// `point` is the one that the objective has evaluated last, and follows the fit.
  ProximalNewton(const Context& context, const Exact& settings, Point& point)
      : context_(context),
        problem_(context.problem),
        settings_(settings),
        point_(point),
        optimality_(context),
        set_(context.problem, context.statistics) {}

  Stop run() {
    while (context_.monitor.passes() < settings_.max_passes) {
      optimality_.note(point_.value);
      const double allowance = allowance_at(point_, settings_.tolerance);
      const Drift drift = update_model();
      const double decrease = minimize_model(allowance);
      decrease_ = decrease > allowance ? decrease : 0;
      const bool nearly_done = set_.complete() && 5 * decrease <= allowance && !model_->needs_precision() &&
                               optimality_.slopes_are_settled(point_, allowance);
      const bool stepped = take_step();  // even from the optimum, since it sets weights to exactly 0
      const bool wanted = !stepped || context_.monitor.record(point_.value);
      drift_ = stepped ? context_.curvature.drift() : drift;
      const bool at_rest = age_ == 0 && !context_.curvature.remembers_guards() && decrease <= 1e-16 * point_.value;
      if (nearly_done && (at_rest || optimality_.curvature_holds(drift, drift_, decrease, allowance))) {
        return Stop::converged;
      }
      if (!wanted) return Stop::cancelled;
      const bool blind = 5 * decrease <= allowance && !optimality_.intercepts_are_settled(point_, allowance);
      if (nearly_done) context_.curvature.drop_guards();
      if (blind) context_.curvature.raise_guard();
      stale_ = nearly_done || blind || model_->needs_precision();
      precise_ |= model_->needs_precision();
      if ((!stepped || optimality_.stuck()) && !try_harder()) return nearly_done ? Stop::converged : Stop::stalled;
    }
    return Stop::pass_limit;
  }

 private:
  bool try_harder() {
    effort_ *= 8;
    stale_ = precise_ = true;
    return ++setbacks_ <= 8;
  }

  double columns() const { return to_double(std::ssize(set_.columns()) + 1); }

  double wanted_draws() const {
    const double affordable = context_.costs.pass() / (to_double(problem_.planes) * context_.costs.draw(columns()));
    return effort_ * std::max(16 * columns() + 500, affordable);
  }

  double matrix_cost() const {
    const double planes = to_double(problem_.planes);
    return context_.costs.blocks(std::max(1.0, planes * (planes - 1) / 2), wanted_draws(), columns());
  }

  bool prefers_matrix() const {
    const double size = to_double(set_.size());
    const bool fits = 8 * std::max(size * size, columns() * columns()) <= context_.costs.memory();
    if (problem_.distributed() && !fits) {
      fail("an L1 fit over several processes needs its ", set_.size(),
           " active weights' Hessian in memory; raise l1, or fit in one process");
    }
    constexpr double sweeps = 60;  // over the columns, in a usual step
    // The columns in the set are the commoner ones, and may well hold most of the entries.
    const double sweep =
        size * context_.statistics.rows * std::min(1.0, (context_.statistics.row_entries + 1) / columns());
    return problem_.distributed() || (fits && matrix_cost() + 3 * Costs::factorization(size) < sweeps * sweep + 1e6);
  }

  /// Returns how far the curvature has drifted from the model's.
  Drift update_model() {
    if (set_.update(point_, decrease_)) {
      model_.reset();
      as_matrix_ = prefers_matrix();
      if (as_matrix_) {
        model_ = std::make_unique<MatrixModel>(context_, set_);
      } else {
        model_ = std::make_unique<ColumnModel>(context_, set_);
      }
      stale_ = true;
    }
    const double regret = drift_.share * (age_ + 1) * context_.costs.pass();
    stale_ = stale_ || !as_matrix_ || regret > 0.05 * matrix_cost();
    age_ = stale_ ? 0 : age_ + 1;
    if (!stale_) return drift_;
    model_->refresh(wanted_draws(), precise_);
    context_.curvature.remember();
    return {};
  }

  /// Sets the direction, and returns the decrease that the model predicts.
  double minimize_model(double allowance) {
    const Eigen::VectorXd start = set_.pick(point_.parameters);
    const Eigen::VectorXd gradient = set_.pick(point_.gradient);
    Eigen::VectorXd penalties(set_.size());
    for (Index i = 0; i < set_.size(); ++i) penalties[i] = set_.is_weight(i) ? problem_.l1 : 0;
    L1Subproblem lasso(*model_, start, gradient, penalties);
    // A round costs little beside a pass with the matrix, and several passes with the columns.
    const double decrease = lasso.minimize(as_matrix_ ? 0.05 : 0.2, allowance);
    direction_.setZero(problem_.size());
    for (Index i = 0; i < set_.size(); ++i) direction_[set_.place(i)] = lasso.values()[i] - start[i];
    return decrease;
  }

  bool take_step() {
    // The L1 term is convex, so its mean slope over the step bounds it from above all the way.
    double penalty_slope = 0;
    for (Index i = 0; i < set_.size(); ++i) {
      const Index place = set_.place(i);
      if (set_.is_weight(i)) {
        penalty_slope += std::abs(point_.parameters[place] + direction_[place]) - std::abs(point_.parameters[place]);
      }
    }
    const auto slope = [&](const Point& point) {
      double sum = problem_.l1 * penalty_slope;
      for (Index i = 0; i < set_.size(); ++i) sum += point.gradient[set_.place(i)] * direction_[set_.place(i)];
      return sum;
    };
    const double start_slope = slope(point_);
    if (!is_finite(start_slope) || start_slope >= 0) return false;
    const Step step = search_line(context_.objective, point_, direction_, start_slope, 1, slope, trial_);
    if (step.length == 0) {
      context_.objective.evaluate(point_);  // the residuals are those of a rejected trial
      return false;
    }
    if (age_ == 0 && step.length < 1) effort_ *= 2;
    context_.curvature.adapt_guards(step.length, 1 - trial_.value / point_.value);
    model_->learn(set_.change(point_.parameters, trial_.parameters), set_.change(point_.gradient, trial_.gradient));
    std::swap(point_, trial_);
    return true;
  }

  Context context_;
  const Problem& problem_;
  const Exact& settings_;
  Point& point_;
  Point trial_;
  Optimality optimality_;
  WorkingSet set_;
  std::unique_ptr<QuadraticModel> model_;
  bool as_matrix_ = false;
  Parameters direction_;
  Drift drift_;
  double decrease_ = 0;  // of the last step, or 0 near the end
  double effort_ = 1;
  int setbacks_ = 0;
  int age_ = 0;  // steps since the model was refreshed
  bool precise_ = false;
  bool stale_ = true;
};

}  // namespace hyperplane::detail

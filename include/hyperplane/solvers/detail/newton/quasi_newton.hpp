// The exact solver for smooth objectives: L-BFGS around a preconditioner. With a fresh, whole Hessian at each step, as
// small problems get, it is Newton's method.
#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include <hyperplane/solvers/detail/certificate/certificate.hpp>
#include <hyperplane/solvers/detail/certificate/separation.hpp>
#include <hyperplane/solvers/detail/line_search.hpp>
#include <hyperplane/solvers/detail/newton/adaptive_preconditioner.hpp>
#include <hyperplane/solvers/detail/newton/lbfgs.hpp>
#include <hyperplane/solvers/settings.hpp>

namespace hyperplane::detail {

class QuasiNewton {
 public:
  /// `point` is the one that the objective has evaluated last, and follows the fit.
  QuasiNewton(const Context& context, const Exact& settings, Point& point)
      : context_(context),
        settings_(settings),
        point_(point),
        preconditioner_(context),
        memory_(memory_size(context), context.problem.threads),
        optimality_(context) {
    if (context.problem.l2 == 0) separation_.emplace(context);
  }

  Stop run() {
    refresh();
    while (true) {
      optimality_.note(point_.value);
      find_direction();
      if (separable()) return Stop::separable;
      if (optimal() && confirmed()) return Stop::converged;
      if (context_.monitor.passes() >= settings_.max_passes) return Stop::pass_limit;
      if (!preconditioner_.fresh() && preconditioner_.due(nearly_done(allowance()) || last_step_.length < 0.3)) {
        refresh();
        find_direction();
        if (optimal() && confirmed()) return Stop::converged;
      }
      if (take_step()) {
        if (!context_.monitor.record(point_.value)) return Stop::cancelled;
      } else if (const std::optional<Stop> stop = recover()) {
        return *stop;
      }
    }
  }

 private:
  /// The memory may cost about half as much as a pass.
  static Index memory_size(const Context& context) {
    return static_cast<Index>(std::clamp(context.costs.pass() / to_double(3 * context.problem.size()), 5.0, 30.0));
  }

  double allowance() const {
    return allowance_at(point_,
                        separation_ ? std::min(settings_.tolerance, Separation::tolerance) : settings_.tolerance);
  }

  bool nearly_done(double allowance) const { return 5 * decrease_ <= allowance; }

  bool optimal() const {
    const double allowed = allowance();
    if (!nearly_done(allowed) || !optimality_.slopes_are_settled(point_, allowed)) return false;
    if (optimality_.bounded_by_penalty(point_, allowed) || decrease_ <= 1e-17 * point_.value) return true;
    if (!last_step_.as_predicted() && decrease_ > 1e-12 * point_.value) return false;
    // The diagonal hides whole directions, such as a category's levels against the intercept, until the rest is
    // settled.
    if (!preconditioner_.whole()) {
      return optimality_.levelled_off(preconditioner_.diagonal() ? 1e-3 * allowed : allowed);
    }
    return optimality_.curvature_holds(preconditioner_.drift(), preconditioner_.drift_after_step(), decrease_,
                                       allowed) &&
           (!preconditioner_.singular() || optimality_.levelled_off(allowed));
  }

  /// Whether what seems optimal still does with the strongest preconditioner that is worth asking.
  bool confirmed() {
    while (!optimality_.bounded_by_penalty(point_, allowance()) && preconditioner_.seek_second_opinion()) {
      memory_.clear();
      refresh();
      find_direction();
      if (!optimal()) return false;
    }
    return true;
  }

  bool separable() {
    if (!separation_) return false;
    return separation_->complete(point_) ||
           (separation_->partial(point_, decrease_) && optimality_.slopes_are_settled(point_, 1e-6 * point_.value));
  }

  void refresh() {
    if (nearly_done(allowance())) {
      context_.curvature.drop_guards();
      const bool blind = decrease_ != 0 && !optimality_.intercepts_are_settled(point_, allowance());
      if (blind) context_.curvature.raise_guard();
    }
    // Old steps know what a partial Hessian leaves out, but only as long as the curvature is much the same.
    if (preconditioner_.whole() || (!preconditioner_.diagonal() && preconditioner_.drift().share > 0.3)) {
      memory_.clear();
    }
    preconditioner_.refresh();
  }

  void find_direction() {
    const double fitted =
        memory_.fitting_scale([&](const Parameters& values) { return preconditioner_.rough_square(values); });
    const auto precondition = [&](Parameters& values) { preconditioner_.apply(values, fitted); };
    decrease_ = -memory_.descend(point_.gradient, precondition, direction_) / 2;
  }

  bool take_step() {
    if (!is_finite(decrease_) || decrease_ <= 0 || optimality_.stuck()) return false;
    const auto slope = [&](const Point& point) { return dot(point.gradient, direction_, context_.problem.threads); };
    const double length = memory_.empty() ? stretch_ : 1;
    const Step step = search_line(context_.objective, point_, direction_, -2 * decrease_, length, slope, trial_);
    if (step.length == 0) return false;
    if (preconditioner_.fresh() && step.best_length < 0.5) preconditioner_.draw_more();
    // Far from the optimum the curvature falls along each step, so Newton's steps are too short again and again.
    stretch_ = preconditioner_.whole() && context_.problem.planes == 1 && decrease_ > 0.02 * trial_.value
                   ? std::clamp(step.best_length, 1.0, 2.0)
                   : 1;
    context_.curvature.adapt_guards(step.length, 1 - trial_.value / point_.value, !preconditioner_.whole());
    last_step_ = step;
    memory_.remember(point_, trial_);
    std::swap(point_, trial_);
    preconditioner_.note_step();
    return true;
  }

  /// No step helped. Tries again with better curvature, or gives the reason to stop.
  std::optional<Stop> recover() {
    context_.objective.evaluate(point_);  // the residuals are those of a rejected trial
    const bool best_effort = (preconditioner_.fresh() && memory_.empty()) || ++setbacks_ > 2;
    if (best_effort && !preconditioner_.strengthen()) {
      const double allowed = allowance();
      return nearly_done(allowed) && optimality_.slopes_are_settled(point_, allowed) ? Stop::converged : Stop::stalled;
    }
    memory_.clear();
    refresh();
    return std::nullopt;
  }

  Context context_;
  const Exact& settings_;
  Point& point_;
  Point trial_;
  AdaptivePreconditioner preconditioner_;
  Lbfgs memory_;
  Optimality optimality_;
  std::optional<Separation> separation_;
  Parameters direction_;
  double decrease_ = 0;  // that the quadratic model predicts for a full step
  Step last_step_{1, 1};
  double stretch_ = 1;
  int setbacks_ = 0;
};

}  // namespace hyperplane::detail

// The exact solver for smooth objectives: L-BFGS (Nocedal, 1980) whose first matrix is a preconditioner P,
//   direction = -(P, corrected by the latest steps and changes of gradient) * gradient
// With a fresh, whole Hessian at each step, as small problems get, it is Newton's method.
#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include <hyperplane/solvers/detail/certificate/certificate.hpp>
#include <hyperplane/solvers/detail/line_search.hpp>
#include <hyperplane/solvers/detail/newton/adaptive_preconditioner.hpp>
#include <hyperplane/solvers/detail/newton/lbfgs.hpp>
#include <hyperplane/solvers/detail/newton/rough_steps.hpp>

namespace hyperplane::detail {

class QuasiNewton {
 public:
  /// `point` is the one that the objective has evaluated last, and follows the fit.
  QuasiNewton(const Context& context, const Planner& planner, Method method, Certificate& certificate, Point& point)
      : context_(context),
        certificate_(certificate),
        point_(point),
        preconditioner_(context, planner, method),
        memory_(planner.lbfgs_memory(), context.problem.threads) {}

  Stop run(Index max_passes) {
    refresh();
    while (true) {
      find_direction();
      if (point_.rough) weigh_precision();
      if (const auto stop = point_.rough ? std::nullopt : certificate_.check(point_, decrease_)) return *stop;
      if (context_.monitor.passes() >= max_passes) return Stop::pass_limit;
      bool stepped = take_found_step() || take_own_step();
      if (!stepped && point_.rough) {
        evaluate_precisely();
      } else if (!stepped) {
        if (const std::optional<Stop> stop = certificate_.check_stalled(point_)) return *stop;
        stepped = take_found_step();
        if (!stepped && !try_harder()) return Stop::stalled;
      }
      if (stepped && !context_.monitor.record(point_.value)) return Stop::cancelled;
    }
  }

 private:
  void refresh() {
    // Old steps know what a partial Hessian leaves out, but only as long as the curvature is much the same.
    if (preconditioner_.whole() || (!preconditioner_.diagonal() && preconditioner_.staleness() > 0.3)) memory_.clear();
    preconditioner_.refresh();
  }

  void weigh_precision() {
    const RoughSteps::Need need = rough_steps_.judge(point_, decrease_, certificate_.allowance(point_));
    if (need == RoughSteps::Need::precise_next) context_.objective.set_rough(false);
    if (need != RoughSteps::Need::precise_now) return;
    evaluate_precisely();
    find_direction();
  }

  void evaluate_precisely() {
    context_.objective.set_rough(false);
    context_.objective.evaluate(point_);
  }

  void find_direction() {
    const double fitted =
        memory_.fitting_scale([&](const Parameters& values) { return preconditioner_.rough_square(values); });
    const auto precondition = [&](Parameters& values) { preconditioner_.apply(values, fitted); };
    decrease_ = -memory_.descend(point_.gradient, precondition, direction_) / 2;
  }

  bool take_own_step() {
    if (!preconditioner_.fresh() && preconditioner_.due(last_length_ < 0.3)) {
      if (decrease_ <= certificate_.allowance(point_)) context_.curvature.drop_guards();
      refresh();
      find_direction();
    }
    if (stagnation_.note(point_.value, decrease_)) return false;
    const Step step = search(direction_, -2 * decrease_, memory_.empty() ? stretch_ : 1);
    if (step.length == 0) return false;
    preconditioner_.note_best_length(step.best_length);
    // Far from the optimum the curvature falls along each step, so Newton's steps are too short again and again.
    stretch_ = preconditioner_.whole() && context_.problem.planes == 1 && decrease_ > 0.02 * trial_.value
                   ? std::clamp(step.best_length, 1.0, 2.0)
                   : 1;
    context_.curvature.adapt_guards(step.length, 1 - trial_.value / point_.value, !preconditioner_.whole());
    last_length_ = step.length;
    move_to_trial();
    return true;
  }

  /// A failed proof can show a way that the preconditioner does not see.
  bool take_found_step() {
    const Parameters& step = certificate_.found_step();
    if (step.size() == 0) return false;
    const double length = search(step, dot(point_.gradient, step, context_.problem.threads), 1).length;
    if (length == 0 || !certificate_.gains_enough(point_, trial_)) {
      context_.objective.evaluate(point_);
      return false;
    }
    last_length_ = 0;
    move_to_trial();
    return true;
  }

  Step search(const Parameters& direction, double start_slope, double length) {
    const auto slope = [&](const Point& point) { return dot(point.gradient, direction, context_.problem.threads); };
    return search_line(context_.objective, point_, direction, start_slope, length, slope, trial_);
  }

  void move_to_trial() {
    memory_.remember(point_, trial_);
    std::swap(point_, trial_);
    preconditioner_.note_step((trial_.value - point_.value) / certificate_.allowance(point_));
  }

  /// Returns false if there is nothing left to try. A class that is ruled out everywhere has no curvature, however
  /// hard its rows pull, so the first try raises the guard.
  bool try_harder() {
    if (++setbacks_ > 2 && !preconditioner_.strengthen()) return false;
    setbacks_ == 1 ? context_.curvature.raise_guard() : context_.curvature.drop_guards();
    memory_.clear();
    refresh();
    return true;
  }

  Context context_;
  Certificate& certificate_;
  Point& point_;
  Point trial_;
  AdaptivePreconditioner preconditioner_;
  Lbfgs memory_;
  RoughSteps rough_steps_{context_};
  Stagnation stagnation_{40, 1e-14};
  Parameters direction_;
  double decrease_ = 0;  // that the quadratic model predicts for a full step
  double last_length_ = 1;
  double stretch_ = 1;
  int setbacks_ = 0;
};

}  // namespace hyperplane::detail

// The preconditioner in force: refreshed when the planner says that it pays, and replaced by a stronger one when
// progress is poor.
#pragma once

#include <algorithm>
#include <cmath>
#include <memory>

#include <hyperplane/solvers/detail/newton/diagonal_preconditioner.hpp>
#include <hyperplane/solvers/detail/newton/hessian_preconditioners.hpp>
#include <hyperplane/solvers/detail/newton/valley_correction.hpp>
#include <hyperplane/solvers/detail/plan.hpp>

namespace hyperplane::detail {

class AdaptivePreconditioner {
 public:
  AdaptivePreconditioner(const Context& context, const Planner& planner, Method method)
      : context_(context), planner_(planner), valleys_(context) {
    change_to(method);
  }

  bool diagonal() const { return method_ == Method::diagonal_lbfgs; }
  bool whole() const { return method_ == Method::newton; }
  bool fresh() const { return fresh_; }

  /// The share of the Hessian that has changed since it was estimated.
  double drift() const { return drift_; }

  void apply(Parameters& values, double scale) {
    if (diagonal()) return current_->apply(values, scale);
    valleys_.add(values, 1, [&] { current_->apply(values, scale); });
  }
  double rough_square(const Parameters& values) const { return current_->rough_square(values); }

  void note_step() {
    fresh_ = false;
    drift_ = context_.curvature.drift();
  }

  bool due(bool in_doubt) const {
    const double noise = draws_ >= context_.costs.rows ? 0 : std::sqrt((context_.costs.cols + 1) / draws_);
    const double error = !whole() ? drift_ : in_doubt ? 1 : drift_ + 0.3 * noise;
    return planner_.refresh_due(method_, error, passes_since(refreshed_at_), wanted_draws()) || outgrown();
  }

  void refresh() {
    if (outgrown()) change_to(planner_.stronger(method_));
    draws_ = wanted_draws();
    double pivot = current_->refresh(draws_, precise_);
    if (!precise_ && pivot < 30 * damping_for(false)) {
      precise_ = true;
      pivot = current_->refresh(draws_, true);
    }
    if (!diagonal()) pivot < 30 * damping_for(true) ? valleys_.refresh(true) : valleys_.clear();
    context_.curvature.remember();
    fresh_ = true;
    drift_ = 0;
    refreshed_at_ = context_.monitor.passes();
  }

  /// A fresh estimate gave a step that was far too long, so it lacked rows that matter.
  void draw_more() { effort_ *= 2; }

  /// The last resort when no step helps. Returns false if there is nothing left to try.
  bool strengthen() {
    if (planner_.worth_a_last_try(method_)) {
      change_to(planner_.stronger(method_));
    } else if (diagonal() || (precise_ && effort_ >= context_.costs.rows)) {
      return false;
    } else {
      effort_ = context_.costs.rows;
      precise_ = true;
    }
    return true;
  }

 private:
  Index passes_since(Index then) const { return context_.monitor.passes() - then; }
  bool outgrown() const { return planner_.outgrown(method_, passes_since(changed_at_)); }
  double wanted_draws() const { return effort_ * planner_.draws(passes_since(changed_at_)); }

  void change_to(Method method) {
    method_ = method;
    changed_at_ = context_.monitor.passes();
    context_.monitor.note_method(name_of(method));
    current_.reset();
    if (diagonal()) {
      current_ = std::make_unique<DiagonalPreconditioner>(context_, valleys_);
    } else if (whole() && context_.problem.planes > 1) {
      current_ = std::make_unique<SoftmaxPreconditioner>(context_);
    } else {
      current_ = std::make_unique<BlockPreconditioner>(context_);
    }
  }

  Context context_;
  const Planner& planner_;
  Method method_ = Method::diagonal_lbfgs;
  ValleyCorrection valleys_;
  std::unique_ptr<Preconditioner> current_;
  double drift_ = 1;
  double draws_ = 0;
  double effort_ = 1;
  bool precise_ = false;
  bool fresh_ = false;
  Index refreshed_at_ = 0;
  Index changed_at_ = 0;
};

}  // namespace hyperplane::detail

// The preconditioner in force: refreshed when the planner says that it pays, and replaced by a stronger one when
// progress is poor.
#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <vector>

#include <hyperplane/solvers/detail/newton/diagonal_preconditioner.hpp>
#include <hyperplane/solvers/detail/newton/hessian_preconditioners.hpp>
#include <hyperplane/solvers/detail/newton/pooled_preconditioner.hpp>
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
  bool fresh() const { return steps_ == 0; }

  /// The share of the Hessian that has changed since it was estimated. Blocks are also blamed for the share of the
  /// passes since then that went to steps that were too long.
  double staleness() const {
    const double passes = to_double(passes_since(refreshed_at_));
    return drift_ + (diagonal() || whole() || passes == 0 ? 0 : 1 - to_double(steps_) / passes);
  }

  void apply(Parameters& values, double scale) {
    if (diagonal()) return current_->apply(values, scale);
    valleys_.add(values, 1, [&] { current_->apply(values, scale); });
    if (shortening_ < 1) detail::scale(shortening_, values.data(), values.size());
  }
  double rough_square(const Parameters& values) const { return current_->rough_square(values); }

  /// `gain` is how far the objective fell, in units of what may be left at the end.
  void note_step(double gain) {
    gains_.push_back(gain);
    ++steps_;
    drift_ = context_.curvature.drift();
  }

  bool due(bool in_doubt) const {
    const double noise = draws_ >= context_.costs.rows ? 0 : std::sqrt((context_.costs.cols + 1) / draws_);
    const double error = !whole() ? staleness() : in_doubt ? 1 : drift_ + 0.3 * noise;
    return planner_.refresh_due(method_, error, passes_since(refreshed_at_), wanted_draws()) || outgrown();
  }

  void refresh() {
    if (outgrown()) change_to(planner_.stronger(method_));
    draws_ = wanted_draws();
    double pivot = current_->refresh(draws_, precise_);
    const bool pooled = method_ == Method::pooled_lbfgs;  // which has no precise form
    if (!pooled && !precise_ && pivot < 30 * damping_for(false)) {
      precise_ = true;
      pivot = current_->refresh(draws_, true);
    }
    if (!diagonal()) pivot < 30 * damping_for(!pooled) ? valleys_.refresh(!pooled) : valleys_.clear();
    context_.curvature.remember();
    steps_ = 0;
    drift_ = 0;
    refreshed_at_ = context_.monitor.passes();
  }

  /// A whole, fresh Hessian whose step is far too long lacks rows that matter. Blocks lack more than rows can give, so
  /// their steps are shortened.
  void note_best_length(double length) {
    if (whole() && fresh() && length < 0.5) effort_ *= 2;
    if (!whole() && !diagonal()) {
      shortening_ = std::clamp(shortening_ * std::cbrt(std::clamp(length, 0.3, 2.0)), 0.3, 1.0);
    }
  }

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

  /// As the gains of the latest steps and of those before them promise; 0 until there are enough.
  double passes_left() const {
    const Index span = std::max<Index>(3, std::ssize(gains_) / 3);
    if (std::ssize(gains_) <= 2 * span) return 0;
    const double latest = std::accumulate(gains_.end() - span, gains_.end(), 1e-300);
    const double earlier = std::accumulate(gains_.end() - 2 * span, gains_.end() - span, 1e-300);
    const double passes_per_step = to_double(passes_since(changed_at_)) / to_double(std::ssize(gains_));
    return latest > 1 ? passes_per_step * to_double(span) * std::log(latest) / std::log(std::max(earlier / latest, 1.1))
                      : 0;
  }

  bool outgrown() const { return planner_.outgrown(method_, passes_since(changed_at_), passes_left()); }
  double wanted_draws() const { return effort_ * planner_.draws(method_, passes_since(changed_at_)); }

  void change_to(Method method) {
    method_ = method;
    changed_at_ = context_.monitor.passes();
    context_.monitor.note_method(name_of(method));
    current_.reset();
    gains_.clear();
    if (whole()) shortening_ = 1;
    if (diagonal()) {
      current_ = std::make_unique<DiagonalPreconditioner>(context_, valleys_);
    } else if (method == Method::pooled_lbfgs) {
      current_ = std::make_unique<PooledPreconditioner>(context_);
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
  std::vector<double> gains_;  // since the method changed
  double drift_ = 1;
  double draws_ = 0;
  double effort_ = 1;
  double shortening_ = 1;
  bool precise_ = false;
  Index steps_ = 0;  // since the refresh
  Index refreshed_at_ = 0;
  Index changed_at_ = 0;
};

}  // namespace hyperplane::detail

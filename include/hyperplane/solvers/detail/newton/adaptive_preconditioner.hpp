// Decides which preconditioner is worth its cost, when to refresh it, and from how many rows.
#pragma once

#include <algorithm>
#include <cmath>
#include <memory>

#include <hyperplane/solvers/detail/newton/diagonal_preconditioner.hpp>
#include <hyperplane/solvers/detail/newton/hessian_preconditioners.hpp>

namespace hyperplane::detail {

class AdaptivePreconditioner {
 public:
  /// Starts with the kind that should finish soonest.
  explicit AdaptivePreconditioner(const Context& context) : context_(context) {
    Kind best = Kind::diagonal;
    for (const Kind kind : {Kind::blocks, Kind::whole}) {
      if (fits_in_memory(kind) && fit_cost(kind) < fit_cost(best)) best = kind;
    }
    change_to(best);
  }

  bool diagonal() const { return kind_ == Kind::diagonal; }
  bool whole() const { return kind_ == Kind::whole; }
  bool fresh() const { return age_ == 0; }

  bool singular() const { return singular_; }
  Drift drift() const { return fresh() ? Drift() : drift_; }
  Drift drift_after_step() const { return drift_; }

  void apply(Parameters& values, double scale) { current_->apply(values, scale); }
  double rough_square(const Parameters& values) const { return current_->rough_square(values); }

  void note_step() {
    ++age_;
    drift_ = context_.curvature.drift();
  }

  /// A refresh is due once the passes made with an inexact Hessian, weighted by how inexact, outweigh its cost.
  bool due(bool in_doubt) const {
    const double noise = diagonal() || draws_ >= context_.statistics.rows ? 0 : std::sqrt(columns() / draws_);
    const double error = in_doubt && whole() ? 1 : drift_.share + (whole() ? 0.3 * noise : 0);
    const double passes = to_double(context_.monitor.passes() - refreshed_at_);
    // A partial Hessian stays inexact however fresh it is, so less of its error is owed to its age.
    const double patience = whole() ? 0.1 : diagonal() ? 1.5 : 0.4;
    return error * passes * step_cost(kind_) > patience * refresh_cost(kind_, wanted_draws()) || outgrown();
  }

  void refresh() {
    if (outgrown()) change_to(stronger());
    draws_ = wanted_draws();
    double pivot = current_->refresh(draws_, precise_);
    if (!precise_ && pivot < 30 * damping_for(false)) {
      precise_ = true;
      pivot = current_->refresh(draws_, true);
    }
    singular_ = pivot < 30 * damping_for(true);
    context_.curvature.remember();
    age_ = 0;
    refreshed_at_ = context_.monitor.passes();
  }

  /// A fresh estimate gave a step that was far too long, so it lacked rows that matter.
  void draw_more() { effort_ *= 2; }

  /// A partial Hessian can hide a long, flat valley. Moves to the next stronger kind for a second opinion, if that
  /// costs little beside the fit so far, or is over in an instant.
  bool seek_second_opinion() {
    constexpr double instant = 1e6;
    if (stronger() == kind_ || 8 * refresh_cost(stronger(), least_draws()) > spent() + instant) return false;
    change_to(stronger());
    return true;
  }

  /// The last resort when no step helps. Returns false if there is nothing left to try.
  bool strengthen() {
    if (stronger() != kind_ && fit_cost(stronger()) < 100 * fit_cost(kind_)) {
      change_to(stronger());
    } else if (diagonal() || (precise_ && effort_ >= context_.statistics.rows)) {
      return false;
    } else {
      effort_ = context_.statistics.rows;
      precise_ = true;
    }
    return true;
  }

 private:
  enum class Kind { diagonal, blocks, whole };

  double planes() const { return to_double(context_.problem.planes); }
  double columns() const { return to_double(context_.problem.cols() + 1); }
  double block_count(Kind kind) const {
    return kind == Kind::whole && planes() > 1 ? planes() * (planes() - 1) / 2 : planes();
  }
  double factor_count(Kind kind) const { return kind == Kind::whole ? 1 : planes(); }
  double factor_size(Kind kind) const {
    return kind == Kind::whole ? std::max(1.0, planes() - 1) * columns() : columns();
  }

  bool fits_in_memory(Kind kind) const {
    return 8 * factor_count(kind) * std::pow(factor_size(kind), 2) <= context_.costs.memory();
  }

  double step_cost(Kind kind) const {
    return context_.costs.pass() +
           (kind == Kind::diagonal ? 0 : factor_count(kind) * Costs::solution(factor_size(kind)));
  }

  double refresh_cost(Kind kind, double draws) const {
    if (kind == Kind::diagonal) return 1.5 * context_.costs.pass();
    return context_.costs.blocks(block_count(kind), draws, columns()) +
           factor_count(kind) * Costs::factorization(factor_size(kind));
  }

  /// What a fit usually takes: the closer the preconditioner, the fewer steps.
  double fit_cost(Kind kind) const {
    const double steps = kind == Kind::whole ? 12 : kind == Kind::blocks ? 45 : 120;
    return steps * step_cost(kind) + 5 * refresh_cost(kind, least_draws());
  }

  Kind stronger() const {
    const Kind next = diagonal() && planes() > 1 ? Kind::blocks : Kind::whole;
    return fits_in_memory(next) ? next : kind_;
  }

  double spent() const { return to_double(context_.monitor.passes() - changed_at_) * step_cost(kind_); }

  /// Progress is poor once this kind has cost as much as a whole fit with the next one would.
  bool outgrown() const { return stronger() != kind_ && spent() > fit_cost(stronger()); }

  double least_draws() const { return 4 * columns() + 200; }

  /// Later estimates get more rows, since they serve longer and are asked for more digits.
  double wanted_draws() const {
    const double budget = context_.costs.pass() * 0.15 * (2 + to_double(context_.monitor.passes() - changed_at_));
    return effort_ *
           std::max(least_draws(), std::min(300 * columns(), budget / (planes() * context_.costs.draw(columns()))));
  }

  void change_to(Kind kind) {
    kind_ = kind == Kind::blocks && planes() == 1 ? Kind::whole : kind;
    changed_at_ = context_.monitor.passes();
    current_.reset();
    if (diagonal()) {
      current_ = std::make_unique<DiagonalPreconditioner>(context_);
    } else if (whole() && planes() > 1) {
      current_ = std::make_unique<SoftmaxPreconditioner>(context_);
    } else {
      current_ = std::make_unique<BlockPreconditioner>(context_);
    }
  }

  Context context_;
  Kind kind_ = Kind::diagonal;
  std::unique_ptr<Preconditioner> current_;
  Drift drift_ = Drift::unknown();
  double draws_ = 0;
  double effort_ = 1;
  bool precise_ = false;
  bool singular_ = false;
  Index age_ = 0;
  Index refreshed_at_ = 0;
  Index changed_at_ = 0;
};

}  // namespace hyperplane::detail

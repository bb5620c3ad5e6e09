// Decides when a fit has ended. A method's own estimate of what is left only says when a proof is worth trying.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include <hyperplane/solvers/detail/certificate/newton_bound.hpp>
#include <hyperplane/solvers/detail/certificate/separating_column.hpp>
#include <hyperplane/solvers/detail/certificate/separation.hpp>

namespace hyperplane::detail {

/// When a fit may end.
struct Goal {
  double tolerance;
  Index max_passes;
  /// A fit that only gives another its start needs no proof.
  bool proved = true;
};

/// Each point passed to it is the one that the objective has evaluated last.
class Certificate {
 public:
  /// Places among the parameters, with a number for each.
  using Slopes = std::vector<std::pair<Index, double>>;

  Certificate(const Context& context, const Goal& goal)
      : context_(context), problem_(context.problem), goal_(goal), tolerance_(std::max(goal.tolerance, 1e-15)) {
    if (!problem_.penalty.absent()) return;
    const auto& weights = problem_.row_weights;
    // A sum of inverses is a bound that all processes can agree on.
    lightest_ = 1 / problem_.sum(1 / (weights.empty() ? 1 : *std::min_element(weights.begin(), weights.end())));
  }

  /// How far above the optimum the fit may end. Without a penalty it runs to full precision, which standard errors
  /// need, and at which separated rows have faded.
  double allowance(const Point& point) const {
    return (problem_.penalty.absent() ? std::min(tolerance_, 1e-12) : 0.999 * tolerance_ / (1 + tolerance_)) *
           point.value;
  }

  /// The reason to stop, if there is one. `estimate` is what the method expects to gain yet.
  std::optional<Stop> check(const Point& point, double estimate) {
    step_.resize(0);
    if (problem_.penalty.absent()) return check_unpenalized(point, estimate);
    if (!(estimate <= allowance(point))) return std::nullopt;
    if (!goal_.proved) return 5 * estimate <= allowance(point) ? std::optional(Stop::converged) : std::nullopt;
    return proves(point, false, FirstTilt::none(point)) ? std::optional(Stop::converged) : std::nullopt;
  }

  /// The same where no step helps any more, so that any proof is worth its cost.
  std::optional<Stop> check_stalled(const Point& point) {
    step_.resize(0);
    if (problem_.penalty.absent()) return judge_unpenalized(point, tolerance_ * point.value);
    return !goal_.proved || proves(point, true, FirstTilt::none(point)) ? std::optional(Stop::converged) : std::nullopt;
  }

  /// Whether a tilt by a step proves the optimum. It may be one that rounding keeps the parameters from taking.
  /// `known` are slopes that the step would leave if it were exact.
  bool proves_after(const Point& point, const Parameters& tilt, const Slopes& known, bool stalled) {
    Parameters slopes;
    if (!(context_.objective.tilt(tilt, slopes, false) <= allowance(point))) return false;
    add_scaled(1, point.gradient, slopes);
    Parameters exact = slopes;
    std::size_t band = PenaltyGaps::band_count;
    for (const auto& [place, slope] : known) {
      exact[place] = slope;
      if (place < problem_.weight_count()) {
        band = std::min(band, PenaltyGaps::band_below(context_.statistics, problem_.column_of(place)));
      }
    }
    return proves(point, stalled, {&tilt, slopes, exact, band});
  }

  /// A step that the latest check found, and that gains more than the method expected. Empty if there is none.
  Parameters& found_step() { return step_; }

  /// Whether such a step has paid. One that has not was held up by a row that the proof had left out.
  bool gains_enough(const Point& from, const Point& to) const { return from.value - to.value > allowance(from) / 10; }

  /// What proves the stop `separable`, for the centred columns.
  const Parameters& separating_direction() const { return separating_; }

 private:
  double work() const {
    return to_double(context_.monitor.passes()) * context_.costs.pass() + context_.monitor.other_work();
  }

  /// Dear proofs wait until the steps since the last attempt have cost as much, which at most doubles the time.
  bool due(double cost) {
    if (waiting_since_ < 0) waiting_since_ = work();
    const double waited = work() - waiting_since_;
    return cost <= 1.2 * (waited + context_.costs.pass()) && waited >= pause_ * context_.costs.pass();
  }
  void note_attempt() {
    waiting_since_ = work();
    pause_ += 1 + pause_ / 2;
  }

  bool affordable(const std::vector<int>& columns, bool last_resort) const {
    const double memory = std::max(context_.costs.memory(), last_resort ? cost::last_resort_memory : 0);
    return 8 * std::pow(context_.costs.unknowns(to_double(std::ssize(columns) + 1)), 2) <= memory;
  }

  bool accept(const Point& point, double gap) {
    if (!is_finite(gap) || gap > allowance(point)) return false;
    const double relative = relative_gap(point.value, uncentred_gap(context_, point, gap));
    const double rounding = relative_gap(point.value, uncentred_gap(context_, point, 0));
    if (relative <= goal_.tolerance) context_.monitor.note_gap(relative);
    return relative <= goal_.tolerance || (4 * rounding > goal_.tolerance && representable(point));
  }

  /// Whether the model keeps the objective's digits once its intercepts have made up for the centres.
  bool representable(const Point& point) const {
    return uncentred_gap(context_, point, 0) <= std::max(tolerance_, 1e-6) / 2 * point.value;
  }

  bool stands_in(const Point& point, const NewtonBound& bound, double allowed) const {
    return bound.estimate <= allowed && representable(point);
  }

  bool proves(const Point& point, bool stalled, const FirstTilt& first) {
    const double allowed = allowance(point);
    const PenaltyGaps gaps(context_, point.parameters, first.slopes);
    if (!first.step && gaps.all().total(0, point.value) <= allowed && accept(point, gradient_bound(context_, point))) {
      return true;
    }

    std::size_t band =
        std::min(gaps.bearable_band(point.value, allowed / 2), std::exchange(band_, PenaltyGaps::band_count));
    // A first tilt leaves only the largest columns to do, but a step in some of those disturbs the others.
    if (first.step) band = std::min(gaps.bearable_band(point.value, allowed / 2), first.highest_band);
    while (true) {
      std::vector<int> columns = PenaltyGaps::columns_above(context_.statistics, band);
      // The step pins the slopes of weights at 0, which many columns can seldom bear.
      if (!stalled && !problem_.penalty.smooth() && std::ssize(columns) > SubspaceHessian::most_orthogonal) {
        return false;
      }
      const double cost = context_.costs.newton_step(to_double(std::ssize(columns) + 1));
      if (!affordable(columns, stalled) || !(stalled      ? worth_a_last_try(cost)
                                             : first.step ? cost <= work() / 10 || due(cost)
                                                          : due(cost))) {
        return false;
      }
      NewtonBound bound = newton_bound(context_, point, first, std::move(columns), allowed);
      note_attempt();
      step_ = std::move(bound.step);
      band_ = bound.bearable_band;
      if (accept(point, bound.gap)) return true;
      if (!stalled || step_.size() > 0) return false;
      // Only rounding stands in the way, so the decrement stands in for the proof.
      if (band == 0) return !first.step && stands_in(point, bound, allowed);
      if (first.step && bound.bearable_band >= band) return false;
      band = bound.bearable_band < band ? bound.bearable_band : 0;
    }
  }

  /// An L1 fit has better remedies than a Hessian of many columns, most of whose weights are 0.
  bool worth_a_last_try(double cost) const { return problem_.penalty.smooth() || cost <= cost::instant + 3 * work(); }

  std::optional<Stop> check_unpenalized(const Point& point, double estimate) {
    // A row with a margin of 0 or less would cost at least its weight times ln 2.
    if (point.value < 0.01 * lightest_) {
      separating_ = point.parameters;
      return Stop::separable;
    }
    if (!(estimate <= 1e-6 * point.value)) return std::nullopt;
    const bool whole = affordable(all_columns(), true);
    const double newton_step = whole ? context_.costs.newton_step(context_.costs.cols + 1) : 0;
    if (estimate <= allowance(point) && (!std::exchange(judged_, true) || due(newton_step))) {
      const std::optional<Stop> stop = judge_unpenalized(point, allowance(point));
      return stop || whole ? stop : Stop::stalled;
    }
    if (!due(2 * newton_step + 6 * context_.costs.pass())) return std::nullopt;
    return separable(point, whole) ? std::optional(Stop::separable) : std::nullopt;
  }

  std::optional<Stop> judge_unpenalized(const Point& point, double allowed) {
    const bool whole = affordable(all_columns(), true);
    NewtonBound bound = whole ? newton_bound(context_, point, FirstTilt::none(point), all_columns(), allowed)
                              : NewtonBound{.degenerate = true};
    note_attempt();
    step_ = std::move(bound.step);
    if ((bound.degenerate || has_vanished_residual()) && separable(point, whole)) return Stop::separable;
    return stands_in(point, bound, allowed) ? std::optional(Stop::converged) : std::nullopt;
  }

  bool has_vanished_residual() const {
    const Strided<float> residuals = context_.objective.residuals();
    double count = 0;
    for (Index k = 0; k < residuals.rows; ++k) {
      const auto vanished = [](float residual) { return std::abs(residual) < 1e-20F; };
      count += std::any_of(residuals.at(k), residuals.at(k, residuals.cols), vanished);
    }
    return problem_.sum(count) > 0;
  }

  bool separable(const Point& point, bool whole) {
    std::optional<Parameters> direction;
    if (!std::exchange(columns_checked_, true)) direction = find_separating_column(context_);
    if (!direction && whole) direction = SeparationSearch(context_).find(point.parameters);
    note_attempt();
    if (direction) separating_ = *direction;
    return direction.has_value();
  }

  std::vector<int> all_columns() const { return PenaltyGaps::columns_above(context_.statistics, 0); }

  Context context_;
  const Problem& problem_;
  Goal goal_;
  double tolerance_;
  double lightest_ = 0;
  double waiting_since_ = -1;
  double pause_ = 0;  // the least passes between attempts, which grows as they fail
  bool judged_ = false;
  bool columns_checked_ = false;
  std::size_t band_ = PenaltyGaps::band_count;  // what the last attempt found bearable
  Parameters step_;
  Parameters separating_;
};

}  // namespace hyperplane::detail

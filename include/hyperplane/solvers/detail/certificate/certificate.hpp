// Decides when a fit has ended. A method's own estimate of what is left only says when a proof is worth trying.
#pragma once

#include <optional>

#include <hyperplane/solvers/detail/certificate/gap_proof.hpp>
#include <hyperplane/solvers/detail/certificate/unpenalized_verdict.hpp>

namespace hyperplane::detail {

/// Each point passed to it is the one that the objective has evaluated last.
class Certificate {
 public:
  Certificate(const Context& context, const Goal& goal)
      : monitor_(context.monitor),
        penalized_(!context.problem.penalty.absent()),
        reaches_infimum_(context.problem.family != Loss::log || context.problem.margin > 0),
        slow_below_(goal.slow_below),
        slow_after_(monitor_.passes() + 100),
        proved_(goal.proved),
        full_precision_(goal.full_precision && penalized_),
        rules_(context, goal),
        proof_(context, goal, rules_, step_),
        verdict_(context, rules_, step_) {}
  Certificate(const Certificate&) = delete;

  /// The gain that a method may leave. Slopes still show one that is far below the objective's own rounding.
  double allowance(const Point& point) const { return full_precision_ ? 1e-23 * point.value : rules_.allowance(point); }

  /// The reason to stop, if there is one. `estimate` is what the method expects to gain yet.
  std::optional<Stop> check(const Point& point, double estimate) {
    step_.resize(0);
    if (!penalized_) return verdict_.check(point, estimate);
    if (point.value < slow_below_ && monitor_.passes() > slow_after_) return Stop::stalled;
    if (!proved_) return converged_if(5 * estimate <= allowance(point));
    if (estimate <= allowance(point)) return conclude(point, proof_.proves(point, false));
    const bool runs_off = verdict_.fits_every_row(point) && rules_.due(0) && verdict_.separable_in_part(point, true);
    return runs_off ? std::optional(Stop::separable) : std::nullopt;
  }

  /// The same where no step helps any more.
  std::optional<Stop> check_stalled(const Point& point) {
    step_.resize(0);
    if (!penalized_) return verdict_.judge(point, rules_.tolerance() * point.value);
    return proved_ ? conclude(point, proof_.proves(point, true)) : Stop::converged;
  }

  /// The same with a tilt by the method's own step, as for `GapProof::proves_after`.
  std::optional<Stop> check_after(const Point& point, const Parameters& tilt, const GapProof::Slopes& known,
                                  bool stalled) {
    return conclude(point, proof_.proves_after(point, tilt, known, stalled));
  }

  /// A step that the latest check found, and that gains more than the method expected. Empty if there is none.
  const Parameters& found_step() const { return step_; }

  /// Whether such a step has paid. One that has not was held up by a row that the proof had left out.
  bool gains_enough(const Point& from, const Point& to) const { return from.value - to.value > allowance(from) / 10; }

  /// What proves the stop `separable`, for the centred columns.
  const Parameters& separating_direction() const { return verdict_.separating_direction(); }

 private:
  static std::optional<Stop> converged_if(bool done) { return done ? std::optional(Stop::converged) : std::nullopt; }

  /// A gap shows only how near the infimum is, which the log-loss need not reach if some columns are unpenalised.
  std::optional<Stop> conclude(const Point& point, bool proven) {
    if (reaches_infimum_ && (proven || !verdict_.fits_every_row(point))) return converged_if(proven);
    if (!verdict_.separable_in_part(point, proof_.met_degeneracy())) return converged_if(proven);
    monitor_.note_gap({});
    return Stop::separable;
  }

  Monitor& monitor_;
  bool penalized_;
  bool reaches_infimum_;  // as the hinges do
  double slow_below_;
  Index slow_after_;
  bool proved_;
  bool full_precision_;
  Parameters step_;
  ProofRules rules_;
  GapProof proof_;
  UnpenalizedVerdict verdict_;
};

}  // namespace hyperplane::detail

// Without a penalty there is no duality gap to show. A fit ends as separable, by a direction that proves it, or as
// converged, by the Newton decrement of the exact whole Hessian. Where only some columns are unpenalised, they too may
// separate.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include <hyperplane/solvers/detail/certificate/proof_rules.hpp>
#include <hyperplane/solvers/detail/certificate/separating_column.hpp>
#include <hyperplane/solvers/detail/certificate/separation.hpp>

namespace hyperplane::detail {

class UnpenalizedVerdict {
 public:
  UnpenalizedVerdict(const Context& context, ProofRules& rules, Parameters& found_step)
      : context_(context), problem_(context.problem), rules_(rules), step_(found_step) {
    if (problem_.penalty.covers_all()) return;
    const auto& weights = problem_.row_weights;
    // A sum of inverses is a bound that all processes can agree on.
    lightest_ = 1 / problem_.sum(1 / (weights.empty() ? 1 : *std::min_element(weights.begin(), weights.end())));
  }

  /// `estimate` is what the method expects to gain yet.
  std::optional<Stop> check(const Point& point, double estimate) {
    if (fits_every_row(point)) {
      separating_ = point.parameters;
      return Stop::separable;
    }
    if (!(estimate <= 1e-6 * point.value)) return std::nullopt;
    const bool whole = rules_.affordable(rules_.all_columns(), true);
    const double newton_step = whole ? context_.costs.newton_step(context_.costs.cols + 1) : 0;
    if (estimate <= rules_.allowance(point) && (!std::exchange(judged_, true) || rules_.due(newton_step))) {
      const std::optional<Stop> stop = judge(point, rules_.allowance(point));
      return stop || whole ? stop : Stop::stalled;
    }
    if (!rules_.due(2 * newton_step + 6 * context_.costs.pass())) return std::nullopt;
    return separable(point, whole) ? std::optional(Stop::separable) : std::nullopt;
  }

  /// The verdict now, whatever it costs.
  std::optional<Stop> judge(const Point& point, double allowed) {
    const bool whole = rules_.affordable(rules_.all_columns(), true);
    NewtonBound bound = whole ? newton_bound(context_, point, FirstTilt::none(point), rules_.all_columns(), allowed)
                              : NewtonBound{.degenerate = true};
    rules_.note_attempt();
    step_ = std::move(bound.step);
    if ((bound.degenerate || has_vanished_residual()) && separable(point, whole)) return Stop::separable;
    return rules_.stands_in(point, bound, allowed) ? std::optional(Stop::converged) : std::nullopt;
  }

  /// A row with a margin of 0 or less would cost at least its weight times ln 2.
  bool fits_every_row(const Point& point) const { return point.value < 0.01 * lightest_; }

  /// Whether the unpenalised columns of a penalised fit separate. It tries single ones, and all together if there is
  /// `reason` to.
  bool separable_in_part(const Point& point, bool reason) {
    if (problem_.penalty.covers_all() || (columns_checked_ && !reason)) return false;
    const std::vector<int> columns = PenaltyGaps::columns_above(context_, PenaltyGaps::unpenalized_band - 1);
    return separable(point, reason && rules_.affordable(columns, true));
  }

  const Parameters& separating_direction() const { return separating_; }

 private:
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
    if (whole || problem_.penalty.absent()) rules_.note_attempt();
    if (direction) separating_ = *direction;
    return direction.has_value();
  }

  Context context_;
  const Problem& problem_;
  ProofRules& rules_;
  Parameters& step_;
  double lightest_ = 0;
  bool judged_ = false;
  bool columns_checked_ = false;
  Parameters separating_;
};

}  // namespace hyperplane::detail

// Proves a penalised fit by a duality gap: from the gradient alone if that will do, and else after an exact Newton step
// in the columns whose share of that bound is too large.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include <hyperplane/solvers/detail/certificate/proof_rules.hpp>

namespace hyperplane::detail {

class GapProof {
 public:
  /// Places among the parameters, with a number for each.
  using Slopes = std::vector<std::pair<Index, double>>;

  /// `found_step` receives the step of an attempt that shows the optimum to be further off.
  GapProof(const Context& context, const Goal& goal, ProofRules& rules, Parameters& found_step)
      : context_(context), problem_(context.problem), goal_(goal), rules_(rules), step_(found_step) {}

  /// Where the method has `stalled`, any proof is worth its cost.
  bool proves(const Point& point, bool stalled) {
    const double allowed = rules_.allowance(point);
    const PenaltyGaps gaps(context_, point, point.gradient);
    if (gaps.all().total(0, point.value) <= allowed && accept(point, gradient_bound(context_, point))) return true;
    if (stalled && problem_.penalty.bounded() && accept(point, point.value - least_penalty())) return true;
    const std::size_t band = std::min(gaps.bearable_band(point.value, allowed / 2), band_);
    return proves_by_newton(point, FirstTilt::none(point), band, stalled);
  }

  /// Whether a tilt by a step proves the optimum. It may be one that rounding keeps the parameters from taking.
  /// `known` are slopes that the step would leave if it were exact.
  bool proves_after(const Point& point, const Parameters& tilt, const Slopes& known, bool stalled) {
    Parameters slopes;
    if (!(context_.objective.tilt(tilt, slopes, false) <= rules_.allowance(point))) return false;
    add_scaled(1, point.gradient, slopes);
    Parameters exact = slopes;
    std::size_t band = PenaltyGaps(context_, point, slopes).bearable_band(point.value, rules_.allowance(point) / 2);
    for (const auto& [place, slope] : known) {
      exact[place] = slope;
      // A Newton step in some columns of a valley would disturb the others.
      if (place < problem_.weight_count()) {
        band = std::min(band, PenaltyGaps::band_below(context_, problem_.column_of(place)));
      }
    }
    return proves_by_newton(point, {&tilt, slopes, exact}, band, stalled);
  }

  /// Whether an attempt since the last call has met a direction without curvature.
  bool met_degeneracy() { return std::exchange(degenerate_, false); }

 private:
  /// No loss is negative, so this bounds the optimum. It is close where bounds force weights that dwarf the loss.
  double least_penalty() const {
    Parameters rest = Parameters::Zero(problem_.size());
    context_.objective.confine(rest);
    return context_.objective.penalty(rest);
  }

  bool accept(const Point& point, double gap, bool assumed = false) {
    if (!is_finite(gap) || gap > rules_.allowance(point)) return false;
    const double root = rounding_root(context_, point);
    const double relative = rounded_gap(point, gap, root);
    const double rounding = rounded_gap(point, 0, root);
    if (relative <= goal_.tolerance && !assumed) context_.monitor.note_gap(relative);
    return relative <= goal_.tolerance || (4 * rounding > goal_.tolerance && rules_.representable(point));
  }

  bool worth_trying(const std::vector<int>& columns, bool tilted, bool stalled) {
    // The step pins the slopes of weights at 0, which many columns can seldom bear.
    const Index pinned =
        std::count_if(columns.begin(), columns.end(), [&](int col) { return problem_.penalty.of(col).l1 > 0; });
    if (!stalled && pinned > SubspaceHessian::most_orthogonal) return false;
    if (!rules_.affordable(columns, stalled)) return false;
    const double cost = context_.costs.newton_step(to_double(std::ssize(columns) + 1));
    if (stalled) return pinned == 0 || cost <= cost::instant + 3 * rules_.work();
    return (tilted && cost <= rules_.work() / 10) || rules_.due(cost);
  }

  /// It starts with the columns above `band`. Only a stalled fit goes on to more.
  bool proves_by_newton(const Point& point, const FirstTilt& first, std::size_t band, bool stalled) {
    const double allowed = rules_.allowance(point);
    band_ = PenaltyGaps::band_count;
    while (true) {
      std::vector<int> columns = PenaltyGaps::columns_above(context_, band);
      // Those that no bearable tilt can push off their kinks need no step.
      std::erase_if(columns, [&](int col) {
        return problem_.penalty.of(col).holds(column_at(problem_, point, first.slopes, col),
                                              slope_doubt(context_, col, allowed));
      });
      if (!worth_trying(columns, first.step != nullptr, stalled)) return false;
      NewtonBound bound = newton_bound(context_, point, first, std::move(columns), allowed);
      rules_.note_attempt();
      step_ = std::move(bound.step);
      band_ = bound.bearable_band;
      degenerate_ = degenerate_ || bound.degenerate;
      if (accept(point, bound.gap, bound.assumed)) return true;
      if (!stalled || step_.size() > 0) return false;
      // Only rounding stands in the way, so the decrement stands in for the proof.
      if (band == 0) return !first.step && rules_.stands_in(point, bound, allowed);
      if (first.step && bound.bearable_band >= band) return false;
      band = bound.bearable_band < band ? bound.bearable_band : 0;
    }
  }

  Context context_;
  const Problem& problem_;
  Goal goal_;
  ProofRules& rules_;
  Parameters& step_;
  std::size_t band_ = PenaltyGaps::band_count;  // what the last attempt found bearable
  bool degenerate_ = false;
};

}  // namespace hyperplane::detail

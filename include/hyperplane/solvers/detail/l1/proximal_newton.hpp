// The exact solver with an L1 penalty or bounds: proximal Newton (Lee, Sun and Saunders, 2014). Each step searches
// along
//   d = argmin  gradient' d + d' H d / 2 + l1 * |W + d|_1,   lower <= W + d <= upper
// on a working set: the weights that no kink holds, and those that break their optimality condition.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include <hyperplane/solvers/detail/certificate/certificate.hpp>
#include <hyperplane/solvers/detail/l1/proximal_direction.hpp>
#include <hyperplane/solvers/detail/line_search.hpp>

namespace hyperplane::detail {

class ProximalNewton {
 public:
  /// `point` is the one that the objective has evaluated last, and follows the fit.
  ProximalNewton(const Context& context, const Planner& planner, const Plan& plan, Certificate& certificate,
                 Point& point)
      : context_(context),
        problem_(context.problem),
        certificate_(certificate),
        point_(point),
        direction_(context, planner, plan, point) {}

  /// It takes a step even from the optimum, since that sets weights to exactly 0 or their bounds.
  Stop run(Index max_passes) {
    const Stop stop = descend(max_passes);
    centre_classes(true);  // steps leave noise in a shift that no penalty settles
    return stop;
  }

 private:
  static constexpr double noise = 1e-11;  // as a share of the objective

  Stop descend(Index max_passes) {
    while (context_.monitor.passes() < max_passes) {
      centre_classes(false);
      direction_.update_model(allowance());
      direction_.minimize_model(allowance());
      if (!context_.monitor.poll(0)) return Stop::cancelled;
      if (std::exchange(probing_, false)) {
        if (!take_step(true)) context_.objective.evaluate(point_);
        direction_.outdate();
        continue;
      }
      if (direction_.is_rounding_bound(allowance())) {
        if (const std::optional<Stop> stop = check_direction()) return *stop;
      }
      const bool stepped = !stagnation_.note(point_.value, direction_.decrease()) && take_step(false);
      if (!stepped && !evaluated_) context_.objective.evaluate(point_);
      const bool wanted = !stepped || context_.monitor.record(point_.value);
      const std::optional<Stop> stop =
          stepped ? certificate_.check(point_, direction_.decrease()) : certificate_.check_stalled(point_);
      if (stop) return *stop;
      if (!wanted) return Stop::cancelled;
      if (direction_.decrease() <= allowance()) context_.curvature.drop_guards();
      // A failed proof has taken the curvature from any row that may pin a weight, so the next step tries that.
      probing_ = certificate_.found_step().size() > 0;
      direction_.review(probing_);
      if (!stepped && !direction_.try_harder()) return Stop::stalled;
    }
    return Stop::pass_limit;
  }

  double allowance() const { return certificate_.allowance(point_); }

  /// Whether the direction, as a tilt of the dual point, proves the optimum.
  std::optional<Stop> check_direction() {
    if (!std::exchange(evaluated_, true)) {
      context_.objective.evaluate(point_);
      direction_.minimize_model(allowance());
    }
    // Once the model has only rounding left to gain, further steps will not help a proof that has failed.
    const bool hopeless = direction_.decrease() <= noise * point_.value && std::exchange(tried_at_rest_, true);
    return certificate_.check_after(point_, direction_.step(), direction_.settled_slopes(),
                                    hopeless || direction_.struggling());
  }

  /// Coupled hyperplanes cannot see a shift that they all share, so the penalty alone decides it.
  void centre_classes(bool only_unpenalized) {
    if (problem_.planes == 1) return;
    const auto weights = problem_.weights(point_.parameters);
    std::vector<double> column(to_size(weights.rows));
    bool moved = false;
    for (const int col : direction_.set().columns()) {
      for (Index k = 0; k < weights.rows; ++k) column[to_size(k)] = weights(k, col);
      const WeightPenalty penalty = problem_.penalty.of(col);
      if (only_unpenalized && !penalty.unpenalized()) continue;
      const double shift = penalty.best_shift(column);
      for (Index k = 0; k < weights.rows && shift != 0; ++k) {
        const double before = std::exchange(weights(k, col), penalty.moved(weights(k, col), -shift));
        point_.value += penalty.value(weights(k, col)) - penalty.value(before);
        problem_.weights(point_.gradient)(k, col) -= penalty.l2 * shift;
        moved = true;
      }
    }
    evaluated_ = !moved;
  }

  bool take_step(bool must_gain) {
    const WorkingSet& set = direction_.set();
    const Parameters& moves = direction_.step();
    // The L1 term is convex, so its mean slope over the step bounds it from above all the way.
    double penalty_slope = 0;
    for (Index i = 0; i < set.size(); ++i) {
      const Index place = set.place(i);
      penalty_slope += set.penalty(i).kink_rise(point_.parameters[place], moves[place]);
    }
    const auto slope = [&](const Point& point) {
      double sum = penalty_slope;
      for (Index i = 0; i < set.size(); ++i) sum += point.gradient[set.place(i)] * moves[set.place(i)];
      return sum;
    };
    const Step step = search_line(context_.objective, point_, moves, slope(point_), 1, slope, trial_);
    if (step.length == 0 || (must_gain && !certificate_.gains_enough(point_, trial_))) return false;
    context_.curvature.adapt_guards(step.length, 1 - trial_.value / point_.value);
    direction_.learn(step.length, trial_);
    std::swap(point_, trial_);
    return true;
  }

  Context context_;
  const Problem& problem_;
  Certificate& certificate_;
  Point& point_;
  Point trial_;
  ProximalDirection direction_;
  Stagnation stagnation_{6, noise};
  bool evaluated_ = true;  // the point has not been rounded since
  bool probing_ = false;
  bool tried_at_rest_ = false;
};

}  // namespace hyperplane::detail

// The exact solver: follows a plan until the certificate says that the fit has ended.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include <hyperplane/solvers/detail/compact_columns.hpp>
#include <hyperplane/solvers/detail/dual/dual_ascent.hpp>
#include <hyperplane/solvers/detail/l1/proximal_newton.hpp>
#include <hyperplane/solvers/detail/l1/screening.hpp>
#include <hyperplane/solvers/detail/newton/quasi_newton.hpp>
#include <hyperplane/solvers/detail/paths/hard_margin.hpp>
#include <hyperplane/solvers/detail/paths/smoothing.hpp>
#include <hyperplane/solvers/detail/starts/row_space.hpp>
#include <hyperplane/solvers/detail/starts/sample.hpp>
#include <hyperplane/solvers/settings.hpp>

namespace hyperplane::detail {

class ExactFit {
 public:
  ExactFit(const Goal& goal, Problem problem, Monitor& monitor)
      : goal_(goal),
        problem_(std::move(problem)),
        monitor_(monitor),
        planner_(problem_),
        class_weights_(problem_.class_weights()) {
    problem_.design = problem_.design.cached(cache_);
  }

  /// `parameters` holds the start and receives the result. A bundle that should be taken apart ends as stalled.
  Report run(Parameters& parameters) { return run(planner_.plan(is_zero(parameters)), parameters); }

  Report run(Plan plan, Parameters& parameters) {
    if (plan.method == Method::dual_ascent) {
      monitor_.note_method(name_of(plan.method));
      DualState own;
      DualAscent dual(problem_, planner_, class_weights_, problem_.memory ? problem_.memory->dual : own, parameters,
                      monitor_);
      std::optional<Stop> stop = dual.run(
          problem_.memory && problem_.memory->rough ? Goal{10 * goal_.tolerance, goal_.max_passes, false} : goal_);
      if (stop == Stop::converged && problem_.memory) dual.keep_state();
      if (stop == Stop::converged && goal_.full_precision) stop.reset();  // the last digits take a primal method
      if (stop || problem_.bundled) return monitor_.finish(stop.value_or(Stop::stalled), dual.value());
      plan = planner_.primal_plan(false);
    }
    return problem_.family == Loss::log ? run_primal(plan, parameters) : run_hinge(plan, parameters);
  }

  /// After the stop `separable`, the direction that proves it.
  const Parameters& separating_direction() const { return separating_; }

 private:
  static bool is_zero(const Parameters& parameters) {
    return std::all_of(parameters.data(), parameters.data() + parameters.size(),
                       [](double value) { return value == 0; });
  }

  /// Fits a smaller problem, whose passes and progress are not the caller's.
  static Parameters fit_aside(Problem problem, double tolerance) {
    problem.memory = nullptr;
    Monitor unwatched;
    Parameters parameters = Parameters::Zero(problem.size());
    ExactFit({.tolerance = tolerance, .max_passes = 300, .proved = false}, std::move(problem), unwatched)
        .run(parameters);
    return parameters;
  }

  /// For the centred columns.
  Parameters start(StartFrom from, Parameters given, const DataStatistics& statistics) const {
    if (from != StartFrom::given) monitor_.note_method(name_of(from));
    if (from == StartFrom::row_space) {
      const RowSpace space(problem_, statistics);
      // Solved far past the tolerance, so that the gradient alone proves the optimum.
      given = space.expand(fit_aside(space.twin(), std::max(1e-14, 1e-5 * goal_.tolerance)));
      remove_class_mean(problem_, given);  // no later step would
      return given;
    }
    std::optional<Problem> sample;
    if (from == StartFrom::sample) sample = sample_rows(problem_, class_weights_, planner_.sample_rows());
    if (sample) {
      given = fit_aside(std::move(*sample), 1e-3);
    } else if (problem_.planes == 1 && is_zero(given)) {  // softmax does better from 0, where its curvature is greatest
      given = prior_model(problem_, class_weights_);
    }
    if (problem_.penalty.smooth()) remove_class_mean(problem_, given);
    move_origin(problem_, statistics.shifts, 1, given);
    return given;
  }

  /// For a start that is worse than zeros. Where bounds rule those out, it may still be better than what is nearest.
  static void start_from_rest(Objective& objective, Point& point) {
    Point rest{Parameters::Zero(point.parameters.size())};
    objective.confine(rest.parameters);
    objective.evaluate(rest);
    if (is_finite(point.value) && point.value < rest.value) return objective.evaluate(point);
    point = std::move(rest);
  }

  /// Either hinge may take a path of easier fits.
  Report run_hinge(const Plan& plan, Parameters& parameters) {
    const auto fit_stage = [&](const Goal& goal, const Problem& easier, Parameters& start, Monitor& monitor) {
      ExactFit fit(goal, easier, monitor);
      Report report =
          fit.run_primal(is_zero(start) ? fit.planner_.primal_plan(true) : fit.planner_.stage_plan(), start);
      separating_ = fit.separating_;
      return report;
    };
    Stages stages(goal_, problem_, parameters, monitor_, fit_stage);
    if (plan.method == Method::smoothing) {
      monitor_.note_method(name_of(plan.method));
      return SmoothingPath(stages).run();
    }
    goal_.slow_below = hard_margin_loss * class_weights_.sum();
    Report report = run_primal(plan, parameters);
    if (report.stop != Stop::stalled || report.objective >= goal_.slow_below) return report;
    monitor_.resume(std::move(report));
    monitor_.note_method("hard-margin path");
    return follow_hard_margin(stages, class_weights_.sum());
  }

  Report run_primal(const Plan& plan, Parameters& parameters) {
    std::shared_ptr<const DataStatistics> own;
    auto& kept = problem_.memory ? problem_.memory->statistics : own;
    if (!kept) kept = std::make_shared<const DataStatistics>(problem_, monitor_);
    const DataStatistics& statistics = *kept;
    const bool suits_floats = statistics.suit_floats();
    if (suits_floats && planner_.float_copy_pays(plan.method)) {
      problem_.design = problem_.design.with_floats(cache_.rough, problem_.threads);
    }
    const CentredObjective centred(problem_, statistics, planner_.costs(), monitor_);
    const Context& context = centred.context();
    context.objective.set_rough(suits_floats && planner_.rough_pays(problem_.design.holds_floats()));
    Point point{start(plan.start, std::move(parameters), statistics)};
    context.objective.confine(point.parameters);
    context.objective.evaluate(point);
    const double at_zero = with_loss(problem_.loss(), [&](auto loss) { return loss.at_zero(problem_.classes()); });
    if (!is_finite(point.value) || point.value > 1.001 * statistics.total_weight * (at_zero + problem_.margin)) {
      start_from_rest(context.objective, point);
    }
    Certificate certificate(context, goal_);
    Stop stop = Stop::cancelled;
    if (monitor_.record(point.value)) {
      stop = problem_.penalty.smooth()
                 ? QuasiNewton(context, planner_, plan.method, certificate, point).run(goal_.max_passes)
                 : ProximalNewton(context, planner_, plan, certificate, point).run(goal_.max_passes);
    }
    if (point.rough) point.value = context.objective.value(point.parameters);
    parameters = std::move(point.parameters);
    move_origin(problem_, statistics.shifts, -1, parameters);
    separating_ = certificate.separating_direction();
    if (stop == Stop::separable) move_origin(problem_, statistics.shifts, -1, separating_);
    return monitor_.finish(stop, point.value);
  }

  Goal goal_;
  TileBuffer cache_;
  Problem problem_;
  Monitor& monitor_;
  Planner planner_;
  Eigen::VectorXd class_weights_;
  Parameters separating_;
};

/// Without bounds, softmax for two classes is logistic regression, shared out between two hyperplanes.
inline Report solve_two_class_softmax(const Goal& goal, const Problem& softmax, Parameters& parameters,
                                      Monitor& monitor) {
  Problem logistic = softmax;
  logistic.planes = 1;
  logistic.penalty = softmax.penalty.of_halves();
  Parameters earlier(logistic.size());
  Parameters later(logistic.size());
  get_plane(softmax, parameters, 0, earlier.data());
  get_plane(softmax, parameters, 1, later.data());
  add_scaled(-1, earlier, later);
  Report report = ExactFit(goal, std::move(logistic), monitor).run(later);
  for (const Index k : {1, 0}) {
    scale(k == 1 ? 0.5 : -1, later.data(), later.size());
    set_plane(softmax, later.data(), k, parameters);
  }
  return report;
}

inline Report solve_compact(const Goal& goal, const Problem& problem, Parameters& parameters, Monitor& monitor) {
  if (problem.coupled() && problem.planes == 2 && !problem.penalty.bounded()) {
    return solve_two_class_softmax(goal, problem, parameters, monitor);
  }
  Report report = ExactFit(goal, problem, monitor).run(parameters);
  if (problem.coupled()) remove_mean(problem.intercepts(parameters), problem.planes, 1);
  return report;
}

inline Report solve_screened(const Goal& goal, const Problem& problem, Parameters& parameters, Monitor& monitor) {
  std::optional<std::vector<int>> kept = screen_columns(problem);
  if (!kept) return solve_compact(goal, problem, parameters, monitor);
  return CompactColumns(problem, std::move(*kept), true).solve(parameters, [&](Problem compact, Parameters& picked) {
    compact.memory = nullptr;  // another penalty keeps other columns
    return solve_compact(goal, compact, picked, monitor);
  });
}

/// `parameters` holds the start and receives the result, as for every solver.
inline Report solve(const Exact& settings, Problem& problem, Parameters& parameters, Monitor& monitor) {
  const Goal goal{settings.tolerance, settings.max_passes, true, settings.full_precision};
  std::optional<std::vector<int>> kept = CompactColumns::needed(problem);
  if (!kept) return solve_screened(goal, problem, parameters, monitor);
  return CompactColumns(problem, std::move(*kept), false)
      .solve(parameters, [&](const Problem& compact, Parameters& picked) {
        return solve_screened(goal, compact, picked, monitor);
      });
}

}  // namespace hyperplane::detail

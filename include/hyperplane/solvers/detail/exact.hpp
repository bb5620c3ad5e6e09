// The exact solver: picks a method from the data, and hands over to another if progress is poor.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include <hyperplane/solvers/detail/dual/dual_ascent.hpp>
#include <hyperplane/solvers/detail/l1/proximal_newton.hpp>
#include <hyperplane/solvers/detail/newton/quasi_newton.hpp>
#include <hyperplane/solvers/detail/starts/row_space.hpp>
#include <hyperplane/solvers/detail/starts/sample.hpp>

namespace hyperplane::detail {

class ExactFit {
 public:
  ExactFit(const Exact& settings, Problem problem, Monitor& monitor)
      : settings_(settings), problem_(std::move(problem)), monitor_(monitor), class_weights_(problem_.class_weights()) {
    problem_.design = problem_.design.cached(cache_);
  }

  Report run(Parameters& parameters) {
    if (const std::optional<double> stiffness = stiffness_if_dual(problem_)) {
      parameters = prior_model(problem_, class_weights_);
      DualAscent dual(problem_, *stiffness, class_weights_, parameters, monitor_);
      if (const std::optional<Stop> stop = dual.run(settings_)) return monitor_.finish(*stop, dual.value());
    }
    return run_primal(parameters);
  }

 private:
  /// Fits a smaller problem, whose passes and progress are not the caller's.
  static Parameters fit_aside(Problem problem, double tolerance) {
    Monitor unwatched;
    Parameters parameters = Parameters::Zero(problem.size());
    ExactFit({.tolerance = tolerance, .max_passes = 300}, std::move(problem), unwatched).run(parameters);
    return parameters;
  }

  /// The start, for the shifted columns: the caller's, or one from a smaller problem where that pays.
  Parameters start(Parameters given, const DataStatistics& statistics, const Costs& costs) const {
    if (RowSpace::pays(problem_, costs)) {
      const RowSpace space(problem_, statistics);
      // Solved far past the tolerance, so that the gradient alone proves the optimum.
      return space.expand(fit_aside(space.twin(), std::max(1e-14, 1e-5 * settings_.tolerance)));
    }
    if (std::all_of(given.data(), given.data() + given.size(), [](double value) { return value == 0; })) {
      // Without a penalty a sample may be separable where the whole is not.
      std::optional<Problem> sample =
          problem_.l2 + problem_.l1 > 0 ? subsample(problem_, class_weights_) : std::nullopt;
      if (sample) {
        given = fit_aside(std::move(*sample), 1e-3);
      } else if (problem_.planes == 1) {  // softmax does better from 0, where its curvature is greatest
        given = prior_model(problem_, class_weights_);
      }
    }
    if (problem_.l1 == 0) remove_class_mean(problem_, given);
    move_origin(problem_, statistics.shifts, 1, given);
    return given;
  }

  Report run_primal(Parameters& parameters) {
    const DataStatistics statistics(problem_, monitor_);
    const Costs costs(problem_, statistics);
    Objective objective(problem_, monitor_, statistics.shifts);
    objective.keep_residuals();
    if (statistics.has_far_column()) objective.shift_tiles();
    Point point{start(std::move(parameters), statistics, costs)};
    objective.evaluate(point);
    if (!is_finite(point.value) || point.value > 1.001 * statistics.total_weight * std::log(problem_.classes())) {
      point.parameters.setZero();  // the start was worse than none
      objective.evaluate(point);
    }
    Curvature curvature(problem_, statistics, objective);
    const Context context{problem_, statistics, objective, curvature, costs, monitor_};
    Stop stop = Stop::cancelled;
    if (monitor_.record(point.value)) {
      stop = problem_.l1 > 0 ? ProximalNewton(context, settings_, point).run()
                             : QuasiNewton(context, settings_, point).run();
    }
    parameters = std::move(point.parameters);
    move_origin(problem_, statistics.shifts, -1, parameters);
    return monitor_.finish(stop, point.value);
  }

  Exact settings_;
  TileBuffer cache_;
  Problem problem_;
  Monitor& monitor_;
  Eigen::VectorXd class_weights_;
};

/// Softmax for two classes is logistic regression with half the L2 penalty, shared out between two hyperplanes.
inline Report solve_two_class_softmax(const Exact& settings, const Problem& softmax, Parameters& parameters,
                                      Monitor& monitor) {
  Problem logistic = softmax;
  logistic.planes = 1;
  logistic.l2 /= 2;
  Parameters earlier(logistic.size());
  Parameters later(logistic.size());
  get_plane(softmax, parameters, 0, earlier.data());
  get_plane(softmax, parameters, 1, later.data());
  add_scaled(-1, earlier, later);
  Report report = ExactFit(settings, std::move(logistic), monitor).run(later);
  for (const Index k : {1, 0}) {
    scale(k == 1 ? 0.5 : -1, later.data(), later.size());
    set_plane(softmax, later.data(), k, parameters);
  }
  return report;
}

/// `parameters` holds the start and receives the result, as for every solver.
inline Report solve(const Exact& settings, Problem& problem, Parameters& parameters, Monitor& monitor) {
  if (problem.planes == 2) return solve_two_class_softmax(settings, problem, parameters, monitor);
  Report report = ExactFit(settings, problem, monitor).run(parameters);
  if (problem.planes > 1) remove_mean(problem.intercepts(parameters), problem.planes, 1);
  return report;
}

}  // namespace hyperplane::detail

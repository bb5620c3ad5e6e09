// The exact solver: picks a method from the data, and hands over to another if progress is poor.
#pragma once

#include <algorithm>
#include <cmath>

#include <hyperplane/solvers/dual.hpp>
#include <hyperplane/solvers/proximal_newton.hpp>
#include <hyperplane/solvers/quasi_newton.hpp>

namespace hyperplane::detail {

/// The best model without features.
inline Parameters prior_model(const Problem& problem, const Eigen::VectorXd& class_weights) {
  Parameters parameters = Parameters::Zero(problem.size());
  for (Index k = 0; k < problem.planes && problem.intercept; ++k) {
    problem.intercepts(parameters)[k] = std::log(class_weights[problem.planes == 1 ? 1 : k] / class_weights[0]);
  }
  return parameters;
}

inline double prior_loss(const Problem& problem, const Eigen::VectorXd& class_weights) {
  const double total = class_weights.sum();
  double loss = 0;
  for (const double weight : class_weights)
    loss += weight * std::log(problem.intercept ? total / weight : to_double(problem.classes()));
  return loss;
}

/// Dual steps pay where a Hessian is out of reach and rows are short beside the penalty.
inline bool suits_dual(const Problem& problem, double stiffness) {
  const double unknowns = to_double(problem.cols());
  const double epoch = to_double(problem.rows()) * problem.row_cost(problem.design.row_entries());
  return is_finite(stiffness) && stiffness < TUNE("stiff", 300) &&
         to_double(problem.planes) * Costs::factorization(unknowns) > TUNE("dualcost", 1) * epoch;
}

inline Report solve_primal(const Exact& settings, const Problem& problem, const Eigen::VectorXd& class_weights,
                           Parameters& parameters, Monitor& monitor) {
  const Survey survey(problem, monitor);
  Objective objective(problem, monitor, survey.shifts);
  objective.keep_residuals();
  Point point{std::move(parameters)};
  const auto begin = [&] {
    if (problem.l1 == 0) remove_class_mean(problem, point.parameters);
    move_origin(problem, survey.shifts, 1, point.parameters);
    objective.evaluate(point);
  };
  begin();
  if (!is_finite(point.value) || point.value > 1.001 * prior_loss(problem, class_weights)) {  // a start worse than none
    point.parameters = prior_model(problem, class_weights);
    begin();
  }
  Curvature curvature(problem, survey, objective);
  const Costs costs(problem, survey);
  const Context context{problem, survey, objective, curvature, costs, monitor};
  Stop stop = Stop::cancelled;
  if (monitor.record(point.value)) {
    stop =
        problem.l1 > 0 ? ProximalNewton(context, settings, point).run() : QuasiNewton(context, settings, point).run();
  }
  parameters = std::move(point.parameters);
  move_origin(problem, survey.shifts, -1, parameters);
  return monitor.finish(stop, point.value);
}

inline Report solve_by_best_method(const Exact& settings, const Problem& problem, Parameters& parameters,
                                   Monitor& monitor) {
  const Eigen::VectorXd class_weights = problem.class_weights();
  if (parameters.isZero(0)) parameters = prior_model(problem, class_weights);
  if (problem.design.sparse() && problem.l1 == 0 && problem.l2 > 0 && !problem.distributed()) {
    if (const double stiffness = DualAscent::stiffness(problem); suits_dual(problem, stiffness)) {
      parameters = prior_model(problem, class_weights);
      DualAscent dual(problem, stiffness, class_weights, parameters, monitor);
      if (const std::optional<Stop> stop = dual.run(settings)) return monitor.finish(*stop, dual.value());
    }
  }
  return solve_primal(settings, problem, class_weights, parameters, monitor);
}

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
  later -= earlier;
  Report report = solve_by_best_method(settings, logistic, later, monitor);
  later /= 2;
  earlier = -later;
  set_plane(softmax, earlier.data(), 0, parameters);
  set_plane(softmax, later.data(), 1, parameters);
  return report;
}

/// `parameters` holds the start and receives the result, as for every solver.
inline Report solve(const Exact& settings, Problem& problem, Parameters& parameters, Monitor& monitor) {
  TileBuffer cache;
  const Design given = std::exchange(problem.design, problem.design.cached(cache));
  Report report = problem.planes == 2 ? solve_two_class_softmax(settings, problem, parameters, monitor)
                                      : solve_by_best_method(settings, problem, parameters, monitor);
  problem.design = given;
  if (problem.planes > 1) {
    auto intercepts = parameters.tail(problem.planes);
    intercepts.array() -= intercepts.mean();
  }
  return report;
}

}  // namespace hyperplane::detail

// Fits that follow a given plan, in place of the exact solver's own.
#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include <hyperplane/classifiers/classifiers.hpp>
#include <hyperplane/classifiers/detail/members.hpp>
#include <hyperplane/solvers/detail/exact.hpp>

namespace support {

using hyperplane::detail::Method;
using hyperplane::detail::Plan;
using hyperplane::detail::StartFrom;

inline bool ran(const hyperplane::Report& report, std::string_view method) {
  return std::find(report.methods.begin(), report.methods.end(), method) != report.methods.end();
}

inline hyperplane::detail::ElasticNet penalty_in(const hyperplane::Options& options) {
  const std::size_t features = std::max({options.penalty_factors.size(), options.lower.size(), options.upper.size()});
  return hyperplane::detail::penalty_of(options, static_cast<Eigen::Index>(features));
}

/// Every method with every start that it can have.
inline std::vector<Plan> possible_plans(const hyperplane::Options& options, bool sparse, int classes) {
  const hyperplane::detail::ElasticNet penalty = penalty_in(options);
  const bool quadratic = penalty.quadratic();
  std::vector<Method> methods{Method::diagonal_lbfgs, Method::newton};
  if (classes > 2) methods.push_back(Method::block_lbfgs);
  if (classes > 2 && quadratic && !sparse && options.intercept) methods.push_back(Method::pooled_lbfgs);
  if (!penalty.smooth()) methods = {Method::l1_matrix, Method::l1_columns};
  std::vector<Plan> plans;
  for (const Method method : methods) {
    plans.push_back({method, StartFrom::given, true});
    if (penalty.covers_all()) plans.push_back({method, StartFrom::sample, true});
    if (quadratic && !sparse) plans.push_back({method, StartFrom::row_space, true});
  }
  if (options.loss == hyperplane::Loss::hinge) plans = {{Method::smoothing}};
  if (quadratic) plans.insert(plans.end(), 2, {Method::dual_ascent});
  return plans;
}

struct PlannedFit : hyperplane::Fit<double> {
  /// A row per hyperplane, the intercept last. Empty unless the fit has ended as separable.
  hyperplane::Matrix<double> separating_direction;
};

/// Logistic regression for two classes, and else softmax. The labels are 0, 1, 2 ...
template <class X>
PlannedFit fit_by_plan(const Plan& plan, const hyperplane::Options& options, const X& x, const hyperplane::Labels& y,
                       std::span<const double> weights = {}) {
  namespace detail = hyperplane::detail;
  return detail::with_design(x, [&](const detail::Design& design) {
    detail::Labelling labelling = detail::label_rows(hyperplane::LabelsView(y), weights, options.class_weights);
    const int classes = static_cast<int>(labelling.classes.size());
    const auto rule = classes == 2 ? hyperplane::Rule::logistic : hyperplane::Rule::softmax;
    const detail::Problem problem = detail::whole_problem(rule, options, design, labelling);
    const auto planes_of = [&](const detail::Parameters& parameters) {
      hyperplane::Matrix<double> planes(parameters.size() > 0 ? problem.planes : 0, x.cols() + 1);
      for (Eigen::Index k = 0; k < planes.rows(); ++k) detail::get_plane(problem, parameters, k, &planes(k, 0));
      return planes;
    };
    const auto& settings = std::get<hyperplane::Exact>(options.solver);
    detail::Monitor monitor;
    detail::ExactFit fit({settings.tolerance, settings.max_passes}, problem, monitor);
    detail::Parameters parameters = detail::Parameters::Zero(problem.size());
    hyperplane::Report report = fit.run(plan, parameters);
    const hyperplane::Matrix<double> planes = planes_of(parameters);
    const hyperplane::Model<double> model(rule, planes.leftCols(x.cols()), planes.col(x.cols()),
                                          hyperplane::Labels::LinSpaced(classes, 0, classes - 1), 0.5,
                                          options.effective_loss());
    return PlannedFit{{model, std::move(report)}, planes_of(fit.separating_direction())};
  });
}

}  // namespace support

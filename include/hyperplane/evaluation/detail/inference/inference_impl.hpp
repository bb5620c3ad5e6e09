// A fit to full precision, and its table of coefficients.
#pragma once

#include <algorithm>

#include <hyperplane/classifiers/detail/members.hpp>
#include <hyperplane/data/detail/group_parts.hpp>
#include <hyperplane/data/split.hpp>
#include <hyperplane/evaluation/detail/inference/wald_inference.hpp>
#include <hyperplane/evaluation/inference.hpp>

namespace hyperplane::detail {

inline void check_inference_applies(Rule rule, const Options& options) {
  check(options);
  if (options.effective_loss() != Loss::log) refuse_inference("a support vector machine has no likelihood");
  if (rule != Rule::logistic && rule != Rule::softmax) {
    refuse_inference("one-vs-one and one-vs-rest are several fits, not one likelihood; use softmax");
  }
  if (options.effective_l2() > 0 || options.l1 > 0) {
    refuse_inference("a penalty pulls the weights toward 0; set ", options.l1 > 0 ? "l1 and l2" : "l2", " to 0");
  }
  if (!std::holds_alternative<Unweighted>(options.class_weights)) {
    refuse_inference("class weights make rows count as more or less evidence than they are; leave them out");
  }
  if (!std::holds_alternative<Exact>(options.solver)) {
    refuse_inference("they hold only at the optimum; use the exact solver");
  }
}

HYPERPLANE_COMPILED InferredFit infer_design(Rule rule, Options options, const Design& design, std::span<const int> y,
                                             RowWeights weights, const InferenceOptions& settings) {
  check_inference_applies(rule, options);
  check_labels(design.rows(), y, weights);
  Labelling rows = label_rows(y, weights, {});
  check_groups(settings.groups, design.rows());
  const Labels groups = rows.kept ? groups_of(settings.groups, *rows.kept) : settings.groups;
  const Index classes = std::ssize(rows.classes);
  check_class_count(rule, classes);
  if (const Index count = (classes - 1) * (design.cols() + options.intercept); count > max_inferred_coefficients) {
    refuse_inference("the model has ", count, " coefficients and the limit is ", max_inferred_coefficients);
  }
  const Problem problem = whole_problem(Rule::softmax, options, design, rows);
  if (problem.penalty.bounded()) {
    refuse_inference("a weight that a bound may hold has no normal distribution; leave out lower and upper");
  }
  WaldInference wald(problem, rows.classes, settings);
  double& tolerance = std::get<Exact>(options.solver).tolerance;
  tolerance = std::min(tolerance, 1e-10);
  auto [model, report] = fit_design<double>(rule, options, design, y, weights);
  if (report.stop == Stop::pass_limit || report.stop == Stop::cancelled) refuse_inference(describe(report.stop));
  wald.settle_from(model);  // Before the fit's own verdict, because it can name the columns.
  if (report.stop == Stop::separable) refuse_inference(describe(report.stop));
  if (groups.size() > 0) wald.cluster_by(rows_by_value(groups));
  Inference inference = wald.table();
  report.history.push_back(report.objective = inference.deviance / 2);
  report.converged = true;
  report.stop = Stop::converged;
  return {wald.model(rule), std::move(report), std::move(inference)};
}

}  // namespace hyperplane::detail

// The checks on the options of a fit.
#pragma once

#include <algorithm>
#include <utility>

#include <hyperplane/classifiers/detail/per_feature_options.hpp>
#include <hyperplane/classifiers/options.hpp>

namespace hyperplane::detail {

inline void check_loss(const Options& options) {
  if (options.effective_loss() == Loss::log) return;
  const auto& factors = options.penalty_factors;
  const bool all_exempt = !factors.empty() && std::count(factors.begin(), factors.end(), 0.0) == std::ssize(factors);
  if (std::holds_alternative<Exact>(options.solver) &&
      (all_exempt || (options.effective_l2() == 0 && options.l1 == 0))) {
    fail("a support vector machine needs a penalty, which is what widens its margin; set `.l2` above 0");
  }
  if (options.loss != Loss::hinge) return;
  if (options.l1 > 0) fail("the hinge takes only the L2 penalty; leave out `.l1`, or use the squared hinge");
  if (const auto* exact = std::get_if<Exact>(&options.solver); exact && exact->full_precision) {
    fail("full_precision needs a smooth loss; use the squared hinge, or a small tolerance");
  }
  if (std::holds_alternative<GradientDescent>(options.solver)) {
    fail("gradient descent needs a smooth loss; use the squared hinge, or another solver");
  }
}

HYPERPLANE_COMPILED void check(const Options& options) {
  for (const auto& [name, value] : {std::pair("l2", options.effective_l2()), std::pair("l1", options.l1)}) {
    if (!is_weight(value)) fail(name, " is ", value, "; it must be finite and not negative");
  }
  if (std::holds_alternative<Sgd>(options.solver)) {
    refuse_per_feature_options(options, "Sgd penalises all weights at once; use Exact or GradientDescent");
  }
  check_threads(options.threads);
  check_loss(options);
  std::visit([](const auto& solver) { check(solver); }, options.solver);
  if (const auto* given = std::get_if<std::map<int, double>>(&options.class_weights)) {
    for (const auto& [label, weight] : *given) {
      if (!is_weight(weight)) {
        fail("class_weights gives ", weight, " to class ", label, "; it must be finite and not negative");
      }
    }
  }
}

}  // namespace hyperplane::detail

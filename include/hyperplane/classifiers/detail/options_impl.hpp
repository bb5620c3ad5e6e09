// The checks on the options of a fit.
#pragma once

#include <utility>

#include <hyperplane/classifiers/detail/per_feature_options.hpp>
#include <hyperplane/classifiers/options.hpp>

namespace hyperplane::detail {

HYPERPLANE_COMPILED void check(const Options& options) {
  for (const auto& [name, value] : {std::pair("l2", options.effective_l2()), std::pair("l1", options.l1)}) {
    if (!is_weight(value)) fail(name, " is ", value, "; it must be finite and not negative");
  }
  if (std::holds_alternative<Sgd>(options.solver)) {
    refuse_per_feature_options(options, "Sgd penalises all weights at once; use Exact or GradientDescent");
  }
  check_threads(options.threads);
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

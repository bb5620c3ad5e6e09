// What the rules are called, in model files and for people.
#pragma once

#include <array>
#include <string_view>

#include <hyperplane/data/detail/text/unicode.hpp>
#include <hyperplane/model/model.hpp>

namespace hyperplane::detail {

inline constexpr std::array<std::string_view, 4> rule_names{"logistic", "softmax", "one_vs_one", "one_vs_rest"};

inline std::string_view rule_name(Rule rule) { return rule_names[static_cast<std::size_t>(rule)]; }

inline std::string model_title(const Model<double>& model) {
  constexpr std::array<std::string_view, 4> titles{"logistic regression", "softmax regression",
                                                   "one-vs-one logistic regression", "one-vs-rest logistic regression"};
  return concat(titles[static_cast<std::size_t>(model.rule())], " with ", count_of(model.features(), "feature"),
                " and ", model.classes().size(), " classes");
}

}  // namespace hyperplane::detail

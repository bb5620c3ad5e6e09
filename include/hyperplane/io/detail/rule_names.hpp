// What the rules and losses are called, in model files and for people.
#pragma once

#include <array>
#include <string_view>

#include <hyperplane/data/detail/text/unicode.hpp>
#include <hyperplane/model/model.hpp>

namespace hyperplane::detail {

inline constexpr std::array<std::string_view, 5> rule_names{"logistic", "softmax", "one_vs_one", "one_vs_rest",
                                                            "multi_label"};
inline constexpr std::array<std::string_view, 3> loss_names{"log", "squared_hinge", "hinge"};

inline std::string_view rule_name(Rule rule) { return rule_names[static_cast<std::size_t>(rule)]; }
inline std::string_view loss_name(Loss loss) { return loss_names[static_cast<std::size_t>(loss)]; }

inline std::string model_title(const Model<double>& model) {
  constexpr std::array<std::string_view, 5> schemes{"", "", "one-vs-one ", "one-vs-rest ", "multi-label "};
  constexpr std::array<std::string_view, 3> kinds{"logistic regression", "linear SVM (squared hinge)",
                                                  "linear SVM (hinge)"};
  const Index classes = model.classes().size();
  return concat(schemes[static_cast<std::size_t>(model.rule())],
                model.rule() == Rule::softmax ? "softmax regression" : kinds[static_cast<std::size_t>(model.loss())],
                " with ", count_of(model.features(), "feature"), " and ",
                model.rule() == Rule::multi_label ? count_of(classes, "label") : concat(classes, " classes"));
}

}  // namespace hyperplane::detail

// All that `train` can be told. The command line's options have the same names.
#pragma once

#include <optional>

#include <hyperplane/classifiers/options.hpp>
#include <hyperplane/data/encoding_learner.hpp>
#include <hyperplane/data/split.hpp>

namespace hyperplane {

/// The penalty to choose by cross-validation.
enum class AutoPenalty { none, l2, l1 };

struct TrainingOptions {
  ColumnOptions columns{};
  std::optional<Rule> rule{};  ///< Unset, it is logistic for two classes and softmax for more.
  Options fit{};
  AutoPenalty auto_penalty = AutoPenalty::none;
  bool standardize = true;  ///< The numbers of a table; never those of a LIBSVM file.
  std::string positive{};   ///< Of two classes, the one that a positive score and the threshold are about.
  double threshold = 0.5;
  SplitOptions split{};  ///< A `test_fraction` of 0 scores the training rows.
  int folds = 0;         ///< If given, all rows are scored by cross-validation in place of the split.
  TableFormat format{};
  bool keep_features = false;  ///< Keeps the scored rows' features, which the HTML report needs.

  Rule rule_for(Index classes) const { return rule.value_or(classes == 2 ? Rule::logistic : Rule::softmax); }

  EncodingStyle encoding_style() const {
    const bool penalised = auto_penalty != AutoPenalty::none || fit.effective_l2() > 0 || fit.l1 > 0;
    return {.scale = standardize, .centre = standardize && fit.intercept, .base_levels = !penalised && fit.intercept};
  }

  void refuse_columns_of_libsvm(const std::string& file) const {
    const Names named = columns.hints().columns;
    const bool only_label = std::count(named.begin(), named.end(), "label") == std::ssize(named);
    if (only_label && columns.drop.empty() && columns.text.empty()) return;
    detail::fail(file, " is a LIBSVM file, which has no columns to name; leave out ", detail::listed(named));
  }

  /// The sorted classes, but with the positive one last. It refuses classes that these options do not suit.
  Names ordered(Names classes) const {
    if (classes.size() < 2)
      detail::fail("all rows have the label ", detail::listed(classes), "; a classifier needs at least two classes");
    if (classes.size() > 2 && (!positive.empty() || threshold != 0.5 || rule == Rule::logistic)) {
      detail::fail(rule == Rule::logistic ? "--model logistic"
                   : positive.empty()     ? "--threshold"
                                          : "--positive",
                   " needs two classes, but there are ", classes.size(), ": ", detail::listed(classes),
                   rule == Rule::logistic ? "; use softmax, ovo or ovr" : "");
    }
    if (positive.empty()) return classes;
    const int index = detail::NameFinder(classes, detail::level_key).find(positive).index;
    if (index < 0)
      detail::fail("--positive is ", detail::in_quotes(positive), ", but the classes are ", detail::listed(classes));
    std::swap(classes[detail::to_size(index)], classes.back());
    return classes;
  }
};

namespace detail {

[[noreturn]] inline void refuse_untrained_classes(const std::string& file, const Names& absent) {
  fail(file, ": no training row has the label ", listed(absent),
       "; if the file is sorted by label, leave out --no-shuffle");
}

}  // namespace detail
}  // namespace hyperplane

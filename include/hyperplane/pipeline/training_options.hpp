// All that `train` can be told.
#pragma once

#include <optional>

#include <hyperplane/classifiers/options.hpp>
#include <hyperplane/data/detail/encoding/encoding_learner.hpp>
#include <hyperplane/data/split.hpp>
#include <hyperplane/evaluation/threshold.hpp>

namespace hyperplane {

/// The penalty to choose by cross-validation.
enum class AutoPenalty { none, l2, l1 };

struct TrainingOptions {
  ColumnOptions columns{};
  std::optional<Rule>
      rule{};  ///< Unset, it is logistic for two classes, and softmax or with a hinge one-vs-rest for more.
  Options fit{};
  AutoPenalty auto_penalty = AutoPenalty::none;
  bool standardize = true;  ///< The numbers of a table; never those of a LIBSVM file or a matrix.
  std::string positive{};   ///< Of two classes, the one that a positive score and the threshold are about.
  double threshold = 0.5;
  SplitOptions split{};  ///< A `test_fraction` of 0 scores the training rows.
  int folds = 0;         ///< If given, all rows are scored by cross-validation in place of the split.
  TableFormat format{};
  bool keep_features = false;  ///< Keeps the scored rows' features, which the HTML report needs.
  /// The column whose equal values keep rows on one side of every split and fold; "" for none. Unset, it is an id that
  /// repeats, if there is one.
  std::optional<std::string> group{};
  /// Chooses the threshold. This and `calibrate` go by out-of-fold scores within the training rows.
  std::optional<ThresholdGoal> threshold_for{};
  bool calibrate = false;  ///< Scales and shifts the hyperplanes so that the probabilities are true.
};

namespace detail {

inline Rule rule_for(const TrainingOptions& options, Index classes) {
  const Rule for_many = options.fit.effective_loss() == Loss::log ? Rule::softmax : Rule::one_vs_rest;
  return rule_in_force(options.rule.value_or(classes == 2 ? Rule::logistic : for_many), options.fit, classes);
}

inline bool decides_out_of_fold(const TrainingOptions& options) { return options.calibrate || options.threshold_for; }
inline bool sets_threshold(const TrainingOptions& options) { return options.threshold != 0.5 || options.threshold_for; }

/// Refuses a threshold or a calibration that could not be had, before anything is fitted.
inline void check_decisions(const TrainingOptions& options) {
  if (options.threshold_for) check(*options.threshold_for);
  if (options.threshold_for && options.threshold != 0.5) fail("give either `.threshold` or `.threshold_for`, not both");
  if (sets_threshold(options) && !options.calibrate && options.fit.effective_loss() != Loss::log) {
    fail("a `.threshold` is a probability, and a support vector machine has none; add `.calibrate`");
  }
  if (options.calibrate && !options.fit.intercept) {
    fail("`.calibrate` moves the intercept, so it cannot go with `.intercept = false`");
  }
}

inline EncodingStyle encoding_style(const TrainingOptions& options) {
  const bool penalised =
      options.auto_penalty != AutoPenalty::none || options.fit.effective_l2() > 0 || options.fit.l1 > 0;
  return {.scale = options.standardize,
          .centre = options.standardize && options.fit.intercept,
          .base_levels = !penalised && options.fit.intercept,
          .bound = penalised && options.standardize};
}

inline void refuse_columns_of_libsvm(const ColumnOptions& columns, const std::string& file) {
  const Names named = columns.hints().columns;
  const bool only_label = std::count(named.begin(), named.end(), "label") == std::ssize(named);
  if (only_label && columns.drop.empty() && columns.text.empty()) return;
  fail(file, " is a LIBSVM file, which has no columns to name; leave out ", listed(named));
}

inline bool asks_for_several_labels(const TrainingOptions& options) {
  return !options.columns.multi_label.empty() || options.rule == Rule::multi_label;
}

inline void check_suits_several_labels(const TrainingOptions& options) {
  if (options.rule.value_or(Rule::multi_label) != Rule::multi_label) {
    fail("these rows can have several labels, each of which gets a hyperplane of its own; leave out `.rule`");
  }
  if (!options.positive.empty()) fail("a multi-label model detects every label; leave out `.positive`");
  if (options.calibrate || (sets_threshold(options) && options.fit.effective_loss() != Loss::log)) {
    fail(options.calibrate ? "`.calibrate` needs rows that have one label each"
                           : "a `.threshold` is a probability, which a support vector machine lacks",
         "; for several labels, the log `.loss` gives probabilities");
  }
}

/// The sorted classes, but with the positive one last. It refuses classes that these options do not suit.
inline Names ordered_classes(const TrainingOptions& options, Names classes) {
  if (asks_for_several_labels(options)) {
    fail("a multi-label model needs lists of labels: a table or a matrix with `.multi_label`, or a MultiLabelDataset");
  }
  if (classes.size() < 2) {
    fail("all rows have the label ", listed(classes), "; a classifier needs at least two classes");
  }
  if (classes.size() > 2 && (!options.positive.empty() || sets_threshold(options) || options.rule == Rule::logistic)) {
    fail(options.rule == Rule::logistic ? "`.rule = Rule::logistic`"
         : options.positive.empty()     ? "`.threshold`"
                                        : "`.positive`",
         " needs two classes, but there are ", classes.size(), ": ", listed(classes),
         options.rule == Rule::logistic ? "; use another `.rule`" : "");
  }
  if (options.positive.empty()) return classes;
  const int index = NameFinder(classes, level_key).find(options.positive).index;
  if (index < 0) fail("`.positive` is ", in_quotes(options.positive), ", but the classes are ", listed(classes));
  std::swap(classes[to_size(index)], classes.back());
  return classes;
}

}  // namespace detail
}  // namespace hyperplane

// The options that all trainers share.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <variant>
#include <vector>

#include <hyperplane/core/detail/row_weights.hpp>
#include <hyperplane/model/model.hpp>
#include <hyperplane/solvers/report.hpp>
#include <hyperplane/solvers/settings.hpp>

namespace hyperplane {

struct Unweighted {};
/// Gives every class the same total weight, and keeps the total of all.
struct Balanced {};
/// A map gives the factor for each label; labels that it lacks get 1.
using ClassWeights = std::variant<Unweighted, Balanced, std::map<int, double>>;

struct Zeros {};
/// Weights and intercepts uniform on [0, 1).
struct RandomStart {
  std::uint64_t seed = 0;
};
/// A model must have the same rule, classes and feature count as the one to be fitted.
using Start = std::variant<Zeros, RandomStart, Model<double>, Model<float>>;

/// Every solver minimises:  sum over rows of weight * loss  +  l2/2 * |W|^2  +  l1 * |W|_1.
struct Options {
  /// 1/C. Unset, it is 1, or 0 when `l1` is given.
  std::optional<double> l2{};
  double l1 = 0;
  /// Intercepts are never penalised.
  bool intercept = true;
  Solver solver{};
  /// These multiply the row weights.
  ClassWeights class_weights{};
  Start start{};
  /// 0 for all. The count never changes a bit of the model.
  int threads = 0;
  ProgressCallback progress{};
  /// Unset, it is the trainer's own. `OneVsOne`, `OneVsRest` and `MultiLabel` take any.
  std::optional<Loss> loss{};
  /// One for each feature, or none. Each multiplies both penalties of that feature's weights; 0 leaves them
  /// unpenalised.
  std::vector<double> penalty_factors{};
  /// Bounds on each feature's weights, in every hyperplane: one for each feature, or none. They may be infinite.
  std::vector<double> lower{};
  std::vector<double> upper{};

  /// The L2 penalty in force.
  double effective_l2() const { return l2.value_or(l1 > 0 ? 0 : 1); }
  Loss effective_loss() const { return loss.value_or(Loss::log); }
};

namespace detail {

HYPERPLANE_COMPILED void check(const Options& options);

/// A support vector machine's own rule, `Rule::logistic`, has a hyperplane for each class where there are more than
/// two.
inline Rule rule_in_force(Rule rule, const Options& options, Index classes) {
  if (options.effective_loss() == Loss::log) return rule;
  if (rule == Rule::softmax) fail("softmax has the log-loss; for another `.loss`, use one-vs-rest or one-vs-one");
  return rule == Rule::logistic && classes > 2 ? Rule::one_vs_rest : rule;
}

}  // namespace detail
}  // namespace hyperplane

#ifndef HYPERPLANE_SEPARATE_COMPILATION
#include <hyperplane/classifiers/detail/options_impl.hpp>
#endif

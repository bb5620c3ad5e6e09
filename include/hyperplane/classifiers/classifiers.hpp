// The trainers. A trainer holds only options; its const `fit` returns a model and a report.
#pragma once

#include <utility>

#include <hyperplane/classifiers/options.hpp>
#include <hyperplane/core/detail/compiled.hpp>
#include <hyperplane/core/label_sets.hpp>
#include <hyperplane/core/vector_view.hpp>
#include <hyperplane/math/detail/design/design.hpp>
#include <hyperplane/math/detail/design/pass.hpp>

namespace hyperplane {

template <Real Scalar>
struct Fit {
  Model<Scalar> model;
  Report report;
};

namespace detail {

template <Real Scalar>
Fit<Scalar> fit_design(Rule rule, const Options& options, const Design& design, std::span<const int> y,
                       RowWeights row_weights, const Processes& processes = {});

/// `targets` has a column for each class: of 0 and 1 for `Rule::multi_label`, and else of soft labels.
template <Real Scalar>
Fit<Scalar> fit_design(Rule rule, const Options& options, const Design& design, const Design& targets,
                       RowWeights row_weights);

template <Sparse Sets>
Fit<double> fit_label_sets(const Options& options, const Design& design, const Sets& sets, RowWeights row_weights) {
  return with_design(sets, [&](const Design& targets) {
    return fit_design<double>(Rule::multi_label, options, design, targets, row_weights);
  });
}

template <class X, class Targets>
Fit<ModelScalar<X>> fit_to_matrix(Rule rule, const Options& options, const X& x, const Targets& targets,
                                  RowWeights row_weights) {
  if constexpr (PlainNumbers<Targets>) {
    return fit_to_matrix(rule, options, x, as_vector(targets), row_weights);
  } else {
    return with_design(x, [&](const Design& design) {
      return with_design(targets, [&](const Design& columns) {
        return fit_design<ModelScalar<X>>(rule, options, design, columns, row_weights);
      });
    });
  }
}

#ifdef HYPERPLANE_SEPARATE_COMPILATION
extern template Tile load_tile(Strided<const double>, RowSet, Layout, TileBuffer&);
#endif

}  // namespace detail

/// Like a span, it must not outlive what it views.
template <class P>
struct SoftLabels {
  const P& probabilities;
};

/// A distribution for each row in place of its label, with a column for each of the classes 0, 1, 2 ... A vector holds
/// the probabilities of class 1.
template <detail::ExpectedSamples P>
SoftLabels<P> soft_labels(const P& probabilities) {
  return {probabilities};
}

/// Fits a rule that is chosen at run time. `x` has one sample per row, and is not copied; `y` holds any integer labels.
template <detail::ExpectedFeatures X>
Fit<ModelScalar<X>> fit(Rule rule, const Options& options, const X& x, const LabelsView& y) {
  detail::check_not_transposed(x.rows(), x.cols(), y.size());
  return detail::with_design(x, [&](const detail::Design& design) {
    return detail::fit_design<ModelScalar<X>>(rule, options, design, y, {});
  });
}

/// A row of weight 2 counts like two rows, and one of weight 0 is not even read.
template <detail::ExpectedFeatures X>
Fit<ModelScalar<X>> fit(Rule rule, const Options& options, const X& x, const LabelsView& y,
                        const NumbersView& row_weights) {
  detail::check_not_transposed(x.rows(), x.cols(), y.size());
  detail::check_row_count("row_weights", detail::to_size(row_weights.size()), x.rows());
  return detail::with_design(x, [&](const detail::Design& design) {
    return detail::fit_design<ModelScalar<X>>(rule, options, design, y, row_weights);
  });
}

template <detail::ExpectedFeatures X, class P>
Fit<ModelScalar<X>> fit(Rule rule, const Options& options, const X& x, const SoftLabels<P>& y,
                        const NumbersView& row_weights = {}) {
  if (rule == Rule::multi_label) detail::fail("a multi-label fit takes targets of 0 and 1, not soft labels");
  return detail::fit_to_matrix(rule, options, x, y.probabilities, row_weights);
}

template <Rule ModelRule, Loss OwnLoss = Loss::log>
class Trainer {
 public:
  static constexpr Rule rule = ModelRule;

  Trainer() : Trainer(Options{}) {}
  explicit Trainer(Options options) : options_(std::move(options)) {
    if (OwnLoss != Loss::log && !options_.loss) options_.loss = OwnLoss;
    if ((rule == Rule::logistic || rule == Rule::softmax) &&
        (options_.effective_loss() == Loss::log) != (OwnLoss == Loss::log)) {
      detail::fail(OwnLoss == Loss::log
                       ? "logistic and softmax regression have the log-loss; for a hinge, use LinearSvm"
                       : "LinearSvm has a hinge; for the log-loss, use LogisticRegression or OneVsRest");
    }
    detail::check(options_);
  }

  const Options& options() const { return options_; }

  template <detail::ExpectedFeatures X>
  Fit<ModelScalar<X>> fit(const X& x, const LabelsView& y) const {
    return hyperplane::fit(rule, options_, x, y);
  }

  template <detail::ExpectedFeatures X>
  Fit<ModelScalar<X>> fit(const X& x, const LabelsView& y, const NumbersView& row_weights) const {
    return hyperplane::fit(rule, options_, x, y, row_weights);
  }

  template <detail::ExpectedFeatures X, class P>
  Fit<ModelScalar<X>> fit(const X& x, const SoftLabels<P>& y, const NumbersView& row_weights = {}) const {
    return hyperplane::fit(rule, options_, x, y, row_weights);
  }

 private:
  Options options_;
};

/// Two classes and one hyperplane; a positive score means the greater label.
using LogisticRegression = Trainer<Rule::logistic>;
/// One hyperplane per class, fitted together.
using SoftmaxRegression = Trainer<Rule::softmax>;
/// A hyperplane for each pair of classes, and a majority vote.
using OneVsOne = Trainer<Rule::one_vs_one>;
/// A hyperplane for each class against the others.
using OneVsRest = Trainer<Rule::one_vs_rest>;
/// A support vector machine, with the squared hinge unless told: one hyperplane for two classes, and else one for each
/// class against the others.
using LinearSvm = Trainer<Rule::logistic, Loss::squared_hinge>;

/// One hyperplane for each label, of which a row may have any number.
class MultiLabel {
 public:
  MultiLabel() = default;
  explicit MultiLabel(Options options) : options_(std::move(options)) { detail::check(options_); }

  const Options& options() const { return options_; }

  /// `targets` is a dense or sparse matrix of 0 and 1, with a column for each label.
  template <detail::ExpectedFeatures X, detail::ExpectedFeatures Targets>
  Fit<ModelScalar<X>> fit(const X& x, const Targets& targets, const NumbersView& row_weights = {}) const {
    return detail::fit_to_matrix(Rule::multi_label, options_, x, targets, row_weights);
  }

 private:
  Options options_;
};

/// Any trainer of one label a row, or `{rule, options}` for a rule that is chosen at run time.
struct AnyTrainer {
  AnyTrainer(Rule chosen, Options given) : rule(chosen), options(std::move(given)) { detail::check(options); }
  template <Rule ModelRule, Loss OwnLoss>
  AnyTrainer(const Trainer<ModelRule, OwnLoss>& trainer) : AnyTrainer(ModelRule, trainer.options()) {}

  Rule rule;
  Options options;
};

}  // namespace hyperplane

#ifndef HYPERPLANE_SEPARATE_COMPILATION
#include <hyperplane/classifiers/detail/classifiers_impl.hpp>
#endif

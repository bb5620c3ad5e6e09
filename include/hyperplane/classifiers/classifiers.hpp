// The four trainers. A trainer holds only options; its const `fit` returns a model and a report.
#pragma once

#include <utility>

#include <hyperplane/classifiers/options.hpp>
#include <hyperplane/core/detail/compiled.hpp>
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

#ifdef HYPERPLANE_SEPARATE_COMPILATION
extern template Tile load_tile(Strided<const double>, RowSet, Layout, TileBuffer&);
#endif

}  // namespace detail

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

template <Rule ModelRule>
class Trainer {
 public:
  static constexpr Rule rule = ModelRule;

  Trainer() = default;
  explicit Trainer(Options options) : options_(std::move(options)) { detail::check(options_); }

  const Options& options() const { return options_; }

  template <detail::ExpectedFeatures X>
  Fit<ModelScalar<X>> fit(const X& x, const LabelsView& y) const {
    return hyperplane::fit(rule, options_, x, y);
  }

  template <detail::ExpectedFeatures X>
  Fit<ModelScalar<X>> fit(const X& x, const LabelsView& y, const NumbersView& row_weights) const {
    return hyperplane::fit(rule, options_, x, y, row_weights);
  }

 private:
  Options options_;
};

/// Two classes and one hyperplane; a positive score means the greater label.
using LogisticRegression = Trainer<Rule::logistic>;
/// One hyperplane per class, fitted together.
using SoftmaxRegression = Trainer<Rule::softmax>;
/// A logistic regression for each pair of classes, and a majority vote.
using OneVsOne = Trainer<Rule::one_vs_one>;
/// A logistic regression of each class against the others.
using OneVsRest = Trainer<Rule::one_vs_rest>;

/// Any of the four trainers, or `{rule, options}` for a rule that is chosen at run time.
struct AnyTrainer {
  AnyTrainer(Rule chosen, Options given) : rule(chosen), options(std::move(given)) { detail::check(options); }
  template <Rule ModelRule>
  AnyTrainer(const Trainer<ModelRule>& trainer) : AnyTrainer(ModelRule, trainer.options()) {}

  Rule rule;
  Options options;
};

}  // namespace hyperplane

#ifndef HYPERPLANE_SEPARATE_COMPILATION
#include <hyperplane/classifiers/detail/classifiers_impl.hpp>
#endif

// A fitted classifier: a stack of hyperplanes, and a rule that turns their scores into labels and probabilities.
#pragma once

#include <algorithm>
#include <functional>
#include <utility>

#include <hyperplane/core/detail/inputs.hpp>
#include <hyperplane/core/detail/row_weights.hpp>
#include <hyperplane/model/detail/best_labels.hpp>
#include <hyperplane/model/detail/instances.hpp>
#include <hyperplane/model/detail/probabilities.hpp>
#include <hyperplane/model/detail/scorer.hpp>
#include <hyperplane/model/loss.hpp>
#include <hyperplane/model/rule.hpp>

namespace hyperplane {

/// A row for each sample, with its best labels first.
template <Real Scalar = double>
struct TopLabels {
  Matrix<int> labels;
  Matrix<Scalar> values;  ///< Their `class_values`: probabilities, or scores if the model has none.
};

/// Immutable, so threads can share it. In every call, `x` is a matrix with one sample per row or one sample: a
/// compile-time vector, a standard vector or a span. `threads` is 0 for all; only large batches use more than one.
template <Real Scalar = double>
class Model {
 public:
  /// `weights` is hyperplanes by features, and `classes` ascends. With two classes, the greater is predicted where its
  /// probability exceeds `threshold`; under `Rule::multi_label`, whose classes count from 0, every such label is.
  Model(Rule rule, Matrix<Scalar> weights, Vector<Scalar> intercepts, Labels classes, double threshold = 0.5,
        Loss loss = Loss::log)
      : rule_(rule),
        scorer_(std::move(weights), std::move(intercepts)),
        classes_(std::move(classes)),
        threshold_(threshold),
        loss_(loss) {
    check();
    cutoff_ = detail::cutoff_of(threshold);
  }

  Rule rule() const { return rule_; }
  const Matrix<Scalar>& weights() const { return scorer_.weights(); }
  const Vector<Scalar>& intercepts() const { return scorer_.intercepts(); }
  const Labels& classes() const { return classes_; }
  double threshold() const { return threshold_; }
  Index features() const { return scorer_.features(); }
  Loss loss() const { return loss_; }

  /// False for a support vector machine.
  bool has_probabilities() const { return loss_ == Loss::log; }

  Model with_threshold(double threshold) const { return {rule_, weights(), intercepts(), classes_, threshold, loss_}; }

  /// The same rule, classes, threshold and loss over other hyperplanes.
  Model with_hyperplanes(Matrix<Scalar> weights, Vector<Scalar> intercepts) const {
    return {rule_, std::move(weights), std::move(intercepts), classes_, threshold_, loss_};
  }

  template <Real Other>
  Model<Other> cast() const {
    return {rule_, weights().template cast<Other>(), intercepts().template cast<Other>(), classes_, threshold_, loss_};
  }

  /// The label of each row, or an `int` for one sample, which allocates nothing.
  template <detail::ExpectedSamples X>
  auto predict(const X& x, [[maybe_unused]] int threads = 0) const {
    if (rule_ == Rule::multi_label) {
      detail::fail("a multi-label model gives a row any number of labels; use predict_sets or top_k");
    }
    return with_samples(x, [&](const auto& view) {
      if constexpr (one_sample<X>) {
        return scorer_.with_scores_of_one(view, [&](const auto& score) { return label(score); });
      } else {
        return labels_of(view, threads);
      }
    });
  }

  /// The labels of a multi-label model that pass its threshold. Without probabilities, those with a positive score.
  template <detail::ExpectedSamples X>
  LabelSets predict_sets(const X& x, int threads = 0) const {
    if (rule_ != Rule::multi_label) detail::fail("predict_sets needs a multi-label model; use predict or top_k");
    return with_samples(x, [&](const auto& view) { return detail::labels_above(cutoff_, scorer_, view, threads); });
  }

  /// The `k` likeliest labels of each row, or all if there are fewer, whatever the threshold.
  template <detail::ExpectedSamples X>
  TopLabels<Scalar> top_k(const X& x, Index k, int threads = 0) const {
    if (k < 1) detail::fail("top_k: k is ", k, "; it must be at least 1");
    return with_samples(x, [&](const auto& view) {
      const Index kept = std::min<Index>(k, classes_.size());
      TopLabels<Scalar> top{Matrix<int>(view.rows, kept), Matrix<Scalar>(view.rows, kept)};
      scorer_.for_each_scored_tile(view, threads, [&](Index first, detail::Strided<Scalar> scores) {
        detail::write_top_labels(rule_, has_probabilities(), classes_, scores,
                                 detail::strided(top.labels).middle_rows(first, scores.cols),
                                 detail::strided(top.values).middle_rows(first, scores.cols));
      });
      return top;
    });
  }

  /// Writes one probability per class into `out`. If that has the right shape, only one-vs-one allocates.
  template <detail::ExpectedSamples X, class Out>
  requires Dense<Out> || detail::PlainNumbers<std::remove_reference_t<Out>>
  void predict_proba(const X& x, Out&& out, int threads = 0) const {
    if (!has_probabilities()) detail::refuse_without_probabilities("predict_proba");
    if constexpr (Dense<Out>) {
      with_samples(x, [&](const auto& view) {
        detail::write_probabilities(
            rule_, scorer_, view,
            detail::shaped_output<one_sample<X>>("predict_proba", out, view.rows, classes_.size()), threads);
      });
    } else {
      predict_proba(x, detail::as_vector(out), threads);
    }
  }

  /// One probability column per class, in the order of `classes()`.
  template <detail::ExpectedSamples X>
  auto predict_proba(const X& x, int threads = 0) const {
    Result<X> probabilities;
    predict_proba(x, probabilities, threads);
    return probabilities;
  }

  /// One score column per hyperplane.
  template <detail::ExpectedSamples X>
  auto decision_function(const X& x, int threads = 0) const {
    return scaled_scores("decision_function", x, nullptr, threads);
  }

  /// One score column per class, the highest for the best: -s and s for a single hyperplane, and under one-vs-one the
  /// votes plus m / (3 |m| + 3) for the summed margin m. Otherwise these are the `decision_function`.
  template <detail::ExpectedSamples X>
  auto class_scores(const X& x, int threads = 0) const {
    Result<X> merits;
    with_samples(x, [&](const auto& view) {
      const auto out = detail::shaped_output<one_sample<X>>("class_scores", merits, view.rows, classes_.size());
      scorer_.for_each_scored_tile(view, threads, [&](Index first, detail::Strided<Scalar> scores) {
        for (Index i = 0; i < scores.cols; ++i) {
          detail::write_class_scores(rule_, scores, i, out.cols, out.at(first + i));
        }
      });
    });
    return merits;
  }

  /// The probabilities if the model has any, and else the `class_scores`.
  template <detail::ExpectedSamples X>
  auto class_values(const X& x, int threads = 0) const {
    return has_probabilities() ? predict_proba(x, threads) : class_scores(x, threads);
  }

  /// The scores divided by each hyperplane's norm: the distance to it, positive on the side of its class.
  template <detail::ExpectedSamples X>
  auto signed_distance(const X& x, int threads = 0) const {
    Vector<Scalar> factors(planes());
    for (Index plane = 0; plane < planes(); ++plane) {
      factors[plane] = 1 / weights().row(plane).stableNorm();
      if (!detail::is_finite(factors[plane])) {
        detail::fail("hyperplane ", plane, " has only zero weights, so there is no distance to it");
      }
    }
    return scaled_scores("signed_distance", x, factors.data(), threads);
  }

 private:
  template <class X>
  static constexpr bool one_sample = !requires {
    requires X::IsVectorAtCompileTime == 0;
  };

  template <class X>
  using Result = std::conditional_t<one_sample<X>, Vector<Scalar>, Matrix<Scalar>>;

  Index planes() const { return scorer_.planes(); }

  void check() const {
    detail::check_class_count(rule_, classes_.size());
    if (std::adjacent_find(classes_.data(), classes_.data() + classes_.size(), std::greater_equal<>()) !=
        classes_.data() + classes_.size()) {
      detail::fail("Model: the classes must be distinct and ascending");
    }
    const Index needed = hyperplane_count(rule_, classes_.size());
    if (planes() != needed || intercepts().size() != needed) {
      detail::fail("Model: this rule needs ", needed, " hyperplanes for ", classes_.size(), " classes, but there are ",
                   planes(), " rows of weights and ", intercepts().size(), " intercepts");
    }
    for (Index plane = 0; plane < needed; ++plane) {
      if (!detail::all_finite(weights().data() + plane * features(), features()) ||
          !detail::is_finite(intercepts()[plane])) {
        detail::fail("Model: hyperplane ", plane, " has a weight or an intercept that is NaN or infinite");
      }
    }
    if (!detail::is_finite(threshold_) || threshold_ <= 0 || threshold_ >= 1) {
      detail::fail("Model: the threshold is ", threshold_, "; it must lie between 0 and 1");
    }
    if (threshold_ != 0.5 && !has_probabilities()) detail::refuse_without_probabilities("a threshold");
    if (rule_ == Rule::multi_label) {
      if (classes_[0] != 0 || classes_[needed - 1] != needed - 1) {
        detail::fail("Model: the classes of a multi-label model must be 0 to ", needed - 1);
      }
    } else if (threshold_ != 0.5 && classes_.size() > 2) {
      detail::fail("Model: a threshold needs two classes, but there are ", classes_.size());
    }
    if (rule_ == Rule::softmax && !has_probabilities()) {
      detail::fail("Model: softmax regression has only the log loss; use one-vs-rest or one-vs-one with a hinge");
    }
  }

  template <class X, class Use>
  decltype(auto) with_samples(const X& x, const Use& use) const {
    if constexpr (detail::PlainNumbers<X>) {
      return with_samples(detail::as_vector(x), use);
    } else if constexpr (one_sample<X> && !std::is_same_v<typename X::Scalar, Scalar>) {
      return with_samples(x.template cast<Scalar>(), use);
    } else {
      if (const Index given = one_sample<X> ? x.size() : x.cols(); given != features()) {
        const char* hint = x.rows() == features() ? detail::transposed_hint : "";
        detail::fail("x has ", given, " features, but the model has ", features(),
                     one_sample<X> ? "; a vector is one sample, so pass several as a matrix" : hint);
      }
      return detail::with_sample_view(x, use);
    }
  }

  template <class X>
  Result<X> scaled_scores(const char* function, const X& x, const Scalar* factors, int threads) const {
    Result<X> scores;
    with_samples(x, [&](const auto& view) {
      const auto out = detail::shaped_output<one_sample<X>>(function, scores, view.rows, planes());
      scorer_.for_each_tile(view, threads, [&](Index first, Index count) {
        scorer_.write_scores(view, first, out.middle_rows(first, count), factors);
      });
    });
    return scores;
  }

  template <class View>
  Labels labels_of(const View& x, int threads) const;

  /// Asks for the scores in order.
  template <class Score>
  int label(Score&& score) const {
    if (planes() == 1) return classes_[score(0) > cutoff_ ? 1 : 0];
    if (rule_ == Rule::one_vs_one) return classes_[detail::majority_vote(classes_.size(), score)];
    if (threshold_ == 0.5) return classes_[detail::first_largest(planes(), score)];
    Scalar both[] = {score(0), score(1)};
    detail::to_log_odds(rule_, both, 2);
    return classes_[both[1] - both[0] > cutoff_ ? 1 : 0];
  }

  Rule rule_;
  detail::Scorer<Scalar> scorer_;
  Labels classes_;
  double threshold_;
  Loss loss_;
  double cutoff_ = 0;  // the threshold as log-odds
};

template <Real Scalar>
template <class View>
Labels Model<Scalar>::labels_of(const View& x, int threads) const {
  Labels labels(x.rows);
  scorer_.for_each_scored_tile(x, threads, [&](Index first, detail::Strided<Scalar> scores) {
    for (Index i = 0; i < scores.cols; ++i) labels[first + i] = label([&](Index k) { return scores(k, i); });
  });
  return labels;
}

namespace detail {

/// The field of a result that takes the model's `class_values`.
template <class Result, Real Scalar>
auto& place_for_values(Result& result, const Model<Scalar>& model) {
  return model.has_probabilities() ? result.probabilities : result.class_scores;
}

}  // namespace detail

#ifdef HYPERPLANE_SEPARATE_COMPILATION
extern template Labels Model<float>::labels_of(const detail::Strided<const float>&, int) const;
extern template Labels Model<double>::labels_of(const detail::Strided<const double>&, int) const;
#endif

}  // namespace hyperplane

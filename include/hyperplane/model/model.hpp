// A fitted classifier: a stack of hyperplanes, and a rule that turns their scores into labels and probabilities.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>
#include <utility>

#include <hyperplane/core/buffer.hpp>
#include <hyperplane/core/parallel.hpp>
#include <hyperplane/math/sigmoid.hpp>
#include <hyperplane/math/softmax.hpp>
#include <hyperplane/model/coupling.hpp>
#include <hyperplane/model/rule.hpp>
#include <hyperplane/model/scorer.hpp>

namespace hyperplane {

/// Immutable, so threads can share it. In every call, `x` is a matrix with one sample per row or a compile-time vector
/// that is one sample, and `threads` is 0 for all; only large batches use more than one.
template <Real Scalar = double>
class Model {
 public:
  /// `weights` is hyperplanes by features, and `classes` ascends. With two classes, the greater is predicted where its
  /// probability exceeds `threshold`.
  Model(Rule rule, Matrix<Scalar> weights, Vector<Scalar> intercepts, Labels classes, double threshold = 0.5)
      : rule_(rule),
        weights_(std::move(weights)),
        intercepts_(std::move(intercepts)),
        classes_(std::move(classes)),
        threshold_(threshold) {
    check();
    cutoff_ = std::log(threshold / (1 - threshold));
    if (planes() > 1) store_by_feature();
  }

  Rule rule() const { return rule_; }
  const Matrix<Scalar>& weights() const { return weights_; }
  const Vector<Scalar>& intercepts() const { return intercepts_; }
  const Labels& classes() const { return classes_; }
  double threshold() const { return threshold_; }
  Index features() const { return weights_.cols(); }

  Model with_threshold(double threshold) const { return {rule_, weights_, intercepts_, classes_, threshold}; }

  template <Real Other>
  Model<Other> cast() const {
    return {rule_, weights_.template cast<Other>(), intercepts_.template cast<Other>(), classes_, threshold_};
  }

  /// The label of each row, or an `int` for one sample, which allocates nothing.
  template <Features X>
  auto predict(const X& x, [[maybe_unused]] int threads = 0) const {
    return with_samples(x, [&](const auto& view) {
      if constexpr (X::IsVectorAtCompileTime) {
        return label_of_one(view);
      } else {
        Labels labels(view.rows);
        for_each_scored_tile(view, threads, [&](Index first, detail::Strided<Scalar> scores) {
          for (Index i = 0; i < scores.cols; ++i) labels[first + i] = label([&](Index k) { return scores(k, i); });
        });
        return labels;
      }
    });
  }

  /// Writes one probability per class into `out`. If that has the right shape, only one-vs-one allocates.
  template <Features X, Dense Out>
  void predict_proba(const X& x, Out&& out, int threads = 0) const {
    with_samples(x, [&](const auto& view) {
      write_probabilities(
          view, detail::shaped_output<X::IsVectorAtCompileTime>("predict_proba", out, view.rows, classes_.size()),
          threads);
    });
  }

  /// One probability column per class, in the order of `classes()`.
  template <Features X>
  auto predict_proba(const X& x, int threads = 0) const {
    Result<X> probabilities;
    predict_proba(x, probabilities, threads);
    return probabilities;
  }

  /// One score column per hyperplane.
  template <Features X>
  auto decision_function(const X& x, int threads = 0) const {
    Result<X> scores;
    with_samples(x, [&](const auto& view) {
      const auto out =
          detail::shaped_output<X::IsVectorAtCompileTime>("decision_function", scores, view.rows, planes());
      for_each_tile(view, threads,
                    [&](Index first, Index count) { write_scores(view, first, out.middle_rows(first, count)); });
    });
    return scores;
  }

  /// The scores divided by each hyperplane's norm: the distance to it, positive on the side of its class.
  template <Features X>
  auto signed_distance(const X& x, int threads = 0) const {
    Result<X> distances = decision_function(x, threads);
    const auto rows = detail::strided_rows(distances);
    Vector<Scalar> norms(planes());
    for (Index plane = 0; plane < planes(); ++plane) {
      norms[plane] = weights_.row(plane).stableNorm();
      if (norms[plane] == 0)
        detail::fail("hyperplane ", plane, " has only zero weights, so there is no distance to it");
    }
    for (Index row = 0; row < rows.rows; ++row) {
      for (Index plane = 0; plane < planes(); ++plane) rows(row, plane) /= norms[plane];
    }
    return distances;
  }

 private:
  template <class X>
  using Result = std::conditional_t<X::IsVectorAtCompileTime, Vector<Scalar>, Matrix<Scalar>>;
  using Tile = detail::Strided<Scalar>;

  /// The most hyperplanes whose scores fit in a tile on the stack.
  static constexpr Index stack_planes = detail::stack_tile / detail::widest_pack;

  Index planes() const { return weights_.rows(); }

  /// Padding speeds up a single sample, but would swell a very wide model with few hyperplanes.
  void store_by_feature() {
    padded_ = features() * detail::widest_pack <= (1 << 20) && planes() > 4;
    feature_step_ = padded_ ? detail::round_up(planes(), 64 / Index{sizeof(Scalar)}) : planes();
    auto storage = std::make_shared<detail::Buffer<Scalar>>();
    const Tile rows{storage->reserve((features() + 1) * feature_step_), features(), planes(), feature_step_, 1};
    if (padded_) std::fill_n(rows.data, (features() + 1) * feature_step_, Scalar{0});
    detail::copy(detail::strided(weights_).read_only(), rows.transposed());
    std::copy_n(intercepts_.data(), planes(), rows.at(features()));
    by_feature_ = std::move(storage);
  }

  detail::Scorer<Scalar> scorer() const {
    return {detail::row_major(weights_.data(), planes(), features()),
            {by_feature_ ? by_feature_->data() : weights_.data(), features(), planes(), feature_step_, 1},
            intercepts_.data(),
            padded_};
  }

  void check() const {
    detail::check_class_count(rule_, classes_.size());
    if (std::adjacent_find(classes_.data(), classes_.data() + classes_.size(), std::greater_equal<>()) !=
        classes_.data() + classes_.size()) {
      detail::fail("Model: the classes must be distinct and ascending");
    }
    const Index needed = hyperplane_count(rule_, classes_.size());
    if (planes() != needed || intercepts_.size() != needed) {
      detail::fail("Model: this rule needs ", needed, " hyperplanes for ", classes_.size(), " classes, but there are ",
                   planes(), " rows of weights and ", intercepts_.size(), " intercepts");
    }
    for (Index plane = 0; plane < needed; ++plane) {
      if (!detail::all_finite(weights_.data() + plane * features(), features()) ||
          !detail::is_finite(intercepts_[plane])) {
        detail::fail("Model: hyperplane ", plane, " has a weight or an intercept that is NaN or infinite");
      }
    }
    if (!detail::is_finite(threshold_) || threshold_ <= 0 || threshold_ >= 1) {
      detail::fail("Model: the threshold is ", threshold_, "; it must lie between 0 and 1");
    }
    if (threshold_ != 0.5 && classes_.size() > 2) {
      detail::fail("Model: a threshold needs two classes, but there are ", classes_.size());
    }
  }

  template <class X, class Use>
  decltype(auto) with_samples(const X& x, const Use& use) const {
    if constexpr (std::is_same_v<typename X::Scalar, Scalar>) {
      if (const Index given = X::IsVectorAtCompileTime ? x.size() : x.cols(); given != features()) {
        detail::fail("x has ", given, " features, but the model has ", features(),
                     X::IsVectorAtCompileTime ? "; a vector is one sample, so pass several as a matrix" : "");
      }
      return detail::with_sample_view(x, use);
    } else {
      return with_samples(x.template cast<Scalar>(), use);
    }
  }

  Index tile_rows() const {
    const Index fitting = detail::stack_tile / std::min(planes(), stack_planes);
    return std::min<Index>(256,
                           fitting >= 64 ? fitting / 64 * 64 : fitting / detail::widest_pack * detail::widest_pack);
  }

  /// Calls `visit(first_row, count)` for tiles that cover the batch, on several threads if that pays.
  template <class View, class Visit>
  void for_each_tile(const View& x, int threads, const Visit& visit) const {
    if (threads < 0) detail::fail("threads is ", threads, "; use a positive count, or 0 for all");
    const Index step = tile_rows();
    const Index tiles = detail::ceil_div(x.rows, step);
    const double work = detail::to_double(planes()) * detail::to_double(x.rows) * 0.3 +
                        detail::to_double(detail::entry_count(x)) * (0.1 + 0.02 * detail::to_double(planes()));
    detail::parallel_ranges(tiles, work, threads, [&](detail::Range range) {
      for (Index tile = range.begin; tile < range.end; ++tile) visit(tile * step, std::min(step, x.rows - tile * step));
    });
  }

  /// Calls `visit(first_row, scores)`, with a row of scores per hyperplane. It allocates only past `stack_planes`.
  template <class View, class Visit>
  void for_each_scored_tile(const View& x, int threads, const Visit& visit) const {
    for_each_tile(x, threads, [&](Index first, Index count) {
      alignas(64) Scalar on_stack[detail::stack_tile];
      detail::Buffer<Scalar> on_heap;
      const Index step = detail::round_up(count, detail::widest_pack);
      const Tile scores{planes() <= stack_planes ? on_stack : on_heap.reserve(planes() * step), planes(), count, step,
                        1};
      scorer().score(x, first, 0, scores);
      visit(first, scores);
    });
  }

  template <class View>
  void write_scores(const View& x, Index first_row, Tile out) const {
    alignas(64) Scalar on_stack[detail::stack_tile];
    for (Index plane = 0; plane < planes(); plane += stack_planes) {
      const Tile scores{on_stack, std::min(stack_planes, planes() - plane), out.rows,
                        detail::round_up(out.rows, detail::widest_pack), 1};
      scorer().score(x, first_row, plane, scores);
      detail::copy(scores.transposed().read_only(), out.middle_cols(plane, scores.rows));
    }
  }

  template <class View>
  void write_probabilities(const View& x, Tile out, int threads) const {
    constexpr auto probabilities = detail::Normalized::probabilities;
    if (rule_ == Rule::logistic || (rule_ == Rule::one_vs_one && planes() == 1)) {
      for_each_scored_tile(x, threads, [&](Index first, Tile scores) {
        const Tile both{scores.data, 2, scores.cols, scores.row_step, 1};
        for (Index i = 0; i < both.row_step; ++i) both(1, i) = std::exchange(both(0, i), 0);
        detail::normalize_columns<probabilities>(both);
        detail::copy(both.transposed().read_only(), out.middle_rows(first, both.cols));
      });
    } else if (rule_ == Rule::one_vs_one) {
      for_each_scored_tile(x, threads, [&](Index first, Tile scores) {
        detail::couple_pairs(scores.read_only(), out.middle_rows(first, scores.cols));
      });
    } else if (planes() <= stack_planes) {
      for_each_scored_tile(x, threads, [&](Index first, Tile scores) {
        to_log_odds(scores.data, scores.rows * scores.row_step);
        detail::normalize_columns<probabilities>(scores);
        detail::copy(scores.transposed().read_only(), out.middle_rows(first, scores.cols));
      });
    } else {
      for_each_tile(x, threads, [&](Index first, Index count) {
        const Tile rows = out.middle_rows(first, count);
        write_scores(x, first, rows);
        const Tile runs = rows.col_step == 1 ? rows : rows.transposed();
        const Index run = runs.col_step == 1 ? runs.cols : 1;
        for (Index i = 0; i < runs.rows; ++i) {
          for (Index j = 0; j < runs.cols; j += run) to_log_odds(runs.at(i, j), run);
        }
        detail::normalize_rows<probabilities>(rows.read_only(), rows);
      });
    }
  }

  /// One-vs-rest normalises its sigmoids, as the softmax of their logarithms, which cannot underflow.
  void to_log_odds(Scalar* scores, Index count) const {
    if (rule_ == Rule::one_vs_rest) detail::sigmoid_span<detail::Scale::logarithmic>(scores, scores, count);
  }

  /// Asks for the scores in order.
  template <class Score>
  int label(Score&& score) const {
    if (planes() == 1) return classes_[score(0) > cutoff_ ? 1 : 0];
    if (rule_ == Rule::one_vs_one) return classes_[detail::majority_vote(classes_.size(), score)];
    if (threshold_ == 0.5) return classes_[detail::first_largest(planes(), score)];
    Scalar both[] = {score(0), score(1)};
    to_log_odds(both, 2);
    return classes_[both[1] - both[0] > cutoff_ ? 1 : 0];
  }

  template <class View>
  int label_of_one(const View& x) const {
    constexpr Index window = 512;
    alignas(64) Scalar scores[window];
    scores[0] = scores[1] = 0;  // a compiler cannot tell that there is always a hyperplane
    if (planes() <= window) {
      scorer().score_one(x, 0, planes(), scores);
      return label([&](Index plane) { return scores[plane]; });
    }
    return label([&](Index plane) {
      if (plane % window == 0) scorer().score_one(x, plane, std::min(window, planes() - plane), scores);
      return scores[plane % window];
    });
  }

  Rule rule_;
  Matrix<Scalar> weights_;
  std::shared_ptr<const detail::Buffer<Scalar>> by_feature_;
  Index feature_step_ = 1;
  bool padded_ = false;
  Vector<Scalar> intercepts_;
  Labels classes_;
  double threshold_;
  double cutoff_ = 0;  // the threshold as log-odds
};

}  // namespace hyperplane

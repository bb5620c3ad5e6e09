// Scores of samples under a stack of hyperplanes, computed on the calling thread without allocating.
#pragma once

#include <algorithm>
#include <memory>

#include <hyperplane/core/detail/buffer.hpp>
#include <hyperplane/core/detail/finite.hpp>
#include <hyperplane/core/detail/matrix_views.hpp>
#include <hyperplane/core/detail/parallel.hpp>
#include <hyperplane/math/detail/kernels/copy.hpp>
#include <hyperplane/math/detail/kernels/products.hpp>
#include <hyperplane/math/detail/kernels/sparse_products.hpp>
#include <hyperplane/math/detail/kernels/vectors.hpp>
#include <hyperplane/math/softmax.hpp>
#include <hyperplane/model/detail/converted.hpp>

namespace hyperplane::detail {

/// It keeps the weights in both storage orders, since dense rows want one and sparse rows the other.
template <Real T>
class Scorer {
 public:
  /// The most hyperplanes whose scores fit in a tile on the stack.
  static constexpr Index stack_planes = stack_tile / widest_pack;

  Scorer(Matrix<T> weights, Vector<T> intercepts) : weights_(std::move(weights)), intercepts_(std::move(intercepts)) {
    if (planes() > 1 && intercepts_.size() == planes()) store_by_feature();
  }

  const Matrix<T>& weights() const { return weights_; }
  const Vector<T>& intercepts() const { return intercepts_; }
  Index planes() const { return weights_.rows(); }
  Index features() const { return weights_.cols(); }

  /// Calls `visit(first_row, count)` for tiles that cover the batch, on several threads if that pays.
  template <class View, class Visit>
  void for_each_tile(const View& x, int threads, const Visit& visit) const {
    check_threads(threads);
    const Index step = tile_rows();
    const double work =
        to_double(planes() * x.rows) * 0.3 + to_double(entry_count(x)) * (0.1 + 0.02 * to_double(planes()));
    parallel_ranges(ceil_div(x.rows, step), work, threads, [&](Range tiles) {
      for (Index tile = tiles.begin; tile < tiles.end; ++tile) visit(tile * step, std::min(step, x.rows - tile * step));
    });
  }

  /// Calls `visit(first_row, scores)`, with a row of scores per hyperplane. It allocates only past `stack_planes`.
  template <class View, class Visit>
  void for_each_scored_tile(const View& x, int threads, const Visit& visit) const {
    for_each_tile(x, threads, [&](Index first, Index count) {
      alignas(64) T on_stack[stack_tile];
      Buffer<T> on_heap;
      const Index step = round_up(count, widest_pack);
      const Strided<T> scores{planes() <= stack_planes ? on_stack : on_heap.reserve(planes() * step), planes(), count,
                              step, 1};
      score(x, first, 0, scores);
      visit(first, scores);
    });
  }

  /// Fills `out`, a tile with a row for each sample. `factors` is null, or has one for each hyperplane.
  template <class View>
  void write_scores(const View& x, Index first_row, Strided<T> out, const T* factors = nullptr) const {
    alignas(64) T on_stack[stack_tile];
    for (Index plane = 0; plane < planes(); plane += stack_planes) {
      const Strided<T> scores{on_stack, std::min(stack_planes, planes() - plane), out.rows,
                              round_up(out.rows, widest_pack), 1};
      score(x, first_row, plane, scores);
      for (Index k = 0; k < scores.rows && factors; ++k) scale(factors[plane + k], scores.at(k), scores.row_step);
      copy(scores.transposed().read_only(), out.middle_cols(plane, scores.rows));
    }
  }

  /// Returns `use(score)`, where `score(plane)` is for the only sample in `x`, and must be asked in order.
  template <class View, class Use>
  auto with_scores_of_one(const View& x, const Use& use) const {
    constexpr Index window = 512;
    alignas(64) T scores[window];
    scores[0] = scores[1] = 0;  // a compiler cannot tell that there is always a hyperplane
    if (planes() <= window) {
      score_one(x, 0, planes(), scores);
      return use([&](Index plane) { return scores[plane]; });
    }
    return use([&](Index plane) {
      if (plane % window == 0) score_one(x, plane, std::min(window, planes() - plane), scores);
      return scores[plane % window];
    });
  }

 private:
  Strided<const T> by_plane() const { return row_major(weights_.data(), planes(), features()); }
  Strided<const T> by_feature() const {
    return {by_feature_ ? by_feature_->data() : weights_.data(), features(), planes(), feature_step_, 1};
  }

  /// Padding speeds up a single sample, but would swell a very wide model with few hyperplanes.
  void store_by_feature() {
    padded_ = features() * widest_pack <= (1 << 20) && planes() > 4;
    feature_step_ = padded_ ? round_up(planes(), 64 / Index{sizeof(T)}) : planes();
    auto storage = std::make_shared<Buffer<T>>();
    const Strided<T> rows{storage->reserve((features() + 1) * feature_step_), features(), planes(), feature_step_, 1};
    if (padded_) std::fill_n(rows.data, (features() + 1) * feature_step_, T{0});
    copy(by_plane(), rows.transposed());
    std::copy_n(intercepts_.data(), planes(), rows.at(features()));
    by_feature_ = std::move(storage);
  }

  Index tile_rows() const {
    const Index fitting = stack_tile / std::min(planes(), stack_planes);
    return std::min<Index>(256, fitting >= 64 ? fitting / 64 * 64 : fitting / widest_pack * widest_pack);
  }

  /// Fills `scores`, whose contiguous rows are hyperplanes from `first_plane` on, for samples from `first_row` on.
  /// The rows are padded to whole packs, and the padding is filled too.
  template <class View>
  void score(const View& x, Index first_row, Index first_plane, Strided<T> scores) const {
    const auto use = [&](const auto& samples) { score_tile(samples, first_row, first_plane, scores); };
    if constexpr (std::is_same_v<typename View::Scalar, T>) {
      use(x.middle_rows(first_row, scores.cols));
    } else {
      with_converted<T>(x.middle_rows(first_row, scores.cols), use);
    }
  }

  /// `first_row` is for errors.
  template <class View>
  void score_tile(const View& samples, Index first_row, Index first_plane, Strided<T> scores) const;

  /// Fills `scores` with those of `count` hyperplanes for the only sample in `x`. It has room for whole packs.
  template <class View>
  void score_one(const View& x, Index first_plane, Index count, T* scores) const {
    const auto row = row_major(scores, 1, count);
    if constexpr (is_dense_view<View>) {
      if (x.cols * count <= 64) {  // too small to repay the way to a kernel
        for (Index plane = 0; plane < count; ++plane) {
          const T* weights = by_plane().at(first_plane + plane);
          T sum = intercepts_[first_plane + plane];
          for (Index col = 0; col < x.cols; ++col) sum += weights[col] * x(0, col);
          if (!is_finite(sum)) reject(x, 0);
          scores[plane] = sum;
        }
        return;
      }
      if (padded_) {
        if (!is_finite(score_padded(x, first_plane, count, scores))) reject(x, 0);
        return;
      }
      std::copy_n(intercepts_.data() + first_plane, count, scores);
      add_product<T>({by_plane().middle_rows(first_plane, count), x.transposed(), row.transposed()});
    } else {
      std::copy_n(intercepts_.data() + first_plane, count, scores);
      add_sparse_scores(x, by_feature().middle_cols(first_plane, count), row);
    }
    if (!all_finite(scores, count)) reject(x, 0);
  }

  /// Returns a sum as `finite` takes it. The intercepts are the row after the last feature.
  T score_padded(Strided<const T> x, Index first_plane, Index count, T* scores) const;

  /// A sum of the scores, scaled so that it cannot overflow, is finite only if they all are.
  static bool finite(Strided<T> scores) {
    return is_finite(dispatch([=]<class Target>(Target) HYPERPLANE_KERNEL {
      using P = PackOf<T, Target>;
      P total{};
      for (Index i = 0; i < scores.cols; i += P::lanes) {
        P sum{};
        for (Index plane = 0; plane < scores.rows; ++plane) {
          sum = multiply_add(P::load(scores.at(plane) + i), P::all(T{0x1p-30}), sum);
        }
        total = total + sum;
      }
      return total.sum();
    }));
  }

  static void add_dense_scores(Strided<const T> x, Strided<const T> weights, Strided<T> scores) {
    // Short rows would spend their time summing lanes, and scattered ones cannot be loaded as packs.
    const bool long_rows = x.col_step == 1 && x.cols >= 32;
    if (long_rows) return add_product<T>({weights, x.transposed(), scores, 1, 4 * x.row_step});
    if (x.row_step == 1) return add_product<T>({weights, x.transposed(), scores});
    alignas(64) T columns[stack_tile];
    const Index width = stack_tile / scores.row_step;
    for (Index first = 0; first < x.cols; first += width) {
      const Strided<T> tile{columns, std::min(width, x.cols - first), x.rows, scores.row_step, 1};
      copy(x.middle_cols(first, tile.rows), tile.transposed());
      add_outer_products<T>({weights.middle_cols(first, tile.rows), tile.read_only(), scores});
    }
  }

  template <class View>
  [[noreturn]] static void reject(const View& sample, Index row) {
    for_each_in_row(sample, 0, [&](Index col, T value) { check_feature(value, row, col); });
    fail("the score of row ", row, " overflows; its features are too large for this model");
  }

  Matrix<T> weights_;
  Vector<T> intercepts_;
  std::shared_ptr<const Buffer<T>> by_feature_;
  Index feature_step_ = 1;
  bool padded_ = false;  // whether the rows of `by_feature_` are whole packs, with zeros after the weights
};

template <Real T>
template <class View>
void Scorer<T>::score_tile(const View& samples, Index first_row, Index first_plane, Strided<T> scores) const {
  fill_rows(intercepts_.data() + first_plane, scores);
  if constexpr (is_dense_view<View>) {
    add_dense_scores(samples, by_plane().middle_rows(first_plane, scores.rows), scores);
  } else {
    add_sparse_scores(samples, by_feature().middle_cols(first_plane, scores.rows), scores.transposed());
  }
  if (!finite(scores)) {
    for (Index i = 0; i < scores.cols; ++i) {
      for (Index plane = 0; plane < scores.rows; ++plane) {
        if (!is_finite(scores(plane, i))) reject(samples.middle_rows(i, 1), first_row + i);
      }
    }
  }
}

template <Real T>
T Scorer<T>::score_padded(Strided<const T> x, Index first_plane, Index count, T* scores) const {
  return dispatch([&, weights = by_feature()]<class Target>(Target) HYPERPLANE_KERNEL {
    using P = PackOf<T, Target>;
    P total{};
    for (Index plane = 0; plane < count; plane += P::lanes) {
      const T* column = weights.data + first_plane + plane;
      P sums[4] = {P::load(column + x.cols * weights.row_step)};
      const auto add = [&](Index col, P& sum) HYPERPLANE_KERNEL {
        sum = multiply_add(P::all(x.data[col * x.col_step]), P::load(column + col * weights.row_step), sum);
      };
      Index col = 0;
      for (; col + 4 <= x.cols; col += 4) {
        HYPERPLANE_UNROLL
        for (int i = 0; i < 4; ++i) add(col + i, sums[i]);
      }
      for (; col < x.cols; ++col) add(col, sums[0]);
      const P sum = (sums[0] + sums[1]) + (sums[2] + sums[3]);
      sum.store(scores + plane);
      total = multiply_add(sum, P::all(T{0x1p-30}), total);
    }
    return total.sum();
  });
}

}  // namespace hyperplane::detail

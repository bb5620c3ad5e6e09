// The steps of SGD. A few dense rows share one read and one write of the weights: each row's scores are corrected for
// the steps before it through the rows' dot products, which gives what stepping one by one would.
#pragma once

#include <algorithm>
#include <cmath>

#include <hyperplane/math/detail/kernels/distribution.hpp>
#include <hyperplane/solvers/detail/sgd/state.hpp>
#include <hyperplane/solvers/detail/sgd/visits.hpp>

namespace hyperplane::detail {

/// A factor on all rates, which falls by `fall` with each visit to a row.
struct Pace {
  double factor = 1;
  double fall = 0;
};

class Stepper {
 public:
  /// `standardizer` applies the state's scaling.
  Stepper(const Problem& problem, const StepRule& rule, const Standardizer& standardizer, SgdState& state)
      : problem_(problem),
        rule_(rule),
        standardizer_(standardizer),
        state_(state),
        l2_(rule.per_row(problem.penalty.curvature())),
        batch_(std::clamp<Index>(problem.rows(), 1, rule.batch_size)),
        stride_(batch_ * std::max<Index>(1, shared_rows / batch_)),
        width_(problem.planes == 1 ? 1 : round_up(problem.planes, widest_pack / 2)) {
    if (rule.learning_rate.value_or(0) * l2_ >= 1) {
      fail("learning_rate ", *rule.learning_rate, " is too high for l2 ", problem.penalty.curvature(),
           "; keep it below ", 1 / l2_, ", or leave it unset");
    }
  }

  /// Steps through a stretch of the visits.
  void run(const Visits& visits, Range stretch, Pace pace = {}) {
    const RowSet rows = visits.rows(stretch);
    visits_ = &visits;
    pace_ = pace;
    double* intercepts = intercepts_.reserve(width_);
    std::fill_n(intercepts, width_, -1e300);  // the padding gets no probability
    std::copy_n(problem_.intercepts(state_.position), problem_.planes, intercepts);
    const Index tile_rows = round_up(problem_.design.tile_rows(problem_.planes), stride_);
    for (Index first = 0; first < rows.count; first += tile_rows) {
      const RowSet some = rows.part(first, tile_rows);
      const Tile tile = problem_.design.tile(some, Layout::rows, loaded_);
      step_through(rule_.learning_rate ? tile : standardizer_.apply(tile, scaled_), some);
    }
    std::copy_n(intercepts, problem_.planes, problem_.intercepts(state_.position));
  }

  void settle() { state_.settle(problem_, rule_); }

 private:
  static constexpr Index shared_rows = 8;

  void step_through(const Tile& tile, RowSet rows) {
    const bool sparse = tile.layout == Layout::sparse;
    const Index block_rows = sparse ? batch_ : stride_;
    const auto by_feature = problem_.weights(state_.position).transposed().read_only();
    for (Index start = 0; start < rows.count; start += stride_) {
      const Index end = std::min(start + stride_, rows.count);
      for (Index first = start; first < end; first += block_rows) {
        const RowSet block = rows.part(first, block_rows);
        if (sparse) {
          if (first + 2 < rows.count) prefetch_features(tile.sparse.row(first + 2), by_feature);
          step_block({tile.layout, {}, {tile.sparse.entries + first, block.count}}, block);
        } else {
          const Index ahead = tile.ahead == 0 || tile.copied ? 0 : block.count * tile.dense.row_step;
          step_block({tile.layout, tile.dense.middle_rows(first, block.count), {}, ahead}, block);
        }
      }
      state_.owed_rows += to_double(end - start);
      if (state_.owed_rows >= rule_.settle_rows || state_.shrinkage < 1e-50) settle();
    }
  }

  void step_block(const Tile& block, RowSet rows) {
    const Strided<double> weights = problem_.weights(state_.position);
    const Strided<double> steps{steps_.reserve(stride_ * width_), rows.count, problem_.planes, width_, 1};
    std::fill_n(steps.data, rows.count * width_, 0.0);
    block.add_scores(weights.read_only(), steps.transposed());
    double products[shared_rows * shared_rows];
    if (rows.count > batch_) {
      std::fill_n(products, rows.count * rows.count, 0.0);
      block.add_scores(block.dense, row_major(products, rows.count, rows.count));
    }
    dispatch_rows(problem_.planes, [&]<class Scores>(Scores) HYPERPLANE_KERNEL {
      for (Index first = 0; first < rows.count; first += batch_) {
        scores_to_steps<Scores>(block, rows, {first, std::min(first + batch_, rows.count)}, products);
      }
    });
    block.add_gradient(steps.transposed().read_only(), weights, turned_);
  }

  /// Replaces the products of a batch's rows with the weights by the factors with which those rows join the weights.
  template <class Scores>
  HYPERPLANE_INLINE void scores_to_steps(const Tile& block, RowSet rows, Range batch, const double* products) {
    using P = typename Scores::P;
    const Index width = Scores::many ? width_ : 1;
    double* steps = steps_.data();
    double* intercepts = intercepts_.data();
    const double intercept_rate = problem_.intercept ? state_.scaling.intercept_rate : 0;
    double stiffness = 0;
    double weights = 0;
    for (Index i = batch.begin; i < batch.end; ++i) {
      double* scores = steps + i * width;
      for (Index k = 0; k < width; k += P::lanes) {
        P sum = P::load(scores + k);
        for (Index j = 0; j < batch.begin; ++j) {
          sum = multiply_add(P::all(products[i * rows.count + j]), P::load(steps + j * width + k), sum);
        }
        multiply_add(P::all(state_.shrinkage), sum, P::load(intercepts + k)).store(scores + k);
      }
      const double bend = to_residuals<Scores>(scores, rows[i]);
      weights += weight(rows[i]);
      if (!rule_.learning_rate) stiffness += weight(rows[i]) * bend * (squared_length(block, i) + intercept_rate);
    }
    const double rate = advance(to_double(batch.size()), weights, stiffness);
    for (Index i = batch.begin; i < batch.end; ++i) {
      const double factor = -rate * weight(rows[i]);
      for (Index k = 0; k < width; k += P::lanes) {
        const P residuals = P::load(steps + i * width + k);
        multiply_add(P::all(factor * intercept_rate), residuals, P::load(intercepts + k)).store(intercepts + k);
        (P::all(factor / state_.shrinkage) * residuals).store(steps + i * width + k);
      }
    }
  }

  /// Returns the curvature that damps the row's step.
  template <class Scores>
  HYPERPLANE_INLINE double to_residuals(double* scores, Index row) const {
    const auto convert = [&](auto loss) HYPERPLANE_KERNEL {
      return loss.template row_to_residuals<typename Scores::P>(scores, width_, problem_.target(row));
    };
    double bend = 0;
    if constexpr (Scores::many) {
      bend = convert(SoftmaxLoss{});
    } else {
      bend = with_loss<false>(problem_.loss(), convert);
    }
    if (!problem_.soft) return bend;
    const Strided<const double> softening = problem_.softening(row, 1);
    for (Index k = 0; k < problem_.planes; ++k) scores[k] -= softening(0, k);
    return bend - (*problem_.soft)(row, problem_.target(row)) / 4;
  }

  /// Books the penalties that a batch owes, and returns the rate of its rows.
  HYPERPLANE_INLINE double advance(double rows, double weights, double stiffness) {
    if (rule_.learning_rate) {
      state_.shrinkage *= 1 - *rule_.learning_rate * l2_;
      state_.owed_time += *rule_.learning_rate;
      return *rule_.learning_rate / rows;
    }
    // Damped like an implicit step, so that no row, however long, moves its own score by more than 4.
    const double rate = pace_.factor / (1 + pace_.factor * stiffness);
    state_.owed_time += rate * weights;
    pace_.factor -= pace_.fall * rows;
    return rate;
  }

  double weight(Index row) const { return problem_.row_weight(row) * visits_->share(row) / rule_.mean_weight; }

  const Problem& problem_;
  const StepRule& rule_;
  const Standardizer& standardizer_;
  SgdState& state_;
  double l2_;  // per row

  Index batch_;
  Index stride_;  // whole batches; penalties fall due between strides, at the same rows for dense and sparse data
  Index width_;
  const Visits* visits_ = nullptr;
  Pace pace_;
  TileBuffer loaded_;
  TileBuffer scaled_;
  TileBuffer turned_;
  Buffer<double> steps_;
  Buffer<double> intercepts_;
};

}  // namespace hyperplane::detail

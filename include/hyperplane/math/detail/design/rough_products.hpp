// A pass's two products in `float`, which has twice the lanes of `double`, for steps that are only estimates. The
// scores are `double` in between.
#pragma once

#include <algorithm>

#include <hyperplane/math/detail/design/design.hpp>
#include <hyperplane/math/detail/design/pass.hpp>

namespace hyperplane::detail {

/// Tiny numbers become 0, since subnormal products are slow.
template <class P>
HYPERPLANE_INLINE void store_as_factors(const P& values, float* place) {
  if_less(magnitude(values), P::all(1e-25), P{}, values).template cast<float>().store(place);
}

class RoughProducts {
 public:
  /// Replaces the scores of the rows from `first` on by their factors.
  using Convert = FunctionRef<void(Index first, Strided<double> scores)>;

  /// Weights without columns leave the scores at the intercepts.
  void set_weights(Strided<const double> weights) {
    weights_ = dense_in(storage_, weights.rows, weights.cols, Layout::rows);
    if (weights.cols > 0) copy(weights, weights_);
  }

  /// Sets `sums` to the factors times some rows of a dense design.
  void run(const Design& design, Range rows, const double* intercepts, Convert convert, Strided<double> sums,
           Workspace& workspace) const {
    const Index planes = weights_.rows;
    const Strided<float> own = dense_in(workspace.rough_sums, planes, design.cols(), Layout::rows);
    std::fill_n(own.data, planes * own.row_step, 0.0F);
    // Each tile reads all weights and sums, so many hyperplanes want more rows in it.
    const Index step = std::max(design.tile_rows(planes), std::min<Index>(planes / 16 * 16, 96));
    for (Index first = rows.begin; first < rows.end; first += step) {
      const Index count = std::min(step, rows.end - first);
      const RoughTile tile = design.rough_tile({first, first + count}, workspace.loaded);
      const Strided<float> padded = dense_in(workspace.rough_scores, planes, round_up(count, 8), Layout::rows);
      const Strided<float> narrow = padded.middle_cols(0, count);
      const Strided<double> scores = dense_in(workspace.scores, planes, padded.cols, Layout::rows);
      for (Index k = 0; k < planes; ++k) std::fill_n(padded.at(k), padded.cols, static_cast<float>(intercepts[k]));
      if (weights_.cols > 0) {
        add_product<float>({weights_.read_only(), tile.cells.transposed(), narrow, 1, tile.ahead[0]});
      }
      copy(padded.read_only(), scores);
      convert(first, scores.middle_cols(0, count));
      write_factors(scores.read_only(), padded);
      add_product<float>({narrow.read_only(), tile.cells, own, 1, tile.ahead[1]});
    }
    copy(own.read_only(), sums);
  }

 private:
  static void write_factors(Strided<const double> from, Strided<float> to) {
    dispatch([=]<class Target>(Target) HYPERPLANE_KERNEL {
      using P = PackOf<double, Target>;
      for (Index k = 0; k < from.rows; ++k) {
        for (Index i = 0; i < from.cols; i += P::lanes) store_as_factors(P::load(from.at(k) + i), to.at(k) + i);
      }
    });
  }

  Buffer<float> storage_;
  Strided<float> weights_;
};

}  // namespace hyperplane::detail

// Epochs of dual ascent on sparse rows, each of which reads and moves only the weights of its own columns.
#pragma once

#include <algorithm>
#include <vector>

#include <hyperplane/math/detail/kernels/sparse_products.hpp>
#include <hyperplane/solvers/detail/dual/dual_variables.hpp>
#include <hyperplane/solvers/detail/dual/proximal_centres.hpp>
#include <hyperplane/solvers/detail/monitor.hpp>

namespace hyperplane::detail {

class SparseEpochs final : public DualEpochs {
 public:
  SparseEpochs(const Problem& problem, DualVariables& duals, Parameters& parameters, Monitor& monitor)
      : problem_(problem), duals_(duals), parameters_(parameters), monitor_(monitor), centres_(problem) {}

  void run(int epoch, const std::vector<Index>& order, bool stiff) override {
    if (stiff) move_centres(epoch);
    const Strided<double> by_feature = problem_.weights(parameters_).transposed();
    if (!problem_.bundled) return visit(order, by_feature);
    // In this copy, each feature's weights are one whole cache line.
    const auto lines = row_major(lines_.reserve(problem_.cols() * duals_.width()), problem_.cols(), duals_.width());
    if (epoch == 0) std::fill_n(lines.data, lines.rows * lines.cols, 0.0);
    if (epoch == 0 || stiff) copy(by_feature.read_only(), lines.middle_cols(0, problem_.planes));
    visit(order, lines);
    copy(lines.middle_cols(0, problem_.planes).read_only(), by_feature);
  }

  void finish() override { centres_.remove(parameters_); }

 private:
  void visit(const std::vector<Index>& order, Strided<double> weights) {
    constexpr Index step = 2048;
    for (Index first = 0; first < std::ssize(order); first += step) {
      const Index* rows = order.data() + first;
      const SparseTile tile =
          problem_.design.tile({0, std::min(step, std::ssize(order) - first), rows}, buffer_).sparse;
      const auto kernel = [&]<class Scores>(Scores) HYPERPLANE_KERNEL {
        visit_rows<Scores>(tile, rows, row_major(weights.data, weights.rows, Scores::count(weights.cols)));
      };
      if (problem_.bundled && problem_.planes == cost::sparse_bundle) {
        dispatch([&]<class Target>(Target) HYPERPLANE_KERNEL { kernel(RowScores<cost::sparse_bundle, Target>{}); });
      } else {
        dispatch_rows(problem_.planes, kernel);
      }
    }
  }

  /// The curvature changes ever more slowly.
  void move_centres(int epoch) {
    if ((epoch & (epoch - 1)) != 0) return centres_.follow(parameters_);
    centres_.renew(duals_.schedule(), parameters_);
    monitor_.count_pass();
  }

  template <class Scores>
  HYPERPLANE_INLINE void visit_rows(SparseTile tile, const Index* rows, Strided<double> weights) {
    using P = typename Scores::P;
    double* scores = duals_.scores();
    // Fewer weights stay in the second cache, and a lone hyperplane's are awaited side by side anyway.
    const bool fetches_weights = Scores::many && problem_.weight_count() > 1 << 18;
    for (Index i = 0; i < tile.rows; ++i) {
      if (i + 8 < tile.rows) prefetch_row(tile.row(i + 8), rows[i + 8]);
      if (fetches_weights && i + 2 < tile.rows) prefetch_features(tile.row(i + 2), weights.read_only());
      const auto row = tile.row(i);
      row_times<P>(row, weights.read_only(),
                   [&]<class Q>(Index k, const Q& products) HYPERPLANE_KERNEL { products.store(scores + k); });
      const auto moving = damped(row);
      const double* factors =
          duals_.step<Scores>(rows[i], dot_packs<PackOf<double, Baseline>>(row.values, moving.values, row.size));
      if (Scores::may_couple || any_of<Scores>(factors)) add_row_times<P>(moving, factors, weights);
    }
  }

  /// Under a hinge, many rows stay as they are.
  template <class Scores>
  HYPERPLANE_INLINE static bool any_of(const double* factors) {
    using P = typename Scores::P;
    P sizes{};
    for (Index k = 0; k < Scores::count(0); k += P::lanes) sizes = sizes + magnitude(P::load(factors + k));
    return sizes.sum() != 0;
  }

  /// The row as it moves the weights.
  HYPERPLANE_INLINE SparseRow<double, int> damped(SparseRow<double, int> row) {
    const float* freedoms = centres_.freedoms();
    if (!freedoms) return row;
    double* values = damped_.reserve(row.size);
    for (Index entry = 0; entry < row.size; ++entry) values[entry] = row.values[entry] * freedoms[row.columns[entry]];
    return {row.columns, values, row.size};
  }

  HYPERPLANE_INLINE void prefetch_row(SparseRow<double, int> entries, Index row) const {
    for (Index entry = 0; entry < entries.size + 7; entry += 8) prefetch(entries.values, entry);
    for (Index entry = 0; entry < entries.size + 15; entry += 16) prefetch(entries.columns, entry);
    duals_.fetch(row);
  }

  const Problem& problem_;
  DualVariables& duals_;
  Parameters& parameters_;
  Monitor& monitor_;
  ProximalCentres centres_;
  Buffer<double> lines_;
  Buffer<double> damped_;
  TileBuffer buffer_;
};

}  // namespace hyperplane::detail

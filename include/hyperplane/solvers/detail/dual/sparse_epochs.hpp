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
    constexpr Index step = 512;
    for (Index first = 0; first < std::ssize(order); first += step) {
      const Index* rows = order.data() + first;
      const SparseTile tile =
          problem_.design.tile({0, std::min(step, std::ssize(order) - first), rows}, buffer_).sparse;
      dispatch_rows(problem_.planes, [&]<class Scores>(Scores) HYPERPLANE_KERNEL { visit_rows<Scores>(tile, rows); });
    }
  }

  void finish() override { centres_.remove(parameters_); }

 private:
  /// The curvature changes ever more slowly.
  void move_centres(int epoch) {
    if ((epoch & (epoch - 1)) != 0) return centres_.follow(parameters_);
    centres_.renew(duals_.schedule(), parameters_);
    monitor_.count_pass();
  }

  template <class Scores>
  HYPERPLANE_INLINE void visit_rows(SparseTile tile, const Index* rows) {
    using P = typename Scores::P;
    const Strided<double> weights = row_major(parameters_.data(), problem_.cols(), Scores::many ? problem_.planes : 1);
    double* scores = duals_.scores();
    const bool fetches_weights = problem_.weight_count() > 1 << 17;  // fewer stay in the second cache
    for (Index i = 0; i < tile.rows; ++i) {
      if (i + 8 < tile.rows) prefetch_row(tile.row(i + 8), rows[i + 8]);
      if (fetches_weights && i + 2 < tile.rows) prefetch_features(tile.row(i + 2), weights.read_only());
      const auto row = tile.row(i);
      row_times<P>(row, weights.read_only(),
                   [&]<class Q>(Index k, const Q& products) HYPERPLANE_KERNEL { products.store(scores + k); });
      const auto moving = damped(row);
      double square = 0;
      for (Index entry = 0; entry < row.size; ++entry) square += row.values[entry] * moving.values[entry];
      add_row_times<P>(moving, duals_.step<Scores>(rows[i], square), weights);
    }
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
  Buffer<double> damped_;
  TileBuffer buffer_;
};

}  // namespace hyperplane::detail

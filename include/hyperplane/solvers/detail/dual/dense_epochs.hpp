// Epochs of dual ascent on dense rows. A block of rows shares one read and one write of the weights, as matrix products
// in `float` on all threads. Each row's scores are then corrected for the steps before it in the block,
//   scores[i] = W x[i] + sum over j < i of (x[i]' x[j]) * factors[j]
// which gives what stepping one by one would. Rows are centred, since a common mean makes their steps undo each other.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include <hyperplane/math/detail/design/standardizer.hpp>
#include <hyperplane/solvers/detail/dual/dual_variables.hpp>

namespace hyperplane::detail {

class DenseEpochs final : public DualEpochs {
 public:
  DenseEpochs(const Problem& problem, DualVariables& duals, Parameters& parameters, std::vector<Shift> shifts)
      : problem_(problem),
        duals_(duals),
        parameters_(parameters),
        shifts_(std::move(shifts)),
        centred_(problem.design, shifts_),
        cols_(round_up(problem.cols(), widest_pack)),
        block_rows_(std::clamp<Index>(round_up(problem.planes / 2 + 1, 8), 8, 48)),
        weights_(zeros(weight_storage_, problem.planes, cols_)),
        scores_(zeros(score_storage_, block_rows_, duals.width())),
        factors_(zeros(factor_storage_, block_rows_, duals.width())) {
    for (Block& block : blocks_) {
      block.cells = zeros(block.cell_storage, block_rows_, cols_);
      block.products = zeros(block.product_storage, block_rows_, block_rows_);
    }
    copy(problem.weights(parameters).read_only(), weights_.middle_cols(0, problem.cols()));
  }

  std::span<const Shift> shifts() const override { return shifts_; }

  void run(int /*epoch*/, const std::vector<Index>& order, bool /*stiff*/) override {
    const RowSet all{0, std::ssize(order), order.data()};
    const Index count = ceil_div(all.count, block_rows_);
    const double work = cost::multiply_add * to_double(block_rows_ * problem_.planes * cols_);
    const int threads = work > cost::worth_sharing ? thread_count(problem_.threads) : 1;
    // A class's sums do not depend on how the classes are shared out, so the bits do not depend on the threads.
    const Index groups = ceil_div(problem_.planes, 5);
    const Index slices = threads == 1 ? 1 : std::min<Index>(groups, 2 * threads);
    load(all.part(0, block_rows_), block(0));
    for (Index now = 0; now <= count; ++now) {
      parallel_for(1 + slices, threads, [&](Index task) {
        if (task == 0) {
          if (now + 1 < count) load(all.part((now + 1) * block_rows_, block_rows_), block(now + 1));
          return;
        }
        const Range some = part_of(groups, task - 1, slices);
        const Range planes{5 * some.begin, std::min(5 * some.end, problem_.planes)};
        if (now > 0) update(block(now - 1), planes);
        if (now < count) score(block(now), planes);
      });
      if (now == count) break;
      dispatch_rows(problem_.planes, [&]<class Scores>(Scores) HYPERPLANE_KERNEL { step_rows<Scores>(block(now)); });
    }
    copy(weights_.middle_cols(0, problem_.cols()).read_only(), problem_.weights(parameters_));
  }

 private:
  struct Block {
    RowSet rows;
    Strided<float> cells;
    Strided<float> products;  // of the rows with each other, in the upper triangle
    Buffer<float> cell_storage;
    Buffer<float> product_storage;
  };

  static Strided<float> zeros(Buffer<float>& buffer, Index rows, Index cols) {
    const Strided<float> matrix = dense_in(buffer, rows, cols, Layout::rows);
    std::fill_n(matrix.data, rows * matrix.row_step, 0.0F);
    return matrix;
  }

  /// One is being applied, one scored and one loaded.
  Block& block(Index number) { return blocks_[to_size(number % 3)]; }

  void load(RowSet rows, Block& block) {
    block.rows = rows;
    const Index step = std::clamp<Index>(8192 / cols_, 4, block_rows_);  // a tile fetches its later rows ahead
    for (Index first = 0; first < rows.count; first += step) {
      const Tile tile = problem_.design.tile(rows.part(first, step), Layout::rows, loaded_);
      centred_.write(tile, nullptr, block.cells.middle_rows(first, tile.rows()).middle_cols(0, problem_.cols()),
                     loaded_);
    }
    std::fill_n(block.products.data, block.products.rows * block.products.row_step, 0.0F);
    for (Index first = 0; first < rows.count; first += 4) {
      const Index end = std::min(first + 4, rows.count);
      add_dot_products<float>({block.cells.middle_rows(0, end).read_only(),
                               block.cells.middle_rows(first, end - first).transposed().read_only(),
                               block.products.middle_rows(0, end).middle_cols(first, end - first)});
    }
  }

  void score(const Block& block, Range planes) const {
    const Strided<float> scores = scores_.middle_rows(0, block.rows.count).middle_cols(planes.begin, planes.size());
    for (Index i = 0; i < scores.rows; ++i) std::fill_n(scores.at(i), scores.cols, 0.0F);
    add_dot_products<float>({weights_.middle_rows(planes.begin, planes.size()).read_only(),
                             block.cells.middle_rows(0, scores.rows).transposed().read_only(), scores.transposed()});
  }

  void update(const Block& block, Range planes) const {
    const auto factors = factors_.middle_rows(0, block.rows.count).middle_cols(planes.begin, planes.size());
    add_outer_products<float>({factors.transposed().read_only(), block.cells.middle_rows(0, factors.rows).read_only(),
                               weights_.middle_rows(planes.begin, planes.size())});
  }

  template <class Scores>
  HYPERPLANE_INLINE void step_rows(const Block& block) {
    using P = typename Scores::P;
    using Narrow = Pack<float, P::lanes>;
    const Index width = Scores::many ? duals_.width() : 1;
    const Strided<float> factors = factors_;
    double* scores = duals_.scores();
    for (Index i = 0; i < block.rows.count; ++i) {
      if (i + 1 < block.rows.count) duals_.fetch(block.rows[i + 1]);
      for_each_pack<typename Scores::template PackType<float>>(
          width, [&]<class Q>(const Q&, Index k) HYPERPLANE_KERNEL {
            Q sums[2] = {Q::load(scores_.at(i) + k), Q{}};
            for (Index j = 0; j + 1 < i; j += 2) {
              sums[0] = multiply_add(Q::all(block.products(j, i)), Q::load(factors.at(j) + k), sums[0]);
              sums[1] = multiply_add(Q::all(block.products(j + 1, i)), Q::load(factors.at(j + 1) + k), sums[1]);
            }
            if (i % 2 == 1) {
              sums[0] = multiply_add(Q::all(block.products(i - 1, i)), Q::load(factors.at(i - 1) + k), sums[0]);
            }
            (sums[0] + sums[1]).store(factors.at(i) + k);
          });
      for (Index k = 0; k < width; k += P::lanes) {
        Narrow::load(factors.at(i) + k).template cast<double>().store(scores + k);
      }
      const double* moves = duals_.step<Scores>(block.rows[i], block.products(i, i));
      for (Index k = 0; k < width; k += P::lanes) {
        const P move = P::load(moves + k);
        if_less(magnitude(move), P::all(1e-25), P{}, move)
            .template cast<float>()
            .store(factors.at(i) + k);  // subnormal products are slow
      }
    }
  }

  const Problem& problem_;
  DualVariables& duals_;
  Parameters& parameters_;
  std::vector<Shift> shifts_;
  Standardizer centred_;
  Index cols_;  // padded to whole packs
  Index block_rows_;
  Buffer<float> weight_storage_;
  Buffer<float> score_storage_;
  Buffer<float> factor_storage_;
  Strided<float> weights_;
  Strided<float> scores_;
  Strided<float> factors_;
  std::array<Block, 3> blocks_;
  TileBuffer loaded_;
};

}  // namespace hyperplane::detail

// Epochs of dual ascent on dense rows. A block of rows shares one read and one write of the weights, as matrix products
// in `float` on all threads. Each row's scores are then corrected for the steps before it in the block,
//   scores[i] = W x[i] + sum over j < i of (x[i]' x[j]) * factors[j]
// which gives what stepping one by one would. Rows are centred, since a common mean makes their steps undo each other.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include <hyperplane/math/detail/design/rough_products.hpp>
#include <hyperplane/math/detail/design/standardizer.hpp>
#include <hyperplane/solvers/detail/dual/dual_variables.hpp>

namespace hyperplane::detail {

class DenseEpochs final : public DualEpochs {
 public:
  DenseEpochs(const Problem& problem, DualVariables& duals, Parameters& parameters, std::vector<Shift> shifts)
      : problem_(problem),
        duals_(duals),
        parameters_(parameters),
        shifts_(problem.design.holds_floats() ? in_floats(std::move(shifts)) : std::move(shifts)),
        centred_(problem.design, shifts_),
        cols_(round_up(problem.cols(), widest_pack)),
        block_rows_(std::clamp<Index>(round_up(problem.planes / 2 + 1, 8), 8, 32)),
        groups_in_cache_(std::max<Index>(1, 8192 / cols_)),
        centres_(to_size(problem.cols())),
        weights_(zeros(weight_storage_, problem.planes, cols_)),
        scores_(zeros(score_storage_, block_rows_, duals.width())),
        factors_(zeros(factor_storage_, block_rows_, duals.width())) {
    for (const Shift& shift : shifts_) centres_[to_size(shift.column)] = static_cast<float>(shift.centre);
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
    const Index slices = std::min<Index>(groups, threads);
    load(all.part(0, block_rows_), block(0));
    for (Index now = 0; now <= count; ++now) {
      parallel_for(slices, threads, [&](Index slice) {
        const Range some = part_of(groups, slice, slices);
        for (Index first = some.begin; first < some.end; first += groups_in_cache_) {
          const Range planes{5 * first, std::min(5 * std::min(first + groups_in_cache_, some.end), problem_.planes)};
          if (now > 0) update(block(now - 1), planes);
          if (now < count) score(block(now), planes);
        }
      });
      if (now == count) break;
      parallel_for(now + 1 < count ? 2 : 1, threads, [&](Index task) {
        if (task == 1) return load(all.part((now + 1) * block_rows_, block_rows_), block(now + 1));
        dispatch_rows(problem_.planes, [&]<class Scores>(Scores) HYPERPLANE_KERNEL { step_rows<Scores>(block(now)); });
      });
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

  static std::vector<Shift> in_floats(std::vector<Shift> shifts) {
    for (Shift& shift : shifts) shift.centre = static_cast<float>(shift.centre);
    return shifts;
  }

  /// One is being stepped through while the next is loaded.
  Block& block(Index number) { return blocks_[to_size(number % 2)]; }

  void load_tiles(const Block& block) {
    const Index step = std::clamp<Index>(8192 / cols_, 4, block_rows_);  // a tile fetches its later rows ahead
    for (Index first = 0; first < block.rows.count; first += step) {
      const Tile tile = problem_.design.tile(block.rows.part(first, step), Layout::rows, loaded_);
      centred_.write(tile, nullptr, block.cells.middle_rows(first, tile.rows()).middle_cols(0, problem_.cols()),
                     loaded_);
    }
  }

  void load_floats(const Block& block) const {
    const Index cols = problem_.cols();
    for (Index i = 0; i < block.rows.count; ++i) {
      const float* later = problem_.design.float_row(block.rows[std::min(i + 1, block.rows.count - 1)]);
      for (Index col = 0; col < std::min<Index>(cols, 1024); col += 16) prefetch(later, col);
      const float* row = problem_.design.float_row(block.rows[i]);
      for_each_pack<PackOf<float, Baseline>>(
          cols, [&, cells = block.cells.at(i), centres = centres_.data()]<class P>(const P&, Index col)
                    HYPERPLANE_KERNEL { (P::load(row + col) - P::load(centres + col)).store(cells + col); });
    }
  }

  void load(RowSet rows, Block& block) {
    block.rows = rows;
    problem_.design.float_row(0) ? load_floats(block) : load_tiles(block);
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
      for (Index k = 0; k < width; k += P::lanes) store_as_factors(P::load(moves + k), factors.at(i) + k);
    }
  }

  const Problem& problem_;
  DualVariables& duals_;
  Parameters& parameters_;
  std::vector<Shift> shifts_;
  Standardizer centred_;
  Index cols_;  // padded to whole packs
  Index block_rows_;
  Index groups_in_cache_;  // of five hyperplanes, whose weights stay there from their update to their scores
  std::vector<float> centres_;
  Buffer<float> weight_storage_;
  Buffer<float> score_storage_;
  Buffer<float> factor_storage_;
  Strided<float> weights_;
  Strided<float> scores_;
  Strided<float> factors_;
  std::array<Block, 2> blocks_;
  TileBuffer loaded_;
};

}  // namespace hyperplane::detail

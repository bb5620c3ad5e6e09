// Draws the rows for a Hessian. Row i is drawn with the chance min(1, curvature[i] * leverage[i] / threshold), and
// counts with the inverse of that, so the sum is unbiased (Xu, Yang, Roosta, Re and Mahoney, 2016).
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <numbers>
#include <vector>

#include <hyperplane/core/random.hpp>
#include <hyperplane/solvers/detail/context.hpp>

namespace hyperplane::detail {

/// Rows, with the factor of each one's x x' in a block.
struct Draws {
  RowSet rows;
  Buffer<double> weights;
  Buffer<Index> list;
};

/// A draw takes this many packs of rows at a time, since each lane marks its winners in the bits of a `float`.
constexpr int marked_packs = std::numeric_limits<float>::digits;

/// The multiples of the golden section, less their whole parts. Any run of them covers [0, 1) evenly.
inline constexpr auto golden_fractions = [] {
  std::array<float, marked_packs * widest_pack> fractions{};
  double fraction = 0;
  for (float& each : fractions) {
    each = static_cast<float>(fraction);
    fraction += std::numbers::phi - (fraction + std::numbers::phi < 2 ? 1 : 2);
  }
  return fractions;
}();

class ImportanceSampler {
 public:
  explicit ImportanceSampler(const Context& context)
      : problem_(context.problem), statistics_(context.statistics), curvature_(context.curvature) {}

  /// Returns, for each hyperplane, the importance at which about `count` rows are drawn, when a row's chance is its
  /// importance over that.
  std::vector<double> thresholds(double count) const {
    std::vector<double> levels(to_size(curvature_.own_blocks()), 1e30);
    for (int round = 0; round < 8; ++round) {  // rows far above the level are drawn only once, which lowers it
      const std::vector<double> totals = curvature_.importances(levels);
      bool settled = true;
      for (std::size_t k = 0; k < levels.size(); ++k) {
        settled &= totals[k] / count >= 0.7 * levels[k];
        levels[k] = totals[k] / count;
      }
      if (settled) break;
    }
    // A row that bends the objective far less than the penalty does can be left to chance, however few are drawn.
    const double slight =
        0.1 * problem_.penalty.least_curvature() * to_double(problem_.cols() + 1) / (statistics_.row_square + 1e-300);
    for (double& level : levels) level = std::max(level, std::min(slight, 10 * level));
    return levels;
  }

  /// Draws from `rows`, which start on a whole pack, and weights the draws so that their sum is unbiased.
  void draw(Block block, double threshold, Range rows, std::uint64_t seed, Draws& draws) const {
    Index* drawn = draws.list.reserve(rows.size() + 1);
    double* weights = draws.weights.reserve(rows.size() + 1);
    const auto level = static_cast<float>(std::max(threshold, 1e-36));
    const Index count = dispatch([&]<class Target>(Target) HYPERPLANE_KERNEL {
      using P = PackOf<float, Target>;
      const auto fraction = [](const P& sum)
                                HYPERPLANE_KERNEL { return if_less(sum, P::all(1), sum, sum - P::all(1)); };
      // Each row's lot is uniform, and those of neighbours are spread evenly, so that few draws are left to chance.
      const float* offsets = golden_fractions.data();
      Random random(seed);
      const P levels = P::all(level);
      const float* leverages = statistics_.leverages.data();
      Index found = 0;
      for (Index first = rows.begin; first < rows.end; first += marked_packs * P::lanes) {
        alignas(64) float curvatures[marked_packs * P::lanes];
        const P luck = P::all(static_cast<float>(random.uniform()));
        const Index size = std::min<Index>(marked_packs * P::lanes, rows.end - first);
        curvature_.write(block, {first, first + size}, curvatures);
        P mark = P::all(1);
        P marks{};
        for (Index i = 0; i < size; i += P::lanes, mark = mark + mark) {
          const P curvature = P::load(curvatures + i);
          const P lots = fraction(P::load(offsets + i) + luck);
          marks = if_less(lots * levels, curvature * P::load(leverages + first + i), marks + mark, marks);
        }
        float winners[P::lanes];
        marks.store(winners);
        for (int lane = 0; lane < P::lanes; ++lane) {
          for (auto left = static_cast<unsigned>(winners[lane]); left != 0; left &= left - 1, ++found) {
            const int i = std::countr_zero(left) * P::lanes + lane;
            drawn[found] = first + i;
            weights[found] = std::max<double>(curvatures[i], level / double{leverages[first + i]});
          }
        }
      }
      return found;
    });
    draws.rows = {rows.begin, count, drawn};
    if (problem_.row_weights.empty()) return;
    for (Index i = 0; i < count; ++i) weights[i] *= problem_.row_weight(drawn[i]);
  }

  void draw_all(Block block, Range rows, Draws& draws) const {
    draws.rows = {rows.begin, rows.size()};
    curvature_.write_weighted(block, rows, draws.weights.reserve(rows.size() + 1));
  }

 private:
  const Problem& problem_;
  const DataStatistics& statistics_;
  const Curvature& curvature_;
};

}  // namespace hyperplane::detail

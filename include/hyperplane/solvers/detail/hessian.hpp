// The Hessian of the loss, the sum over rows of weight * curvature * x x', from all rows or from rows that are drawn.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <vector>

#include <hyperplane/math/detail/design/gram.hpp>
#include <hyperplane/solvers/detail/importance_sampler.hpp>

namespace hyperplane::detail {

/// The damping that outweighs the rounding errors in a Hessian, relative to its diagonal.
constexpr double damping_for(bool precise) { return precise ? 1e-14 : 1e-6; }

/// A weight, or the intercept if `column` is past the last.
struct Unknown {
  int plane;
  int column;
};

/// Where each hyperplane's unknowns start among some that ascend, and where the last end.
inline std::vector<Index> plane_starts(std::span<const Unknown> unknowns, Index planes) {
  std::vector<Index> starts(to_size(planes + 1));
  for (const Unknown& unknown : unknowns) ++starts[to_size(unknown.plane + 1)];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  return starts;
}

/// All unknowns of so many hyperplanes but `held`, each with `size` of them.
inline std::vector<Unknown> unknowns_without(Index held, Index planes, Index size) {
  std::vector<Unknown> unknowns;
  for (int k = 0; k < planes; ++k) {
    for (int j = 0; j < size && k != held; ++j) unknowns.push_back({k, j});
  }
  return unknowns;
}

/// The softmax Hessian is singular along the shift that all classes share, so its largest class is held at 0. A single
/// hyperplane is not held, which -1 stands for.
inline Index held_class(const Problem& problem) {
  if (problem.planes == 1) return -1;
  const Eigen::VectorXd totals = problem.class_weights();
  return std::max_element(totals.data(), totals.data() + totals.size()) - totals.data();
}

/// Scaled columns keep products within the range of `float`.
inline std::vector<double> inverse_spreads(const DataStatistics& statistics) {
  std::vector<double> scales(statistics.mean_squares.data(),
                             statistics.mean_squares.data() + statistics.mean_squares.size());
  for (double& scale : scales) scale = scale > 1e-290 ? 1 / std::sqrt(scale) : 1;
  return scales;
}

class HessianSampler {
 public:
  /// Covers the ascending `columns`, or all if there is no list, and then the intercept.
  explicit HessianSampler(const Context& context, const std::vector<int>* columns = nullptr)
      : problem_(context.problem),
        design_(problem_.design),
        curvature_(context.curvature),
        sampler_(context),
        costs_(context.costs),
        shifting_(&context.objective),
        scales_(inverse_spreads(context.statistics)),
        standardizer_(design_, context.statistics.shifts, scales_, columns),
        size_(standardizer_.cols() + 1),
        scratch_(to_size(thread_count(problem_.threads))) {
    for (Index j = 0; j + 1 < size_; ++j) spreads_.push_back(1 / scales_.data()[columns ? columns->data()[j] : j]);
    spreads_.push_back(problem_.intercept ? 1 : 0);
  }

  /// Covers all columns of `restated`, which has the problem's rows in another basis, and then the intercept.
  HessianSampler(const Context& context, const Design& restated)
      : problem_(context.problem),
        design_(restated),
        curvature_(context.curvature),
        sampler_(context),
        costs_(context.costs),
        scales_(to_size(restated.cols()), 1),
        standardizer_(restated, {}, scales_),
        size_(restated.cols() + 1),
        spreads_(scales_),
        scratch_(to_size(thread_count(problem_.threads))) {
    spreads_.push_back(problem_.intercept ? 1 : 0);
  }

  /// Rows and columns in a block.
  Index size() const { return size_; }

  /// Writes the upper triangle of each hyperplane's own block, and then of each group's, from about `draws` rows for
  /// each, at the latest point. Products are taken in `float` unless they are to be `precise`.
  void write_blocks(double draws, bool precise, std::span<const Strided<double>> matrices) {
    std::vector<Block> blocks;
    for (Index k = 0; k < std::ssize(matrices); ++k) blocks.push_back({k, k});
    begin(draws, precise, blocks.size());
    write(blocks, matrices);
  }

  /// Writes the upper triangle of the Hessian for unknowns that ascend by hyperplane and then by their place among
  /// this sampler's columns. Softmax sums a block for each pair of classes, which has no cancellation.
  void write_matrix(double draws, bool precise, std::span<const Unknown> unknowns, Strided<double> hessian) {
    const std::vector<Index> starts = plane_starts(unknowns, problem_.planes);
    std::vector<Block> blocks;
    for (Index k = 0; k < problem_.planes; ++k) {
      for (Index l = problem_.planes == 1 ? 0 : k + 1; l < problem_.planes; ++l) blocks.push_back({k, l});
    }
    begin(draws, precise, blocks.size());
    for (Index i = 0; i < hessian.rows; ++i) std::fill_n(hessian.at(i, i), hessian.cols - i, 0.0);
    const auto add = [&](Strided<double> block, Index k, Index l, double sign) {
      for (Index i = starts[to_size(k)]; i < starts[to_size(k + 1)]; ++i) {
        const int row = unknowns[to_size(i)].column;
        for (Index j = std::max(i, starts[to_size(l)]); j < starts[to_size(l + 1)]; ++j) {
          const int col = unknowns[to_size(j)].column;
          hessian.at(i)[j] += sign * block.at(std::min(row, col))[std::max(row, col)];
        }
      }
    };
    const Index batch = std::clamp<Index>((Index{1} << 22) / (size_ * size_), 1, std::ssize(blocks));
    const Strided<double> stack = dense_in(stack_, batch * size_, size_, Layout::rows);
    std::vector<Strided<double>> matrices;
    for (Index i = 0; i < batch; ++i) matrices.push_back(stack.middle_rows(i * size_, size_));
    for (std::span<const Block> left = blocks; !left.empty();) {
      const auto now = left.first(std::min(left.size(), to_size(batch)));
      write(now, matrices);
      for (std::size_t i = 0; i < now.size(); ++i) {
        add(matrices[i], now[i].first, now[i].first, 1);
        if (now[i].first == now[i].second) continue;
        add(matrices[i], now[i].first, now[i].second, -1);
        add(matrices[i], now[i].second, now[i].second, 1);
      }
      left = left.subspan(now.size());
    }
  }

  /// The same from all rows, in `double`, and with nothing added.
  void write_exact(std::span<const Unknown> unknowns, Strided<double> hessian) {
    shifting_ = nullptr;
    write_matrix(costs_.rows * costs_.pairs(), true, unknowns, hessian);
  }

 private:
  struct Scratch {
    Draws draws;
    GramWriter gram;
  };

  void begin(double draws, bool precise, std::size_t blocks) {
    draws_ = draws;
    precise_ = precise;
    all_rows_ = costs_.takes_all_rows(static_cast<double>(blocks), draws, to_double(size_));
    thresholds_ = all_rows_ ? std::vector<double>(to_size(curvature_.own_blocks())) : sampler_.thresholds(draws);
    ++estimates_;
  }

  /// The rows of each matrix are padded, and follow one another.
  void write(std::span<const Block> blocks, std::span<const Strided<double>> matrices) {
    const Index count = std::ssize(blocks);
    const double work = costs_.blocks(to_double(count), draws_, to_double(size_));
    // Each further part of a block needs a matrix of its own, and those may take 32 MB.
    const Index affordable = std::max<Index>(count == 1 ? 2 : 1, (Index{1} << 22) / (count * size_ * size_) / 2 * 2);
    const Index parts = std::clamp<Index>(part_count(work, to_double(size_ * size_)) / count, 1, affordable);
    const Index step = matrices[0].row_step;
    double* partials = partials_.reserve(count * (parts - 1) * size_ * step);
    const auto partial = [&](Index block, Index part) {
      return part == 0 ? matrices[to_size(block)].data : partials + (block * (parts - 1) + part - 1) * size_ * step;
    };
    parallel_for(count * parts, part_count(work) > 1 ? problem_.threads : 1, [&](Index task, int worker) {
      write_part(blocks[to_size(task / parts)], packs_of(problem_.rows(), task % parts, parts),
                 {partial(task / parts, task % parts), size_, size_, step, 1}, scratch_[to_size(worker)]);
    });
    for (Index block = 0; block < count; ++block) {
      for (Index part = 1; part < parts; ++part) add_scaled(1, partial(block, part), partial(block, 0), size_ * step);
      problem_.sum(partial(block, 0), size_ * step);
    }
  }

  void write_part(Block block, Range rows, Strided<double> out, Scratch& scratch) const {
    const double threshold = std::min(thresholds_[to_size(block.first)], thresholds_[to_size(block.second)]);
    const auto seed =
        static_cast<std::uint64_t>((estimates_ * problem_.planes + block.first) * problem_.planes + block.second);
    if (all_rows_) {
      sampler_.draw_all(block, rows, scratch.draws);
    } else {
      sampler_.draw(block, threshold, rows, Random(seed).next() + to_size(rows.begin), scratch.draws);
    }
    std::fill_n(out.data, out.rows * out.row_step, 0.0);
    if (scratch.draws.rows.count == 0) return;

    const GramRows source{design_, standardizer_, scratch.draws.rows, scratch.draws.weights.data()};
    if (design_.sparse() && costs_.scatters(to_double(size_))) {
      scratch.gram.write_scattered(source, out);
    } else {
      precise_ ? scratch.gram.write_products<double>(source, out) : scratch.gram.write_products<float>(source, out);
    }
    unscale(out);
  }

  void unscale(Strided<double> out) const {
    const double* spreads = spreads_.data();
    for (Index i = 0; i < size_; ++i) {
      for (Index j = i; j < size_; ++j) out.at(i)[j] = out.at(i)[j] * spreads[i] * spreads[j];
    }
    for (Index i = 0; i + 1 < size_; ++i) {
      // A shifted column's gradient has rounding errors on the scale of its centre, which must not become long steps.
      const double noise = shifting_ && !shifting_->shifts_tiles() ? 1e-9 * standardizer_.centre(i) : 0;
      out(i, i) += (noise * noise + curvature_.ridge() * spreads[i] * spreads[i]) * out(size_ - 1, size_ - 1);
    }
  }

  const Problem& problem_;
  const Design& design_;
  const Curvature& curvature_;
  ImportanceSampler sampler_;
  const Costs& costs_;
  const Objective* shifting_ = nullptr;  // whose gradient the Hessian will meet, unless it must be exact
  std::vector<double> scales_;
  Standardizer standardizer_;
  Index size_;
  std::vector<double> spreads_;
  std::vector<Scratch> scratch_;
  Buffer<double> partials_;
  Buffer<double> stack_;
  std::vector<double> thresholds_;
  double draws_ = 0;
  bool precise_ = false;
  bool all_rows_ = false;
  Index estimates_ = 0;
};

}  // namespace hyperplane::detail

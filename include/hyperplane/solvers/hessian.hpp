// The Hessian of the loss, estimated from rows that are drawn by their curvature.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <tuple>
#include <vector>

#include <hyperplane/solvers/costs.hpp>
#include <hyperplane/solvers/curvature.hpp>

namespace hyperplane::detail {

/// A weight, or the intercept if `column` is past the last.
struct Unknown {
  int plane;
  int column;
};

class HessianSampler {
 public:
  /// Covers the ascending `columns`, or all if there is no list, and then the intercept.
  HessianSampler(const Problem& problem, const Survey& survey, const Curvature& curvature, const Costs& costs,
                 const std::vector<int>* columns = nullptr)
      : problem_(problem),
        curvature_(curvature),
        costs_(costs),
        centre_noise_(survey.has_far_column() ? 0 : 1e-9),
        scales_(inverse_spreads(survey)),
        standardizer_(problem.design, survey.shifts, scales_, columns),
        size_(standardizer_.cols() + 1),
        scratch_(to_size(thread_count(problem.threads))) {
    for (Index j = 0; j + 1 < size_; ++j) spreads_.push_back(1 / scales_.data()[columns ? columns->data()[j] : j]);
    spreads_.push_back(problem.intercept ? 1 : 0);
  }

  /// Rows and columns in a block.
  Index size() const { return size_; }

  /// Writes the upper triangle of each hyperplane's own block, from about `draws` rows for each, at the latest point.
  /// Products are taken in `float` unless they are to be `precise`.
  void write_blocks(double draws, bool precise, std::span<const Strided<double>> matrices) {
    std::vector<Block> blocks;
    for (Index k = 0; k < problem_.planes; ++k) blocks.push_back({k, k});
    begin(draws, precise, blocks.size());
    write(blocks, matrices);
  }

  /// Writes the upper triangle of the Hessian for unknowns that ascend by hyperplane and then by their place among
  /// this sampler's columns. Softmax sums a block for each pair of classes, which has no cancellation.
  void write_matrix(double draws, bool precise, std::span<const Unknown> unknowns, Strided<double> hessian) {
    std::vector<Index> starts(to_size(problem_.planes + 1));
    for (const Unknown& unknown : unknowns) ++starts[to_size(unknown.plane + 1)];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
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

 private:
  struct Scratch {
    Draws draws;
    TileBuffer loaded;
    TileBuffer derived;
    std::tuple<Buffer<float>, Buffer<double>> rows;
    std::tuple<Buffer<float>, Buffer<double>> sums;
  };

  /// Scaled columns keep products within the range of `float`.
  static std::vector<double> inverse_spreads(const Survey& survey) {
    std::vector<double> scales(survey.mean_squares.data(), survey.mean_squares.data() + survey.mean_squares.size());
    for (double& scale : scales) scale = scale > 1e-290 ? 1 / std::sqrt(scale) : 1;
    return scales;
  }

  void begin(double draws, bool precise, std::size_t blocks) {
    draws_ = draws;
    precise_ = precise;
    all_rows_ = costs_.takes_all_rows(static_cast<double>(blocks), draws, to_double(size_));
    thresholds_ = all_rows_ ? std::vector<double>(to_size(problem_.planes)) : curvature_.thresholds(draws);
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
      curvature_.draw_all(block, rows, scratch.draws);
    } else {
      curvature_.draw(block, threshold, rows, Random(seed).next() + to_size(rows.begin), scratch.draws);
    }
    std::fill_n(out.data, out.rows * out.row_step, 0.0);
    if (scratch.draws.count == 0) return;
    if (costs_.scatters(to_double(size_))) return write_scattered(rows, out, scratch);
    precise_ ? write_products<double>(rows, out, scratch) : write_products<float>(rows, out, scratch);
  }

  Tile load(Range rows, Index first, Index count, Scratch& scratch) const {
    const Draws& draws = scratch.draws;
    return problem_.design.tile({rows.begin + first, count, draws.all_rows ? nullptr : draws.rows.data() + first},
                                scratch.loaded);
  }

  template <Real T>
  void write_products(Range rows, Strided<double> out, Scratch& scratch) const {
    Eigen::Map<Eigen::ArrayXd> factors(scratch.draws.weights.data(), scratch.draws.count);
    const double unit = factors.maxCoeff() + 1e-300;
    factors = (factors * (1 / unit)).max(std::is_same_v<T, float> ? 1e-30 : 0).sqrt();  // subnormal products are slow

    const Layout layout = problem_.design.layout() == Layout::columns ? Layout::columns : Layout::rows;
    const Index padded = layout == Layout::rows ? round_up(size_, widest_pack) : size_;
    const Index depth = layout == Layout::rows ? 128 : 512;
    const Index step = layout == Layout::rows ? 16 : depth;
    const Strided<T> sums = dense_in(std::get<Buffer<T>>(scratch.sums), size_, padded, Layout::rows);
    const Strided<T> chunk = dense_in(std::get<Buffer<T>>(scratch.rows), depth, padded, layout);
    std::fill_n(sums.data, sums.rows * sums.row_step, T{0});
    for (Index first = 0; first < factors.size(); first += depth) {
      const Index count = std::min(depth, factors.size() - first);
      for (Index i = 0; i < count; i += step) {
        const Tile tile = load(rows, first + i, std::min(step, count - i), scratch);
        standardizer_.write(tile, factors.data() + first + i,
                            chunk.middle_rows(i, tile.rows()).middle_cols(0, size_ - 1), scratch.derived);
      }
      copy(row_major<const double>(factors.data() + first, count, 1),
           chunk.middle_rows(0, count).middle_cols(size_ - 1, 1));
      const Index whole_packs = layout == Layout::rows ? count : round_up(count, widest_pack);
      for (Index j = size_; j < padded; ++j) {
        for (Index i = 0; i < count; ++i) chunk(i, j) = 0;
      }
      for (Index i = count; i < whole_packs; ++i) {
        for (Index j = 0; j < size_; ++j) chunk(i, j) = 0;
      }
      add_gram(chunk.middle_rows(0, whole_packs).read_only(), sums);
    }
    unscale(sums, unit, out);
  }

  void write_scattered(Range rows, Strided<double> out, Scratch& scratch) const {
    constexpr Index step = 256;
    for (Index first = 0; first < scratch.draws.count; first += step) {
      const Tile tile =
          standardizer_.apply(load(rows, first, std::min(step, scratch.draws.count - first), scratch), scratch.derived);
      for (Index i = 0; i < tile.rows(); ++i) {
        const auto row = tile.sparse.row(i);
        const double weight = scratch.draws.weights.data()[first + i];
        for (Index a = 0; a < row.size; ++a) {
          const double weighted = weight * row.values[a];
          double* sums = out.at(row.columns[a]);
          for (Index b = a; b < row.size; ++b) sums[row.columns[b]] += weighted * row.values[b];
          sums[size_ - 1] += weighted;
        }
        out(size_ - 1, size_ - 1) += weight;
      }
    }
    for (Index i = 0; i < size_; ++i) {  // a row's columns need not ascend
      for (Index j = 0; j < i; ++j) out(j, i) += out(i, j);
    }
    unscale(out, 1, out);
  }

  template <Real T>
  void unscale(Strided<T> sums, double unit, Strided<double> out) const {
    const double* spreads = spreads_.data();
    for (Index i = 0; i < size_; ++i) {
      for (Index j = i; j < size_; ++j) out.at(i)[j] = sums.at(i)[j] * unit * spreads[i] * spreads[j];
    }
    for (Index i = 0; i + 1 < size_; ++i) {
      // A shifted column's gradient has rounding errors on the scale of its centre, which must not become long steps.
      const double noise = centre_noise_ * standardizer_.centre(i);
      out(i, i) += (noise * noise + curvature_.ridge() * spreads[i] * spreads[i]) * out(size_ - 1, size_ - 1);
    }
  }

  const Problem& problem_;
  const Curvature& curvature_;
  const Costs& costs_;
  double centre_noise_;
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

// The first and second moments of the columns, each from one read of the data.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <hyperplane/core/view.hpp>
#include <hyperplane/math/design.hpp>

namespace hyperplane::detail {

/// What a pass adds up, and what a row costs it.
struct TileSum {
  Index size = 0;
  Index tile_rows = 0;
  double row_nanoseconds = 0;
};

/// Calls `add(rows, buffer, sums)` for runs of rows that cover the design, and gives the total of the sums.
template <class Add>
std::vector<double> sum_over_tiles(const Design& design, const TileSum& job, int threads, const Add& add) {
  const Index tiles = ceil_div(design.rows(), job.tile_rows);
  const double nanoseconds = job.row_nanoseconds * to_double(design.rows());
  const Index parts = std::min(tiles, part_count(nanoseconds, 4 * to_double(job.size)));
  std::vector<std::vector<double>> sums(to_size(parts));
  std::vector<TileBuffer> buffers(to_size(thread_count(threads)));
  parallel_for(parts, threads, [&](Index part, int worker) {
    sums[to_size(part)].resize(to_size(job.size));
    const Range range = part_of(tiles, part, parts);
    for (Index first = range.begin * job.tile_rows; first < range.end * job.tile_rows; first += job.tile_rows) {
      add(RowSet{first, std::min(job.tile_rows, design.rows() - first)}, buffers[to_size(worker)],
          sums[to_size(part)].data());
    }
  });
  for (std::size_t part = 1; part < sums.size(); ++part) {
    for (std::size_t i = 0; i < sums[0].size(); ++i) sums[0][i] += sums[part][i];
  }
  return std::move(sums[0]);
}

/// Adds the distances of a tile's stored numbers from `origin`, their squares, and for sparse rows their count.
inline void add_distances(const Tile& tile, const double* origin, double* sums, double* squares, double* counts) {
  const auto add = [=]<class P>(const P& value, Index col) HYPERPLANE_KERNEL {
    const P distance = value - P::load(origin + col);
    (P::load(sums + col) + distance).store(sums + col);
    multiply_add(distance, distance, P::load(squares + col)).store(squares + col);
  };
  if (tile.layout == Layout::sparse) {
    for (Index row = 0; row < tile.rows(); ++row) {
      tile.for_each_in_row(row, [&](Index col, double value) {
        add(Pack<double, 1>{value}, col);
        ++counts[col];
      });
    }
    return;
  }
  dispatch([=, x = tile.dense, ahead = tile.ahead]<class Target>(Target) HYPERPLANE_KERNEL {
    for (Index row = 0; row < x.rows; ++row) {
      for_each_pack<PackOf<double, Target>>(x.cols, [&]<class P>(const P&, Index col) HYPERPLANE_KERNEL {
        prefetch(x.at(row) + col, ahead);
        add(P::load(x.at(row) + col), col);
      });
    }
  });
}

struct ColumnMoments {
  std::vector<double> means;
  std::vector<double> variances;  // Divided by the number of rows; exactly 0 for a constant column.
};

/// Throws, naming the place, if the data holds a NaN or an infinity.
inline void reject_non_finite(const Design& design) {
  TileBuffer buffer;
  design.for_each_tile({0, design.rows()}, 1, buffer, [&](Index first, const Tile& tile) {
    for (Index row = 0; row < tile.rows(); ++row) {
      tile.for_each_in_row(row, [&](Index col, double value) { check_feature(value, design.source_row(first + row), col); });
    }
  });
}

/// Distances are taken from the first row, so a column far from 0 loses no digits.
inline ColumnMoments column_moments(const Design& design, int threads) {
  if (design.rows() == 0 || design.cols() == 0) fail("x has no rows or no columns; give at least one of each");
  const std::size_t cols = to_size(design.cols());
  ColumnMoments moments{std::vector<double>(cols), std::vector<double>(cols)};
  std::vector<double>& origin = moments.means;
  TileBuffer first_row;
  design.tile({0, 1}, first_row).for_each_in_row(0, [&](Index col, double value) { origin[to_size(col)] = value; });
  const TileSum job{3 * design.cols(), design.tile_rows(1), design.row_entries()};
  const auto totals = sum_over_tiles(design, job, threads, [&](RowSet rows, TileBuffer& buffer, double* sums) {
    add_distances(design.tile(rows, Layout::rows, buffer), origin.data(), sums, sums + cols, sums + 2 * cols);
  });
  const double rows = to_double(design.rows());
  for (std::size_t col = 0; col < cols; ++col) {
    const double to_zeros = design.sparse() ? (totals[2 * cols + col] - rows) * origin[col] : 0;
    const double shift = (totals[col] + to_zeros) / rows;
    const double variance = (totals[cols + col] - to_zeros * origin[col]) / rows - shift * shift;
    if (!is_finite(variance)) {
      reject_non_finite(design);
      fail("the variance of column ", col, " of x overflows; divide the column by its largest value");
    }
    moments.means[col] += shift;
    moments.variances[col] = std::max(variance, 0.0);
  }
  return moments;
}

/// Sums weight * z * z' over the rows, where z is the row less `centre`, followed by a 1. Sparse rows cost the square
/// of their non-zeros and those of `centre`.
class CentredGram {
 public:
  CentredGram(const Design& design, std::vector<double> centre)
      : design_(design), centre_(std::move(centre)), side_(design.cols() + 1) {
    for (Index col = 0; col < design.cols(); ++col) {
      if (centre_[to_size(col)] != 0) shifted_.push_back(col);
    }
  }

  static double row_nanoseconds(const Design& design) {
    return design.row_entries() * (1 + design.row_entries() * (design.sparse() ? 0.5 : 0.012));
  }

  /// The weights are not negative.
  Matrix<double> operator()(const NumbersView& weights, int threads) const {
    const TileSum job{side_ * side_, 128, row_nanoseconds(design_)};
    const auto upper = sum_over_tiles(design_, job, threads, [&](RowSet rows, TileBuffer& buffer, double* sums) {
      const Tile tile = design_.tile(rows, Layout::rows, buffer);
      const NumbersView own = weights.empty() ? weights : NumbersView(weights.subspan(to_size(rows.first), to_size(rows.count)));
      const Strided<double> gram = row_major(sums, side_, side_);
      design_.sparse() ? add_sparse(tile, own, gram) : add_dense(tile.dense, own, buffer.factors, gram);
    });
    Matrix<double> gram(side_, side_);
    for (Index i = 0; i < side_; ++i) {
      for (Index j = i; j < side_; ++j) gram(i, j) = gram(j, i) = upper[to_size(i * side_ + j)];
    }
    return gram;
  }

 private:
  void add_dense(Strided<const double> x, const NumbersView& weights, Buffer<double>& room, Strided<double> gram) const {
    const Strided<double> z = dense_in(room, x.rows, side_, Layout::rows);
    for (Index row = 0; row < x.rows; ++row) {
      const double root = z(row, x.cols) = std::sqrt(weight_of(weights, row));
      for_each_pack<PackOf<double, Baseline>>(x.cols, [&]<class P>(const P&, Index col) {
        ((P::load(x.at(row) + col) - P::load(centre_.data() + col)) * P::all(root)).store(z.at(row) + col);
      });
    }
    add_gram(z.read_only(), gram);
  }

  void add_sparse(const Tile& tile, const NumbersView& weights, Strided<double> gram) const {
    std::vector<std::pair<Index, double>> z;
    for (Index row = 0; row < tile.rows(); ++row) {
      z.clear();
      auto next = shifted_.begin();
      const auto add_shifted_before = [&](Index end) {
        for (; next != shifted_.end() && *next < end; ++next) z.emplace_back(*next, -centre_[to_size(*next)]);
      };
      tile.for_each_in_row(row, [&](Index col, double value) {
        add_shifted_before(col + 1);
        if (z.empty() || z.back().first != col) z.emplace_back(col, 0);
        z.back().second += value;
      });
      add_shifted_before(side_);
      z.emplace_back(side_ - 1, 1);
      for (auto left = z.begin(); left != z.end(); ++left) {
        const double factor = weight_of(weights, row) * left->second;
        for (auto right = left; right != z.end(); ++right) gram(left->first, right->first) += factor * right->second;
      }
    }
  }

  const Design& design_;
  std::vector<double> centre_;
  std::vector<Index> shifted_;
  Index side_;
};

}  // namespace hyperplane::detail

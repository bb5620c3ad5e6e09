// Sums of weight * z z' over rows, where z is a restated row followed by a 1. Hessians, covariances and standard errors
// are all made of them.
#pragma once

#include <algorithm>
#include <span>
#include <tuple>
#include <vector>

#include <hyperplane/core/detail/row_weights.hpp>
#include <hyperplane/math/detail/design/pass.hpp>
#include <hyperplane/math/detail/design/standardizer.hpp>

namespace hyperplane::detail {

/// Whether a row's z z' is added entry by entry, or as a dense product.
constexpr bool gram_scatters(double row_entries, double columns) { return row_entries < 0.12 * columns; }

/// Rough nanoseconds for one row, with products in `float`.
constexpr double gram_row_cost(double row_entries, double columns) {
  return 1 + (gram_scatters(row_entries, columns) ? row_entries * (2 + 0.4 * row_entries)
                                                  : columns * (0.2 + 0.005 * columns));
}

/// Some rows, and a weight for each that is not negative. The weights are overwritten.
struct GramRows {
  const Design& design;
  /// It must have scales.
  const Standardizer& standardizer;
  RowSet rows;
  double* weights;
};

/// Writes the upper triangle of a row-major matrix. Each thread needs its own.
class GramWriter {
 public:
  template <Real T>
  void write_products(const GramRows& source, Strided<double> out) {
    Eigen::Map<Eigen::ArrayXd> roots(source.weights, source.rows.count);
    const double unit = roots.maxCoeff() + 1e-300;
    roots = (roots * (1 / unit)).max(std::is_same_v<T, float> ? 1e-30 : 0).sqrt();  // subnormal products are slow

    const Index size = out.rows;
    const Layout layout = source.design.layout() == Layout::columns ? Layout::columns : Layout::rows;
    const Index padded = layout == Layout::rows ? round_up(size, widest_pack) : size;
    const Index depth = layout == Layout::rows ? 128 : 512;
    const Index step = layout == Layout::rows ? 16 : depth;
    const Strided<T> sums = dense_in(std::get<Buffer<T>>(sums_), size, padded, Layout::rows);
    const Strided<T> chunk = dense_in(std::get<Buffer<T>>(chunks_), depth, padded, layout);
    std::fill_n(sums.data, sums.rows * sums.row_step, T{0});
    for (Index first = 0; first < roots.size(); first += depth) {
      const Index count = std::min(depth, roots.size() - first);
      for (Index i = 0; i < count; i += step) {
        const Tile tile = source.design.tile(source.rows.part(first + i, std::min(step, count - i)), loaded_);
        source.standardizer.write(tile, roots.data() + first + i,
                                  chunk.middle_rows(i, tile.rows()).middle_cols(0, size - 1), derived_);
      }
      copy(row_major<const double>(roots.data() + first, count, 1),
           chunk.middle_rows(0, count).middle_cols(size - 1, 1));
      const Index whole_packs = layout == Layout::rows ? count : round_up(count, widest_pack);
      clear(chunk.middle_rows(0, count).middle_cols(size, padded - size));
      clear(chunk.middle_rows(count, whole_packs - count).transposed());
      add_gram(chunk.middle_rows(0, whole_packs).read_only(), sums);
    }
    for (Index i = 0; i < size; ++i) {
      for (Index j = i; j < size; ++j) out.at(i)[j] = sums.at(i)[j] * unit;
    }
  }

  /// For sparse rows. `out` must hold zeros.
  void write_scattered(const GramRows& source, Strided<double> out) {
    constexpr Index step = 256;
    const Index last = out.rows - 1;
    for (Index first = 0; first < source.rows.count; first += step) {
      const Tile tile = source.standardizer.apply(source.design.tile(source.rows.part(first, step), loaded_), derived_);
      for (Index i = 0; i < tile.rows(); ++i) {
        const auto row = tile.sparse.row(i);
        const double weight = source.weights[first + i];
        for (Index a = 0; a < row.size; ++a) {
          const double weighted = weight * row.values[a];
          double* sums = out.at(row.columns[a]);
          for (Index b = a; b < row.size; ++b) sums[row.columns[b]] += weighted * row.values[b];
          sums[last] += weighted;
        }
        out(last, last) += weight;
      }
    }
    for (Index i = 0; i <= last; ++i) {  // a row's columns need not ascend
      for (Index j = 0; j < i; ++j) out(j, i) += out(i, j);
    }
  }

 private:
  template <Real T>
  static void clear(Strided<T> padding) {
    for (Index j = 0; j < padding.cols; ++j) {
      for (Index i = 0; i < padding.rows; ++i) padding(i, j) = 0;
    }
  }

  TileBuffer loaded_;
  TileBuffer derived_;
  std::tuple<Buffer<float>, Buffer<double>> chunks_;
  std::tuple<Buffer<float>, Buffer<double>> sums_;
};

inline double whole_gram_row_cost(const Design& design) {
  return 2 * gram_row_cost(design.row_entries(), to_double(design.cols() + 1));
}

/// Both triangles, from all rows and in `double`.
inline Matrix<double> whole_gram(const Design& design, std::span<const Shift> shifts, RowWeights weights, int threads) {
  const Index size = design.cols() + 1;
  const Standardizer shifted(design, shifts, std::vector<double>(to_size(design.cols()), 1));
  Matrix<double> gram(size, size);
  Pass(design.rows(), whole_gram_row_cost(design), threads)
      .run(gram.data(), gram.size(), [&](Range rows, double* sums, Workspace& space) {
        double* own = space.scores.reserve(rows.size());
        for (Index i = 0; i < rows.size(); ++i) own[i] = weight_of(weights, rows.begin + i);
        const GramRows source{design, shifted, {rows.begin, rows.size()}, own};
        if (gram_scatters(design.row_entries(), to_double(design.cols()))) {
          GramWriter().write_scattered(source, row_major(sums, size, size));
        } else {
          GramWriter().write_products<double>(source, row_major(sums, size, size));
        }
        return 0.0;
      });
  mirror_upper(strided(gram));
  return gram;
}

}  // namespace hyperplane::detail

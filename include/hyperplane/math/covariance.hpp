// The covariance of the columns as an operator, which neither centres the data nor makes it dense.
#pragma once

#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

#include <hyperplane/math/moments.hpp>

namespace hyperplane::detail {

/// The coordinates of rows along some directions, measured from a centre.
class Projector {
 public:
  Projector(const Design& design, Strided<const double> directions, const double* centre)
      : directions_(design.planes(storage_.reserve(directions.rows * directions.cols), directions.rows)),
        offsets_(to_size(directions.rows)) {
    copy(directions, directions_);
    add_product<double>({directions, row_major(centre, directions.cols, 1), row_major(offsets_.data(), directions.rows, 1), -1});
  }

  /// A row for each direction and a column for each row of the tile.
  Strided<double> operator()(const Tile& tile, Buffer<double>& room) const {
    const Strided<double> scores = dense_in(room, directions_.rows, tile.rows(), Layout::rows);
    for (Index k = 0; k < scores.rows; ++k) std::fill_n(scores.at(k), scores.cols, offsets_[to_size(k)]);
    tile.add_scores(directions_.read_only(), scores);
    return scores;
  }

  /// What one product of a row with the directions costs.
  static double row_nanoseconds(const Design& design, Index directions) {
    const double planes = to_double(directions);
    return planes + design.row_entries() * (design.sparse() ? 1 + 0.1 * planes : 0.15 + 0.025 * planes);
  }

 private:
  Buffer<double> storage_;
  Strided<double> directions_;
  std::vector<double> offsets_;
};

/// Multiplies by the covariance divided by its trace, so that the eigenvalues are shares of the variance.
class Covariance {
 public:
  Covariance(const Design& design, int threads)
      : design_(design),
        threads_(threads),
        moments_(column_moments(design, threads)),
        trace_(std::accumulate(moments_.variances.begin(), moments_.variances.end(), 0.0)) {}

  Index size() const { return design_.cols(); }
  const std::vector<double>& means() const { return moments_.means; }
  double trace() const { return trace_; }

  /// The rounding error of a product with a unit vector. It grows with the data's distance from 0.
  double noise() const {
    double offset = 0;
    for (Index col = 0; col < size(); ++col) offset = varies(col) ? std::hypot(offset, means()[to_size(col)]) : offset;
    return 64 * std::numeric_limits<double>::epsilon() * (1 + offset / std::sqrt(trace_));
  }

  /// Writes the product with each row of `vectors` into that row of `images`, which holds zeros.
  void multiply(Strided<const double> vectors, Strided<double> images) {
    // Few passes usually do. Once they have cost as much as the matrix itself would, it is formed after all.
    constexpr double usual_passes = 6;
    const double pass = 2 * Projector::row_nanoseconds(design_, vectors.rows);
    const bool formable = !design_.sparse() && size() * 4 <= design_.rows();
    const bool repaid = std::max(spent_, usual_passes * pass) > CentredGram::row_nanoseconds(design_);
    if (formable && repaid && gram_.size() == 0) gram_ = CentredGram(design_, means())({}, threads_);
    spent_ += pass;
    if (gram_.size() == 0) return multiply_by_pass(vectors, images);
    add_product<double>({vectors, {gram_.data(), size(), size(), gram_.cols(), 1}, images, scale()});
  }

 private:
  bool varies(Index col) const { return moments_.variances[to_size(col)] > 0; }
  double scale() const { return 1 / trace_ / to_double(design_.rows()); }

  /// Constant columns are masked on the way in and out, since a large one would add only rounding errors.
  void multiply_by_pass(Strided<const double> vectors, Strided<double> images) const {
    const Index count = vectors.rows;
    for (Index k = 0; k < count; ++k) {
      for (Index col = 0; col < size(); ++col) images(k, col) = varies(col) ? vectors(k, col) : 0;
    }
    const Projector project(design_, images.read_only(), means().data());
    const TileSum job{count * (size() + 1), design_.tile_rows(count), 2 * Projector::row_nanoseconds(design_, count)};
    const auto totals = sum_over_tiles(design_, job, threads_, [&](RowSet rows, TileBuffer& buffer, double* sums) {
      const Tile tile = design_.tile(rows, buffer);
      Buffer<double> room;
      const Strided<const double> scores = project(tile, room).read_only();
      tile.add_gradient(scores, design_.planes(sums + count, count), buffer);
      for (Index k = 0; k < count; ++k) sums[k] += std::reduce(scores.at(k), scores.at(k) + scores.cols);
    });
    const Strided<const double> uncentred = design_.planes(totals.data() + count, count);
    const double factor = scale();
    for (Index k = 0; k < count; ++k) {
      for (Index col = 0; col < size(); ++col) {
        images(k, col) = varies(col) ? factor * (uncentred(k, col) - totals[to_size(k)] * means()[to_size(col)]) : 0;
      }
    }
  }

  const Design& design_;
  int threads_;
  ColumnMoments moments_;
  double trace_;
  double spent_ = 0;
  Matrix<double> gram_;
};

}  // namespace hyperplane::detail

// Rows seen along a few directions.
#pragma once

#include <algorithm>
#include <vector>

#include <hyperplane/math/tile_sum.hpp>

namespace hyperplane::detail {

/// The coordinates of rows along some directions, measured from a centre.
class Projector {
 public:
  Projector(const Design& design, Strided<const double> directions, const double* centre)
      : directions_(design.planes(storage_.reserve(directions.rows * directions.cols), directions.rows)),
        offsets_(to_size(directions.rows)) {
    copy(directions, directions_);
    add_product<double>(
        {directions, row_major(centre, directions.cols, 1), row_major(offsets_.data(), directions.rows, 1), -1});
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

/// Fills `out` with a row of coordinates for each row of the design.
template <Real T>
void project_rows(const Design& design, Strided<const double> directions, const double* centre, Strided<T> out,
                  int threads) {
  const Projector project(design, directions, centre);
  const TileSum job{0, design.tile_rows(out.cols), Projector::row_nanoseconds(design, out.cols)};
  sum_over_tiles(design, job, threads, [&](RowSet rows, TileSpace& space, double* /*sums*/) {
    const Strided<double> scores = project(design.tile(rows, space.loaded), space.derived.values);
    copy(scores.transposed().read_only(), out.middle_rows(rows.first, rows.count));
  });
}

}  // namespace hyperplane::detail

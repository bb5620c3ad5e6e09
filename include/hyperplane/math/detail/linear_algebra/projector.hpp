// Rows seen along a few directions.
#pragma once

#include <algorithm>
#include <vector>

#include <hyperplane/math/detail/design/design.hpp>
#include <hyperplane/math/detail/design/pass.hpp>

namespace hyperplane::detail {

/// The coordinates of rows along some directions, measured from a centre.
class Projector {
 public:
  explicit Projector(const Design& design) : design_(design) {}

  void aim(Strided<const double> directions, const double* centre) {
    directions_ = design_.planes(storage_.reserve(directions.rows * directions.cols), directions.rows);
    copy(directions, directions_);
    offsets_.assign(to_size(directions.rows), 0);
    add_product<double>(
        {directions, row_major(centre, directions.cols, 1), row_major(offsets_.data(), directions.rows, 1), -1});
  }

  /// Calls `visit(first_row, tile, coordinates)`, with a row of coordinates for each direction.
  template <class Visit>
  void for_each_tile(Range rows, Workspace& space, const Visit& visit) const {
    design_.for_each_tile(rows, directions_.rows, space.loaded, [&](Index first, const Tile& tile) {
      const Strided<double> scores = dense_in(space.scores, directions_.rows, tile.rows(), Layout::rows);
      for (Index k = 0; k < scores.rows; ++k) std::fill_n(scores.at(k), scores.cols, offsets_[to_size(k)]);
      tile.add_scores(directions_.read_only(), scores);
      visit(first, tile, scores.read_only());
    });
  }

  /// What one product of a row with so many directions costs.
  double row_nanoseconds(Index directions) const {
    const double planes = to_double(directions);
    return planes + design_.row_entries() * (design_.sparse() ? 1 + 0.1 * planes : 0.15 + 0.025 * planes);
  }

 private:
  const Design& design_;
  Buffer<double> storage_;
  Strided<double> directions_;
  std::vector<double> offsets_;
};

/// Fills `out` with a row of coordinates for each row of the design.
template <Real T>
void project_rows(const Design& design, Strided<const double> directions, const double* centre, Strided<T> out,
                  int threads) {
  Projector projector(design);
  projector.aim(directions, centre);
  parallel_ranges(out.rows, to_double(out.rows) * projector.row_nanoseconds(out.cols), threads, [&](Range rows) {
    Workspace space;
    projector.for_each_tile(rows, space, [&](Index first, const Tile& tile, Strided<const double> scores) {
      copy(scores.transposed(), out.middle_rows(first, tile.rows()));
    });
  });
}

}  // namespace hyperplane::detail

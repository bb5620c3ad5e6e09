// A threaded sum over the rows of a design, in parts that do not depend on the number of threads.
#pragma once

#include <algorithm>
#include <vector>

#include <hyperplane/math/design.hpp>
#include <hyperplane/math/vectors.hpp>

namespace hyperplane::detail {

/// What a pass adds up, and what a row costs it.
struct TileSum {
  Index size = 0;
  Index tile_rows = 0;
  double row_nanoseconds = 0;
};

/// A thread's scratch space.
struct TileSpace {
  TileBuffer loaded;
  TileBuffer derived;
};

/// Calls `add(rows, space, sums)` for runs of rows that cover the design, and gives the total of the sums.
template <class Add>
std::vector<double> sum_over_tiles(const Design& design, const TileSum& job, int threads, const Add& add) {
  const Index tiles = ceil_div(design.rows(), job.tile_rows);
  const double nanoseconds = job.row_nanoseconds * to_double(design.rows());
  const Index parts = std::min(tiles, part_count(nanoseconds, 4 * to_double(job.size)));
  std::vector<std::vector<double>> sums(to_size(parts));
  std::vector<TileSpace> spaces(to_size(thread_count(threads)));
  parallel_for(parts, threads, [&](Index part, int worker) {
    sums[to_size(part)].resize(to_size(job.size));
    const Range range = part_of(tiles, part, parts);
    for (Index first = range.begin * job.tile_rows; first < range.end * job.tile_rows; first += job.tile_rows) {
      add(RowSet{first, std::min(job.tile_rows, design.rows() - first)}, spaces[to_size(worker)],
          sums[to_size(part)].data());
    }
  });
  for (std::size_t part = 1; part < sums.size(); ++part) {
    add_scaled(1, sums[part].data(), sums[0].data(), job.size);
  }
  return std::move(sums[0]);
}

}  // namespace hyperplane::detail

// A threaded pass over the rows that adds up a vector. Rows are cut into parts by the size of the job, and the parts
// are added in order, so the sum has the same bits on any number of threads.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <span>
#include <vector>

#include <hyperplane/core/detail/parallel.hpp>
#include <hyperplane/math/detail/design/tile.hpp>
#include <hyperplane/math/detail/kernels/vectors.hpp>

namespace hyperplane::detail {

/// The one reduction seam, for rows that are spread over processes. Solvers use it from the calling thread only, and
/// decide nothing by local numbers, so all processes stay in step.
struct Processes {
  /// Replaces numbers by their sums over all processes. Empty if there is just this one.
  std::function<void(std::span<double>)> sum{};
  Index rank = 0;
  Index count = 1;
};

/// A thread's scratch space.
struct Workspace {
  TileBuffer loaded;
  TileBuffer derived;
  Buffer<double> scores;
  Buffer<double> column_factors;
  Buffer<float> rough_scores;
  Buffer<float> rough_sums;
};

/// As `part_of`, but each part starts on a whole pack.
inline Range packs_of(Index rows, Index part, Index parts) {
  const Range packs = part_of(ceil_div(rows, widest_pack), part, parts);
  return {std::min(packs.begin * widest_pack, rows), std::min(packs.end * widest_pack, rows)};
}

/// Keeps its scratch space from one pass to the next.
class Pass {
 public:
  /// Adds some rows' share to the sums, and returns their share of one more number.
  using Add = FunctionRef<double(Range rows, double* sums, Workspace&)>;

  HYPERPLANE_NOINLINE Pass(Index rows, double row_nanoseconds, int threads, Processes processes = {})
      : rows_(rows),
        work_(to_double(rows) * row_nanoseconds),
        threads_(threads),
        processes_(std::move(processes)),
        workspaces_(to_size(thread_count(threads))) {}

  /// Sets `sums` to the total over all rows of all processes, and returns the total of what `add` returns.
  HYPERPLANE_NOINLINE double run(double* sums, Index size, Add add) {
    const Index affordable = std::max<Index>(2, most_partial_sums / (size + 1) / 2 * 2);
    const Index parts =
        std::clamp<Index>(rows_ / widest_pack, 1, std::min(part_count(work_, to_double(size)), affordable));
    const Index step = round_up(size, widest_pack);
    double* partials = partials_.reserve((parts - 1) * step);
    std::array<double, most_parts> values{};
    parallel_for(parts, threads_, [&](Index part, int worker) {
      double* partial = part == 0 ? sums : partials + (part - 1) * step;
      std::fill_n(partial, size, 0.0);
      values[to_size(part)] = add(packs_of(rows_, part, parts), partial, workspaces_[to_size(worker)]);
    });
    parallel_ranges(size, 0.3 * to_double((parts - 1) * size), threads_, [&](Range slice) {
      for (Index part = 1; part < parts; ++part) {
        add_scaled(1, partials + (part - 1) * step + slice.begin, sums + slice.begin, slice.size());
      }
    });
    double total = std::accumulate(values.begin(), values.begin() + parts, 0.0);
    if (processes_.sum) {
      processes_.sum({sums, to_size(size)});
      processes_.sum({&total, 1});
    }
    return total;
  }

 private:
  static constexpr Index most_partial_sums = Index{1} << 23;  // 64 MB

  Index rows_;
  double work_;
  int threads_;
  Processes processes_;
  std::vector<Workspace> workspaces_;
  Buffer<double> partials_;
};

}  // namespace hyperplane::detail

// A threaded pass over the rows that adds up a vector. Rows are cut into parts by the size of the job, and the parts
// are added in order, so the sum has the same bits on any number of threads.
#pragma once

#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

#include <hyperplane/core/parallel.hpp>
#include <hyperplane/math/vectors.hpp>
#include <hyperplane/solvers/problem.hpp>

namespace hyperplane::detail {

/// A thread's scratch space.
struct Workspace {
  TileBuffer loaded;
  TileBuffer derived;
  Buffer<double> scores;
  Buffer<double> column_factors;
};

/// Keeps its scratch space from one pass to the next.
class Pass {
 public:
  explicit Pass(const Problem& problem) : problem_(problem), workspaces_(to_size(thread_count(problem.threads))) {}

  /// Sets `sums` to the total of what `add(rows, partial_sums, workspace)` adds for each part, over all processes.
  /// Returns the total of what it returns. Parts start on whole packs.
  template <class Add>
  double run(double* sums, Index size, const Add& add) {
    const Index packs = ceil_div(problem_.rows(), widest_pack);
    const double work = to_double(problem_.rows()) * problem_.row_cost(problem_.design.row_entries());
    const Index parts = std::clamp<Index>(packs, 1, part_count(work, to_double(size)));
    const Index step = round_up(size, widest_pack);
    double* partials = partials_.reserve((parts - 1) * step);
    std::array<double, most_parts> values{};
    parallel_for(parts, problem_.threads, [&](Index part, int worker) {
      double* partial = part == 0 ? sums : partials + (part - 1) * step;
      std::fill_n(partial, size, 0.0);
      const Range range = part_of(packs, part, parts);
      values[to_size(part)] = add(Range{range.begin * widest_pack, std::min(range.end * widest_pack, problem_.rows())},
                                  partial, workspaces_[to_size(worker)]);
    });
    const Index slices = part_count(0.3 * to_double((parts - 1) * size));
    parallel_for(slices, problem_.threads, [&](Index slice) {
      const Range range = part_of(size, slice, slices);
      for (Index part = 1; part < parts; ++part) {
        add_scaled(1, partials + (part - 1) * step + range.begin, sums + range.begin, range.size());
      }
    });
    problem_.sum(sums, size);
    return problem_.sum(std::accumulate(values.begin(), values.end(), 0.0));
  }

 private:
  const Problem& problem_;
  std::vector<Workspace> workspaces_;
  Buffer<double> partials_;
};

}  // namespace hyperplane::detail

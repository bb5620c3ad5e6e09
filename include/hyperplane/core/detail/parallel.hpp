// The one parallel loop. Work is cut by its size and never by the thread count, so threads cannot change a result.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <numeric>
#include <type_traits>

#include <hyperplane/core/detail/compiled.hpp>
#include <hyperplane/core/detail/function_ref.hpp>
#include <hyperplane/core/types.hpp>

namespace hyperplane::detail {

/// The threads that a request stands for: 0 means all.
HYPERPLANE_COMPILED int thread_count(int requested);

inline void check_threads(int threads) {
  if (threads < 0) fail("threads is ", threads, "; use a positive count, or 0 for all");
}

HYPERPLANE_COMPILED void run_tasks(Index count, int threads, FunctionRef<void(Index, int)> run);

/// Calls `body(task)` for tasks 0 .. count - 1. A body may take the worker's number, below `thread_count(threads)`,
/// as a second argument, to pick its scratch space. Once a task has thrown no more start, and the caller gets the
/// earliest task's exception. Tasks must not wait for later ones, and a loop within a task stays on that thread.
template <class Body>
void parallel_for(Index count, int threads, const Body& body) {
  if constexpr (std::is_invocable_v<Body, Index, int>) {
    run_tasks(count, threads, body);
  } else {
    run_tasks(count, threads, [&](Index task, int /*worker*/) { body(task); });
  }
}

constexpr int most_parts = 64;

/// How many parts to cut a job of so many nanoseconds into, given what each part costs to set up and to merge.
HYPERPLANE_NOINLINE inline Index part_count(double nanoseconds, double overhead = 0) {
  constexpr double worth_a_thread = 20'000;
  const double cheap_parts = nanoseconds / (worth_a_thread + 16 * overhead);
  const double least_parts = nanoseconds > 2 * (worth_a_thread + overhead) ? 2 : 1;
  return static_cast<Index>(
      std::bit_floor(static_cast<unsigned>(std::clamp<double>(cheap_parts, least_parts, most_parts))));
}

/// The indices begin .. end - 1.
struct Range {
  Index begin = 0;
  Index end = 0;

  Index size() const { return end - begin; }
};

/// One of `parts` nearly equal stretches of 0 .. count - 1.
inline Range part_of(Index count, Index part, Index parts) {
  const auto start = [=](std::int64_t number) { return static_cast<Index>(count * number / parts); };
  return {start(part), start(part + 1)};
}

/// Calls `body(range)` for ranges that cover 0 .. count - 1, on several threads if the whole job is worth it.
HYPERPLANE_NOINLINE inline void parallel_ranges(Index count, double nanoseconds, int threads,
                                                FunctionRef<void(Range)> body) {
  const Index parts = std::min(count, part_count(nanoseconds));
  parallel_for(parts, threads, [&](Index part) { body(part_of(count, part, parts)); });
}

/// Returns the sum of `term(range)` over such ranges, added in order.
HYPERPLANE_NOINLINE inline double parallel_sum(Index count, double nanoseconds, int threads,
                                               FunctionRef<double(Range)> term) {
  const Index parts = std::min<Index>(16, part_count(nanoseconds));
  if (parts == 1) return term({0, count});
  std::array<double, most_parts> sums{};
  parallel_for(parts, threads, [&](Index part) { sums[to_size(part)] = term(part_of(count, part, parts)); });
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

}  // namespace hyperplane::detail

#ifndef HYPERPLANE_SEPARATE_COMPILATION
#include <hyperplane/core/detail/parallel_impl.hpp>
#endif

// The process's one thread pool, from its first use through forks to its end.
#pragma once

#include <algorithm>
#include <atomic>
#include <new>

#if defined(__unix__) || defined(__APPLE__)
#include <pthread.h>
#endif

#include <hyperplane/core/detail/cores.hpp>
#include <hyperplane/core/detail/parallel.hpp>
#include <hyperplane/core/detail/thread_pool.hpp>

namespace hyperplane::detail {

struct ProcessThreads {
  /// Read once, because scratch space is sized by it. 0 until then.
  std::atomic<int> cores = 0;
  ThreadPool pool;
};

/// It is never destroyed, so other threads and static destructors can use it while the program ends.
inline ProcessThreads& process_threads() {
  alignas(ProcessThreads) static unsigned char storage[sizeof(ProcessThreads)];
  static ProcessThreads* const threads = new (storage) ProcessThreads;
#if defined(__unix__) || defined(__APPLE__)
  static const struct Lifetime {
    // A forked child has none of the helpers, and their locks may be held, so it starts afresh.
    Lifetime() {
      pthread_atfork(nullptr, nullptr, [] { new (storage) ProcessThreads; });
    }
    ~Lifetime() { threads->pool.close(); }
  } lifetime;
#endif
  return *threads;
}

HYPERPLANE_COMPILED int thread_count(int requested) {
  constexpr int most_threads = 1024;
  if (requested > 0) return std::min(requested, most_threads);
  std::atomic<int>& cores = process_threads().cores;
  if (int unread = 0; cores == unread) cores.compare_exchange_strong(unread, std::min(usable_cores(), most_threads));
  return cores;
}

HYPERPLANE_COMPILED void run_tasks(Index count, int threads, FunctionRef<void(Index, int)> run) {
  const Index workers = count > 1 && !Loop::inside() ? std::min<Index>(count, thread_count(threads)) : 1;
  if (workers == 1) {
    for (Index task = 0; task < count; ++task) run(task, 0);
    return;
  }
  Loop loop(count, run);
  process_threads().pool.run(loop, static_cast<int>(workers));
  loop.rethrow();
}

}  // namespace hyperplane::detail

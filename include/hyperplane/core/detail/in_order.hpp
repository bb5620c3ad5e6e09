// Parallel work on a stream of items, whose results must be taken in order.
#pragma once

#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <optional>

#include <hyperplane/core/detail/parallel.hpp>

namespace hyperplane::detail {

/// Calls `merge(work(item))` while `next(item)` gives another. Threads take turns to fetch and to merge, and work at
/// the same time. The earliest error is the one thrown.
template <class Item, class Next, class Work, class Merge>
void parallel_in_order(int threads, const Next& next, const Work& work, const Merge& merge) {
  std::mutex fetching;
  std::mutex merging;
  std::condition_variable turn_passed;
  Index tickets = 0;
  Index turn = 0;
  std::atomic<bool> stopped = false;
  std::exception_ptr failure;
  const auto attempt = [&](std::exception_ptr& error, const auto& action) {
    try {
      action();
    } catch (...) {
      error = std::current_exception();
      stopped = true;
    }
  };
  parallel_for(thread_count(threads), threads, [&](Index /*worker*/) {
    Item item;
    for (bool more = true; more;) {
      std::exception_ptr error;
      std::optional<decltype(work(item))> result;
      std::unique_lock lock(fetching);
      const Index ticket = tickets++;
      more = false;
      attempt(error, [&] { more = !stopped && next(item); });
      lock.unlock();
      if (more) attempt(error, [&] { result = work(item); });
      lock = std::unique_lock(merging);
      turn_passed.wait(lock, [&] { return turn == ticket; });
      if (!failure && result) attempt(error, [&] { merge(*result); });
      if (!failure) failure = error;
      ++turn;
      turn_passed.notify_all();
    }
  });
  if (failure) std::rethrow_exception(failure);
}

}  // namespace hyperplane::detail

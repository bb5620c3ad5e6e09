// The threads behind `parallel_for`. The caller works on its own loop and offers it to idle helpers. It waits only for
// tasks that have started, never for a helper to turn up, so busy cores, other callers or a refused thread cost little.
#pragma once

#include <atomic>
#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>
#include <thread>

#include <hyperplane/core/detail/function_ref.hpp>
#include <hyperplane/core/types.hpp>

namespace hyperplane::detail {

/// Where threads wait for an atomic to change.
class Signal {
 public:
  /// A solver's passes follow each other faster than a sleeper wakes, so this polls for a moment before it sleeps.
  void wait_until(FunctionRef<bool()> ready) {
    const auto give_up = std::chrono::steady_clock::now() + std::chrono::microseconds(200);
    do {
      if (ready()) return;
      std::this_thread::yield();
    } while (std::chrono::steady_clock::now() < give_up);
    std::unique_lock lock(mutex_);
    ++sleepers_;
    while (!ready()) changed_.wait(lock);
    --sleepers_;
  }

  void notify() {
    if (sleepers_ == 0) return;
    mutex_.lock();  // a sleeper holds it from its last look until it sleeps
    mutex_.unlock();
    changed_.notify_all();
  }

 private:
  std::atomic<int> sleepers_ = 0;
  std::mutex mutex_;
  std::condition_variable changed_;
};

/// One parallel loop, which hands out its tasks in order.
class Loop {
 public:
  Loop(Index count, FunctionRef<void(Index, int)> run) : count_(count), run_(run), failed_task_(count) {}

  /// Whether this thread is within a task.
  static bool& inside() {
    thread_local bool flag = false;
    return flag;
  }

  bool has_tasks() const { return next_ < count_; }

  void work(int worker) noexcept {
    inside() = true;
    for (Index task = next_++; task < count_; task = next_++) {
      try {
        run_(task, worker);
      } catch (...) {
        next_ = count_;
        const std::scoped_lock lock(mutex_);
        if (task < failed_task_) failed_task_ = task, failure_ = std::current_exception();
      }
    }
    inside() = false;
  }

  void rethrow() const {
    if (failure_) std::rethrow_exception(failure_);
  }

  /// The helpers that have an offer of this loop, or work on it.
  std::atomic<int> helpers = 0;

 private:
  Index count_;
  FunctionRef<void(Index, int)> run_;
  std::atomic<Index> next_ = 0;
  std::mutex mutex_;
  Index failed_task_;
  std::exception_ptr failure_;
};

class ThreadPool {
 public:
  /// Works through the loop on this thread and on up to `workers - 1` helpers.
  void run(Loop& loop, int workers) {
    if (size_ < workers - 1) grow(workers - 1);
    int worker = 1;
    for (Helper* helper = first_; helper && worker < workers && loop.has_tasks(); helper = helper->next) {
      if (helper->taken.exchange(true)) continue;
      ++loop.helpers;
      helper->worker = worker++;
      helper->offer = &loop;
      helper->signal.notify();
    }
    loop.work(0);
    for (Helper* helper = first_; helper; helper = helper->next) {
      if (Loop* offer = &loop; helper->offer.compare_exchange_strong(offer, nullptr)) release(*helper, loop);
    }
    released_.wait_until([&] { return loop.helpers == 0; });
  }

  /// Ends the idle helpers for good, before their code is unloaded. Later loops run on their callers.
  void close() {
    const std::scoped_lock lock(growing_);
    size_ = closed;
    for (Helper* helper = first_; helper; helper = helper->next) {
      if (helper->taken.exchange(true)) continue;
      helper->dismissed = true;
      helper->signal.notify();
      helper->thread.join();
    }
  }

 private:
  static constexpr int closed = 1 << 30;

  struct alignas(64) Helper {
    std::atomic<bool> taken = false;  // by a caller, which alone may then set `worker` and make an offer
    std::atomic<Loop*> offer = nullptr;
    std::atomic<bool> dismissed = false;
    int worker = 0;
    Helper* next = nullptr;
    Signal signal;
    std::thread thread;
  };

  void grow(int size) {
    const std::scoped_lock lock(growing_);
    try {
      for (; size_ < size; ++size_) {
        auto helper = std::make_unique<Helper>();
        helper->next = first_;
        helper->thread = std::thread([this, &own = *helper] { serve(own); });
        first_ = helper.release();
      }
    } catch (const std::exception&) {
      size_ = size;  // the system has no more to give, and fewer threads reach the same result
    }
  }

  void serve(Helper& helper) {
    while (!helper.dismissed) {
      helper.signal.wait_until([&] { return helper.offer != nullptr || helper.dismissed; });
      if (Loop* loop = helper.offer.exchange(nullptr)) {
        loop->work(helper.worker);
        release(helper, *loop);
      }
    }
  }

  /// The loop may be gone once its count has fallen.
  void release(Helper& helper, Loop& loop) {
    helper.taken = false;
    if (--loop.helpers == 0) released_.notify();
  }

  std::atomic<Helper*> first_ = nullptr;
  std::atomic<int> size_ = 0;
  std::mutex growing_;
  Signal released_;
};

}  // namespace hyperplane::detail

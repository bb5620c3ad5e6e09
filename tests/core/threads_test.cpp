// Threads as guests in somebody else's program.
#include <hyperplane/classifiers/classifiers.hpp>
#include <hyperplane/core/detail/cores.hpp>
#include <hyperplane/core/detail/parallel.hpp>

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <thread>
#include <vector>

#ifdef __linux__
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>
#endif

#include "support/checks.hpp"
#include "support/files.hpp"
#include "support/problems.hpp"

namespace threads_test {

using hp::detail::parallel_for;
using hp::detail::thread_count;

/// Whether so many tasks were all under way at one moment.
bool run_together(int tasks) {
  std::atomic<int> arrived = 0;
  std::atomic<bool> met = true;
  const auto give_up = std::chrono::steady_clock::now() + std::chrono::seconds(20);
  parallel_for(tasks, tasks, [&](hp::Index /*task*/) {
    for (++arrived; arrived < tasks && met; std::this_thread::yield()) {
      if (std::chrono::steady_clock::now() > give_up) met = false;
    }
  });
  return met;
}

TEST_CASE("a loop gets the threads that it asks for, also once they have gone to sleep") {
  CHECK(run_together(4));
  std::this_thread::sleep_for(std::chrono::milliseconds(5));
  CHECK(run_together(4));
}

TEST_CASE("loops from several callers, and loops within loops, never share a worker's number") {
  std::atomic<int> faults = 0;
  const auto loop = [&](hp::Index count, int threads, const auto& inner) {
    std::vector<std::atomic<int>> users(static_cast<std::size_t>(threads));
    std::vector<int> visits(static_cast<std::size_t>(count));
    parallel_for(count, threads, [&](hp::Index task, int worker) {
      std::atomic<int>& own = users.at(static_cast<std::size_t>(worker));
      faults += own++;
      ++visits[static_cast<std::size_t>(task)];
      inner();
      --own;
    });
    faults += std::count(visits.begin(), visits.end(), 1) != count;
  };
  std::vector<std::thread> callers;
  for (std::uint64_t seed = 0; seed < 3; ++seed) {
    callers.emplace_back([&, seed] {
      hp::Random random(seed);
      for (int trial = 0; trial < 200; ++trial) {
        loop(random.below(12), 1 + static_cast<int>(random.below(4)), [&] { loop(3, 2, [] {}); });
        if (trial % 50 == 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
      }
    });
  }
  for (std::thread& caller : callers) caller.join();
  CHECK(faults == 0);
}

TEST_CASE("the earliest task's exception leaves a loop, and later tasks do not start") {
  std::atomic<int> started = 0;
  CHECK_ERROR("task 7.", parallel_for(1000, 4, [&](hp::Index task) {
                ++started;
                if (task >= 7) hp::detail::fail("task ", task, ".");
              }));
  CHECK(started <= 7 + 4);
  CHECK(run_together(4));
}

#ifdef __linux__

TEST_CASE("a progress callback that raises the thread count is harmless") {
  const auto [x, y] = support::random_problem(4000, 20, 3, 1);
  const char* variable = std::getenv("OMP_NUM_THREADS");
  const std::string before = variable ? variable : "";
  const int threads = thread_count(0);
  const auto raise = [](const hp::Progress& /*progress*/) { return setenv("OMP_NUM_THREADS", "16", 1) == 0; };
  const auto raised = hp::SoftmaxRegression({.progress = raise}).fit(x, y);
  CHECK(thread_count(0) == threads);
  setenv("OMP_NUM_THREADS", before.c_str(), 1);
  CHECK(raised.model.weights() == hp::SoftmaxRegression({.threads = 1}).fit(x, y).model.weights());
}

TEST_CASE("the CPU quota is the least along the control group's path, rounded up") {
  const auto cores = [](const std::string& groups, const std::vector<std::pair<std::string, std::string>>& files) {
    const support::Folder root;
    const auto write = [&](const std::string& name, const std::string& text) {
      create_directories((root / name).parent_path());
      std::ofstream(root / name) << text << '\n';
    };
    write("proc/self/cgroup", groups);
    for (const auto& [name, text] : files) write("sys/fs/cgroup/" + name, text);
    return hp::detail::quota_cores((root / "").string());
  };
  CHECK(cores("0::/", {{"cpu.max", "150000 100000"}}) == 2);
  CHECK(cores("0::/", {{"cpu.max", "max 100000"}}) == hp::detail::unlimited_cores);
  CHECK(cores("", {}) == hp::detail::unlimited_cores);
  CHECK(cores("0::/a/b", {{"a/cpu.max", "300000 100000"}, {"a/b/cpu.max", "800000 100000"}}) == 3);
  CHECK(cores("0::/a/b", {{"a/b/cpu.max", "5000 100000"}, {"c/cpu.max", "400000 100000"}}) == 1);
  for (const std::string controllers : {"cpu", "cpu,cpuacct", "cpuacct,cpu"}) {
    const std::string groups = "10::/other\n5:cpuset:/other\n4:" + controllers + ":/job\n0::/";
    CHECK(cores(groups, {{"cpu/job/cpu.cfs_quota_us", "400000"}, {"cpu/job/cpu.cfs_period_us", "100000"}}) == 4);
    CHECK(cores(groups, {{"cpu/cpu.cfs_quota_us", "200000"}, {"cpu/cpu.cfs_period_us", "100000"}}) == 2);
    CHECK(cores(groups, {{"cpu/cpu.cfs_quota_us", "-1"}, {"cpu/cpu.cfs_period_us", "100000"}}) > 1000);
  }
}

/// Whether `check` holds in a forked child. One that hangs is ended by its alarm.
template <class Check>
bool holds_in_child(const Check& check) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(check() ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status == 0;
}

TEST_SUITE("fork" * doctest::skip(std::getenv("HYPERPLANE_TEST_NO_FORK") != nullptr)) {
  TEST_CASE("a child that is forked after a fit can fit and predict, on threads") {
    const support::Problem data = support::random_problem(30'000, 10, 2, 2);
    const hp::LogisticRegression trainer({.threads = 2});
    const hp::Model<double> model = trainer.fit(data.x, data.y).model;
    const hp::Labels labels = model.predict(data.x, 2);
    const auto works = [&] {
      return trainer.fit(data.x, data.y).model.weights() == model.weights() && model.predict(data.x, 2) == labels &&
             run_together(2);
    };
    CHECK(holds_in_child([&] { return works() && holds_in_child(works); }));
  }

  TEST_CASE("a fork may come while another thread is in a loop") {
    std::atomic<bool> done = false;
    std::atomic<int> loops = 0;
    std::thread busy([&] {
      for (; !done; ++loops) parallel_for(8, 3, [](hp::Index /*task*/) {});
    });
    while (loops < 100) std::this_thread::yield();
    for (int trial = 0; trial < 10; ++trial) CHECK(holds_in_child([] { return run_together(3); }));
    done = true;
    busy.join();
  }

  TEST_CASE("all threads means OMP_NUM_THREADS, or else the affinity mask") {
    const auto count_is = [](int expected, const char* variable) {
      return holds_in_child([&] {
        cpu_set_t one;
        CPU_ZERO(&one);
        CPU_SET(static_cast<std::size_t>(sched_getcpu()), &one);
        setenv("OMP_NUM_THREADS", variable, 1);
        return sched_setaffinity(0, sizeof one, &one) == 0 && thread_count(0) == expected && thread_count(7) == 7;
      });
    };
    CHECK(count_is(5, "5"));
    CHECK(count_is(4, "4,2"));
    for (const char* meaningless : {"", "0", "-3", "many"}) CHECK(count_is(1, meaningless));
  }
}

#endif

}  // namespace threads_test

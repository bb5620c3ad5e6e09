// How many cores this process may keep busy.
#pragma once

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <string>
#include <string_view>
#include <thread>

#include <hyperplane/core/error.hpp>

#ifdef __linux__
#include <sched.h>
#endif

namespace hyperplane::detail {

constexpr int unlimited_cores = std::numeric_limits<int>::max();

#ifdef __linux__

/// The start of a file of the kernel's, or nothing.
[[gnu::cold]] inline std::string kernel_file(std::initializer_list<Printable> path) {
  char text[4096];
  std::FILE* file = std::fopen(concat_all(path).c_str(), "re");
  text[file ? std::fread(text, 1, sizeof text - 1, file) : 0] = '\0';
  if (file) std::fclose(file);
  return concat(text);
}

/// The least CPU quota, in whole cores, of a control group and its ancestors. A container sees its own group at the
/// top.
[[gnu::cold]] inline int quota_along(std::string_view root, const char* mount, std::string_view group) {
  int cores = unlimited_cores;
  for (;; group.remove_suffix(group.size() - group.rfind('/'))) {
    const auto read = [&](const char* name) { return kernel_file({root, mount, group, "/cpu.", name}); };
    const std::string text = concat(read("max"), read("cfs_quota_us"), read("cfs_period_us"));
    char* rest = nullptr;
    const long long quota = std::strtoll(text.c_str(), &rest, 10);  // "max" and -1 mean none
    const long long period = std::strtoll(rest, nullptr, 10);
    if (quota > 0 && period > 0) cores = static_cast<int>(std::min<long long>(cores, (quota - 1) / period + 1));
    if (group.empty()) return cores;
  }
}

/// The process's CPU quota, under version 1 or 2 of control groups. `root` stands for / in tests.
[[gnu::cold]] inline int quota_cores(std::string_view root = "") {
  const std::string text = concat("\n", kernel_file({root, "/proc/self/cgroup"}));
  const auto group_after = [groups = std::string_view(text)](const char* controllers) {
    const std::size_t begin = groups.find('/', groups.find(controllers));
    return begin == std::string_view::npos ? "" : groups.substr(begin, groups.find('\n', begin) - begin);
  };
  int cores = quota_along(root, "/sys/fs/cgroup", group_after("\n0::"));
  for (const char* controllers : {":cpu:", ":cpu,", ",cpu:"}) {
    cores = std::min(cores, quota_along(root, "/sys/fs/cgroup/cpu", group_after(controllers)));
  }
  return cores;
}

#endif

/// What OMP_NUM_THREADS says, or else the cores that the affinity mask and the CPU quota leave.
inline int usable_cores() {
  if (const char* wanted = std::getenv("OMP_NUM_THREADS")) {
    const long count = std::strtol(wanted, nullptr, 10);
    if (count > 0) return static_cast<int>(std::min<long>(count, unlimited_cores));
  }
  int cores = static_cast<int>(std::thread::hardware_concurrency());
#ifdef __linux__
  if (cpu_set_t mask; sched_getaffinity(0, sizeof mask, &mask) == 0) cores = CPU_COUNT(&mask);
  cores = std::min(cores, quota_cores());
#endif
  return std::max(cores, 1);
}

}  // namespace hyperplane::detail

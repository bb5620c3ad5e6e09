// What the benchmark programs share: the data files that datasets.py writes, and the clock.
#pragma once

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <vector>

namespace benchmark {

template <class T>
std::vector<T> read(const std::filesystem::path& path) {
  std::vector<T> values(file_size(path) / sizeof(T));
  std::ifstream(path, std::ios::binary)
      .read(reinterpret_cast<char*>(values.data()), static_cast<std::streamsize>(file_size(path)));
  return values;
}

/// The best of at least `least_runs` runs, or of as many as fit in the `budget` of seconds. Slow work gets fewer.
template <class Work>
double seconds(const Work& work, int least_runs = 2, double budget = 0.2) {
  constexpr double patience = 20;
  double best = 1e30;
  double total = 0;
  for (int runs = 0; (runs < least_runs || total < budget) && total < patience; ++runs) {
    const auto start = std::chrono::steady_clock::now();
    work();
    const double time = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    best = std::min(best, time);
    total += time;
  }
  return best;
}

}  // namespace benchmark

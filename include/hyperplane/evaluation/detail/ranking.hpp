// Rows in order of falling score, which is nearly all the work of a ROC or precision-recall curve.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <memory>
#include <numeric>
#include <span>
#include <vector>

#include <hyperplane/core/detail/parallel.hpp>

namespace hyperplane::detail {

/// Maps the bits of a finite score to a key that rises as the score falls, and such a key back to the bits.
constexpr std::uint64_t reverse_order(std::uint64_t bits) { return bits >> 63 ? bits : ~bits << 1 >> 1; }

struct RankedRow {
  std::uint64_t key;
  double signed_weight;  // Negative for a row of a negative class.

  static RankedRow of(double score, double signed_weight) {
    const auto bits = std::bit_cast<std::uint64_t>(score);
    return {reverse_order(bits << 1 == 0 ? 0 : bits), signed_weight};  // 0 and -0 are a tie.
  }

  double score() const { return std::bit_cast<double>(reverse_order(key)); }
  bool operator<(const RankedRow& other) const { return key < other.key; }
};

/// A radix sort from the top. Each level spreads its own range of keys over the buckets, so crowded scores cost only
/// a level more, and tied ones nothing.
inline void sort_ranked(std::span<RankedRow> rows, std::span<RankedRow> scratch, int threads) {
  constexpr std::size_t few = 24;
  if (rows.size() <= few) return std::sort(rows.begin(), rows.end());
  std::uint64_t least = rows.front().key;
  std::uint64_t most = least;
  for (const RankedRow& row : rows) {
    least = std::min(least, row.key);
    most = std::max(most, row.key);
  }
  if (least == most) return;

  constexpr int bits_that_stay_in_cache = 11;
  const int bits = std::min(bits_that_stay_in_cache, static_cast<int>(std::bit_width(rows.size())));
  const int shift = std::max(0, static_cast<int>(std::bit_width(most - least)) - bits);
  const auto bucket_of = [=](std::uint64_t key) { return static_cast<std::size_t>((key - least) >> shift); };
  std::vector<std::size_t> starts(bucket_of(most) + 2);
  for (const RankedRow& row : rows) ++starts[bucket_of(row.key)];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (const RankedRow& row : rows) scratch[--starts[bucket_of(row.key)]] = row;

  parallel_for(std::ssize(starts) - 1, threads, [&](Index bucket) {
    const std::size_t start = starts[to_size(bucket)];
    const std::span<RankedRow> part = scratch.subspan(start, starts[to_size(bucket) + 1] - start);
    if (part.size() > 1) sort_ranked(part, rows.subspan(start, part.size()), 1);
    std::copy(part.begin(), part.end(), rows.data() + start);
  });
}

inline void sort_ranked(std::span<RankedRow> rows) {
  constexpr double nanoseconds_per_row = 10;
  const bool worth_threads = part_count(nanoseconds_per_row * to_double(std::ssize(rows))) > 8;
  const auto scratch = std::make_unique_for_overwrite<RankedRow[]>(rows.size());
  sort_ranked(rows, {scratch.get(), rows.size()}, worth_threads ? 0 : 1);
}

}  // namespace hyperplane::detail

// Held-out rows that are copies of training rows, as opposed to rows that are alike because little tells rows apart.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <unordered_map>
#include <vector>

#include <hyperplane/core/random.hpp>
#include <hyperplane/data/split.hpp>
#include <hyperplane/data/table.hpp>

namespace hyperplane::detail {

/// `Rows` has the labels `y`, `for_each_value(row, visit)`, which calls `visit(column, cell)`, and `text(cell)`.
template <class Rows>
class DuplicateTest {
 public:
  explicit DuplicateTest(const Rows& data) : data_(data), fingerprints_(to_size(data.y.size())) {
    for (Index row = 0; row < data.y.size(); ++row) {
      std::uint64_t hash = mix(0, to_size(data.y[row]));
      data.for_each_value(row, [&](Index column, Cell cell) { hash = mix(hash + to_size(column), cell.bits()); });
      fingerprints_[to_size(row)] = hash | 1;
    }
  }

  /// Gathers the test rows that equal a training row.
  void add(const Split<RowNumbers>& split) {
    // Fingerprints are already well mixed, and a zero marks a free slot.
    std::vector<std::uint64_t> seen(std::bit_ceil(2 * split.train.size()));
    const auto slot_of = [&](Index row) -> std::uint64_t& {
      const std::uint64_t fingerprint = fingerprints_[to_size(row)];
      auto slot = static_cast<std::size_t>(fingerprint >> 1) & (seen.size() - 1);
      while (seen[slot] != 0 && seen[slot] != fingerprint) slot = (slot + 1) & (seen.size() - 1);
      return seen[slot];
    };
    for (const Index row : split.train) slot_of(row) = fingerprints_[to_size(row)];
    std::copy_if(split.test.begin(), split.test.end(), std::back_inserter(repeats_),
                 [&](Index row) { return slot_of(row) != 0; });
  }

  Index repeats() const { return std::ssize(repeats_); }

  /// The share of the repeats that are too detailed to have a twin by chance. A row's chance is the product of its
  /// values' frequencies, and a value that hardly any row holds is as unlikely as a random one of its length.
  double share_of_copies() const {
    constexpr double unlikely = 0.01;
    constexpr Index rare = 4;
    const RowNumbers suspects = spread_over(repeats_, 200);
    const RowNumbers others = spread_over(all_rows(data_.y.size()), 20'000);
    std::unordered_map<std::uint64_t, Index> counts;
    for (const Index row : suspects) {
      data_.for_each_value(row, [&](Index column, Cell cell) { counts[key_of(column, cell)] = 0; });
    }
    for (const Index row : others) {
      data_.for_each_value(row, [&](Index column, Cell cell) {
        if (const auto known = counts.find(key_of(column, cell)); known != counts.end()) ++known->second;
      });
    }
    const auto is_copy = [&](Index row) {
      double twins = to_double(data_.y.size());
      data_.for_each_value(row, [&](Index column, Cell cell) {
        const Index count = counts[key_of(column, cell)];
        const double frequency = to_double(std::max<Index>(count, 1)) / to_double(std::ssize(others));
        twins *= count > rare ? frequency : std::min(frequency, std::pow(0.15, data_.text(cell).size()));
      });
      return twins < unlikely;
    };
    return to_double(std::count_if(suspects.begin(), suspects.end(), is_copy)) / to_double(std::ssize(suspects));
  }

 private:
  static std::uint64_t key_of(Index column, Cell cell) { return mix(cell.bits(), 0) + to_size(column); }

  static RowNumbers spread_over(const RowNumbers& rows, std::size_t most) {
    RowNumbers some;
    for (std::size_t i = 0; i < rows.size(); i += rows.size() / most + 1) some.push_back(rows[i]);
    return some;
  }

  const Rows& data_;
  std::vector<std::uint64_t> fingerprints_;
  RowNumbers repeats_;
};

}  // namespace hyperplane::detail

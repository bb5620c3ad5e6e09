// What makes a score too good to be true.
#pragma once

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>
#include <vector>

#include <hyperplane/core/random.hpp>
#include <hyperplane/data/split.hpp>
#include <hyperplane/data/table.hpp>

namespace hyperplane::detail {

/// Sorts rows by one column, and counts how often neighbours differ in class, against how often they would by chance.
class GiveawayTest {
 public:
  /// `rows` are the table's rows that `y` labels.
  GiveawayTest(const Table& table, const RowNumbers& rows, const Labels& y) : table_(table) {
    constexpr Index enough = 4000;
    RowNumbers order(rows.size());
    std::iota(order.begin(), order.end(), 0);
    Random().shuffle(order);
    order.resize(to_size(std::min(enough, y.size())));
    for (const Index i : order) sample_.emplace_back(rows[to_size(i)], y[i]);
  }

  /// A small sample first clears most columns cheaply.
  bool nearly_decides(Index column) const {
    constexpr std::size_t screen = 200;
    return changes(column, std::min(screen, sample_.size())).within(0.6) && changes(column, sample_.size()).telling();
  }

 private:
  struct Changes {
    double seen;
    double by_chance;

    bool within(double share) const { return by_chance < 20 || seen <= share * by_chance; }
    bool telling() const { return by_chance >= 10 && seen <= 0.06 * by_chance; }
  };

  Changes changes(Index column, std::size_t count) const {
    std::vector<std::pair<Cell, int>> cells;
    std::map<int, double> sizes;
    for (const auto& [row, label] : std::span(sample_).first(count)) {
      const Cell cell = table_.cell(row, column);
      const auto number = table_.number(cell);
      cells.emplace_back(number ? Cell(*number) : cell, label);
      ++sizes[label];
    }
    std::stable_sort(cells.begin(), cells.end(), [](const auto& a, const auto& b) {
      const bool numbers = a.first.is_plain_number() && b.first.is_plain_number();
      return numbers ? a.first.plain_number() < b.first.plain_number() : a.first.bits() < b.first.bits();
    });
    // Each class after the first needs one change, and levels have no order in which to stay in a class.
    Changes changes{0, 0};
    double between_numbers = 0;
    double pairs = 0;
    for (std::size_t i = 1; i < count; ++i) {
      const bool tied = cells[i].first.bits() == cells[i - 1].first.bits();
      if (!tied && !cells[i].first.is_plain_number()) continue;
      (tied ? changes.seen : between_numbers) += cells[i].second != cells[i - 1].second;
      ++pairs;
    }
    changes.seen += std::max(0.0, between_numbers - to_double(std::ssize(sizes) - 1));
    for (const auto& [label, size] : sizes) {
      changes.by_chance += pairs * size / double(count) * (1 - size / double(count));
    }
    return changes;
  }

  const Table& table_;
  std::vector<std::pair<Index, int>> sample_;
};

/// How many test rows have the fingerprint of a training row.
inline Index count_repeats(const std::vector<std::uint64_t>& fingerprints, const Split<RowNumbers>& split) {
  // Fingerprints are already well mixed, and a zero marks a free slot.
  std::vector<std::uint64_t> seen(std::bit_ceil(2 * split.train.size()));
  const auto slot_of = [&](Index row) -> std::uint64_t& {
    const std::uint64_t fingerprint = fingerprints[to_size(row)];
    std::size_t slot = fingerprint & (seen.size() - 1);
    while (seen[slot] != 0 && seen[slot] != fingerprint) slot = (slot + 1) & (seen.size() - 1);
    return seen[slot];
  };
  for (const Index row : split.train) slot_of(row) = fingerprints[to_size(row)];
  return std::count_if(split.test.begin(), split.test.end(), [&](Index row) { return slot_of(row) != 0; });
}

}  // namespace hyperplane::detail

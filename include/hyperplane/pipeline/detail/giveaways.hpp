// Columns that nearly decide the label on their own, and so may be its effect rather than its cause.
#pragma once

#include <algorithm>
#include <bit>
#include <map>
#include <span>
#include <vector>

#include <hyperplane/pipeline/detail/groups.hpp>

namespace hyperplane::detail {

/// Sorts a sample of the rows by one column, and counts how often neighbours differ in class, against how often they
/// would by chance.
class GiveawayTest {
 public:
  GiveawayTest(Index width, Index label)
      : label_(label), capacity_(to_size(std::clamp<Index>((1 << 18) / width, screen, 4000))) {}

  /// Keeps each row with the same chance, in a random order: a reservoir sample.
  void add(const Table& table, std::span<const Index> rows) {
    for (const Index row : rows) {
      const std::size_t place = to_size(random_.below(++seen_));
      if (place >= capacity_) continue;
      if (sample_.size() < capacity_) {
        sample_.emplace_back();
        std::swap(sample_.back(), sample_[place]);
      }
      sample_[place].resize(to_size(table.width()));
      for (Index column = 0; column < table.width(); ++column) {
        const Cell cell = table.cell(row, column);
        const auto number = column == label_ ? std::nullopt : table.number(cell);
        const Cell key = number ? Cell(*number) : Cell::word(static_cast<int>(hash_of_cell(table, cell) >> 33));
        sample_[place][to_size(column)] = key.bits();
      }
    }
  }

  /// Takes an equal part of the sample from each process.
  void pool(const ProcessGroup& peers) {
    sample_.resize(std::min(sample_.size(), capacity_ / to_size(peers.share.parts) + 1));
    peers.pool(std::exchange(sample_, {}),
               [&](const Sample& part) { sample_.insert(sample_.end(), part.begin(), part.end()); });
    Random().shuffle(sample_);
  }

  /// A small sample first clears most columns cheaply.
  bool nearly_decides(Index column) const {
    return changes(column, std::min(to_size(screen), sample_.size())).within(0.6) &&
           changes(column, sample_.size()).telling();
  }

 private:
  /// Rows of cells' bits, in which a word is known by its hash.
  using Sample = std::vector<std::vector<std::uint64_t>>;

  static constexpr Index screen = 200;

  struct Changes {
    double seen;
    double by_chance;

    bool within(double share) const { return by_chance < 20 || seen <= share * by_chance; }
    bool telling() const { return by_chance >= 10 && seen <= 0.06 * by_chance; }
  };

  Changes changes(Index column, std::size_t count) const {
    std::vector<std::pair<Cell, std::uint64_t>> cells;
    std::map<std::uint64_t, double> sizes;
    for (const auto& row : std::span(sample_).first(count)) {
      cells.emplace_back(std::bit_cast<Cell>(row[to_size(column)]), row[to_size(label_)]);
      ++sizes[row[to_size(label_)]];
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

  Index label_;
  std::size_t capacity_;
  Sample sample_;
  Index seen_ = 0;
  Random random_;
};

}  // namespace hyperplane::detail

// The column whose values tell which rows belong to one subject, and so must stay on one side of a split.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <unordered_map>

#include <hyperplane/data/detail/group_parts.hpp>
#include <hyperplane/pipeline/detail/process_group.hpp>
#include <hyperplane/pipeline/training_options.hpp>

namespace hyperplane::detail {

/// Equal for equal cells, in any chunk and any process, and 0 for a missing one.
inline std::uint64_t hash_of_cell(const Table& table, Cell cell, std::uint64_t seed = 0) {
  if (cell.is_missing()) return 0;
  return mix(Random(seed).next(), cell.is_word() ? checksum(table.text(cell)) : Cell(cell.plain_number()).bits());
}

/// A column's groups, in memory that does not grow with their number: it keeps those with the least hashes, which are
/// a fair sample of all (a bottom-k sketch).
class GroupColumn {
 public:
  GroupColumn() = default;
  GroupColumn(Index position, std::uint64_t seed) : position_(position), seed_(seed) {}

  GroupColumn blank() const { return {position_, seed_}; }
  Index position() const { return position_; }
  std::uint64_t group_of(const Table& table, Index row) const {
    return hash_of_cell(table, table.cell(row, position_), seed_);
  }

  void add(const Table& table, std::span<const Index> rows, Index label) {
    for (const Index row : rows) {
      const Cell cell = table.cell(row, position_);
      if (cell.is_missing()) continue;
      whole_ = whole_ && is_whole(table.number(cell).value_or(0));
      const std::uint64_t group = group_of(table, row);
      count(group, 1);
      note_class(hash_of_cell(table, table.cell(row, label)), group);
    }
  }

  void merge(const GroupColumn& other) {
    whole_ = whole_ && other.whole_;
    for (const auto& [group, rows] : other.sizes_) count(group, rows);
    for (const auto& [label, group] : other.last_of_class_) note_class(label, group);
  }

  /// Exact for few groups, and else an estimate.
  double groups() const { return to_double(std::ssize(sizes_)) / (is_complete() ? 1 : rank(sizes_.rbegin()->first)); }

  /// Whether the values could be ids of many subjects, who have more than a row each.
  bool repeats() const { return whole_ && sizes_.size() >= 20 && to_double(std::ssize(sizes_)) < 0.9 * sampled_rows(); }

  /// Which groups to hold out for about this share of the rows. Each class keeps one of its groups.
  std::function<bool(std::uint64_t)> held_out(double share) const {
    std::set<std::uint64_t> spared;
    for (const auto& [label, group] : last_of_class_) spared.insert(group);
    double limit = is_complete() ? -1 : share;
    double wanted = is_complete() ? share * sampled_rows() : 0;
    for (const auto& [group, rows] : sizes_) {
      if (spared.contains(group)) continue;
      if (limit >= 0 && 2 * wanted < to_double(rows)) break;
      wanted -= to_double(rows);
      limit = rank(group);
    }
    return [limit, spared](std::uint64_t group) { return rank(group) <= limit && !spared.contains(group); };
  }

  template <class Archive>
  void transfer(Archive& archive) {
    archive(whole_);
    transfer_map(archive, sizes_);
    transfer_map(archive, last_of_class_);
  }

 private:
  static constexpr std::size_t sample_size = 1024;

  /// A hash as a number from 0 to 1.
  static double rank(std::uint64_t group) { return static_cast<double>(group) * 0x1p-64; }

  bool is_complete() const { return sizes_.size() < sample_size; }

  double sampled_rows() const {
    Index all = 0;
    for (const auto& [group, rows] : sizes_) all += rows;
    return to_double(all);
  }

  void count(std::uint64_t group, Index rows) {
    if (!is_complete() && group > sizes_.rbegin()->first) return;
    sizes_[group] += rows;
    if (sizes_.size() > sample_size) sizes_.erase(std::prev(sizes_.end()));
  }

  void note_class(std::uint64_t label, std::uint64_t group) {
    std::uint64_t& last = last_of_class_[label];
    last = std::max(last, group);
  }

  template <class Archive, class Value>
  static void transfer_map(Archive& archive, std::map<std::uint64_t, Value>& map) {
    std::vector<std::pair<std::uint64_t, Value>> items(map.begin(), map.end());
    archive.each(items, [&](auto& item) { archive(item.first, item.second); });
    map = {items.begin(), items.end()};
  }

  Index position_ = 0;
  std::uint64_t seed_ = 0;
  bool whole_ = true;
  std::map<std::uint64_t, Index> sizes_;
  std::map<std::uint64_t, std::uint64_t> last_of_class_;  // its greatest hash, which is the last to be held out
};

/// Watches the column that the options name, or else those that are named like ids.
class GroupFinder {
 public:
  GroupFinder(const TableLayout& layout, Index label, const TrainingOptions& options)
      : label_(label), given_(options.group.has_value()) {
    constexpr std::size_t most_watched = 32;
    const std::string name = options.group.value_or("");
    if (options.split.groups.size() > 0) {
      if (!name.empty()) fail("give either `.group` or `.split.groups`, not both");
    } else if (!name.empty()) {
      watched_.emplace_back(ColumnFinder(layout)(name), options.split.seed);
      if (watched_[0].position() == label) fail(in_quotes(name), " is the label, so it cannot be the `.group`");
    } else if (!given_) {
      for (Index column = 0; column < layout.width() && watched_.size() < most_watched; ++column) {
        if (column != label && has_id_name(layout, column)) watched_.emplace_back(column, options.split.seed);
      }
    }
  }

  void add(const Table& table, std::span<const Index> rows) {
    for (GroupColumn& column : watched_) column.add(table, rows, label_);
  }

  /// Of several ids that repeat, the subject's is taken to be the one with the most values.
  std::optional<GroupColumn> finish(const ProcessGroup& peers) const {
    std::optional<GroupColumn> best;
    for (const GroupColumn& own : watched_) {
      GroupColumn all = own.blank();
      peers.pool(own, [&](const GroupColumn& part) { all.merge(part); });
      if (given_ || (all.repeats() && (!best || all.groups() > best->groups()))) best = std::move(all);
    }
    return best;
  }

 private:
  Index label_;
  bool given_;
  std::vector<GroupColumn> watched_;
};

/// A number for each row's group. A row with no value is a group of its own.
inline Labels numbered_groups(const GroupColumn& column, const Table& table, const RowNumbers& rows) {
  std::unordered_map<std::uint64_t, int> first_rows;
  Labels groups(std::ssize(rows));
  for (int i = 0; i < groups.size(); ++i) {
    const std::uint64_t group = column.group_of(table, rows[to_size(i)]);
    groups[i] = group == 0 ? i : first_rows.try_emplace(group, i).first->second;
  }
  return groups;
}

}  // namespace hyperplane::detail

// How rows are dealt to the sides of a split, and to folds.
#pragma once

#include <algorithm>
#include <vector>

#include <hyperplane/core/detail/argsort.hpp>
#include <hyperplane/core/detail/class_index.hpp>
#include <hyperplane/data/detail/group_parts.hpp>
#include <hyperplane/data/split.hpp>

namespace hyperplane {
namespace detail {

/// The rows of each class, shuffled, by ascending label.
inline std::vector<RowNumbers> shuffled_classes(const Labels& y, Random& random) {
  std::vector<RowNumbers> classes = rows_by_value(y);
  for (RowNumbers& rows : classes) random.shuffle(rows);
  return classes;
}

HYPERPLANE_COMPILED Split<RowNumbers> rows_by_part(const LabelsView& part_of_row, int held_out) {
  Split<RowNumbers> split;
  for (Index row = 0; row < part_of_row.size(); ++row) {
    (part_of_row[row] == held_out ? split.test : split.train).push_back(row);
  }
  return split;
}

/// 1 for the rows of the groups that begin last, until those are about the given share, and 0 for the others.
inline Labels last_groups(const Labels& groups, double share) {
  const std::vector<RowNumbers> members = rows_by_value(groups);
  Labels held_out = Labels::Zero(groups.size());
  double wanted = share * to_double(groups.size());
  for (const Index group : argsort(std::ssize(members), [&](Index i) { return -to_double(members[to_size(i)][0]); })) {
    const RowNumbers& rows = members[to_size(group)];
    if (2 * wanted < to_double(std::ssize(rows))) break;
    wanted -= to_double(std::ssize(rows));
    for (const Index row : rows) held_out[row] = 1;
  }
  return held_out;
}

inline Split<RowNumbers> draw_group_split(const Labels& y, const SplitOptions& options) {
  const double share = options.test_fraction;
  if (!options.shuffle) return rows_by_part(last_groups(options.groups, share), 1);
  Random random(options.seed);
  Split<RowNumbers> parts = rows_by_part(GroupDealer(y, {1 - share, share}, 1).deal(options.groups, random), 1);
  random.shuffle(parts.train);
  random.shuffle(parts.test);
  return parts;
}

HYPERPLANE_COMPILED Split<RowNumbers> draw_split(const Labels& y, const SplitOptions& options) {
  check_fraction("test_fraction", options.test_fraction);
  check_groups(options.groups, y.size());
  if (options.groups.size() > 0) return draw_group_split(y, options);
  const auto share_of = [&](Index rows) { return to_nearest_index(options.test_fraction * to_double(rows)); };
  Split<RowNumbers> parts;
  if (options.shuffle) {
    Random random(options.seed);
    Index rows_so_far = 0;
    for (const RowNumbers& rows : shuffled_classes(y, random)) {
      // Rounding the running total keeps many small classes from all rounding the same way.
      const Index share = share_of(rows_so_far + std::ssize(rows)) - share_of(rows_so_far);
      const auto first_held_out = rows.end() - std::min(share, std::ssize(rows) - 1);
      parts.train.insert(parts.train.end(), rows.begin(), first_held_out);
      parts.test.insert(parts.test.end(), first_held_out, rows.end());
      rows_so_far += std::ssize(rows);
    }
    random.shuffle(parts.train);
    random.shuffle(parts.test);
  } else {
    const Index first_held_out = y.size() - share_of(y.size());
    for (Index row = 0; row < y.size(); ++row) (row < first_held_out ? parts.train : parts.test).push_back(row);
  }
  return parts;
}

}  // namespace detail

HYPERPLANE_COMPILED Split<RowNumbers> split_rows(const LabelsView& y, const SplitOptions& options) {
  Split<RowNumbers> parts = detail::draw_split(Labels::Map(y.data(), y.size()), options);
  if (parts.train.empty() || parts.test.empty()) {
    detail::fail("holding out ", options.test_fraction, " of ", y.size(), " rows leaves no ",
                 parts.train.empty() ? "training" : "test", " rows; give more rows or another fraction");
  }
  return parts;
}

HYPERPLANE_COMPILED Labels stratified_folds(const LabelsView& labels, int folds, std::uint64_t seed,
                                            const Names& class_names, const Labels& groups) {
  using namespace detail;
  const Labels y = Labels::Map(labels.data(), labels.size());
  check_groups(groups, y.size());
  const bool grouped = groups.size() > 0;
  const char* const unit = grouped ? "group" : "row";
  if (const Index units = grouped ? std::ssize(distinct_labels(LabelsView(groups))) : y.size();
      folds < 2 || folds > units) {
    fail("folds is ", folds, "; give at least 2, and at most the number of ", unit, "s, ", units);
  }
  Random random(seed);
  const std::vector<RowNumbers> classes = shuffled_classes(y, random);
  for (const RowNumbers& rows : classes) {
    if (!is_one_group(rows, groups)) continue;
    const int label = y[rows[0]];
    const bool named = label >= 0 && label < std::ssize(class_names);
    fail("class ", named ? '"' + class_names[to_size(label)] + '"' : concat(label), " has one ", unit,
         ", so one fold would be trained without it; add ", unit, "s to it, or leave it out");
  }
  if (grouped) return GroupDealer(y, std::vector(to_size(folds), 1.0 / folds), 0).deal(groups, random);
  Labels fold_of_row(y.size());
  Index dealt = 0;
  for (const RowNumbers& rows : classes) {
    for (const Index row : rows) fold_of_row[row] = static_cast<int>(dealt++ % folds);
  }
  return fold_of_row;
}

#ifdef HYPERPLANE_SEPARATE_COMPILATION
template Dataset subset(const Dataset&, std::span<const Index>);
#endif

}  // namespace hyperplane

// Seeded splits and folds that keep the classes' proportions.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include <hyperplane/core/detail/class_index.hpp>
#include <hyperplane/core/detail/finite.hpp>
#include <hyperplane/core/random.hpp>
#include <hyperplane/data/subset.hpp>

namespace hyperplane {

struct SplitOptions {
  double test_fraction = 0.2;
  std::uint64_t seed = 0;
  bool shuffle = true;  ///< If false, the last rows are held out whatever their classes, as a time series needs.
};

struct ValidationSplitOptions {
  double validation_fraction = 0.2;  ///< Of all rows, like `test_fraction`.
  double test_fraction = 0.2;
  std::uint64_t seed = 0;
  bool shuffle = true;
};

template <class Part>
struct Split {
  Part train;
  Part test;
};

template <class Part>
struct ValidationSplit {
  Part train;
  Part validation;
  Part test;
};

namespace detail {

/// The rows of each class, shuffled, by ascending label.
inline std::vector<RowNumbers> shuffled_classes(const Labels& y, Random& random) {
  const ClassIndex index(distinct_labels(LabelsView(y)));
  std::vector<RowNumbers> classes(to_size(index.size()));
  for (Index row = 0; row < y.size(); ++row) classes[to_size(index.find(y[row], row))].push_back(row);
  for (RowNumbers& rows : classes) random.shuffle(rows);
  return classes;
}

inline void check_fraction(const char* name, double fraction) {
  if (is_nan(fraction) || fraction <= 0 || fraction >= 1) {
    fail(name, " is ", fraction, "; give a value above 0 and below 1");
  }
}

/// Either side may be empty.
inline Split<RowNumbers> draw_split(const Labels& y, const SplitOptions& options) {
  check_fraction("test_fraction", options.test_fraction);
  const auto share_of = [&](Index rows) -> Index { return std::llround(options.test_fraction * to_double(rows)); };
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

/// The row numbers on each side of a split. Each class gives its share of the test rows, to within one row, but always
/// keeps a training row.
inline Split<RowNumbers> split_rows(const Labels& y, const SplitOptions& options = {}) {
  Split<RowNumbers> parts = detail::draw_split(y, options);
  if (parts.train.empty() || parts.test.empty()) {
    detail::fail("holding out ", options.test_fraction, " of ", y.size(), " rows leaves no ",
                 parts.train.empty() ? "training" : "test", " rows; give more rows or another fraction");
  }
  return parts;
}

/// Copies a dataset into training and test rows: `const auto [train, test] = split(data)`.
template <class Storage>
Split<BasicDataset<Storage>> split(const BasicDataset<Storage>& data, const SplitOptions& options = {}) {
  const auto [train, test] = split_rows(data.y, options);
  return {subset(data, train), subset(data, test)};
}

/// Copies a dataset into training, validation and test rows. The test rows are those that `split` gives.
template <class Storage>
ValidationSplit<BasicDataset<Storage>> split_with_validation(const BasicDataset<Storage>& data,
                                                             const ValidationSplitOptions& options = {}) {
  detail::check_fraction("validation_fraction", options.validation_fraction);
  detail::check_fraction("validation_fraction plus test_fraction", options.validation_fraction + options.test_fraction);
  auto [rest, test] = split(data, {options.test_fraction, options.seed, options.shuffle});
  const double fraction_of_rest = options.validation_fraction / (1 - options.test_fraction);
  auto [train, validation] = split(rest, {fraction_of_rest, options.seed, options.shuffle});
  return {std::move(train), std::move(validation), std::move(test)};
}

/// Each row's fold, from 0 to `folds - 1`. The folds differ by at most one row, in size and in each class's count, and
/// the rows outside any one fold hold every class. Errors call a class by its entry in `class_names`, if it has one.
inline Labels stratified_folds(const Labels& y, int folds, std::uint64_t seed = 0, const Names& class_names = {}) {
  if (folds < 2 || folds > y.size()) {
    detail::fail("folds is ", folds, "; give at least 2, and at most the number of rows, ", y.size());
  }
  Random random(seed);
  Labels fold_of_row(y.size());
  Index dealt = 0;
  for (const RowNumbers& rows : detail::shuffled_classes(y, random)) {
    if (rows.size() == 1) {
      const int label = y[rows[0]];
      const bool named = label >= 0 && label < std::ssize(class_names);
      detail::fail("class ", named ? '"' + class_names[detail::to_size(label)] + '"' : detail::concat(label),
                   " has one row, so one fold would be trained without it; add rows to it, or leave it out");
    }
    for (const Index row : rows) fold_of_row[row] = static_cast<int>(dealt++ % folds);
  }
  return fold_of_row;
}

}  // namespace hyperplane

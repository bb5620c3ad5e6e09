// Seeded splits and folds that keep the classes' proportions.
#pragma once

#include <cstdint>
#include <vector>

#include <hyperplane/core/detail/compiled.hpp>
#include <hyperplane/core/detail/finite.hpp>
#include <hyperplane/core/random.hpp>
#include <hyperplane/core/vector_view.hpp>
#include <hyperplane/data/subset.hpp>

namespace hyperplane {

struct SplitOptions {
  double test_fraction = 0.2;
  std::uint64_t seed = 0;
  bool shuffle = true;  ///< If false, the last rows are held out whatever their classes, as a time series needs.
  Labels groups{};      ///< Empty, or one number for each row. Rows with the same number stay on one side.
};

struct ValidationSplitOptions {
  double validation_fraction = 0.2;  ///< Of all rows, like `test_fraction`.
  double test_fraction = 0.2;
  std::uint64_t seed = 0;
  bool shuffle = true;
  Labels groups{};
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

inline void check_fraction(const char* name, double fraction) {
  if (is_nan(fraction) || fraction <= 0 || fraction >= 1) {
    fail(name, " is ", fraction, "; give a value above 0 and below 1");
  }
}

/// What a split keeps in proportion: the classes, but nothing of label sets, which seldom repeat.
inline const Labels& strata_of(const Labels& y) { return y; }
inline Labels strata_of(const LabelSets& y) { return Labels::Zero(y.rows()); }

/// The groups of some rows, or none if there are none.
inline Labels groups_of(const Labels& groups, const RowNumbers& rows) {
  return groups.size() == 0 ? Labels() : take_rows(groups, rows, 1);
}

/// The rows of the part `held_out`, and the others. In the file's order, in which rows are the quickest to read.
HYPERPLANE_COMPILED Split<RowNumbers> rows_by_part(const LabelsView& part_of_row, int held_out);

/// Either side may be empty.
HYPERPLANE_COMPILED Split<RowNumbers> draw_split(const Labels& y, const SplitOptions& options);

}  // namespace detail

/// The row numbers on each side of a split. Each class gives its share of the test rows, to within one row or as
/// nearly as the groups allow, but always keeps a training row.
HYPERPLANE_COMPILED Split<RowNumbers> split_rows(const LabelsView& y, const SplitOptions& options = {});

/// Copies a dataset into training and test rows: `const auto [train, test] = split(data)`.
template <class Storage, class Targets>
Split<BasicDataset<Storage, Targets>> split(const BasicDataset<Storage, Targets>& data,
                                            const SplitOptions& options = {}) {
  const auto [train, test] = split_rows(detail::strata_of(data.y), options);
  return {subset(data, train), subset(data, test)};
}

/// Copies a dataset into training, validation and test rows. The test rows are those that `split` gives.
template <class Storage, class Targets>
ValidationSplit<BasicDataset<Storage, Targets>> split_with_validation(const BasicDataset<Storage, Targets>& data,
                                                                      const ValidationSplitOptions& options = {}) {
  detail::check_fraction("validation_fraction", options.validation_fraction);
  detail::check_fraction("validation_fraction plus test_fraction", options.validation_fraction + options.test_fraction);
  const auto [rest, test] =
      split_rows(detail::strata_of(data.y), {options.test_fraction, options.seed, options.shuffle, options.groups});
  const double fraction_of_rest = options.validation_fraction / (1 - options.test_fraction);
  auto [train, validation] = split(
      subset(data, rest), {fraction_of_rest, options.seed, options.shuffle, detail::groups_of(options.groups, rest)});
  return {std::move(train), std::move(validation), subset(data, test)};
}

/// Each row's fold, from 0 to `folds - 1`. The folds differ by at most one row, in size and in each class's count, and
/// the rows outside any one fold hold every class. Errors call a class by its entry in `class_names`, if it has one.
/// With `groups`, the rows of each share a fold, and the folds are as even as that allows.
HYPERPLANE_COMPILED Labels stratified_folds(const LabelsView& labels, int folds, std::uint64_t seed = 0,
                                            const Names& class_names = {}, const Labels& groups = {});

}  // namespace hyperplane

#ifndef HYPERPLANE_SEPARATE_COMPILATION
#include <hyperplane/data/detail/split_impl.hpp>
#endif

// What a column holds in a table's first lines, to tell a name above it from one of its values.
#pragma once

#include <hyperplane/data/detail/encoding/column_summary.hpp>
#include <hyperplane/data/detail/layout/known_names.hpp>
#include <hyperplane/data/detail/layout/sample.hpp>

namespace hyperplane::detail {

/// A column's values from the `first` record on, and how often they repeat a given `value`.
struct ColumnProfile {
  Index filled = 0;
  Index repeats = 0;
  Index gaps = 0;  ///< Marks such as None, which are missing values among numbers.
  RunningMoments numbers{};
  Dictionary words{};

  ColumnProfile(const TableSample& sample, const KnownNames& familiar, Index column, std::size_t first,
                std::string_view value) {
    for (const std::size_t i : sample.fitting_from(first)) {
      const std::string& field = sample.records[i][column];
      if (means_missing(field)) continue;
      ++filled;
      repeats += field == value;
      if (const auto number = any_number(field)) {
        numbers.add(*number);
      } else {
        words.add(field);
        gaps += familiar.lacks_number(field);
      }
    }
  }

  bool numeric() const { return 2 * numbers.count > filled - gaps; }

  bool is_unlike(double number) const {
    return repeats == 0 && filled > 1 &&
           (!numeric() || !numbers.whole || number < numbers.least || number > numbers.greatest);
  }
};

/// pandas names the columns of a bare array 0, 1, 2 ... Returns how many of a record's fields such a count covers, with
/// the blank above the row numbers, if it leaves at most a label's name.
inline Index counted_columns(const TableSample& sample, std::size_t i) {
  const SampleRecord& first = sample.records[i];
  if (!sample.fits(first)) return 0;
  const Index start = first[0].empty() || (sample.extent > 4 && !any_number(first[0])) ? 1 : 0;
  Index end = start;
  while (end < sample.extent && first[end] == std::to_string(end - start)) ++end;
  return end - start >= 2 && end + 1 >= sample.extent ? end : 0;
}

/// Whether one of those counts is unlike the values below it, and nothing else in the record is a value.
inline bool counts_are_names(const TableSample& sample, const KnownNames& familiar, std::size_t i) {
  const Index counted = counted_columns(sample, i);
  bool unlike = false;
  for (Index column = 0; column < sample.extent && counted > 0; ++column) {
    const std::string& field = sample.records[i][column];
    const ColumnProfile below(sample, familiar, column, i + 1, field);
    const auto number = plain_number(field);
    if (column >= counted && (below.repeats > 0 || number)) return false;
    unlike = unlike || (number && below.is_unlike(*number));
  }
  return unlike;
}

}  // namespace hyperplane::detail

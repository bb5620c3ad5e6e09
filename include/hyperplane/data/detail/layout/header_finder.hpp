// Where a table starts below its titles and comments, and whether it starts with a header.
#pragma once

#include <algorithm>
#include <optional>

#include <hyperplane/data/detail/encoding/column_summary.hpp>
#include <hyperplane/data/detail/layout/sample.hpp>

namespace hyperplane::detail {

/// What the caller knows of a file before it is read.
struct KnownNames {
  Dictionary name_keys;
  Dictionary values;
  bool header_is_likely = true;
};

class HeaderFinder {
 public:
  HeaderFinder(const TableSample& sample, const KnownNames& familiar)
      : sample_(sample), familiar_(familiar), leads_(sample.records.size()) {
    constexpr std::size_t most_titles = 30;
    for (std::size_t titles = 0; start_ + 1 < sample.records.size() && titles < most_titles && is_preamble(start_);
         ++start_) {
      titles += !record(start_).hashed;
    }
  }

  /// The record that is the header or the first row.
  std::size_t start() const { return start_; }

  bool starts_with_header() const {
    const Index lead = header_lead(start_);
    return lead > 0 || (lead == 0 && familiar_.header_is_likely && all_words(record(start_).fields));
  }

  /// The names in the line above the first row, if that is a header of an unusual shape: one behind a #, as NumPy
  /// writes it; one that lacks a name for the row names, as R writes it; or one whose width is wrong.
  std::optional<Names> odd_header() const {
    if (start_ == 0) return std::nullopt;
    const SampleRecord& above = record(start_ - 1);
    Names names(above.fields.begin(), above.fields.begin() + above.extent);
    if (above.hashed) {
      names[0] = trimmed(std::string_view(names[0]).substr(1));
      if (names[0].empty() && sample_.separator == ' ') names.erase(names.begin());
    }
    const Index count = std::ssize(names);
    if (above.line + 1 != record(start_).line || above.filled < 2 || above.filled < count || !all_words(names)) {
      return std::nullopt;
    }
    if (above.hashed) return count == sample_.extent ? std::optional(names) : std::nullopt;
    if (count + 1 == sample_.extent && has_row_names()) names.emplace(names.begin());
    if (std::ssize(names) == sample_.extent || (sample_.separator != ' ' && 2 * count > sample_.extent)) return names;
    return std::nullopt;
  }

  /// Whether a record has no numbers, but words above several columns of numbers, as a row of units has.
  bool holds_units(std::size_t i) const {
    if (i + 1 >= sample_.records.size() || !sample_.fits(record(i)) || record(i).hashed ||
        !all_words(record(i).fields)) {
      return false;
    }
    Index units = 0;
    for (Index column = 0; column < sample_.extent && units < 2; ++column) {
      const std::string& field = record(i)[column];
      units += !means_missing(field) && !is_digit(field[0]) && is_numeric(column, i + 1);
    }
    return units == 2 && header_lead(i) > 0;
  }

  /// Whether most of a column's values, from the given record on, are numbers.
  bool is_numeric(Index column, std::size_t first) const { return profile(column, first, "").numeric(); }

 private:
  /// A column's values below some record, and how often they repeat that record's own.
  struct Profile {
    Index filled = 0;
    Index repeats = 0;
    RunningMoments numbers{};
    Dictionary words{};

    bool numeric() const { return 2 * numbers.count > filled; }
  };

  const SampleRecord& record(std::size_t i) const { return sample_.records[i]; }

  static bool all_words(const Names& fields) { return std::none_of(fields.begin(), fields.end(), any_number); }

  Profile profile(Index column, std::size_t first, std::string_view value) const {
    Profile seen;
    for (std::size_t i = first; i < sample_.records.size(); ++i) {
      if (!sample_.fits(record(i)) || means_missing(record(i)[column])) continue;
      const std::string& field = record(i)[column];
      ++seen.filled;
      seen.repeats += field == value;
      if (const auto number = any_number(field)) {
        seen.numbers.add(*number);
      } else {
        seen.words.add(field);
      }
    }
    return seen;
  }

  bool has_row_names() const {
    Dictionary first_fields;
    for (std::size_t i = start_; i < sample_.records.size(); ++i) first_fields.add(record(i)[0]);
    return to_size(first_fields.size()) == sample_.records.size() - start_;
  }

  /// Positive if a field looks like its column's name, negative if it looks like one of its values.
  Index vote(std::size_t i, Index column) const {
    const std::string& field = record(i)[column];
    if (field.empty()) return 0;
    const Profile below = profile(column, i + 1, field);
    if (const auto number = any_number(field)) {
      const RunningMoments& others = below.numbers;
      const bool outlandish =
          others.count >= 10 && std::abs(*number - others.mean) > 2 * (others.greatest - others.least);
      return below.repeats > 0 || (!outlandish && (below.numeric() || below.filled == 0)) ? -1 : 0;
    }
    if (familiar_.values.contains(field) && !below.numeric()) return -1;
    if (familiar_.name_keys.contains(name_key(field)) && (below.repeats == 0 || below.numeric())) return sample_.extent;
    if (means_missing(field)) return -1;
    if (below.numeric()) return 1;
    if (below.repeats > 0) return -1;
    return below.filled > 0 && 4 * below.words.size() <= below.filled ? 1 : 0;
  }

  /// pandas names the columns of a bare array 0, 1, 2 ...
  bool counts_columns(const SampleRecord& first) const {
    const Index start = plain_number(first[0]) ? 0 : 1;
    Index count = 0;
    while (start + count < sample_.extent && first[start + count] == std::to_string(count)) ++count;
    return count >= 4 && start + count + 1 >= sample_.extent;
  }

  /// The votes for a header, less those for a row.
  Index header_lead(std::size_t i) const {
    std::optional<Index>& known = leads_[i];
    if (!known) known = count_votes(i);
    return *known;
  }

  /// In a wide table, the outermost columns speak for all.
  Index count_votes(std::size_t i) const {
    constexpr Index at_each_end = 50;
    if (!sample_.fits(record(i))) return 0;
    if (counts_columns(record(i))) return 1;
    Index lead = 0;
    for (Index column = 0; column < sample_.extent; ++column) {
      if (column < at_each_end || column + at_each_end >= sample_.extent) lead += vote(i, column);
    }
    return lead;
  }

  bool is_preamble(std::size_t i) const {
    constexpr std::size_t most_lines_above_header = 12;
    const SampleRecord& first = record(i);
    if (!sample_.fits(first)) return true;
    if (first.hashed && (first[0].starts_with("# ") || first.filled == 1 || sample_.separator == ' ')) return true;
    const auto thin = [&](const SampleRecord& other) { return 2 * other.filled <= sample_.extent; };
    const Index lead = header_lead(i);
    if (thin(first) && sample_.extent > 2 && lead > 0 && lead < sample_.extent) return true;
    if (lead < 0 && !thin(first)) return false;
    // Titles and the names of column groups stand above a header with more names than they have.
    const auto names_in = [](const SampleRecord& other) {
      const Dictionary names(other.fields);
      return names.size() - names.contains("");
    };
    for (std::size_t j = i + 1; j < std::min(i + most_lines_above_header, sample_.records.size()); ++j) {
      if (!sample_.fits(record(j)) || (thin(record(j)) && record(j).filled <= first.filled + 1)) continue;
      return names_in(record(j)) > names_in(first) && header_lead(j) > 0;
    }
    return false;
  }

  const TableSample& sample_;
  const KnownNames& familiar_;
  mutable std::vector<std::optional<Index>> leads_;
  std::size_t start_ = 0;
};

}  // namespace hyperplane::detail

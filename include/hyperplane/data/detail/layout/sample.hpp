// The first records of a table under one separator, and how well that separator explains them.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include <hyperplane/data/detail/layout/column_names.hpp>

namespace hyperplane::detail {

struct SampleRecord {
  Names fields;
  Index line = 0;
  std::size_t begin = 0;  ///< In bytes from the sample's start.
  std::size_t end = 0;
  Index extent = 0;  ///< The fields up to the last one that is not empty.
  Index filled = 0;
  bool hashed = false;  ///< It starts with #, so it may be a comment.
  bool broken = false;  ///< Its quotes make no sense.

  Index size() const { return std::ssize(fields); }
  const std::string& operator[](Index column) const { return fields[to_size(column)]; }
};

/// Markdown's code fence, which comes along when a table is copied from a page.
inline bool is_fence(std::string_view first_field) { return first_field.starts_with("```"); }

struct TableSample {
  char separator;
  std::vector<SampleRecord> records;  ///< Those with any content.
  Index width = 1;                    ///< The commonest number of fields.
  Index extent = 1;                   ///< The greatest among the records of that width.
  Index usual_extent = 1;             ///< Their median.
  bool too_wide = false;
  bool is_all = false;  ///< Whether the file has no more records.

  TableSample(std::string_view head, bool head_is_all, char separator) : separator(separator) {
    constexpr std::size_t most_records = 250;
    Fields fields(head, separator);
    std::size_t telling = 0;
    while (telling < most_records && fields.quote() == Fields::Quote::fine && !too_wide && fields.next_record()) {
      SampleRecord record = read_record(fields);
      const bool cut_short = !head_is_all && fields.quote() == Fields::Quote::unclosed && !records.empty();
      if (record.filled == 0 || cut_short || is_fence(record[0])) continue;
      telling += !record.hashed;
      records.push_back(std::move(record));
    }
    is_all = head_is_all && !fields.next_record();
    measure();
    for (std::size_t i = 0; i < records.size(); ++i) {
      if (fits(records[i])) fitting_.push_back(i);
    }
  }

  /// The numbers of the records that fit, from `first` on.
  std::span<const std::size_t> fitting_from(std::size_t first) const {
    return std::span(fitting_).subspan(
        to_size(std::lower_bound(fitting_.begin(), fitting_.end(), first) - fitting_.begin()));
  }

  /// Whether it could be a row: trailing separators make no difference.
  bool fits(const SampleRecord& record) const { return record.size() >= extent && record.extent <= width; }

  /// Higher if more records have one width, more fields are numbers, and the first row holds a known name.
  double plausibility(const Dictionary& known_names) const {
    if (too_wide) return separator == ' ' ? 0 : 1;
    if (width == 1 && separator != no_separator) return 0;
    Index telling = 0;
    Index fitting = 0;
    Index fields = 0;
    Index numbers = 0;
    bool named = false;
    for (const SampleRecord& record : records) {
      const bool row = fits(record) && !record.broken;
      telling += row || !record.hashed;
      if (!row) continue;
      for (const std::string& field : record.fields) {
        numbers += plain_number(field) || plain_number(field, ',');
        named = named || (fitting == 0 && known_names.contains(name_key(field)));
      }
      fields += record.filled;
      ++fitting;
    }
    // Any text splits into one column, and most into words, so those two need more evidence.
    const double handicap = separator == no_separator ? 0.7 : separator == ' ' ? 0.55 : 0;
    const auto share = [](Index part, Index whole) { return to_double(part) / to_double(std::max<Index>(whole, 1)); };
    const double number_weight = separator == ' ' ? 1 : 0.5;
    return share(fitting, telling) - handicap + number_weight * share(numbers, fields) + named;
  }

 private:
  SampleRecord read_record(Fields& fields) {
    SampleRecord record{.fields = {}, .line = fields.line(), .begin = fields.offset(), .hashed = fields.at_hash()};
    while (fields.in_record() && !too_wide) {
      if (!record.fields.emplace_back(fields.next()).empty()) {
        ++record.filled;
        record.extent = record.size();
      }
      too_wide = record.size() > limits::columns;
    }
    record.end = fields.offset();
    record.broken = fields.quote() != Fields::Quote::fine;
    return record;
  }

  void measure() {
    const bool all_hashed =
        std::all_of(records.begin(), records.end(), [](const auto& record) { return record.hashed; });
    const auto tells = [&](const SampleRecord& record) { return all_hashed || !record.hashed; };
    std::vector<Index> sizes;
    for (const SampleRecord& record : records) {
      if (tells(record)) sizes.push_back(record.size());
    }
    std::sort(sizes.begin(), sizes.end());
    Index longest_run = 0;
    for (auto run = sizes.begin(); run != sizes.end();) {
      const auto after = std::upper_bound(run, sizes.end(), *run);
      if (after - run >= longest_run) {
        longest_run = after - run;
        width = *run;
      }
      run = after;
    }
    std::vector<Index> extents{1};
    for (const SampleRecord& record : records) {
      // A comment may happen to have the table's width, but hardly a number too.
      const bool counts = tells(record) || std::any_of(record.fields.begin(), record.fields.end(), any_number);
      if (counts && record.size() == width) extents.push_back(record.extent);
    }
    std::sort(extents.begin(), extents.end());
    extent = extents.back();
    usual_extent = extents[(extents.size() + 1) / 2 % extents.size()];
  }

  std::vector<std::size_t> fitting_;
};

}  // namespace hyperplane::detail

// Where a table starts below its titles and comments, and whether it starts with a header.
#pragma once

#include <algorithm>
#include <optional>

#include <hyperplane/data/detail/layout/column_profile.hpp>

namespace hyperplane::detail {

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

  /// The record that is the header, if there is one.
  std::size_t start() const { return start_; }

  /// For a table with no header: the first record that could be meant as a row, even if it is a faulty one.
  std::size_t first_row() const {
    std::size_t i = 0;
    while (i < start_ && cannot_be_row(i)) ++i;
    return i;
  }

  /// Nothing if the first line could as well be either.
  std::optional<bool> starts_with_header() const {
    if (familiar_.model) return is_header_for_model(start_);
    const Index lead = header_lead(start_);
    if (lead <= 0 && counted_columns(sample_, start_) == sample_.extent && sample_.extent > 1) return std::nullopt;
    return lead > 0 || (lead == 0 && familiar_.header_is_likely && all_words(record(start_).fields));
  }

  /// The names in the line above the first row, if that is a header of an unusual shape: one behind a #, as NumPy
  /// writes it; one that lacks a name for the row names, as R writes it; or one whose width is wrong.
  std::optional<Names> odd_header() const {
    if (start_ == 0) return std::nullopt;
    const SampleRecord& above = record(start_ - 1);
    Names names(above.fields.begin(), above.fields.begin() + above.extent);
    if (above.hashed) {
      // Before several words, the mark may stand for "number", as in "# of rooms".
      const std::string rest(trimmed(std::string_view(names[0]).substr(1)));
      if (rest.find(' ') == std::string::npos) names[0] = rest;
      if (names[0].empty() && sample_.separator == ' ') names.erase(names.begin());
    }
    const Index count = std::ssize(names);
    if (above.line + 1 != record(start_).line || above.filled < 2 || above.filled < count || !all_words(names)) {
      return std::nullopt;
    }
    if (familiar_.model && !familiar_.has_name(record(start_ - 1).fields) && !cannot_be_row(start_ - 1)) {
      return std::nullopt;
    }
    if (above.hashed) return count == sample_.extent ? std::optional(names) : std::nullopt;
    if (count + 1 == sample_.extent && has_row_names()) names.emplace(names.begin());
    if (std::ssize(names) == sample_.extent || (sample_.separator != ' ' && 2 * count > sample_.extent)) return names;
    return std::nullopt;
  }

  /// Whether a record has no numbers, but words in several columns of numbers, as a row of units has. A model must
  /// answer for each row, so for it they must also be spelled like units.
  bool holds_units(std::size_t i, const std::vector<ColumnUse>& uses) const {
    if (i + 1 >= sample_.records.size() || !sample_.fits(record(i)) || record(i).hashed ||
        !all_words(record(i).fields) || familiar_.has_value(record(i).fields)) {
      return false;
    }
    Index words = 0;
    Index units = 0;
    for (Index column = 0; column < std::min(sample_.extent, std::ssize(uses)); ++column) {
      const std::string& field = record(i)[column];
      const bool no_unit = field == "-" && !familiar_.model;
      if (uses[to_size(column)] != ColumnUse::number) {
        if (!familiar_.model && !familiar_.lacks_number(field) && profile(column, i + 1, field).repeats > 0) {
          return false;
        }
      } else if (no_unit || (familiar_.is_word(field) && !is_digit(field[0]))) {
        ++words;
        units += field.size() <= 3 || field.find_first_of("([/%") != std::string::npos;
      }
    }
    return words >= 2 && (!familiar_.model || 2 * units >= words);
  }

  /// Where most values, from the given record on, are numbers.
  std::vector<ColumnUse> apparent_uses(Index width, std::size_t first) const {
    std::vector<ColumnUse> uses(to_size(width), ColumnUse::unknown);
    for (Index column = 0; column < std::min(width, sample_.extent); ++column) {
      if (profile(column, first, "").numeric()) uses[to_size(column)] = ColumnUse::number;
    }
    return uses;
  }

 private:
  const SampleRecord& record(std::size_t i) const { return sample_.records[i]; }

  ColumnProfile profile(Index column, std::size_t first, std::string_view value) const {
    return {sample_, familiar_, column, first, value};
  }

  static bool all_words(const Names& fields) { return std::none_of(fields.begin(), fields.end(), any_number); }

  /// A record cannot be a row if it has words and no numbers where numbers belong, or has another width and nothing of
  /// a row's content.
  bool cannot_be_row(std::size_t i) const {
    const SampleRecord& line = record(i);
    const bool fits = sample_.fits(line);
    if (line.hashed && (fits ? line[0] == "#" : !is_digit(line[0].c_str()[1]))) return true;
    std::vector<ColumnUse> uses;
    if (familiar_.model) uses = familiar_.uses_by_position(fits ? sample_.extent : line.size());
    if (familiar_.model && fits && uses.empty()) uses = familiar_.uses_by_position(line.size());
    if (uses.empty() && !fits) return all_words(line.fields) && !familiar_.has_value(record(i).fields);
    if (uses.empty()) uses = apparent_uses(sample_.extent, start_);
    bool words = false;
    for (Index column = 0; column < std::ssize(uses); ++column) {
      if (uses[to_size(column)] != ColumnUse::number) continue;
      if (any_number(line[column])) return false;
      words = words || (familiar_.is_word(line[column]) && !is_digit(line[column][0]));
    }
    return words && !familiar_.has_value(record(i).fields);
  }

  /// A line is a model's header if it has the model's names, or cannot be one of its rows.
  bool is_header_for_model(std::size_t i) const {
    if (familiar_.is_model_header(record(i).fields)) return true;
    if (counted_columns(sample_, i) > 1 && !familiar_.header_is_likely) return counts_are_names(sample_, familiar_, i);
    const Index lead = header_lead(i);
    const bool strange = all_words(record(i).fields) && !familiar_.has_value(record(i).fields);
    if (familiar_.has_name(record(i).fields) && lead > 0 && (familiar_.header_is_likely || strange)) return true;
    if (lead >= 0 && sample_.fits(record(i)) && cannot_be_row(i)) {
      // Without the training file's names to go by, a row of placeholders differs from a header only in its repeats.
      const Dictionary names(record(i).fields);
      return names.size() - names.contains("") == record(i).filled;
    }
    // Such a line is taken for a header with the wrong names, which is an error.
    return familiar_.header_is_likely && strange && lead >= 0;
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
    const ColumnProfile below = profile(column, i + 1, field);
    if (const auto number = any_number(field)) {
      const RunningMoments& others = below.numbers;
      const bool outlandish =
          others.count >= 10 && std::abs(*number - others.mean) > 2 * (others.greatest - others.least);
      return below.repeats > 0 || (!outlandish && (below.numeric() || below.filled == 0)) ? -1 : 0;
    }
    if (familiar_.values.contains(field) && !below.numeric()) return -1;
    if (familiar_.name_keys.contains(name_key(field)) && (below.repeats == 0 || below.numeric())) return sample_.extent;
    if (means_missing(field)) return -1;
    if (below.numeric()) return familiar_.lacks_number(field) ? -1 : 1;
    if (is_date(field)) return -1;
    if (below.repeats > 0) return -1;
    return below.filled > 0 && 4 * below.words.size() <= below.filled ? 1 : 0;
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
    if (counted_columns(sample_, i) - record(i)[0].empty() >= 4 || counts_are_names(sample_, familiar_, i)) return 1;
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
    if (!first.hashed && familiar_.is_model_header(first.fields)) return false;
    if (first.hashed && (first[0].starts_with("# ") || first.filled == 1 || sample_.separator == ' ')) return true;
    const auto thin = [&](const SampleRecord& other) { return 2 * other.filled <= sample_.usual_extent; };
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

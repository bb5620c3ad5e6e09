// Telling from a table's first lines how it is written.
#pragma once

#include <optional>

#include <hyperplane/data/detail/layout/decimal_mark.hpp>
#include <hyperplane/data/detail/layout/evident_label.hpp>
#include <hyperplane/data/detail/layout/header_finder.hpp>
#include <hyperplane/data/detail/text/date_text.hpp>

namespace hyperplane::detail {

struct DetectedLayout {
  TableLayout layout;
  std::size_t first_row_offset = 0;
  std::vector<ColumnUse> uses{};
  Names notes{};
};

/// Whether a model of one column would find its label in what a separator splits off, although no class stands there.
inline bool splits_lone_column(const TableSample& sample, const KnownNames& familiar) {
  if (!familiar.model || sample.extent != 2 || familiar.uses_by_position(1) != std::vector{ColumnUse::other}) {
    return false;
  }
  const std::vector<ColumnUse> uses = familiar.uses_by_position(2);
  const Index label = std::find(uses.begin(), uses.end(), ColumnUse::label) - uses.begin();
  const Dictionary classes = [&] {
    Dictionary keys;
    for (int value = 0; value < familiar.values.size(); ++value) keys.add(simplified(familiar.values[value]));
    return keys;
  }();
  return label < std::ssize(uses) &&
         std::all_of(sample.records.begin(), sample.records.end(), [&](const SampleRecord& record) {
           if (!sample.fits(record)) return record.hashed;
           return !means_missing(record[label]) && !any_number(record[label]) &&
                  !classes.contains(simplified(record[label])) && !familiar.name_keys.contains(name_key(record[0])) &&
                  !familiar.name_keys.contains(name_key(record[1]));
         });
}

/// Whether the commas of `size;kind` above `0,3;cat` are decimal marks: the other separator explains every line, and
/// they not the first.
inline bool splits_decimals(const TableSample& sample, const TableSample& other) {
  return sample.separator == ',' && other.width > 1 && other.fitting_from(0).size() == other.records.size() &&
         !sample.records.empty() && !sample.fits(sample.records[0]);
}

inline TableSample best_sample(const TextFile& file, std::optional<char> separator, const KnownNames& familiar) {
  const Dictionary& known_names = familiar.name_keys;
  if (separator) return {file.head(), file.head_is_all(), *separator};
  TableSample best(file.head(), file.head_is_all(), no_separator);
  double best_plausibility = best.plausibility(known_names);
  for (const char candidate : {'\t', ';', ',', '|', ' '}) {
    if (file.head().find(candidate) == std::string_view::npos) continue;
    TableSample sample(file.head(), file.head_is_all(), candidate);
    if (const double plausibility = sample.plausibility(known_names);
        plausibility > best_plausibility && !splits_lone_column(sample, familiar) && !splits_decimals(sample, best)) {
      best = std::move(sample);
      best_plausibility = plausibility;
    }
  }
  return best;
}

inline std::string describe(const TableLayout& layout) {
  const char separator = layout.separator;
  const std::string separators = separator == ','    ? "commas"
                                 : separator == ';'  ? "semicolons"
                                 : separator == '\t' ? "tabs"
                                 : separator == ' '  ? "spaces"
                                                     : in_quotes({&separator, 1});
  return concat(layout.file, " has ", count_of(layout.width() - layout.spare_columns, "column"),
                separator == no_separator ? "" : " separated by " + separators,
                layout.numbers.decimal == ',' && layout.numbers.certain ? ", decimal commas," : "",
                layout.has_header ? " and a header" : " and no header");
}

inline void check_format(const TableFormat& format) {
  if (format.decimal && *format.decimal != '.' && *format.decimal != ',') fail("the decimal mark must be . or ,");
  const char separator = format.separator.value_or(',');
  if (separator != '\t' &&
      (separator < ' ' || is_digit(separator) || std::string_view("\"#.+-eE").find(separator) != std::string::npos)) {
    fail(in_quotes({&separator, 1}), " cannot be the separator");
  }
}

/// Passes over the line `sep=;`, with which a file tells Excel its separator.
inline std::optional<char> declared_separator(TextFile& file) {
  const std::string_view head = file.head();
  if (head.size() < 6 || !head.starts_with("sep=") || !is_line_end(head[5])) return std::nullopt;
  const char separator = head[4];
  file.skip(5);
  return separator;
}

inline KnownNames known_names(const TableHints& hints, const TableFormat& format) {
  KnownNames familiar{{}, Dictionary(hints.values), hints.has_header, hints.model, OwnMarks(format.missing)};
  for (const std::string& name : hints.columns) {
    if (!plain_number(name)) familiar.name_keys.add(name_key(name));
  }
  return familiar;
}

/// Where a table's parts stand among the records of its sample.
struct TableTop {
  std::size_t titles = 0;
  std::optional<Names> header{};
  std::size_t first_row = 0;
};

inline TableTop find_top(const TableSample& sample, const HeaderFinder& finder, std::optional<bool> has_header,
                         const TableHints& hints, const std::string& file) {
  const std::size_t start = finder.start();
  const SampleRecord& first = sample.records[start];
  if (has_header == false) return {finder.first_row(), {}, finder.first_row()};
  const auto plain = !hints.columns.empty() && first.fields == hints.columns ? true : finder.starts_with_header();
  if (auto odd = plain == true ? std::nullopt : finder.odd_header()) return {start - 1, std::move(odd), start};
  if (!has_header && !plain) {
    fail(file, " line ", first.line, " could be a row, or the header that pandas gives to unnamed columns; ",
         "say which with `.header = false` or `.header = true`");
  }
  if (!has_header && plain == false) return {finder.first_row(), {}, finder.first_row()};
  return {start, first.fields, start + 1};
}

/// Columns at the end that have no name and, in the sample, no value are spare: the rest of the file may fill them.
inline TableLayout columns_of(const TableSample& sample, std::optional<Names> header, bool sample_is_all) {
  const bool has_header = header.has_value();
  Names names = std::move(header).value_or(Names(to_size(sample.width)));
  Index used = std::ssize(names);
  while (used > sample.extent && names[to_size(used - 1)].empty()) --used;
  const Index spare = has_header && sample_is_all ? 0 : std::min(std::ssize(names) - used, std::max<Index>(used, 16));
  names.resize(to_size(used + spare));
  return {.columns = distinct_names(names),
          .has_header = has_header,
          .spare_columns = spare,
          .separator = sample.separator};
}

inline DetectedLayout detect_layout(TextFile& file, TableFormat format, const TableHints& hints) {
  if (const auto declared = declared_separator(file); !format.separator) format.separator = declared;
  check_format(format);
  KnownNames familiar = known_names(hints, format);
  const TableSample sample = best_sample(file, format.separator, familiar);
  if (sample.too_wide) fail(file.name(), " has more than the limit of ", limits::columns, " columns");
  if (sample.records.empty()) fail(file.name(), " is empty");
  // "y" is also a common value, and short for yes.
  for (const std::string& name : usual_label_names()) {
    if (name != "y") familiar.name_keys.add(name);
  }

  const HeaderFinder finder(sample, familiar);
  auto [titles, header, first_row] = find_top(sample, finder, format.header, hints, file.name());
  DetectedLayout detected{columns_of(sample, std::move(header), sample.is_all)};
  TableLayout& layout = detected.layout;
  layout.file = file.name();
  layout.missing = format.missing;
  layout.date_order = date_order_of(format.date_format);
  if (hints.model) detected.uses = hints.model(layout);
  if (detected.uses.empty()) detected.uses = finder.apparent_uses(layout.width(), first_row);
  if (hints.label_of_lists) {  // whose 1,5 is no number with a decimal comma
    if (const auto label = evident_label_of_lists(layout, *hints.label_of_lists)) {
      detected.uses[to_size(*label)] = ColumnUse::label;
    }
  }
  const bool units = layout.has_header && finder.holds_units(first_row, detected.uses);
  first_row += units;
  detected.first_row_offset = layout.has_header ? sample.records[first_row - 1].end : sample.records[first_row].begin;
  const auto expected = hints.model || hints.decimal != '.' ? std::optional(hints.decimal) : std::nullopt;
  layout.numbers =
      format.decimal ? NumberStyle{*format.decimal} : number_style(sample, first_row, layout, detected.uses, expected);

  detected.notes.push_back(describe(layout));
  if (titles > 0) {
    const SampleRecord& title = sample.records[0];
    detected.notes.push_back(concat("skipped ", count_of(static_cast<Index>(titles), "line"), " above the table, from ",
                                    in_quotes(trimmed(file.head().substr(title.begin, title.end - title.begin)))));
  }
  if (units) detected.notes.emplace_back("skipped the row of units below the header");
  return detected;
}

}  // namespace hyperplane::detail

// Telling from a table's first lines how it is written.
#pragma once

#include <optional>

#include <hyperplane/data/detail/layout/header_finder.hpp>
#include <hyperplane/data/detail/text/date_text.hpp>

namespace hyperplane {

/// How a table is written. What is left unset is told from its first lines.
struct TableFormat {
  std::optional<char> separator{};  ///< A space stands for any run of blanks.
  std::optional<char> decimal{};
  std::optional<bool> header{};
  Names missing{};            ///< More marks for a missing value, such as "-999" or "unknown".
  std::string date_format{};  ///< Such as "%d/%m/%Y". It settles the order of day, month and year.
};

/// What a file probably holds, such as the columns of the training file. It settles what a few lines cannot.
struct TableHints {
  Names columns{};
  Names values{};
  bool has_header = true;
  char decimal = '.';
};

namespace detail {

/// The names that make a column the label.
inline Names usual_label_names() { return {"label", "class", "target", "y", "species"}; }

struct DetectedLayout {
  TableLayout layout;
  std::size_t first_row_offset = 0;
  bool numeric_first_column = false;
  Names notes{};
};

inline TableSample best_sample(const TextFile& file, std::optional<char> separator, const Dictionary& known_names) {
  if (separator) return {file.head(), file.head_is_all(), *separator};
  TableSample best(file.head(), file.head_is_all(), no_separator);
  double best_plausibility = best.plausibility(known_names);
  for (const char candidate : {'\t', ';', ',', '|', ' '}) {
    if (file.head().find(candidate) == std::string_view::npos) continue;
    TableSample sample(file.head(), file.head_is_all(), candidate);
    if (const double plausibility = sample.plausibility(known_names); plausibility > best_plausibility) {
      best = std::move(sample);
      best_plausibility = plausibility;
    }
  }
  return best;
}

/// Goes by the numbers that only one decimal mark explains, such as 0,5 but not 1,234.
inline NumberStyle number_style(const TableSample& sample, std::size_t first_row, char likely_decimal) {
  constexpr Index decisive = 100;
  Index points = 0;
  Index commas = 0;
  for (std::size_t i = first_row; i < sample.records.size() && std::abs(points - commas) < decisive; ++i) {
    for (const std::string& field : sample.records[i].fields) {
      if (field.find_first_of(".,") == std::string::npos) continue;
      const bool point = formatted_number(field, '.').has_value();
      const bool comma = formatted_number(field, ',').has_value();
      if (point != comma) ++(point ? points : commas);
    }
  }
  if (points + commas > 0) return {commas > points ? ',' : '.'};
  if (sample.separator == ',') return {'.', likely_decimal == '.'};
  return {sample.separator == ';' ? ',' : likely_decimal, false};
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

inline DetectedLayout detect_layout(TextFile& file, TableFormat format, const TableHints& hints) {
  if (const auto declared = declared_separator(file); !format.separator) format.separator = declared;
  check_format(format);
  KnownNames familiar{.name_keys = {}, .values = Dictionary(hints.values), .header_is_likely = hints.has_header};
  for (const std::string& name : hints.columns) {
    if (!plain_number(name)) familiar.name_keys.add(name_key(name));
  }
  const TableSample sample = best_sample(file, format.separator, familiar.name_keys);
  if (sample.too_wide) fail(file.name(), " has more than the limit of ", limits::columns, " columns");
  if (sample.records.empty()) fail(file.name(), " is empty");
  // "y" is also a common value, and short for yes.
  for (const std::string& name : usual_label_names()) {
    if (name != "y") familiar.name_keys.add(name);
  }

  const HeaderFinder finder(sample, familiar);
  const SampleRecord& first = sample.records[finder.start()];
  const bool names_hinted = !hints.columns.empty() && first.fields == hints.columns;
  const bool plain_header = names_hinted || finder.starts_with_header();
  auto header = format.header == false || plain_header ? std::nullopt : finder.odd_header();
  const std::size_t titles = finder.start() - header.has_value();
  const bool first_is_header = !header && format.header.value_or(plain_header);
  if (first_is_header) {
    header = Names(first.fields.begin(),
                   first.fields.begin() + std::min(first.size(), std::max(sample.extent, first.extent)));
  }
  const bool units = first_is_header && finder.holds_units(finder.start() + 1);
  const std::size_t first_row = finder.start() + first_is_header + units;

  const Index spare = header ? 0 : std::min(sample.width - sample.extent, sample.extent);
  DetectedLayout detected{.layout = {.file = file.name(),
                                     .columns = distinct_names(header.value_or(Names(to_size(sample.extent + spare)))),
                                     .has_header = header.has_value(),
                                     .spare_columns = spare,
                                     .separator = sample.separator,
                                     .numbers = format.decimal ? NumberStyle{*format.decimal}
                                                               : number_style(sample, first_row, hints.decimal),
                                     .missing = format.missing,
                                     .date_order = date_order_of(format.date_format)},
                          .first_row_offset = first_is_header ? sample.records[first_row - 1].end : first.begin,
                          .numeric_first_column = finder.is_numeric(0, first_row)};
  detected.notes.push_back(describe(detected.layout));
  if (titles > 0) {
    const SampleRecord& title = sample.records[0];
    detected.notes.push_back(concat("skipped ", count_of(static_cast<Index>(titles), "line"), " above the table, from ",
                                    in_quotes(trimmed(file.head().substr(title.begin, title.end - title.begin)))));
  }
  if (units) detected.notes.emplace_back("skipped the row of units below the header");
  return detected;
}

}  // namespace detail
}  // namespace hyperplane

// From a table's text to its rows.
#pragma once

#include <algorithm>
#include <utility>

#include <hyperplane/data/detail/layout/layout_detection.hpp>
#include <hyperplane/data/detail/layout/other_lines.hpp>
#include <hyperplane/data/table_reader.hpp>

namespace hyperplane {

HYPERPLANE_COMPILED TableReader::TableReader(TextFile file, const TableFormat& format, const TableHints& hints,
                                             Share share)
    : file_(std::move(file)) {
  auto detected = detail::detect_layout(file_, format, hints);
  file_.skip(detected.first_row_offset);
  const char separator = detected.layout.separator;
  file_.restrict_to(share, Cut{separator}, share.parts > 1 && detail::records_span_lines(file_.head(), separator));
  detected.layout.file = file_.name();
  layout_ = std::make_shared<const TableLayout>(std::move(detected.layout));
  uses_ = std::move(detected.uses);
  is_shared_ = share.parts > 1;
  notes_ = std::move(detected.notes);
}

HYPERPLANE_COMPILED Table TableReader::read_all(int threads) {
  Table all(layout_);
  for_each_chunk(
      [&](const Table& rows) {
        if (const Index needed = all.rows() + rows.rows(); needed > all.capacity()) all.reserve(room_for(needed));
        all.append(rows);
      },
      threads);
  all.notes = notes();
  return all;
}

HYPERPLANE_COMPILED Names TableReader::notes() const {
  Names notes = notes_;
  if (skipped_.comments > 0) notes.push_back("skipped " + detail::count_of(skipped_.comments, "comment line"));
  if (skipped_.empty_rows > 0) {
    notes.push_back("skipped " + detail::count_of(skipped_.empty_rows, "empty row") + " at the end");
  }
  if (skipped_.totals > 0) notes.emplace_back("skipped the row of totals at the end");
  return notes;
}

HYPERPLANE_COMPILED std::pair<Table, TableReader::Skipped> TableReader::parse(const detail::Chunk& chunk) const {
  TextFile::check_text(chunk.text, chunk.first_line, layout_->file);
  const Index width = layout_->width();
  Table table(layout_);
  table.reserve(std::min(chunk.lines, 2 * std::ssize(chunk.text) / width) + 1);
  std::vector<Cell> cells(detail::to_size(width));
  Skipped skipped;
  for (detail::Fields fields(chunk.text, layout_->separator, chunk.first_line); fields.next_record();) {
    const Index line = fields.line();
    const std::string_view start = std::string_view(chunk.text).substr(fields.offset(), 4);
    const Shape shape = read_record(fields, table, cells.data());
    const bool fits = shape.fields >= width - layout_->spare_columns && shape.extent <= width;
    if (fields.quote() != detail::Fields::Quote::fine) refuse_quote(line);
    if (fits) std::fill(cells.begin() + std::min(shape.fields, width), cells.end(), Cell());
    if (is_comment(start, fits, table, cells)) {
      ++skipped.comments;
    } else if (fits) {
      table.add_row(cells, line);
      // Empty rows between others keep their place. In a lone column, "" is how a missing value is written.
      skipped.empty_rows = shape.extent == 0 && width > 1 ? skipped.empty_rows + 1 : 0;
    } else if (shape.extent > 0) {
      refuse_width(line, shape.fields);
    }
  }
  table.remove_last_rows(skipped.empty_rows);
  skipped.totals = chunk.last && detail::ends_in_totals(table, uses_, chunk.first && !is_shared_);
  table.remove_last_rows(skipped.totals);
  return {std::move(table), skipped};
}

HYPERPLANE_COMPILED void TableReader::refuse_quote(Index line) const {
  detail::fail(layout_->file, " line ", line, " opens a quote that is not closed at the end of a field; ",
               "close it, or put the field in quotes and double the quotes inside");
}

HYPERPLANE_COMPILED void TableReader::refuse_width(Index line, Index fields) const {
  const Index columns = layout_->width() - layout_->spare_columns;
  detail::fail(
      layout_->file, " line ", line, " has ", detail::count_of(fields, "field"), ", but the table has ",
      detail::count_of(columns, "column"),
      fields > columns ? "; put a field that holds the separator in quotes" : "; complete the line or remove it");
}

HYPERPLANE_COMPILED TableReader::Shape TableReader::read_record(detail::Fields& fields, Table& table,
                                                                Cell* cells) const {
  const Index width = layout_->width();
  // With decimal commas between commas, only quoted fields can hold decimals.
  const Index shortcuts = layout_->numbers.decimal == layout_->separator ? 0 : width;

  Shape shape;
  while (fields.in_record()) {
    const auto store = [next = cells + std::min(shape.fields, width)](Index i, Cell cell) { next[i] = cell; };
    if (const Index numbers = fields.next_numbers(layout_->numbers.decimal, shortcuts - shape.fields, store);
        numbers > 0) {
      shape.extent = shape.fields += numbers;
      if (!fields.in_record()) break;
    }
    const std::string_view field = fields.next();
    if (shape.fields++ < width) cells[shape.fields - 1] = table.parse(field, fields.was_quoted());
    if (!field.empty()) shape.extent = shape.fields;
  }
  return shape;
}

HYPERPLANE_COMPILED bool TableReader::is_comment(std::string_view start, bool fits, const Table& table,
                                                 std::span<const Cell> cells) const {
  if (!fits) {
    return detail::is_fence(start) || (start.starts_with('#') && (start.size() == 1 || !detail::is_digit(start[1])));
  }
  return detail::opens_like_comment(start) &&
         (layout_->separator == ' ' || detail::has_words_for_numbers(table, cells, uses_));
}

}  // namespace hyperplane

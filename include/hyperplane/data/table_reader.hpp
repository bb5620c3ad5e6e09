// Reading a table, whole or chunk by chunk.
#pragma once

#include <memory>
#include <optional>

#include <hyperplane/data/detail/layout/layout_detection.hpp>
#include <hyperplane/data/detail/layout/other_lines.hpp>

namespace hyperplane {

/// Reads CSV and its kin in memory that does not grow with the file.
class TableReader {
 public:
  explicit TableReader(TextFile file, const TableFormat& format = {}, const TableHints& hints = {}, Share share = {})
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

  const TableLayout& layout() const { return *layout_; }

  /// The next few rows, or nothing at the end.
  std::optional<Table> next() {
    detail::Chunk chunk;
    if (!file_.read(chunk, Cut{layout_->separator})) return std::nullopt;
    auto [table, skipped] = parse(chunk);
    skipped_ += skipped;
    return std::move(table);
  }

  /// Calls `merge(work(rows))` for the rest of the file: `work` on several threads at once, and `merge` for one chunk
  /// at a time, in the file's order.
  template <class Work, class Merge>
  void for_each_chunk(const Work& work, const Merge& merge, int threads = 0) {
    const auto parse_and_work = [&](const detail::Chunk& chunk) {
      auto [table, skipped] = parse(chunk);
      return std::tuple(work(std::move(table)), skipped, chunk.fraction);
    };
    file_.for_each_chunk(threads, Cut{layout_->separator}, parse_and_work, [&](auto& result) {
      skipped_ += std::get<1>(result);
      fraction_ = std::get<2>(result);
      merge(std::get<0>(result));
    });
  }

  /// Calls `visit(rows)` for one chunk at a time, in the file's order, while other threads parse ahead.
  template <class Visit>
  void for_each_chunk(const Visit& visit, int threads = 0) {
    for_each_chunk([](Table rows) { return rows; }, visit, threads);
  }

  /// The rest of the file.
  Table read_all(int threads = 0) {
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

  /// Within `for_each_chunk`: how many items to make room for, if the chunks so far need this many.
  Index room_for(Index needed) const { return detail::room_for(needed, fraction_); }

  /// What was assumed and, so far, left out, as sentences for the user.
  Names notes() const {
    Names notes = notes_;
    if (skipped_.comments > 0) notes.push_back("skipped " + detail::count_of(skipped_.comments, "comment line"));
    if (skipped_.empty_rows > 0) {
      notes.push_back("skipped " + detail::count_of(skipped_.empty_rows, "empty row") + " at the end");
    }
    if (skipped_.totals > 0) notes.emplace_back("skipped the row of totals at the end");
    return notes;
  }

 private:
  struct Skipped {
    Index comments = 0;
    Index empty_rows = 0;
    Index totals = 0;

    void operator+=(const Skipped& other) {
      comments += other.comments;
      empty_rows += other.empty_rows;
      totals += other.totals;
    }
  };

  struct Cut {
    char separator;

    /// Empty rows are left to the next chunk, which will show whether they are the file's last.
    std::size_t operator()(std::string_view lines) const {
      const std::string_view records = lines.substr(0, detail::whole_records(lines, separator));
      const std::size_t content = records.find_last_not_of(std::string{separator, ' ', '\t', '\r', '\n'});
      if (content == std::string_view::npos) return records.size();
      return std::min(records.size(), records.find_first_not_of("\r\n", records.find_first_of("\r\n", content)));
    }
  };

  /// What a record turned out to hold.
  struct Shape {
    Index fields = 0;
    Index extent = 0;  // up to the last field that is not empty
  };

  std::pair<Table, Skipped> parse(const detail::Chunk& chunk) const {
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

  [[noreturn]] void refuse_quote(Index line) const {
    detail::fail(layout_->file, " line ", line, " opens a quote that is not closed at the end of a field; ",
                 "close it, or put the field in quotes and double the quotes inside");
  }

  [[noreturn]] void refuse_width(Index line, Index fields) const {
    const Index columns = layout_->width() - layout_->spare_columns;
    detail::fail(
        layout_->file, " line ", line, " has ", detail::count_of(fields, "field"), ", but the table has ",
        detail::count_of(columns, "column"),
        fields > columns ? "; put a field that holds the separator in quotes" : "; complete the line or remove it");
  }

  Shape read_record(detail::Fields& fields, Table& table, Cell* cells) const {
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

  bool is_comment(std::string_view start, bool fits, const Table& table, std::span<const Cell> cells) const {
    if (!fits) {
      return detail::is_fence(start) || (start.starts_with('#') && (start.size() == 1 || !detail::is_digit(start[1])));
    }
    return detail::opens_like_comment(start) &&
           (layout_->separator == ' ' || detail::has_words_for_numbers(table, cells, uses_));
  }

  TextFile file_;
  std::shared_ptr<const TableLayout> layout_;
  std::vector<ColumnUse> uses_;
  bool is_shared_ = false;
  Names notes_;
  Skipped skipped_;
  double fraction_ = 0;
};

/// All of a table's cells, as `train` and `Pipeline::predict` take them.
inline Table read_table(TextFile file, const TableFormat& format = {}, const TableHints& hints = {}) {
  return TableReader(std::move(file), format, hints).read_all();
}

}  // namespace hyperplane

// Reading a table, whole or chunk by chunk.
#pragma once

#include <memory>
#include <optional>

#include <hyperplane/core/detail/compiled.hpp>
#include <hyperplane/data/table.hpp>
#include <hyperplane/data/table_format.hpp>

namespace hyperplane {

/// Reads CSV and its kin in memory that does not grow with the file.
class TableReader {
 public:
  HYPERPLANE_COMPILED explicit TableReader(TextFile file, const TableFormat& format = {}, const TableHints& hints = {},
                                           Share share = {});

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
    for_each_chunk_with_text([&](Table rows, const detail::Chunk& /*text*/) { return work(std::move(rows)); }, merge,
                             threads);
  }

  /// The same with `work(rows, text)`, for the text that the rows were read from.
  template <class Work, class Merge>
  void for_each_chunk_with_text(const Work& work, const Merge& merge, int threads = 0) {
    const auto parse_and_work = [&](const detail::Chunk& chunk) {
      auto [table, skipped] = parse(chunk);
      return std::tuple(work(std::move(table), chunk), skipped, chunk.fraction);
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
  HYPERPLANE_COMPILED Table read_all(int threads = 0);

  /// Within `for_each_chunk`: how many items to make room for, if the chunks so far need this many.
  Index room_for(Index needed) const { return detail::room_for(needed, fraction_); }

  /// What was assumed and, so far, left out, as sentences for the user.
  HYPERPLANE_COMPILED Names notes() const;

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

  HYPERPLANE_COMPILED std::pair<Table, Skipped> parse(const detail::Chunk& chunk) const;

  [[noreturn]] HYPERPLANE_COMPILED void refuse_quote(Index line) const;

  [[noreturn]] HYPERPLANE_COMPILED void refuse_width(Index line, Index fields) const;

  HYPERPLANE_COMPILED Shape read_record(detail::Fields& fields, Table& table, Cell* cells) const;

  HYPERPLANE_COMPILED bool is_comment(std::string_view start, bool fits, const Table& table,
                                      std::span<const Cell> cells) const;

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

#ifndef HYPERPLANE_SEPARATE_COMPILATION
#include <hyperplane/data/detail/table_reader_impl.hpp>
#endif

// Raw rows: cells that are numbers, words or missing, under named columns.
#pragma once

#include <array>
#include <bit>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <hyperplane/core/detail/finite.hpp>
#include <hyperplane/data/cell.hpp>
#include <hyperplane/data/date_order.hpp>
#include <hyperplane/data/detail/huge_pages.hpp>
#include <hyperplane/data/detail/text/dictionary.hpp>
#include <hyperplane/data/detail/text/fields.hpp>
#include <hyperplane/data/detail/text/normal_form.hpp>

namespace hyperplane {

/// A table's columns, and how its file is written.
struct TableLayout {
  std::string file = "the table";  ///< For messages.
  Names columns{};                 ///< Distinct. One without a name is called "column 1", "column 2" ...
  bool has_header = true;
  Index spare_columns = 0;  ///< The last columns of a file with no header, if they seem to be empty.
  char separator = ',';
  detail::NumberStyle numbers{};
  Names missing{};                            ///< The caller's own marks for a missing value.
  DateOrder date_order = DateOrder::unknown;  ///< As the caller gave it.

  Index width() const { return std::ssize(columns); }
  const std::string& name(Index column) const { return columns[detail::to_size(column)]; }
  static std::string name_by_position(Index column) { return "column " + std::to_string(column + 1); }
};

namespace detail {

/// A caller's own marks for a missing value. A number among them stands for all of its spellings.
class OwnMarks {
 public:
  explicit OwnMarks(const Names& marks) {
    for (const std::string& mark : marks) {
      words_.emplace_back(trimmed(mark));
      if (const auto number = any_number(words_.back())) numbers_.push_back(*number);
    }
  }

  bool empty() const { return words_.empty(); }
  const std::vector<double>& numbers() const { return numbers_; }
  bool has(double number) const { return std::find(numbers_.begin(), numbers_.end(), number) != numbers_.end(); }
  bool has(std::string_view word) const { return std::find(words_.begin(), words_.end(), word) != words_.end(); }

 private:
  Names words_;
  std::vector<double> numbers_;
};

}  // namespace detail

/// All rows of a file, or one chunk of them. A number that is not written plainly, such as 007 or $5, is held as a
/// word that also has a value, so that it can serve as a level or as a number.
class Table {
 public:
  explicit Table(std::shared_ptr<const TableLayout> layout)
      : layout_(std::move(layout)), own_marks_(layout_->missing) {}
  explicit Table(Names columns)
      : Table(std::make_shared<const TableLayout>(TableLayout{.columns = std::move(columns)})) {}

  const TableLayout& layout() const { return *layout_; }
  Index rows() const { return rows_; }
  Index width() const { return layout_->width(); }
  const Cell* row(Index row) const { return cells_.data() + row * width(); }
  Cell cell(Index row, Index column) const { return this->row(row)[column]; }

  std::optional<double> number(Cell cell) const {
    if (cell.is_plain_number()) return cell.plain_number();
    return cell.is_missing() ? std::nullopt : meaning(cell).number;
  }

  /// Whether a column of numbers or dates would lack a value here. That goes for `None` and `-` too.
  bool lacks_number(Cell cell) const { return cell.is_missing() || (cell.is_word() && meaning(cell).no_number); }

  bool is_among(const detail::OwnMarks& marks, Cell cell) const {
    if (const auto value = number(cell)) return marks.has(*value);
    return marks.has(cell.is_missing() ? cell.missing_mark() : words_[cell.word()]);
  }

  std::string_view word(Cell cell) const { return words_[cell.word()]; }

  /// The cell as it was written, without quotes or padding.
  std::string spelling(Cell cell) const {
    if (cell.is_plain_number()) return cell.plain_spelling(layout_->numbers.decimal);
    return std::string(cell.is_missing() ? cell.missing_mark() : words_[cell.word()]);
  }

  /// A word as written, a number in its shortest form, or nothing for a missing value.
  std::string text(Cell cell) const {
    if (cell.is_plain_number()) return detail::number_text(cell.plain_number());
    return cell.is_missing() ? std::string() : std::string(words_[cell.word()]);
  }

  /// The file's line on which a row starts.
  Index line(Index row) const {
    const auto after = std::partition_point(jumps_.begin(), jumps_.end(), [&](Jump jump) { return jump.row <= row; });
    return after == jumps_.begin() ? row + 1 : after[-1].line + row - after[-1].row;
  }

  /// Where a cell stands, for messages.
  std::string place(Index row, Index column) const {
    const std::string& name = layout_->name(column);
    return detail::concat(layout_->file, " line ", line(row), ", column ", column + 1,
                          name == TableLayout::name_by_position(column) ? "" : " (" + detail::in_quotes(name) + ")");
  }

  /// That, and what the cell says.
  std::string quote(Index row, Index column) const {
    return place(row, column) + ": " + detail::in_quotes(spelling(cell(row, column)));
  }

  /// The cell that a field stands for. Quotes make a word of `NA`, which is how R tells Namibia from no country.
  Cell parse(std::string_view field, bool quoted = false) {
    const char* const end = field.data() + field.size();
    if (Cell cell; !field.empty() && Cell::scan(field.data(), end, layout_->numbers.decimal, cell) == end) return cell;
    const auto missing = Cell::missing(field);
    return missing && !(quoted && field == "NA") ? *missing : word_cell(field);
  }

  /// Adds one cell for each column, as `parse` gave them.
  void add_row(std::span<const Cell> cells, Index line) {
    if (std::ssize(cells) != width()) detail::fail("the row has ", cells.size(), " fields for ", width(), " columns");
    cells_.insert(cells_.end(), cells.data(), cells.data() + cells.size());
    if (!own_marks_.empty()) {
      std::replace_if(
          cells_.end() - width(), cells_.end(), [&](Cell cell) { return is_among(own_marks_, cell); }, Cell());
    }
    note_line(rows_++, line);
  }

  /// Adds a row as a file would spell it.
  void add_row(const Names& fields) {
    std::vector<Cell> cells;
    cells.reserve(fields.size());
    for (const std::string& field : fields) cells.push_back(parse(detail::trimmed(field)));
    add_row(cells, rows_ + 1);
  }

  void remove_last_rows(Index count) {
    rows_ -= count;
    cells_.erase(cells_.begin() + rows_ * width(), cells_.end());
    while (!jumps_.empty() && jumps_.back().row >= rows_) jumps_.pop_back();
  }

  Index capacity() const { return static_cast<Index>(cells_.capacity()) / width(); }
  void reserve(Index rows) {
    cells_.reserve(detail::to_size(rows * width()));
    detail::prefer_huge_pages(cells_.data(), rows * width());
  }

  /// Adds the rows of a table with the same columns.
  void append(const Table& other) {
    std::vector<Cell> own_words;
    own_words.reserve(other.meanings_.size());
    for (int word = 0; word < other.words_.size(); ++word) own_words.push_back(word_cell(other.words_[word]));
    const auto added = cells_.insert(cells_.end(), other.row(0), other.row(other.rows_));
    for (auto cell = added; cell != cells_.end(); ++cell) {
      if (cell->is_word()) *cell = own_words[detail::to_size(cell->word())];
    }
    if (other.rows_ > 0) note_line(rows_, other.line(0));
    for (const Jump jump : other.jumps_) note_line(rows_ + jump.row, jump.line);
    rows_ += other.rows_;
  }

  Names notes;  ///< What the reader assumed or left out, as sentences for the user.

 private:
  /// A row that does not stand on the line after the row before it.
  struct Jump {
    Index row;
    Index line;
  };

  struct Meaning {
    std::optional<double> number;
    bool no_number = false;
  };

  const Meaning& meaning(Cell word) const { return meanings_[detail::to_size(word.word())]; }

  Cell word_cell(std::string_view text) {
    const int word = words_.add(text);
    if (word == std::ssize(meanings_)) {
      auto number = detail::plain_number(text, layout_->numbers.decimal);
      if (!number) number = layout_->numbers.read(text);
      const bool full_width = text.starts_with("\xef\xbc") && text.size() <= 64;
      if (full_width) number = layout_->numbers.read(detail::normalized(text, detail::LetterCase::kept));
      meanings_.push_back({number, !number && detail::means_no_number(text)});
    }
    return Cell::word(word);
  }

  void note_line(Index row, Index line) {
    const Jump last = jumps_.empty() ? Jump{0, 1} : jumps_.back();
    if (line - row != last.line - last.row) jumps_.push_back({row, line});
  }

  std::shared_ptr<const TableLayout> layout_;
  detail::OwnMarks own_marks_;
  Index rows_ = 0;
  std::vector<Cell> cells_;
  detail::Dictionary words_;
  std::vector<Meaning> meanings_;
  std::vector<Jump> jumps_;
};

namespace detail {

/// Remembers what one table's cells were found to be, so that a repeated cell is not spelled out and looked up again.
template <class Found>
class CellMemo {
 public:
  template <class Find>
  Found recall(Index column, Cell cell, const Find& find) {
    const std::uint64_t key = cell.bits() ^ (cell.bits() >> 32) ^ static_cast<std::uint64_t>(column) << 24;
    Slot& slot = slots_[static_cast<std::size_t>(key * 0x9e3779b97f4a7c15 >> 54)];
    if (slot.bits != cell.bits() || slot.column != column) slot = {cell.bits(), column, find()};
    return slot.found;
  }

 private:
  struct Slot {
    std::uint64_t bits = 0;
    Index column = -1;
    Found found{};
  };

  std::array<Slot, 1024> slots_{};
};

}  // namespace detail
}  // namespace hyperplane

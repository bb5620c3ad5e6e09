// The LIBSVM format, `label index:value index:value ...`, read chunk by chunk. Several labels are written `1,5,9`.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>

#include <hyperplane/data/detail/sparse_rows.hpp>
#include <hyperplane/data/detail/used_indices.hpp>
#include <hyperplane/data/table.hpp>

namespace hyperplane {

/// How a LIBSVM file's indices map to features.
struct Indexing {
  Index features = 0;
  int base = 1;  ///< The index that the file counts from.
  /// If not null, only these indices are features. Else all are, from the base on.
  std::shared_ptr<const detail::UsedIndices> used{};

  static Indexing only(std::vector<int> indices, int base) {
    const Index count = std::ssize(indices);
    return {count, base, std::make_shared<const detail::UsedIndices>(std::move(indices))};
  }

  Index index_of(Index feature) const { return used ? used->list()[detail::to_size(feature)] : feature + base; }

  /// Negative for an index that is no feature.
  int feature_of(int index) const { return used ? used->find(index) : index - base < features ? index - base : -1; }

  /// How many indices there are from the base to the last feature's.
  Index span() const { return used ? used->list().back() + 1 - base : features; }
};

/// Some rows of a LIBSVM file.
struct LibsvmChunk {
  Table labels;             ///< One column, missing where a line has no label.
  detail::SparseRows rows;  ///< With the indices as written.
  int least_index = std::numeric_limits<int>::max();
  int greatest_index = 0;
  Index first_list_line = 0;  ///< Of those that have several labels, if any does.

  /// The first line whose label is a mark for a missing value or, unless `but_empty`, is empty. 0 if there is none.
  Index first_line_without_label(bool but_empty = false) const {
    for (Index row = 0; row < labels.rows(); ++row) {
      const Cell cell = labels.cell(row, 0);
      if (cell.is_missing() && !(but_empty && cell.missing_mark().empty())) return labels.line(row);
    }
    return 0;
  }

  /// Requires one label for each row. `remedy` says what to do if a row has several.
  void require_labels(const char* remedy = "read it with load_multi_label_libsvm") const {
    const std::string& file = labels.layout().file;
    if (first_list_line > 0) {
      detail::fail(file, " line ", first_list_line, " lists several labels, but here a row can have only one class; ",
                   remedy);
    }
    if (const Index line = first_line_without_label()) detail::fail(file, " line ", line, " has no label");
  }

  /// Widens `indexing` to cover these rows. It counts from 0 once index 0 has been seen.
  void extend(Indexing& indexing) const {
    const Index end = std::max<Index>(indexing.features + indexing.base, greatest_index + 1);
    indexing.base = std::min(indexing.base, least_index);
    indexing.features = end - indexing.base;
  }

  /// Removes the values whose indices are not among the features, and returns how many they were. The others'
  /// indices are closed up.
  Index confine_to(const Indexing& indexing) {
    if (!indexing.used && least_index >= indexing.base && greatest_index < indexing.features + indexing.base) return 0;
    detail::SparseRows known;
    std::size_t entry = 0;
    for (const int end : rows.ends) {
      for (; entry < detail::to_size(end); ++entry) {
        const int feature = indexing.feature_of(rows.columns[entry]);
        if (feature >= 0) known.add(feature + indexing.base, rows.values[entry]);
      }
      known.end_row();
    }
    std::swap(rows, known);
    return known.entries() - rows.entries();
  }

  /// Makes `x` these rows, once they are confined to the indexing.
  template <Real Scalar>
  void copy_to(SparseMatrix<Scalar>& x, const Indexing& indexing) const {
    detail::assemble({&rows, 1}, indexing.features, indexing.base, x);
  }
};

namespace detail {

inline std::string unseen_indices_warning(Index count, const Indexing& indexing) {
  return concat("ignored ", count_of(count, "value"), " at unseen indices; the training data's indices run from ",
                indexing.index_of(0), " to ", indexing.index_of(indexing.features - 1),
                indexing.used ? ", with gaps" : "");
}

class LibsvmParser {
 public:
  LibsvmParser(const Chunk& chunk, const std::shared_ptr<const TableLayout>& layout)
      : at_(chunk.text.data()), end_(at_ + chunk.text.size()), line_(chunk.first_line), parsed_{Table(layout), {}} {
    parsed_.rows.columns.reserve(chunk.text.size() / 8);
    parsed_.rows.values.reserve(chunk.text.size() / 8);
  }

  LibsvmChunk parse() && {
    for (; at_ != end_; ++line_) {
      if (at_token() && !(line_ == 1 && at_sizes())) parse_row();
      at_ = std::find_if(at_, end_, is_line_end);
      if (at_ != end_) at_ += std::string_view(at_, to_size(end_ - at_)).starts_with("\r\n") ? 2 : 1;
    }
    return std::move(parsed_);
  }

 private:
  bool ends_token(const char* at) const {
    return at == end_ || *at == ' ' || *at == '\t' || is_line_end(*at) || *at == '#';
  }

  /// Moves to the line's next token, if it has one before its comment.
  bool at_token() {
    while (at_ != end_ && (*at_ == ' ' || *at_ == '\t')) ++at_;
    return !ends_token(at_);
  }

  std::string_view token() const {
    const char* after = at_;
    while (!ends_token(after)) ++after;
    return {at_, to_size(after - at_)};
  }

  /// Multi-label files often open with three counts: of their rows, features and labels.
  bool at_sizes() {
    const char* const start = at_;
    int counts = 0;
    for (; at_token() && token().find_first_not_of("0123456789") == std::string_view::npos; ++counts) {
      at_ += token().size();
    }
    const bool nothing_else = !at_token();
    at_ = start;
    return counts == 3 && nothing_else;
  }

  void parse_row() {
    Cell label;
    if (const std::string_view first = token(); first.find(':') == std::string_view::npos) {
      if (parsed_.first_list_line == 0 && first.find(',') != std::string_view::npos) parsed_.first_list_line = line_;
      label = parsed_.labels.parse(first);
      at_ += first.size();
    }
    parsed_.labels.add_row({&label, 1}, line_);
    SparseRows& rows = parsed_.rows;
    const std::size_t first_entry = rows.columns.size();
    bool ascending = true;
    for (int previous = -1; at_token();) {
      if (*at_ == 'q' && token().starts_with("qid:")) {
        at_ += token().size();
        continue;
      }
      parse_entry();
      ascending = ascending && rows.columns.back() > previous;
      previous = rows.columns.back();
    }
    if (!ascending) sort_from(first_entry);
    if (rows.columns.size() > first_entry) {
      parsed_.least_index = std::min(parsed_.least_index, rows.columns[first_entry]);
      parsed_.greatest_index = std::max(parsed_.greatest_index, rows.columns.back());
    }
    rows.end_row();
  }

  void parse_entry() {
    const char* colon = at_;
    Index index = 0;
    for (; colon != end_ && is_digit(*colon) && index <= limits::features; ++colon) index = 10 * index + (*colon - '0');
    if (index > limits::features) refuse(concat("has an index above the limit of ", limits::features));
    double value = 0;
    const char* after =
        colon != at_ && colon != end_ && *colon == ':' ? scan_number(colon + 1, end_, '.', value) : nullptr;
    if (!after || !ends_token(after)) refuse("is not index:value, with a whole index and a finite number");
    parsed_.rows.add(index, value);
    at_ = after;
  }

  void sort_from(std::size_t first) {
    SparseRows& rows = parsed_.rows;
    std::vector<std::pair<int, double>> entries;
    for (std::size_t i = first; i < rows.columns.size(); ++i) entries.emplace_back(rows.columns[i], rows.values[i]);
    std::sort(entries.begin(), entries.end());
    for (std::size_t i = 0; i < entries.size(); ++i) {
      if (i > 0 && entries[i].first == entries[i - 1].first) {
        fail(place(), " has the index ", entries[i].first, " twice");
      }
      std::tie(rows.columns[first + i], rows.values[first + i]) = entries[i];
    }
  }

  std::string place() const { return concat(parsed_.labels.layout().file, " line ", line_); }
  [[noreturn]] void refuse(const std::string& fault) const { fail(place(), ": ", in_quotes(token()), ' ', fault); }

  const char* at_;
  const char* end_;
  Index line_;
  LibsvmChunk parsed_;
};

/// Whether a file's first lines are mostly `label index:value ...`, and not a table's rows.
/// If they could be either, as bare labels could, the answer is `expected`.
inline bool is_libsvm(const TextFile& file, bool expected = false) {
  const auto is_entry = [](std::string_view word) {
    const std::size_t colon = word.find(':');
    return colon != std::string_view::npos && plain_number(word.substr(colon + 1)) &&
           (word.starts_with("qid:") || plain_number(word.substr(0, colon)));
  };
  Index with_entries = 0;
  Index table_like = 0;
  for (Fields words(file.head(), ' '); with_entries + table_like < 20 && words.next_record(); words.skip_record()) {
    if (words.at_hash()) continue;
    const std::string_view label = words.next();
    Index entries = is_entry(label);
    Index others = label.find_first_of(",;|") != std::string_view::npos;
    for (std::string_view word; words.in_record() && !(word = words.next()).starts_with('#');) {
      ++(is_entry(word) ? entries : others);
    }
    // Before entries, as no table has them, whole numbers between commas are a row's labels.
    if (entries > 0 && label.find(',') != std::string_view::npos &&
        label.find_first_not_of("0123456789,") == std::string_view::npos) {
      --others;
    }
    if (entries + others > 0) ++(entries > others ? with_entries : table_like);
  }
  return with_entries > table_like || (expected && table_like == 0 && !trimmed(file.head()).empty());
}

}  // namespace detail

/// Reads a LIBSVM file in memory that does not grow with it.
class LibsvmReader {
 public:
  explicit LibsvmReader(TextFile file, Share share = {}) : file_(std::move(file)) {
    file_.restrict_to(share, cut);
    layout_ = std::make_shared<const TableLayout>(TableLayout{.file = file_.name(), .columns = {"label"}});
  }

  /// That of each chunk's `labels`.
  const TableLayout& layout() const { return *layout_; }

  /// The next few rows, or nothing at the end.
  std::optional<LibsvmChunk> next() {
    detail::Chunk chunk;
    return file_.read(chunk, cut) ? std::optional(parse(chunk)) : std::nullopt;
  }

  /// As in `TableReader`.
  template <class Work, class Merge>
  void for_each_chunk(const Work& work, const Merge& merge, int threads = 0) {
    const auto parse_and_work = [&](const detail::Chunk& chunk) {
      return std::pair(work(parse(chunk)), chunk.fraction);
    };
    file_.for_each_chunk(threads, cut, parse_and_work, [&](auto& result) {
      fraction_ = result.second;
      merge(result.first);
    });
  }

  Index room_for(Index needed) const { return detail::room_for(needed, fraction_); }

 private:
  static std::size_t cut(std::string_view lines) { return lines.size(); }

  LibsvmChunk parse(const detail::Chunk& chunk) const {
    TextFile::check_text(chunk.text, chunk.first_line, layout_->file);
    return detail::LibsvmParser(chunk, layout_).parse();
  }

  TextFile file_;
  std::shared_ptr<const TableLayout> layout_;
  double fraction_ = 0;
};

}  // namespace hyperplane

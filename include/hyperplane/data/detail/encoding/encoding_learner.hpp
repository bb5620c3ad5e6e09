// Learning an encoding from training rows, all at once or chunk by chunk.
#pragma once

#include <span>

#include <hyperplane/data/column_options.hpp>
#include <hyperplane/data/detail/encoding/column_roles.hpp>
#include <hyperplane/data/detail/encoding/encoder.hpp>
#include <hyperplane/data/remarks.hpp>

namespace hyperplane::detail {

struct EncodingStyle {
  bool scale = true;
  bool centre = true;  ///< Wrong for a model with no intercept, to which it would give one.
  /// Needed for a fit with no penalty, where a column's indicators would sum to the intercept.
  bool base_levels = false;
};

/// Sees each training row once, in memory that does not grow with their number. Rows with no label are passed over.
class EncodingLearner {
 public:
  /// What has been seen of one column.
  struct Column {
    Role role = Role::undecided;
    bool keep = false;
    ColumnSummary summary{};
    WordCounts terms{};  ///< In how many rows each was seen.
    Index documents = 0;
  };

  /// `label` is the label's position, as `find_label` gives it.
  EncodingLearner(TableLayout layout, Index label, const ColumnOptions& options = {})
      : layout_(std::move(layout)), label_(label), columns_(to_size(layout_.width())) {
    const ColumnFinder find(layout_);
    for (const std::string& name : options.keep) column(find(name)).keep = true;
    for (const std::string& name : options.categorical) assign(find(name), Role::category);
    for (const std::string& name : options.text) assign(find(name), Role::text);
    for (const std::string& name : options.drop) assign(find(name), Role::left_out);
    if (column(label).role == Role::category) column(label) = {.keep = true};
    assign(label, Role::label);
  }

  void add(const Table& table, std::span<const Index> rows, int threads = 0) {
    constexpr Index cache_line = 8;
    const Index groups = ceil_div(table.width(), cache_line);
    const Index parts = std::min(groups, part_count(3 * to_double(std::ssize(rows) * table.width())));
    parallel_for(parts, threads, [&](Index part) {
      const Range range = part_of(table.width(), part, parts);
      CellMemo<int> memo;
      for (const Index row : rows) {
        if (table.cell(row, label_).is_missing()) {
          if (range.begin <= label_ && label_ < range.end) ++column(label_).summary.missing;
          continue;
        }
        for (Index position = range.begin; position < range.end; ++position) {
          Column& seen = column(position);
          if (seen.role == Role::text) {
            add_document(seen, table.text(table.cell(row, position)));
          } else if (seen.role != Role::left_out) {
            seen.summary.add(table, row, position, memo);
          }
        }
      }
    });
  }

  void add(const Table& table, int threads = 0) { add(table, all_rows(table.rows()), threads); }

  /// Open, so that what was learned from other shares of a file can be sent here and merged in.
  std::vector<Column>& columns() { return columns_; }

  void merge(const std::vector<Column>& others) {
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      columns_[i].summary.merge(others[i].summary);
      columns_[i].terms.merge(others[i].terms);
      columns_[i].documents += others[i].documents;
    }
  }

  /// The sorted classes. A label that does not look like classes is an error.
  Names class_names() const {
    const Column& label = columns_[to_size(label_)];
    return class_names_of(layout_, label_, label.summary, label.keep);
  }

  /// Decides what the columns are for, where the options did not, and gives their encoding.
  Encoding finish(const EncodingStyle& style, Remarks& remarks) {
    Encoding encoding{.file_columns = {layout_.columns.begin(), layout_.columns.end()},
                      .label = layout_.name(label_),
                      .has_header = layout_.has_header,
                      .decimal = layout_.numbers.certain ? layout_.numbers.decimal : '.'};
    Names left_out;
    for (Index position = 0; position < layout_.width(); ++position) {
      if (column(position).role == Role::undecided) decide(position, left_out);
      const Column& seen = column(position);
      const std::string& name = layout_.name(position);
      if (seen.role == Role::number) encoding.columns.push_back({name, number_column(name, seen.summary, style)});
      if (seen.role == Role::category) {
        encoding.columns.push_back({name, category_column(name, seen.summary, style, remarks)});
      }
      if (seen.role == Role::text) encoding.columns.push_back({name, text_column(seen)});
    }
    for (Index last = layout_.width() - 1; is_spare(last); --last) encoding.file_columns.pop_back();
    summarise(left_out, encoding.features() > 0, remarks);
    return encoding;
  }

  /// After `finish`: a learner that has seen no rows, but gives each column the same role.
  EncodingLearner with_same_roles() const {
    EncodingLearner fresh(layout_, label_);
    for (Index position = 0; position < layout_.width(); ++position) {
      fresh.assign(position, columns_[to_size(position)].role);
    }
    return fresh;
  }

 private:
  static constexpr Index most_terms = 1 << 20;

  Column& column(Index position) { return columns_[to_size(position)]; }

  bool is_spare(Index position) {
    return position >= layout_.width() - layout_.spare_columns && column(position).role == Role::left_out;
  }

  void assign(Index position, Role role) {
    Column& given = column(position);
    if ((given.role != Role::undecided && given.role != role) || (given.keep && role == Role::left_out)) {
      fail("the column ", in_quotes(layout_.name(position)),
           role == Role::label ? " is the label, so it cannot be dropped or read as text"
                               : " is given two roles; choose one");
    }
    given.role = role;
    given.summary.level_limit = role == Role::label ? limits::classes : role == Role::category ? limits::levels : 0;
    given.summary.has_all_levels = role != Role::number;
  }

  void decide(Index position, Names& left_out) {
    Column& seen = column(position);
    const Verdict verdict = judge_column(layout_, position, seen.summary, seen.keep);
    seen.role = verdict.role;
    if (seen.role != Role::left_out || (is_spare(position) && seen.summary.filled() == 0)) return;
    const std::string name = in_quotes(layout_.name(position));
    left_out.push_back(concat("left out ", name, ": ", verdict.reason,
                              verdict.suits_text           ? " (--text " + name + " would use its words)"
                              : seen.summary.filled() == 0 ? ""
                              : seen.summary.words > 0     ? " (--categorical or --text would use it)"
                                                           : " (--keep would use it)"));
  }

  void summarise(Names left_out, bool has_features, Remarks& remarks) const {
    constexpr Index most_named = 12;
    if (const Index unnamed = std::ssize(left_out) - most_named; unnamed > 1) {
      left_out.resize(most_named);
      left_out.push_back(concat("left out ", unnamed, " more columns for such reasons"));
    }
    append(remarks.notes, left_out);
    if (has_features) return;
    std::string reasons;
    for (const std::string& reason : left_out) reasons += "; " + reason;
    fail(layout_.file, " has no features beside its label", reasons);
  }

  static void add_document(Column& seen, const std::string& text) {
    std::vector<int> terms;
    for_each_term(text, [&](std::string_view term) { terms.push_back(seen.terms.add(term, 0)); });
    std::sort(terms.begin(), terms.end());
    std::for_each(terms.begin(), std::unique(terms.begin(), terms.end()), [&](int term) { seen.terms.count(term); });
    ++seen.documents;
    if (seen.terms.size() > 2 * most_terms) seen.terms = seen.terms.commonest(most_terms);
  }

  NumberColumn number_column(const std::string& name, const ColumnSummary& seen, const EncodingStyle& style) const {
    const auto& numbers = seen.numbers;
    // The filled cells count too: they lie on the mean.
    const double spread = std::sqrt(numbers.squares / to_double(std::max<Index>(numbers.count + seen.missing, 1)));
    if (!is_finite(spread)) fail(layout_.file, ": the numbers in ", in_quotes(name), " are too large; rescale them");
    return {.offset = style.centre ? numbers.mean : 0,
            .scale = style.scale && spread > 0 ? spread : 1,
            .fill = numbers.mean,
            .flags_missing = seen.missing > 0};
  }

  CategoryColumn category_column(const std::string& name, const ColumnSummary& seen, const EncodingStyle& style,
                                 Remarks& remarks) const {
    Names levels = sorted_levels(seen.levels.words, layout_.numbers);
    note_lookalikes({levels, level_key}, in_quotes(name), remarks.warnings);
    if (seen.missing > 0) levels.emplace_back();
    return {std::move(levels), style.base_levels};
  }

  /// A pair of words that only one row has cannot help with another, and such pairs are most of all terms.
  static TextColumn text_column(const Column& seen) {
    const WordCounts common = seen.terms.commonest(most_terms);
    const auto rows_with = [&](std::string_view term) { return common.counts[to_size(common.words.find(term))]; };
    TextColumn text{.terms = common.words.words()};
    std::erase_if(text.terms, [&](const std::string& term) { return is_pair(term) && rows_with(term) < 2; });
    std::sort(text.terms.begin(), text.terms.end());
    for (const std::string& term : text.terms) {
      text.weights.push_back(1 + std::log(to_double(1 + seen.documents) / to_double(1 + rows_with(term))));
    }
    return text;
  }

  TableLayout layout_;
  Index label_;
  std::vector<Column> columns_;
};

/// The label's position. Only if neither the options nor the layout settle it, `for_each_chunk(visit)` is asked to pass
/// the table's rows to `visit`.
template <class ForEachChunk, class Pool = std::identity>
Index find_label(const TableLayout& layout, const ColumnOptions& options, const ForEachChunk& for_each_chunk,
                 const Pool& pool = {}) {
  Names ruled_out = options.drop;
  append(ruled_out, options.text);
  return find_label(layout, options.label, ruled_out, for_each_chunk, pool);
}

}  // namespace hyperplane::detail

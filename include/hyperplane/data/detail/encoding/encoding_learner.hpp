// Learning an encoding from training rows, all at once or chunk by chunk.
#pragma once

#include <span>
#include <utility>

#include <hyperplane/data/column_options.hpp>
#include <hyperplane/data/detail/encoding/column_learner.hpp>
#include <hyperplane/data/detail/encoding/encoder.hpp>
#include <hyperplane/data/remarks.hpp>

namespace hyperplane::detail {

/// Sees each training row once, in memory that does not grow with their number. Rows with no label, or of
/// weight 0, are passed over.
class EncodingLearner {
 public:
  /// What has been seen of one column.
  struct Column {
    ColumnKind kind = ColumnKind::undecided;
    bool keep = false;
    ColumnSummary summary{};
    std::vector<TermCounts> terms{};  ///< One, for a column of text.

    template <class Archive>
    void transfer(Archive& archive) {
      archive(summary, terms);
    }
  };

  /// `label` is the label's position, as `find_label` gives it.
  EncodingLearner(TableLayout layout, Index label, const ColumnOptions& options = {})
      : layout_(std::move(layout)),
        label_(label),
        label_separator_(options.multi_label),
        weight_(layout_, options.weight, label),
        columns_(to_size(layout_.width())) {
    for (Index position = 0; position < layout_.width(); ++position) {
      column(position).summary.date_order = layout_.date_order;
      column(position).summary.wants_levels = may_be_id(layout_, position);
    }
    const ColumnFinder find(layout_);
    for (const std::string& name : options.keep) column(find(name)).keep = true;
    for (const std::string& name : options.categorical) assign(find(name), ColumnKind::category);
    for (const std::string& name : options.text) assign(find(name), ColumnKind::text);
    for (const std::string& name : options.drop) assign(find(name), ColumnKind::left_out);
    if (weight_.position()) assign(*weight_.position(), ColumnKind::left_out);
    if (column(label).kind == ColumnKind::category) column(label) = {.keep = true};
    column(label).summary.missing_rule.lists_labels = !label_separator_.empty();
    assign(label, ColumnKind::label);
  }

  LabelColumn label() const { return {label_, column(label_).summary.missing_rule}; }
  const WeightColumn& weight() const { return weight_; }
  const ColumnSummary& label_summary() const { return column(label_).summary; }

  void add(const Table& table, std::span<const Index> rows, int threads = 0) {
    constexpr Index cache_line = 8;
    const Index groups = ceil_div(table.width(), cache_line);
    // Long runs of a row suit the memory, as long as their columns' summaries stay in cache. Columns are independent.
    const Index enough = std::max<Index>(2 * Index{thread_count(threads)}, table.width() / 256);
    const Index parts = std::min({groups, enough, part_count(3 * to_double(std::ssize(rows) * table.width()))});
    const LabelColumn label = this->label();
    parallel_for(parts, threads, [&](Index part) {
      const Range range = part_of(table.width(), part, parts);
      CellMemo<int> memo;
      for (const Index row : rows) {
        const bool labelled = label.is_given(table, row);
        const double weight = labelled ? weight_.of(table, row) : 0;
        if (labelled && weight == 0) continue;
        for (Index position = range.begin; position < range.end; ++position) {
          Column& seen = column(position);
          if (seen.kind == ColumnKind::left_out || (!labelled && position != label_)) continue;
          if (seen.kind == ColumnKind::text) {
            const Cell cell = table.cell(row, position);
            seen.terms[0].add(cell.is_missing() ? "" : table.spelling(cell), weight);
          } else {
            seen.summary.add(table, row, position, memo, weight);
          }
        }
      }
    });
  }

  void add(const Table& table, int threads = 0) { add(table, all_rows(table.rows()), threads); }

  /// Gives up what it has seen, to be merged with what other shares of the file have taught.
  std::vector<Column> take_columns() {
    std::vector<Column> seen = std::exchange(columns_, {});
    columns_.reserve(seen.size());
    for (const Column& old : seen) {
      columns_.push_back({old.kind, old.keep, old.summary.blank(), std::vector<TermCounts>(old.terms.size())});
    }
    return seen;
  }

  /// `later` has seen the rows after these.
  void merge(const std::vector<Column>& later) {
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      columns_[i].summary.merge(later[i].summary);
      if (columns_[i].kind == ColumnKind::text) columns_[i].terms[0].merge(later[i].terms[0]);
    }
  }

  /// Some things show only after all rows: that `NA` is a class, or that what began as amounts are codes. If so, this
  /// forgets all else and returns true: it must see the rows again.
  bool starts_again() {
    MissingRule& rule = column(label_).summary.missing_rule;
    const MissingRule right =
        rule.lists_labels ? rule_of_lists(label_summary(), label_separator_) : label_summary().right_missing_rule();
    bool again = rule == MissingRule{.lists_labels = rule.lists_labels} && std::exchange(rule, right) != right;
    for (Column& seen : columns_) {
      if (seen.kind == ColumnKind::undecided && seen.summary.gave_up_early()) {
        again |= !std::exchange(seen.summary.wants_levels, true);
      }
    }
    if (again) take_columns();
    return again;
  }

  /// The sorted classes. A label that does not look like classes is an error.
  Names class_names() const { return class_names_of(layout_, label_, label_summary(), column(label_).keep); }

  /// Decides the columns' kinds, where the options did not, and gives their encoding.
  Encoding finish(const EncodingStyle& style, Remarks& remarks) {
    Encoding encoding{.file_columns = layout_.columns,
                      .label = layout_.name(label_),
                      .has_header = layout_.has_header,
                      .decimal = layout_.numbers.certain ? layout_.numbers.decimal : '.',
                      .missing = layout_.missing,
                      .weight = weight_.position() ? layout_.name(*weight_.position()) : ""};
    if (!label().missing_rule.lists_labels) {
      note_spellings(merged_levels(label_summary().levels, layout_.numbers), "the label", remarks.notes);
    }
    if (label().missing_rule.na_is_value) {
      remarks.notes.emplace_back("read the label NA as a code like the others (`.missing` NA overrules this)");
    }
    Names left_out;
    Remarks own;
    for (Index position = 0; position < layout_.width(); ++position) {
      if (column(position).kind == ColumnKind::undecided) decide(position, left_out, own.notes);
      const Column& seen = column(position);
      const ColumnLearner learn{layout_, position, style, own};
      const auto add = [&](auto how) { encoding.columns.push_back({layout_.name(position), std::move(how)}); };
      if (seen.kind == ColumnKind::number) add(learn.number(seen.summary));
      if (seen.kind == ColumnKind::date) add(learn.date(seen.summary));
      if (seen.kind == ColumnKind::category) add(learn.category(seen.summary));
      if (seen.kind == ColumnKind::text) add(ColumnLearner::text(seen.terms[0]));
      if (seen.kind == ColumnKind::text && encoding.columns.back().features() == 0) {
        left_out.push_back(concat("no word of ", in_quotes(layout_.name(position)), " occurs in two rows"));
      }
    }
    for (Index last = layout_.width() - 1; is_spare(last); --last) encoding.file_columns.pop_back();
    left_out = first_few(std::move(left_out), "left out ", " more columns for such reasons");
    append(remarks.notes, left_out);
    append(remarks.notes, first_few(std::move(own.notes), "there are ", " more such notes on columns"));
    append(remarks.warnings, first_few(std::move(own.warnings), "there are ", " more such warnings on columns"));
    note_missing_numbers(remarks.notes);
    if (encoding.features() > 0) return encoding;
    std::string reasons;
    for (const std::string& reason : left_out) reasons += "; " + reason;
    fail(layout_.file, " has no features beside its label", reasons);
  }

  /// After `finish`: a learner that has seen no rows, but reads each column in the same way.
  EncodingLearner with_same_kinds() const {
    EncodingLearner fresh(layout_, label_);
    fresh.weight_ = weight_;
    fresh.column(label_).summary.missing_rule = label().missing_rule;
    for (Index position = 0; position < layout_.width(); ++position) {
      const Column& seen = column(position);
      fresh.assign(position, seen.kind);
      if (seen.kind == ColumnKind::date) {
        fresh.column(position).summary.date_order = seen.summary.dates().order(layout_.date_order);
      }
    }
    return fresh;
  }

 private:
  Column& column(Index position) { return columns_[to_size(position)]; }
  const Column& column(Index position) const { return columns_[to_size(position)]; }

  bool is_spare(Index position) const {
    return position >= layout_.width() - layout_.spare_columns && column(position).kind == ColumnKind::left_out;
  }

  void assign(Index position, ColumnKind kind) {
    using Kind = ColumnKind;
    Column& given = column(position);
    if ((given.kind != Kind::undecided && given.kind != kind) || (given.keep && kind == Kind::left_out)) {
      fail("the column ", in_quotes(layout_.name(position)),
           kind == Kind::label ? " is the label, so it cannot be dropped or read as text"
                               : " is given two roles; choose one");
    }
    given.kind = kind;
    given.terms.resize(kind == Kind::text);
    given.summary.level_limit = kind == Kind::label      ? most_label_cells(given.summary.missing_rule)
                                : kind == Kind::category ? limits::levels
                                                         : 0;
    given.summary.watches_levels = given.summary.level_limit > 0;
    given.summary.watches_dates = kind == Kind::date;
  }

  void decide(Index position, Names& left_out, Names& notes) {
    Column& seen = column(position);
    const auto [kind, reason, remedy] = judge_column(layout_, position, seen.summary, seen.keep);
    seen.kind = kind;
    if (reason.empty() || (is_spare(position) && seen.summary.filled() == 0)) return;
    const std::string name = in_quotes(layout_.name(position));
    if (kind == ColumnKind::left_out) {
      left_out.push_back(
          concat("left out ", name, ": ", reason, remedy.empty() ? "" : " (" + remedy + " would use it)"));
    } else {
      notes.push_back(concat("read ", name, " as levels: ", reason, " (", remedy, " would read amounts)"));
    }
  }

  static Names first_few(Names sentences, const char* before_count, const char* after_count) {
    constexpr Index most_named = 12;
    if (const Index unnamed = std::ssize(sentences) - most_named; unnamed > 1) {
      sentences.resize(most_named);
      sentences.push_back(concat(before_count, unnamed, after_count));
    }
    return sentences;
  }

  void note_missing_numbers(Names& notes) const {
    Names names;
    Index cells = 0;
    for (Index position = 0; position < layout_.width(); ++position) {
      const Column& seen = column(position);
      const Index missing = seen.summary.missing + seen.summary.marks;
      if ((seen.kind != ColumnKind::number && seen.kind != ColumnKind::date) || missing == 0) continue;
      names.push_back(layout_.name(position));
      cells += missing;
    }
    if (cells > 0) {
      notes.push_back(
          concat("gave the mean and an indicator to ", count_of(cells, "missing cell"), " of ", listed(names)));
    }
  }

  TableLayout layout_;
  Index label_;
  std::string label_separator_;  // empty if each row has one class
  WeightColumn weight_;
  std::vector<Column> columns_;
};

/// The label's position. Only if neither the options nor the layout settle it, `for_each_chunk(visit)` is asked to pass
/// the table's rows to `visit`.
template <class ForEachChunk, class Pool = std::identity>
Index find_label(const TableLayout& layout, const ColumnOptions& options, const ForEachChunk& for_each_chunk,
                 const Pool& pool = {}) {
  if (!options.multi_label.empty()) return find_label_of_lists(layout, options.label);
  Names ruled_out = options.drop;
  append(ruled_out, options.text);
  if (!options.weight.empty()) ruled_out.push_back(options.weight);
  return find_label(layout, options.label, ruled_out, for_each_chunk, pool);
}

}  // namespace hyperplane::detail

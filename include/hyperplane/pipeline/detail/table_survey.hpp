// The first reading of a training table, whether it is held whole or passes in chunks, on one process or on many.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>

#include <hyperplane/pipeline/detail/giveaways.hpp>
#include <hyperplane/pipeline/detail/groups.hpp>
#include <hyperplane/pipeline/detail/penalty_choice.hpp>

namespace hyperplane::detail {

/// What the columns are for is decided once, as if a user had declared it. All that goes into their encoding is
/// learned from the rows of each fit.
class TableSurvey {
 public:
  /// Passes this process's rows to a visitor, in order, and returns the reader's notes.
  using Reading = std::function<Names(const std::function<void(const Table&)>&)>;

  /// A visitor may use `threads`.
  TableSurvey(const TableLayout& layout, Reading read, const TrainingOptions& options, const ProcessGroup& peers,
              int threads)
      : read_(std::move(read)),
        peers_(peers),
        threads_(threads),
        style_(encoding_style(options)),
        label_(find_label(layout, options.columns, read_,
                          [&](std::vector<ColumnSummary> own) { return peers.pooled(std::move(own)); })),
        learner_(layout, label_, options.columns) {
    file.name = layout.file;
    Watchers watchers = look(layout, options);
    while (learner_.starts_again()) watchers = look(layout, options);
    auto& [group_finder, giveaways] = watchers;
    settle_weights(layout, options);
    settle_classes(layout, options);
    file.coding = std::make_shared<const Encoder>(learner_.finish(style_, file.remarks));
    const ColumnFinder find(layout);
    for (const EncodedColumn& column : file.coding->encoding().columns) placement_.columns.push_back(find(column.name));
    groups = group_finder.finish(peers);
    if (groups) file.group_name = layout.name(groups->position());
    giveaways.pool(peers);
    if (!file.is_multi_label()) warn_of_giveaways(giveaways, layout);
  }

  TrainingFile file;
  Index own_rows = 0;  ///< The labelled rows of this process.
  std::optional<GroupColumn> groups;

  const Placement& placement() const { return placement_; }
  const std::vector<Index>& used_columns() const { return placement_.columns; }

  /// Here and below, a row of weight 0 is not among the labelled ones.
  RowNumbers labelled(const Table& table) const {
    return weight().counted(table, labelled_rows(table, learner_.label()));
  }
  const WeightColumn& weight() const { return learner_.weight(); }

  /// The classes of the labelled rows.
  Labels classes_of(const Table& table) const { return file.classes_of(table, learner_.label(), weight()); }

  /// The same where cells list labels.
  LabelSets label_sets_of(const Table& table) const {
    LabelCollector labels(learner_.label().missing_rule);
    labels.add(table, label_, weight());
    Names known = file.class_names;
    Names already_made;
    return labels.sets(known, file.label_separator, file.name, already_made);
  }

  /// The encoding that some rows alone teach. `teaching(table)` says which those are, for each chunk in turn.
  Coding coding_of(const std::function<RowNumbers(const Table&)>& teaching) const {
    EncodingLearner own = learner_.with_same_kinds();
    read_([&](const Table& table) { own.add(table, teaching(table), threads_); });
    Remarks already_made;
    pool(own);
    return std::make_shared<const Encoder>(own.finish(style_, already_made));
  }

  FeatureMatrix encode(const Encoder& encoder, const Table& table, const RowNumbers& rows) const {
    EncodingWarnings expected_in_held_out_rows;
    return encoder.encode(table, placement_, rows, expected_in_held_out_rows, threads_);
  }

 private:
  using Watchers = std::pair<GroupFinder, GiveawayTest>;

  /// Shows all rows to the learner.
  Watchers look(const TableLayout& layout, const TrainingOptions& options) {
    Watchers watchers(GroupFinder(layout, label_, options), GiveawayTest(layout.width(), label_));
    own_rows = 0;
    own_weightless_ = 0;
    file.remarks.notes = read_([&](const Table& table) {
      RowNumbers rows = labelled_rows(table, learner_.label());
      own_weightless_ += std::ssize(rows);
      rows = weight().counted(table, std::move(rows));
      own_weightless_ -= std::ssize(rows);
      learner_.add(table, threads_);
      watchers.first.add(table, rows);
      watchers.second.add(table, rows);
      own_rows += std::ssize(rows);
    });
    pool(learner_);
    return watchers;
  }

  void pool(EncodingLearner& learner) const {
    if (peers_.gather) peers_.pool(learner.take_columns(), [&](const auto& columns) { learner.merge(columns); });
  }

  void settle_weights(const TableLayout& layout, const TrainingOptions& options) {
    if (!weight().position()) return;
    Index weightless = 0;
    peers_.pool(own_weightless_, [&](Index count) { weightless += count; });
    const ColumnSummary& labels = learner_.label_summary();
    weight().note(layout, labels.filled(), labels.weight, weightless, file.remarks.notes);
    const bool usual_penalty =
        penalty_to_choose(options) == AutoPenalty::none && !options.fit.l2 && options.fit.l1 == 0;
    const double mean = labels.weight / to_double(std::max<Index>(labels.filled(), 1));
    if (usual_penalty && labels.filled() > 0 && (mean < 1.0 / 3 || mean > 100)) {
      file.remarks.warnings.push_back(concat("the weights average ", with_digits(mean, 3), ", so the usual penalty is ",
                                             mean < 1 ? "too strong" : "too weak, unless they count real rows",
                                             "; set `.l2` to auto, or rescale them"));
    }
  }

  void settle_classes(const TableLayout& layout, const TrainingOptions& options) {
    Names& notes = file.remarks.notes;
    notes.push_back("the label is " + in_quotes(layout.name(label_)));
    const ColumnSummary& labels = learner_.label_summary();
    if (const std::string& separator = options.columns.multi_label; separator.empty()) {
      file.set_classes(learner_.class_names(), options);
    } else {
      file.set_labels(label_names_of(layout, label_, labels, separator, notes), options);
    }
    note_unlabelled(labels, notes);
    file.rows = labels.filled();
  }

  void warn_of_giveaways(const GiveawayTest& test, const TableLayout& layout) {
    Names names;
    for (const Index column : placement_.columns) {
      // The groups' own column cannot help with a group that was held out.
      if (layout.name(column) != file.group_name && test.nearly_decides(column)) names.push_back(layout.name(column));
    }
    if (names.empty()) return;
    file.remarks.warnings.push_back(concat(
        names.size() > 1 ? "each of " : "", listed(names),
        " alone nearly decides the label; if it is unknown when you predict, the score is too good, so `.drop` it"));
  }

  Reading read_;
  ProcessGroup peers_;
  int threads_;
  EncodingStyle style_;
  Index label_;
  EncodingLearner learner_;
  Placement placement_;
  Index own_weightless_ = 0;
};

}  // namespace hyperplane::detail

// What a first reading tells of the training data, in every way to train: its classes, and how rows become features.
#pragma once

#include <memory>

#include <hyperplane/pipeline/pipeline.hpp>
#include <hyperplane/pipeline/training_options.hpp>

namespace hyperplane::detail {

/// Null for LIBSVM data.
using Coding = std::shared_ptr<const Encoder>;

struct TrainingFile {
  std::string name{};
  Names class_names{};
  Remarks remarks{};
  Index rows = 0;                 ///< Those that have a label, in all shares.
  Coding coding{};                ///< As all rows teach it.
  Indexing indexing{};            ///< For LIBSVM data.
  std::string group_name{};       ///< The column that splits and folds follow, if any.
  std::string label_separator{};  ///< Empty if each row has one class.

  bool is_multi_label() const { return !label_separator.empty(); }
  Index features(const Coding& own) const { return own ? own->features() : indexing.features; }

  /// Takes the sorted classes, and puts them in the order of the model.
  void set_classes(Names sorted, const TrainingOptions& options) {
    class_names = ordered_classes(options, std::move(sorted));
    note_lookalikes({class_names, level_key}, "the label", remarks.warnings);
    warn_of_lists();
  }

  void warn_of_lists() {
    if (std::string remark = remark_on_lists(class_names); !remark.empty()) {
      remarks.warnings.push_back(std::move(remark));
    }
  }

  /// Takes the sorted labels, of which a row can have any number.
  void set_labels(Names sorted, const TrainingOptions& options) {
    check_suits_several_labels(options);
    class_names = std::move(sorted);
    label_separator = options.columns.multi_label.empty() ? "," : options.columns.multi_label;
  }

  /// `all` covers the data's indices, and `used` lists those that occur. If they are few among many, only they become
  /// features.
  void set_indices(Indexing all, const std::vector<int>& used, const TrainingOptions& options) {
    if (!options.group.value_or("").empty()) fail(name, " is LIBSVM data, which has no column to be the `.group`");
    if (!options.columns.weight.empty()) refuse_weight_of_libsvm(name);
    if (used.empty()) fail(name, " has no features");
    remarks.notes.push_back(concat(name, " is LIBSVM data, whose indices count from ", all.base));
    const bool scattered = all.features > 10'000 + 4 * std::ssize(used);
    indexing = scattered ? Indexing::only(used, all.base) : std::move(all);
    if (scattered) {
      remarks.notes.push_back(
          concat("only ", used.size(), " of the indices up to ", used.back(), " occur, so only those get weights"));
    }
  }

  /// The class of each row that has a label in this column, and a weight above 0.
  Labels classes_of(const Table& table, const LabelColumn& label, const WeightColumn& weight = {}) const {
    LabelCollector labels(label.missing_rule);
    labels.add(table, label.position, weight);
    Names already_made;
    return labels.numbered(class_names, table.layout().file, already_made);
  }
};

}  // namespace hyperplane::detail

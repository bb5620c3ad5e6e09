// What every way to train does around its fits: the checks before one, the pipeline after it, and the remarks.
#pragma once

#include <algorithm>

#include <hyperplane/data/detail/group_parts.hpp>
#include <hyperplane/pipeline/detail/training_file.hpp>
#include <hyperplane/pipeline/trained_pipeline.hpp>

namespace hyperplane::detail {

class TrainingRecord {
 public:
  TrainingRecord(const TrainingFile& file, const TrainingOptions& options)
      : scores{.file = file.name, .remarks = file.remarks},
        file_(file),
        options_(options),
        rule_(file.is_multi_label() ? Rule::multi_label : rule_for(options, std::ssize(file.class_names))) {
    check_decisions(options);
    if (file.group_name.empty() || (options.folds == 0 && options.split.test_fraction == 0)) return;
    const std::string column = in_quotes(file.group_name);
    scores.remarks.notes.push_back(split_follows_groups()
                                       ? concat("rows with the same ", column, " are held out together",
                                                options.group ? "" : "; `.group = \"\"` splits row by row")
                                       : concat("the last rows are held out whatever their ", column,
                                                "; name it as the `.group` to keep each whole"));
  }

  Evaluation scores;
  std::vector<double> typical_row;  ///< For the final pipeline of a table.

  Rule rule() const { return rule_; }

  /// Whoever holds out the last rows asks about the future of the same subjects, unless they name the groups too.
  bool split_follows_groups() const {
    return options_.split.shuffle || options_.folds != 0 || options_.group || file_.group_name.empty();
  }

  void check_size(const Coding& coding) const {
    check_model_size(hyperplane_count(rule_, std::ssize(file_.class_names)), file_.features(coding));
  }

  /// Takes the size of each class among the rows of a fit. The `final` fit is the one to all rows.
  void check_classes(const std::vector<Index>& sizes, bool final) {
    if (const Names absent = classes_of_size(0, sizes); !absent.empty()) {
      fail(file_.name, ": no training row has the label ", listed(absent),
           "; if the file is sorted by label, leave out `.shuffle = false`");
    }
    if (const Names lone = classes_of_size(1, sizes); final && !lone.empty()) {
      warn(concat("only one row has the label ", listed(lone), "; check that it is a class, and not a slip"));
    }
  }

  /// Takes the labels of all rows.
  void remark_on(const LabelSets& sets) {
    std::vector<Index> sizes(to_size(sets.cols()));
    Index unlabelled = 0;
    for (Index row = 0; row < sets.rows(); ++row) {
      for (const int label : labels_of_row(sets, row)) ++sizes[to_size(label)];
      unlabelled += labels_of_row(sets, row).empty();
    }
    Names& notes = scores.remarks.notes;
    notes.push_back(concat("rows have ", with_digits(to_double(sets.nonZeros()) / to_double(sets.rows()), 3),
                           " of the ", count_of(sets.cols(), "label"), " on average",
                           unlabelled > 0 ? concat(", and ", unlabelled, " of them none") : ""));
    for (const Index size : {Index{0}, Index{sets.rows()}}) {
      if (const Names names = classes_of_size(size, sizes); !names.empty()) {
        notes.push_back(concat(size == 0 ? "no" : "every", " row has the label ", listed(names),
                               ", so there is nothing to learn of it"));
      }
    }
    if (sets.nonZeros() + unlabelled == sets.rows() && sets.cols() > 1) {
      warn(concat("no row has several labels; check that ", in_quotes(file_.label_separator), " is what parts them"));
    }
  }

  Pipeline pipeline(Fit<double>& fit, const Coding& coding, StandardErrors errors, bool final) {
    const Report& report = fit.report;
    if (report.stop == Stop::cancelled) fail(describe(report.stop));
    if (!final && !report.converged && report.stop != Stop::epochs_done) {
      warn(concat("in a fit for the score, ", describe(report.stop)));
    }
    Model<double> model =
        options_.threshold == 0.5 ? std::move(fit.model) : fit.model.with_threshold(options_.threshold);
    if (!coding) return {std::move(model), file_.class_names, file_.indexing, std::move(errors)};
    Encoding encoding = coding->encoding();
    if (final) encoding.typical_row = typical_row;
    return {std::move(model), file_.class_names, std::move(encoding), std::move(errors)};
  }

  /// Once the scores are complete, and the fit is to all rows.
  TrainedPipeline finish(Pipeline pipeline, Report report, const Options& options, bool held_out) {
    const Index scored = scores.rows();
    if (file_.is_multi_label()) pipeline = std::move(pipeline).with_label_separator(file_.label_separator);
    scores.scored_rows = options_.folds != 0 ? concat(scored, " rows, each held out once in ", options_.folds, " folds")
                                             : count_of(scored, held_out ? "held-out row" : "training row");
    if (!held_out && options_.split.test_fraction > 0) {
      warn(concat("there are too few ", file_.group_name.empty() ? "rows" : "groups in each class",
                  " to hold any out, so the score is too good"));
    }
    return {std::move(pipeline), std::move(report), options, file_.rows, std::move(scores), held_out};
  }

  void warn(std::string warning) {
    Names& warnings = scores.remarks.warnings;
    if (std::find(warnings.begin(), warnings.end(), warning) == warnings.end()) warnings.push_back(std::move(warning));
  }

 private:
  Names classes_of_size(Index size, const std::vector<Index>& sizes) const {
    Names names;
    for (std::size_t k = 0; k < sizes.size(); ++k) {
      if (sizes[k] == size) names.push_back(file_.class_names[k]);
    }
    return names;
  }

  const TrainingFile& file_;
  const TrainingOptions& options_;
  Rule rule_;
};

}  // namespace hyperplane::detail

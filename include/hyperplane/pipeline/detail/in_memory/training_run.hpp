// What `train` does with rows that are all in memory: a score on a split or on folds, and then a fit to all.
#pragma once

#include <optional>

#include <hyperplane/classifiers/classifiers.hpp>
#include <hyperplane/evaluation/inference.hpp>
#include <hyperplane/pipeline/detail/in_memory/duplicates.hpp>
#include <hyperplane/pipeline/detail/in_memory/refit_start.hpp>
#include <hyperplane/pipeline/detail/matrix_input.hpp>
#include <hyperplane/pipeline/detail/penalty_choice.hpp>
#include <hyperplane/pipeline/detail/training_record.hpp>

namespace hyperplane::detail {

template <class Rows>
class TrainingRun {
 public:
  TrainingRun(const Rows& data, const TrainingOptions& options)
      : data_(data), file_(data.file()), options_(with_folds_for_few_groups(options)), record_(file_, options_) {}

  TrainedPipeline run() {
    const RowNumbers everything = all_rows(data_.y.size());
    const std::vector<Split<RowNumbers>> splits = plan();
    const RowNumbers& scored = splits.size() == 1 ? splits[0].test : everything;
    start_scores(std::ssize(scored));
    record_.scores.groups = groups_of(data_.groups, scored);
    record_.scores.weights = weights_of(data_.weights, scored);
    for (const auto& [train, test] : splits) {
      const Coding coding = data_.coding_of(train);
      const Pipeline fitted = fit_on(train, coding, false);
      score(fitted.model(), coding, test);
      if (&test == &splits.back().test && report_.converged) start_ = refit_start(fitted, file_.coding);
      if (options_.folds > 0) choice_.reset();
    }
    if (!splits.empty()) warn_of_duplicates(splits);
    Pipeline pipeline = fit_on(everything, file_.coding, true);
    if (splits.empty()) score(pipeline.model(), file_.coding, everything);
    if (options_.keep_features) {
      data_.with_features(file_.coding, scored, [&](const auto& x) { record_.scores.features = x; });
    }
    TrainedPipeline trained = record_.finish(std::move(pipeline), std::move(report_), fit_options(), !splits.empty());
    trained.penalty_choice = choice_;
    return trained;
  }

 private:
  static constexpr bool is_mapped = requires(const Rows& data) { data.design_of({}); };

  /// A fifth of a few dozen groups would give a score that is mostly luck, so each fifth is held out in turn, where
  /// that is cheap and leaves every class to train on.
  TrainingOptions with_folds_for_few_groups(TrainingOptions options) const {
    constexpr int folds = 5;
    constexpr Index many_groups = 100;
    constexpr Index many_rows = 100'000;
    const bool usual_split = options.folds == 0 && options.split.shuffle && options.split.test_fraction == 1.0 / folds;
    if (!usual_split || data_.groups.size() == 0 || data_.groups.size() > many_rows) return options;
    const Index groups = std::ssize(distinct_labels(LabelsView(data_.groups)));
    const std::vector<RowNumbers> classes = rows_by_value(data_.y);
    const auto is_lone = [&](const RowNumbers& rows) { return is_one_group(rows, data_.groups); };
    if (groups >= folds && groups < many_groups && std::none_of(classes.begin(), classes.end(), is_lone)) {
      options.folds = folds;
    }
    return options;
  }

  /// The splits to score by; none if the training rows are to be scored.
  std::vector<Split<RowNumbers>> plan() const {
    if (options_.folds != 0) return folds();
    if (options_.split.test_fraction == 0) return {};
    SplitOptions how = options_.split;
    how.groups = record_.split_follows_groups() ? data_.groups : Labels();
    std::vector<int> held_out(to_size(data_.y.size()));
    const RowNumbers test = draw_split(data_.y, how).test;
    for (const Index row : test) held_out[to_size(row)] = 1;
    if (test.empty()) return {};
    return {rows_by_part(held_out, 1)};
  }

  std::vector<Split<RowNumbers>> folds() const {
    Labels fold_of_row;
    try {
      fold_of_row = stratified_folds(data_.y, options_.folds, options_.split.seed, file_.class_names, data_.groups);
    } catch (const Error& error) {
      if (file_.group_name.empty()) throw;
      fail(error.what(), ". The groups are those of ", in_quotes(file_.group_name),
           "; `.group = \"\"` splits row by row");
    }
    std::vector<Split<RowNumbers>> splits;
    splits.reserve(to_size(options_.folds));
    for (int fold = 0; fold < options_.folds; ++fold) splits.push_back(rows_by_part(fold_of_row, fold));
    return splits;
  }

  void start_scores(Index rows) {
    record_.scores.truth.resize(rows);
    record_.scores.predicted.resize(rows);
  }

  /// A mapped matrix has to be copied to be scored, so that is done a few rows at a time.
  void score(const Model<double>& model, const Coding& coding, const RowNumbers& rows) {
    const Index count = std::ssize(rows);
    const Index step = is_mapped ? rows_per_block(model.features(), model.classes().size()) : count;
    for (Index first = 0; first < count; first += step) {
      score_block(model, coding, {rows.begin() + first, rows.begin() + std::min(first + step, count)}, first);
    }
  }

  void score_block(const Model<double>& model, const Coding& coding, const RowNumbers& rows, Index first) {
    Evaluation& scores = record_.scores;
    Matrix<double>& all_values = place_for_values(scores, model);
    all_values.resize(scores.truth.size(), model.classes().size());  // which only the first block changes
    data_.with_features(coding, rows, [&](const auto& x) {
      const Labels predicted = model.predict(x, options_.fit.threads);
      const Matrix<double> values = model.class_values(x, options_.fit.threads);
      for (Index i = 0; i < x.rows(); ++i) {
        const Index place = options_.folds > 0 ? rows[to_size(i)] : first + i;
        scores.truth[place] = data_.y[rows[to_size(i)]];
        scores.predicted[place] = predicted[i];
        std::copy_n(&values(i, 0), values.cols(), &all_values(place, 0));
      }
    });
  }

  const Options& fit_options() const { return choice_ ? choice_->options : options_.fit; }

  template <class Use>
  auto with_design_of(const Coding& coding, const RowNumbers& rows, const Use& use) const {
    if constexpr (is_mapped) {
      return use(data_.design_of(rows));
    } else {
      return data_.with_features(coding, rows, [&](const auto& x) { return with_design(x, use); });
    }
  }

  Pipeline fit_on(const RowNumbers& rows, const Coding& coding, bool final) {
    const Labels y = take_rows(data_.y, rows, 1);
    const std::vector<double> weights = weights_of(data_.weights, rows);
    std::vector<Index> sizes(file_.class_names.size());
    for (const int label : y) ++sizes[to_size(label)];
    record_.check_classes(sizes, final);
    record_.check_size(coding);
    StandardErrors errors;
    Fit<double> result = with_design_of(coding, rows, [&](const Design& x) {
      if (penalty_to_choose(options_) != AutoPenalty::none && !choice_) {
        choice_ = choose_penalty_on(x, y, weights, groups_of(data_.groups, rows), options_, record_);
      }
      if (final && coding) record_.typical_row = column_means(x, weights, options_.fit.threads);
      return final ? refit(x, y, weights, errors)
                   : fit_design<double>(record_.rule(), fit_options(), x, LabelsView(y), weights);
    });
    report_ = result.report;
    return record_.pipeline(result, coding, std::move(errors), final);
  }

  InferenceOptions inference_options() const {
    if (!file_.coding) return {};
    const Encoding& encoding = file_.coding->encoding();
    auto [offsets, scales] = encoding.units();
    return {.feature_names = encoding.feature_names(), .offsets = std::move(offsets), .scales = std::move(scales)};
  }

  /// The fit to all rows, with standard errors where they are valid.
  Fit<double> refit(const Design& x, const LabelsView& y, RowWeights weights, StandardErrors& errors) {
    Options options = fit_options();
    if (takes_any_start(options)) options.start = std::move(start_);
    const bool wanted = options.effective_l2() == 0 && options.l1 == 0;
    try {
      InferredFit inferred =
          infer_design(record_.rule(), options, x, y, weights, wanted ? inference_options() : InferenceOptions());
      errors = std::move(inferred.inference);
      return {std::move(inferred.model), std::move(inferred.report)};
    } catch (const NoInference& reason) {
      errors = reason.what();
      if (wanted) record_.scores.remarks.notes.emplace_back(reason.what());
    }
    return fit_design<double>(record_.rule(), options, x, y, weights);
  }

  void warn_of_duplicates(const std::vector<Split<RowNumbers>>& splits) {
    DuplicateTest test(data_);
    for (const auto& split : splits) test.add(split);
    const Index scored = record_.scores.truth.size();
    const double enough_to_matter = std::max(1.0, 0.02 * to_double(scored));
    const double repeats = to_double(test.repeats());
    if (repeats <= enough_to_matter) return;
    // Among many rows that are alike by chance, a few look unlikely only because their columns are not independent.
    if (const double copies = test.share_of_copies(); copies < 0.5 || repeats * copies <= enough_to_matter) return;
    record_.warn(concat(test.repeats(), " of the ", scored,
                        " held-out rows are also among the training rows; duplicates make the score too good"));
  }

  const Rows& data_;
  const TrainingFile& file_;
  const TrainingOptions options_;
  TrainingRecord record_;
  Start start_;                          // of the fit to all rows
  Report report_;                        // of the latest fit
  std::optional<PenaltyChoice> choice_;  // after a plain split, the last fit takes the penalty that the first one chose
};

}  // namespace hyperplane::detail

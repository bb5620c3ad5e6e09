// From raw rows to a pipeline and an honest score, in one call.
#pragma once

#include <optional>

#include <hyperplane/classifiers/classifiers.hpp>
#include <hyperplane/evaluation/inference.hpp>
#include <hyperplane/evaluation/tuning.hpp>
#include <hyperplane/pipeline/detail/in_memory/training_rows.hpp>
#include <hyperplane/pipeline/trained_pipeline.hpp>

namespace hyperplane {

namespace detail {

template <class Rows>
class TrainingRun {
 public:
  TrainingRun(const Rows& data, const TrainingOptions& options)
      : data_(data),
        options_(options),
        rule_(rule_for(options, std::ssize(data.class_names))),
        scores_{.file = data.file, .remarks = data.remarks} {}

  TrainedPipeline run() {
    const RowNumbers everything = all_rows(data_.y.size());
    warn_of_lone_rows();
    const std::vector<Split<RowNumbers>> splits = plan();
    for (const auto& [train, test] : splits) {
      const TrainedPipeline partial = fit_on(train, false);
      score(partial.pipeline, test);
      if (options_.folds > 0) choice_.reset();
    }
    warn_of_repeats(splits);
    TrainedPipeline result = fit_on(everything, true);
    if (splits.empty()) score(result.pipeline, everything);
    if (options_.keep_features) {
      data_.with_features(result.pipeline, splits.size() == 1 ? splits[0].test : everything,
                          [&](const auto& x) { scores_.features = x; });
    }
    result.evaluation = std::move(scores_);
    result.held_out = !splits.empty();
    result.penalty_choice = choice_;
    return result;
  }

 private:
  /// The splits to score by; none if the training rows are to be scored.
  std::vector<Split<RowNumbers>> plan() {
    const Index rows = data_.y.size();
    std::vector<Split<RowNumbers>> splits;
    if (options_.folds != 0) {
      const Labels fold_of_row = stratified_folds(data_.y, options_.folds, options_.split.seed, data_.class_names);
      for (int fold = 0; fold < options_.folds; ++fold) splits.push_back(rows_by_side(fold_of_row, fold));
      start_scores(rows, concat(rows, " rows, each held out once in ", options_.folds, " folds"));
      return splits;
    }
    Split<RowNumbers> split =
        options_.split.test_fraction == 0 ? Split<RowNumbers>() : draw_split(data_.y, options_.split);
    if (split.test.empty()) {
      if (options_.split.test_fraction > 0) warn("there are too few rows to hold any out, so the score is too good");
      start_scores(rows, count_of(rows, "training row"));
      return splits;
    }
    std::vector<int> held_out(to_size(rows));
    for (const Index row : split.test) held_out[to_size(row)] = 1;
    split = rows_by_side(held_out, 1);
    check_all_classes_train(split.train);
    start_scores(std::ssize(split.test), count_of(std::ssize(split.test), "held-out row"));
    splits.push_back(std::move(split));
    return splits;
  }

  /// In the file's order, in which rows are the quickest to read.
  static Split<RowNumbers> rows_by_side(const LabelsView& part_of_row, int held_out) {
    Split<RowNumbers> split;
    for (Index row = 0; row < part_of_row.size(); ++row) {
      (part_of_row[row] == held_out ? split.test : split.train).push_back(row);
    }
    return split;
  }

  void start_scores(Index rows, std::string description) {
    scores_.scored_rows = std::move(description);
    scores_.truth.resize(rows);
    scores_.predicted.resize(rows);
    scores_.probabilities.resize(rows, std::ssize(data_.class_names));
  }

  void score(const Pipeline& pipeline, const RowNumbers& rows) {
    data_.with_features(pipeline, rows, [&](const auto& x) {
      const Labels predicted = pipeline.model().predict(x, options_.fit.threads);
      const Matrix<double> probabilities = pipeline.model().predict_proba(x, options_.fit.threads);
      for (Index i = 0; i < x.rows(); ++i) {
        const Index place = options_.folds > 0 ? rows[to_size(i)] : i;
        scores_.truth[place] = data_.y[rows[to_size(i)]];
        scores_.predicted[place] = predicted[i];
        std::copy_n(&probabilities(i, 0), probabilities.cols(), &scores_.probabilities(place, 0));
      }
    });
  }

  TrainedPipeline fit_on(const RowNumbers& rows, bool final) {
    const Labels y = take_rows(data_.y, rows, 1);
    return data_.learn(rows, [&](const auto& x, const auto& encoding) -> TrainedPipeline {
      check_model_size(hyperplane_count(rule_, std::ssize(data_.class_names)), x.cols());
      if (options_.auto_penalty != AutoPenalty::none && !choice_) choice_ = choose(x, y);
      const Options& options = choice_ ? choice_->options : options_.fit;
      StandardErrors errors;
      auto [model, report] = final ? fit_with_errors(options, x, y, encoding, errors) : fit(rule_, options, x, y);
      if (report.stop == Stop::cancelled) fail(describe(report.stop));
      if (!final && !report.converged && report.stop != Stop::epochs_done) {
        warn(concat("in a fit for the score, ", describe(report.stop)));
      }
      if (options_.threshold != 0.5) model = model.with_threshold(options_.threshold);
      return {{std::move(model), data_.class_names, encoding, std::move(errors)}, std::move(report), options, y.size()};
    });
  }

  /// A class with one row cannot be in every fold, so it has no say.
  template <class X>
  PenaltyChoice choose(const X& x, const Labels& y) const {
    const std::vector<Index> sizes = class_sizes(y);
    std::vector<double> weights;
    for (const int label : y) weights.push_back(sizes[to_size(label)] > 1);
    const TuningOptions tuning{.penalty = options_.auto_penalty == AutoPenalty::l1 ? Penalty::l1 : Penalty::l2,
                               .folds = {.seed = options_.split.seed, .class_names = data_.class_names}};
    return choose_penalty({rule_, options_.fit}, x, y, tuning, weights);
  }

  static InferenceOptions inference_options(int /*index_base*/) { return {}; }
  static InferenceOptions inference_options(const Encoding& encoding) {
    auto [offsets, scales] = encoding.units();
    return {.feature_names = encoding.feature_names(), .offsets = std::move(offsets), .scales = std::move(scales)};
  }

  template <class X, class How>
  Fit<double> fit_with_errors(const Options& options, const X& x, const Labels& y, const How& encoding,
                              StandardErrors& errors) {
    const bool wanted = options.effective_l2() == 0 && options.l1 == 0;
    try {
      InferredFit inferred =
          infer({rule_, options}, x, y, {}, wanted ? inference_options(encoding) : InferenceOptions());
      errors = std::move(inferred.inference);
      return {std::move(inferred.model), std::move(inferred.report)};
    } catch (const NoInference& reason) {
      errors = reason.what();
      if (wanted) scores_.remarks.notes.emplace_back(reason.what());
    }
    return fit(rule_, options, x, y);
  }

  std::vector<Index> class_sizes(const Labels& y) const {
    std::vector<Index> sizes(data_.class_names.size());
    for (const int label : y) ++sizes[to_size(label)];
    return sizes;
  }

  Names classes_of_size(Index size, const Labels& y) const {
    const std::vector<Index> sizes = class_sizes(y);
    Names names;
    for (std::size_t k = 0; k < sizes.size(); ++k) {
      if (sizes[k] == size) names.push_back(data_.class_names[k]);
    }
    return names;
  }

  void check_all_classes_train(const RowNumbers& train) const {
    if (const Names absent = classes_of_size(0, take_rows(data_.y, train, 1)); !absent.empty()) {
      refuse_untrained_classes(data_.file, absent);
    }
  }

  void warn_of_lone_rows() {
    if (const Names lone = classes_of_size(1, data_.y); !lone.empty()) {
      warn(concat("only one row has the label ", listed(lone), "; check that it is a class, and not a slip"));
    }
  }

  void warn_of_repeats(const std::vector<Split<RowNumbers>>& splits) {
    if (splits.empty()) return;
    std::vector<std::uint64_t> fingerprints(to_size(data_.y.size()));
    for (Index row = 0; row < data_.y.size(); ++row) {
      fingerprints[to_size(row)] = mix(data_.fingerprint(row), to_size(data_.y[row]));
    }
    Index repeats = 0;
    for (const auto& split : splits) repeats += count_repeats(fingerprints, split);
    if (repeats == 0) return;
    // A few rows are alike in any data; they cannot move the score.
    (50 * repeats > scores_.truth.size() ? scores_.remarks.warnings : scores_.remarks.notes)
        .push_back(concat(repeats, " of the ", scores_.truth.size(), " held-out rows ", repeats == 1 ? "is" : "are",
                          " also among the training rows; duplicates make the score too good"));
  }

  void warn(std::string warning) {
    Names& warnings = scores_.remarks.warnings;
    if (std::find(warnings.begin(), warnings.end(), warning) == warnings.end()) warnings.push_back(std::move(warning));
  }

  const Rows& data_;
  const TrainingOptions& options_;
  Rule rule_;
  Evaluation scores_;
  std::optional<PenaltyChoice> choice_;  // after a plain split, the last fit takes the penalty that the first one chose
};

}  // namespace detail

/// Scores a model on rows that it has not seen, and then fits it again on all rows.
inline TrainedPipeline train(const Table& table, const TrainingOptions& options = {}) {
  const detail::TableRows rows(table, options);
  return detail::TrainingRun(rows, options).run();
}

/// The same for LIBSVM data. Remarks call it `name`.
inline TrainedPipeline train(const SparseDataset& data, const TrainingOptions& options = {},
                             std::string name = "the dataset") {
  const detail::SparseDatasetRows rows(data, std::move(name), options);
  return detail::TrainingRun(rows, options).run();
}

/// The same for a file of either kind.
inline TrainedPipeline train(TextFile file, const TrainingOptions& options = {}) {
  const ColumnOptions& columns = options.columns;
  const int threads = options.fit.threads;
  if (!detail::holds_libsvm(file, options.format)) {
    return train(TableReader(std::move(file), options.format, columns.hints()).read_all(threads), options);
  }
  const std::string name = file.name();
  detail::refuse_columns_of_libsvm(columns, name);
  return train(load_libsvm(std::move(file), {.any_labels = !columns.categorical.empty(), .threads = threads}), options,
               name);
}

}  // namespace hyperplane

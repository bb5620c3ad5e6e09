// What `train` does with rows that are all in memory: a score on a split or on folds, and then a fit to all.
#pragma once

#include <hyperplane/pipeline/detail/in_memory/duplicates.hpp>
#include <hyperplane/pipeline/detail/in_memory/fitter.hpp>
#include <hyperplane/pipeline/detail/in_memory/splits.hpp>
#include <hyperplane/pipeline/detail/in_memory/training_rows.hpp>
#include <hyperplane/pipeline/detail/matrix_input.hpp>

namespace hyperplane::detail {

template <class Rows>
class TrainingRun {
 public:
  TrainingRun(const Rows& data, const TrainingOptions& options)
      : data_(data),
        file_(data.file()),
        options_(with_folds_for_few_groups(options, data.y, data.groups)),
        record_(file_, options_),
        fitter_(file_, options_, record_) {}

  TrainedPipeline run() {
    if (file_.is_multi_label()) record_.remark_on(data_.label_sets);
    const RowNumbers everything = all_rows(data_.y.size());
    const std::vector<Split<RowNumbers>> splits = plan();
    const RowNumbers& scored = splits.size() == 1 ? splits[0].test : everything;
    start_scores(std::ssize(scored));
    record_.scores.groups = groups_of(data_.groups, scored);
    record_.scores.weights = weights_of(data_.weights, scored);
    for (const auto& [train, test] : splits) {
      const Coding coding = data_.coding_of(train);
      score(fit_on(train, coding, false).model(), coding, test);
      if (options_.folds > 0) fitter_.forget_choices();
    }
    if (!splits.empty()) warn_of_duplicates(splits);
    Pipeline pipeline = fit_on(everything, file_.coding, true);
    if (splits.empty()) score(pipeline.model(), file_.coding, everything);
    if (answers_) record_.scores.label_sets = std::move(*answers_).beside(take_rows(data_.label_sets, scored, 1));
    if (options_.keep_features) {
      data_.with_features(file_.coding, scored, [&](const auto& x) { record_.scores.features = x; });
    }
    return fitter_.finish(std::move(pipeline), !splits.empty());
  }

 private:
  /// The splits to score by; none if the training rows are to be scored.
  std::vector<Split<RowNumbers>> plan() const {
    if (options_.folds != 0) return fold_splits(data_.y, data_.groups, file_, options_);
    return plain_split(data_.y, record_.split_follows_groups() ? data_.groups : Labels(), options_.split);
  }

  void start_scores(Index rows) {
    if (file_.is_multi_label()) {
      answers_.emplace(rows, data_.label_sets.cols());
      return;
    }
    record_.scores.truth.resize(rows);
    record_.scores.predicted.resize(rows);
  }

  /// A mapped matrix has to be copied to be scored, and curves have to be written out, so that is done a few rows at a
  /// time.
  void score(const Model<double>& model, const Coding& coding, const RowNumbers& rows) {
    const Index count = std::ssize(rows);
    Index step = options_.columns.wants_curves() ? 1 << 14 : count;
    if (std::is_same_v<Rows, MatrixRows>) step = rows_per_block(model.features(), model.classes().size());
    for (Index first = 0; first < count; first += step) {
      score_block(model, coding, {rows.begin() + first, rows.begin() + std::min(first + step, count)}, first);
    }
  }

  void score_block(const Model<double>& model, const Coding& coding, const RowNumbers& rows, Index first) {
    const auto place_of = [&](Index i) { return options_.folds > 0 ? rows[to_size(i)] : first + i; };
    if (answers_) {
      return data_.with_features(coding, rows,
                                 [&](const auto& x) { answers_->add(model, x, options_.fit.threads, place_of); });
    }
    Evaluation& scores = record_.scores;
    Matrix<double>& all_values = place_for_values(scores, model);
    all_values.resize(scores.truth.size(), model.classes().size());  // which only the first block changes
    data_.with_features(coding, rows, [&](const auto& x) {
      const Labels predicted = model.predict(x, options_.fit.threads);
      const Matrix<double> values = model.class_values(x, options_.fit.threads);
      for (Index i = 0; i < x.rows(); ++i) {
        const Index place = place_of(i);
        scores.truth[place] = data_.y[rows[to_size(i)]];
        scores.predicted[place] = predicted[i];
        std::copy_n(&values(i, 0), values.cols(), &all_values(place, 0));
      }
    });
  }

  Pipeline fit_on(const RowNumbers& rows, const Coding& coding, bool final) {
    const FitRows fitted{coding, take_rows(data_.y, rows, 1), weights_of(data_.weights, rows),
                         groups_of(data_.groups, rows)};
    record_.check_size(coding);
    if (file_.is_multi_label()) {
      const LabelSets sets = take_rows(data_.label_sets, rows, 1);
      return data_.with_design(coding, rows, [&](const Design& x) { return fitter_.fit(x, fitted, sets, final); });
    }
    std::vector<Index> sizes(file_.class_names.size());
    for (const int label : fitted.y) ++sizes[to_size(label)];
    record_.check_classes(sizes, final);
    return data_.with_design(coding, rows, [&](const Design& x) { return fitter_.fit(x, fitted, final); });
  }

  void warn_of_duplicates(const std::vector<Split<RowNumbers>>& splits) {
    DuplicateTest test(data_);
    for (const auto& split : splits) test.add(split);
    const Index scored = splits.size() == 1 ? std::ssize(splits[0].test) : Index{data_.y.size()};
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
  Fitter fitter_;
  std::optional<LabelSetAnswers> answers_;  // of a multi-label model
};

}  // namespace hyperplane::detail

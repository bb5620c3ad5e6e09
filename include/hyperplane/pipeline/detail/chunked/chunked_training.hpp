// What `train` does, for a file that is read in chunks: a score on held-out rows, and then a fit to all.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <vector>

#include <hyperplane/pipeline/detail/chunked/row_mean.hpp>
#include <hyperplane/pipeline/detail/chunked/row_picker.hpp>
#include <hyperplane/pipeline/detail/curve_options.hpp>
#include <hyperplane/pipeline/detail/penalty_choice.hpp>
#include <hyperplane/pipeline/detail/training_record.hpp>

namespace hyperplane::detail {

/// How many rows each class has, and the sum of their weights.
struct ClassSizes {
  std::vector<Index> rows;
  std::vector<double> weights;

  template <class Archive>
  void transfer(Archive& archive) {
    archive(rows, weights);
  }
};

/// The rows of one fit.
struct RowFeed {
  using Sink = std::function<void(const FeatureMatrix& x, Index row, int label, double weight)>;

  Rule rule;
  /// With the penalty, if that was chosen.
  const Options& options;
  /// It has the rows' width and kind.
  RowBlock empty_block;
  /// No fewer than this process will get.
  Index most_rows;
  /// Passes this process's rows to the sink, once. Returns the size of each class over all processes.
  std::function<ClassSizes(const Sink&)> pour;
};

class ChunkedTraining {
 public:
  using Fitter = std::function<Fit<double>(const RowFeed&)>;

  /// Messages call this way of training `manner`. Scores are from the rows in at most `scored_bytes` of the file.
  ChunkedTraining(const TrainingOptions& options, const ProcessGroup& peers, const char* manner, Index scored_bytes)
      : options_(options), peers_(peers), manner_(manner), scored_bytes_(scored_bytes) {
    check(options.fit);
    if (asks_for_several_labels(options)) {
      fail("`.multi_label` is not available ", manner, "; such a model needs all rows in the memory of one process");
    }
    refuse_curves(options.columns, "is not available ", manner,
                  ", because knots need all rows in memory; train on a sample of the file");
    if (options.folds != 0 || options.auto_penalty == AutoPenalty::l1) {
      fail(options.folds != 0 ? "`.folds`" : "an auto L1 penalty", " is not available ", manner,
           "; cross-validate on a sample of the file");
    }
    if (decides_out_of_fold(options)) {
      fail(options.calibrate ? "`.calibrate`" : "`.threshold_for`", " is not available ", manner,
           ", since it needs folds of the rows; train on a sample of the file");
    }
    if (options.split.groups.size() > 0) fail("`.split.groups` is not available ", manner, "; name a `.group` column");
    if (!options.split.shuffle && !options.group.value_or("").empty()) {
      fail("`.group` with `.shuffle = false` is not available ", manner, "; leave one of them out");
    }
    if (options.split.test_fraction != 0) check_fraction("test_fraction", options.split.test_fraction);
  }

  TrainedPipeline run(const ChunkedFile& data, const Fitter& fit) const {
    const TrainingFile& file = data.file();
    const SplitOptions& split = options_.split;
    TrainingRecord record(file, options_);
    const double most_rows = to_double(scored_bytes_ / 8 / std::ssize(file.class_names));
    const double most =
        std::min({1.0, to_double(scored_bytes_) / to_double(data.bytes), most_rows / to_double(file.rows)});
    RowPlan hold_out = fit_all_rows(data, 0, split.seed);
    if (split.test_fraction > 0) {
      const bool grouped = data.groups() && record.split_follows_groups();
      hold_out = (grouped ? hold_out_groups : hold_out_rows)(data, std::min(most, split.test_fraction), split);
    }
    const std::optional<PenaltyChoice> choice = choose_on_sample(data, hold_out, record);
    const Options& options = choice ? choice->options : options_.fit;
    if (split.test_fraction > 0) {
      fit_and_score(data, coding_of(data, hold_out, RowUse::fitted), hold_out, options, false, fit, record);
    }
    const bool held_out = record.scores.truth.size() > 0;
    auto [pipeline, report] = fit_and_score(data, file.coding, fit_all_rows(data, held_out ? 0 : most, split.seed),
                                            options, true, fit, record);
    if (options_.keep_features && held_out) {
      // The report draws the held-out rows as the final pipeline encodes them.
      keep_features(pooled(read(data, file.coding, hold_out, [](const auto&... /*row*/) {})).block, record.scores);
    }
    TrainedPipeline trained = record.finish(std::move(pipeline), std::move(report), options, held_out);
    trained.penalty_choice = choice;
    return trained;
  }

 private:
  struct ScoredRows {
    RowBlock block;
    std::vector<int> groups{};

    template <class Archive>
    void transfer(Archive& archive) {
      archive(block, groups);
    }
  };

  /// The encoding that the rows with this use teach.
  static Coding coding_of(const ChunkedFile& data, const RowPlan& plan, RowUse use) {
    return data.coding_of([plan, use](int label, std::uint64_t group) { return plan(label, group) == use; });
  }

  /// L2 is the precision of a prior on the weights, so its best value hardly depends on the number of rows. Every
  /// process makes the same search, on the same sample of the rows that `plan` fits.
  std::optional<PenaltyChoice> choose_on_sample(const ChunkedFile& data, const RowPlan& plan,
                                                TrainingRecord& record) const {
    constexpr double sample_bytes = 2 << 20;
    constexpr double least_rows = 1000;
    if (penalty_to_choose(options_) == AutoPenalty::none) return std::nullopt;
    const double share = std::max(sample_bytes / to_double(data.bytes), least_rows / to_double(data.file().rows));
    const RowPlan sampled = sample_fitted_rows(data, plan, std::min(share, 1.0), options_.split.seed);
    const Coding coding = coding_of(data, sampled, RowUse::scored);
    const ScoredRows sample = pooled(read(data, coding, sampled, [](const auto&... /*row*/) {}));
    const Labels y = Labels::Map(sample.block.labels.data(), sample.block.rows());
    const Labels groups = Labels::Map(sample.groups.data(), std::ssize(sample.groups));
    TrainingOptions in_memory = options_;
    in_memory.fit.solver = Exact{};
    std::optional<PenaltyChoice> choice = sample.block.with_matrix([&](const auto& x) {
      return with_design(x, [&](const Design& rows) {
        return choose_penalty_on(rows, y, sample.block.weights, groups, in_memory, record);
      });
    });
    if (!choice) return choice;
    choice->options = options_.fit;
    choice->options.l2 = choice->chosen;
    if (share < 1) record.scores.remarks.notes.push_back(concat("chose `.l2` on a sample of ", y.size(), " rows"));
    return choice;
  }

  /// Passes the rows to be fitted to the sink, and returns those to be scored.
  static ScoredRows read(const ChunkedFile& data, const Coding& coding, const RowPlan& plan,
                         const RowFeed::Sink& sink) {
    ScoredRows scored{data.empty_block(coding)};
    data.read(coding, [&, use_of = plan](const FeatureMatrix& x, const RowKeys& keys) {
      for (Index row = 0; row < keys.y.size(); ++row) {
        const RowUse use = use_of(keys.y[row], keys.group(row));
        const double weight = weight_of(keys.weights, row);
        if (use == RowUse::scored || use == RowUse::fitted_and_scored) {
          scored.block.add(x, row, keys.y[row], weight);
          // A row with no group is one of its own.
          const std::uint64_t group =
              keys.group(row) != 0 ? keys.group(row) : mix(to_size(data.earlier_rows) << 24, scored.groups.size());
          if (data.groups()) scored.groups.push_back(static_cast<int>(group & 0x7fff'ffff));
        }
        if (use == RowUse::fitted || use == RowUse::fitted_and_scored) sink(x, row, keys.y[row], weight);
      }
    });
    return scored;
  }

  std::pair<Pipeline, Report> fit_and_score(const ChunkedFile& data, const Coding& coding, const RowPlan& plan,
                                            const Options& options, bool final, const Fitter& fit,
                                            TrainingRecord& record) const {
    ScoredRows scored{data.empty_block(coding)};
    const auto pour = [&](const RowFeed::Sink& sink) {
      const std::size_t classes = data.file().class_names.size();
      ClassSizes sizes{std::vector<Index>(classes), std::vector<double>(classes)};
      ClassSizes own = sizes;
      std::optional<RowMean> mean;
      if (final && coding) mean.emplace(coding->features());
      scored = read(data, coding, plan, [&](const FeatureMatrix& x, Index row, int label, double weight) {
        sink(x, row, label, weight);
        if (mean) mean->add(x, row, weight);
        ++own.rows[to_size(label)];
        own.weights[to_size(label)] += weight;
      });
      peers_.pool(std::move(own), [&](const ClassSizes& part) {
        for (std::size_t k = 0; k < classes; ++k) {
          sizes.rows[k] += part.rows[k];
          sizes.weights[k] += part.weights[k];
        }
      });
      record.check_classes(sizes.rows, final);
      if (mean) record.typical_row = mean->over(peers_);
      return sizes;
    };
    record.check_size(coding);
    Fit<double> result = fit({record.rule(), options, scored.block, data.own_rows, pour});
    Pipeline pipeline = record.pipeline(result, coding, concat("there are no standard errors ", manner_), final);
    score(pipeline.model(), pooled(std::move(scored)), record.scores);
    return {std::move(pipeline), std::move(result.report)};
  }

  ScoredRows pooled(ScoredRows own) const {
    if (!peers_.gather) return own;
    ScoredRows all{{own.block.cols, own.block.sparse}};
    peers_.pool(std::move(own), [&](const ScoredRows& part) {
      all.block.append(part.block);
      all.groups.insert(all.groups.end(), part.groups.begin(), part.groups.end());
    });
    return all;
  }

  void score(const Model<double>& model, const ScoredRows& scored, Evaluation& scores) const {
    const RowBlock& rows = scored.block;
    if (rows.rows() == 0) return;
    scores.groups = Labels::Map(scored.groups.data(), std::ssize(scored.groups));
    scores.weights = rows.weights;
    scores.truth = Labels::Map(rows.labels.data(), rows.rows());
    rows.with_matrix([&](const auto& x) {
      scores.predicted = model.predict(x, options_.fit.threads);
      place_for_values(scores, model) = model.class_values(x, options_.fit.threads);
    });
    if (options_.keep_features) keep_features(rows, scores);
  }

  static void keep_features(const RowBlock& rows, Evaluation& scores) {
    rows.with_matrix([&](const auto& x) { scores.features = x.eval(); });
  }

  const TrainingOptions& options_;
  const ProcessGroup& peers_;
  const char* manner_;
  Index scored_bytes_;
};

}  // namespace hyperplane::detail

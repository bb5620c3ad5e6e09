// What `train` does, for a file that is read in chunks: a score on held-out rows, and then a fit to all.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include <hyperplane/pipeline/detail/chunked/chunked_file.hpp>
#include <hyperplane/pipeline/trained_pipeline.hpp>

namespace hyperplane::detail {

/// Picks a share of the rows as they pass: one at random from each run of a class's rows, or else the file's last.
class RowPicker {
 public:
  /// With `spares_first`, every class keeps a row.
  RowPicker(const ChunkedFile& file, double share, const SplitOptions& split, bool spares_first)
      : share_(share),
        shuffle_(split.shuffle),
        random_(split.seed + to_size(file.earlier_rows)),
        runs_(file.class_names.size()),
        before_last_(file.rows - std::llround(share * to_double(file.rows)) - file.earlier_rows) {
    for (Run& run : runs_) run.pick = std::max<double>(spares_first, draw(run));
  }

  bool operator()(int label) {
    if (share_ == 0) return false;
    if (!shuffle_) return before_last_-- <= 0;
    Run& run = runs_[to_size(label)];
    if (run.rows++ < run.pick) return false;
    run.pick = draw(run);
    return true;
  }

 private:
  struct Run {
    double rows = 0;
    double draws = 0;
    double pick = 0;
  };

  double draw(Run& run) { return share_ == 0 ? 0 : std::floor((run.draws++ + random_.uniform()) / share_); }

  double share_;
  bool shuffle_;
  Random random_;
  std::vector<Run> runs_;
  Index before_last_;
};

/// The rows of one fit.
struct RowFeed {
  using Sink = std::function<void(const FeatureMatrix& x, Index row, int label)>;

  Rule rule;
  /// It has the rows' width and kind.
  RowBlock empty_block;
  /// No fewer than this process will get.
  Index most_rows;
  /// Passes this process's rows to the sink, once. Returns the size of each class over all processes.
  std::function<std::vector<Index>(const Sink&)> pour;
};

class ChunkedTraining {
 public:
  using Fitter = std::function<Fit<double>(const RowFeed&)>;

  /// Messages call this way of training `manner`. Scores are from the rows in at most `scored_bytes` of the file.
  ChunkedTraining(const TrainingOptions& options, const ProcessGroup& peers, const char* manner, Index scored_bytes)
      : options_(options), peers_(peers), manner_(manner), scored_bytes_(scored_bytes) {
    check(options.fit);
    if (options.folds != 0 || options.auto_penalty != AutoPenalty::none) {
      fail(options.folds != 0 ? "--cv" : "an auto penalty", " is not available ", manner,
           "; cross-validate on a sample of the file");
    }
    if (options.split.test_fraction != 0) check_fraction("test_fraction", options.split.test_fraction);
  }

  TrainedPipeline run(const ChunkedFile& file, const Fitter& fit) {
    scores_ = {.file = file.name(), .remarks = file.remarks};
    const double most_rows = to_double(scored_bytes_ / 8 / std::ssize(file.class_names));
    const double most =
        std::min({1.0, to_double(scored_bytes_) / to_double(file.bytes), most_rows / to_double(file.rows)});
    if (options_.split.test_fraction > 0) {
      const RowPicker picker(file, std::min(most, options_.split.test_fraction), options_.split, true);
      const auto coding = file.coding_of([held_out = picker](int label) mutable { return !held_out(label); });
      fit_and_score(file, coding, picker, true, fit);
    }
    const bool scored = scores_.truth.size() > 0;
    if (!scored && options_.split.test_fraction > 0) {
      scores_.remarks.warnings.emplace_back("there are too few rows to hold any out, so the score is too good");
    }
    const RowPicker picker(file, scored ? 0 : most, {.seed = options_.split.seed}, false);
    TrainedPipeline trained = fit_and_score(file, file.coding(), picker, false, fit);
    if (options_.keep_features && scored) keep_held_out_features(file, std::min(most, options_.split.test_fraction));
    trained.held_out = scored;
    trained.evaluation = std::move(scores_);
    return trained;
  }

 private:
  TrainedPipeline fit_and_score(const ChunkedFile& file, const ChunkedFile::Coding& coding, RowPicker picker,
                                bool withholds, const Fitter& fit) {
    RowBlock picked = file.empty_block(coding);
    const auto pour = [&](const RowFeed::Sink& sink) {
      std::vector<Index> sizes(file.class_names.size());
      file.read(coding, [&](const FeatureMatrix& x, const Labels& y) {
        for (Index row = 0; row < y.size(); ++row) {
          const bool is_picked = picker(y[row]);
          if (is_picked) picked.add(x, row, y[row]);
          if (is_picked && withholds) continue;
          sink(x, row, y[row]);
          ++sizes[to_size(y[row])];
        }
      });
      return class_sizes(file, std::move(sizes));
    };
    const Index classes = std::ssize(file.class_names);
    const Rule rule = rule_for(options_, classes);
    check_model_size(hyperplane_count(rule, classes), picked.cols);
    auto [model, report] = fit({rule, picked, file.own_rows, pour});
    if (report.stop == Stop::cancelled) fail(describe(report.stop));
    if (options_.threshold != 0.5) model = model.with_threshold(options_.threshold);
    score(model, pooled(std::move(picked)), withholds ? "held-out row" : "training row");
    return {file.pipeline(std::move(model), coding, concat("there are no standard errors ", manner_)),
            std::move(report), options_.fit, file.rows};
  }

  std::vector<Index> class_sizes(const ChunkedFile& file, std::vector<Index> own) const {
    std::vector<Index> sizes(own.size());
    peers_.pool(std::move(own), [&](const auto& part) {
      std::transform(part.begin(), part.end(), sizes.begin(), sizes.begin(), std::plus());
    });
    if (const auto absent = std::find(sizes.begin(), sizes.end(), 0); absent != sizes.end()) {
      refuse_untrained_classes(file.name(), {file.class_names[to_size(absent - sizes.begin())]});
    }
    return sizes;
  }

  RowBlock pooled(RowBlock own) const {
    if (!peers_.gather) return own;
    RowBlock all{own.cols, own.sparse};
    peers_.pool(std::move(own), [&](const RowBlock& part) { all.append(part); });
    return all;
  }

  void score(const Model<double>& model, const RowBlock& rows, const char* kind) {
    if (rows.rows() == 0) return;
    scores_.scored_rows = count_of(rows.rows(), kind);
    scores_.truth = Labels::Map(rows.labels.data(), rows.rows());
    rows.with_matrix([&](const auto& x) {
      scores_.predicted = model.predict(x, options_.fit.threads);
      scores_.probabilities = model.predict_proba(x, options_.fit.threads);
    });
    if (options_.keep_features) keep_features(rows);
  }

  void keep_features(const RowBlock& rows) {
    rows.with_matrix([&](const auto& x) { scores_.features = x.eval(); });
  }

  /// The report draws the held-out rows as the final pipeline encodes them.
  void keep_held_out_features(const ChunkedFile& file, double share) {
    RowPicker picker(file, share, options_.split, true);
    RowBlock picked = file.empty_block(file.coding());
    file.read(file.coding(), [&](const FeatureMatrix& x, const Labels& y) {
      for (Index row = 0; row < y.size(); ++row) {
        if (picker(y[row])) picked.add(x, row, y[row]);
      }
    });
    keep_features(pooled(std::move(picked)));
  }

  const TrainingOptions& options_;
  const ProcessGroup& peers_;
  const char* manner_;
  Index scored_bytes_;
  Evaluation scores_;
};

}  // namespace hyperplane::detail

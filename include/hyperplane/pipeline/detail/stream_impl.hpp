// `train_streaming`: SGD over a copy of the encoded rows on disk.
#pragma once

#include <cmath>
#include <filesystem>
#include <functional>
#include <numeric>

#include <hyperplane/classifiers/detail/training.hpp>
#include <hyperplane/classifiers/online.hpp>
#include <hyperplane/pipeline/detail/chunked/checkpoint.hpp>
#include <hyperplane/pipeline/detail/chunked/chunked_training.hpp>
#include <hyperplane/pipeline/detail/chunked/row_spill.hpp>
#include <hyperplane/pipeline/stream.hpp>

namespace hyperplane {
namespace detail {

/// Online SGD over the spilled rows. The epochs double until that hardly changes the objective.
class StreamFit {
 public:
  StreamFit(const RowFeed& feed, const std::filesystem::path& scratch)
      : rule_(feed.rule), options_(feed.options), spill_(scratch, feed.empty_block), batch_(feed.empty_block) {
    const auto [sizes, totals] = feed.pour(
        [&](const FeatureMatrix& x, Index row, int label, double weight) { spill_.add(x, row, label, weight); });
    spill_.end_page();
    expected_ = {std::vector<int>(sizes.size()), batch_.cols, std::accumulate(sizes.begin(), sizes.end(), Index{0})};
    std::iota(expected_.classes.begin(), expected_.classes.end(), 0);
    if (std::holds_alternative<Balanced>(options_.class_weights)) {
      auto& weights = options_.class_weights.emplace<std::map<int, double>>();
      const std::vector<double> factors = balancing_factors(totals);
      for (const int k : expected_.classes) weights[k] = factors[to_size(k)];
    }
    epochs_ = std::exchange(std::get<Sgd>(options_.solver).epochs, std::nullopt);
  }

  Fit<double> run(Checkpoint& checkpoint) {
    Stage fresh{.learner = OnlineLearner(rule_, options_, expected_).save()};
    fresh.fingerprint = spill_.fingerprint() + checksum(fresh.learner) + to_size(epochs_.value_or(0));
    Stage& stage = checkpoint.begin(std::move(fresh));
    OnlineLearner learner = OnlineLearner::load(stage.learner);
    while (!stage.done) {
      spill_.read(stage.batch, to_size(stage.epoch), batch_);
      batch_.with_matrix([&](const auto& x) { learner.learn(x, batch_.labels, batch_.weights); });
      if (++stage.batch == spill_.batches()) end_epoch(learner, stage);
      const bool wanted = !options_.progress || options_.progress({stage.epoch, passes(stage),
                                                                   stage.history.empty() ? 0 : stage.history.back(),
                                                                   stage.batch, spill_.batches()});
      if (!wanted || stage.done || checkpoint.is_due()) checkpoint.save([&] { stage.learner = learner.save(); });
      if (!wanted) fail(describe(Stop::cancelled));
    }
    return {learner.model(), {false, stage.history.back(), Stop::epochs_done, passes(stage), stage.history}};
  }

 private:
  static Index passes(const Stage& stage) { return stage.epoch + std::ssize(stage.history); }

  /// The error falls about as 1 / epochs, so what is left is about what the last doubling gained.
  void end_epoch(const OnlineLearner& learner, Stage& stage) {
    constexpr double small_gain = 0.002;
    constexpr Index most_doublings = 6;
    stage.batch = 0;
    const Index first_look = epochs_.value_or(default_epochs(to_double(expected_.rows)) / 2);
    if (++stage.epoch < first_look << stage.history.size()) return;
    const double before = stage.history.empty() ? 0 : stage.history.back();
    const double now = stage.history.emplace_back(objective(learner.model()));
    stage.done = epochs_ || std::abs(before - now) <= small_gain * now || std::ssize(stage.history) > most_doublings;
  }

  double objective(const Model<double>& model) {
    const auto* factors = std::get_if<std::map<int, double>>(&options_.class_weights);
    double sum =
        options_.effective_l2() / 2 * model.weights().squaredNorm() + options_.l1 * model.weights().cwiseAbs().sum();
    for (Index batch = 0; batch < spill_.batches(); ++batch) {
      spill_.read(batch, 0, batch_);
      Problem whole{.design = batch_.with_matrix(
                        [](const auto& x) { return with_design(x, [](const Design& view) { return view; }); }),
                    .planes = rule_ == Rule::softmax ? model.classes().size() : 1,
                    .targets = class_indices(batch_.labels, ClassIndex(expected_.classes)),
                    .threads = options_.threads,
                    .family = model.loss()};
      for (Index row = 0; row < batch_.rows(); ++row) {
        const int label = batch_.labels[to_size(row)];
        const double factor = factors && factors->contains(label) ? factors->at(label) : 1;
        whole.row_weights.push_back(factor * weight_of(batch_.weights, row));
      }
      const Members members(rule_, model.classes().size(), whole);
      for (Index member = 0; member < members.count(); ++member) {
        const Problem problem = members[member];
        Monitor monitor;
        sum += Objective(problem, monitor).value(read_planes(problem, model.weights(), model.intercepts(), member));
      }
    }
    return sum;
  }

  Rule rule_;
  Options options_;
  RowSpill spill_;
  RowBlock batch_;
  Expected expected_{};
  std::optional<int> epochs_;
};

inline std::filesystem::path scratch_folder(const StreamOptions& stream) {
  if (!stream.scratch.empty()) return stream.scratch;
  std::error_code unusable;
  auto folder = stream.checkpoint.empty() ? std::filesystem::temp_directory_path(unusable)
                                          : absolute(stream.checkpoint, unusable).parent_path();
  if (unusable) fail("there is no folder for a scratch copy of the rows: ", unusable.message(), "; check TMPDIR");
  return folder;
}

}  // namespace detail

HYPERPLANE_COMPILED TrainedPipeline train_streaming(const std::filesystem::path& path, TrainingOptions options,
                                                    const StreamOptions& stream) {
  using namespace detail;
  if (std::holds_alternative<GradientDescent>(options.fit.solver)) fail("streaming learns by SGD; leave out `.solver`");
  if (std::holds_alternative<Exact>(options.fit.solver)) options.fit.solver = Sgd{.seed = options.split.seed};
  const ProcessGroup alone;
  const ChunkedTraining training(options, alone, "when streaming", 4 << 20);
  Checkpoint checkpoint(stream.checkpoint, stream.write);
  const std::filesystem::path scratch = scratch_folder(stream);
  const auto open = [&](const std::filesystem::path& name) {
    TextFile file = stream.open ? stream.open(name) : TextFile(name);
    file.on_progress(stream.on_reading);
    return file;
  };
  TrainedPipeline trained = training.run(ChunkedFile(path, options, alone, open),
                                         [&](const RowFeed& feed) { return StreamFit(feed, scratch).run(checkpoint); });
  if (checkpoint.is_resumed()) trained.evaluation.remarks.notes.push_back("resumed from " + stream.checkpoint.string());
  return trained;
}

}  // namespace hyperplane

// The online learner's steps, checks and saved state.
#pragma once

#include <utility>
#include <vector>

#include <hyperplane/classifiers/detail/members.hpp>
#include <hyperplane/classifiers/detail/training.hpp>
#include <hyperplane/classifiers/online.hpp>
#include <hyperplane/core/detail/archive.hpp>
#include <hyperplane/solvers/detail/sgd/online.hpp>

namespace hyperplane {

HYPERPLANE_COMPILED OnlineLearner::OnlineLearner(Rule rule, const Options& options, Expected expected)
    : loss_(options.effective_loss()), expected_(std::move(expected)) {
  using namespace detail;
  refuse_per_feature_options(options, "an online learner penalises all weights at once; fit the rows together");
  Options stepping = options;
  if (std::holds_alternative<Exact>(options.solver)) stepping.solver = Sgd{};
  check(stepping);
  if (std::holds_alternative<GradientDescent>(options.solver)) fail("an online learner's solver must be an Sgd");
  if (std::holds_alternative<Balanced>(options.class_weights)) {
    fail("an online learner cannot balance classes that it has not counted; give class_weights as a map");
  }
  if (const auto* given = std::get_if<Sgd>(&options.solver)) solver_ = *given;
  random_state_ = solver_.seed;
  l2_ = options.effective_l2();
  l1_ = options.l1;
  intercept_ = options.intercept;
  expected_.classes = distinct_labels(expected_.classes);
  rule_ = rule_in_force(rule, options, classes());
  check_settings();
  class_weights_.assign(expected_.classes.size(), 1);
  if (const auto* given = std::get_if<std::map<int, double>>(&options.class_weights)) {
    const ClassIndex index(expected_.classes);
    for (const auto& [label, weight] : *given) {
      const auto place = index.place_of(label);
      if (!place) fail("class_weights has the label ", label, ", which is not among the learner's classes");
      class_weights_[to_size(*place)] = weight;
    }
  }
  Planes start = starting_planes(rule_, options, expected_.classes, expected_.features);
  const Problem blank = shape(false);
  for (Index first = 0; first < start.weights.rows(); first += blank.planes) {
    members_.emplace_back(blank, solver_, read_planes(blank, start.weights, start.intercepts, first));
  }
}

HYPERPLANE_COMPILED OnlineLearner::OnlineLearner() = default;
HYPERPLANE_COMPILED OnlineLearner::OnlineLearner(const OnlineLearner&) = default;
HYPERPLANE_COMPILED OnlineLearner::OnlineLearner(OnlineLearner&&) noexcept = default;
HYPERPLANE_COMPILED OnlineLearner& OnlineLearner::operator=(const OnlineLearner&) = default;
HYPERPLANE_COMPILED OnlineLearner& OnlineLearner::operator=(OnlineLearner&&) noexcept = default;
HYPERPLANE_COMPILED OnlineLearner::~OnlineLearner() = default;

template <Real Scalar>
Model<Scalar> OnlineLearner::model() const {
  using namespace detail;
  const Problem blank = shape(sparse_);
  Planes planes = starting_planes(rule_, {}, expected_.classes, expected_.features);
  for (Index member = 0; member < std::ssize(members_); ++member) {
    const OnlineSgd& sgd = members_[to_size(member)];
    const Parameters parameters = sgd.parameters(blank, solver_, objective_rows(sgd.rows_seen()));
    if (!all_finite(parameters.data(), parameters.size())) fail("the steps diverged; lower learning_rate");
    write_planes(blank, parameters, planes.weights, planes.intercepts, member * blank.planes);
  }
  return {rule_,
          planes.weights.cast<Scalar>(),
          planes.intercepts.cast<Scalar>(),
          Labels::Map(expected_.classes.data(), std::ssize(expected_.classes)),
          0.5,
          loss_};
}

#ifdef HYPERPLANE_SEPARATE_COMPILATION
template Model<float> OnlineLearner::model() const;
template Model<double> OnlineLearner::model() const;
#endif

HYPERPLANE_COMPILED std::string OnlineLearner::save() const {
  detail::ArchiveWriter archive(heading);
  const_cast<OnlineLearner*>(this)->transfer(archive);  // writing only reads the fields
  Loss loss = loss_;
  archive(loss);
  return std::move(archive).finish();
}

HYPERPLANE_COMPILED OnlineLearner OnlineLearner::load(std::string_view saved) {
  const bool first_format = saved.starts_with(first_heading);
  detail::ArchiveReader archive(first_format ? first_heading : heading, saved);
  OnlineLearner learner;
  learner.transfer(archive);
  if (!first_format) archive(learner.loss_);
  archive.require(learner.loss_ == Loss::log || learner.rule_ != Rule::softmax);
  learner.check_settings();
  const detail::Problem blank = learner.shape(learner.sparse_);
  archive.require(learner.class_weights_.size() == learner.expected_.classes.size());
  archive.require(std::ssize(learner.members_) * blank.planes == hyperplane_count(learner.rule_, learner.classes()));
  for (const auto& member : learner.members_) archive.require(member.fits(blank, learner.solver_));
  return learner;
}

template <class Archive>
void OnlineLearner::transfer(Archive& archive) {
  archive(rule_, expected_.classes, expected_.features, expected_.rows, l2_, l1_, intercept_, class_weights_);
  archive(solver_.epochs, solver_.learning_rate, solver_.batch_size, solver_.shuffle);
  archive(random_state_, rows_seen_, sparse_, members_);
}

HYPERPLANE_COMPILED void OnlineLearner::check_settings() const {
  detail::check(solver_);
  if (rule_ == Rule::multi_label) detail::fail("an online learner takes one label for each row");
  detail::check_class_count(rule_, classes());
  detail::check_positive("the expected count of features", detail::to_double(expected_.features));
  detail::check_positive("the expected count of rows", detail::to_double(expected_.rows));
}

HYPERPLANE_COMPILED detail::Problem OnlineLearner::problem_on(detail::Design design) const {
  return {.design = std::move(design),
          .planes = rule_ == Rule::softmax ? classes() : 1,
          .penalty = {l2_, l1_},
          .intercept = intercept_,
          .family = loss_};
}

HYPERPLANE_COMPILED detail::Problem OnlineLearner::shape(bool sparse) const {
  using namespace detail;
  static constexpr int start = 0;
  return problem_on(sparse ? Design(CompressedRows<double, int>{0, expected_.features, &start})
                           : Design(row_major<const double>(nullptr, 0, expected_.features)));
}

HYPERPLANE_COMPILED double OnlineLearner::objective_rows(double own_rows) const {
  const double share = own_rows / (detail::to_double(rows_seen_) * solver_.epochs.value_or(1));
  return detail::to_double(expected_.rows) * (rule_ == Rule::one_vs_one && own_rows > 0 ? share : 1);
}

HYPERPLANE_COMPILED detail::Problem OnlineLearner::checked_batch(const detail::Design& design, const LabelsView& y,
                                                                 const NumbersView& weights) const {
  using namespace detail;
  if (design.cols() != expected_.features) {
    fail("x has ", design.cols(), " features, but the learner expects ", expected_.features);
  }
  check_labels(design.rows(), y, weights);
  const ClassIndex index(expected_.classes);
  Problem batch = problem_on(design);
  std::vector<Index> kept;
  for (Index row = 0; row < design.rows(); ++row) {
    if (weight_of(weights, row) == 0) continue;
    const std::size_t target = to_size(index.find(y[row], row));
    if (class_weights_[target] == 0) continue;
    kept.push_back(row);
    batch.targets.push_back(static_cast<float>(target));
    batch.row_weights.push_back(weight_of(weights, row) * class_weights_[target]);
  }
  if (std::ssize(kept) < design.rows()) batch.design = design.select(std::move(kept));
  TileBuffer buffer;
  batch.design.for_each_tile({0, batch.rows()}, 1, buffer, [&](Index first, const Tile& tile) {
    for (Index i = 0; i < tile.rows(); ++i) {
      tile.for_each_in_row(i, [&](Index col, double value) {
        if (magnitude_bits(value) < magnitude_bits(1e100)) return;
        const Index row = batch.design.source_row(first + i);
        check_feature(value, row, col);
        fail("x has ", value, " in row ", row, ", column ", col,
             ", which is too large; divide the column by a constant");
      });
    }
  });
  return batch;
}

HYPERPLANE_COMPILED void OnlineLearner::learn_design(const detail::Design& design, const LabelsView& y,
                                                     const NumbersView& weights) {
  const detail::Problem batch = checked_batch(design, y, weights);
  if (design.sparse() != sparse_ && batch.planes > 1) {
    members_.front().change_layout(shape(sparse_), shape(design.sparse()));
  }
  sparse_ = design.sparse();
  rows_seen_ += batch.rows();
  const int epochs = solver_.epochs.value_or(1);
  const detail::Members problems(rule_, classes(), batch);
  Random random(random_state_);
  for (Index member = 0; member < problems.count(); ++member) {
    const detail::Problem problem = problems[member];
    detail::OnlineSgd& sgd = members_[detail::to_size(member)];
    const double rows = objective_rows(sgd.rows_seen() + detail::to_double(epochs * problem.rows()));
    for (int epoch = 0; epoch < epochs && problem.rows() > 0; ++epoch) sgd.learn(problem, solver_, rows, random);
  }
  random_state_ = random.state();
}

}  // namespace hyperplane

// Thresholds and calibration that `train` chooses.
#include <cmath>

#include <hyperplane/pipeline/stream.hpp>
#include <hyperplane/pipeline/train.hpp>

#include "support/files.hpp"

namespace pipeline_decisions_test {

using hp::detail::concat;
using support::near;
using support::table_of;

/// About one row in six is positive. With `spoiled`, the last fifth has the opposite labels.
std::string rare_positives(int rows, bool spoiled = false) {
  hp::Random random(1);
  return support::lines("x,w,y", rows, [&](int row) {
    const double x = 6 * random.uniform() - 3;
    const bool positive = random.uniform() < 1 / (1 + std::exp(2.5 - 1.2 * x));
    return concat(x, ',', positive ? 4 : 1, ',', positive != (spoiled && 5 * row >= 4 * rows) ? "yes" : "no");
  });
}

hp::TrainedPipeline train_on(const std::string& text, hp::TrainingOptions options) {
  options.columns.label = "y";
  if (options.columns.weight.empty()) options.columns.drop.emplace_back("w");
  return hp::train(table_of(text), options);
}

double mean_probability(const hp::Evaluation& rows) { return rows.probabilities.col(1).mean(); }

TEST_CASE("a threshold for a goal is saved with the model, and about meets it on held-out rows") {
  const std::string text = rare_positives(3000);
  const auto wary = train_on(text, {.threshold_for = hp::RecallAtLeast{0.9}});
  CHECK(wary.pipeline.model().threshold() == wary.threshold_choice->threshold);
  CHECK(wary.threshold_choice->recall >= 0.9);
  CHECK(wary.evaluation.confusion().recall(1).value() == near(0.9, 0.07));
  const auto by_folds = train_on(text, {.folds = 3, .threshold_for = hp::PrecisionAtLeast{0.5}});
  CHECK(by_folds.evaluation.confusion().precision(1).value() == near(0.5, 0.05));
  const auto other_class = train_on(text, {.positive = "no", .threshold_for = hp::PrecisionAtLeast{0.97}});
  CHECK(other_class.pipeline.model().threshold() > 0.8);
}

TEST_CASE("neither the threshold nor the calibration sees the held-out rows") {
  const hp::TrainingOptions options{.fit = {.class_weights = hp::Balanced{}},
                                    .split = {.shuffle = false},
                                    .threshold_for = hp::BestF1{},
                                    .calibrate = true};
  const auto honest = train_on(rare_positives(500), options);
  const auto spoiled = train_on(rare_positives(500, true), options);
  REQUIRE(honest.evaluation.truth != spoiled.evaluation.truth);
  CHECK(honest.pipeline.model().threshold() == spoiled.pipeline.model().threshold());
  CHECK(honest.evaluation.probabilities == spoiled.evaluation.probabilities);
  CHECK(honest.evaluation.predicted == spoiled.evaluation.predicted);
}

TEST_CASE("under cross-validation, each fold's rows have no say in their own probabilities") {
  // A row's features cannot move the folds, so they can reach its fold-mates only through a leak.
  const hp::TrainingOptions options{.folds = 3, .calibrate = true};
  std::string text = rare_positives(200);
  const auto before = train_on(text, options).evaluation;
  const std::size_t last = text.rfind('\n', text.size() - 2) + 1;
  text.replace(last, text.find(',', last) - last, "2.9");
  const auto after = train_on(text, options).evaluation;
  const hp::Labels folds = hp::stratified_folds(before.truth, 3);
  for (int row = 0; row < 199; ++row) {
    CHECK((before.probabilities(row, 1) == after.probabilities(row, 1)) == (folds[row] == folds[199]));
  }
}

TEST_CASE("calibration gives true probabilities after balancing, and follows the weights") {
  const std::string text = rare_positives(2000);
  hp::TrainingOptions options{.fit = {.class_weights = hp::Balanced{}}};
  CHECK(mean_probability(train_on(text, options).evaluation) > 0.3);
  options.calibrate = true;
  const auto trained = train_on(text, options);
  CHECK(trained.calibrated);
  CHECK(mean_probability(trained.evaluation) == near(trained.evaluation.truth.cast<double>().mean(), 0.1));
  CHECK(trained.pipeline.model_in_own_units().intercepts()[0] == near(-2.5, 0.1));
  options.columns.weight = "w";
  CHECK(train_on(text, options).pipeline.model_in_own_units().intercepts()[0] == near(-2.5 + std::log(4), 0.2));
}

TEST_CASE("the folds that calibrate keep groups whole") {
  // The patient decides the label, and nothing else says anything. Only a model that has seen her can know.
  const std::string text =
      support::lines("patient,w,y", 400, [](int row) { return concat('p', row % 40, ",1,", row % 2); });
  const auto confidence = [&](const std::string& group) {
    return train_on(text, {.split = {.test_fraction = 0}, .group = group, .calibrate = true})
        .evaluation.probabilities.maxCoeff();
  };
  CHECK(confidence("") > 0.95);
  CHECK(confidence("patient") < 0.6);
}

TEST_CASE("a support vector machine gets probabilities and a threshold only by calibration") {
  const std::string text = rare_positives(1000);
  hp::TrainingOptions options{.fit = {.loss = hp::Loss::squared_hinge}, .threshold_for = hp::BestF1{}};
  CHECK_ERROR("add `.calibrate`", train_on(text, options));
  options.calibrate = true;
  const auto trained = train_on(text, options);
  REQUIRE(trained.pipeline.model().has_probabilities());
  CHECK(trained.evaluation.log_loss() == near(train_on(text, {}).evaluation.log_loss(), 0.02));
}

TEST_CASE("decisions that cannot be made are refused") {
  const std::string text = rare_positives(100);
  CHECK_ERROR("not both", train_on(text, {.threshold = 0.3, .threshold_for = hp::BestF1{}}));
  CHECK_ERROR("needs two classes", train_on(text + "1,1,maybe\n", {.threshold_for = hp::BestF1{}}));
  CHECK_ERROR("has the label \"maybe\"", train_on(text + "1,1,maybe\n", {.calibrate = true}));
  CHECK_ERROR("intercept", train_on(text, {.fit = {.intercept = false}, .calibrate = true}));
  support::Folder folder;
  CHECK_ERROR("`.calibrate` is not available", hp::train_streaming(folder.file(text), {.calibrate = true}));
  CHECK_ERROR("`.threshold_for` is not available",
              hp::train_streaming(folder.file(text), {.threshold_for = hp::BestF1{}}));
  CHECK_FALSE(train_on(text, {.fit = {.l2 = 0}, .calibrate = true}).pipeline.inference());
}

}  // namespace pipeline_decisions_test

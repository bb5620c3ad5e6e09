#include <hyperplane/data/iris.hpp>
#include <hyperplane/pipeline/coefficients.hpp>
#include <hyperplane/pipeline/train.hpp>

#include "support/files.hpp"

namespace train_test {

using hp::detail::concat;
using support::near;
using support::table_of;

constexpr const char* iris_file = HYPERPLANE_SOURCE_DIR "/data/iris.csv";

hp::TrainedPipeline train_on(const std::string& text, const hp::TrainingOptions& options = {}) {
  std::istringstream stream(text);
  return hp::train({stream, "file"}, options);
}

/// Two classes that overlap.
std::string noisy_rows(int count = 200) {
  hp::Random random(1);
  return support::lines("size,colour,label", count, [&](int i) {
    return concat(100 + 10 * (i % 2 + random.normal()), ',', random.below(2) ? "red" : "blue", ',',
                  i % 2 ? "yes" : "no");
  });
}

std::map<std::string, double> weights_of(const hp::Pipeline& pipeline) {
  std::map<std::string, double> weights;
  hp::for_each_coefficient(pipeline,
                           [&](const hp::NamedCoefficient& row) { weights[std::string(row.feature)] = row.weight; });
  return weights;
}

TEST_CASE("Iris is scored on held-out rows, and then fitted on all") {
  const auto trained = hp::train(iris_file, {.standardize = false});
  CHECK(trained.rows == 150);
  CHECK(trained.evaluation.scored_rows == "30 held-out rows");
  CHECK(trained.evaluation.accuracy() >= 0.9);
  CHECK(trained.report.objective == near(28.8863166041, 1e-6));
  CHECK(hp::evaluate(trained.pipeline, iris_file).log_loss() == near(0.119636678, 1e-3));
  const auto on_all = hp::train(iris_file, {.standardize = false, .split = {.test_fraction = 0}});
  CHECK(on_all.evaluation.accuracy() == near(146.0 / 150));
}

TEST_CASE("weights in the columns' own units give the same scores on raw numbers") {
  const hp::Pipeline pipeline = hp::train(iris_file).pipeline;
  const hp::Matrix<double> through_encoding = pipeline.predict(hp::read_table(iris_file)).probabilities;
  CHECK(support::distance(pipeline.model_in_own_units().predict_proba(hp::load_iris().x), through_encoding) < 1e-12);
}

TEST_CASE("without an intercept, standardising does not bring one in") {
  CHECK(weights_of(train_on(noisy_rows(), {.fit = {.intercept = false}}).pipeline)["(intercept)"] == 0);
}

TEST_CASE("an unpenalised fit has standard errors in own units, against a base level") {
  // With one two-level column, the estimates are the log-odds of the counts 1:3 and 3:1.
  const auto text = [](const char* low, const char* high) {
    return support::lines("x,label", 8, [&](int i) { return concat(i < 4 ? low : high, ',', "00010111"[i]); });
  };
  for (const auto& [rows, unit] : {std::pair(text("a", "b"), 1.0), std::pair(text("0", "10"), 10.0)}) {
    const auto trained = train_on(rows, {.fit = {.l2 = 0}, .split = {.test_fraction = 0}});
    REQUIRE(trained.pipeline.inference());
    const auto& table = trained.pipeline.inference()->coefficients;
    REQUIRE(table.size() == 2);
    CHECK(table[0].estimate == near(-1.0986122887, 1e-6));
    CHECK(table[0].std_error == near(1.1547005384, 1e-6));
    CHECK(table[1].estimate * unit == near(2.1972245773, 1e-6));
    CHECK(table[1].std_error * unit == near(1.6329931619, 1e-6));
  }
  support::check_mentions(std::get<std::string>(train_on(text("a", "b")).pipeline.standard_errors()), "penalty");
}

TEST_CASE("the held-out rows teach nothing, not even to the encoding or the penalty") {
  const hp::TrainingOptions options{.auto_penalty = hp::AutoPenalty::l2, .split = {.shuffle = false}};
  const auto plain = train_on(noisy_rows(199) + "100,red,yes\n", options);
  const auto wild = train_on(noisy_rows(199) + "1e6,green,no\n", options);
  CHECK(plain.options.l2 == wild.options.l2);
  CHECK(support::distance(plain.evaluation.probabilities.topRows(39), wild.evaluation.probabilities.topRows(39)) == 0);
}

TEST_CASE("cross-validation scores each row by the model of the other folds") {
  const hp::Dataset iris = hp::load_iris();
  const hp::Options close{.solver = hp::Exact{.tolerance = 1e-12}};
  const auto trained = hp::train(iris_file, {.fit = close, .standardize = false, .folds = 3});
  const hp::Labels fold = hp::stratified_folds(iris.y, 3);
  const hp::Vector<double> outside = (fold.array() != fold[77]).cast<double>();
  const auto model = hp::SoftmaxRegression(close).fit(iris.x, iris.y, outside).model;
  CHECK(trained.evaluation.truth == iris.y);
  CHECK(support::distance(trained.evaluation.probabilities.row(77), model.predict_proba(iris.x).row(77)) < 1e-4);
}

TEST_CASE("the positive class and the threshold decide the predictions") {
  const auto usual = train_on(noisy_rows()).pipeline;
  const auto wary = train_on(noisy_rows(), {.positive = "NO", .threshold = 0.1}).pipeline;
  CHECK(wary.class_names() == hp::Names{"yes", "no"});
  CHECK(weights_of(wary)["size"] == near(-weights_of(usual)["size"], 1e-3));
  CHECK(usual.predict({{"size", 112}, {"colour", "red"}}).label == "yes");
  CHECK(wary.predict({{"size", 112}, {"colour", "red"}}).label == "no");
  CHECK(train_on("1 1:1\n0 1:-1\n", {.positive = "0"}).pipeline.model().weights()(0, 0) < 0);
  CHECK_ERROR("the classes are \"no\", \"yes\"", train_on(noisy_rows(), {.positive = "maybe"}));
  CHECK_ERROR("`.threshold` needs two classes", hp::train(iris_file, {.threshold = 0.3}));
}

TEST_CASE("what makes a score too good is pointed out, and nothing else") {
  hp::Random random(2);
  const auto leaky = support::lines("a,refund,desk,label", 300, [&](int i) {
    return concat(random.normal(), ',', i % 2 * (1 + random.uniform()), ",desk", i % 10, ',', i % 2);
  });
  CHECK_SAYS("each of \"refund\", \"desk\" alone nearly decides", train_on(leaky).evaluation.remarks.warnings);
  const std::string rows = noisy_rows();
  CHECK(train_on(rows).evaluation.remarks.warnings.empty());
  CHECK_SAYS("also among the training rows",
             train_on(rows + rows.substr(rows.find('\n') + 1)).evaluation.remarks.warnings);
  CHECK_SAYS("too few rows", train_on("1 1:1\n0 1:-1\n").evaluation.remarks.warnings);
}

TEST_CASE("slips in the label are pointed out") {
  const auto trained = train_on(noisy_rows() + "100,red,yés\n100,red,\n", {.auto_penalty = hp::AutoPenalty::l2});
  CHECK(trained.rows == 201);
  CHECK_SAYS("1 row with no label", trained.evaluation.remarks.notes);
  CHECK_SAYS("both \"yes\" and \"yés\"", trained.evaluation.remarks.warnings);
  CHECK_SAYS("only one row has the label \"yés\"", trained.evaluation.remarks.warnings);
}

TEST_CASE("rows that cannot give a model are refused") {
  CHECK_ERROR("has no rows", train_on("a,label\n"));
  CHECK_ERROR("is empty in every row", train_on("a,label\n1,\n2,\n"));
  CHECK_ERROR("at least two classes", train_on("a,label\n1,x\n2,x\n"));
  CHECK_ERROR("looks continuous", train_on(noisy_rows(), {.columns = {.label = "size"}}));
  CHECK_ERROR("no training row has the label \"virginica\"",
              hp::train(iris_file, {.split = {.test_fraction = 0.4, .shuffle = false}}));
  CHECK_ERROR("class \"z\" has one row", train_on(noisy_rows() + "1,red,z\n", {.folds = 5}));
  CHECK_ERROR("no columns to name", train_on("1 1:1\n0 1:-1\n", {.columns = {.drop = {"1"}}}));
  CHECK_ERROR("`.text`", train_on(support::lines("note,team", 60, [](int i) {
                return concat("please reset my password ", i, ",t", i % 2);
              })));
}

}  // namespace train_test

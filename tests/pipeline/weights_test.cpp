// A column of row weights, from the file to the model and its scores.
#include <hyperplane/io/report_page.hpp>
#include <hyperplane/pipeline/stream.hpp>
#include <hyperplane/pipeline/train.hpp>

#include "support/files.hpp"

namespace weights_test {

using hp::detail::concat;
using support::distance;
using support::near;
using support::table_of;

/// The same rows twice: with weights from 0 to 4, and written out so many times. Positive rows weigh more.
struct Twins {
  std::string weighted = "x,w,town,y\n";
  std::string repeated = weighted;

  explicit Twins(std::uint64_t seed, int classes = 2, int rows = 150) {
    hp::Random random(seed);
    for (int row = 0; row < rows; ++row) {
      const int y = row % classes;
      const std::string x = random.below(12) == 0 ? "" : concat(y + 3 * random.uniform());
      const std::string rest = concat(",t", random.below(3), ",c", y, '\n');
      const hp::Index weight = random.below(y == 1 ? 5 : 3);
      weighted += concat(x, ',', weight, rest);
      for (hp::Index copy = 0; copy < weight; ++copy) repeated += concat(x, ",1", rest);
    }
  }
};

hp::TrainingOptions by_weight(hp::TrainingOptions options = {}) {
  options.columns.weight = "w";
  return options;
}

TEST_CASE("whole-number weights give the model and the scores of repeated rows") {
  const hp::Exact tight{.tolerance = 1e-13};
  const std::vector<hp::Options> fits{{.solver = tight},
                                      {.l2 = 0.1, .l1 = 2, .solver = tight},
                                      {.solver = tight, .class_weights = hp::Balanced{}},
                                      {.l2 = 0}};
  std::uint64_t seed = 0;
  for (const int classes : {2, 3}) {
    for (const hp::Options& fit : fits) {
      const Twins twins(++seed, classes);
      const hp::TrainingOptions options = by_weight({.fit = fit, .split = {.test_fraction = 0}});
      const auto once = hp::train(table_of(twins.weighted), options);
      const auto often =
          hp::train(table_of(twins.repeated), {.columns = {.drop = {"w"}}, .fit = fit, .split = options.split});
      CAPTURE(seed);
      REQUIRE(once.pipeline.feature_names() == often.pipeline.feature_names());
      CHECK(distance(once.pipeline.model().weights(), often.pipeline.model().weights()) < 1e-5);
      CHECK(once.report.objective == near(often.report.objective));
      CHECK(once.evaluation.log_loss() == near(often.evaluation.log_loss(), 1e-6));
      CHECK(once.evaluation.baseline() == near(often.evaluation.baseline()));
      CHECK(once.evaluation.confusion().counts() == often.evaluation.confusion().counts());
      if (fit.l2 != 0) continue;
      REQUIRE(once.pipeline.inference());
      CHECK(once.pipeline.inference()->coefficients[1].std_error ==
            near(often.pipeline.inference()->coefficients[1].std_error, 1e-6));
    }
  }
}

TEST_CASE("evaluate counts rows by a column, and predictions do not need it") {
  const Twins twins(1);
  support::Folder folder;
  const hp::Pipeline pipeline = hp::train(table_of(twins.weighted), by_weight()).pipeline;
  const hp::Evaluation once = hp::evaluate(pipeline, folder.file(twins.weighted), {}, 0, "w");
  const hp::Evaluation often = hp::evaluate(pipeline, folder.file(twins.repeated));
  CHECK(once.accuracy() == near(often.accuracy()));
  CHECK(once.log_loss() == near(often.log_loss()));
  CHECK(once.roc_auc().value() == near(hp::roc_auc(often.truth, often.probabilities.col(1)).value()));
  CHECK(once.average_precision().value() ==
        near(hp::average_precision(often.truth, often.probabilities.col(1)).value()));
  CHECK_SAYS("each row counts once, although", often.remarks.notes);
  CHECK_SAYS("of weight 0", once.remarks.notes);
  const std::string accuracy = hp::detail::percent(often.accuracy());
  support::check_mentions(hp::html_report(pipeline, once), "The model gets " + accuracy);
  CHECK(pipeline.predict({{"x", 4}, {"town", "t1"}}).label == "c1");
}

TEST_CASE("a file with no header may lack the weight along with the label") {
  const std::string text =
      support::lines("7,1,a,0", 40, [](int row) { return concat(row * 7 % 11, ',', 1 + row % 3, ",a,", row % 2); });
  const hp::Pipeline pipeline = hp::train(table_of(text), {.columns = {.drop = {"3"}, .weight = "2"}}).pipeline;
  const auto probabilities = [&](const std::string& rows) {
    return pipeline.predict(table_of(rows, {.header = false})).probabilities;
  };
  CHECK(probabilities("3,a\n9,a\n") == probabilities("3,5,a,0\n9,5,a,1\n"));
}

TEST_CASE("the penalty search follows the weights") {
  // Heavy rows follow x. Light ones, which are as many, go against it.
  hp::Random random(3);
  const std::string text = support::lines("x,w,y", 200, [&](int row) {
    const bool heavy = row % 4 < 2;
    return concat((row % 2 == heavy ? 1 : -1) + random.uniform(), heavy ? ",20," : ",1,", row % 2);
  });
  const auto trained = hp::train(table_of(text), by_weight({.auto_penalty = hp::AutoPenalty::l2}));
  const std::vector<double>& losses = trained.penalty_choice->losses;
  CHECK(*std::min_element(losses.begin(), losses.end()) < 0.3);
  CHECK(trained.evaluation.accuracy() > 0.9);
}

TEST_CASE("streaming follows the weights") {
  support::Folder folder;
  const auto path = folder.file(Twins(2, 2, 600).weighted);
  for (const hp::ClassWeights& classes : {hp::ClassWeights(), hp::ClassWeights(hp::Balanced{})}) {
    const hp::TrainingOptions options = by_weight({.fit = {.class_weights = classes}});
    const auto streamed = hp::train_streaming(path, options);
    CHECK(streamed.report.objective == near(hp::train(path, options).report.objective, 0.01));
    CHECK(std::ssize(streamed.evaluation.weights) == streamed.evaluation.truth.size());
  }
}

TEST_CASE("rows of weight 0 bring no class, and weights that cannot work are refused") {
  const std::string rows = "x,w,y\n1,1,a\n2,2,b\n3,1,a\n5,1,b\n";
  const auto trained = hp::train(table_of(rows + "oops,0,c\n7,,\n"), by_weight());
  CHECK(trained.pipeline.class_names() == hp::Names{"a", "b"});
  CHECK(trained.rows == 4);
  CHECK_ERROR("line 6", hp::train(table_of(rows + "4,-2,a\n"), by_weight()));
  CHECK_ERROR("every row has the weight 0", hp::train(table_of("x,w,label\n1,0,a\n2,0,b\n"), by_weight()));
  CHECK_SAYS("average 0.25, so the usual penalty is too strong",
             hp::train(table_of("x,w,label\n1,0.25,a\n2,0.25,b\n"), by_weight()).evaluation.remarks.warnings);
  support::Folder folder;
  CHECK_ERROR("LIBSVM", hp::train(folder.file("1 1:2\n-1 2:1\n"), by_weight()));
}

TEST_CASE("uneven weights and groups both widen the accuracy's interval") {
  hp::Labels truth = hp::Labels::Zero(200), predicted(200), own(200), tens(200);
  std::vector<double> weights(200);
  for (int row = 0; row < 200; ++row) {
    predicted[row] = row < 50;
    own[row] = row;
    tens[row] = row / 10;
    weights[hp::detail::to_size(row)] = row % 2 == 0 ? 900 : 100;
  }
  const hp::Interval uneven = hp::accuracy_interval(truth, predicted, weights);
  CHECK(uneven.low < hp::accuracy_interval(truth, predicted).low);
  CHECK(hp::grouped_accuracy_interval(truth, predicted, own, 0.95, weights).low == near(uneven.low, 1e-3));
  CHECK(hp::grouped_accuracy_interval(truth, predicted, tens, 0.95, weights).low ==
        near(hp::grouped_accuracy_interval(truth, predicted, tens).low));
}

}  // namespace weights_test

// What holds whether a file is trained on in memory or in chunks.
#include <hyperplane/io/c_export.hpp>
#include <hyperplane/io/liblinear.hpp>
#include <hyperplane/io/model_file.hpp>
#include <hyperplane/pipeline/stream.hpp>
#include <hyperplane/pipeline/train.hpp>

#include "support/files.hpp"

namespace both_ways_test {

using hp::detail::concat;

hp::TrainedPipeline train(bool streaming, const std::string& text, hp::TrainingOptions options = {}) {
  support::Folder folder;
  const auto path = folder.file(text);
  if (streaming) options.fit.solver = hp::Sgd{.epochs = 20};
  return streaming ? hp::train_streaming(path, options) : hp::train(path, options);
}

/// The subjects take turns. Their features tell who they are, and nothing of their classes.
std::string visits(const std::string& id_name, int subjects, int each, int features = 50) {
  std::string header = id_name;
  for (int column = 0; column < features; ++column) header += concat(",f", column);
  hp::Random noise(1);
  return support::lines(header + ",label", subjects * each, [&](int row) {
    hp::Random traits(hp::detail::mix(9, hp::detail::to_size(row % subjects)));
    std::string line = concat('p', row % subjects);
    for (int column = 0; column < features; ++column) line += concat(',', traits.normal() + 0.1 * noise.normal());
    return concat(line, ',', row % subjects % 2);
  });
}

TEST_CASE("the score follows an id that repeats, or the column that is named") {
  const std::string with_id = visits("patient_id", 80, 5);
  const std::string with_name = visits("who", 80, 5);
  for (const bool streaming : {false, true}) {
    const hp::Evaluation honest = train(streaming, with_id).evaluation;
    CHECK(honest.accuracy() < 0.75);
    CHECK(honest.truth.size() == (streaming ? 80 : 400));
    const hp::Interval interval = honest.accuracy_interval();
    CHECK(interval.high - interval.low > 3 / std::sqrt(honest.truth.size()));  // strangers would give under 2
    CHECK_SAYS("same \"patient_id\" are held out together", honest.remarks.notes);
    CHECK(honest.remarks.warnings.empty());
    CHECK(train(streaming, with_id, {.columns = {.drop = {"patient_id"}}}).evaluation.accuracy() < 0.75);
    CHECK(train(streaming, with_id, {.group = ""}).evaluation.accuracy() > 0.85);
    CHECK(train(streaming, with_name).evaluation.accuracy() > 0.85);
    CHECK(train(streaming, with_name, {.group = "who"}).evaluation.accuracy() < 0.75);
    CHECK_SAYS("whatever their", train(streaming, with_id, {.split = {.shuffle = false}}).evaluation.remarks.notes);
    CHECK_ERROR("is the label", train(streaming, with_id, {.group = "label"}));
    CHECK_ERROR("has no column \"ward\"", train(streaming, with_id, {.group = "ward"}));
    CHECK_ERROR("no column to be", train(streaming, "1 1:1\n0 2:1\n", {.group = "ward"}));
  }
  const hp::TrainedPipeline tuned = train(false, with_id, {.auto_penalty = hp::AutoPenalty::l2, .folds = 2});
  CHECK(tuned.evaluation.accuracy() < 0.75);
  CHECK(tuned.options.effective_l2() > 30);
}

TEST_CASE("an id counts as repeating among any number of subjects, but not if they are few or have a row each") {
  const auto is_grouped = [](bool streaming, int subjects, int each) {
    const hp::Evaluation scores = train(streaming, visits("id", subjects, each, 1),
                                        {.columns = {.drop = {"id"}}, .split = {.test_fraction = 0.25}})
                                      .evaluation;
    CHECK(hp::detail::to_double(scores.truth.size()) == support::near(0.25 * subjects * each, 0.1));
    return support::joined(scores.remarks.notes).find("together") != std::string::npos;
  };
  for (const bool streaming : {false, true}) {
    CHECK(is_grouped(streaming, 5000, 2));
    CHECK(is_grouped(streaming, 20, 10));
    CHECK_FALSE(is_grouped(streaming, 19, 10));
    CHECK_FALSE(is_grouped(streaming, 200, 1));
  }
}

TEST_CASE("both ways make the same remarks") {
  hp::Random random(2);
  const std::string text =
      support::lines("a,refund,label", 300,
                     [&](int i) { return concat(random.normal(), ',', i % 2 * (1 + random.uniform()), ',', i % 2); }) +
      "0.5,0,2\n0.5,0,\n";
  const auto remarks = [&](bool streaming) {
    const hp::Remarks all = train(streaming, text).evaluation.remarks;
    return std::pair(hp::Names(all.notes.begin() + 1, all.notes.end()), all.warnings);
  };
  const auto [notes, warnings] = remarks(true);
  CHECK_SAYS("\"refund\" alone nearly decides", warnings);
  CHECK_SAYS("only one row has the label \"2\"", warnings);
  CHECK_SAYS("1 row with no label", notes);
  CHECK(remarks(false) == std::pair(notes, warnings));
}

TEST_CASE("rows that are alike because there are few columns are not called duplicates") {
  hp::Random random(3);
  const auto survey = [&](int columns, int rows) {
    std::string header = "age";
    for (int column = 1; column < columns; ++column) header += concat(",q", column);
    return support::lines(header + ",label", rows, [&](int /*row*/) {
      std::string line = concat(20 + random.below(50));
      for (int column = 1; column < columns; ++column) line += concat(',', random.below(5));
      return concat(line, ',', random.below(2));
    });
  };
  for (const int columns : {1, 2, 3, 4}) CHECK(train(false, survey(columns, 1000)).evaluation.remarks.warnings.empty());
  const std::string detailed = survey(12, 300);
  CHECK_SAYS("duplicates",
             train(false, detailed + detailed.substr(detailed.find('\n', 5000) + 1)).evaluation.remarks.warnings);
}

TEST_CASE("a model of scattered LIBSVM indices has weights only for those that occur") {
  const auto rows = [](int spacing) {
    hp::Random random(4);
    return support::lines("", 120, [&](int i) {
      return concat(i % 3, ' ', 1 + spacing * (i % 3 + random.below(3)), ':', random.uniform(), ' ', 1 + spacing * 5,
                    ":1");
    });
  };
  support::Folder folder;
  for (const bool streaming : {false, true}) {
    const hp::Pipeline close = train(streaming, rows(1)).pipeline;
    const hp::Pipeline trained = train(streaming, rows(19'999'999)).pipeline;
    CHECK(trained.model().weights() == close.model().weights());
    CHECK(trained.feature_names().back() == "99999996");
    CHECK(hp::to_c_header(trained, "model").size() < 10'000);
    hp::save(trained, folder / "model");
    CHECK(file_size(folder / "model") < 3000);
    const hp::Evaluation scores =
        hp::evaluate(hp::load_pipeline(folder / "model"), folder.file(rows(19'999'999) + "0 7:1\n"));
    CHECK(scores.probabilities.topRows(120) == hp::evaluate(close, folder.file(rows(1))).probabilities);
    CHECK_SAYS("ignored 1 value", scores.remarks.warnings);
    CHECK_ERROR("index above the limit", train(streaming, rows(20'000'000)));
  }
  const auto path = folder.file(rows(3000));
  const hp::Pipeline trained = hp::train(path, {.rule = hp::Rule::one_vs_rest}).pipeline;
  const hp::Matrix<double> expected = hp::evaluate(trained, path).probabilities;
  hp::save(trained, folder / "model");
  CHECK(trained.model().features() == 6);
  CHECK(support::distance(hp::load_model(folder / "model").predict_proba(hp::load_libsvm(path).x), expected) < 1e-12);
  const hp::Pipeline exported = hp::load_pipeline(folder.file(hp::to_liblinear(trained).text));
  CHECK(support::distance(hp::evaluate(exported, path).probabilities, expected) < 1e-12);
}

}  // namespace both_ways_test

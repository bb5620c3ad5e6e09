// Column kinds from end to end, in memory and streamed.
#include <hyperplane/pipeline/evaluation.hpp>
#include <hyperplane/pipeline/stream.hpp>
#include <hyperplane/pipeline/train.hpp>

#include "support/files.hpp"

namespace columns_test {

using hp::detail::concat;

/// The label follows "a", which lies around `centre`. Some rows get a `wild` cell, whatever their label.
std::string measured(std::uint64_t seed, double centre, const std::vector<int>& wild_rows = {}, double wild = 0) {
  hp::Random random(seed);
  return support::lines("a,b,label", 600, [&](int row) {
    const double a = random.normal();
    const double b = random.normal();
    const bool is_wild = std::find(wild_rows.begin(), wild_rows.end(), row) != wild_rows.end();
    return concat(hp::detail::number_text(is_wild ? wild : centre + a), ',', b, ',', 2 * a + random.normal() > 0);
  });
}

const hp::NumberColumn& first_column(const hp::TrainedPipeline& trained) {
  return *trained.pipeline.encoding()->columns.at(0).number();
}

TEST_CASE("wild cells cannot spoil a model, wherever they stand") {
  support::Folder folder;
  hp::Random random(4);
  for (const auto& [centre, wild] : {std::pair(0.0, 999999.0), {0, -1e300}, {0, 99}, {1.7e9, 0}, {1500, 2000}}) {
    const auto fresh = folder.file(measured(2, centre));
    const double clean = hp::evaluate(hp::train(folder.file(measured(1, centre))).pipeline, fresh).log_loss();
    for (const int count : {1, 1, 3}) {
      std::vector<int> rows;
      while (std::ssize(rows) < count) rows.push_back(static_cast<int>(random.below(600)));
      const auto trained = hp::train(folder.file(measured(1, centre, rows, wild)));
      CHECK(hp::evaluate(trained.pipeline, fresh).log_loss() < clean + 0.02);
      const int line = *std::min_element(rows.begin(), rows.end()) + 2;
      CHECK_SAYS(concat("line ", line, ": "), trained.evaluation.remarks.warnings);
    }
  }
}

TEST_CASE("a far value counts as the model's limit, which streaming finds too") {
  support::Folder folder;
  const auto path = folder.file(measured(1, 0, {17}, 999999));
  const auto trained = hp::train(path);
  const auto streamed = hp::train_streaming(path, {});
  const double limit = first_column(trained).limits.value().greatest;
  CHECK(first_column(streamed).limits.value().greatest == limit);
  CHECK(first_column(streamed).scale == support::near(first_column(trained).scale));
  const hp::Prediction beyond = trained.pipeline.predict({{"a", 1e6}, {"b", 0}});
  CHECK(beyond.probabilities == trained.pipeline.predict({{"a", limit}, {"b", 0}}).probabilities);
  CHECK_SAYS("far from the training values", beyond.warnings);
}

TEST_CASE("an exact fit takes a wild cell as it is, with a warning") {
  const hp::Table table = support::table_of(measured(1, 0, {17}, 9999));
  for (const hp::TrainingOptions& options : {hp::TrainingOptions{.fit = {.l2 = 0}}, {.standardize = false}}) {
    const auto trained = hp::train(table, options);
    CHECK(!first_column(trained).limits);
    CHECK_SAYS("line 19: 9999 in \"a\" lies far", trained.evaluation.remarks.warnings);
  }
}

TEST_CASE("heavy tails, rare values and a common code are not wild") {
  hp::Random random(6);
  const auto row = [&](int i) {
    return concat(std::exp(random.normal()), ',', i % 40 ? 0 : -std::log(random.uniform()), ',', i % 900 == 0, ',',
                  i % 30 ? 999 : random.below(20), ',', random.below(2));
  };
  const auto trained = hp::train(support::table_of(support::lines("a,b,c,d,label", 2000, row)));
  CHECK(support::joined(trained.evaluation.remarks.warnings).find("lies far") == std::string::npos);
}

TEST_CASE("the class NA is learned and scored, even if it fills the file's start") {
  support::Folder folder;
  hp::Random random(8);
  const auto path = folder.file(support::lines("x,label", 91, [&](int i) {
    const int region = i / 30;
    return concat(9 * region + random.normal(), ',', std::array{"NA", "EU", "AS", ""}[hp::detail::to_size(region)]);
  }));
  for (const auto& trained : {hp::train(path), hp::train_streaming(path, {})}) {
    CHECK(trained.pipeline.class_names() == hp::Names{"AS", "EU", "NA"});
    CHECK(trained.rows == 90);
    const hp::Evaluation scores = hp::evaluate(trained.pipeline, path);
    CHECK((scores.truth.size() == 90 && scores.accuracy() > 0.95));
  }
  CHECK(hp::train(path, {.format = {.missing = {"NA"}}}).pipeline.class_names() == hp::Names{"AS", "EU"});
}

TEST_CASE("a trend in time carries over to later dates") {
  const auto row = [](int i) { return concat(1 + i % 28, '/', 1 + i / 28, "/2023,", i > 100); };
  support::Folder folder;
  const auto path = folder.file(support::lines("day,label", 300, row));
  CHECK(hp::train(path, {.split = {.shuffle = false}}).evaluation.accuracy() == 1);
  CHECK(hp::train_streaming(path, {.split = {.shuffle = false}}).evaluation.accuracy() == 1);
}

}  // namespace columns_test

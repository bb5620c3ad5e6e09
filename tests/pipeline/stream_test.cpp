#include <hyperplane/pipeline/detail/chunked/row_spill.hpp>
#include <hyperplane/pipeline/stream.hpp>
#include <hyperplane/pipeline/train.hpp>

#include "support/files.hpp"

namespace stream_test {

using hp::detail::concat;
using support::near;

/// Sorted by label, with missing cells, a category and a few rows that have no label.
std::string sorted_table(int rows) {
  hp::Random random(1);
  return support::lines("size,town,label", rows, [&](int row) {
    const int label = row * row / rows * 3 / rows;
    return concat(row % 9 == 0 ? "" : concat(1000 * (label + random.normal())), ",town ", label + random.below(4), ',',
                  row % 100 == 1 ? "" : concat("class ", label));
  });
}

std::string sorted_libsvm(int rows) {
  hp::Random random(2);
  return support::lines("# sorted", rows, [&](int row) {
    const int label = 2 * row / rows;
    return concat(2 * label - 1, ' ', random.below(20), ":1 ", 20 + random.below(20) + 5 * label, ':',
                  random.uniform());
  });
}

TEST_CASE("streaming a sorted file comes within 1% of the optimum, for each kind of file, rule and weighting") {
  support::Folder folder;
  const auto table = folder.file(sorted_table(3000));
  const auto libsvm = folder.file(sorted_libsvm(3000));
  const std::vector<std::pair<std::filesystem::path, hp::TrainingOptions>> cases{
      {table, {}},
      {table, {.rule = hp::Rule::one_vs_one, .fit = {.class_weights = hp::Balanced{}}}},
      {table, {.rule = hp::Rule::one_vs_rest, .fit = {.l1 = 5}, .standardize = false}},
      {libsvm, {.fit = {.l2 = 10}, .positive = "-1", .threshold = 0.4}}};
  for (const auto& [path, options] : cases) {
    const hp::TrainedPipeline whole = hp::train(path, options);
    const hp::TrainedPipeline streamed = hp::train_streaming(path, options);
    CHECK(streamed.report.objective == near(whole.report.objective, 0.01));
    CHECK(streamed.report.objective > whole.report.objective * (1 - 1e-6));
    CHECK_FALSE(streamed.report.converged);
    CHECK(streamed.rows == whole.rows);
    CHECK(streamed.pipeline.class_names() == whole.pipeline.class_names());
    CHECK(streamed.pipeline.feature_names() == whole.pipeline.feature_names());
    CHECK(streamed.pipeline.model().threshold() == options.threshold);
    CHECK(streamed.evaluation.scored_rows.ends_with("held-out rows"));
    CHECK(std::abs(streamed.evaluation.truth.size() - whole.evaluation.truth.size()) <= 3);
    CHECK(streamed.evaluation.log_loss() == near(whole.evaluation.log_loss(), 0.15));
  }
}

TEST_CASE("held-out rows teach a streamed score nothing") {
  support::Folder folder;
  hp::Random random(3);
  const auto path =
      folder.file(support::lines("name,label", 400, [&](int row) { return concat('n', row, ',', random.below(2)); }));
  hp::TrainingOptions options{.columns = {.categorical = {"name"}}, .fit = {.l2 = 0.1}, .keep_features = true};
  const auto honest = hp::train_streaming(path, options).evaluation;
  CHECK(honest.accuracy() < 0.65);
  CHECK(std::get<hp::SparseMatrix<double>>(honest.features).nonZeros() == honest.truth.size());
  options.split.test_fraction = 0;
  const auto memorised = hp::train_streaming(path, options).evaluation;
  CHECK(memorised.accuracy() == 1);
  CHECK(memorised.scored_rows == "400 training rows");
}

TEST_CASE("a stream that is stopped anywhere resumes to the same bits") {
  support::Folder folder;
  const auto path = folder.file(sorted_table(1500));
  hp::TrainingOptions options{.fit = {.solver = hp::Sgd{.epochs = 6}}};
  const auto steady = hp::train_streaming(path, options);
  const hp::StreamOptions stream{.checkpoint = folder / "checkpoint"};
  int calls = 0;
  options.fit.progress = [&](const hp::Progress& /*progress*/) { return ++calls % 5 != 0; };
  CHECK_ERROR("callback", hp::train_streaming(path, options, stream));
  CHECK_ERROR("callback", hp::train_streaming(path, options, stream));
  const auto resumed = hp::train_streaming(path, options, stream);
  CHECK(calls == 12);
  CHECK(resumed.pipeline.model().weights() == steady.pipeline.model().weights());
  CHECK(resumed.evaluation.probabilities == steady.evaluation.probabilities);
  CHECK(folder.size() == 2);
  CHECK_ERROR("other data", hp::train_streaming(folder.file(sorted_table(1501)), options, stream));
}

TEST_CASE("streaming refuses what it cannot do, and leaves other files alone") {
  support::Folder folder;
  const auto path = folder.file(sorted_table(300));
  const auto other = folder.file("someone's notes");
  CHECK_ERROR("not a hyperplane checkpoint", hp::train_streaming(path, {}, {.checkpoint = other}));
  CHECK(support::content_of(other) == "someone's notes");
  CHECK_ERROR("`.folds`", hp::train_streaming(path, {.folds = 5}));
  CHECK_ERROR("auto", hp::train_streaming(path, {.auto_penalty = hp::AutoPenalty::l1}));
  CHECK_ERROR("sorted by label", hp::train_streaming(path, {.split = {.test_fraction = 0.5, .shuffle = false}}));
  CHECK_ERROR("scratch", hp::train_streaming(path, {}, {.scratch = folder / "absent"}));
  CHECK_ERROR("several times", hp::train_streaming("/dev/null", {}));
  CHECK_ERROR("cannot read", hp::train_streaming(folder / "absent", {}));
}

TEST_CASE("a spill's batches hold each row once, and mix the classes of a sorted file") {
  support::Folder folder;
  constexpr hp::Index rows = 12'000;
  hp::FeatureMatrix x = hp::Matrix<double>(hp::Matrix<double>::Zero(1, 127));
  hp::detail::RowSpill spill(folder / "", {.cols = 127});
  for (int row = 0; row < rows; ++row) spill.add(x, 0, row);
  spill.end_page();
  REQUIRE(spill.batches() == 3);
  for (const std::uint64_t round : {0U, 1U, 2U}) {
    std::vector<int> times(rows);
    hp::detail::RowBlock block{.cols = 127};
    for (hp::Index batch = 0; batch < spill.batches(); ++batch) {
      spill.read(batch, round, block);
      for (const int row : block.labels) ++times[hp::detail::to_size(row)];
      CHECK(std::abs(
                10 * std::count_if(block.labels.begin(), block.labels.end(), [](int row) { return row < rows / 10; }) -
                block.rows()) < 200);
    }
    CHECK(times == std::vector(rows, 1));
  }
}

}  // namespace stream_test

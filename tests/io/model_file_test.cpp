#include <hyperplane/core/random.hpp>
#include <hyperplane/data/csv.hpp>
#include <hyperplane/io/model_file.hpp>
#include <hyperplane/pipeline/train.hpp>

#include "support/files.hpp"

namespace model_file_test {

constexpr const char* version_1 = HYPERPLANE_SOURCE_DIR "/tests/io/version_1.json";

hp::Pipeline from_text(const std::string& text) {
  std::istringstream stream(text);
  return hp::load_pipeline(stream, "file");
}

hp::Pipeline edited(const std::string& old_text, const std::string& new_text) {
  std::string text = support::content_of(version_1);
  return from_text(text.replace(text.find(old_text), old_text.size(), new_text));
}

TEST_CASE("a version 1 file still opens, and means what it meant") {
  const hp::Pipeline pipeline = hp::load_pipeline(version_1);
  const auto score = [&](const hp::Record& record) {
    const hp::Vector<double> p = pipeline.predict(record).probabilities;
    return std::log(p[1] / p[0]);
  };
  // The terms weigh 3 and 4, which is 0.6 and 0.8 at unit length.
  CHECK(score({{"age", 60}, {"city", "Rome"}, {"note", "Late, but VERY good"}}) ==
        support::near(-1 + 1 + 1 + 2 * 0.6 - 2 * 0.8));
  CHECK(score({{"age", ""}, {"city", ""}, {"note", ""}}) == support::near(-1 + 0.25 - 0.5));
  CHECK(pipeline.predict({{"age", 40}, {"city", "Oslo"}, {"note", ""}}).label == "leave");
  CHECK(pipeline.inference()->coefficients.at(0).std_error == 1.5);
  CHECK(hp::to_json_text(from_text(hp::to_json_text(pipeline))) == hp::to_json_text(pipeline));
  CHECK_ERROR("use load_pipeline", hp::load_model(version_1));
}

TEST_CASE("a file that 0.1.0 saved predicts what 0.1.0 predicted, also after it is saved again") {
  const std::filesystem::path folder = HYPERPLANE_SOURCE_DIR "/tests/io/saved_by_0.1.0";
  const hp::Pipeline pipeline = hp::load_pipeline(folder / "model.json");
  const hp::Table rows = hp::read_table(folder / "rows.csv");
  const hp::Dataset expected = hp::load_csv(folder / "predictions.csv", {.label = "prediction"});
  for (const hp::Pipeline& opened : {pipeline, from_text(hp::to_json_text(pipeline))}) {
    const hp::TablePrediction predicted = opened.predict(rows);
    CHECK(predicted.classes == expected.y);
    CHECK(support::distance(predicted.probabilities, expected.x) < 1e-14);
  }
}

TEST_CASE("every kind of column is saved whole") {
  const auto row = [](int i) {
    return hp::detail::concat(i == 7 ? 1e9 : i % 11 - 5, ',', i % 2, ',', 1 + i % 28, "/2/2024,",
                              std::array{"NA", "EU", "ASIA", "AS", ""}[hp::detail::to_size(i % 5)], ',',
                              i % 3   ? "Oslo"
                              : i % 2 ? "OSLO"
                                      : "Rome",
                              ",word", i % 4, ',', i % 7 < 3);
  };
  const std::string text = support::lines("size,member,day,region,city,note,label", 80, row);
  const hp::Pipeline trained =
      hp::train(support::table_of(text, {.missing = {"-5"}}), {.columns = {.text = {"note"}}}).pipeline;
  const hp::Pipeline loaded = from_text(hp::to_json_text(trained));
  const hp::Table rows = support::table_of(text + "1e12,yes,3/4/2024,NA,oslo,word1,0\n");
  CHECK(support::distance(loaded.predict(rows).probabilities, trained.predict(rows).probabilities) == 0);
  CHECK(loaded.predict(rows).warnings == trained.predict(rows).warnings);
  CHECK(hp::to_json_text(loaded) == hp::to_json_text(trained));
}

TEST_CASE("a model of any rule and size loads to the same bits") {
  hp::Random random(13);
  support::Folder folder;
  for (const hp::Rule rule : {hp::Rule::softmax, hp::Rule::one_vs_one, hp::Rule::one_vs_rest}) {
    const hp::Index planes = hp::hyperplane_count(rule, 4);
    for (const hp::Index features : {1, 6000, 6001, 6002}) {
      const auto draw = [&] { return random.normal() * std::pow(10, 30 * random.uniform() - 20); };
      const hp::Model<double> model(rule, hp::Matrix<double>::NullaryExpr(planes, features, draw),
                                    hp::Vector<double>::NullaryExpr(planes, draw), Eigen::Vector4i(-5, 2, 10, 11));
      hp::save(model, folder / "model");
      const hp::Model<double> loaded = hp::load_model(folder / "model");
      CHECK(
          (loaded.rule() == rule && loaded.classes() == model.classes() && loaded.intercepts() == model.intercepts()));
      CHECK(support::distance(loaded.weights(), model.weights()) == 0);
      hp::save(model.cast<float>(), folder / "model");
      CHECK(support::distance(hp::load_model<float>(folder / "model").weights(), model.weights().cast<float>()) == 0);
    }
  }
}

TEST_CASE("a trained pipeline predicts the same bits after saving, under any global locale") {
  struct German : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\1"; }
  };
  const char* const iris = HYPERPLANE_SOURCE_DIR "/data/iris.csv";
  const hp::Pipeline pipeline = hp::train(iris).pipeline;
  const std::string saved = hp::to_json_text(pipeline);
  // A named locale also changes what C's functions take for a decimal mark.
  const char* name = std::getenv("HYPERPLANE_TEST_LOCALE");
  const std::locale usual = std::locale::global(name ? std::locale(name) : std::locale(std::locale(), new German));
  CHECK(hp::to_json_text(hp::train(iris).pipeline) == saved);
  CHECK(hp::to_json_text(from_text(saved)) == saved);
  const hp::Table rows = hp::read_table(iris);
  CHECK(support::distance(from_text(saved).predict(rows).probabilities, pipeline.predict(rows).probabilities) == 0);
  std::locale::global(usual);
}

TEST_CASE("a file that is cut anywhere is refused") {
  const std::string text = support::content_of(version_1);
  for (std::size_t size = 0; size <= text.rfind('}'); ++size) CHECK_ERROR("cut short", from_text(text.substr(0, size)));
}

TEST_CASE("a damaged or newer file gets a clear error") {
  CHECK_ERROR("version 3, but this release reads up to version 2", edited("\"version\": 1", "\"version\": 3"));
  CHECK_ERROR("\"features\" must be a whole number", edited("\"features\": 6", "\"features\": 2147483648"));
  CHECK_ERROR("\"weights\" must be 99999999 numbers", edited("\"features\": 6", "\"features\": 99999999"));
  CHECK_ERROR("\"threshold\" is missing", edited("threshold", "limit"));
  CHECK_ERROR("is damaged", edited("0.5,", "1e999,"));
  CHECK_ERROR("\"age\" is not valid", edited("10.0", "0"));
  CHECK_ERROR("\"city\" is not valid", edited("Rome", "Oslo"));
  CHECK_ERROR("gives 7 features", edited("\"has_base\": true", "\"has_base\": false"));
  CHECK_ERROR("base64", edited("CEAA", "C!AA"));
  CHECK_ERROR("standard errors are not", edited("\"feature\": -1", "\"feature\": 6"));
  CHECK_ERROR("distinct names", edited("leave", "stay"));
  CHECK_ERROR("not a hyperplane model", from_text("[1, 2]"));
  CHECK_ERROR("not a model file", hp::load_pipeline(HYPERPLANE_SOURCE_DIR "/data/iris.csv"));
  CHECK_ERROR("cannot read", hp::load_pipeline(HYPERPLANE_SOURCE_DIR));
}

TEST_CASE("a save that fails leaves the old file whole") {
  support::Folder folder;
  const auto path = folder.file("old");
  const hp::Model<double> model(hp::Rule::logistic, hp::Matrix<double>{{1}}, hp::Vector<double>{{0}},
                                hp::Labels{{0, 1}});
  CHECK_ERROR("not UTF-8", hp::save({model, {"caf\xe9", "tea"}, 1}, path));
  CHECK(support::content_of(path) == "old");
}

}  // namespace model_file_test

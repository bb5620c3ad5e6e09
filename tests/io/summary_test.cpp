#include <hyperplane/io/summary_json.hpp>
#include <hyperplane/io/summary_text.hpp>
#include <hyperplane/pipeline/train.hpp>

#include "support/checks.hpp"

namespace summary_test {

TEST_CASE("the coefficients come back from their JSON exactly, whatever their names") {
  const hp::Names awkward{"say \"no\"", "back\\slash", "two\nlines", "caf\u00e9", "\x1b[2J"};
  hp::Names names = awkward;
  while (names.size() < 3000) names.push_back(std::to_string(names.size()));  // several pieces
  hp::Random random(3);
  const auto draw = [&] { return random.normal() * std::pow(10, 40 * random.uniform() - 20); };
  const hp::Model<double> model(hp::Rule::logistic, hp::Matrix<double>::NullaryExpr(1, 3000, draw),
                                hp::Vector<double>{{2}}, hp::Labels{{0, 1}});
  const hp::Pipeline pipeline(model, {"\"a\"", "b"}, hp::Encoding::unchanged(names, "label", true));

  std::string text;
  hp::write_summary_json(pipeline, [&](std::string_view piece) { text += piece; });
  const nlohmann::json rows = nlohmann::json::parse(text)["coefficients"];
  REQUIRE(rows.size() == 3001);
  CHECK(rows[0] == nlohmann::json{{"class", "b"}, {"against", "\"a\""}, {"feature", "(intercept)"}, {"weight", 2}});
  for (std::size_t i = 0; i < names.size(); ++i) {
    CHECK(rows[i + 1]["feature"] == names[i]);
    CHECK(rows[i + 1]["weight"].get<double>() == model.weights().data()[i]);
  }
  CHECK(hp::to_text(pipeline).find('\x1b') == std::string::npos);
}

TEST_CASE("a summary says whether its rows were held out") {
  const char* const iris = HYPERPLANE_SOURCE_DIR "/data/iris.csv";
  const hp::TrainedPipeline held_out = hp::train(iris);
  support::check_mentions(hp::to_text(held_out), "Refitted on all 150 rows");
  support::check_mentions(hp::to_text(hp::train(iris, {.split = {.test_fraction = 0}})), "\nFitted on all 150 rows");
  CHECK(nlohmann::json::parse(hp::summary_json(held_out))["accuracy"] == held_out.evaluation.accuracy());
}

}  // namespace summary_test

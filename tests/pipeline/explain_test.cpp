// Explanations, and the other columns that `predict_file` can add.
#include <hyperplane/io/model_file.hpp>
#include <hyperplane/pipeline/predict_file.hpp>
#include <hyperplane/pipeline/stream.hpp>
#include <hyperplane/pipeline/train.hpp>

#include "support/files.hpp"

namespace explain_test {

using hp::Index;
using hp::detail::concat;
using hp::detail::to_size;

/// Every kind of column, with missing cells.
std::string customers(int classes, int rows = 60) {
  hp::Random random(3);
  return support::lines("size,day,city,note,label", rows, [&](int row) {
    const int k = row % classes;
    const std::string size = row % 9 == 0 ? "" : concat(10 + k + random.normal());
    const Index day = 13 + random.below(9);
    const Index city = (k + random.below(3)) % 5;
    return concat(size, ",2024-03-", day, ",city", city, ",word", random.below(20), " topic", k + random.below(2),
                  ",class", k);
  });
}

hp::Pipeline trained_on(const hp::Table& table, hp::Rule rule, bool notes = true) {
  hp::TrainingOptions options{.rule = rule, .fit = {.l2 = 1}, .split = {.test_fraction = 0}};
  (notes ? options.columns.text : options.columns.drop) = {"note"};
  return hp::train(table, options).pipeline;
}

double total_of(const hp::Explanation& why) {
  double total = why.typical_score + why.other_effects;
  for (const hp::Reason& reason : why.reasons) total += reason.effect;
  return total;
}

Index index_of(const hp::Pipeline& pipeline, const std::string& name) {
  return hp::detail::Dictionary(pipeline.class_names()).find(name);
}

std::string csv_of(const hp::Pipeline& pipeline, const std::string& text, const hp::PredictOptions& options) {
  std::istringstream stream(text);
  std::string csv;
  hp::predict_file(
      pipeline, {stream, "file"}, [&](std::string_view piece) { csv += piece; }, options);
  return csv;
}

/// The log-odds of "yes" are 2 a - b + 1, and the typical row has a = 1 and b = 4.
hp::Pipeline by_hand(hp::Loss loss = hp::Loss::log, double threshold = 0.5) {
  hp::Encoding encoding = hp::Encoding::unchanged({"a", "=b"}, "label", true);
  encoding.typical_row = {1, 4};
  return {{hp::Rule::logistic, hp::Matrix<double>{{2, -1}}, hp::Vector<double>::Ones(1), hp::Labels{{0, 1}}, threshold,
           loss},
          {"no", "yes"},
          encoding};
}

TEST_CASE("a row's effects add up to its score less the typical one, under every rule") {
  using hp::Rule;
  for (const auto& [rule, classes] : {std::pair(Rule::logistic, 2),
                                      {Rule::softmax, 2},
                                      {Rule::softmax, 4},
                                      {Rule::one_vs_one, 4},
                                      {Rule::one_vs_rest, 3}}) {
    const hp::Table table = support::table_of(customers(classes));
    const hp::Pipeline pipeline = trained_on(table, rule, classes != 3);
    const auto encoder = pipeline.table_encoder();
    hp::detail::EncodingWarnings unused;
    const hp::Matrix<double> scores =
        std::visit([&](const auto& x) { return pipeline.model().decision_function(x); },
                   encoder->encode(table, hp::detail::place(encoder->encoding(), table.layout()),
                                   hp::detail::all_rows(60), unused));
    const hp::TablePrediction predicted = pipeline.predict(table);
    const auto all = hp::Explainer(pipeline).explain(table);
    const auto brief = hp::Explainer(pipeline, 2).explain(table);
    for (Index row = 0; row < table.rows(); ++row) {
      const hp::Explanation& why = all[to_size(row)];
      const Index label = index_of(pipeline, why.label);
      const Index against = index_of(pipeline, why.against);
      CHECK(label == (classes == 2 ? 1 : predicted.classes[row]));
      Eigen::VectorXd expected = Eigen::VectorXd::Zero(table.rows());
      if (rule == Rule::softmax || rule == Rule::one_vs_rest) {
        expected = scores.col(label) - scores.col(against);
        CHECK((scores.row(row).array() > scores(row, against)).count() <= 1);
      } else {
        hp::detail::for_each_pair(classes, [&](Index plane, Index earlier, Index later) {
          if (later == label && earlier == against) expected = scores.col(plane);
          if (later == against && earlier == label) expected = -scores.col(plane);
        });
      }
      CHECK(std::abs(why.score - expected[row]) < 1e-12);
      CHECK(std::abs(why.typical_score - expected.mean()) < 1e-12);
      CHECK(std::abs(total_of(why) - expected[row]) < 1e-12);
      CHECK(std::abs(total_of(brief[to_size(row)]) - expected[row]) < 1e-12);
      CHECK(why.reasons.size() == pipeline.encoding()->columns.size());
      CHECK(brief[to_size(row)].reasons.back().column == why.reasons[1].column);
      CHECK(std::abs(why.reasons[1].effect) >= std::abs(why.reasons[2].effect));
    }
  }
}

TEST_CASE("a changed cell changes only its own column's effect, and by as much as the log-odds") {
  const hp::Pipeline pipeline = trained_on(support::table_of(customers(2)), hp::Rule::logistic);
  const hp::Record first{{"size", 11}, {"day", "2024-03-14"}, {"city", "city1"}, {"note", "word3 topic0"}};
  const hp::Record second{{"size", ""}, {"day", "2024-03-20"}, {"city", "city3"}, {"note", "topic2"}};
  const auto log_odds = [&](const hp::Record& record) {
    const hp::Vector<double> p = pipeline.predict(record).probabilities;
    return std::log(p[1] / p[0]);
  };
  const hp::Explainer explainer(pipeline);
  for (std::size_t i = 0; i < first.size(); ++i) {
    hp::Record changed = first;
    changed[i] = second[i];
    std::map<std::string, double> change;
    for (const hp::Reason& reason : explainer.explain(changed).reasons) change[reason.column] += reason.effect;
    for (const hp::Reason& reason : explainer.explain(first).reasons) change[reason.column] -= reason.effect;
    for (const hp::Field& field : first) {
      const double expected = field.name == first[i].name ? log_odds(changed) - log_odds(first) : 0;
      CHECK(std::abs(change.at(field.name) - expected) < 1e-12);
    }
  }
}

TEST_CASE("with curves, weights and calibration, each column's effects still average 0 and add up to the log-odds") {
  const std::string text = support::content_of(HYPERPLANE_SOURCE_DIR "/data/loans.csv");
  const hp::Table table = support::table_of(text.substr(0, text.find('\n', 10'000) + 1));
  hp::TrainingOptions options{.columns = {.label = "outcome"}, .fit = {.l2 = 1}, .split = {.test_fraction = 0}};
  options.columns.weight = "stands_for";
  options.columns.curves = true;
  options.calibrate = true;
  const hp::Pipeline pipeline = hp::train(table, options).pipeline;
  const hp::Matrix<double> p = pipeline.predict(table).probabilities;
  const auto all = hp::Explainer(pipeline).explain(table);
  std::map<std::string, double> sums;
  for (Index row = 0; row < table.rows(); ++row) {
    CHECK(std::abs(total_of(all[to_size(row)]) - std::log(p(row, 1) / p(row, 0))) < 1e-10);
    const double weight = table.cell(row, 6).plain_number();
    for (const hp::Reason& reason : all[to_size(row)].reasons) sums[reason.column] += weight * reason.effect;
  }
  CHECK(sums.size() == 5);
  for (const auto& sum : sums) CHECK(std::abs(sum.second) < 1e-9);
}

TEST_CASE("the typical row is saved, and is the same when streaming; a model without one says so") {
  const std::string text = customers(2);
  const hp::Pipeline pipeline = trained_on(support::table_of(text), hp::Rule::logistic);
  const std::vector<double>& typical = pipeline.encoding()->typical_row;
  support::Folder folder;
  CHECK(hp::load_pipeline(folder.file(hp::to_json_text(pipeline))).encoding()->typical_row == typical);
  const hp::TrainingOptions options{.columns = {.text = {"note"}}, .fit = {.l2 = 1, .solver = hp::Sgd{.epochs = 1}}};
  const hp::Pipeline streamed = hp::train_streaming(folder.file(text), options).pipeline;
  const auto vector_of = [](const std::vector<double>& row) {
    return Eigen::VectorXd::Map(row.data(), std::ssize(row));
  };
  CHECK(support::distance(vector_of(streamed.encoding()->typical_row), vector_of(typical)) < 1e-12);

  const hp::Pipeline old = hp::load_pipeline(HYPERPLANE_SOURCE_DIR "/tests/io/version_1.json");
  CHECK_ERROR("train it again", hp::Explainer(old));
}

TEST_CASE("predict_file writes the reasons, which stay text") {
  CHECK(csv_of(by_hand(), "a,=b\n3,1\n1,9\n", {.explain = 1}) ==
        "prediction,score,typical_score,reason_1,value_1,effect_1,other_effects\n"
        "yes,6,-1,a,3,4,3\n"
        "no,-6,-1,'=b,9,-5,0\n");
  const hp::Model<double> model(hp::Rule::softmax, hp::Matrix<double>{{1, 0}, {0, 1}, {0, 0}},
                                hp::Vector<double>::Zero(3), hp::Labels{{4, 5, 6}});
  CHECK(csv_of(model, "0 1:1 2:3\n0 1:2\n", {.explain = 9}) ==
        "prediction,runner_up,score,typical_score,reason_1,value_1,effect_1,reason_2,value_2,effect_2,other_effects\n"
        "5,4,2,0,2,3,3,1,1,-1,0\n"
        "4,5,2,0,1,2,2,,,,0\n");
  CHECK_ERROR("no column to copy", csv_of(model, "0 1:1 2:3\n", {.id = {"1"}}));
}

TEST_CASE("ids are copied as the file spells them, and none becomes a formula") {
  const std::string ids[][2] = {{"007", "007"},    {"1.50e3", "1.50e3"},
                                {"-999", "-999"},  {"NA", "NA"},
                                {"", ""},          {"12345678901234567890", "12345678901234567890"},
                                {"=1+1", "'=1+1"}, {"\" @SUM(A1)\"", "'@SUM(A1)"},
                                {"-2+3", "'-2+3"}, {"\"a,\"\"b\"\"\nc\"", "\"a,\"\"b\"\"\nc\""}};
  std::string text = "a,prediction,=b\n";
  std::string expected = "prediction,a,prediction (2)\n";
  for (const auto& [given, copied] : ids) {
    text += "3," + given + ",1\n\n# a comment\n";
    expected += copied + ",3,yes\n";
  }
  CHECK(csv_of(by_hand(), text, {.format = {.missing = {"-999"}}, .id = {"prediction", "1"}}) == expected);
  CHECK_ERROR("no column \"key\"", csv_of(by_hand(), text, {.id = {"key"}}));
}

TEST_CASE("an unsure prediction is empty, and the likeliest classes come first") {
  const std::string rows = "a,=b\n0,1\n0,2\n2,2\n";  // log-odds of 0, -1 and 3
  CHECK(csv_of(by_hand(), rows, {.unsure = 0.7}) == "prediction\n\"\"\nno\nyes\n");
  CHECK(csv_of(by_hand(hp::Loss::log, 0.2), rows, {.unsure = 0.5}) == "prediction\nyes\n\"\"\nyes\n");
  const hp::Table top = support::table_of(csv_of(by_hand(), rows, {.top = 5, .unsure = 0.9}));
  CHECK(top.layout().columns == hp::Names{"prediction", "class_1", "probability_1", "class_2", "probability_2"});
  CHECK(top.cell(1, 0).is_missing());
  CHECK(top.text(top.cell(1, 1)) == "no");
  CHECK(top.number(top.cell(1, 4)).value_or(0) == support::near(1 / (1 + std::exp(1))));
  CHECK_ERROR("`.top` is 0", csv_of(by_hand(), rows, {.top = 0}));
  CHECK_ERROR("`.unsure` is 70", csv_of(by_hand(), rows, {.unsure = 70}));
}

TEST_CASE("a support vector machine gives scores, and refuses what needs probabilities") {
  const hp::Pipeline svm = by_hand(hp::Loss::hinge);
  const std::string row = "a,=b\n3,1\n";
  CHECK(csv_of(svm, row, {.top = 1, .scores = true}) ==
        "prediction,class_1,score_1,score of no,score of yes\nyes,yes,6,-6,6\n");
  CHECK(csv_of(svm, row, {.explain = 2}) == csv_of(by_hand(), row, {.explain = 2}));
  CHECK_ERROR("`.unsure` needs probabilities", csv_of(svm, row, {.unsure = 0.5}));
  CHECK_ERROR("`.probabilities` needs probabilities", csv_of(svm, row, {.probabilities = true}));
}

}  // namespace explain_test

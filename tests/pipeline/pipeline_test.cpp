#include <hyperplane/data/iris.hpp>
#include <hyperplane/pipeline/evaluation.hpp>
#include <hyperplane/pipeline/predict_file.hpp>

#include "support/files.hpp"

namespace pipeline_test {

using hp::detail::concat;

hp::Model<double> logistic(const hp::Matrix<double>& weights) {
  return {hp::Rule::logistic, weights, hp::Vector<double>::Zero(1), hp::Labels{{-1, 1}}};
}

/// The score is a + 2 * (city is Oslo).
hp::Pipeline by_hand(const hp::Names& classes = {"no", "yes"}) {
  const hp::Encoding encoding{
      .columns = {{"a", hp::NumberColumn{.fill = 0}}, {"city", hp::CategoryColumn{{"Oslo", "Rome"}}}},
      .file_columns = {"a", "city", "label"},
      .label = "label"};
  return {logistic(hp::Matrix<double>{{1, 2, 0}}), classes, encoding};
}

struct Predicted {
  Predicted(const hp::Pipeline& pipeline, const std::string& text, const hp::PredictOptions& options = {}) {
    std::istringstream stream(text);
    remarks = hp::predict_file(
        pipeline, {stream, "file"}, [&](std::string_view piece) { csv += piece; }, options);
  }

  std::string csv;
  hp::Remarks remarks;
};

hp::Evaluation evaluated(const hp::Pipeline& pipeline, const std::string& text) {
  std::istringstream stream(text);
  return hp::evaluate(pipeline, {stream, "file"});
}

TEST_CASE("a record of named values is predicted") {
  const hp::Prediction prediction = by_hand().predict({{"City", "Oslo"}, {"a", -1}, {"unused", 5}});
  CHECK(prediction.label == "yes");
  CHECK(prediction.probabilities[1] == support::near(1 / (1 + std::exp(-1.0))));
  CHECK_SAYS("unseen", by_hand().predict({{"a", "1.5"}, {"city", "Lima"}}).warnings);
  CHECK_SAYS("no value", by_hand().predict({{"a", std::nan("")}, {"city", "Rome"}}).warnings);
  CHECK_ERROR("no column \"city\"", by_hand().predict({{"a", "1"}}));
  CHECK_ERROR("twice", by_hand().predict({{"a", 1}, {"a", 2}, {"city", "Rome"}}));
}

TEST_CASE("each input row gives one output row, with or without a label or a header") {
  for (const char* text :
       {"a,city,label\n-1,Oslo,\n-1,Rome,other\n", "city;a\nOslo;-1\nRome;-1\n", "-1,Oslo\n-1,Rome\n"}) {
    CHECK(Predicted(by_hand(), text).csv == "prediction\nyes\nno\n");
  }
  CHECK(Predicted(by_hand(), "NA,Oslo\n").csv == "prediction\nyes\n");
  CHECK(Predicted(by_hand(), "a,city\n").csv == "prediction\n");
  CHECK(Predicted(by_hand(), "a,city\n0,Rome\n", {.probabilities = true}).csv == "prediction,no,yes\nno,0.5,0.5\n");
}

TEST_CASE("a long file keeps its order, and its surprises are all counted") {
  const auto row = [](int i) { return concat(i % 3 ? 1 : -1, i % 1000 == 999 ? ",Lima" : ",Rome"); };
  const Predicted predicted(by_hand(), support::lines("a,city", 100'000, row), {.threads = 3});
  CHECK(predicted.csv ==
        support::lines("prediction", 100'000, [](int i) { return std::string(i % 3 ? "yes" : "no"); }));
  CHECK_SAYS("100 cells with a level unseen in training, which sets no indicator (first: \"Lima\" on line 1001)",
             predicted.remarks.warnings);
}

TEST_CASE("a lone column of text is not split at its commas or spaces") {
  const hp::Encoding encoding{
      .columns = {{"note", hp::TextColumn{{"bad", "good"}, {1, 1}}}}, .file_columns = {"note", "y"}, .label = "y"};
  const hp::Pipeline pipeline(logistic(hp::Matrix<double>{{-1, 1}}), {"no", "yes"}, encoding);
  CHECK(Predicted(pipeline, "note\nwell, good\nwell, bad\n").csv == "prediction\nyes\nno\n");
  CHECK(Predicted(pipeline, "note\n\"\"\n#good\n").csv == "prediction\nno\nyes\n");
  CHECK(Predicted(pipeline, "note,y\nbad,\n#good,\n").csv == "prediction\nno\nyes\n");
}

TEST_CASE("class names stay text in a spreadsheet") {
  const auto header = [](const hp::Names& classes) {
    return Predicted(by_hand(classes), "a,city\n", {.probabilities = true}).csv;
  };
  CHECK(header({"=1+1", "@x"}) == "prediction,'=1+1,'@x\n");
  CHECK(header({"-1", "-x"}) == "prediction,-1,'-x\n");
  CHECK(header({"<=50K", "a;=\"b\""}) == "prediction,<=50K,\"a;=\"\"b\"\"\"\n");
}

TEST_CASE("LIBSVM rows keep the index base of training, and unseen indices are counted") {
  const hp::Pipeline from_zero(logistic(hp::Matrix<double>{{-1, -1, 1}}), {"0", "1"}, 0);
  CHECK(Predicted(from_zero, "1 2:1\n1:1\n0\n").csv == "prediction\n1\n0\n0\n");
  const hp::Pipeline from_one = logistic(hp::Matrix<double>{{1, 2, 3}});
  const Predicted wider(from_one, "1 1:1 9:5\n", {.probabilities = true});
  CHECK(wider.csv == Predicted(from_one, "1 1:1\n", {.probabilities = true}).csv);
  CHECK_SAYS("ignored 1 value", wider.remarks.warnings);
  CHECK_ERROR("takes a table", Predicted(by_hand(), "1 1:1\n"));
}

TEST_CASE("a bare model takes a table of numbers, and one of a dataset takes its names") {
  CHECK(Predicted(logistic(hp::Matrix<double>{{1, -1}}), "p,q\n2,1\n1,2\n").csv == "prediction\n1\n-1\n");
  const hp::Model<double> model(hp::Rule::logistic, hp::Matrix<double>{{0, 0, 0, 1}}, hp::Vector<double>{{-1}},
                                hp::Labels{{0, 2}});
  const hp::Pipeline named(model, hp::load_iris());
  CHECK(named.predict({{"petal_width", 2}, {"petal_length", 5}, {"sepal_width", 3}, {"sepal_length", 6}}).label ==
        "virginica");
  CHECK_ERROR("cannot fill it in", Predicted(named, "1,2,NA,4\n"));
}

TEST_CASE("labels with another spelling are scored, and unknown ones are refused") {
  const hp::Evaluation rows = evaluated(by_hand(), "a,city,label\n1,Rome,yes.\n-1,Rome,no.\n1,Rome,no.\n1,Rome,\n");
  CHECK(rows.accuracy() == support::near(2.0 / 3));
  CHECK_SAYS("read the label \"yes.\" as \"yes\"", rows.remarks.notes);
  CHECK_ERROR("\"maybe\" is not among the classes of the training data, \"no\", \"yes\"",
              evaluated(by_hand(), "a,city,label\n1,Rome,maybe\n"));
  CHECK_ERROR("lacks the label column", evaluated(by_hand(), "a,city\n1,Rome\n"));
  CHECK(evaluated(logistic(hp::Matrix<double>{{1, -1}}), "+1 1:1\n+1 2:1\n").accuracy() == 0.5);
}

}  // namespace pipeline_test

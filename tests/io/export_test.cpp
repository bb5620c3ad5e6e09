// What exports can be checked for without their tools; export_tools.py runs the rest.
#include <hyperplane/io/c_export.hpp>
#include <hyperplane/io/liblinear.hpp>
#include <hyperplane/io/onnx_export.hpp>

#include "support/files.hpp"
#include "support/problems.hpp"

namespace export_test {

using hp::Rule;
using Rows = hp::Matrix<double>;

hp::Pipeline read(const std::string& text) {
  std::istringstream stream(text);
  return hp::load_liblinear(stream, "file");
}

hp::Model<double> random_model(Rule rule, const hp::Labels& classes, hp::Random& random) {
  const hp::Index planes = hp::hyperplane_count(rule, classes.size());
  return {rule, support::normal_matrix(planes, 1 + random.below(5), random), support::normal_matrix(planes, 1, random),
          classes};
}

const std::string two_classes =
    "solver_type L2R_LR\nnr_class 2\nlabel 0 5\nnr_feature 2\nbias 2\nw\n1.5 \n-2 \n0.25 \n";

TEST_CASE("LIBLINEAR's positive score means its first label, and its bias scales the last line") {
  const auto model = read(two_classes).model();
  CHECK(model.weights() == Rows{{-1.5, 2}});
  CHECK(model.intercepts()[0] == support::near(-0.5, 1e-13));
  CHECK(model.classes() == hp::Labels{{0, 5}});

  const auto many =
      read("solver_type L1R_LR\r\nnr_class 3\r\nlabel 7 -1 2\r\nnr_feature 1\r\nbias -1\r\nw\r\n1 2 3 \r\n");
  CHECK(many.model().rule() == Rule::one_vs_rest);
  CHECK(many.model().weights() == Rows{{2}, {3}, {1}});
  CHECK(many.class_names() == hp::Names{"-1", "2", "7"});
}

TEST_CASE("a model comes back from LIBLINEAR's format with the same bits") {
  hp::Random random(1);
  for (int round = 0; round < 20; ++round) {
    const auto model = round % 2 == 0 ? random_model(Rule::logistic, hp::Labels{{-1, round}}, random)
                                      : random_model(Rule::one_vs_rest, hp::Labels{{-3, 0, round}}, random);
    const auto file = hp::to_liblinear(model);
    const auto back = read(file.text).model();
    CHECK(file.warnings.empty());
    CHECK((back.weights() == model.weights() && back.intercepts() == model.intercepts() &&
           back.classes() == model.classes()));
  }
}

TEST_CASE("any model of two classes comes back from LIBLINEAR's format with its loss and its answers") {
  hp::Random random(3);
  const Rows x = support::normal_matrix(50, 4, random);
  for (const auto& [rule, loss] : {std::pair(Rule::softmax, hp::Loss::log),
                                   {Rule::one_vs_one, hp::Loss::log},
                                   {Rule::logistic, hp::Loss::hinge},
                                   {Rule::one_vs_rest, hp::Loss::squared_hinge}}) {
    const hp::Index planes = hp::hyperplane_count(rule, 2);
    const hp::Model<double> model(rule, support::normal_matrix(planes, 4, random),
                                  support::normal_matrix(planes, 1, random), hp::Labels{{3, 8}}, 0.5, loss);
    const auto back = read(hp::to_liblinear(model).text).model();
    CHECK(back.loss() == loss);
    CHECK(back.predict(x) == model.predict(x));
    if (model.has_probabilities()) CHECK(support::distance(back.predict_proba(x), model.predict_proba(x)) < 1e-12);
  }
}

TEST_CASE("a damaged LIBLINEAR file is refused, however large it claims to be") {
  const auto with = [](const std::string& old, const std::string& text) {
    return std::string(two_classes).replace(two_classes.find(old), old.size(), text);
  };
  for (std::size_t size = 0; size + 2 < two_classes.size(); ++size) {
    CHECK_ERROR("file ", read(two_classes.substr(0, size)));
  }
  CHECK_ERROR("no classifier", read(with("L2R_LR", "L2R_L2LOSS_SVR")));
  CHECK_ERROR("label twice", read(with("0 5", "5 5")));
  CHECK_ERROR("\"nan\"", read(with("-2", "nan")));
  CHECK_ERROR("more weights", read(two_classes + "1\n"));
  CHECK_ERROR("limit", read(with("nr_class 2", "nr_class 2000000000")));
  CHECK_ERROR("limit", read(with("nr_feature 2", "nr_feature 2000000000")));
  CHECK_ERROR("ends where", read(with("nr_feature 2", "nr_feature 90000000")));
}

TEST_CASE("what LIBLINEAR cannot hold is refused, and what it spells differently is pointed out") {
  hp::Random random(2);
  const hp::Labels two{{0, 1}};
  const hp::Labels three{{0, 1, 2}};
  const auto logistic = hp::Model<double>(Rule::logistic, Rows{{1}}, hp::Vector<double>::Zero(1), two);
  CHECK_ERROR("Rule::one_vs_rest", hp::to_liblinear(random_model(Rule::softmax, three, random)));
  CHECK_ERROR("Rule::one_vs_rest", hp::to_liblinear(random_model(Rule::one_vs_one, three, random)));
  CHECK_ERROR("one label", hp::to_liblinear(random_model(Rule::multi_label, three, random)));
  CHECK_ERROR("not opposites", hp::to_liblinear(random_model(Rule::one_vs_rest, two, random)));
  CHECK_ERROR("threshold", hp::to_liblinear(logistic.with_threshold(0.3)));
  const hp::Encoding towns{{{"town", hp::CategoryColumn{{"Oslo"}}}}, {"town", "y"}, "y"};
  CHECK_ERROR("\"town\"", hp::to_liblinear({logistic, {"a", "b"}, towns}));
  const auto warnings = hp::to_liblinear({logistic, {"no", "yes"}, 0}).warnings;
  CHECK_SAYS("add 1 to each index", warnings);
  CHECK_SAYS("numbered from 0", warnings);
}

TEST_CASE("names stay inside a C header's strings, and free text is refused") {
  const auto model = hp::Model<double>(Rule::logistic, Rows{{1e21}}, hp::Vector<double>::Zero(1), hp::Labels{{0, 1}});
  const std::string header = hp::to_c_header({model, {"a\"\n#error", "@\\"}, 1}, "pump");
  support::check_mentions(header, R"("a\042\012#error",)");
  support::check_mentions(header, R"("@\134",)");
  support::check_mentions(header, "int pump_predict(");
  CHECK_ERROR("not a C name", hp::to_c_header(model, "a;b"));
  const hp::Pipeline words(model, {"a", "b"},
                           hp::Encoding{{{"note", hp::TextColumn{{"word"}, {1}}}}, {"note", "y"}, "y"});
  CHECK_ERROR("\"note\"", hp::to_c_header(words));
  CHECK_ERROR("\"note\"", hp::to_onnx(words));
}

}  // namespace export_test

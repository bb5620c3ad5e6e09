// The parts of the report that depend on the kind of problem.
#include <hyperplane/core/random.hpp>
#include <hyperplane/data/split.hpp>
#include <hyperplane/data/subset.hpp>
#include <hyperplane/plot/report.hpp>

#include "support/checks.hpp"

namespace report_test {

using hp::Index;
using hp::detail::Cells;
using hp::detail::Cutoffs;
using hp::detail::Ranking;
using support::check_mentions;

struct Sample {
  hp::Model<double> model;
  hp::Matrix<double> x;
  hp::Labels y;

  std::string page(std::vector<double> weights = {}) const {
    hp::Predictions rows{.truth = y, .predicted = model.predict(x), .probabilities = {}, .weights = std::move(weights)};
    hp::detail::place_for_values(rows, model) = model.class_values(x);
    return hp::html_report(model, x, rows);
  }
};

/// Labels that are drawn from the model's own probabilities. `lead` is the first class's intercept.
Sample drawn(int classes, double lead) {
  hp::Random random(4);
  const auto normal = [&] { return random.normal(); };
  Sample sample{{hp::Rule::softmax, hp::Matrix<double>::NullaryExpr(classes, 3, normal),
                 lead * hp::Vector<double>::Unit(classes, 0), hp::Labels::LinSpaced(classes, 0, classes - 1)},
                hp::Matrix<double>::NullaryExpr(200, 3, normal),
                hp::Labels::Zero(200)};
  const hp::Matrix<double> p = sample.model.predict_proba(sample.x);
  for (Index row = 0; row < p.rows(); ++row) {
    int& label = sample.y[row];
    for (double left = random.uniform() - p(row, 0); left > 0 && label + 1 < classes;) left -= p(row, ++label);
  }
  return sample;
}

bool has(const std::string& page, const char* words) { return page.find(words) != std::string::npos; }

std::string tables_of(const std::string& page) {
  std::string tables;
  for (std::size_t at = page.find("<table"); at != std::string::npos; at = page.find("<table", at + 1)) {
    tables += page.substr(at, page.find("</table>", at) - at);
  }
  return tables;
}

TEST_CASE("each line of the thresholds holds for the number that it prints") {
  const Sample sample = drawn(2, 3);
  const hp::Vector<double> p = sample.model.predict_proba(sample.x).col(1);
  const Cells cells = hp::detail::threshold_cells(Cutoffs(Ranking(sample.y, p, 1, {})), true, 0.5);
  REQUIRE(cells.size() >= 8);
  double higher = 1;
  for (auto line = cells.begin() + 1; line != cells.end(); ++line) {
    const double threshold = std::stod((*line)[0]);
    CHECK(threshold < std::exchange(higher, threshold));
    const hp::Labels flagged = (p.array() > threshold).cast<int>();
    const hp::ConfusionMatrix confusion(sample.y, flagged);
    CHECK((*line)[1] == hp::detail::percent(flagged.cast<double>().mean()));
    CHECK((*line)[2] == hp::detail::measure_text(confusion.precision(1)));
    CHECK((*line)[3] == hp::detail::measure_text(confusion.recall(1)));
    CHECK(std::abs(std::stod((*line)[4]) - confusion.precision(1).value() / sample.y.cast<double>().mean()) < 0.051);
  }
  CHECK(cells.back()[1] == "50.0%");
}

TEST_CASE("bins of equal size go by weight, and never part equal probabilities") {
  const std::vector<int> truth{0, 0, 1, 0, 1};
  const auto bins = Cutoffs(Ranking(truth, {0.01, 0.02, 0.02, 0.1, 0.4}, 1, {4, 3, 1, 1, 3})).equal_bins(3);
  REQUIRE(bins.size() == 3);
  const double expected[3][2] = {{0.01, 0}, {0.02, 0.25}, {0.325, 0.75}};
  for (std::size_t i = 0; i < bins.size(); ++i) {
    CHECK(bins[i].rows == 4);
    CHECK(bins[i].predicted == support::near(expected[i][0]));
    CHECK(bins[i].observed == expected[i][1]);
  }
  CHECK(Cutoffs(Ranking(truth, {0.3, 0.3, 0.3, 0.3, 0.3}, 1, {})).equal_bins(10).size() == 1);
}

TEST_CASE("confused pairs and coverage, by hand") {
  const hp::Predictions rows{
      hp::Labels{{0, 1, 1, 2, 2}}, hp::Labels{{1, 0, 0, 2, 0}},
      hp::Matrix<double>{{0.3, 0.4, 0.3}, {0.5, 0.3, 0.2}, {0.6, 0.2, 0.2}, {0, 0.1, 0.9}, {0.8, 0.1, 0.1}}};
  const Cells pairs = hp::detail::confused_pair_cells({rows.truth, rows.predicted}, {"a", "b", "c"});
  CHECK(Cells(pairs.begin() + 1, pairs.end()) == Cells{{"b", "a", "2", "1", "75.0%"}, {"c", "a", "1", "0", "25.0%"}});
  const Cells coverage = hp::detail::coverage_cells(hp::detail::answers_by_confidence(rows, {0, 1, 2}));
  CHECK(coverage[3] == hp::Names{"0.5", "80.0%", "25.0%"});
  CHECK(coverage.back() == hp::Names{"0.9", "20.0%", "100.0%"});
}

TEST_CASE("the report fits the problem") {
  const std::string rare = drawn(2, 3).page();
  for (const char* part : {"Thresholds for class 1", "0.5 (the model", "bins of equal size"}) {
    check_mentions(rare, part);
  }
  const std::string rare_first = drawn(2, -3).page();
  for (const char* part : {"Thresholds for class 0", "make it the positive class", "Calibration of class 0"}) {
    check_mentions(rare_first, part);
  }
  CHECK_FALSE(has(drawn(2, 0).page(), "bins of equal size"));

  Sample many = drawn(12, 0);
  for (const char* part : {"most confused pairs", "Accuracy against coverage"}) {
    check_mentions(many.page(), part);
    CHECK_FALSE(has(drawn(3, 0).page(), part));
  }
  CHECK_FALSE(has(many.page(), "principal components"));
  many.model = {hp::Rule::one_vs_rest, many.model.weights(), many.model.intercepts(), many.model.classes(), 0.5,
                hp::Loss::hinge};
  many.y = many.model.predict(many.x);
  check_mentions(many.page(), "Accuracy against coverage");
  CHECK_FALSE(has(many.page(), "most confused pairs"));
}

TEST_CASE("whole weights give the tables of repeated rows") {
  for (const Sample& sample : {drawn(2, 3), drawn(12, 0)}) {
    std::vector<double> weights;
    hp::RowNumbers repeats;
    for (Index row = 0; row < sample.y.size(); ++row) {
      weights.push_back(static_cast<double>(row % 3));
      repeats.insert(repeats.end(), hp::detail::to_size(row % 3), row);
    }
    const Sample repeated{sample.model, hp::detail::take_rows(sample.x, repeats, 1),
                          hp::detail::take_rows(sample.y, repeats, 1)};
    CHECK(tables_of(sample.page(weights)) == tables_of(repeated.page()));
    CHECK(tables_of(sample.page(weights)) != tables_of(sample.page()));
  }
}

}  // namespace report_test

#include <cmath>
#include <vector>

#include <hyperplane/core/random.hpp>
#include <hyperplane/data/iris.hpp>
#include <hyperplane/evaluation/inference.hpp>

#include "support/checks.hpp"

namespace inference_test {

using support::near;
using Rows = hp::Matrix<double>;

const hp::LogisticRegression logistic({.l2 = 0});
const hp::SoftmaxRegression softmax({.l2 = 0});

/// A two-by-two table, whose odds ratio is 9. The variance of a log-odds is the sum of 1 / count.
const Rows table_x{{0}, {0}, {0}, {0}, {1}, {1}, {1}, {1}};
const std::vector<int> table_y{0, 0, 0, 1, 0, 1, 1, 1};

void check_is_table_slope(const hp::Coefficient& slope, double unit = 1) {
  CHECK(slope.estimate * unit == near(std::log(9)));
  CHECK(slope.std_error * unit == near(std::sqrt(8.0 / 3)));
}

hp::Dataset noisy_classes(std::uint64_t seed, int classes) {
  hp::Random random(seed);
  hp::Dataset data{Rows(120, 3), hp::Labels(120)};
  for (int row = 0; row < 120; ++row) {
    data.y[row] = row % classes;
    for (int col = 0; col < 3; ++col) data.x(row, col) = random.normal() + 0.3 * data.y[row] + 2 * col;
    if (random.uniform() < 0.5) data.x(row, 0) = 0;
  }
  return data;
}

void check_same(const hp::Inference& a, const hp::Inference& b) {
  REQUIRE(a.coefficients.size() == b.coefficients.size());
  CHECK(a.aic() == near(b.aic()));
  CHECK(a.null_deviance == near(b.null_deviance));
  for (std::size_t i = 0; i < a.coefficients.size(); ++i) {
    CHECK(std::abs(a.coefficients[i].z() - b.coefficients[i].z()) < 1e-7);
    CHECK(a.coefficients[i].std_error == near(b.coefficients[i].std_error, 1e-7));
  }
}

TEST_CASE("inference on a two-by-two table has closed forms") {
  const auto [model, report, inference] = hp::infer(logistic, table_x, table_y);
  REQUIRE(inference.coefficients.size() == 2);
  CHECK(inference.coefficients[0].estimate == near(-1.0986122887));
  CHECK(inference.coefficients[0].std_error == near(1.1547005384));
  const hp::Coefficient slope = inference.coefficients[1];
  check_is_table_slope(slope);
  CHECK(slope.odds_ratio() == near(9));
  CHECK(slope.p_value() == near(0.178457, 1e-5));
  CHECK(slope.odds_ratio_interval(0.9).high == near(9 * std::exp(1.6448536269514722 * 1.6329931619)));
  CHECK(inference.null_deviance == near(16 * std::log(2)));
  CHECK(inference.aic() == near(4 - 12 * std::log(0.75) - 4 * std::log(0.25)));
  CHECK(model.weights()(0, 0) == near(std::log(9), 1e-13));
  CHECK(report.converged);
  support::check_mentions(hp::to_text(inference, {"dose"}, {"ill", "well"}), "Log-odds of well against ill");
}

TEST_CASE("standard errors follow a column's units, however extreme") {
  check_is_table_slope(hp::infer(logistic, Rows(table_x * 1e6), table_y).inference.coefficients[1], 1e6);
  const Rows far = table_x.array() + 1e6;
  check_is_table_slope(hp::infer(logistic, far, table_y).inference.coefficients[1]);
  check_is_table_slope(
      hp::infer(logistic, hp::SparseMatrix<double>(far.sparseView()), table_y).inference.coefficients[1]);
  const auto through_origin = hp::infer(hp::LogisticRegression({.l2 = 0, .intercept = false}), table_x, table_y);
  REQUIRE(through_origin.inference.coefficients.size() == 1);
  CHECK(through_origin.inference.coefficients[0].std_error == near(std::sqrt(4.0 / 3)));
}

TEST_CASE("softmax inference on a table of counts has closed forms for every base class") {
  const Rows x{{0}, {0}, {0}, {1}, {1}, {1}};
  const std::vector<double> counts{4, 7, 2, 5, 3, 9};
  for (const std::size_t base : {0U, 1U, 2U}) {
    const auto fit = hp::infer(softmax, x, {0, 1, 2, 0, 1, 2}, counts, {.base_class = static_cast<int>(base)});
    CHECK(fit.model.predict_proba(x)(0, 1) == near(7.0 / 13));
    CHECK(std::abs(fit.model.intercepts().sum()) < 1e-12);
    REQUIRE(fit.inference.coefficients.size() == 4);
    for (const hp::Coefficient& row : fit.inference.coefficients) {
      const auto k = static_cast<std::size_t>(row.label);
      const auto log_odds = [&](std::size_t at) { return std::log(counts[at + k] / counts[at + base]); };
      const auto variance = [&](std::size_t at) { return 1 / counts[at + k] + 1 / counts[at + base]; };
      const bool slope = row.feature == 0;
      CHECK(row.estimate == near(slope ? log_odds(3) - log_odds(0) : log_odds(0)));
      CHECK(row.std_error == near(std::sqrt(variance(0) + (slope ? variance(3) : 0))));
    }
  }
}

TEST_CASE("the table depends on neither storage, nor standardising, nor how repeats are given") {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    const hp::Dataset data = noisy_classes(seed, 2 + static_cast<int>(seed % 3));
    const hp::Inference plain = hp::infer(softmax, data.x, data.y).inference;
    check_same(plain, hp::infer(softmax, hp::SparseMatrix<double>(data.x.sparseView()), data.y).inference);

    const Eigen::RowVector3d offsets(5, -2, 100), scales(0.01, 3, 7);
    const Rows standard = (data.x.rowwise() - offsets).array().rowwise() / scales.array();
    check_same(plain, hp::infer(softmax, standard, data.y, {}, {.offsets = offsets, .scales = scales}).inference);

    Rows thrice = data.x.replicate(3, 1);
    thrice.bottomRows(120).setConstant(1e300);
    std::vector<double> weights(240, 0.5);
    weights.resize(360, 0);
    check_same(plain, hp::infer(softmax, thrice, data.y.replicate(3, 1), weights).inference);
  }
}

TEST_CASE("there are no standard errors for a fit that is not plain maximum likelihood") {
  CHECK_THROWS_AS(hp::infer(hp::LogisticRegression(), table_x, table_y), hp::NoInference);
  CHECK_ERROR("penalty", hp::infer(hp::LogisticRegression({.l1 = 1}), table_x, table_y));
  CHECK_ERROR("use softmax", hp::infer(hp::OneVsRest({.l2 = 0}), table_x, table_y));
  CHECK_ERROR("class weights",
              hp::infer({hp::Rule::logistic, {.l2 = 0, .class_weights = hp::Balanced{}}}, table_x, table_y));
  CHECK_ERROR("exact solver", hp::infer({hp::Rule::logistic, {.l2 = 0, .solver = hp::Sgd{}}}, table_x, table_y));
  CHECK_ERROR("limit is 4000", hp::infer(logistic, hp::SparseMatrix<double>(8, 4000), table_y));
  CHECK_ERROR("base_class is 7", hp::infer(logistic, table_x, table_y, {}, {.base_class = 7}));
}

TEST_CASE("collinear columns are named") {
  CHECK_ERROR("column 0 and column 1 are collinear", hp::infer(logistic, Rows(table_x.replicate(1, 2)), table_y));
  hp::Dataset data = noisy_classes(1, 2);
  data.x.col(2) = 0.1 * data.x.col(0).array() + 5;
  CHECK_ERROR("a, c and the intercept are collinear",
              hp::infer(logistic, data.x, data.y, {}, {.feature_names = {"a", "b", "c"}}));
  data.x.col(2).setConstant(0.3);
  CHECK_ERROR("column 2 is constant", hp::infer(logistic, data.x, data.y));
}

TEST_CASE("separable classes have no standard errors, even if only a few rows are") {
  CHECK_ERROR("separable", hp::infer(logistic, Rows{{-2}, {-1}, {1}, {2}}, {0, 0, 1, 1}));
  CHECK_ERROR("separable", hp::infer(logistic, Rows{{-1}, {0}, {0}, {1}}, {0, 0, 1, 1}));
  const hp::Dataset iris = hp::load_iris();
  for (const int base : {0, 1}) CHECK_ERROR("separable", hp::infer(softmax, iris.x, iris.y, {}, {.base_class = base}));
  CHECK(hp::infer(logistic, Rows(iris.x.bottomRows(100)), iris.y.tail(100)).inference.aic() == near(21.8985, 1e-5));
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    hp::Dataset data = noisy_classes(seed, 2 + static_cast<int>(seed % 3));
    data.x.col(1).setConstant(seed % 2 == 0 ? 0 : 5);
    data.x(static_cast<hp::Index>(seed), 1) = 1;
    CHECK_ERROR("separable", hp::infer(softmax, data.x, data.y));
    CHECK_ERROR("column 1", hp::infer(softmax, data.x, data.y));
  }
}

}  // namespace inference_test

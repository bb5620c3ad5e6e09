#include <cmath>
#include <limits>
#include <vector>

#include <hyperplane/core/random.hpp>
#include <hyperplane/evaluation/curves.hpp>

#include "support/checks.hpp"

namespace curves_test {

using support::near;

struct Scored {
  std::vector<int> truth;
  std::vector<double> scores, weights;
};

/// Scores of either sign that are tied, crowded together, or spread over many magnitudes.
Scored random_rows(std::uint64_t seed, int count) {
  hp::Random random(seed);
  Scored rows;
  for (int row = 0; row < count; ++row) {
    const double z = random.normal() + row % 2;
    const double shapes[] = {z, std::round(2 * z), 1 + z * 1e-14, z * std::exp(100 * random.normal())};
    rows.truth.push_back(row % 2);
    rows.scores.push_back(shapes[seed % 4]);
    rows.weights.push_back(row % 7 == 6 ? 0 : random.uniform());
  }
  return rows;
}

TEST_CASE("the areas equal their definitions over all pairs of rows") {
  for (std::uint64_t seed = 0; seed < 16; ++seed) {
    const auto [truth, scores, weights] = random_rows(seed, 2 + 30 * static_cast<int>(seed));
    double wins = 0, pairs = 0, precisions = 0, positives = 0;
    for (std::size_t i = 1; i < truth.size(); i += 2) {
      double above = 0, positive_above = 0;
      for (std::size_t j = 0; j < truth.size(); ++j) {
        above += weights[j] * (scores[j] >= scores[i]);
        positive_above += weights[j] * (scores[j] >= scores[i]) * truth[j];
        const double pair = weights[i] * weights[j] * (1 - truth[j]);
        wins += pair * ((scores[i] > scores[j]) + 0.5 * (scores[i] == scores[j]));
        pairs += pair;
      }
      if (weights[i] > 0) precisions += weights[i] * positive_above / above;
      positives += weights[i];
    }
    CHECK(hp::roc_auc(truth, scores, {}, weights).value() == doctest::Approx(wins / pairs).epsilon(1e-12));
    CHECK(hp::average_precision(truth, scores, {}, weights).value() == near(precisions / positives));
  }
}

TEST_CASE("a long curve has every distinct score once, in falling order") {
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    const Scored rows = random_rows(seed, 50'000);
    std::vector<double> expected = rows.scores;
    std::sort(expected.rbegin(), expected.rend());
    expected.erase(std::unique(expected.begin(), expected.end()), expected.end());
    std::vector<double> thresholds;
    for (const hp::CurvePoint& point : hp::roc_curve(rows.truth, rows.scores).points) {
      thresholds.push_back(point.threshold);
    }
    CHECK(std::equal(expected.begin(), expected.end(), thresholds.begin() + 1, thresholds.end()));
  }
}

TEST_CASE("tied rows make one point") {
  const hp::Curve roc = hp::roc_curve({7, 7, -1, -1}, {0.9, 0.0, -0.0, -3});
  REQUIRE(roc.points.size() == 4);
  CHECK(roc.points[2].x == 0.5);
  CHECK(roc.points[2].y == 1);
  CHECK(roc.area == 0.875);
  CHECK(hp::precision_recall_curve({7, 7, -1, -1}, {0.9, 0, 0, -3}).points[2].y == near(2.0 / 3));
  CHECK(hp::roc_auc({0, 1, 2}, {1, 2, 3}, 1).value() == 0.5);
}

TEST_CASE("a curve that is undefined says why") {
  CHECK_ERROR("one class", hp::roc_auc({1, 1}, {0.2, 0.4}).value());
  CHECK_ERROR("one class", hp::average_precision({0, 0}, {0.2, 0.4}).value());
  CHECK_ERROR("no row is positive", hp::roc_curve({0, 1}, {0.2, 0.4}, 1, {1, 0}));
  CHECK_ERROR("more than two classes", hp::roc_auc({0, 1, 2}, {1, 2, 3}));
  CHECK_ERROR("row 1", hp::roc_auc({0, 1}, {0, std::numeric_limits<double>::quiet_NaN()}));
  CHECK_ERROR(".col(1)", hp::roc_auc({0, 1}, Eigen::Matrix2d::Identity()));
}

TEST_CASE("calibration bins hold weighted means, and empty ones are left out") {
  const auto bins = hp::calibration_bins({0, 1, 0, 1}, {0, 0.1, 0.95, 1}, {}, {3, 1, 1, 1});
  REQUIRE(bins.size() == 2);
  CHECK(bins[0].predicted == near(0.025));
  CHECK(bins[0].observed == near(0.25));
  CHECK(bins[0].rows == 4);
  CHECK(bins[1].predicted == near(0.975));
  CHECK_ERROR("row 1 has 2", hp::calibration_bins({0, 1}, {0, 2}));
  CHECK_ERROR("one class", hp::calibration_bins({0, 0}, {0, 1}));
}

}  // namespace curves_test

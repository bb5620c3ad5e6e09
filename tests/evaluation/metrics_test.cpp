#include <cmath>
#include <limits>
#include <vector>

#include <hyperplane/core/random.hpp>
#include <hyperplane/evaluation/confusion.hpp>
#include <hyperplane/evaluation/metrics.hpp>

#include "support/checks.hpp"

namespace metrics_test {

using support::near;

const std::vector<int> truth{2, 2, 2, 5, 5, 9};
const std::vector<int> predicted{2, 2, 5, 5, 2, 9};

TEST_CASE("accuracy and its baseline count rows by their weights") {
  CHECK(hp::accuracy(truth, predicted) == near(4.0 / 6));
  CHECK(hp::accuracy(truth, predicted, {1, 1, 4, 1, 0, 1}) == near(0.5));
  CHECK(hp::majority_baseline(truth) == near(0.5));
  CHECK(hp::majority_baseline(truth, {1, 1, 1, 1, 1, 15}) == near(0.75));
}

TEST_CASE("labels and weights come in any vector") {
  const hp::Matrix<int> table{{2, 2}, {5, 2}, {9, 9}};
  const hp::Labels first = table.col(0);
  const std::vector<float> weights{1, 2, 1};
  CHECK(hp::accuracy(first, table.col(1), weights) == near(0.5));
  CHECK(hp::accuracy(std::span(truth).last(3), first.reverse(), Eigen::Vector3f(1, 2, 1)) == near(0.5));
  CHECK(hp::accuracy(first.head(2), table.row(0), 2 * Eigen::Array2d(3, 1)) == near(0.75));
  CHECK_ERROR("a matrix of 3 by 2", hp::accuracy(table, table));
}

TEST_CASE("each end of the accuracy's interval is 1.96 of its own standard errors away") {
  const hp::Interval interval = hp::accuracy_interval(truth, predicted);
  for (const double end : {interval.low, interval.high}) {
    CHECK(std::abs(end - 4.0 / 6) / std::sqrt(end * (1 - end) / 6) == near(1.959963984540054));
  }
  CHECK(hp::accuracy_interval(truth, predicted, {9, 9, 9, 9, 9, 9}).low == near(interval.low));
  CHECK(hp::accuracy_interval(truth, truth).low == near(6 / (6 + 3.841458820694124)));
  CHECK(hp::accuracy_interval(truth, truth).high == near(1));
  CHECK_ERROR("confidence is 95", hp::accuracy_interval(truth, truth, {}, 95));
}

TEST_CASE("metrics of probabilities match their definitions") {
  const hp::Matrix<double> p{{0.5, 0.25, 0.25}, {0.125, 0.125, 0.75}, {0, 1, 0}};
  const std::vector<int> classes{-1, 3, 7};
  CHECK(hp::log_loss({-1, 7, 3}, p) == near(-std::log(0.5 * 0.75) / 3));
  CHECK(hp::log_loss({3, 3, 3}, p.cast<float>(), classes, {1, 2, 1}) == near(2 * std::log(2)));
  CHECK(hp::log_loss({7}, p.row(2), classes) == near(52 * std::log(2)));
  CHECK(hp::brier_score({-1, 3, 7}, p, classes, {1, 0, 1}) == near((0.375 + 2) / 2));
  CHECK(hp::brier_score({0, 1}, hp::Matrix<double>{{0.9, 0.1}, {0.3, 0.7}}) == near(0.05));
  CHECK(hp::top_k_accuracy({7, -1, 3}, p, 1) == near(1.0 / 3));
  CHECK(hp::top_k_accuracy({7, -1, 3}, p, 2) == near(2.0 / 3));
  CHECK(hp::top_k_accuracy({7, -1, 3}, p, 3) == 1);
}

TEST_CASE("metrics name the place of bad input") {
  const hp::Matrix<double> p{{0.5, 0.5}, {0.25, 0.75}};
  const double nan = std::numeric_limits<double>::quiet_NaN();
  CHECK_ERROR("6 true labels but 2 predictions", hp::accuracy(truth, {1, 2}));
  CHECK_ERROR("no rows", hp::accuracy(hp::Labels(), hp::Labels()));
  CHECK_ERROR("row 1", hp::accuracy({1, 2}, {1, 2}, {1, -1}));
  CHECK_ERROR("weight", hp::accuracy({1, 2}, {1, 2}, {0, 0}));
  CHECK_ERROR("model.classes()", hp::log_loss({1, 1}, p));
  CHECK_ERROR("row 1 has the label 4", hp::log_loss({1, 4}, p, {1, 2}));
  CHECK_ERROR("ascending", hp::log_loss({1, 2}, p, {2, 1}));
  CHECK_ERROR("row 0 sum to 0.5", hp::log_loss({1, 2}, p / 2));
  CHECK_ERROR("row 1 has nan", hp::brier_score({1, 2}, hp::Matrix<double>{{1, 0}, {nan, 1}}));
  CHECK_ERROR("k is 0", hp::top_k_accuracy({1, 2}, p, 0));
  CHECK_ERROR("place 3", hp::confusion_matrix(truth, predicted).recall(3));
  const hp::Labels all_different = hp::Labels::LinSpaced(20'001, 0, 20'000);
  CHECK_ERROR("at most 20000 classes", hp::confusion_matrix(all_different, all_different));
}

TEST_CASE("the confusion matrix gives precision, recall and F1") {
  const auto confusion = hp::confusion_matrix({0, 0, 0, 0, 1, 1}, {0, 0, 0, 1, 1, 1});
  CHECK(confusion.counts() == hp::Matrix<double>{{3, 1}, {0, 2}});
  CHECK(confusion.precision(1).value() == near(2.0 / 3));
  CHECK(confusion.recall(0).value() == near(0.75));
  CHECK(confusion.f1(1).value() == near(0.8));
  CHECK(confusion.precision(hp::Average::macro).value() == near(5.0 / 6));
  CHECK(confusion.precision(hp::Average::weighted).value() == near(8.0 / 9));
  CHECK(confusion.f1(hp::Average::micro).value() == near(5.0 / 6));
  CHECK(confusion.balanced_accuracy().value() == near(0.875));
  CHECK(hp::to_text(confusion, {"né", "yes"}) ==
        "true \\ predicted  né  yes\n"
        "né                 3    1\n"
        "yes                0    2\n");
}

TEST_CASE("an undefined metric says why") {
  const auto never_positive = hp::confusion_matrix({0, 1}, {0, 0}, {0, 1, 2});
  CHECK_ERROR("no row is predicted as class 1", never_positive.precision(1).value());
  CHECK_ERROR("no row is of class 2", never_positive.recall(2).value());
  CHECK_FALSE(never_positive.precision(hp::Average::macro).defined());
  CHECK(never_positive.f1(1).value() == 0);
  CHECK(never_positive.recall(hp::Average::macro).value() == near(0.5));
  support::check_mentions(hp::class_table(never_positive), "undefined");
  CHECK_ERROR("one class", hp::confusion_matrix({1, 1}, {0, 1}).balanced_accuracy().value());
}

TEST_CASE("whole weights act as repeated rows") {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    hp::Random random(seed);
    std::vector<int> actual, answered, repeated_actual, repeated_answered;
    std::vector<double> weights;
    for (int row = 0; row < 40; ++row) {
      actual.push_back(static_cast<int>(random.below(4)));
      answered.push_back(static_cast<int>(random.below(4)));
      const auto copies = static_cast<std::size_t>(random.below(4));
      weights.push_back(static_cast<double>(copies));
      repeated_actual.insert(repeated_actual.end(), copies, actual.back());
      repeated_answered.insert(repeated_answered.end(), copies, answered.back());
    }
    const auto weighted = hp::confusion_matrix(actual, answered, {0, 1, 2, 3}, weights);
    CHECK(weighted.counts() == hp::confusion_matrix(repeated_actual, repeated_answered, {0, 1, 2, 3}).counts());
    CHECK(weighted.recall(hp::Average::weighted).value() == near(hp::accuracy(repeated_actual, repeated_answered)));
    CHECK(hp::majority_baseline(actual, weights) == near(hp::majority_baseline(repeated_actual)));
  }
}

}  // namespace metrics_test

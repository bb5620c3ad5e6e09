// Thresholds against a search of all, and calibration against its optimality conditions and known truths.
#include <cmath>
#include <vector>

#include <hyperplane/core/random.hpp>
#include <hyperplane/evaluation/calibration.hpp>
#include <hyperplane/evaluation/confusion.hpp>
#include <hyperplane/evaluation/metrics.hpp>

#include "support/checks.hpp"

namespace decisions_test {

using hp::Index;
using hp::Rule;
using support::distance;
using support::near;

hp::Labels labels_up_to(Index count) { return hp::Labels::LinSpaced(count, 0, static_cast<int>(count) - 1); }

/// Rows whose labels are drawn from a known softmax model, in which each class is rarer than the one before.
struct Drawn {
  hp::Matrix<double> x;
  hp::Labels y;
  hp::Matrix<double> truth;

  Drawn(Index rows, Index classes, std::uint64_t seed) : x(rows, 2), y(rows) {
    hp::Random random(seed);
    for (Index i = 0; i < x.size(); ++i) x.data()[i] = 4 * random.uniform() - 2;
    hp::Matrix<double> weights(classes, 2);
    hp::Vector<double> intercepts(classes);
    for (Index k = 0; k < classes; ++k) {
      const double place = static_cast<double>(k);
      weights.row(k) << std::cos(2 * place), std::sin(2 * place);
      intercepts[k] = -1.5 * std::sqrt(place);
    }
    truth = hp::Model<double>(Rule::softmax, weights, intercepts, labels_up_to(classes)).predict_proba(x);
    for (Index row = 0; row < rows; ++row) {
      double left = random.uniform();
      for (y[row] = 0; y[row] < classes - 1 && (left -= truth(row, y[row])) > 0;) ++y[row];
    }
  }

  double error_of(const hp::Model<double>& model) const { return (model.predict_proba(x) - truth).cwiseAbs().mean(); }
};

TEST_CASE("a chosen threshold is the best of all, and gives what it promises") {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    hp::Random random(seed);
    hp::Labels truth(60);
    hp::Vector<double> p(60), weights(60);
    for (Index row = 0; row < 60; ++row) {
      p[row] = static_cast<double>(1 + random.below(20)) / 20;
      truth[row] = random.uniform() < p[row];
      weights[row] = seed % 2 == 0 ? 1 : static_cast<double>(random.below(4));
    }
    const auto above = [&](double threshold) {
      return hp::confusion_matrix(truth, (p.array() > threshold).cast<int>().matrix(), {0, 1}, weights);
    };
    double f1 = 0, recall = 0, precision = 0;
    for (int step = 0; step < 20; ++step) {
      const auto scores = above(0.01 + step / 20.0);
      if (!scores.precision(1).defined()) continue;
      f1 = std::max(f1, scores.f1(1).value());
      if (scores.precision(1).value() >= 0.7) recall = std::max(recall, scores.recall(1).value());
      if (scores.recall(1).value() >= 0.8) precision = std::max(precision, scores.precision(1).value());
    }
    const auto choose = [&](const hp::ThresholdGoal& goal) {
      const hp::ThresholdChoice choice = hp::choose_threshold(truth, p, goal, {}, weights);
      CHECK(above(choice.threshold).precision(1).value() == near(choice.precision));
      CHECK(above(choice.threshold).recall(1).value() == near(choice.recall));
      return choice;
    };
    CAPTURE(seed);
    CHECK(choose(hp::BestF1{}).f1() == near(f1));
    CHECK(choose(hp::PrecisionAtLeast{0.7}).recall == near(recall));
    CHECK(choose(hp::RecallAtLeast{0.8}).precision == near(precision));
    CHECK(choose(hp::RecallAtLeast{1}).recall == near(1));
  }
}

TEST_CASE("a threshold that cannot be had is refused") {
  CHECK_ERROR("the most is 0.5", hp::choose_threshold({0, 1, 0}, {0.9, 0.8, 0.1}, hp::PrecisionAtLeast{0.9}));
  CHECK_ERROR("the recall to reach is 80", hp::choose_threshold({0, 1}, {0.1, 0.8}, hp::RecallAtLeast{80}));
  CHECK_ERROR("for a probability", hp::choose_threshold({0, 1}, {-1.0, 2.0}, hp::BestF1{}));
  CHECK_ERROR("of one class", hp::choose_threshold({1, 1}, {0.1, 0.8}, hp::BestF1{}));
}

TEST_CASE("one hyperplane is calibrated by Platt's method, also where it separates the rows") {
  // With two distinct scores, the fit meets Platt's targets exactly: 1 / (3 + 2), and (4 + 1) / (4 + 2).
  for (const double unit : {1.0, 1e-12, 1e12}) {
    const hp::Model<double> svm(Rule::logistic, hp::Matrix<double>::Constant(1, 1, unit), hp::Vector<double>::Zero(1),
                                hp::Labels{{3, 8}}, 0.5, hp::Loss::hinge);
    const hp::Matrix<double> x{{1}, {1}, {1}, {5}, {5}, {5}, {5}};
    const hp::Model<double> model = hp::calibrate(svm, x, {3, 3, 3, 8, 8, 8, 8});
    REQUIRE(model.has_probabilities());
    CHECK(model.predict_proba(x)(0, 1) == near(1.0 / 5, 1e-6));
    CHECK(model.predict_proba(x)(3, 1) == near(5.0 / 6, 1e-6));
    CHECK(distance(hp::calibrate(svm, x.middleRows(2, 2), {3, 8}, {3, 4}).predict_proba(x), model.predict_proba(x)) <
          1e-6);
    // Scores that point the wrong way are not turned round.
    CHECK(hp::calibrate(svm, x, {8, 8, 8, 3, 3, 3, 3}).weights()(0, 0) == 0);
    CHECK_ERROR("no row has the label 8", hp::calibrate(svm, x.topRows(2), {3, 3}));
  }
}

TEST_CASE("calibration finds the temperature and the offsets that spoiled a model") {
  const Drawn data(3000, 4, 1);
  const hp::Model<double> good = hp::SoftmaxRegression({.l2 = 0.01}).fit(data.x, data.y).model;
  const hp::Vector<double> shifts{{5, -20, 0, 9}};
  const hp::Model<double> spoiled(Rule::one_vs_rest, 40 * good.weights(), 40 * good.intercepts() + shifts,
                                  good.classes());
  const hp::Model<double> mended = hp::calibrate(spoiled, data.x, data.y);
  CHECK(mended.rule() == Rule::softmax);
  CHECK(distance(mended.predict_proba(data.x), good.predict_proba(data.x)) < 0.005);
}

TEST_CASE("calibration stays finite on many classes that are far apart") {
  const hp::Matrix<double> x = hp::Matrix<double>::Identity(30, 30);
  const hp::Model<float> sure(Rule::softmax, 1e6f * x.cast<float>(), hp::Vector<float>::Zero(30), labels_up_to(30));
  const hp::Matrix<float> p = hp::calibrate(sure, x, labels_up_to(30)).predict_proba(x);
  CHECK(p(7, 7) == near(1 - 1.0 / (29 * 3), 1e-5));
}

TEST_CASE("out-of-fold calibration undoes balanced class weights, under every rule") {
  for (const Rule rule : {Rule::logistic, Rule::softmax, Rule::one_vs_one, Rule::one_vs_rest}) {
    const Drawn data(1500, rule == Rule::logistic ? 2 : 4, 2);
    const hp::AnyTrainer trainer(rule, {.class_weights = hp::Balanced{}});
    const double of_sampling = data.error_of(hp::SoftmaxRegression().fit(data.x, data.y).model);
    CAPTURE(rule);
    CHECK(data.error_of(hp::fit(rule, trainer.options, data.x, data.y).model) > of_sampling + 0.04);
    CHECK(data.error_of(hp::fit_calibrated(trainer, data.x, data.y).model) < of_sampling + 0.01);
  }
}

TEST_CASE("out-of-fold calibration sees through a model that has learned noise by heart") {
  hp::Random random(5);
  hp::Matrix<double> x(80, 100);
  for (Index i = 0; i < x.size(); ++i) x.data()[i] = random.uniform();
  const hp::Labels y = labels_up_to(80).unaryExpr([](int row) { return row % 2; });
  const hp::LogisticRegression trainer({.l2 = 0.01});
  CHECK(hp::log_loss(y, trainer.fit(x, y).model.predict_proba(x)) < 0.05);
  CHECK(hp::log_loss(y, hp::fit_calibrated(trainer, x, y).model.predict_proba(x)) > 0.3);
}

}  // namespace decisions_test

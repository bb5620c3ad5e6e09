#include <hyperplane/classifiers/classifiers.hpp>
#include <hyperplane/classifiers/online.hpp>
#include <hyperplane/evaluation/metrics.hpp>

#include <fstream>
#include <sstream>

#include "support/checks.hpp"
#include "support/problems.hpp"

namespace online_test {

using hp::Index;
using hp::Rule;
using support::distance;

void feed(hp::OnlineLearner& learner, const support::Problem& data, Index first, Index end, Index batch) {
  for (; first < end; first += batch) {
    const Index size = std::min(batch, end - first);
    learner.learn(data.x.middleRows(first, size), data.y.segment(first, size));
  }
}

TEST_CASE("with a rate, batches give the model that one epoch of fit gives") {
  const auto data = support::random_problem(300, 9, 4, 1, 0.5);
  const hp::Options options{
      .l2 = 2, .solver = hp::Sgd{.epochs = 1, .learning_rate = 0.05, .shuffle = false}, .start = hp::RandomStart{3}};
  for (const Rule rule : {Rule::softmax, Rule::one_vs_rest}) {
    hp::OnlineLearner learner(rule, options, {.classes = {3, 1, 2, 0}, .features = 9, .rows = 300});
    feed(learner, data, 0, 100, 7);
    learner.learn(hp::SparseMatrix<double>(data.x.middleRows(100, 50).sparseView()), data.y.segment(100, 50));
    feed(learner, data, 150, 300, 1);
    const auto expected = hp::fit(rule, options, data.x, data.y).model;
    CHECK(learner.rows_seen() == 300);
    CHECK(distance(learner.model().weights(), expected.weights()) < 1e-12);
    CHECK(distance(learner.model().intercepts(), expected.intercepts()) < 1e-12);
  }
}

TEST_CASE("one pass over unscaled rows comes close to the exact model, in batches of any size") {
  auto data = support::random_problem(8000, 6, 3, 2);
  data.x.col(0) *= 1e5;
  data.x.col(1).array() += 1e6;
  data.x.col(2).head(3) *= 1e-9;
  for (const auto& [rule, batch] : {std::pair(Rule::softmax, 1), {Rule::one_vs_one, 50}, {Rule::one_vs_rest, 8000}}) {
    for (const double l2 : {0.0, 100.0}) {
      hp::OnlineLearner learner(rule, {.l2 = l2}, {{0, 1, 2}, 6, 8000});
      feed(learner, data, 0, 8000, batch);
      const auto exact = hp::fit(rule, {.l2 = l2}, data.x, data.y).model;
      CHECK(hp::log_loss(data.y, learner.model().predict_proba(data.x)) ==
            support::near(hp::log_loss(data.y, exact.predict_proba(data.x)), 0.03));
    }
  }
}

TEST_CASE("a learner that is saved and loaded goes on to the same bits") {
  const auto data = support::random_problem(400, 12, 3, 3, 0.4);
  hp::Random random(3);
  for (const Rule rule : {Rule::softmax, Rule::one_vs_one, Rule::one_vs_rest}) {
    for (const hp::Sgd& sgd : {hp::Sgd{}, hp::Sgd{.epochs = 2, .learning_rate = 0.1, .batch_size = 3}}) {
      const hp::Options options{
          .l2 = 1, .l1 = random.uniform(), .solver = sgd, .class_weights = std::map{std::pair(1, 2.5)}};
      const Index cut = random.below(400);
      hp::OnlineLearner steady(rule, options, {{0, 1, 2}, 12, 400});
      feed(steady, data, 0, cut, 17);
      auto resumed = hp::OnlineLearner::load(steady.save());
      CHECK(resumed.model().weights() == steady.model().weights());
      for (hp::OnlineLearner* learner : {&steady, &resumed}) feed(*learner, data, cut, 400, 17);
      CHECK(resumed.model().weights() == steady.model().weights());
      CHECK(resumed.save() == steady.save());
    }
  }
}

TEST_CASE("an online L1 penalty gives exact zeros") {
  auto data = support::random_problem(6000, 10, 2, 4);
  hp::Random random(4);
  data.x.rightCols(6) = support::normal_matrix(6000, 6, random).array() + 5;
  hp::OnlineLearner learner(Rule::logistic, {.l1 = 200}, {{0, 1}, 10, 6000});
  for (int epoch = 0; epoch < 3; ++epoch) feed(learner, data, 0, 6000, 100);
  const auto exact = hp::LogisticRegression({.l1 = 200}).fit(data.x, data.y).model;
  CHECK(learner.model().weights().rightCols(6).isZero(0));
  CHECK(distance(learner.model<float>().predict_proba(data.x), exact.predict_proba(data.x)) < 0.05);
}

TEST_CASE("a refused batch changes nothing") {
  auto data = support::random_problem(20, 3, 2, 5);
  hp::OnlineLearner learner(Rule::logistic, {}, {{0, 1}, 3, 20});
  learner.learn(data.x, data.y);
  const std::string before = learner.save();
  CHECK_ERROR("expects 3", learner.learn(data.x.leftCols(2), data.y));
  CHECK_ERROR("20 rows", learner.learn(data.x, data.y.head(5)));
  CHECK_ERROR("row 0 has the label 7", learner.learn(data.x.topRows(1), {7}));
  CHECK_ERROR("weight of row 1", learner.learn(data.x.topRows(2), {0, 1}, {1, -1}));
  data.x(19, 1) = 1e300;
  CHECK_ERROR("row 19, column 1", learner.learn(data.x, data.y));
  data.x(19, 1) = std::nan("");
  CHECK_ERROR("NaN in row 19, column 1", learner.learn(data.x, data.y));
  learner.learn(data.x.bottomRows(1), {0}, {0.0});
  learner.learn(data.x.topRows(0), {});
  CHECK(learner.save() == before);
}

TEST_CASE("a learner that 0.1.0 saved predicts and goes on as it did") {
  std::ostringstream saved;
  saved << std::ifstream(HYPERPLANE_SOURCE_DIR "/tests/io/saved_by_0.1.0/learner.bin", std::ios::binary).rdbuf();
  hp::OnlineLearner learner = hp::OnlineLearner::load(saved.str());
  const hp::Matrix<double> x{{0, 1}, {1, 0}, {2, 2}, {0, 2}, {2, 0}, {3, 2}};
  CHECK(learner.model().predict_proba(x)(0, 0) == support::near(0.73468867501745572, 1e-13));
  CHECK(learner.model().predict_proba(x)(5, 2) == support::near(0.90737374225595657, 1e-13));
  learner.learn(x, {0, 1, 2, 0, 1, 2});
  CHECK(learner.model().predict_proba(x)(1, 1) == support::near(0.78776195667946858, 1e-13));
}

TEST_CASE("senseless settings and damaged states are refused") {
  CHECK_ERROR("two classes", hp::OnlineLearner(Rule::softmax, {}, {{1, 1}, 3, 20}));
  CHECK_ERROR("rows", hp::OnlineLearner(Rule::softmax, {}, {{0, 1}, 3, 0}));
  CHECK_ERROR("balance", hp::OnlineLearner(Rule::softmax, {.class_weights = hp::Balanced{}}, {{0, 1}, 3, 20}));
  const std::string saved = hp::OnlineLearner(Rule::softmax, {}, {{0, 1}, 3, 20}).save();
  for (std::size_t place = 0; place < saved.size(); ++place) {
    std::string flipped = saved;
    flipped[place] ^= 4;
    CHECK_ERROR("saved", hp::OnlineLearner::load(flipped));
    CHECK_ERROR("saved", hp::OnlineLearner::load(saved.substr(0, place)));
  }
}

}  // namespace online_test

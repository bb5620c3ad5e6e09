#include <hyperplane/evaluation/cross_validation.hpp>
#include <hyperplane/evaluation/tuning.hpp>

#include "support/checks.hpp"
#include "support/problems.hpp"

namespace tuning_test {

using hp::Index;
using hp::Penalty;
using hp::Rule;
using support::distance;
using support::near;
using Rows = hp::Matrix<double>;

constexpr hp::Exact precise{.tolerance = 1e-12};

TEST_CASE("cross-validation equals fits to copies of the folds, for every rule") {
  const auto problem = support::random_problem(90, 5, 3, 1, 0.6);
  const hp::Dataset data{problem.x, 10 * problem.y};
  const hp::SparseMatrix<double> sparse = data.x.sparseView();
  const hp::Labels folds = hp::stratified_folds(data.y, 4, 7);
  for (const Rule rule : {Rule::softmax, Rule::one_vs_one, Rule::one_vs_rest}) {
    const hp::Options options{.solver = precise};
    const auto result = hp::cross_validate({rule, options}, data.x, data.y, {.count = 4, .seed = 7});
    CHECK(result.fold_of_row == folds);
    for (int fold = 0; fold < 4; ++fold) {
      hp::RowNumbers sides[2];
      for (Index row = 0; row < 90; ++row) sides[folds[row] == fold].push_back(row);
      const auto train = hp::subset(data, sides[0]);
      const auto test = hp::subset(data, sides[1]);
      const auto model = hp::fit(rule, options, train.x, train.y).model;
      const auto& score = result.folds[hp::detail::to_size(fold)];
      CHECK(score.log_loss == near(hp::log_loss(test.y, model.predict_proba(test.x)), 1e-5));
      CHECK(score.accuracy == near(hp::accuracy(test.y, model.predict(test.x))));
    }
    CHECK(result.accuracy == near(hp::accuracy(data.y, result.predicted)));
    CHECK(distance(hp::cross_validate({rule, options}, sparse, data.y, {4, 7}).probabilities, result.probabilities) <
          1e-4);
  }
}

TEST_CASE("a function makes each fold's matrix from training rows alone") {
  const auto data = support::random_problem(40, 3, 2, 2);
  std::vector<int> times_seen(40);
  const auto encode = [&](const hp::RowNumbers& training) {
    for (const Index row : training) ++times_seen[hp::detail::to_size(row)];
    return data.x;
  };
  const hp::LogisticRegression trainer;
  CHECK(hp::cross_validate(trainer, encode, data.y).log_loss == hp::cross_validate(trainer, data.x, data.y).log_loss);
  CHECK(times_seen == std::vector(40, 4));
  CHECK(hp::choose_penalty(trainer, encode, data.y).losses == hp::choose_penalty(trainer, data.x, data.y).losses);
}

TEST_CASE("the thread count changes no loss") {
  const auto data = support::random_problem(300, 6, 3, 8);
  const auto losses = [&](int threads) {
    return hp::choose_penalty({Rule::softmax, {.threads = threads}}, data.x, data.y).losses;
  };
  for (const int threads : {2, 4, 7}) CHECK(losses(threads) == losses(1));
}

TEST_CASE("rows of weight 0 are in no fold and are never read") {
  auto data = support::random_problem(60, 3, 2, 3);
  Eigen::VectorXd weights = Eigen::VectorXd::LinSpaced(60, 1, 3);
  const hp::LogisticRegression trainer({.solver = precise});
  const Rows head = data.x.topRows(50);
  const auto expected = hp::cross_validate(trainer, head, data.y.head(50), {}, weights.head(50));
  const auto choice = hp::choose_penalty(trainer, head, data.y.head(50), {}, weights.head(50));
  weights.tail(10).setZero();
  data.x.bottomRows(10).setConstant(std::nan(""));
  data.y.tail(10).setConstant(9);
  const auto result = hp::cross_validate(trainer, data.x, data.y, {}, weights);
  CHECK(result.log_loss == near(expected.log_loss, 1e-6));
  CHECK(result.fold_of_row[55] == -1);
  CHECK(hp::fit_tuned(trainer, data.x, data.y, {}, weights).choice.chosen == choice.chosen);
}

TEST_CASE("folds refuse what they cannot score, and name it") {
  auto data = support::random_problem(10, 2, 2, 4);
  const hp::SoftmaxRegression trainer;
  const std::vector y{0, 0, 0, 0, 0, 1, 1, 1, 1, 2};
  CHECK_ERROR("class 2 has one row", hp::cross_validate(trainer, data.x, y));
  CHECK_ERROR("\"c\"", hp::choose_penalty(trainer, data.x, y, {.folds = {.class_names = {"a", "b", "c"}}}));
  const std::vector even{0, 0, 0, 0, 0, 1, 1, 1, 1, 1};
  CHECK_ERROR("folds is 1", hp::cross_validate(trainer, data.x, even, {.count = 1}));
  CHECK_ERROR("9 rows", hp::cross_validate(trainer, Rows(data.x.topRows(9)), even));
  CHECK_ERROR("penalties", hp::choose_penalty(trainer, data.x, even, {.penalties = {1, -1}}));
  const hp::SoftmaxRegression stopped({.progress = [](const hp::Progress&) { return false; }});
  CHECK_ERROR("callback", hp::cross_validate(stopped, data.x, even));
  for (Index row = 0; row < 10; ++row) {
    Rows x = data.x;
    x(row, 1) = std::nan("");
    CHECK_ERROR("row " + std::to_string(row) + ", column 1", hp::cross_validate(trainer, x, even));
  }
}

TEST_CASE("a path starts where the weights vanish, and each of its fits is the optimum") {
  auto data = support::random_problem(200, 8, 3, 5);
  data.x.array() += 3;
  for (const Rule rule : {Rule::softmax, Rule::one_vs_one, Rule::one_vs_rest}) {
    const auto path = hp::penalty_path({rule, {}}, data.x, data.y, {.count = 6});
    REQUIRE(path.fits.size() == 6);
    CHECK(path.fits[0].model.weights().isZero(0));
    CHECK_FALSE(hp::fit(rule, {.l1 = 0.99 * path.penalties[0]}, data.x, data.y).model.weights().isZero(0));
    CHECK(path.weights(2).row(5) == path.fits[5].model.weights().row(2));
    for (std::size_t i = 0; i < 6; ++i) {
      const auto cold = hp::fit(rule, {.l1 = path.penalties[i], .solver = precise}, data.x, data.y);
      CHECK(path.fits[i].report.converged);
      CHECK(path.fits[i].report.objective == near(cold.report.objective, 1e-6));
    }
  }
  const hp::Matrix<float> single = data.x.cast<float>();
  const auto ridge = hp::penalty_path(hp::SoftmaxRegression({.l1 = 2}), single, data.y, {Penalty::l2, {1, 100, 10}});
  CHECK(ridge.penalties == std::vector{100.0, 10.0, 1.0});
  CHECK(ridge.fits[1].report.objective ==
        near(hp::SoftmaxRegression({.l2 = 10, .l1 = 2}).fit(single, data.y).report.objective, 2e-6));
}

TEST_CASE("the chosen penalty has the least cross-validated loss") {
  const auto data = support::random_problem(120, 30, 3, 6);
  for (const Penalty penalty : {Penalty::l2, Penalty::l1}) {
    const auto [model, report, choice] = hp::fit_tuned(hp::SoftmaxRegression(), data.x, data.y, {.penalty = penalty});
    const auto options_at = [&](double value) {
      return penalty == Penalty::l2 ? hp::Options{.l2 = value} : hp::Options{.l1 = value};
    };
    const auto loss_at = [&](double value) {
      return hp::cross_validate({Rule::softmax, options_at(value)}, data.x, data.y).log_loss;
    };
    const double least = *std::min_element(choice.losses.begin(), choice.losses.end());
    CHECK(least == near(loss_at(choice.chosen), 2e-3));
    for (const double factor : {0.01, 0.1, 10.0, 100.0}) CHECK(loss_at(factor * choice.chosen) > least);
    CHECK(model.weights() == hp::fit(Rule::softmax, options_at(choice.chosen), data.x, data.y).model.weights());
  }
}

TEST_CASE("the search follows the scale of the data, and passes over a level stretch") {
  auto data = support::random_problem(300, 4, 2, 7);
  const hp::LogisticRegression trainer;
  const auto choice = hp::choose_penalty(trainer, data.x, data.y);
  CHECK(hp::choose_penalty(trainer, Rows(data.x * 1e-4), data.y).chosen == near(choice.chosen * 1e-8));
  hp::Random random(7);
  Rows loud(300, 5);
  loud << data.x, 1e6 * support::normal_matrix(300, 1, random);
  const auto losses = hp::choose_penalty(trainer, loud, data.y).losses;
  CHECK(*std::min_element(losses.begin(), losses.end()) <
        1.05 * *std::min_element(choice.losses.begin(), choice.losses.end()));

  const auto one = hp::choose_penalty(trainer, data.x, data.y, {.penalties = {3}});
  CHECK(one.chosen == 3);
  CHECK(one.losses.size() == 1);
  CHECK(hp::choose_penalty(trainer, Rows(Rows::Zero(300, 2)), data.y).chosen > 0);
}

}  // namespace tuning_test

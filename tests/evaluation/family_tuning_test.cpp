// Cross-validation and tuning of support vector machines and multi-label models, against plain loops of fits.
#include <hyperplane/evaluation/cross_validation.hpp>
#include <hyperplane/evaluation/tuning.hpp>

#include "support/checks.hpp"
#include "support/problems.hpp"

namespace family_tuning_test {

using support::near;
using Rows = hp::Matrix<double>;

struct Data {
  Rows x;
  Rows sets;  // the fourth label is never given
  hp::Labels y;

  Data() {
    hp::Random random(5);
    x = support::normal_matrix(90, 4, random);
    const Rows scores = x * support::normal_matrix(4, 3, random) + support::normal_matrix(90, 3, random);
    sets = Rows::Zero(90, 4);
    sets.leftCols(3) = (scores.array() > 0.5).cast<double>();
    y = hp::argmax(scores);
  }
};

/// Each row's `answer(model)` from the `fit(row weights)` that left its fold out.
template <class Fit, class Answer>
Rows out_of_fold(const hp::Labels& folds, const Fit& fit, const Answer& answer) {
  Rows all;
  for (int fold = 0; fold <= folds.maxCoeff(); ++fold) {
    const Eigen::VectorXd kept = (folds.array() != fold).cast<double>();
    const Rows own = (1 - kept.array()).matrix().asDiagonal() * answer(fit(kept).model);
    all = fold == 0 ? own : Rows(all + own);
  }
  return all;
}

TEST_CASE("an SVM is cross-validated by its scores, and tuned by its own loss or its errors") {
  const Data data;
  const hp::Labels folds = hp::stratified_folds(data.y, 3);
  for (const hp::Loss loss : {hp::Loss::squared_hinge, hp::Loss::hinge}) {
    const hp::LinearSvm svm({.l2 = 3, .solver = hp::Exact{.tolerance = 1e-9}, .loss = loss});
    const Rows scores = out_of_fold(
        folds, [&](const auto& kept) { return svm.fit(data.x, data.y, kept); },
        [&](const auto& model) { return model.decision_function(data.x); });
    const hp::CrossValidation result = hp::cross_validate(svm, data.x, data.y, {.count = 3});
    CHECK(support::distance(result.class_scores, scores) < 1e-9);
    CHECK(result.probabilities.size() == 0);
    CHECK(hp::detail::is_nan(result.log_loss));

    hp::TuningOptions tuning{.penalties = {3}, .folds = {.count = 3}};
    const Eigen::ArrayXXd shortfalls = (1 - (2 * hp::one_hot(data.y, 3).array() - 1) * scores.array()).max(0);
    CHECK(hp::choose_penalty(svm, data.x, data.y, tuning).losses[0] ==
          near(shortfalls.pow(loss == hp::Loss::hinge ? 1 : 2).sum() / 90, 1e-3));
    tuning.criterion = hp::Criterion::error_rate;
    CHECK(hp::choose_penalty(svm, data.x, data.y, tuning).losses[0] == near(1 - result.accuracy));
    tuning.criterion = hp::Criterion::log_loss;
    CHECK_ERROR("only scores", hp::choose_penalty(svm, data.x, data.y, tuning));
  }
}

TEST_CASE("a search finds an SVM's penalty inside its range, under each rule") {
  const Data data;
  const hp::Options options{.loss = hp::Loss::squared_hinge};
  const double softmax = hp::accuracy(data.y, hp::SoftmaxRegression().fit(data.x, data.y).model.predict(data.x));
  for (const hp::Rule rule : {hp::Rule::one_vs_rest, hp::Rule::one_vs_one}) {
    const auto [model, report, choice] = hp::fit_tuned({rule, options}, data.x, data.y, {.folds = {.count = 3}});
    CHECK(model.loss() == hp::Loss::squared_hinge);
    CHECK(choice.chosen < choice.penalties.front());
    CHECK(hp::accuracy(data.y, model.predict(data.x)) > softmax - 0.05);
  }
}

TEST_CASE("a multi-label model is cross-validated by its sets, and tuned by the sum of its labels' losses") {
  const Data data;
  const hp::MultiLabel trainer({.l2 = 3, .solver = hp::Exact{.tolerance = 1e-9}});
  const hp::MultiLabelValidation result = hp::cross_validate(trainer, data.x, data.sets, {.count = 3});
  const Rows p = out_of_fold(
      result.fold_of_row, [&](const auto& kept) { return trainer.fit(data.x, data.sets, kept); },
      [&](const auto& model) { return model.predict_proba(data.x); });
  const Eigen::MatrixXi predicted = (p.array() > 0.5).cast<int>();
  CHECK(result.rows.predicted.toDense() == predicted);
  CHECK(result.rows.ranked.col(0) == hp::argmax(p));
  CHECK(result.scores.f1(hp::Average::micro).value() == hp::micro_f1(data.sets, predicted).value());

  const double loss = -(1 - (data.sets - p).array().abs()).log().sum() / 90;
  CHECK(hp::choose_penalty(trainer, data.x, data.sets, {.penalties = {3}, .folds = {.count = 3}}).losses[0] ==
        near(loss, 1e-4));
  for (const hp::Penalty penalty : {hp::Penalty::l2, hp::Penalty::l1}) {
    const auto tuned = hp::fit_tuned(hp::MultiLabel(), data.x, data.sets, {.penalty = penalty, .folds = {.count = 3}});
    CHECK(*std::min_element(tuned.choice.losses.begin(), tuned.choice.losses.end()) < 1.01 * loss);
    CHECK(tuned.model.rule() == hp::Rule::multi_label);
  }
  CHECK_ERROR("y has 80", hp::cross_validate(trainer, data.x, data.sets.topRows(80)));
}

}  // namespace family_tuning_test

// Fits to a matrix of targets: several labels a row, and soft labels.
#include <hyperplane/classifiers/classifiers.hpp>
#include <hyperplane/math/softmax.hpp>

#include <cmath>
#include <vector>

#include "support/checks.hpp"
#include "support/planned.hpp"
#include "support/problems.hpp"

namespace target_matrices_test {

using support::distance;
using support::near;

/// Label k is on about one row in k + 2.
hp::Matrix<int> tags_of(const hp::Matrix<double>& x, hp::Index labels) {
  hp::Random random(5);
  const hp::Matrix<double> truth = support::normal_matrix(x.cols(), labels, random);
  hp::Matrix<int> tags(x.rows(), labels);
  for (hp::Index row = 0; row < x.rows(); ++row) {
    for (hp::Index k = 0; k < labels; ++k) {
      const double odds = x.row(row).dot(truth.col(k)) > 0 ? 1.7 : 0.3;
      tags(row, k) = row < 2 ? static_cast<int>(row) : random.uniform() * static_cast<double>(k + 2) < odds;
    }
  }
  return tags;
}

TEST_CASE("labels that share the rows get the hyperplanes that they would get alone, on any number of threads") {
  const hp::Matrix<double> x = support::random_problem(150, 200, 2, 1, 0.04).x / 3;
  const hp::SparseMatrix<double> sparse = x.sparseView();
  const hp::Matrix<int> tags = tags_of(x, 11);
  const Eigen::VectorXd weights = Eigen::VectorXd::LinSpaced(150, 2, 0);
  for (const hp::Loss loss : {hp::Loss::log, hp::Loss::squared_hinge, hp::Loss::hinge}) {
    for (const bool intercept : {false, true}) {
      CAPTURE(static_cast<int>(loss));
      CAPTURE(intercept);
      hp::Options options{.l2 = 2, .intercept = intercept, .threads = 1, .loss = loss};
      const auto fit = hp::MultiLabel(options).fit(sparse, tags, weights);
      CHECK(support::ran(fit.report, "dual coordinate ascent"));
      CHECK(fit.report.gap.value() <= 1e-6);
      double objective = 0;
      hp::Index passes = 0;
      for (hp::Index k = 0; k < tags.cols(); ++k) {
        const auto alone = hp::fit(hp::Rule::logistic, options, sparse, tags.col(k), weights);
        CHECK(distance(alone.model.weights(), fit.model.weights().row(k)) < 0.01);
        objective += alone.report.objective;
        passes += alone.report.passes;
      }
      CHECK(fit.report.objective == near(objective, 1e-6));
      CHECK(2 * fit.report.passes < passes);
      CHECK(hp::MultiLabel(options).fit(x, tags, weights).report.objective == near(objective, 1e-6));
      options.threads = 3;
      const Eigen::SparseMatrix<float> stored = tags.cast<float>().sparseView();
      CHECK(distance(hp::MultiLabel(options).fit(sparse, stored, weights).model.weights(), fit.model.weights()) == 0);
    }
  }
}

TEST_CASE("a label that no row or every row has gets a finite model and a note") {
  const hp::Matrix<double> x = support::random_problem(40, 3, 2, 2).x;
  hp::Matrix<int> tags = tags_of(x, 3);
  tags.col(0).setZero();
  tags.col(2).setOnes();
  const auto fit = hp::MultiLabel().fit(x, tags);
  CHECK(fit.report.converged);
  REQUIRE(fit.report.notes.size() == 2);
  support::check_mentions(fit.report.notes[0], "no row has label 0");
  support::check_mentions(fit.report.notes[1], "every row has label 2");
  CHECK(fit.model.predict_proba(x)(7, 0) == near(0.5 / 41));
  CHECK(fit.model.predict_proba(x)(7, 2) == near(40.5 / 41));
  CHECK(hp::MultiLabel().fit(x, tags.col(0)).report.converged);
  CHECK(hp::MultiLabel({.intercept = false}).fit(x, tags).report.converged);
  CHECK(hp::MultiLabel({.l1 = 1, .loss = hp::Loss::squared_hinge}).fit(x, tags).model.intercepts()[0] == -1);
}

TEST_CASE("targets of a multi-label fit are checked") {
  const hp::Matrix<double> x = support::random_problem(10, 3, 2, 2).x;
  hp::Matrix<double> tags = tags_of(x, 3).cast<double>();
  CHECK_ERROR("has 9", hp::MultiLabel().fit(x, tags.topRows(9)));
  CHECK_ERROR("row weights", hp::MultiLabel({.class_weights = hp::Balanced{}}).fit(x, tags));
  CHECK_ERROR("use MultiLabel", hp::fit(hp::Rule::multi_label, {}, x, tags.col(0).cast<int>()));
  tags(4, 2) = -1;
  CHECK_ERROR("-1 in row 4, column 2", hp::MultiLabel().fit(x, tags));
}

hp::Matrix<double> teacher_of(const hp::Matrix<double>& x, int classes) {
  hp::Random random(6);
  hp::Matrix<double> scores = support::normal_matrix(x.rows(), classes, random);
  scores += 2 * x.leftCols(classes);
  return hp::softmax(scores);
}

template <class X>
void check_equals_copies(hp::Rule rule, const hp::Options& options, const X& x, const hp::Matrix<double>& p) {
  const Eigen::VectorXd weights = Eigen::VectorXd::LinSpaced(x.rows(), 0, 2);
  hp::Matrix<double> copies(p.size(), x.cols());
  std::vector<int> labels;
  std::vector<double> shares;
  for (int k = 0; k < p.cols(); ++k) {
    copies.middleRows(k * x.rows(), x.rows()) = x;
    labels.insert(labels.end(), static_cast<std::size_t>(x.rows()), k);
    for (hp::Index row = 0; row < x.rows(); ++row) shares.push_back(weights[row] * p(row, k));
  }
  const auto soft = hp::fit(rule, options, x, hp::soft_labels(p), weights);
  hp::Options tight = options;
  tight.solver = hp::Exact{.tolerance = 1e-10};
  const auto plain = hp::fit(rule, tight, copies, labels, shares);
  const bool exact = std::holds_alternative<hp::Exact>(options.solver);
  if (exact) CHECK(soft.report.converged);
  CHECK(soft.report.objective == near(plain.report.objective, exact ? soft.report.gap.value_or(0) + 2e-10 : 1e-3));
  CHECK(distance(soft.model.predict_proba(x), plain.model.predict_proba(x)) < (exact ? 3e-3 : 0.05));
}

TEST_CASE("a soft row equals its weighted copies") {
  const hp::Matrix<double> tall = support::random_problem(200, 5, 2, 3).x;
  const hp::Matrix<double> wide = support::random_problem(60, 150, 2, 4, 0.05).x / 3;
  for (const int classes : {2, 4}) {
    for (const hp::Rule rule : {hp::Rule::logistic, hp::Rule::softmax}) {
      if (rule == hp::Rule::logistic && classes > 2) continue;
      const std::vector<hp::Options> choices{{},
                                             {.l2 = 0},
                                             {.l1 = 2},
                                             {.intercept = false},
                                             {.class_weights = hp::Balanced{}},
                                             {.class_weights = std::map<int, double>{{1, 3}}},
                                             {.solver = hp::GradientDescent{}},
                                             {.solver = hp::Sgd{}}};
      for (const hp::Options& options : choices) {
        CAPTURE(classes);
        CAPTURE(&options - choices.data());
        check_equals_copies(rule, options, tall, teacher_of(tall, classes));
      }
      const hp::SparseMatrix<double> sparse = wide.sparseView();
      const hp::Matrix<double> p = teacher_of(wide, classes);
      CHECK(hp::fit(rule, {}, sparse, hp::soft_labels(p)).report.methods ==
            std::vector<std::string>{"dual coordinate ascent"});
      check_equals_copies(rule, {}, sparse, p);
      check_equals_copies(rule, {}, wide, p);
    }
  }
}

TEST_CASE("one-hot soft labels give the model of plain labels, and a vector is the probability of class 1") {
  const auto problem = support::random_problem(100, 4, 3, 5);
  const auto plain = hp::SoftmaxRegression().fit(problem.x, 2 * problem.y).model;
  const auto soft =
      hp::SoftmaxRegression().fit(problem.x, hp::soft_labels(hp::one_hot(hp::Labels(2 * problem.y), 5))).model;
  CHECK(soft.classes() == plain.classes());
  CHECK(distance(soft.weights(), plain.weights()) == 0);

  const hp::Matrix<double> p = teacher_of(problem.x, 2);
  const std::vector<double> second(p.col(1).begin(), p.col(1).end());
  CHECK(distance(hp::LogisticRegression().fit(problem.x, hp::soft_labels(second)).model.weights(),
                 hp::LogisticRegression().fit(problem.x, hp::soft_labels(p)).model.weights()) < 1e-9);
}

TEST_CASE("a row that is no distribution is an error with its number") {
  const hp::Matrix<double> x = support::random_problem(10, 3, 2, 6).x;
  hp::Matrix<double> p = teacher_of(x, 3);
  CHECK_ERROR("only logistic and softmax", hp::OneVsRest().fit(x, hp::soft_labels(p)));
  CHECK_ERROR("only logistic and softmax", hp::LinearSvm().fit(x, hp::soft_labels(p)));
  CHECK_ERROR("has 9", hp::SoftmaxRegression().fit(x, hp::soft_labels(p.topRows(9))));
  p.row(6) << 0.25, 0.25, 0.25;
  CHECK_ERROR("row 6 sums to 0.75", hp::SoftmaxRegression().fit(x, hp::soft_labels(p)));
  p.row(6) << 0.75, -0.25, 0.5;
  CHECK_ERROR("row 6 has -0.25 in column 1", hp::SoftmaxRegression().fit(x, hp::soft_labels(p)));
  p(6, 1) = std::nan("");
  CHECK_ERROR("row 6", hp::SoftmaxRegression().fit(x, hp::soft_labels(p)));
}

}  // namespace target_matrices_test

// Models without probabilities, models with several labels a row, and the best few labels of any model.
#include <hyperplane/model/model.hpp>

#include <algorithm>
#include <functional>

#include "support/checks.hpp"
#include "support/problems.hpp"

namespace best_labels_test {

using support::distance;

hp::Matrix<double> normal_matrix(hp::Index rows, hp::Index cols, std::uint64_t seed) {
  hp::Random random(seed);
  return support::normal_matrix(rows, cols, random);
}

hp::Model<double> random_model(hp::Rule rule, int classes, hp::Loss loss = hp::Loss::log) {
  const hp::Index planes = hp::hyperplane_count(rule, classes);
  const int step = rule == hp::Rule::multi_label ? 1 : 3;
  return {rule,
          normal_matrix(planes, 5, 1),
          normal_matrix(planes, 1, 2),
          hp::Labels::LinSpaced(classes, 0, step * (classes - 1)),
          0.5,
          loss};
}

TEST_CASE("a support vector machine keeps its loss, and has no probabilities") {
  const auto model = random_model(hp::Rule::logistic, 2, hp::Loss::hinge);
  CHECK(model.cast<float>().with_threshold(0.5).loss() == hp::Loss::hinge);
  CHECK_ERROR("until it is calibrated", model.predict_proba(normal_matrix(3, 5, 3)));
  CHECK_ERROR("until it is calibrated", model.with_threshold(0.3));
  CHECK_ERROR("only the log loss", random_model(hp::Rule::softmax, 3, hp::Loss::hinge));
}

TEST_CASE("each label of a multi-label model has its own sigmoid, and passes the threshold alone") {
  const hp::Matrix<double> x = normal_matrix(70, 5, 3);
  const hp::SparseMatrix<double> sparse = x.sparseView();
  for (const int labels : {1, 2, 7, 300}) {
    const auto model = random_model(hp::Rule::multi_label, labels).with_threshold(0.8);
    const Eigen::ArrayXXd scores = (x * model.weights().transpose()).rowwise() + model.intercepts().transpose();
    const Eigen::MatrixXd expected = 1 / (1 + (-scores).exp());
    CHECK(distance(model.predict_proba(x), expected) < 1e-12);
    const Eigen::MatrixXi passing = (expected.array() > 0.8).cast<int>();
    CHECK(model.predict_sets(x).toDense() == passing);
    CHECK(model.predict_sets(sparse).toDense() == passing);
    CHECK(model.predict_sets(x.row(4)).toDense() == passing.row(4));
    CHECK_ERROR("use predict_sets", model.predict(x));
  }
  CHECK_ERROR("needs a multi-label model", random_model(hp::Rule::softmax, 3).predict_sets(x));
}

TEST_CASE("top_k gives the largest probabilities or scores with their labels, under every rule") {
  const hp::Matrix<double> x = normal_matrix(40, 5, 3);
  for (const hp::Rule rule :
       {hp::Rule::logistic, hp::Rule::softmax, hp::Rule::one_vs_one, hp::Rule::one_vs_rest, hp::Rule::multi_label}) {
    for (const hp::Loss loss : {hp::Loss::log, hp::Loss::squared_hinge}) {
      for (const int classes : {2, 3, rule == hp::Rule::one_vs_one ? 6 : 300}) {
        if ((rule == hp::Rule::logistic && classes > 2) || (rule == hp::Rule::softmax && loss != hp::Loss::log)) {
          continue;
        }
        const auto model = random_model(rule, classes, loss);
        hp::Matrix<double> all = model.has_probabilities() ? model.predict_proba(x) : model.class_scores(x);
        const auto [labels, values] = model.top_k(x, 3);
        REQUIRE(labels.cols() == std::min(classes, 3));
        for (hp::Index i = 0; i < x.rows(); ++i) {
          const Eigen::VectorXi places = labels.row(i) / model.classes()[1];
          CHECK(distance(all(i, places), values.row(i)) < 1e-12);
          std::sort(all.row(i).begin(), all.row(i).end(), std::greater<>());
        }
        CHECK(distance(all.leftCols(values.cols()), values) < 1e-12);
        if (rule != hp::Rule::multi_label && (rule != hp::Rule::one_vs_one || loss != hp::Loss::log)) {
          CHECK(labels.col(0) == model.predict(x));
        }
      }
    }
  }
}

TEST_CASE("top_k tells apart labels whose probabilities round to 1") {
  const hp::Model<double> model(hp::Rule::multi_label, Eigen::Matrix3d::Identity(), Eigen::Vector3d::Zero(),
                                Eigen::Vector3i(0, 1, 2));
  CHECK(model.top_k(Eigen::Vector3d(100, 300, 200), 3).labels == Eigen::RowVector3i(1, 2, 0));
  CHECK_ERROR("at least 1", model.top_k(Eigen::Vector3d::Zero(), 0));
}

}  // namespace best_labels_test

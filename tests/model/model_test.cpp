#include <hyperplane/model/model.hpp>

#include <algorithm>
#include <array>

#include "support/checks.hpp"
#include "support/problems.hpp"

namespace model_test {

using support::distance;
using support::near;
using support::normal_matrix;

hp::Labels first_labels(hp::Index count) { return hp::Labels::LinSpaced(count, 0, static_cast<int>(count) - 1); }

/// A model whose scores are the features themselves.
hp::Model<double> identity_model(hp::Rule rule, hp::Index classes) {
  const hp::Index planes = hp::hyperplane_count(rule, classes);
  return {rule, hp::Matrix<double>::Identity(planes, planes), Eigen::VectorXd::Zero(planes), first_labels(classes)};
}

TEST_CASE("one-vs-rest probabilities survive very low scores") {
  const Eigen::VectorXd p =
      identity_model(hp::Rule::one_vs_rest, 3).predict_proba(Eigen::Vector3d(-1000, -1001, -1002));
  CHECK(distance(p, Eigen::Vector3d(0.665240956, 0.244728471, 0.090030573)) < 1e-9);
}

TEST_CASE("a tied vote goes to the greater summed margin, however the classes are numbered") {
  const auto model = identity_model(hp::Rule::one_vs_one, 3);
  std::array number{0, 1, 2};
  do {
    const auto [a, b, c] = number;
    Eigen::Matrix3d beats = Eigen::Matrix3d::Zero();
    beats(a, b) = 0.1;
    beats(b, c) = 2;
    beats(c, a) = 0.5;
    const Eigen::RowVector3d scores(beats(1, 0) - beats(0, 1), beats(2, 0) - beats(0, 2), beats(2, 1) - beats(1, 2));
    CHECK(model.predict(scores) == b);
    CHECK(model.predict(hp::Matrix<double>(scores.replicate(20, 1))) == hp::Labels::Constant(20, b));
  } while (std::next_permutation(number.begin(), number.end()));
}

TEST_CASE("pairwise coupling recovers the distribution behind consistent pairs") {
  hp::Random random(5);
  const hp::Matrix<double> z = 3 * normal_matrix(21, 6, random);
  hp::Matrix<double> pairs(z.rows(), 15);
  hp::detail::for_each_pair(6,
                            [&](hp::Index plane, hp::Index a, hp::Index b) { pairs.col(plane) = z.col(b) - z.col(a); });
  CHECK(distance(identity_model(hp::Rule::one_vs_one, 6).predict_proba(pairs), hp::softmax(z)) < 1e-12);
}

TEST_CASE_TEMPLATE("every rule agrees with plain arithmetic, for each storage and for one sample", Scalar, float,
                   double) {
  hp::Random random(6);
  const double tolerance = 2000 * std::numeric_limits<Scalar>::epsilon();
  const std::pair<hp::Rule, hp::Index> kinds[] = {{hp::Rule::logistic, 2},      {hp::Rule::softmax, 7},
                                                  {hp::Rule::softmax, 600},     {hp::Rule::one_vs_rest, 3},
                                                  {hp::Rule::one_vs_rest, 300}, {hp::Rule::one_vs_one, 34}};
  for (const auto& [rule, classes] : kinds) {
    for (const hp::Index cols : {2, 21, 70}) {
      const hp::Index planes = hp::hyperplane_count(rule, classes);
      const hp::Model<Scalar> model(rule, normal_matrix<Scalar>(planes, cols, random),
                                    normal_matrix<Scalar>(planes, 1, random), first_labels(classes));
      const hp::Matrix<Scalar> x = support::random_problem(83, cols, 2, 7, 0.5).x.cast<Scalar>();
      const hp::Matrix<Scalar> scores =
          x.lazyProduct(model.weights().transpose()).rowwise() + model.intercepts().transpose();
      const hp::Matrix<Scalar> p = model.predict_proba(x);
      const hp::Labels labels = model.predict(x);
      CHECK(distance(p.rowwise().sum(), Eigen::VectorXd::Ones(x.rows())) < tolerance);
      if (rule == hp::Rule::logistic) CHECK(distance(p.col(1), hp::sigmoid(scores)) < tolerance);
      if (rule == hp::Rule::softmax) CHECK(distance(p, hp::softmax(scores)) < tolerance);
      if (rule == hp::Rule::one_vs_rest) CHECK(distance(p, hp::softmax(hp::log_sigmoid(scores))) < tolerance);
      if (rule != hp::Rule::one_vs_one) CHECK(labels == hp::argmax(planes == 1 ? p : scores));

      const auto check = [&](const auto& stored) {
        Eigen::MatrixX<Scalar> by_column;
        model.predict_proba(stored, by_column);
        CHECK(distance(by_column, p) < tolerance);
        CHECK(distance(model.decision_function(stored), scores) < tolerance);
        CHECK(model.predict(stored) == labels);
        for (const hp::Index row : {0, 5, 82}) {
          CHECK(model.predict(stored.row(row)) == labels[row]);
          CHECK(distance(model.predict_proba(stored.row(row)), p.row(row).transpose()) < tolerance);
        }
      };
      check(x);
      check(Eigen::MatrixX<Scalar>(x));
      check(hp::SparseMatrix<Scalar>(x.sparseView()));
    }
  }
}

TEST_CASE("distances, thresholds and the caller's labels") {
  const hp::Model<double> model(hp::Rule::logistic, hp::Matrix<double>{{3, 4}}, Eigen::VectorXd::Constant(1, -5),
                                hp::Labels{{-1, 10}});
  const hp::Matrix<double> x{{0, 0}, {2, 0}, {3, 4}};
  CHECK(distance(model.signed_distance(x), Eigen::Vector3d(-1, 0.2, 4)) < 1e-15);
  CHECK(model.predict(x) == Eigen::Vector3i(-1, 10, 10));
  CHECK(model.predict(x.cast<float>()) == Eigen::Vector3i(-1, 10, 10));
  CHECK(model.with_threshold(0.75).predict(x) == Eigen::Vector3i(-1, -1, 10));  // sigmoid(1) is 0.731
  CHECK(model.with_threshold(0.72).cast<float>().predict(x) == Eigen::Vector3i(-1, 10, 10));
  CHECK(model.predict_proba(x)(2, 0) == near(hp::sigmoid(-20.0), 1e-14));
  for (const hp::Rule rule : {hp::Rule::softmax, hp::Rule::one_vs_rest}) {
    const auto two = identity_model(rule, 2);
    const double p = two.predict_proba(Eigen::Vector2d(0.3, 1))[1];
    CHECK(two.with_threshold(p - 1e-6).predict(Eigen::Vector2d(0.3, 1)) == 1);
    CHECK(two.with_threshold(p + 1e-6).predict(Eigen::Vector2d(0.3, 1)) == 0);
  }
}

TEST_CASE("bad samples and bad models are errors that name the place") {
  const auto model = identity_model(hp::Rule::softmax, 3);
  hp::Matrix<double> x = hp::Matrix<double>::Ones(100000, 3);
  x(99000, 0) = std::numeric_limits<double>::infinity();
  x(700, 2) = std::numeric_limits<double>::quiet_NaN();
  CHECK_ERROR("NaN in row 700, column 2", model.predict(x));
  CHECK_ERROR("NaN in row 700, column 2", model.predict_proba(hp::SparseMatrix<double>(x.sparseView())));
  CHECK_ERROR("infinity in row 0, column 0", model.predict(x.row(99000)));
  CHECK_ERROR("2 features", model.predict(x.leftCols(2)));
  CHECK_ERROR("one sample", model.predict(x.col(0)));
  CHECK(model.predict(x.topRows(0)).size() == 0);

  const Eigen::Matrix3d w = Eigen::Matrix3d::Ones();
  const Eigen::Vector3d b = Eigen::Vector3d::Zero();
  CHECK_ERROR("ascending", hp::Model<double>(hp::Rule::softmax, w, b, Eigen::Vector3i(0, 2, 1)));
  CHECK_ERROR("needs 2 hyperplanes", hp::Model<double>(hp::Rule::softmax, w, b, hp::Labels{{0, 1}}));
  CHECK_ERROR("hyperplane 0", hp::Model<double>(hp::Rule::softmax, w / 0.0, b, first_labels(3)));
  CHECK_ERROR("two classes", model.with_threshold(0.3));
  CHECK_ERROR("between 0 and 1", identity_model(hp::Rule::logistic, 2).with_threshold(1));
}

}  // namespace model_test

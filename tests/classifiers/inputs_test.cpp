// What people have at hand is accepted, and gives the same result as a matrix of doubles with int labels.
#include <hyperplane/classifiers/classifiers.hpp>
#include <hyperplane/classifiers/online.hpp>
#include <hyperplane/evaluation/cross_validation.hpp>
#include <hyperplane/evaluation/tuning.hpp>

#include <array>
#include <cstdint>
#include <deque>
#include <limits>
#include <span>
#include <vector>

#include "support/checks.hpp"
#include "support/problems.hpp"

namespace inputs_test {

/// Whole numbers from 0 to 15, which every scalar type holds exactly.
support::Problem counts(hp::Index cols) {
  support::Problem data = support::random_problem(300, cols, 3, 5);
  data.x = (4 * data.x).array().round().max(0).min(15);
  return data;
}

template <class X, class Wide>
void check_like_doubles(const X& x, const Wide& wide, const hp::Labels& y) {
  using Scalar = hp::ModelScalar<X>;
  const hp::Model<Scalar> model = hp::SoftmaxRegression().fit(x, y).model;
  const hp::Model<double> expected = hp::SoftmaxRegression().fit(wide, y).model;
  CHECK(support::distance(model.weights(), expected.weights()) < 1e-3);
  CHECK(support::distance(expected.predict_proba(x), expected.predict_proba(wide)) == 0);
  CHECK(expected.predict(x) == expected.predict(wide));
  CHECK(expected.predict(x.row(7)) == expected.predict(wide)[7]);
}

TEST_CASE("integer and half-precision matrices fit and predict like doubles") {
  static_assert(std::is_same_v<hp::ModelScalar<hp::Matrix<Eigen::half>>, float>);
  static_assert(std::is_same_v<hp::ModelScalar<Eigen::MatrixXi>, double>);
  for (const hp::Index cols : {3, 70}) {
    const auto [x, y] = counts(cols);
    check_like_doubles(hp::Matrix<std::uint8_t>(x.cast<std::uint8_t>()), x, y);
    check_like_doubles(hp::Matrix<Eigen::half>(x.cast<Eigen::half>()), x, y);
    check_like_doubles(Eigen::MatrixXi(x.cast<int>()), Eigen::MatrixXd(x), y);
    const hp::SparseMatrix<double> sparse = x.sparseView();
    hp::SparseMatrix<int> with_gaps = sparse.cast<int>();
    with_gaps.reserve(Eigen::VectorXi::Constant(x.rows(), 2));
    check_like_doubles(with_gaps, sparse, y);
  }
}

TEST_CASE("a bad cell of a converted matrix is named by its own place") {
  const support::Problem data = counts(3);
  const hp::Model<double> model = hp::SoftmaxRegression().fit(data.x, data.y).model;
  hp::Matrix<Eigen::half> spoiled = data.x.cast<Eigen::half>();
  spoiled(290, 2) = std::numeric_limits<Eigen::half>::infinity();
  CHECK_ERROR("row 290, column 2", model.predict(spoiled));
  CHECK_ERROR("row 290, column 2", hp::SoftmaxRegression().fit(spoiled, data.y));
}

TEST_CASE("a standard vector, an array or a span is one sample") {
  const auto [x, y] = counts(3);
  const hp::Model<double> model = hp::SoftmaxRegression().fit(x, y).model;
  const Eigen::Vector3d sample(2, 0, 9);
  const std::vector<double> values{2, 0, 9};
  const float floats[] = {2, 0, 9};
  CHECK(model.predict(values) == model.predict(sample));
  CHECK(model.predict_proba(std::span(values)) == model.predict_proba(sample));
  CHECK(model.decision_function(floats) == model.decision_function(sample));
  CHECK(model.signed_distance(std::array{2, 0, 9}) == model.signed_distance(sample));
  std::vector<double> out(3);
  model.predict_proba(values, out);
  CHECK(Eigen::Vector3d(out.data()) == model.predict_proba(sample));
  CHECK_ERROR("`out` is 2 by 1", model.predict_proba(values, std::span(out).first(2)));
  CHECK_ERROR("a vector is one sample", model.predict(std::vector<double>(6)));
}

TEST_CASE("labels may be of any integer type, in any container") {
  const hp::Matrix<double> x{{0}, {1}, {3}, {2}};
  const auto weights = [&](const hp::LabelsView& y) { return hp::LogisticRegression().fit(x, y).model.weights(); };
  const hp::Matrix<double> expected = weights(hp::Labels{{0, 0, 1, 1}});
  const short plain[] = {0, 0, 1, 1};
  CHECK(weights(plain) == expected);
  CHECK(weights(std::vector<bool>{false, false, true, true}) == expected);
  CHECK(weights(std::vector<std::size_t>{0, 0, 9, 9}) == expected);
  CHECK(weights(std::deque<int>{-1, -1, 1, 1}) == expected);
  CHECK(weights(hp::Vector<std::uint8_t>{{0, 0, 255, 255}}) == expected);
  CHECK(weights(x.col(0).array() > 1) == expected);
  constexpr int least = std::numeric_limits<int>::min();
  CHECK(weights({least, least, -(least + 1), -(least + 1)}) == expected);
  CHECK_ERROR("row 2 is 4000000000", weights(std::vector<std::int64_t>{0, 0, 4'000'000'000, 1}));
}

TEST_CASE("slices of rows and labels fit and predict like their copies") {
  const auto [x, y] = counts(3);
  const auto even = Eigen::seq(0, x.rows() - 1, 2);
  const auto columns = Eigen::seq(0, 2);
  const hp::Matrix<double> copy = x(even, columns);
  const hp::Model<double> model = hp::SoftmaxRegression().fit(copy, hp::Labels(y(even))).model;
  CHECK(hp::SoftmaxRegression().fit(x(even, columns), y(even)).model.weights() == model.weights());
  CHECK(model.predict(x(even, columns)) == model.predict(copy));
  CHECK(model.predict(x(std::vector{4, 2}, columns))[1] == model.predict(copy)[1]);
  CHECK(hp::softmax(x(even, columns)) == hp::softmax(copy));
}

TEST_CASE("a transposed matrix gets a hint") {
  const support::Problem data = counts(3);
  const auto turned = data.x.transpose();
  const hp::SoftmaxRegression trainer;
  CHECK_ERROR("x.transpose()", trainer.fit(turned, data.y));
  CHECK_ERROR("x.transpose()", trainer.fit(turned, data.y, Eigen::VectorXd::Ones(300)));
  CHECK_ERROR("x.transpose()", trainer.fit(data.x, data.y).model.predict(turned));
  CHECK_ERROR("x.transpose()", hp::cross_validate(trainer, turned, data.y));
  CHECK_ERROR("x.transpose()", hp::fit_tuned(trainer, turned, data.y));
  CHECK_ERROR("x.transpose()", hp::OnlineLearner(hp::Rule::softmax, {}, {{0, 1, 2}, 3, 300}).learn(turned, data.y));
  CHECK(support::error_of([&] { trainer.fit(data.x.topRows(9), data.y); }).find("transpose") == std::string::npos);
}

}  // namespace inputs_test

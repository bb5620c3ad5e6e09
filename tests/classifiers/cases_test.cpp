// Known answers, from closed forms and independent programs.
#include <hyperplane/classifiers/classifiers.hpp>
#include <hyperplane/data/iris.hpp>

#include <limits>
#include <vector>

#include "support/checks.hpp"

namespace cases_test {

using support::distance;
using support::near;
using Column = hp::Matrix<double>;

const hp::Exact tight{.tolerance = 1e-12};
const Column t_x = Eigen::VectorXd{{0, 0, 0, 0, 1, 1, 1, 1}};
const hp::Labels t_y{{0, 0, 0, 1, 0, 1, 1, 1}};
const double log_three = std::log(3.0);

template <class X>
auto logistic(const X& x, const hp::Labels& y, double l2, double l1 = 0) {
  return hp::LogisticRegression({.l2 = l2, .l1 = l1, .solver = tight}).fit(x, y);
}

template <class Scalar>
void check_plane(const hp::Fit<Scalar>& fit, double weight, double intercept) {
  CHECK(fit.report.converged);
  CHECK(fit.model.weights()(0, 0) == near(weight, 1e-5));
  CHECK(fit.model.intercepts()[0] == near(intercept, 1e-5));
}

hp::Index right_on(const hp::Model<double>& model, const hp::Dataset& data) {
  return (model.predict(data.x).array() == data.y.array()).count();
}

TEST_CASE("the default models of Iris") {
  const hp::Dataset iris = hp::load_iris();
  const auto [model, report] = hp::SoftmaxRegression({.solver = tight}).fit(iris.x, iris.y);
  CHECK(report.converged);
  CHECK(report.objective == near(28.8863166041, 1e-10));
  CHECK((report.objective - model.weights().squaredNorm() / 2) / 150 == near(0.119636678, 1e-5));
  CHECK(distance(model.weights().row(0), Eigen::RowVector4d(-0.42350992, 0.96735058, -2.51715238, -1.07933665)) < 4e-5);
  CHECK(model.intercepts()[0] == near(9.84956805, 1e-5));
  CHECK(std::abs(model.intercepts().sum()) < 1e-12);
  Eigen::Matrix3i confusion = Eigen::Matrix3i::Zero();
  for (hp::Index row = 0; row < 150; ++row) ++confusion(iris.y[row], model.predict(iris.x.row(row)));
  CHECK(confusion == Eigen::Matrix3i{{50, 0, 0}, {0, 47, 3}, {0, 1, 49}});
  CHECK(right_on(hp::OneVsOne().fit(iris.x, iris.y).model, iris) == 146);
  CHECK(right_on(hp::OneVsRest().fit(iris.x, iris.y).model, iris) == 143);
}

TEST_CASE("a two-by-two table under each penalty") {
  check_plane(logistic(t_x, t_y, 0), 2 * log_three, -log_three);
  check_plane(logistic(t_x, t_y, 1), 0.6687203975, -0.3343601988);
  check_plane(logistic(t_x, t_y, 0, 0.5), 1.0216512475, -0.5108256238);
  CHECK(logistic(t_x, t_y, 0, 1.5).model.weights()(0, 0) == 0);
  CHECK(hp::LogisticRegression({.l1 = 1.5, .start = hp::RandomStart{}}).fit(t_x, t_y).model.weights()(0, 0) == 0);
  CHECK(hp::LogisticRegression({.l1 = 0.5}).fit(t_x, t_y).model.weights()(0, 0) == near(1.0216512475, 1e-3));
}

TEST_CASE("weights stand for repeated rows, and a row of weight 0 counts for nothing") {
  const Column x = Eigen::VectorXd{{0, 0, 1, 1, 1e300}};
  const std::vector y{0, 1, 0, 1, 7};
  const std::vector<double> weights{3, 1, 1, 3, 0};
  const auto fit = hp::LogisticRegression({.solver = tight}).fit(x, y, weights);
  check_plane(fit, 0.6687203975, -0.3343601988);
  CHECK(fit.model.classes() == Eigen::Vector2i(0, 1));
  CHECK(x == Eigen::VectorXd{{0, 0, 1, 1, 1e300}});
  CHECK(weights == std::vector<double>{3, 1, 1, 3, 0});
}

TEST_CASE("scaled, shifted and repeated columns") {
  check_plane(logistic(1e6 * t_x, t_y, 0), 2e-6 * log_three, -log_three);
  const Column shifted = t_x.array() + 1e6;
  for (const auto& fit :
       {logistic(shifted, t_y, 0), logistic(hp::SparseMatrix<double>(shifted.sparseView()), t_y, 0)}) {
    check_plane(fit, 2 * log_three, -log_three - 2e6 * log_three);
    CHECK(fit.model.predict_proba(shifted)(0, 1) == near(0.25, 1e-5));
    CHECK(fit.model.predict_proba(shifted)(7, 1) == near(0.75, 1e-5));
  }
  const auto twice = logistic(t_x.replicate(1, 2), t_y, 0);
  CHECK(twice.report.converged);
  CHECK(twice.model.weights().sum() == near(2 * log_three, 1e-5));
}

TEST_CASE("many float rows reach a tight tolerance") {
  const auto fit = logistic(hp::Matrix<float>(t_x.cast<float>().replicate(100'000, 1)), t_y.replicate(100'000, 1), 0);
  check_plane(fit, 2 * log_three, -log_three);
  CHECK(fit.report.passes < 30);
}

TEST_CASE("the order of rows and the choice of labels do not matter") {
  check_plane(logistic(t_x.reverse(), t_y.reverse(), 0), 2 * log_three, -log_three);
  for (const auto& [low, high] : {std::pair(-1, 1), std::pair(2, 10), std::pair(-2'000'000'000, 2'000'000'000)}) {
    const auto fit = logistic(t_x, (t_y.array() == 0).select(hp::Labels::Constant(8, low), high), 0);
    check_plane(fit, 2 * log_three, -log_three);
    CHECK(fit.model.predict(t_x)[0] == low);
    CHECK(fit.model.predict(t_x)[7] == high);
  }
}

TEST_CASE("separable classes have no optimum without a penalty") {
  const Column x = Eigen::Vector4d(-2, -1, 1, 2);
  const hp::Labels y{{0, 0, 1, 1}};
  const auto [model, report] = logistic(x, y, 0);
  CHECK_FALSE(report.converged);
  CHECK(report.stop == hp::Stop::separable);
  CHECK(model.predict(x) == y);
  CHECK(logistic(x, y, 1).model.weights()(0, 0) == near(1.0065943149, 1e-5));

  const hp::Dataset iris = hp::load_iris();  // only setosa is separable
  CHECK(hp::SoftmaxRegression({.l2 = 0}).fit(iris.x, iris.y).report.stop == hp::Stop::separable);
  CHECK(hp::LogisticRegression({.l2 = 0}).fit(iris.x.bottomRows(100), iris.y.tail(100)).report.converged);
  CHECK(logistic(Column(Eigen::Vector4d(0, 0, 0, 1)), hp::Labels{{0, 1, 0, 1}}, 0).report.stop == hp::Stop::separable);
}

TEST_CASE("intercepts are not penalised") {
  const Column x = Eigen::VectorXd::LinSpaced(10, 0, 9);
  CHECK(logistic(x, hp::Labels{{0, 0, 0, 1, 1, 1, 1, 1, 1, 1}}, 1e12).model.intercepts()[0] == near(0.84729786, 1e-6));
  const auto fit = hp::SoftmaxRegression({.solver = tight}).fit(0 * x, {0, 1, 1, 2, 2, 2, 2, 2, 2, 2});
  CHECK(distance(fit.model.predict_proba(x.row(0)), Eigen::Vector3d(0.1, 0.2, 0.7)) < 1e-6);
}

TEST_CASE("numbers at the ends of the range get a finite answer or an error") {
  const hp::Labels y{{0, 1}};
  CHECK_ERROR("column 0", logistic(Column(Eigen::Vector2d(0, 1e300)), y, 1));
  const Column tiny = Eigen::Vector4d(0, 0, 0, 1e-208);
  CHECK(logistic(tiny, y.replicate(2, 1), 1).report.objective == near(4 * std::log(2)));
  CHECK_ERROR("column 0", logistic(tiny, y.replicate(2, 1), 0));
}

TEST_CASE("one wild cell does not pin its column's weight") {
  Column x = t_x.replicate(20'000, 1);
  x(7, 0) = 1e9;  // its row is right for any positive weight, so the others decide
  const auto fit = hp::LogisticRegression().fit(x, t_y.replicate(20'000, 1));
  CHECK(fit.report.converged);
  CHECK(fit.model.weights()(0, 0) == near(2 * log_three, 2e-3));
}

TEST_CASE("bad input is an error that names the place") {
  const hp::LogisticRegression trainer;
  for (const hp::Solver& solver : {hp::Solver(hp::Exact{}), hp::Solver(hp::GradientDescent{}), hp::Solver(hp::Sgd{})}) {
    Column x = t_x.replicate(1, 3);
    x(5, 2) = std::numeric_limits<double>::quiet_NaN();
    CHECK_ERROR("NaN in row 5, column 2", hp::OneVsOne({.solver = solver}).fit(x, {0, 1, 2, 0, 1, 2, 0, 1}));
    x(5, 2) = -std::numeric_limits<double>::infinity();
    const hp::SparseMatrix<double> sparse = x.sparseView();
    CHECK_ERROR("infinity in row 5, column 2", hp::LogisticRegression({.solver = solver}).fit(sparse, t_y));
  }
  CHECK_ERROR("row 3", trainer.fit(t_x, t_y, {1, 1, 1, -1, 1, 1, 1, 1}));
  CHECK_ERROR("row_weights has 2", trainer.fit(t_x, t_y, {1, 1}));
  CHECK_ERROR("weight 0", trainer.fit(t_x, t_y, Eigen::VectorXd::Zero(8)));
  CHECK_ERROR("y has 7", trainer.fit(t_x, t_y.head(7)));
  CHECK_ERROR("no rows", trainer.fit(t_x.topRows(0), t_y.head(0)));
  CHECK_ERROR("no columns", trainer.fit(t_x.leftCols(0), t_y));
  CHECK_ERROR("one class", trainer.fit(t_x, 0 * t_y));
  CHECK_ERROR("SoftmaxRegression, OneVsOne or OneVsRest", trainer.fit(t_x, {0, 1, 2, 0, 1, 2, 0, 1}));
  CHECK_ERROR("at most 32768",
              hp::SoftmaxRegression().fit(t_x.replicate(5000, 1), hp::Labels::LinSpaced(40000, 1, 40000)));
  CHECK_ERROR("l2", hp::OneVsRest({.l2 = -1}));
  CHECK_ERROR("l1", hp::OneVsRest({.l1 = std::numeric_limits<double>::quiet_NaN()}));
  CHECK_ERROR("tolerance", hp::OneVsRest({.solver = hp::Exact{.tolerance = 0}}));
  CHECK_ERROR("learning_rate", hp::OneVsRest({.solver = hp::Sgd{.learning_rate = -1}}));
  CHECK_ERROR("epochs", hp::OneVsRest({.solver = hp::GradientDescent{.epochs = 0}}));
  CHECK_ERROR("threads", hp::OneVsRest({.threads = -1}));
  CHECK_ERROR("class 5", hp::LogisticRegression({.class_weights = std::map<int, double>{{5, 2}}}).fit(t_x, t_y));
  CHECK_ERROR("start", hp::SoftmaxRegression({.start = trainer.fit(t_x, t_y).model}).fit(t_x, t_y));
}

}  // namespace cases_test

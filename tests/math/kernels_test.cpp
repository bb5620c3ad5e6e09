#include <hyperplane/math/argmax.hpp>
#include <hyperplane/math/sigmoid.hpp>
#include <hyperplane/math/softmax.hpp>

#include <limits>
#include <vector>

#include "support/checks.hpp"
#include "support/problems.hpp"

namespace kernels_test {

using support::distance;
using support::near;
using Five = Eigen::Vector<double, 5>;
constexpr double inf = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

TEST_CASE("softmax, argmax and one-hot give the known table") {
  const hp::Matrix<double> z{{0.717855, 0.620096, 0.505516, 0.541942, 0.958234},
                             {0.471060, 0.557162, 0.729981, 0.370831, 0.763011},
                             {0.332139, 0.299237, 0.011281, 0.531769, 0.794273}};
  const hp::Matrix<double> p{{0.207212, 0.187914, 0.167570, 0.173787, 0.263518},
                             {0.177648, 0.193621, 0.230148, 0.160705, 0.237877},
                             {0.181766, 0.175883, 0.131876, 0.221928, 0.288546}};
  CHECK(distance(hp::softmax(z), p) < 2e-6);
  CHECK(distance(hp::softmax(z.row(0)), p.row(0)) < 2e-6);
  CHECK(hp::softmax(z.row(0)).sum() == near(1, 1e-15));
  CHECK(hp::argmax(z.row(1)) == 4);
  CHECK(hp::one_hot(hp::argmax(z.row(2)), 5) == Five(0, 0, 0, 0, 1));
  CHECK(hp::one_hot(hp::argmax(z), 5).col(4).sum() == 3);
  CHECK(hp::one_hot<float>(std::vector{1, 0}, 2) == hp::Matrix<float>{{0, 1}, {1, 0}});
  CHECK(hp::argmax(Five(1, 3, 3, 0, 3)) == 1);
}

TEST_CASE("softmax is right at the extremes, alone and in a batch") {
  const hp::Matrix<double> z{{1000, 1000, -inf}, {0, -inf, -inf}, {1, 1, inf}, {inf, inf, 0}, {0, -800, -1e308}};
  const hp::Matrix<double> p{{0.5, 0.5, 0}, {1, 0, 0}, {0, 0, 1}, {0.5, 0.5, 0}, {1, 0, 0}};
  CHECK(hp::softmax(z) == p);
  CHECK(hp::softmax(z.cast<float>().topRows(4)) == p.cast<float>().topRows(4));
  for (hp::Index row = 0; row < z.rows(); ++row) CHECK(hp::softmax(z.row(row)) == p.row(row));

  const Eigen::Vector2d logs = hp::log_softmax(Eigen::Vector2d(40, 0));
  CHECK(logs[0] == near(-4.248354255291589e-18, 1e-14));
  CHECK(logs[1] == -40);
  CHECK(hp::logsumexp(Eigen::Vector2d(1000, 1000)) == near(1000 + std::log(2), 1e-15));
  CHECK(hp::logsumexp(Eigen::Vector2d(-inf, -inf)) == -inf);
  CHECK(hp::logsumexp(Eigen::Vector2d(inf, 0)) == inf);
}

TEST_CASE("NaN spoils its own distribution and no other") {
  for (hp::Index col = 0; col < 3; ++col) {
    hp::Matrix<double> z = hp::Matrix<double>::Zero(3, 3);
    z(1, col) = not_a_number;
    const hp::Matrix<double> p = hp::softmax(z);
    CHECK(p.row(1).array().isNaN().all());
    CHECK(hp::softmax(z.row(1)).array().isNaN().all());
    CHECK(std::isnan(hp::logsumexp(z)[1]));
    CHECK(p(0, 0) == near(1.0 / 3));
    CHECK(p(2, 2) == near(1.0 / 3));
    CHECK_ERROR("row 1", hp::argmax(z));
  }
}

TEST_CASE_TEMPLATE("softmax matches its definition in every shape and order", Scalar, float, double) {
  hp::Random random(1);
  const double tolerance = 200 * std::numeric_limits<Scalar>::epsilon();
  for (const hp::Index rows : {1, 2, 17, 300}) {
    for (const hp::Index cols : {2, 3, 8, 19, 100, 301}) {
      const hp::Matrix<Scalar> z = 3 * support::normal_matrix<Scalar>(rows, cols, random);
      hp::Matrix<double> logs = z.template cast<double>();
      Eigen::VectorXd sums = Eigen::VectorXd::Zero(rows);
      for (hp::Index row = 0; row < rows; ++row) {
        for (const double score : logs.row(row)) sums[row] += std::exp(score);
        sums[row] = std::log(sums[row]);
        logs.row(row).array() -= sums[row];
      }
      Eigen::MatrixX<Scalar> by_column = z;
      CHECK(distance(hp::log_softmax(z), logs) < tolerance);
      CHECK(distance(hp::log_softmax(by_column), logs) < tolerance);
      CHECK(distance(hp::logsumexp(z), sums) < tolerance);
      CHECK(distance(hp::logsumexp(by_column), sums) < tolerance);
      CHECK(distance(hp::softmax(z), logs.array().exp().matrix()) < tolerance);
      hp::softmax(by_column, by_column);
      CHECK(distance(by_column, hp::softmax(z)) < tolerance);
    }
  }
}

TEST_CASE("shapes that are not distributions are refused") {
  CHECK_ERROR(".col(0)", hp::softmax(Eigen::MatrixXd::Ones(3, 1)));
  CHECK_ERROR(".col(0)", hp::argmax(Eigen::MatrixXd::Ones(3, 1)));
  CHECK_ERROR("no scores", hp::logsumexp(Eigen::VectorXd()));
  Eigen::MatrixXd room(3, 3);
  CHECK_ERROR("2 by 3", hp::softmax(room, room.topRows(2)));
  CHECK_ERROR("row 1", hp::one_hot(std::vector{0, 3}, 3));
}

TEST_CASE_TEMPLATE("the sigmoid is alike in every place of an array", Scalar, float, double) {
  for (const double extreme : {100.0, -100.0, 1000.0, -1000.0, inf, -inf, not_a_number, 0.7}) {
    const auto value = static_cast<Scalar>(extreme);
    const Scalar alone = hp::sigmoid(hp::Vector<Scalar>::Constant(1, value))[0];
    CHECK((std::isnan(extreme) ? std::isnan(alone) : alone >= 0 && alone <= 1));
    bool alike = true;
    for (hp::Index size = 1; size <= 33; ++size) {
      for (hp::Index place = 0; place < size; ++place) {
        hp::Vector<Scalar> z = hp::Vector<Scalar>::Zero(size);
        z[place] = value;
        hp::Vector<Scalar> p = hp::sigmoid(z);
        alike &= std::isnan(extreme) ? std::isnan(p[place]) : p[place] == alone;
        p[place] = 0.5;
        alike &= (p.array() == 0.5).all();
      }
    }
    CHECK(alike);
  }
}

TEST_CASE_TEMPLATE("the sigmoid and its logarithm keep their relative precision", Scalar, float, double) {
  const hp::Vector<Scalar> z = hp::Vector<Scalar>::LinSpaced(1001, -80, 80);
  const hp::Vector<Scalar> p = hp::sigmoid(z);
  const hp::Vector<Scalar> logs = hp::log_sigmoid(z);
  long double worst = 0;
  for (hp::Index i = 0; i < z.size(); ++i) {
    const long double odds = std::exp(-static_cast<long double>(z[i]));
    worst = std::max({worst, std::abs(p[i] * (1 + odds) - 1), std::abs(logs[i] / std::log1p(odds) + 1),
                      std::abs(hp::sigmoid(z[i]) * (1 + odds) - 1)});
  }
  CHECK(worst < 5 * std::numeric_limits<Scalar>::epsilon());
  CHECK(hp::log_sigmoid(Scalar{-1000}) == -1000);
  CHECK(hp::sigmoid(0) == 0.5);
  const hp::Matrix<Scalar> square = z.head(16).reshaped(4, 4);
  CHECK(hp::sigmoid(square.rightCols(2)) == hp::sigmoid(square).rightCols(2));
}

}  // namespace kernels_test

#include <Eigen/Eigenvalues>

#include <limits>

#include <hyperplane/core/random.hpp>
#include <hyperplane/data/iris.hpp>
#include <hyperplane/math/pca.hpp>

#include "support/checks.hpp"

namespace pca_test {

using support::distance;
using support::near;
using Rows = hp::Matrix<double>;

/// Half zeros, and with column j scaled by decay^j.
Rows random_rows(hp::Index rows, hp::Index cols, double decay) {
  hp::Random random(static_cast<std::uint64_t>(rows + cols));
  Rows x(rows, cols);
  for (hp::Index i = 0; i < x.size(); ++i) {
    x.data()[i] = random.uniform() < 0.5 ? 0 : (1 + random.normal()) * std::pow(decay, i % cols);
  }
  return x;
}

/// Checks the result against all eigenvalues of the covariance, formed the plain way.
void check_is_pca_of(const Rows& x, const hp::Pca& found) {
  const Rows centred = x.rowwise() - x.colwise().mean();
  const Rows covariance = centred.transpose() * centred / static_cast<double>(x.rows() - 1);
  const hp::Index count = found.components.rows();
  const hp::Vector<double> all = Eigen::SelfAdjointEigenSolver<Rows>(covariance).eigenvalues().reverse();
  CHECK(distance(found.variances, all.head(count)) < 1e-8 * all[0]);
  CHECK(distance(found.variance_shares, all.head(count) / all.sum()) < 1e-8);
  const Rows images = found.components * covariance;
  CHECK(distance(images, Rows(found.variances.asDiagonal() * found.components)) < 2e-6 * all[0]);
  CHECK(distance(Rows(found.components * found.components.transpose()), Rows::Identity(count, count)) < 1e-12);
  CHECK(distance(found.transform(x), Rows(centred * found.components.transpose())) < 1e-6);
}

TEST_CASE("the PCA of Iris is the known one") {
  const hp::Dataset iris = hp::load_iris();
  const hp::Pca found = hp::pca(iris.x);
  CHECK(distance(found.variance_shares, Eigen::Vector2d(0.924618723, 0.053066483)) < 1e-9);
  CHECK(distance(found.transform(iris.x).row(0), Eigen::RowVector2d(-2.684125626, 0.319397247)) < 1e-9);
}

TEST_CASE("PCA finds the leading eigenpairs of any shape, spectrum and storage") {
  for (const auto& [rows, cols] : {std::pair{2, 1}, {5, 3}, {300, 20}, {12, 90}, {150, 70}, {400, 30}}) {
    for (const double decay : {0.5, 1.0}) {
      const Rows x = random_rows(rows, cols, decay);
      for (const int count : {1, std::min(2, cols), std::min(rows, cols)}) {
        check_is_pca_of(x, hp::pca(x, count));
        check_is_pca_of(x, hp::pca(hp::SparseMatrix<double>(x.sparseView()), count));
      }
      const Eigen::MatrixXf by_column = x.cast<float>();
      check_is_pca_of(by_column.cast<double>(), hp::pca(by_column, 1));
    }
  }
}

TEST_CASE("PCA is not thrown by columns far from 0, constant columns or a low rank") {
  Rows x = random_rows(60, 40, 0.8);
  x.col(7).setZero();
  const hp::Pca plain = hp::pca(x);
  x.col(3).array() += 1e7;
  x.col(7).setConstant(1e15);
  CHECK(distance(hp::pca(x).components, plain.components) < 1e-5);
  CHECK(distance(hp::pca(hp::SparseMatrix<double>(x.sparseView())).components, plain.components) < 1e-5);
  const Rows line = x.leftCols(1) * random_rows(1, 40, 1);
  check_is_pca_of(line, hp::pca(line, 3));
}

TEST_CASE("PCA of sparse rows that would not fit in memory if dense") {
  constexpr int size = 100'000;
  hp::SparseMatrix<double> x(size, size);
  x.setIdentity();
  x.coeffRef(5, 5) = 1000;
  CHECK(hp::pca(x, 1).components(0, 5) == near(1, 1e-6));
}

TEST_CASE("the thread count changes no bit of a PCA") {
  const Rows x = random_rows(3000, 60, 0.8);
  CHECK(hp::pca(x, 2, 1).components == hp::pca(x, 2, 3).components);
}

TEST_CASE("PCA names what is wrong with its input") {
  Rows x = random_rows(6, 3, 1);
  const hp::Pca found = hp::pca(x);
  CHECK_ERROR("4 components", hp::pca(x, 4));
  CHECK_ERROR("all the same", hp::pca(Rows(Rows::Ones(4, 2))));
  CHECK_ERROR("the PCA has 3", found.transform(random_rows(6, 2, 1)));
  x(4, 1) = 1e300;
  CHECK_ERROR("column 1", hp::pca(x));
  x(4, 1) = std::numeric_limits<double>::quiet_NaN();
  CHECK_ERROR("row 4, column 1", hp::pca(x));
  CHECK_ERROR("row 4, column 1", found.transform(x));
}

}  // namespace pca_test

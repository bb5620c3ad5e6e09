#include <hyperplane/math/detail/design/design.hpp>

#include "support/checks.hpp"
#include "support/problems.hpp"

namespace products_test {

using hp::detail::strided;
using support::distance;
using support::normal_matrix;

TEST_CASE_TEMPLATE("products and copies match Eigen's for every shape and storage order", Scalar, float, double) {
  hp::Random random(2);
  const auto in_order = [&](hp::Matrix<Scalar>& values, bool turned) {
    if (turned) values = values.transpose().eval();
    return turned ? strided(values).transposed() : strided(values);
  };
  for (int trial = 0; trial < 400; ++trial) {
    const hp::Index height = 1 + random.below(13);
    const hp::Index depth = 1 + random.below(70);
    const hp::Index width = 1 + random.below(150);
    auto a = normal_matrix<Scalar>(height, depth, random);
    auto b = normal_matrix<Scalar>(depth, width, random);
    auto c = normal_matrix<Scalar>(height, width, random);
    const hp::Matrix<Scalar> expected = c - 2 * a.lazyProduct(b);
    const auto sums = in_order(c, trial & 4);
    hp::detail::add_product<Scalar>({in_order(a, trial & 1).read_only(), in_order(b, trial & 2).read_only(), sums, -2});
    hp::Matrix<double> result(height, width);
    hp::detail::copy(sums.read_only(), strided(result));
    CHECK(distance(result, expected) < 500 * std::numeric_limits<Scalar>::epsilon());
  }
}

TEST_CASE_TEMPLATE("a copy of any small shape fills its block and nothing beside it", Scalar, float, double) {
  hp::Random random(4);
  for (hp::Index rows = 1; rows <= 18; ++rows) {
    for (hp::Index cols = 1; cols <= 18; ++cols) {
      const auto from = normal_matrix<Scalar>(rows, cols, random);
      hp::Matrix<Scalar> expected = hp::Matrix<Scalar>::Zero(20, 20);
      hp::Matrix<Scalar> straight = expected;
      hp::Matrix<Scalar> turned = expected;
      expected.block(1, 1, rows, cols) = from;
      hp::detail::copy(strided(from), strided(straight).middle_rows(1, rows).middle_cols(1, cols));
      hp::detail::copy(strided(from), strided(turned).transposed().middle_rows(1, rows).middle_cols(1, cols));
      CHECK((straight == expected && turned == expected.transpose()));
    }
  }
}

TEST_CASE("every kind of input gives the same scores and gradients through its tiles") {
  hp::Random random(3);
  for (const hp::Index cols : {3, 41}) {
    for (const hp::Index planes : {1, 11}) {
      const hp::Matrix<float> single = support::random_problem(700, cols, 2, 4, 0.3).x.cast<float>();
      const hp::Matrix<double> x = single.cast<double>();
      const auto weights = normal_matrix(planes, cols, random);
      std::vector<hp::Index> odd_rows;
      for (hp::Index row = 1; row < x.rows(); row += 2) odd_rows.push_back(row);

      const auto check = [&](const hp::detail::Design& design, const hp::Matrix<double>& rows) {
        Eigen::VectorXd laid_out(weights.size());
        Eigen::VectorXd sums = Eigen::VectorXd::Zero(weights.size());
        hp::detail::copy(strided(weights), design.planes(laid_out.data(), planes));
        hp::Matrix<double> scores = hp::Matrix<double>::Zero(planes, rows.rows());
        hp::detail::TileBuffer buffer;
        design.for_each_tile({0, design.rows()}, planes, buffer, [&](hp::Index first, const hp::detail::Tile& tile) {
          const auto part = strided(scores).middle_cols(first, tile.rows());
          tile.add_scores(design.planes(laid_out.data(), planes).read_only(), part);
          tile.add_gradient(part.read_only(), design.planes(sums.data(), planes), buffer);
        });
        hp::Matrix<double> gradient(planes, cols);
        hp::detail::copy(design.planes(sums.data(), planes).read_only(), strided(gradient));
        CHECK(distance(scores, weights.lazyProduct(rows.transpose())) < 1e-12);
        CHECK(distance(gradient, scores.lazyProduct(rows)) < 1e-9);
      };
      const auto check_all = [&](const hp::detail::Design& design) {
        hp::detail::TileBuffer cache;
        check(design, x);
        check(design.select(odd_rows), x(odd_rows, Eigen::indexing::all));
        check(design.select(odd_rows).cached(cache), x(odd_rows, Eigen::indexing::all));
      };
      hp::detail::with_design(x, check_all);
      hp::detail::with_design(single, check_all);
      hp::detail::with_design(Eigen::MatrixXd(x), check_all);
      hp::detail::with_design(hp::SparseMatrix<double>(x.sparseView()), check_all);
      hp::detail::with_design(Eigen::SparseMatrix<float, Eigen::ColMajor, std::int64_t>(single.sparseView()),
                              check_all);
    }
  }
}

}  // namespace products_test

// Principal component analysis of dense or sparse rows.
#pragma once

#include <algorithm>
#include <cmath>

#include <hyperplane/math/covariance.hpp>
#include <hyperplane/math/design.hpp>
#include <hyperplane/math/eigenpairs.hpp>

namespace hyperplane {

/// The directions in which rows vary most.
struct Pca {
  Vector<double> mean;
  Matrix<double> components;       ///< Unit vectors in rows, each with its largest loading positive.
  Vector<double> variances;        ///< Along each component, falling; sums of squares over rows - 1.
  Vector<double> variance_shares;  ///< The same, as shares of the variance of all columns.

  /// The coordinates of each row along the components.
  template <Features X>
  Matrix<typename X::Scalar> transform(const X& x, int threads = 0) const {
    using namespace detail;
    if (x.cols() != components.cols()) fail("x has ", x.cols(), " columns, but the PCA has ", components.cols());
    Matrix<typename X::Scalar> coordinates(x.rows(), components.rows());
    if (x.rows() == 0) return coordinates;
    with_design(x, [&](const Design& design) {
      project_rows(design, strided(components), mean.data(), strided(coordinates), threads);
      if (!all_finite(coordinates.data(), coordinates.size())) {
        reject_non_finite(design);
        fail("the coordinates overflow; x is too large for this PCA");
      }
    });
    return coordinates;
  }
};

namespace detail {

/// A template, so that only programs that call it compile the eigensolver.
template <class Operator = Covariance>
Pca leading_components(Operator& covariance, Index rows, Index count, int threads) {
  Eigenpairs pairs = BlockLanczos<Operator>(covariance, count, threads).solve();
  for (Index k = 0; k < count; ++k) {
    Index largest = 0;
    pairs.vectors.row(k).cwiseAbs().maxCoeff(&largest);
    if (pairs.vectors(k, largest) < 0) pairs.vectors.row(k) *= -1;
    pairs.values[k] = std::max(pairs.values[k], 0.0);
  }
  const double total = covariance.trace() * to_double(rows) / to_double(rows - 1);
  return {Eigen::Map<const Vector<double>>(covariance.means().data(), covariance.size()), std::move(pairs.vectors),
          total * pairs.values, pairs.values};
}

}  // namespace detail

/// Finds the first `count` principal components. The columns are centred but not scaled, without a copy of the data.
template <Features X>
Pca pca(const X& x, Index count = 2, int threads = 0) {
  if (count < 1 || count > std::min(x.rows(), x.cols())) {
    detail::fail("pca: ", count, " components were asked of ", x.rows(), " rows and ", x.cols(),
                 " columns; ask for at least 1 and at most the lesser of those");
  }
  return detail::with_design(x, [&](const auto& design) {
    detail::Covariance covariance(design, count, threads);
    if (covariance.trace() < std::numeric_limits<double>::min()) {
      detail::fail("pca: the rows are all the same, so they have no components");
    }
    return detail::leading_components(covariance, x.rows(), count, threads);
  });
}

}  // namespace hyperplane

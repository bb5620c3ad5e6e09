// Principal component analysis of dense or sparse rows.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include <hyperplane/math/detail/design/design.hpp>
#include <hyperplane/math/detail/linear_algebra/covariance.hpp>
#include <hyperplane/math/detail/linear_algebra/eigenpairs.hpp>

namespace hyperplane {

/// The directions in which rows vary most.
struct Pca {
  Vector<double> mean;
  Matrix<double> components;       ///< Unit vectors in rows, each with its largest loading positive.
  Vector<double> variances;        ///< Along each component, falling; sums of squares over rows - 1.
  Vector<double> variance_shares;  ///< The same, as shares of the variance of all columns.

  /// The coordinates of each row along the components.
  template <Features X>
  Matrix<ModelScalar<X>> transform(const X& x, int threads = 0) const {
    using namespace detail;
    if (x.cols() != components.cols()) fail("x has ", x.cols(), " columns, but the PCA has ", components.cols());
    Matrix<ModelScalar<X>> coordinates(x.rows(), components.rows());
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
Pca leading_components(const Design& design, Index count, double tolerance, int threads) {
  if (count < 1 || count > std::min(design.rows(), design.cols())) {
    fail("pca: ", count, " components were asked of ", design.rows(), " rows and ", design.cols(),
         " columns; ask for at least 1 and at most the lesser of those");
  }
  Operator covariance(design, count, threads);
  if (covariance.trace() < std::numeric_limits<double>::min()) {
    fail("pca: the rows are all the same, so they have no components");
  }
  auto [shares, components] = BlockLanczos<Operator>(covariance, count, threads).solve(tolerance);
  for (Index k = 0; k < count; ++k) {
    Index largest = 0;
    components.row(k).cwiseAbs().maxCoeff(&largest);
    if (components(k, largest) < 0) components.row(k) *= -1;
    shares[k] = std::max(shares[k], 0.0);
  }
  const double total = covariance.trace() * to_double(design.rows()) / to_double(design.rows() - 1);
  return {covariance.means(), std::move(components), total * shares, shares};
}

template <Features X>
Pca pca_within(double tolerance, const X& x, Index count, int threads) {
  return with_design(x, [&](const auto& design) { return leading_components(design, count, tolerance, threads); });
}

}  // namespace detail

/// Finds the first `count` principal components. The columns are centred but not scaled, without a copy of the data.
template <Features X>
Pca pca(const X& x, Index count = 2, int threads = 0) {
  return detail::pca_within(1e-6, x, count, threads);
}

}  // namespace hyperplane

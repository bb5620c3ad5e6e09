// The sandwich estimate of Liang and Zeger (1986), for rows that are independent only from group to group:
//
//   c  sum over groups of (B u) (B u)',   c = G / (G - 1) (N - 1) / (N - K),
//
// where B is the inverse of the information, u is the sum of the group's gradients, and there are G groups, N rows and
// K unknowns.
#pragma once

#include <vector>

#include <hyperplane/data/dataset.hpp>
#include <hyperplane/evaluation/detail/inference/information.hpp>

namespace hyperplane::detail {

/// `groups` lists the rows of each, and `rows` is how many they stand for.
inline Matrix<double> clustered_covariance(const Likelihood& likelihood, const Matrix<double>& inverse_information,
                                           const std::vector<RowNumbers>& groups, double rows, int threads) {
  constexpr Index step = 2048;
  const Index size = likelihood.unknowns();
  const Index count = std::ssize(groups);
  const double correction =
      to_double(count) / to_double(count - 1) * (rows - 1) / std::max(rows - to_double(size), 1.0);
  const Matrix<double> residuals = likelihood.residuals();
  const std::vector<double> origin(to_size(size));
  Matrix<double> covariance = Matrix<double>::Zero(size, size);
  for (Index first = 0; first < count; first += step) {
    Matrix<double> gradients = Matrix<double>::Zero(std::min(step, count - first), size);
    TileBuffer buffer;
    for (Index i = 0; i < gradients.rows(); ++i) {
      for (const Index row : groups[to_size(first + i)]) {
        likelihood.add_gradient(row, &residuals(row, 0), buffer, &gradients(i, 0));
      }
    }
    Matrix<double> influences(gradients.rows(), size);
    project_rows(Design(strided(gradients).read_only()), strided(inverse_information), origin.data(),
                 strided(influences), threads);
    const Matrix<double> gram = whole_gram(Design(strided(influences).read_only()), {}, {}, threads);
    for (Index i = 0; i < size; ++i) add_scaled(correction, &gram(i, 0), &covariance(i, 0), size);
  }
  return covariance;
}

}  // namespace hyperplane::detail

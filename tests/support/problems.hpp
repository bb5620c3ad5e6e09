// Seeded random matrices and classification problems.
#pragma once

#include <algorithm>
#include <cmath>

#include <hyperplane/core/random.hpp>
#include <hyperplane/core/types.hpp>

namespace support {

template <class Scalar = double>
hyperplane::Matrix<Scalar> normal_matrix(Eigen::Index rows, Eigen::Index cols, hyperplane::Random& random) {
  hyperplane::Matrix<Scalar> values(rows, cols);
  std::generate_n(values.data(), values.size(), [&] { return static_cast<Scalar>(random.normal()); });
  return values;
}

struct Problem {
  hyperplane::Matrix<double> x;
  hyperplane::Labels y;
};

/// Labels drawn from a softmax model whose scores spread by about `signal`. Every class occurs.
inline Problem random_problem(Eigen::Index rows, Eigen::Index cols, int classes, std::uint64_t seed, double density = 1,
                              double signal = 2) {
  hyperplane::Random random(seed);
  Problem problem{normal_matrix(rows, cols, random), hyperplane::Labels(rows)};
  for (double& value : problem.x.reshaped<Eigen::RowMajor>()) value *= random.uniform() < density ? 1 : 0;
  const auto truth = normal_matrix(classes, cols, random);
  const double scale = signal / std::sqrt(density * static_cast<double>(cols));
  for (Eigen::Index row = 0; row < rows; ++row) {
    double best = -1e300;
    for (int k = 0; k < classes; ++k) {
      const double gumbel = -std::log(-std::log(random.uniform() + 1e-300));
      const double score = scale * truth.row(k).dot(problem.x.row(row)) + gumbel;
      if (score > best) problem.y[row] = k;
      best = std::max(best, score);
    }
    if (row < classes) problem.y[row] = static_cast<int>(row);
  }
  return problem;
}

}  // namespace support

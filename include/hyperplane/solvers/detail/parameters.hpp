// Ways to read, move and set the parameters of a problem.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include <hyperplane/math/detail/design/standardizer.hpp>
#include <hyperplane/solvers/detail/problem.hpp>

namespace hyperplane::detail {

/// Copies a hyperplane's weights and intercept to `size` contiguous numbers, and back.
HYPERPLANE_NOINLINE inline void get_plane(const Problem& problem, const Parameters& parameters, Index k,
                                          double* plane) {
  const auto weights = problem.weights(parameters);
  for (Index col = 0; col < weights.cols; ++col) plane[col] = weights(k, col);
  plane[weights.cols] = problem.intercepts(parameters)[k];
}

HYPERPLANE_NOINLINE inline void set_plane(const Problem& problem, const double* plane, Index k,
                                          Parameters& parameters) {
  const auto weights = problem.weights(parameters);
  for (Index col = 0; col < weights.cols; ++col) weights(k, col) = plane[col];
  problem.intercepts(parameters)[k] = plane[weights.cols];
}

/// The score that hyperplane `k` gives to the shifted origin, without its intercept.
inline double offset(Strided<const double> weights, Index k, std::span<const Shift> shifts) {
  double sum = 0;
  for (const Shift& shift : shifts) sum += weights(k, shift.column) * shift.centre;
  return sum;
}

/// The most that such a score's terms add up to without their signs, which sets its rounding error.
inline double largest_offset(Strided<const double> weights, std::span<const Shift> shifts) {
  double largest = 0;
  for (Index k = 0; k < weights.rows; ++k) {
    double sum = 0;
    for (const Shift& shift : shifts) sum += std::abs(weights(k, shift.column) * shift.centre);
    largest = std::max(largest, sum);
  }
  return largest;
}

/// Moves the origin of the features by `sign` times the shifts, changing the intercepts so that scores stay the same.
HYPERPLANE_NOINLINE inline void move_origin(const Problem& problem, std::span<const Shift> shifts, double sign,
                                            Parameters& parameters) {
  for (Index k = 0; k < problem.planes; ++k) {
    problem.intercepts(parameters)[k] += sign * offset(problem.weights(parameters).read_only(), k, shifts);
  }
}

/// The best model without features.
inline Parameters prior_model(const Problem& problem, const Eigen::VectorXd& class_weights) {
  Parameters parameters = Parameters::Zero(problem.size());
  for (Index k = 0; k < problem.planes && problem.intercept; ++k) {
    const Index own = problem.coupled() ? k : 2 * k + 1;
    problem.intercepts(parameters)[k] = with_loss(problem.loss(), [&](auto loss) {
      return loss.prior_score(class_weights[own], class_weights[problem.coupled() ? 0 : own - 1]);
    });
  }
  return parameters;
}

inline void remove_mean(double* values, Index count, Index step) {
  double sum = 0;
  for (Index i = 0; i < count; ++i) sum += values[i * step];
  const double mean = sum / to_double(count);
  for (Index i = 0; i < count; ++i) values[i * step] -= mean;
}

/// Softmax cannot see a shift that all classes share, and the penalty is least without one.
inline void remove_class_mean(const Problem& problem, Parameters& parameters) {
  if (!problem.coupled()) return;
  const auto weights = problem.weights(parameters);
  parallel_ranges(weights.cols, 0.5 * to_double(problem.size()), problem.threads, [&](Range cols) {
    for (Index col = cols.begin; col < cols.end; ++col) {
      remove_mean(weights.at(0, col), problem.planes, weights.row_step);
    }
  });
  remove_mean(problem.intercepts(parameters), problem.planes, 1);
}

}  // namespace hyperplane::detail

// The intercepts have no penalty, so a dual point must give each class exactly the labels' total weight. A Newton step
// in the intercepts alone tilts any residuals to that, and needs only their Hessian, the sum of the rows' own.
#pragma once

#include <algorithm>
#include <cmath>

#include <hyperplane/math/detail/linear_algebra/cholesky.hpp>
#include <hyperplane/solvers/detail/hessian.hpp>

namespace hyperplane::detail {

/// Gives some rows' residuals as a padded tile in the buffer.
using ResidualTiles = FunctionRef<Strided<double>(Range rows, Buffer<double>&)>;

/// Replaces residuals by numbers whose products, summed over the rows, are the Hessian's entries: off the diagonal and
/// negated if the loss couples the hyperplanes.
inline void to_hessian_roots(const Problem& problem, Index first, Strided<double> tile) {
  dispatch_loss(problem.loss(), [&]<class Loss, class Target>(Loss, Target) HYPERPLANE_KERNEL {
    using P = PackOf<double, Target>;
    for (Index i = 0; i < tile.cols; i += P::lanes) {
      const P target = Pack<float, P::lanes>::load_first(problem.targets.data() + first + i, tile.cols - i, -1)
                           .template cast<double>();
      for (Index k = 0; k < tile.rows; ++k) {
        const P residual = P::load(tile.at(k) + i);
        if constexpr (Loss::couples_planes) {
          const P p = Loss::probability(residual, P::all(to_double(k)), target);
          if_less(p, P::all(1e-100), P{}, p).store(tile.at(k) + i);  // subnormal products are slow
        } else {
          Loss::curvature(residual, P{}).store(tile.at(k) + i);
        }
      }
    }
  });
}

/// Writes the upper triangle, without the `held` class.
inline void write_intercept_hessian(const Problem& problem, ResidualTiles residuals, Index held, Strided<double> out) {
  const Index planes = problem.planes;
  const Index step = planes == 1 ? 1024 : 128;
  Matrix<double> products(planes, planes);
  Pass(problem.rows(), to_double(planes) * (0.5 + cost::multiply_add * to_double(planes)), problem.threads,
       problem.processes)
      .run(products.data(), products.size(), [&](Range rows, double* sums, Workspace& workspace) {
        for (Index first = rows.begin; first < rows.end; first += step) {
          const Strided<double> tile = residuals({first, std::min(first + step, rows.end)}, workspace.scores);
          to_hessian_roots(problem, first, tile);
          for (Index i = 0; i < tile.cols && !problem.row_weights.empty(); ++i) {
            const double weight = problem.row_weight(first + i);
            const double factor = planes == 1 ? weight : std::sqrt(weight);
            for (Index k = 0; k < planes; ++k) tile(k, i) *= factor;
          }
          if (planes == 1) {
            *sums += Eigen::VectorXd::Map(tile.data, tile.cols).sum();
          } else {
            add_gram(tile.transposed().read_only(), row_major(sums, planes, planes));
          }
        }
        return 0.0;
      });
  if (planes == 1) out(0, 0) = products(0, 0);
  for (Index k = 0; k < planes && planes > 1; ++k) {
    if (k == held) continue;
    const Index row = k - (k > held);
    out(row, row) = 0;
    for (Index l = 0; l < planes; ++l) {
      if (l != k) out(row, row) += products(std::min(k, l), std::max(k, l));
      if (l > k && l != held) out(row, l - (l > held)) = -products(k, l);
    }
  }
}

/// For each of independent hyperplanes, the weighted sum of its dual variables' leeways.
inline Eigen::VectorXd total_leeways(const Problem& problem, ResidualTiles residuals) {
  constexpr Index step = 1024;
  Eigen::VectorXd totals(problem.planes);
  Pass(problem.rows(), to_double(problem.planes), problem.threads, problem.processes)
      .run(totals.data(), totals.size(), [&](Range rows, double* sums, Workspace& workspace) {
        for (Index first = rows.begin; first < rows.end; first += step) {
          const Strided<double> tile = residuals({first, std::min(first + step, rows.end)}, workspace.scores);
          for (Index k = 0; k < tile.rows; ++k) {
            sums[k] += with_loss<false>(problem.loss(), [&](auto loss) {
              double sum = 0;
              for (Index i = 0; i < tile.cols; ++i) sum += problem.row_weight(first + i) * loss.leeway(tile.at(k)[i]);
              return sum;
            });
          }
        }
        return 0.0;
      });
  return totals;
}

/// The step that cancels the intercepts' `slopes`, or none if the rows cannot be tilted that far. Independent
/// hyperplanes move each dual variable by its leeway times their step.
inline std::optional<Eigen::VectorXd> intercept_step(const Problem& problem, ResidualTiles residuals,
                                                     const double* slopes) {
  Eigen::VectorXd step = Eigen::VectorXd::Zero(problem.planes);
  if (!problem.intercept) return step;
  if (!problem.coupled()) {
    step = total_leeways(problem, residuals);
    for (Index k = 0; k < problem.planes; ++k) {
      step[k] = -slopes[k] / (step[k] + 1e-290);
      if (!is_finite(step[k]) || std::abs(step[k]) > greatest_tilt) return std::nullopt;
    }
    return step;
  }
  const Index held = held_class(problem);
  const Index size = problem.planes - 1;
  Cholesky factor;
  const Strided<double> hessian = factor.matrix(size);
  write_intercept_hessian(problem, residuals, held, hessian);
  for (Index i = 0; i < size; ++i) {
    hessian(i, i) += 1e-290;  // so that a slope without curvature is not passed over
    step[i] = -slopes[i + (i >= held)];
  }
  factor.factor(damping_for(true), problem.threads);
  factor.solve(step.data());
  std::rotate(step.data() + held, step.data() + size, step.data() + size + 1);
  const double range = std::max(step.maxCoeff(), 0.0) - std::min(step.minCoeff(), 0.0);
  if (!all_finite(step.data(), step.size()) || range > greatest_tilt) return std::nullopt;
  return step;
}

}  // namespace hyperplane::detail

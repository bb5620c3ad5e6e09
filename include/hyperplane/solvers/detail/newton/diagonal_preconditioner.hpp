// The Hessian's diagonal (Jacobi's preconditioner), for problems with too many columns for more. Columns are measured
// from their means, and the valleys that a diagonal cannot see get exact steps: those of categories and of large
// columns.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include <hyperplane/solvers/detail/newton/one_hot_deflation.hpp>
#include <hyperplane/solvers/detail/newton/preconditioner.hpp>
#include <hyperplane/solvers/detail/newton/valley_correction.hpp>

namespace hyperplane::detail {

class DiagonalPreconditioner final : public Preconditioner {
 public:
  DiagonalPreconditioner(const Context& context, ValleyCorrection& valleys)
      : context_(context),
        centred_(context.problem.design, context.statistics.shifts),
        deflation_(context),
        valleys_(valleys),
        inverse_(context.problem.size()),
        columns_(context.problem.cols(), 0.5 * to_double(context.problem.planes), context.problem.threads) {}

  double refresh(double /*draws*/, bool /*precise*/) override {
    const Problem& problem = context_.problem;
    problem.pass().run(inverse_.data(), inverse_.size(), [&](Range rows, double* sums, Workspace& workspace) {
      problem.design.for_each_tile(rows, problem.planes, workspace.loaded, [&](Index first, const Tile& tile) {
        const Strided<double> curvatures = dense_in(workspace.scores, problem.planes, tile.rows(), Layout::rows);
        for (Index k = 0; k < problem.planes; ++k) {
          context_.curvature.write_weighted({k, k}, {first, first + tile.rows()}, curvatures.at(k));
          sums[problem.weight_count() + k] += Eigen::VectorXd::Map(curvatures.at(k), tile.rows()).sum();
        }
        centred_.apply<Power::two>(tile, workspace.derived)
            .add_gradient(curvatures.read_only(), problem.design.planes(sums, problem.planes), workspace.derived);
      });
      return 0.0;
    });
    context_.monitor.count_pass();
    // With more columns than rows, most directions have only the penalty's curvature, whatever the diagonal says.
    const double share = std::clamp(std::pow(context_.statistics.rows / to_double(2 * problem.cols()), 2), 0.03, 1.0);
    scale(share, inverse_.data(), inverse_.size());
    problem.penalty.for_each_weight(problem.weights(inverse_).read_only(),
                                    [&](const WeightPenalty& penalty, Index place) { inverse_[place] += penalty.l2; });
    for (double& entry : std::span(inverse_.data(), to_size(inverse_.size()))) entry = entry > 1e-300 ? 1 / entry : 0;
    valleys_.refresh(false);
    for (Index k = 0; k < problem.planes && !valleys_.empty(); ++k) {
      for (const int col : valleys_.columns()) problem.weights(inverse_)(k, col) = 0;
      problem.intercepts(inverse_)[k] = 0;
    }
    block_scale_ = 1 / share;
    return 1;
  }

  void apply(Parameters& values, double scale) override {
    valleys_.add(values, block_scale_ * scale, [&] { deflation_.deflate(values, [&] { divide(values, scale); }); });
    remove_class_mean(context_.problem, values);
  }

  double rough_square(const Parameters& values) const override {
    const Problem& problem = context_.problem;
    const std::vector<double> squares = sum_over_weights(
        values, [](Index, double step, double slope) { return step * slope; }, false);
    double sum = block_scale_ * valleys_.square(values);
    for (Index k = 0; k < problem.planes; ++k) {
      sum += squares[to_size(k)] + problem.intercepts(inverse_)[k] * std::pow(problem.intercepts(values)[k], 2);
    }
    return sum;
  }

 private:
  void divide(Parameters& values, double scale) const {
    const Problem& problem = context_.problem;
    double* intercepts = problem.intercepts(values);
    const std::vector<double> coupled = sum_over_weights(
        values, [&](Index place, double step, double /*slope*/) { return values[place] = scale * step; }, true);
    for (Index k = 0; k < problem.planes && problem.intercept; ++k) {
      intercepts[k] = scale * problem.intercepts(inverse_)[k] * intercepts[k] - coupled[to_size(k)];
    }
  }

  /// Sums `term(place, step, slope)` over each hyperplane's weights, times the column's mean if `by_mean`. The slope is
  /// that for columns of mean 0, which uncouples them from the intercept.
  template <class Term>
  std::vector<double> sum_over_weights(const Parameters& values, const Term& term, bool by_mean) const {
    const Problem& problem = context_.problem;
    const auto weights = problem.weights(values);
    const double* intercepts = problem.intercepts(values);
    std::vector<double> totals(to_size(problem.planes));
    columns_.run(totals.data(), problem.planes, [&](Range cols, double* sums, Workspace&) {
      for (Index first = cols.begin; first < cols.end; first += 64) {  // a patch at a time suits either storage order
        for (Index k = 0; k < problem.planes; ++k) {
          const double intercept = intercepts[k];
          double sum = 0;
          for (Index col = first; col < std::min(first + 64, cols.end); ++col) {
            const Index place = k * weights.row_step + col * weights.col_step;
            const double mean = context_.statistics.means[col];
            const double slope = values[place] - mean * intercept;
            sum += term(place, inverse_[place] * slope, slope) * (by_mean ? mean : 1);
          }
          sums[k] += sum;
        }
      }
      return 0.0;
    });
    return totals;
  }

  Context context_;
  Standardizer centred_;
  OneHotDeflation deflation_;
  ValleyCorrection& valleys_;
  Parameters inverse_;
  double block_scale_ = 1;
  mutable Pass columns_;
};

}  // namespace hyperplane::detail

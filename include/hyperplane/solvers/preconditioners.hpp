// Three approximations of the inverse Hessian, from the cheapest to the closest.
#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include <hyperplane/math/cholesky.hpp>
#include <hyperplane/solvers/context.hpp>
#include <hyperplane/solvers/hessian.hpp>

namespace hyperplane::detail {

class Preconditioner {
 public:
  virtual ~Preconditioner() = default;

  /// Estimates the curvature at the latest point. Returns the least pivot, which is small if it is nearly singular.
  virtual double refresh(double draws, bool precise) = 0;

  /// Replaces a gradient by the step that would cancel it, up to the sign.
  virtual void apply(Parameters& values, double scale) = 0;

  /// One that is right only up to a scale gives `values` times the result of `apply`, for fitting that scale.
  /// The others give 0 and ignore the scale.
  virtual double rough_square(const Parameters& /*values*/) const { return 0; }
};

/// The Hessian's diagonal, for problems with too many columns for more.
class DiagonalPreconditioner final : public Preconditioner {
 public:
  explicit DiagonalPreconditioner(const Context& context)
      : context_(context),
        centred_(context.problem.design, context.survey.shifts),
        inverse_(context.problem.size()),
        columns_(context.problem.cols(), 0.5 * to_double(context.problem.planes), context.problem.threads) {}

  double refresh(double /*draws*/, bool /*precise*/) override {
    const Problem& problem = context_.problem;
    problem.pass().run(inverse_.data(), inverse_.size(), [&](Range rows, double* sums, Workspace& workspace) {
      problem.design.for_each_tile(rows, problem.planes, workspace.loaded, [&](Index first, const Tile& tile) {
        const Strided<double> curvatures = dense_in(workspace.scores, problem.planes, tile.rows(), Layout::rows);
        for (Index k = 0; k < problem.planes; ++k) {
          double total = 0;
          for (Index i = 0; i < tile.rows(); ++i) total += curvatures(k, i) = context_.curvature.at(k, first + i);
          sums[problem.weight_count() + k] += total;
        }
        centred_.apply<Power::two>(tile, workspace.derived)
            .add_gradient(curvatures.read_only(), problem.design.planes(sums, problem.planes), workspace.derived);
      });
      return 0.0;
    });
    context_.monitor.count_pass();
    // With more columns than rows, most directions have only the penalty's curvature, whatever the diagonal says.
    const double share = std::clamp(std::pow(context_.survey.rows / to_double(2 * problem.cols()), 2), 0.03, 1.0);
    for (Index i = 0; i < inverse_.size(); ++i) {
      const double diagonal = share * inverse_[i] + (i < problem.weight_count() ? problem.l2 : 0);
      inverse_[i] = diagonal > 1e-300 ? 1 / diagonal : 0;
    }
    return 1;
  }

  void apply(Parameters& values, double scale) override {
    const Problem& problem = context_.problem;
    double* intercepts = problem.intercepts(values);
    const std::vector<double> coupled = sum_over_weights(
        values, [&](Index place, double step, double /*slope*/) { return values[place] = scale * step; }, true);
    for (Index k = 0; k < problem.planes && problem.intercept; ++k) {
      intercepts[k] = scale * problem.intercepts(inverse_)[k] * intercepts[k] - coupled[to_size(k)];
    }
    remove_class_mean(problem, values);
  }

  double rough_square(const Parameters& values) const override {
    const Problem& problem = context_.problem;
    const std::vector<double> squares = sum_over_weights(
        values, [](Index, double step, double slope) { return step * slope; }, false);
    double sum = 0;
    for (Index k = 0; k < problem.planes; ++k) {
      sum += squares[to_size(k)] + problem.intercepts(inverse_)[k] * std::pow(problem.intercepts(values)[k], 2);
    }
    return sum;
  }

 private:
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
            const double mean = context_.survey.means[col];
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
  Parameters inverse_;
  mutable Pass columns_;
};

/// A block for each hyperplane. With one hyperplane, that is the whole Hessian.
class BlockPreconditioner final : public Preconditioner {
 public:
  explicit BlockPreconditioner(const Context& context)
      : problem_(context.problem),
        sampler_(context.problem, context.survey, context.curvature, context.costs),
        factors_(to_size(problem_.planes)),
        planes_(problem_.planes, sampler_.size()) {
    for (Cholesky& factor : factors_) matrices_.push_back(factor.matrix(sampler_.size()));
  }

  double refresh(double draws, bool precise) override {
    sampler_.write_blocks(draws, precise, matrices_);
    std::vector<double> pivots(factors_.size());
    for_each_block(Costs::factorization(to_double(sampler_.size())), [&](Index k) {
      for (Index j = 0; j < problem_.cols(); ++j) matrices_[to_size(k)](j, j) += problem_.l2;
      pivots[to_size(k)] =
          factors_[to_size(k)].factor(damping_for(precise), problem_.planes == 1 ? problem_.threads : 1);
    });
    return *std::min_element(pivots.begin(), pivots.end());
  }

  void apply(Parameters& values, double /*scale*/) override {
    for_each_block(Costs::solution(to_double(sampler_.size())), [&](Index k) {
      get_plane(problem_, values, k, &planes_(k, 0));
      factors_[to_size(k)].solve(&planes_(k, 0));
    });
    for (Index k = 0; k < problem_.planes; ++k) set_plane(problem_, &planes_(k, 0), k, values);
    remove_class_mean(problem_, values);
  }

 private:
  template <class Body>
  void for_each_block(double cost, const Body& body) const {
    parallel_for(problem_.planes, part_count(cost * to_double(problem_.planes)) > 1 ? problem_.threads : 1, body);
  }

  const Problem& problem_;
  HessianSampler sampler_;
  std::vector<Cholesky> factors_;
  std::vector<Strided<double>> matrices_;
  Matrix<double> planes_;
};

/// The whole softmax Hessian. It is singular along the shift that all classes share, so the largest class is held at
/// 0, and the penalty is that of the weights less their mean over classes.
class SoftmaxPreconditioner final : public Preconditioner {
 public:
  explicit SoftmaxPreconditioner(const Context& context)
      : problem_(context.problem), sampler_(context.problem, context.survey, context.curvature, context.costs) {
    const Eigen::VectorXd totals = problem_.class_weights();
    held_ = std::max_element(totals.data(), totals.data() + totals.size()) - totals.data();
    for (int k = 0; k < problem_.planes; ++k) {
      for (int j = 0; j < sampler_.size() && k != held_; ++j) unknowns_.push_back({k, j});
    }
    step_.setZero(problem_.size());
  }

  double refresh(double draws, bool precise) override {
    const Strided<double> hessian = factor_.matrix(std::ssize(unknowns_));
    sampler_.write_matrix(draws, precise, unknowns_, hessian);
    for (Index i = 0; i < hessian.rows; ++i) {
      if (unknowns_[to_size(i)].column == problem_.cols()) continue;
      hessian(i, i) += problem_.l2;
      for (Index j = i; j < hessian.cols; j += sampler_.size()) {
        hessian(i, j) -= problem_.l2 / to_double(problem_.planes);
      }
    }
    return factor_.factor(damping_for(precise), problem_.threads);
  }

  void apply(Parameters& values, double /*scale*/) override {
    // The held class comes last, where the factor does not reach.
    const auto place = [&](Index k) {
      return step_.data() + (k == held_ ? problem_.planes - 1 : k - (k > held_)) * sampler_.size();
    };
    for (Index k = 0; k < problem_.planes; ++k) {
      if (k != held_) get_plane(problem_, values, k, place(k));
    }
    factor_.solve(step_.data());
    for (Index k = 0; k < problem_.planes; ++k) set_plane(problem_, place(k), k, values);
    remove_class_mean(problem_, values);
  }

 private:
  const Problem& problem_;
  HessianSampler sampler_;
  Index held_ = 0;
  std::vector<Unknown> unknowns_;
  Cholesky factor_;
  Eigen::VectorXd step_;
};

}  // namespace hyperplane::detail

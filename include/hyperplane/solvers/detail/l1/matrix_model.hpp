// The Hessian on a working set as a matrix: estimated from drawn rows, and kept up to date between estimates by BFGS.
#pragma once

#include <span>

#include <hyperplane/math/detail/linear_algebra/cholesky.hpp>
#include <hyperplane/solvers/detail/context.hpp>
#include <hyperplane/solvers/detail/l1/quadratic_model.hpp>
#include <hyperplane/solvers/detail/l1/working_set.hpp>

namespace hyperplane::detail {

/// Its state is the matrix times the step.
class MatrixModel final : public QuadraticModel {
 public:
  MatrixModel(const Context& context, const WorkingSet& set)
      : context_(context), set_(set), sampler_(context, &set.columns()) {}

  void refresh(double draws, bool precise) override {
    precise_ = precise;
    hessian_ = dense_in(storage_, set_.size(), set_.size(), Layout::rows);
    sampler_.write_matrix(draws, precise, set_.unknowns(), hessian_);
    for (Index i = 0; i < hessian_.rows; ++i) {
      hessian_(i, i) +=
          damping_for(precise) * hessian_(i, i) + (set_.is_weight(i) ? context_.problem.penalty.curvature() : 0);
    }
    mirror_upper(hessian_);
  }

  /// Makes the matrix agree with the change of gradient that a step brought.
  void learn(const Eigen::VectorXd& step, const Eigen::VectorXd& change) override {
    Eigen::VectorXd predicted(step.size());
    for (Index i = 0; i < step.size(); ++i) predicted[i] = dot(hessian_.at(i), step.data(), step.size());
    const double old_curvature = dot(step, predicted);
    const double new_curvature = dot(step, change);
    if (!(old_curvature > 0 && new_curvature > 0.01 * old_curvature)) return;
    for (Index i = 0; i < step.size(); ++i) {
      add_scaled(change[i] / new_curvature, change.data(), hessian_.at(i), step.size());
      add_scaled(-predicted[i] / old_curvature, predicted.data(), hessian_.at(i), step.size());
    }
  }

  bool needs_precision() const override { return !precise_ && least_pivot_ < 30 * damping_for(false); }

  double sweep_cost() const override { return cost::streamed_entry * std::pow(to_double(set_.size()), 2); }

  Index state_size() const override { return set_.size(); }
  double diagonal(Index i) const override { return hessian_(i, i); }
  double product(Index i, double /*step*/, const Eigen::VectorXd& state) const override { return state[i]; }
  void move(Index i, double by, Eigen::VectorXd& state) const override {
    add_scaled(by, hessian_.at(i), state.data(), state.size());
  }

  void multiply(std::span<const Index> free, const Eigen::VectorXd& moves, Eigen::VectorXd& state,
                Eigen::VectorXd& image) override {
    state.setZero();
    for (Index a = 0; a < moves.size(); ++a) move(free[to_size(a)], moves[a], state);
    for (Index a = 0; a < moves.size(); ++a) image[a] = state[free[to_size(a)]];
  }

  void solve(std::span<const Index> free, Eigen::VectorXd& values, int /*round*/) override {
    const Strided<double> system = factor_.matrix(values.size());
    for (Index i = 0; i < system.rows; ++i) {
      const double* row = hessian_.at(free[to_size(i)]);
      for (Index j = i; j < system.cols; ++j) system.at(i)[j] = row[free[to_size(j)]];
    }
    least_pivot_ = std::min(least_pivot_, factor_.factor(damping_for(true), context_.problem.threads));
    factor_.solve(values.data());
  }

 private:
  Context context_;
  const WorkingSet& set_;
  HessianSampler sampler_;
  Buffer<double> storage_;
  Strided<double> hessian_;
  Cholesky factor_;
  bool precise_ = false;
  double least_pivot_ = 1;
};

}  // namespace hyperplane::detail

// Preconditioners that factor the Hessian: a block for each hyperplane, or the whole.
#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include <hyperplane/math/detail/linear_algebra/cholesky.hpp>
#include <hyperplane/solvers/detail/context.hpp>
#include <hyperplane/solvers/detail/hessian.hpp>
#include <hyperplane/solvers/detail/newton/preconditioner.hpp>

namespace hyperplane::detail {

/// A block for each hyperplane. With one hyperplane, that is the whole Hessian.
class BlockPreconditioner final : public Preconditioner {
 public:
  explicit BlockPreconditioner(const Context& context)
      : problem_(context.problem),
        sampler_(context),
        factors_(to_size(problem_.planes)),
        planes_(problem_.planes, sampler_.size()) {
    for (Cholesky& factor : factors_) matrices_.push_back(factor.matrix(sampler_.size()));
  }

  double refresh(double draws, bool precise) override {
    sampler_.write_blocks(draws, precise, matrices_);
    std::vector<double> pivots(factors_.size());
    for_each_block(cost::factorization(to_double(sampler_.size())), [&](Index k) {
      for (Index j = 0; j < problem_.cols(); ++j) matrices_[to_size(k)](j, j) += problem_.penalty.of(j).l2;
      pivots[to_size(k)] =
          factors_[to_size(k)].factor(damping_for(precise), problem_.planes == 1 ? problem_.threads : 1);
    });
    return *std::min_element(pivots.begin(), pivots.end());
  }

  void apply(Parameters& values, double /*scale*/) override {
    for_each_block(cost::solution(to_double(sampler_.size())), [&](Index k) {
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

/// The whole softmax Hessian. One class is held at 0, so the penalty is that of the weights less their mean over
/// classes.
class SoftmaxPreconditioner final : public Preconditioner {
 public:
  explicit SoftmaxPreconditioner(const Context& context)
      : problem_(context.problem),
        sampler_(context),
        held_(held_class(problem_)),
        unknowns_(unknowns_without(held_, problem_.planes, sampler_.size())),
        step_(Eigen::VectorXd::Zero(problem_.size())) {}

  double refresh(double draws, bool precise) override {
    const Strided<double> hessian = factor_.matrix(std::ssize(unknowns_));
    sampler_.write_matrix(draws, precise, unknowns_, hessian);
    for (Index i = 0; i < hessian.rows; ++i) {
      if (unknowns_[to_size(i)].column == problem_.cols()) continue;
      const double ridge = problem_.penalty.of(unknowns_[to_size(i)].column).l2;
      hessian(i, i) += ridge;
      for (Index j = i; j < hessian.cols; j += sampler_.size()) hessian(i, j) -= ridge / to_double(problem_.planes);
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
  Index held_;
  std::vector<Unknown> unknowns_;
  Cholesky factor_;
  Eigen::VectorXd step_;
};

}  // namespace hyperplane::detail

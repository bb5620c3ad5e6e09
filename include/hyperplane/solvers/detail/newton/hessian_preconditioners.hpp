// Preconditioners that factor the Hessian: a block for each hyperplane, or the whole.
#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include <hyperplane/math/detail/linear_algebra/cholesky.hpp>
#include <hyperplane/solvers/detail/context.hpp>
#include <hyperplane/solvers/detail/hessian.hpp>
#include <hyperplane/solvers/detail/newton/class_groups.hpp>
#include <hyperplane/solvers/detail/newton/preconditioner.hpp>

namespace hyperplane::detail {

/// A block for each hyperplane, and for each loose group of classes. With one hyperplane, that is the whole Hessian.
class BlockPreconditioner final : public Preconditioner {
 public:
  explicit BlockPreconditioner(const Context& context)
      : context_(context), problem_(context.problem), sampler_(context) {
    const double room = context.costs.memory() / (8 * std::pow(to_double(sampler_.size()), 2));
    factors_.resize(
        to_size(std::clamp(static_cast<Index>(std::min(room, 1e9)), problem_.planes, problem_.planes * 5 / 4)));
    planes_.resize(std::ssize(factors_), sampler_.size());
  }

  double refresh(double draws, bool precise) override {
    const Index spare = std::ssize(factors_) - problem_.planes;
    if (spare > 0) groups_ = loose_groups(class_couplings(context_), spare);
    std::vector<Strided<double>> matrices(to_size(problem_.planes) + groups_.size());
    for (std::size_t k = 0; k < matrices.size(); ++k) matrices[k] = factors_[k].matrix(sampler_.size());
    context_.curvature.set_groups(groups_);
    sampler_.write_blocks(draws, precise, matrices);
    context_.curvature.set_groups({});
    std::vector<double> pivots(matrices.size());
    for_each_block(cost::factorization(to_double(sampler_.size())), [&](Index k) {
      // A group's step moves the weights of all its classes, less their mean over all.
      const double size = k < problem_.planes ? 0 : to_double(std::ssize(group(k)));
      const double share = k < problem_.planes ? 1 : size * (1 - size / to_double(problem_.planes));
      for (Index j = 0; j < problem_.cols(); ++j) matrices[to_size(k)](j, j) += share * problem_.penalty.of(j).l2;
      pivots[to_size(k)] =
          factors_[to_size(k)].factor(damping_for(precise), problem_.planes == 1 ? problem_.threads : 1);
    });
    return *std::min_element(pivots.begin(), pivots.end());
  }

  void apply(Parameters& values, double /*scale*/) override {
    const Index size = sampler_.size();
    for (Index k = 0; k < problem_.planes; ++k) get_plane(problem_, values, k, &planes_(k, 0));
    for (Index k = problem_.planes; k < blocks(); ++k) {
      std::fill_n(&planes_(k, 0), size, 0.0);
      for (const int member : group(k)) add_scaled(1, &planes_(member, 0), &planes_(k, 0), size);
    }
    for_each_block(cost::solution(to_double(size)), [&](Index k) { factors_[to_size(k)].solve(&planes_(k, 0)); });
    for (Index k = problem_.planes; k < blocks(); ++k) {
      for (const int member : group(k)) add_scaled(1, &planes_(k, 0), &planes_(member, 0), size);
    }
    for (Index k = 0; k < problem_.planes; ++k) set_plane(problem_, &planes_(k, 0), k, values);
    remove_class_mean(problem_, values);
  }

 private:
  Index blocks() const { return problem_.planes + std::ssize(groups_); }
  const std::vector<int>& group(Index block) const { return groups_[to_size(block - problem_.planes)]; }

  void for_each_block(double cost, FunctionRef<void(Index)> body) const {
    parallel_for(blocks(), part_count(cost * to_double(blocks())) > 1 ? problem_.threads : 1, body);
  }

  Context context_;
  const Problem& problem_;
  HessianSampler sampler_;
  ClassGroups groups_;
  std::vector<Cholesky> factors_;  // for the hyperplanes, and up to a quarter as many groups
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

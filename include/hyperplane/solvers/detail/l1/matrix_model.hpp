// The Hessian on a working set as a matrix: estimated from drawn rows, and kept up to date between estimates by BFGS.
#pragma once

#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include <hyperplane/math/detail/linear_algebra/cholesky.hpp>
#include <hyperplane/solvers/detail/context.hpp>
#include <hyperplane/solvers/detail/l1/quadratic_model.hpp>
#include <hyperplane/solvers/detail/l1/working_set.hpp>

namespace hyperplane::detail {

class MatrixModel final : public QuadraticModel {
 public:
  /// An estimate takes at least `draws` rows for each hyperplane.
  MatrixModel(const Context& context, const WorkingSet& set, double draws)
      : context_(context), set_(set), draws_(draws), sampler_(context, &set.columns()) {}

  void refresh(double effort, bool precise) override {
    precise_ = precise;
    hessian_ = dense_in(storage_, set_.size(), set_.size(), Layout::rows);
    sampler_.write_matrix(effort * draws_, precise, set_.unknowns(), hessian_);
    for (Index i = 0; i < hessian_.rows; ++i) {
      hessian_(i, i) += damping_for(precise) * hessian_(i, i) + set_.penalty(i).l2;
    }
    mirror_upper(hessian_);
  }

  /// Makes the matrix agree with the change of gradient that a step brought.
  void learn(const Eigen::VectorXd& step, const Eigen::VectorXd& change) override {
    const Eigen::VectorXd predicted = times(step);
    const double old_curvature = dot(step, predicted);
    const double new_curvature = dot(step, change);
    if (!(old_curvature > 0 && new_curvature > 0.01 * old_curvature)) return;
    for (Index i = 0; i < step.size(); ++i) {
      add_scaled(change[i] / new_curvature, change.data(), hessian_.at(i), step.size());
      add_scaled(-predicted[i] / old_curvature, predicted.data(), hessian_.at(i), step.size());
    }
  }

  bool needs_precision() const override { return !precise_ && least_pivot_ < 30 * damping_for(false); }

  double diagonal(Index i) const override { return hessian_(i, i); }

  void sweep(const Eigen::VectorXd& step, Coordinate visit, Probe /*probe*/) override {
    Eigen::VectorXd image = times(step);
    std::vector<Index> order(to_size(step.size()));
    std::iota(order.begin(), order.end(), Index{0});
    for (int round = 0; round < 2; ++round) {
      random_.shuffle(order);
      for (const Index i : order) add_column(i, visit(i, image[i]), image);
    }
  }

  Eigen::VectorXd multiply(std::span<const Index> free, const Eigen::VectorXd& moves,
                           const Eigen::VectorXd* rest) override {
    Eigen::VectorXd step = rest ? *rest : Eigen::VectorXd::Zero(set_.size());
    for (Index a = 0; a < moves.size(); ++a) step[free[to_size(a)]] = moves[a];
    const Eigen::VectorXd whole = times(step);
    Eigen::VectorXd image(moves.size());
    for (Index a = 0; a < moves.size(); ++a) image[a] = whole[free[to_size(a)]];
    return image;
  }

  Eigen::VectorXd solve(std::span<const Index> free, Eigen::VectorXd& values, const Stops& stops,
                        int /*round*/) override {
    const Strided<double> system = factor_.matrix(values.size());
    for (Index i = 0; i < system.rows; ++i) {
      const double* row = hessian_.at(free[to_size(i)]);
      for (Index j = i; j < system.cols; ++j) system.at(i)[j] = row[free[to_size(j)]];
    }
    least_pivot_ = std::min(least_pivot_, factor_.factor(damping_for(true), context_.problem.threads));
    factor_.solve(values.data());
    if (context_.monitor.poll(cost::factorization(to_double(values.size())))) follow_stops(values, stops);
    return multiply(free, values, nullptr);
  }

 private:
  void add_column(Index i, double factor, Eigen::VectorXd& image) const {
    if (factor != 0) add_scaled(factor, hessian_.at(i), image.data(), image.size());
  }

  Eigen::VectorXd times(const Eigen::VectorXd& step) const {
    Eigen::VectorXd image = Eigen::VectorXd::Zero(step.size());
    for (Index i = 0; i < step.size(); ++i) add_column(i, step[i], image);
    return image;
  }

  /// Walks toward the Newton step until an unknown reaches its stop, holds it there, and aims anew. With M the inverse,
  /// holding unknown j moves the aim along column j of M, and takes a term of rank one off M, so it needs no new
  /// factor.
  void follow_stops(Eigen::VectorXd& aim, const Stops& stops) const {
    const Index size = aim.size();
    Eigen::VectorXd reached = Eigen::VectorXd::Zero(size);
    std::vector<std::pair<Index, Eigen::VectorXd>> held;
    while (std::ssize(held) < 8 + size / 8 && context_.monitor.poll(cost::solution(to_double(size)))) {
      Index first = -1;
      double share = 1;
      for (Index a = 0; a < size; ++a) {
        const double stop = stops[to_size(a)].nearest(aim[a]);
        if (stop == aim[a]) continue;
        const double arrival = (stop - reached[a]) / (aim[a] - reached[a]);
        if (arrival < share) std::tie(first, share) = std::pair(a, arrival);
      }
      if (first < 0) return;
      for (Index a = 0; a < size; ++a) reached[a] += share * (aim[a] - reached[a]);
      reached[first] = stops[to_size(first)].nearest(aim[first]);
      Eigen::VectorXd column = Eigen::VectorXd::Unit(size, first);
      factor_.solve(column.data());
      const double before = column[first];
      for (const auto& [a, earlier] : held) add_scaled(-earlier[first] / earlier[a], earlier, column);
      if (!(column[first] > 1e-8 * before)) break;  // the rest is rounding
      add_scaled((reached[first] - aim[first]) / column[first], column, aim);
      held.emplace_back(first, std::move(column));
      for (const auto& each : held) aim[each.first] = reached[each.first];
    }
    // A new factor does better from here.
    if (!held.empty()) aim = reached;
  }

  Context context_;
  const WorkingSet& set_;
  double draws_;
  HessianSampler sampler_;
  Buffer<double> storage_;
  Strided<double> hessian_;
  Cholesky factor_;
  Random random_;
  bool precise_ = false;
  double least_pivot_ = 1;
};

}  // namespace hyperplane::detail

// The model for a working set whose Hessian is too large to form. Products with it are exact, and Newton steps come
// from conjugate gradients.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <memory>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include <hyperplane/solvers/detail/l1/free_valleys.hpp>
#include <hyperplane/solvers/detail/l1/quadratic_model.hpp>
#include <hyperplane/solvers/detail/l1/recycled_steps.hpp>
#include <hyperplane/solvers/detail/l1/set_preconditioner.hpp>
#include <hyperplane/solvers/detail/l1/stopped_cg.hpp>

namespace hyperplane::detail {

class ColumnModel final : public QuadraticModel {
 public:
  ColumnModel(const Context& context, const WorkingSet& set)
      : context_(context),
        problem_(context.problem),
        set_(set),
        starts_(plane_starts(set.unknowns(), problem_.planes)),
        ridges_(set.size()),
        preconditioner_(set, diagonal_),
        valleys_(context, set),
        recycled_(set.size(), recycled_count(context.costs, set)),
        precise_(!suits_float(context.statistics)) {
    for (Index i = 0; i < set.size(); ++i) ridges_[i] = set.penalty(i).l2;
  }

  void refresh(double /*effort*/, bool precise) override {
    valleys_.refresh();
    const bool was_precise = std::exchange(precise_, precise || precise_ || !valleys_.unknowns().empty());
    if (precise_ != was_precise) hessian_.reset();
    if (!hessian_) {
      hessian_ = set_hessian(context_, set_, precise_);
      preconditioner_.find_pairs(*hessian_);
    }
    diagonal_ = hessian_->refresh();
    for (Index i = 0; i < set_.size(); ++i) diagonal_[i] += ridges_[i];
    preconditioner_.refresh(*hessian_);
  }

  void damp(double share) override { damping_ = share; }

  std::vector<Index> valley_unknowns() const override { return valleys_.unknowns(); }
  double diagonal(Index i) const override { return diagonal_[i]; }

  /// Sweeps cannot be shared among threads, so they leave long columns to the Newton steps, once those are free, and
  /// spend their time on the short ones.
  void sweep(const Eigen::VectorXd& step, Coordinate visit, Probe probe) override {
    std::vector<Index> order(to_size(step.size()));
    std::iota(order.begin(), order.end(), Index{0});
    const Eigen::VectorXd before = through_data(order, step, nullptr);
    Eigen::VectorXd moved = Eigen::VectorXd::Zero(step.size());
    for (Index k = 0; k < problem_.planes; ++k) {
      const Range own{starts_[to_size(k)], starts_[to_size(k + 1)]};
      const Index longest = longest_short(own);
      order.clear();
      for (Index i = own.begin; i < own.end; ++i) {
        if (hessian_->length(i) <= longest || probe(i, before[i]) == State::waking) order.push_back(i);
      }
      const std::vector<Index> visited = order;
      hessian_->begin(visited, k == 0);
      for (int round = 0; round < cost::short_sweeps; ++round) {
        if (round == 1) {
          std::erase_if(order, [&](Index i) { return hessian_->length(i) > longest || probe(i, 0) != State::free; });
        }
        random_.shuffle(order);
        for (const Index i : order) {
          const double move = visit(i, before[i] + ridges_[i] * moved[i] + hessian_->product(i));
          if (move != 0) hessian_->move(i, move);
          moved[i] += move;
        }
      }
      hessian_->end(visited, moved);
    }
    static_cast<void>(context_.monitor.poll(hessian_->product_cost()));
  }

  Eigen::VectorXd multiply(std::span<const Index> free, const Eigen::VectorXd& moves,
                           const Eigen::VectorXd* rest) override {
    if (rest) return through_data(free, moves, rest);
    return valleys_.product(free, moves, [&](std::span<const Index> some, const Eigen::VectorXd& by) {
      return through_data(some, by, nullptr);
    });
  }

  /// Solves roughly, and later rounds take more steps. Where digits are short, it leaves the stops to the caller.
  Eigen::VectorXd solve(std::span<const Index> free, Eigen::VectorXd& values, const Stops& stops, int round) override {
    Eigen::VectorXd diagonal(values.size());
    Eigen::VectorXd added(values.size());
    for (Index a = 0; a < values.size(); ++a) {
      diagonal[a] = diagonal_[free[to_size(a)]];
      added[a] = damping(free[to_size(a)]) * diagonal[a];
    }
    const auto times = [&](const Eigen::VectorXd& moves) {
      return context_.monitor.poll(0) ? multiply(free, moves, nullptr) : Eigen::VectorXd();
    };
    const auto restrict_to = [&](std::span<const Index> moving) {
      std::vector<Index> unknowns(moving.size());
      for (std::size_t j = 0; j < moving.size(); ++j) unknowns[j] = free[to_size(moving[j])];
      valleys_.factor(unknowns);
      recycled_.begin(unknowns);
      preconditioner_.begin(unknowns, std::max(cost::shallowest, damping_));
    };
    const auto precondition = [&](const Eigen::VectorXd& residual) {
      return recycled_.apply(residual, [&](Eigen::VectorXd& steps) {
        const Eigen::VectorXd slopes = steps;
        preconditioner_.apply(slopes, steps);
        valleys_.solve(slopes, steps);
      });
    };
    const auto observe = [&](const Eigen::VectorXd& direction, const Eigen::VectorXd& image) {
      if (!precise_) recycled_.remember(free, direction, image);
    };
    const StoppedCg::System system{times, diagonal, added, restrict_to, precondition, observe};
    StoppedCg::Solution solution = StoppedCg(system, values, precise_ ? nullptr : &stops)
                                       .solve(cost::cg_share * std::pow(cost::cg_share_per_round, round),
                                              std::min<Index>(values.size(), cost::cg_steps << std::min(round, 5)));
    values = std::move(solution.x);
    return std::move(solution.image);
  }

 private:
  /// Whether sums of products of cells and weights stay far within its range.
  static bool suits_float(const DataStatistics& statistics) {
    const double weight = statistics.total_weight / statistics.rows;
    return statistics.mean_squares.maxCoeff() < 1e16 && weight > 1e-8 && weight < 1e8;
  }

  /// Their memory and time stay below those of the data.
  static Index recycled_count(const Costs& costs, const WorkingSet& set) {
    return static_cast<Index>(
        std::min(cost::recycled_steps, costs.rows * costs.row_entries / to_double(4 * set.size() + 1)));
  }

  Eigen::VectorXd through_data(std::span<const Index> free, const Eigen::VectorXd& moves, const Eigen::VectorXd* rest) {
    Eigen::VectorXd step = rest ? *rest : Eigen::VectorXd::Zero(set_.size());
    for (Index a = 0; a < moves.size(); ++a) step[free[to_size(a)]] = moves[a];
    Eigen::VectorXd image = Eigen::VectorXd::Zero(moves.size());
    if (std::all_of(step.data(), step.data() + step.size(), [](double move) { return move == 0; })) return image;
    static_cast<void>(context_.monitor.poll(hessian_->product_cost()));
    const Eigen::VectorXd whole = hessian_->times(step, free);
    for (Index a = 0; a < moves.size(); ++a) image[a] = ridges_[free[to_size(a)]] * moves[a] + whole[free[to_size(a)]];
    return image;
  }

  /// As a share of the diagonal. A category's indicators depend on the intercept, so the Hessian is often singular.
  double damping(Index i) const {
    if (valleys_.covers(i)) return least_resolved;
    const bool level = set_.is_weight(i) && context_.statistics.is_indicator(set_.column_of(i));
    return std::max(level ? damping_ : 0, 1e-14);
  }

  /// The length up to which the columns of these unknowns are short.
  Index longest_short(Range unknowns) const {
    std::array<double, 64> by_bits{};
    for (Index i = unknowns.begin; i < unknowns.end; ++i) {
      const Index length = hessian_->length(i);
      by_bits[static_cast<std::size_t>(std::bit_width(to_size(length)))] += to_double(length);
    }
    std::partial_sum(by_bits.begin(), by_bits.end(), by_bits.begin());
    const double budget = cost::short_share * hessian_->product_cost() / to_double(problem_.planes) + cost::pass_setup;
    const Index bits = std::upper_bound(by_bits.begin(), by_bits.begin() + 30, budget) - by_bits.begin() - 1;
    return (Index{1} << bits) - 1;
  }

  Context context_;
  const Problem& problem_;
  const WorkingSet& set_;
  std::vector<Index> starts_;  // of each hyperplane's unknowns
  Eigen::VectorXd ridges_;
  std::unique_ptr<SetHessian> hessian_;
  Eigen::VectorXd diagonal_;
  SetPreconditioner preconditioner_;
  FreeValleys valleys_;
  RecycledSteps recycled_;
  double damping_ = 0;
  bool precise_;
  Random random_;
};

}  // namespace hyperplane::detail

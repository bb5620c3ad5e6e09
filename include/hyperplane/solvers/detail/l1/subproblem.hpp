// Minimises a quadratic model plus an L1 term. Coordinate descent finds which unknowns are 0, and Newton steps on the
// others make up for its slowness when columns are correlated.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include <hyperplane/core/random.hpp>
#include <hyperplane/math/detail/kernels/vectors.hpp>
#include <hyperplane/solvers/detail/l1/quadratic_model.hpp>
#include <hyperplane/solvers/detail/monitor.hpp>
#include <hyperplane/solvers/detail/penalty.hpp>

namespace hyperplane::detail {

/// gradient' d + d' H d / 2 + sum of penalty * |start + d|.
class L1Subproblem {
 public:
  L1Subproblem(QuadraticModel& model, const Eigen::VectorXd& start, const Eigen::VectorXd& gradient,
               const Eigen::VectorXd& penalties, Monitor& monitor)
      : model_(model),
        monitor_(monitor),
        start_(start),
        gradient_(gradient),
        penalties_(penalties),
        values_(start),
        state_(Eigen::VectorXd::Zero(model.state_size())),
        order_(to_size(start.size())) {
    std::iota(order_.begin(), order_.end(), Index{0});
  }

  /// Works until a round adds less than `precision` to the decrease so far, and returns that. It takes at least
  /// `least_rounds` Newton steps.
  double minimize(double precision, int least_rounds) {
    double total = 0;
    for (int round = 0; round < 50 && monitor_.poll(2 * model_.sweep_cost()); ++round) {
      double gain = sweep_coordinates();
      gain += sweep_coordinates();
      if (round > least_rounds && gain <= 0.1 * precision * total) return total + gain;
      // A shortened step has sent unknowns to 0. A sweep would bring them straight back, so the others go on first.
      bool shortened = true;
      for (int tries = 0; shortened && tries < 1 + round * round; ++tries) gain += newton_step(round, shortened);
      total += gain;
      if (round >= least_rounds && gain <= precision * total) break;
    }
    return total;
  }

  /// start + d, with exact zeros.
  const Eigen::VectorXd& values() const { return values_; }

 private:
  double slope(Index i) const { return gradient_[i] + model_.product(i, values_[i] - start_[i], state_); }

  double sweep_coordinates() {
    random_.shuffle(order_);
    double gain = 0;
    for (const Index i : order_) {
      const double curvature = model_.diagonal(i);
      const double pull = slope(i);
      const double unpenalized = values_[i] * curvature - pull;
      const double excess = soft_threshold(unpenalized, penalties_[i]);
      if (excess != 0 && curvature <= 1e-300) continue;
      const double value = excess != 0 ? excess / curvature : 0;
      const double move = value - values_[i];
      if (move == 0) continue;
      gain -= move * (pull + curvature * move / 2) + penalties_[i] * (std::abs(value) - std::abs(values_[i]));
      model_.move(i, move, state_);
      values_[i] = value;
    }
    return gain;
  }

  /// With their signs held, the unknowns that are not 0 have a smooth model. Those that its step would take past 0
  /// stop there, and if that spoils the step, it is shortened, at worst to where the first of them arrives.
  /// Returns the gain.
  double newton_step(int round, bool& shortened) {
    std::vector<Index> free;
    for (Index i = 0; i < values_.size(); ++i) {
      if ((values_[i] != 0 || penalties_[i] == 0) && model_.diagonal(i) > 1e-300) free.push_back(i);
    }
    const Index size = std::ssize(free);
    Eigen::VectorXd descent(size);
    for (Index a = 0; a < size; ++a) {
      const Index i = free[to_size(a)];
      descent[a] = -slope(i) - std::copysign(penalties_[i], values_[i]);
    }
    Eigen::VectorXd direction = descent;
    model_.solve(free, direction, round);
    const auto arrival = [&](Index a) {
      const Index i = free[to_size(a)];
      return penalties_[i] > 0 && values_[i] * direction[a] < 0 ? -values_[i] / direction[a] : 2;
    };
    double first_arrival = 1;
    for (Index a = 0; a < size; ++a) first_arrival = std::min(first_arrival, arrival(a));

    shortened = first_arrival < 1;
    Eigen::VectorXd moves(size);
    Eigen::VectorXd image(size);
    Eigen::VectorXd change(state_.size());
    for (const double length : {1.0, 0.3, 0.1, 0.01, first_arrival}) {
      if (length < first_arrival) continue;
      for (Index a = 0; a < size; ++a) {
        moves[a] = arrival(a) <= length ? -values_[free[to_size(a)]] : length * direction[a];
      }
      model_.multiply(free, moves, change, image);
      const double gain = dot(descent, moves) - dot(moves, image) / 2;
      if (!is_finite(gain) || gain <= 0) continue;
      for (Index a = 0; a < size; ++a) values_[free[to_size(a)]] += moves[a];
      add_scaled(1, change, state_);
      return gain;
    }
    return 0;
  }

  QuadraticModel& model_;
  Monitor& monitor_;
  const Eigen::VectorXd& start_;
  const Eigen::VectorXd& gradient_;
  const Eigen::VectorXd& penalties_;
  Eigen::VectorXd values_;
  Eigen::VectorXd state_;
  std::vector<Index> order_;
  Random random_;
};

}  // namespace hyperplane::detail

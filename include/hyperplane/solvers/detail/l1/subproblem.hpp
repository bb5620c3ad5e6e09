// Minimises a quadratic model plus an L1 term over the step d:
//   gradient' d + d' H d / 2 + sum of threshold * |start + d|
// Coordinate descent finds which unknowns are 0 (Friedman, Hastie and Tibshirani, 2010). Newton steps on the others
// make up for its slowness when columns are correlated, as in feature-sign search (Lee, Battle, Raina and Ng, 2006).
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include <hyperplane/solvers/detail/l1/quadratic_model.hpp>
#include <hyperplane/solvers/detail/monitor.hpp>
#include <hyperplane/solvers/detail/penalty.hpp>

namespace hyperplane::detail {

class L1Subproblem {
 public:
  L1Subproblem(QuadraticModel& model, const Eigen::VectorXd& start, const Eigen::VectorXd& gradient,
               const Eigen::VectorXd& thresholds, Monitor& monitor)
      : model_(model),
        monitor_(monitor),
        start_(start),
        gradient_(gradient),
        thresholds_(thresholds),
        valleys_(model.valley_unknowns()),
        step_(Eigen::VectorXd::Zero(start.size())) {}

  /// How hard to work. Later rounds solve more precisely.
  struct Effort {
    /// It ends when a round adds less than this share to the decrease so far.
    double precision;
    int first_round;
    int last_round;
    /// Newton steps in a round, as long as each sends unknowns to 0.
    int tries;
  };

  /// Returns the decrease.
  double minimize(const Effort& effort) {
    std::vector<Index> all(to_size(step_.size()));
    std::iota(all.begin(), all.end(), Index{0});
    double total = 0;
    for (int round = effort.first_round; round <= effort.last_round && monitor_.poll(0); ++round) {
      double gain = sweep_coordinates();
      // Sweeps go on for as long as they gain much beside the rounds so far.
      for (double last = gain, sweeps = 1; sweeps < 4 && last > 0.1 * (total + gain); ++sweeps) {
        gain += last = sweep_coordinates();
      }
      if (Eigen::VectorXd slopes; !valleys_.empty()) gain += settle(slopes, 8);
      if (total > 0 && !blocked_ && gain <= 0.1 * effort.precision * total) return total + gain;
      // A blocked step has sent unknowns to 0. A sweep would bring them straight back, so the others go on first.
      set_free(all);
      blocked_ = true;
      for (int tries = 0; blocked_ && tries < effort.tries && monitor_.poll(0); ++tries) gain += newton_step(round);
      total += gain;
      if (gain <= effort.precision * total && !(blocked_ && effort.tries > 2)) break;
    }
    return total;
  }

  /// In a valley, a slope far above the threshold gains nothing, and hides whether an unknown at 0 should leave it. So
  /// this solves for the unknowns there alone, as a round numbered `precision` would, and writes their `slopes`.
  /// Returns the decrease.
  double settle(Eigen::VectorXd& slopes, int precision = 40) {
    const std::vector<Index>& unknowns = valleys_;
    double gain = 0;
    for (int round = 0;; ++round) {
      set_free(unknowns);
      blocked_ = true;
      for (int tries = 0; blocked_ && tries < 8 + std::ssize(unknowns) / 2 && monitor_.poll(0); ++tries) {
        gain += newton_step(precision);
      }
      slopes = products(unknowns);
      bool woken = false;
      for (Index a = 0; a < slopes.size(); ++a) {
        const Index i = unknowns[to_size(a)];
        const bool wakes = round < 6 && value(i) == 0 && std::abs(gradient_[i] + slopes[a]) > 1.001 * thresholds_[i];
        if (wakes) step_coordinate(i, slopes[a], gain);
        woken = woken || wakes;
        slopes[a] += gradient_[i];
      }
      if (!woken) return gain;
    }
  }

  /// It is kept apart from the start, which would round it. An unknown that ends at 0 has exactly minus its start.
  const Eigen::VectorXd& step() const { return step_; }

 private:
  /// A move of the free unknowns, with the Hessian times it.
  struct Move {
    Eigen::VectorXd moves;
    Eigen::VectorXd image;
    double gain = 0;
  };

  bool in_valley(Index i) const { return std::binary_search(valleys_.begin(), valleys_.end(), i); }
  double value(Index i) const { return start_[i] + step_[i]; }

  void advance(Index i, double move) { step_[i] = move == -value(i) ? -start_[i] : step_[i] + move; }

  /// What the L1 term rises by in a move, beyond the slope that it has at the present sign.
  double crossing_cost(Index i, double move) const {
    const double beyond = value(i) == 0 ? std::abs(move) / 2 : -std::copysign(1.0, value(i)) * (value(i) + move);
    return 2 * thresholds_[i] * std::max(beyond, 0.0);
  }

  /// With the L1 term's slope at the present sign.
  double held_slope(Index i, double product) const {
    return gradient_[i] + product + (value(i) == 0 ? 0 : std::copysign(thresholds_[i], value(i)));
  }

  /// Returns the move, and adds to the gain.
  double step_coordinate(Index i, double product, double& gain) {
    const double curvature = model_.diagonal(i);
    const double pull = gradient_[i] + product;
    const double excess = soft_threshold(value(i) * curvature - pull, thresholds_[i]);
    if (excess != 0 && curvature <= 1e-300) return 0;
    const double move = excess != 0 ? -(pull + std::copysign(thresholds_[i], excess)) / curvature : -value(i);
    gain -= move * (held_slope(i, product) + curvature * move / 2) + crossing_cost(i, move);
    advance(i, move);
    return move;
  }

  /// It leaves the valleys alone, where it would wake unknowns by noise, to block the Newton steps.
  double sweep_coordinates() {
    double gain = 0;
    const auto visit = [&](Index i, double product) { return in_valley(i) ? 0 : step_coordinate(i, product, gain); };
    model_.sweep(step_, visit, [&](Index i) { return value(i) == 0; });
    return gain;
  }

  bool is_free(Index i) const { return (value(i) != 0 || thresholds_[i] == 0) && model_.diagonal(i) > 1e-300; }

  /// Some entries of H d.
  Eigen::VectorXd products(const std::vector<Index>& unknowns) {
    Eigen::VectorXd moves(std::ssize(unknowns));
    for (Index a = 0; a < moves.size(); ++a) moves[a] = step_[unknowns[to_size(a)]];
    return model_.multiply(unknowns, moves, &step_);
  }

  void set_free(const std::vector<Index>& candidates) {
    free_ = candidates;
    std::erase_if(free_, [&](Index i) { return !is_free(i); });
    products_ = products(free_);
  }

  /// Takes the move, and fixes the unknowns that it leaves at 0.
  void take(const Move& move) {
    Index kept = 0;
    for (Index a = 0; a < move.moves.size(); ++a) {
      const Index i = free_[to_size(a)];
      advance(i, move.moves[a]);
      free_[to_size(kept)] = i;
      products_[kept] = products_[a] + move.image[a];
      kept += is_free(i);
    }
    free_.resize(to_size(kept));
  }

  /// With their signs held, the unknowns that are not 0 have a smooth model. Its Newton step is taken as far as the
  /// whole model falls, or with those that it would take past 0 stopping there, whichever gains more. Returns the gain.
  double newton_step(int round) {
    descent_.resize(std::ssize(free_));
    Eigen::VectorXd to_zero(descent_.size());
    for (Index a = 0; a < descent_.size(); ++a) {
      const Index i = free_[to_size(a)];
      descent_[a] = -held_slope(i, products_[a]);
      to_zero[a] = thresholds_[i] > 0 ? -value(i) : 0;
    }
    direction_ = descent_;
    Eigen::VectorXd image = model_.solve(free_, direction_, to_zero, round);

    double length = 0;
    Move best = along_ray(std::move(image), length);
    for (const double tried : {1.0, 0.3, 0.1}) {
      if (!blocked_ || tried <= length) break;
      if (Move stopped = stopping_at_zero(tried); stopped.gain > best.gain) {
        best = std::move(stopped);
        break;
      }
    }
    if (!is_finite(best.gain) || best.gain <= 0) {
      blocked_ = false;
      return 0;
    }
    take(best);
    return best.gain;
  }

  /// The length at which a free unknown reaches 0, or a huge one.
  double arrival(Index a) const {
    const Index i = free_[to_size(a)];
    return thresholds_[i] > 0 && value(i) * direction_[a] < 0 ? -value(i) / direction_[a] : 1e300;
  }

  /// The minimum along the direction, of a parabola whose slope jumps wherever an unknown passes 0.
  Move along_ray(Eigen::VectorXd image, double& length) {
    Move move{direction_, std::move(image)};
    const double curvature = std::max(dot(direction_, move.image), 1e-300);
    std::vector<std::pair<double, Index>> kinks;
    for (Index a = 0; a < direction_.size(); ++a) {
      if (arrival(a) <= 1) kinks.emplace_back(arrival(a), a);
    }
    std::sort(kinks.begin(), kinks.end());
    blocked_ = !kinks.empty();
    double fall = dot(descent_, direction_);
    length = fall > 0.999 * curvature ? 1 : fall / curvature;
    for (const auto& [place, a] : kinks) {
      if (place > length) break;
      fall -= 2 * thresholds_[free_[to_size(a)]] * std::abs(direction_[a]);
      length = std::clamp(fall / curvature, place, 1.0);
    }
    scale(length, move.image.data(), move.image.size());
    move.gain = length * (dot(descent_, direction_) - length * curvature / 2);
    for (Index a = 0; a < direction_.size(); ++a) {
      const Index i = free_[to_size(a)];
      move.moves[a] = arrival(a) == length ? -value(i) : length * direction_[a];
      move.gain -= crossing_cost(i, move.moves[a]);
    }
    return move;
  }

  /// An unknown in a valley goes on, since stopping it alone would climb the valley's wall.
  Move stopping_at_zero(double length) {
    Move move{direction_, {}};
    for (Index a = 0; a < direction_.size(); ++a) {
      const Index i = free_[to_size(a)];
      const bool stops = arrival(a) <= length && !in_valley(i);
      move.moves[a] = stops ? -value(i) : length * direction_[a];
      move.gain -= crossing_cost(i, move.moves[a]);
    }
    move.image = model_.multiply(free_, move.moves);
    move.gain += dot(descent_, move.moves) - dot(move.moves, move.image) / 2;
    return move;
  }

  QuadraticModel& model_;
  Monitor& monitor_;
  const Eigen::VectorXd& start_;
  const Eigen::VectorXd& gradient_;
  const Eigen::VectorXd& thresholds_;
  std::vector<Index> valleys_;
  Eigen::VectorXd step_;
  std::vector<Index> free_;
  Eigen::VectorXd products_;  // the free entries of H d
  // Of the latest Newton step:
  Eigen::VectorXd descent_;
  Eigen::VectorXd direction_;
  bool blocked_ = false;  // it would have taken some unknown past 0
};

}  // namespace hyperplane::detail

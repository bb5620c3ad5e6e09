// Minimises a quadratic model plus the penalty's kinks over the step d:
//   gradient' d + d' H d / 2 + sum of l1 * |start + d|,   lower <= start + d <= upper
// Coordinate descent finds which unknowns a kink holds (Friedman, Hastie and Tibshirani, 2010). Newton steps on the
// others make up for its slowness when columns are correlated, as in feature-sign search (Lee, Battle, Raina and Ng,
// 2006).
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include <hyperplane/solvers/detail/costs.hpp>
#include <hyperplane/solvers/detail/l1/quadratic_model.hpp>
#include <hyperplane/solvers/detail/monitor.hpp>
#include <hyperplane/solvers/detail/weight_penalty.hpp>

namespace hyperplane::detail {

class L1Subproblem {
 public:
  L1Subproblem(QuadraticModel& model, const Eigen::VectorXd& start, const Eigen::VectorXd& gradient,
               std::span<const WeightPenalty> penalties, Monitor& monitor)
      : model_(model),
        monitor_(monitor),
        start_(start),
        gradient_(gradient),
        penalties_(penalties),
        valleys_(model.valley_unknowns()),
        step_(Eigen::VectorXd::Zero(start.size())) {}

  /// Returns the decrease.
  double minimize(const cost::L1Effort& effort) {
    std::vector<Index> all(to_size(step_.size()));
    std::iota(all.begin(), all.end(), Index{0});
    double total = 0;
    for (int round = effort.first_round; round <= effort.last_round && monitor_.poll(0); ++round) {
      double gain = sweep_coordinates();
      // Sweeps go on for as long as they gain much beside the rounds so far.
      for (double last = gain, sweeps = 1; sweeps < (effort.thrifty ? 1 : 4) && last > 0.1 * (total + gain); ++sweeps) {
        gain += last = sweep_coordinates();
      }
      if (Eigen::VectorXd slopes; !valleys_.empty()) gain += settle(slopes, 8);
      if (total > 0 && !blocked_ && gain <= 0.1 * effort.precision * total) return total + gain;
      // A blocked step has sent unknowns to kinks. A sweep would bring them straight back, so the others go on first.
      set_free(all);
      blocked_ = true;
      for (int tries = 0; blocked_ && tries < effort.tries && monitor_.poll(0); ++tries) {
        const double gained = newton_step(round);
        gain += gained;
        if (effort.thrifty && gained > 0.35 * dot(descent_, direction_)) break;  // an unblocked step would gain a half
      }
      total += gain;
      if (gain <= effort.precision * total && !(blocked_ && effort.tries > 2)) break;
    }
    return total;
  }

  /// In a valley, a slope far above the threshold gains nothing, and hides whether an unknown at a kink should leave
  /// it. So this solves for the unknowns there alone, as a round numbered `precision` would, and writes their `slopes`.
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
        const bool wakes =
            round < 6 && is_held(i) && penalty(i).violation(value(i), gradient_[i] + slopes[a]) > 0.001 * penalty(i).l1;
        if (wakes) step_coordinate(i, slopes[a], gain);
        woken = woken || wakes;
        slopes[a] += gradient_[i];
      }
      if (!woken) return gain;
    }
  }

  /// It is kept apart from the start, which would round it. An unknown that ends at 0 has exactly minus its start,
  /// and one that ends at a bound has a step that does not fall short of it.
  const Eigen::VectorXd& step() const { return step_; }

 private:
  /// A move of the free unknowns, with the Hessian times it.
  struct Move {
    Eigen::VectorXd moves;
    Eigen::VectorXd image;
    double gain = 0;
  };

  bool in_valley(Index i) const { return std::binary_search(valleys_.begin(), valleys_.end(), i); }
  const WeightPenalty& penalty(Index i) const { return penalties_[to_size(i)]; }
  double value(Index i) const { return penalty(i).bounds.nearest(start_[i] + step_[i]); }
  bool is_held(Index i) const { return penalty(i).at_kink(value(i)); }

  /// The moves that take an unknown to the ends of an interval.
  Bounds moves_within(Index i, Bounds values) const { return {values.lower - value(i), values.upper - value(i)}; }

  void advance(Index i, double move) {
    const double end = penalty(i).moved(value(i), move);
    if (end != 0 && !penalty(i).at_bound(end)) {
      step_[i] += move;
      return;
    }
    step_[i] = end - start_[i];
    if (value(i) != end) step_[i] = std::nextafter(step_[i], std::copysign(unbounded, step_[i]));
  }

  /// What the L1 term rises by in a move, beyond the slope that it has at the present sign.
  double crossing_cost(Index i, double move) const {
    const double beyond = value(i) == 0 ? std::abs(move) / 2 : -std::copysign(1.0, value(i)) * (value(i) + move);
    return 2 * penalty(i).l1 * std::max(beyond, 0.0);
  }

  /// With the L1 term's slope at the present sign.
  double held_slope(Index i, double product) const {
    return gradient_[i] + product + (value(i) == 0 ? 0 : std::copysign(penalty(i).l1, value(i)));
  }

  /// Returns the move, and adds to the gain.
  double step_coordinate(Index i, double product, double& gain) {
    const double curvature = model_.diagonal(i);
    const double pull = gradient_[i] + product;
    const double excess = soft_threshold(value(i) * curvature - pull, penalty(i).l1);
    if (excess != 0 && curvature <= 1e-300) return 0;
    const double wanted = excess != 0 ? -(pull + std::copysign(penalty(i).l1, excess)) / curvature : -value(i);
    const double move = moves_within(i, penalty(i).bounds).nearest(wanted);
    gain -= move * (held_slope(i, product) + curvature * move / 2) + crossing_cost(i, move);
    advance(i, move);
    return move;
  }

  /// It leaves the valleys alone, where it would wake unknowns by noise, to block the Newton steps.
  double sweep_coordinates() {
    double gain = 0;
    const auto visit = [&](Index i, double product) { return in_valley(i) ? 0 : step_coordinate(i, product, gain); };
    model_.sweep(step_, visit, [&](Index i, double product) {
      using enum QuadraticModel::State;
      return !is_held(i) ? free : penalty(i).violation(value(i), gradient_[i] + product) > 0 ? waking : held;
    });
    return gain;
  }

  bool is_free(Index i) const { return !is_held(i) && model_.diagonal(i) > 1e-300; }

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

  /// Takes the move, and fixes the unknowns that it leaves at kinks.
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

  /// Between their kinks, the free unknowns have a smooth model. Its Newton step is taken as far as the whole model
  /// falls, or with those that it would take past a kink stopping there, whichever gains more. Returns the gain.
  double newton_step(int round) {
    descent_.resize(std::ssize(free_));
    stops_.resize(free_.size());
    for (Index a = 0; a < descent_.size(); ++a) {
      const Index i = free_[to_size(a)];
      descent_[a] = -held_slope(i, products_[a]);
      stops_[to_size(a)] = moves_within(i, penalty(i).piece(value(i)));
    }
    direction_ = descent_;
    Eigen::VectorXd image = model_.solve(free_, direction_, stops_, round);

    double length = 0;
    Move best = along_ray(std::move(image), length);
    for (const double tried : {1.0, 0.3, 0.1}) {
      if (!blocked_ || tried <= length) break;
      if (Move stopped = stopping_at_kinks(tried); stopped.gain > best.gain) {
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

  /// The length at which a free unknown's move reaches an end of `moves`, or a huge one if the whole step falls short.
  double arrival(Index a, Bounds moves) const {
    const double end = direction_[a] < 0 ? moves.lower : moves.upper;
    return direction_[a] != 0 && std::abs(end) <= std::abs(direction_[a]) ? end / direction_[a] : 1e300;
  }

  /// A free unknown's move at some length, which stops exactly at the ends of `moves`.
  double move_at(Index a, double length, Bounds moves) const {
    if (arrival(a, moves) > length) return length * direction_[a];
    return direction_[a] < 0 ? moves.lower : moves.upper;
  }

  Bounds allowed_moves(Index a) const { return moves_within(free_[to_size(a)], penalty(free_[to_size(a)]).bounds); }

  /// The minimum along the direction, up to the first bound, of a parabola whose slope jumps wherever an unknown
  /// passes 0.
  Move along_ray(Eigen::VectorXd image, double& length) {
    Move move{direction_, std::move(image)};
    const double curvature = std::max(dot(direction_, move.image), 1e-300);
    std::vector<std::pair<double, Index>> kinks;
    double longest = 1;
    for (Index a = 0; a < direction_.size(); ++a) {
      const double first = arrival(a, stops_[to_size(a)]);
      if (first > 1) continue;
      kinks.emplace_back(first, a);
      longest = std::min(longest, arrival(a, allowed_moves(a)));
    }
    std::sort(kinks.begin(), kinks.end());
    blocked_ = !kinks.empty();
    double fall = dot(descent_, direction_);
    length = std::clamp(fall > 0.999 * curvature ? 1 : fall / curvature, 0.0, longest);
    for (const auto& [place, a] : kinks) {
      if (place > length) break;
      fall -= 2 * penalty(free_[to_size(a)]).l1 * std::abs(direction_[a]);
      length = std::clamp(fall / curvature, place, longest);
    }
    scale(length, move.image.data(), move.image.size());
    move.gain = length * (dot(descent_, direction_) - length * curvature / 2);
    for (Index a = 0; a < direction_.size(); ++a) {
      const Index i = free_[to_size(a)];
      const Bounds stops = stops_[to_size(a)];
      move.moves[a] = move_at(a, length, arrival(a, stops) == length ? stops : allowed_moves(a));
      move.gain -= crossing_cost(i, move.moves[a]);
    }
    return move;
  }

  /// An unknown in a valley goes on past 0, since stopping it alone would climb the valley's wall.
  Move stopping_at_kinks(double length) {
    Move move{direction_, {}};
    for (Index a = 0; a < direction_.size(); ++a) {
      const Index i = free_[to_size(a)];
      move.moves[a] = move_at(a, length, in_valley(i) ? allowed_moves(a) : stops_[to_size(a)]);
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
  std::span<const WeightPenalty> penalties_;
  std::vector<Index> valleys_;
  Eigen::VectorXd step_;
  std::vector<Index> free_;
  Eigen::VectorXd products_;  // the free entries of H d
  // Of the latest Newton step:
  Stops stops_;
  Eigen::VectorXd descent_;
  Eigen::VectorXd direction_;
  bool blocked_ = false;  // it would have taken some unknown past a kink
};

}  // namespace hyperplane::detail

// Preconditioned conjugate gradients (Hestenes and Stiefel, 1952) for
//   min  x' H x / 2 - b' x,   each x within its stops
// Along a valley, an unknown that stops takes others with it, so cutting the solution off afterwards would lose most of
// the gain. Instead, unknowns that have passed their stops are held there while the others go on, and are let go if
// they pull back, as in a primal-dual active set method (Hintermueller, Ito and Kunisch, 2002).
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <hyperplane/math/detail/kernels/vectors.hpp>
#include <hyperplane/solvers/detail/l1/quadratic_model.hpp>

namespace hyperplane::detail {

class StoppedCg {
 public:
  struct System {
    /// H times a vector. Empty if the fit is cancelled.
    FunctionRef<Eigen::VectorXd(const Eigen::VectorXd&)> multiply;
    const Eigen::VectorXd& diagonal;
    /// What the steps add to that diagonal.
    const Eigen::VectorXd& damping;
    /// Is told which unknowns move. Until the next call, `precondition` gets vectors of just those.
    FunctionRef<void(std::span<const Index>)> restrict_to;
    FunctionRef<Eigen::VectorXd(const Eigen::VectorXd&)> precondition;
    /// Is shown each direction, and its damped image.
    FunctionRef<void(const Eigen::VectorXd&, const Eigen::VectorXd&)> observe;
  };

  /// A vector, and H times it.
  struct Solution {
    Eigen::VectorXd x;
    Eigen::VectorXd image;
  };

  /// The arguments must outlive it. Without `stops`, it is the plain method.
  StoppedCg(const System& system, const Eigen::VectorXd& b, const Stops* stops)
      : system_(system),
        b_(b),
        stops_(stops),
        residual_(b),
        held_(to_size(b.size())),
        now_{Eigen::VectorXd::Zero(b.size()), Eigen::VectorXd::Zero(b.size())} {}

  /// It ends when the `share` of the gain is left. The result may still pass some stops.
  Solution solve(double share, Index most_steps) && {
    restart();
    double enough = 0;
    for (Index steps = 0, changes = 0; steps < most_steps;) {
      Eigen::VectorXd direction = preconditioned_residual();
      const double norm = dot(residual_, direction);
      if (steps == 0) enough = share * norm;
      const bool settled = earlier_.size() >= 2 || norm <= enough;
      if (stops_ && settled && changes <= steps && change_holds(std::max(norm, enough))) {
        ++changes;
        continue;
      }
      if (norm <= enough || !step_along(std::move(direction))) break;
      ++steps;
    }
    // With the right unknowns held, the gain is at least half of b' x.
    const bool misled = plain_ && dot(now_.x, now_.image) > 1.3 * dot(b_, now_.x);
    return misled ? std::move(*plain_) : std::move(now_);
  }

 private:
  void restart() {
    earlier_.clear();
    moving_.clear();
    for (Index a = 0; a < b_.size(); ++a) {
      if (held_[to_size(a)] == 0) moving_.push_back(a);
    }
    system_.restrict_to(moving_);
  }

  Eigen::VectorXd preconditioned_residual() const {
    Eigen::VectorXd part(std::ssize(moving_));
    for (Index j = 0; j < part.size(); ++j) part[j] = residual_[moving_[to_size(j)]];
    part = system_.precondition(part);
    Eigen::VectorXd whole = Eigen::VectorXd::Zero(b_.size());
    for (Index j = 0; j < part.size(); ++j) whole[moving_[to_size(j)]] = part[j];
    return whole;
  }

  Eigen::VectorXd damped(const Eigen::VectorXd& move, Eigen::VectorXd image) const {
    for (Index a = 0; a < move.size(); ++a) image[a] += system_.damping[a] * move[a];
    return image;
  }

  /// Each direction is made conjugate to all before it, which rounding would undo where columns are nearly dependent.
  bool step_along(Eigen::VectorXd direction) {
    for (const Solution& before : earlier_) add_scaled(-dot(before.image, direction), before.x, direction);
    const Eigen::VectorXd undamped = system_.multiply(direction);
    if (undamped.size() == 0) return false;
    Eigen::VectorXd image = damped(direction, undamped);
    const double curvature = dot(direction, image);
    if (!(curvature > 0)) return false;
    const double length = dot(direction, residual_) / curvature;
    add_scaled(length, direction, now_.x);
    add_scaled(length, undamped, now_.image);
    add_scaled(-length, image, residual_);
    system_.observe(direction, image);
    scale(1 / curvature, image.data(), image.size());
    earlier_.push_back({std::move(direction), std::move(image)});
    return true;
  }

  /// Does so only if more is at stake than is `left` to gain without.
  bool change_holds(double left) {
    const auto stop = [&](Index a, double x) { return (*stops_)[to_size(a)].nearest(x); };
    const auto pulls_back = [&](Index a) { return held_[to_size(a)] * residual_[a] < 0; };
    Eigen::VectorXd back(b_.size());
    double passed = 0;
    double pull = 0;
    for (Index a = 0; a < back.size(); ++a) {
      back[a] = stop(a, now_.x[a]) - now_.x[a];
      passed += back[a] * back[a] * system_.diagonal[a];
      if (pulls_back(a)) pull += residual_[a] * residual_[a] / system_.diagonal[a];
    }
    if (!(passed + pull > left)) return false;
    const Eigen::VectorXd image = system_.multiply(back);
    if (image.size() == 0) return false;
    if (!plain_) plain_ = now_;
    for (Index a = 0; a < back.size(); ++a) {
      if (pulls_back(a)) held_[to_size(a)] = 0;
      if (back[a] != 0) held_[to_size(a)] = back[a] < 0 ? 1 : -1;
      now_.x[a] = stop(a, now_.x[a]);
    }
    add_scaled(1, image, now_.image);
    add_scaled(-1, damped(back, image), residual_);
    restart();
    return true;
  }

  const System& system_;
  const Eigen::VectorXd& b_;
  const Stops* stops_;
  Eigen::VectorXd residual_;
  std::vector<int> held_;  // -1 at the lower stop, and 1 at the upper
  Solution now_;
  std::optional<Solution> plain_;  // before any was held
  std::vector<Index> moving_;
  std::vector<Solution> earlier_;  // directions, and their damped images over their curvature
};

}  // namespace hyperplane::detail

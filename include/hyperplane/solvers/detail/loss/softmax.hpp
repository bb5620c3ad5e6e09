// The softmax loss of a score for each class, and a target y:
//   loss = logsumexp(z) - z[y],   residual = p - onehot(y),   Hessian = diag(p) - p p',   p = softmax(z)
// The Hessian is also the sum over pairs of classes of p[k] * p[l] * (e[k] - e[l]) (e[k] - e[l])'. Nothing cancels in
// that form, and smaller numbers in place of p give a smaller Hessian.
#pragma once

#include <algorithm>

#include <hyperplane/solvers/detail/loss/log_loss.hpp>

namespace hyperplane::detail {

struct SoftmaxLoss : LogLoss {
  static constexpr bool couples_planes = true;
  static constexpr double greatest_curvature = 0.5;

  /// That of class `label`. The row's own class has at least `floor`.
  template <class P>
  HYPERPLANE_INLINE static P probability(const P& residual, const P& label, const P& target, const P& floor = P{}) {
    return if_equal(label, target, at_least(residual + P::all(1), floor), residual);
  }

  template <class P>
  HYPERPLANE_INLINE static P to_residuals(const AcrossLanes<P>& scores, const P& target) {
    const Peak<P> peak(scores);
    const P one = P::all(1);
    P own_score{};
    P own_odds{};
    P other_odds{};
    for_each_class(scores, [&](Index k, const P& label) HYPERPLANE_KERNEL {
      const P score = scores.input(k) - peak.value();
      const P odds = exp_nonpositive(score);
      scores.store(k, odds);
      own_score = if_equal(label, target, score, own_score);
      own_odds = if_equal(label, target, odds, own_odds);
      other_odds = other_odds + if_equal(label, target, P{}, odds);
    });
    const P share = one / (own_odds + other_odds);
    for_each_class(scores, [&](Index k, const P& label) HYPERPLANE_KERNEL {
      scores.store(k, if_equal(label, target, -other_odds, scores.output(k)) * share);
    });
    return log1p_nonnegative(if_equal(own_score, P{}, other_odds, other_odds + own_odds - one)) - own_score;
  }

  template <class P>
  HYPERPLANE_INLINE static double row_to_residuals(double* scores, Index width, Index target) {
    apply_softmax(AlongRow<P>{scores, scores, width / P::lanes});
    return -(scores[target] -= 1) / 4;
  }

  template <class P>
  HYPERPLANE_INLINE static P tilt(const AcrossLanes<P>& residuals, const AcrossLanes<P>& moves, const P& target) {
    const auto p = [&](Index k, const P& label)
                       HYPERPLANE_KERNEL { return probability(residuals.input(k), label, target); };
    P own_move{};
    for_each_class(moves, [&](Index k, const P& label)
                              HYPERPLANE_KERNEL { own_move = if_equal(label, target, moves.input(k), own_move); });
    P mass{};
    P mean{};
    for_each_class(moves, [&](Index k, const P& label) HYPERPLANE_KERNEL {
      mass = mass + p(k, label);
      mean = multiply_add(p(k, label), moves.input(k) - own_move, mean);
    });
    P divergence{};
    P blocked{};
    P rivals{};
    for_each_class(moves, [&](Index k, const P& label) HYPERPLANE_KERNEL {
      const P rise = mass * (moves.input(k) - own_move) - mean;
      moves.store(k, p(k, label) * rise);
      divergence = multiply_add(moves.output(k), rise, divergence);
      const P frozen = if_less(rise, P::all(-greatest_tilt), p(k, label), P{});
      residuals.store(k, residuals.input(k) - frozen);
      blocked = blocked + frozen;
      rivals = rivals + if_equal(label, target, P{}, residuals.output(k));
    });
    // The curvature of a row's own class must fade with its rivals'. Its probability hardly changes by that.
    for_each_class(moves, [&](Index k, const P& label) HYPERPLANE_KERNEL {
      const P residual = residuals.input(k);
      residuals.store(k, if_equal(label, target, if_less(residual, P::all(-1e-4), residual, -rivals), residual));
    });
    return if_less(P{}, blocked, P::all(infeasible), divergence);
  }

  template <class P>
  HYPERPLANE_INLINE static P dual_value(const AcrossLanes<P>& residuals, const P& target) {
    P entropy{};
    for_each_class(residuals, [&](Index k, const P& label) HYPERPLANE_KERNEL {
      const P residual = residuals.input(k);
      const P rest = if_equal(label, target, -residual, P::all(1) - residual);
      entropy = entropy + surprise(probability(residual, label, target), rest);
    });
    return entropy;
  }

  /// The logistic step for each class, less a common term that keeps the distribution's sum at 1.
  template <class P>
  HYPERPLANE_INLINE static RowGap dual_step(const DualStep& step) {
    const auto [planes, width, target, weight, stiffness, intercept_stiffness, p, residuals, change] = step;
    std::fill(p + planes, p + width, -1e300);
    apply_softmax(AlongRow<P>{p, p, width / P::lanes});
    const double miss = 1 - p[target];
    const auto one_hot = [own = P::all(to_double(step.target))](Index k) HYPERPLANE_KERNEL {
      return if_equal(P::load(lane_numbers) + P::all(to_double(k)), own, P::all(1), P{});
    };
    P moves{};
    P gives{};
    P gap{};
    for (Index k = 0; k < width; k += P::lanes) {
      const P dual = P::load(residuals + k) + one_hot(k);
      const P difference = P::load(p + k) - dual;
      const P bend = at_least(at_least(P::load(p + k), dual), P::all(1e-100));
      const P resistance = P::all(counted_curvature * weight) * (P::all(stiffness) + P::load(intercept_stiffness + k));
      const P damping = P::all(1) / multiply_add(resistance, bend, P::all(1));
      gap = gap + difference * difference / bend;
      multiply_add(difference, damping, dual).store(change + k);
      (bend * damping).store(p + k);
      moves = moves + difference * damping;
      gives = gives + bend * damping;
    }
    const P common = P::all(-moves.sum() / gives.sum());
    P total{};
    for (Index k = 0; k < width; k += P::lanes) {
      const P moved = at_least(multiply_add(common, P::load(p + k), P::load(change + k)), P{});
      moved.store(p + k);
      total = total + moved;
    }
    const P share = P::all(1 / total.sum());
    for (Index k = 0; k < width; k += P::lanes) {
      const P residual = P::load(p + k) * share - one_hot(k);
      (residual - P::load(residuals + k)).store(change + k);
      residual.store(residuals + k);
    }
    return {static_cast<float>(gap.sum() / 2), static_cast<float>(rough_loss(miss)),
            static_cast<float>(miss * (1 - miss))};
  }

 private:
  static constexpr double lane_numbers[] = {0, 1, 2, 3, 4, 5, 6, 7};

  /// Calls `visit(k, label)`, where each lane of `label` holds k.
  template <class P, class Visit>
  HYPERPLANE_INLINE static void for_each_class(const AcrossLanes<P>& scores, const Visit& visit) {
    P label{};
    for (Index k = 0; k < scores.packs; ++k, label = label + P::all(1)) visit(k, label);
  }
};

}  // namespace hyperplane::detail

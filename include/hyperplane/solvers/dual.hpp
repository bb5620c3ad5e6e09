// Dual coordinate ascent, for sparse rows of small norm such as TF-IDF. Each row has a distribution over the classes,
// the weights are what these imply, and a step moves one row's distribution toward the model's probabilities.
// An epoch costs about a pass, a handful of them reach the optimum, and the duality gap proves it.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <vector>

#include <hyperplane/core/random.hpp>
#include <hyperplane/solvers/objective.hpp>
#include <hyperplane/solvers/settings.hpp>

namespace hyperplane::detail {

class DualAscent {
 public:
  /// A row's stiffness, weight * |x|^2 / l2, is how far its own step moves its score; the epochs needed grow with it.
  /// Returns the mean, as a few hundred rows show it.
  static double stiffness(const Problem& problem) {
    const Index count = std::min<Index>(problem.rows(), 512);
    std::vector<Index> picks(to_size(count));
    for (Index i = 0; i < count; ++i) picks[to_size(i)] = i * problem.rows() / count;
    TileBuffer buffer;
    const Tile tile = problem.design.tile({0, count, picks.data()}, buffer);
    double sum = 0;
    for (Index i = 0; i < count; ++i) {
      tile.for_each_in_row(i,
                           [&](Index, double value) { sum += problem.row_weight(picks[to_size(i)]) * value * value; });
    }
    return sum / to_double(count) / problem.l2;
  }

  /// The weights start at 0, and the intercepts as given.
  DualAscent(const Problem& problem, double stiffness, const Eigen::VectorXd& class_weights, Parameters& parameters,
             Monitor& monitor)
      : problem_(problem),
        parameters_(parameters),
        monitor_(monitor),
        width_(problem.planes == 1 ? 1 : round_up(problem.planes, 8)),
        order_(to_size(problem.rows())),
        scores_(width_),
        slack_(Eigen::VectorXd::Zero(width_)),
        imbalance_(Eigen::VectorXd::Zero(width_)),
        change_(Eigen::VectorXd::Zero(width_)) {
    std::iota(order_.begin(), order_.end(), Index{0});
    parameters.head(problem.weight_count()).setZero();
    double* duals = duals_.reserve(problem.rows() * width_);
    std::fill_n(duals, problem.rows() * width_, 0.0);
    for (Index row = 0; row < problem.rows() && problem.planes > 1; ++row)
      duals[row * width_ + problem.target(row)] = 1;
    const double total = class_weights.sum();
    for (Index k = 0; k < problem.planes && problem.intercept; ++k) {
      const double rarer = std::min(class_weights[k], total - class_weights[k]);
      // More slack stiffens every row's step, and less holds the intercept back, most of all a rare class's.
      slack_[k] = std::max(0.3 * stiffness * to_double(problem.rows()) / total, 10 / rarer);
    }
  }

  /// Gives no reason to stop if it gives up because a primal method would now be faster.
  std::optional<Stop> run(const Exact& settings) {
    Objective objective(problem_, monitor_);
    double previous_gap = 0;
    for (int epoch = 0;; ++epoch) {
      const auto [gap, loss] = run_epoch();
      if (!is_finite(gap)) return std::nullopt;
      value_ = loss + objective.penalty(parameters_);
      const double rate = epoch == 0 ? 1 : std::min(gap / previous_gap, 1.0);
      const double allowance = settings.tolerance * value_;
      // The epoch's gap is a mean over its course, so what is left is less by about the rate.
      const bool check = gap * rate <= allowance || monitor_.passes() + 1 >= settings.max_passes;
      if (check) value_ = objective.value(parameters_);
      const bool wanted = check ? monitor_.record(value_) : monitor_.announce(value_);
      if (check && value_ - lower_bound(objective) <= settings.tolerance * value_) return Stop::converged;
      if (!wanted) value_ = objective.value(parameters_);
      if (!wanted) return Stop::cancelled;
      if (check && monitor_.passes() >= settings.max_passes) return Stop::pass_limit;
      previous_gap = gap;
      gaps_.push_back(gap);
      if (too_slow(allowance)) return std::nullopt;
      // The intercept is a constant feature whose penalty is centred on the last epoch's value, so that it fades.
      for (Index k = 0; k < problem_.planes; ++k) problem_.intercepts(parameters_)[k] -= slack_[k] * imbalance_[k];
    }
  }

  double value() const { return value_; }

 private:
  /// Sums over an epoch, each row's share taken when it was visited.
  struct Estimates {
    double gap = 0;
    double loss = 0;
  };

  /// Whether the recent rate promises more epochs than a primal method needs passes.
  bool too_slow(double allowance) const {
    constexpr std::size_t span = 4;
    if (gaps_.size() <= span + 1) return false;
    const double digits_gained = std::log(gaps_[gaps_.size() - 1 - span] / (gaps_.back() + 1e-300)) / span;
    const double digits_wanted = std::max(std::log(gaps_.back() / allowance + 1e-300), 1.0);
    return digits_gained * 80 < digits_wanted || gaps_.back() < 1e-3 * allowance;
  }

  Estimates run_epoch() {
    random_.shuffle(order_);
    Estimates estimates;
    constexpr Index step = 512;
    for (Index first = 0; first < problem_.rows(); first += step) {
      const Index* rows = order_.data() + first;
      const SparseTile tile = problem_.design.tile({0, std::min(step, problem_.rows() - first), rows}, buffer_).sparse;
      dispatch([&]<class Target>(Target) HYPERPLANE_KERNEL {
        with_plane_pack<double, Target>(problem_.planes, [&]<class P>(const P&, Index planes) HYPERPLANE_KERNEL {
          visit_rows<P>(tile, rows, planes, estimates);
        });
      });
    }
    monitor_.count_pass();
    return estimates;
  }

  template <class P>
  HYPERPLANE_INLINE void visit_rows(SparseTile tile, const Index* rows, Index planes, Estimates& estimates) {
    const Strided<double> weights = row_major(parameters_.data(), problem_.cols(), planes);
    double* intercepts = problem_.intercepts(parameters_);
    double* scores = scores_.data();
    double* change = change_.data();
    const double per_l2 = 1 / problem_.l2;
    for (Index i = 0; i < tile.rows; ++i) {
      if (i + 6 < tile.rows) prefetch_row(tile.row(i + 6), rows[i + 6]);
      if (i + 1 < tile.rows) prefetch_features(tile.row(i + 1), weights.read_only());
      const auto row = tile.row(i);
      row_times<P>(row, weights.read_only(), [&]<class Q>(Index k, const Q& products) HYPERPLANE_KERNEL {
        (products + Q::load(intercepts + k)).store(scores + k);
      });
      double length = 0;
      for (Index entry = 0; entry < row.size; ++entry) length += row.values[entry] * row.values[entry];
      const double weight = problem_.row_weight(rows[i]);
      if (planes == 1) {
        logistic_step(rows[i], weight, length * per_l2, estimates);
      } else {
        softmax_step<P>(rows[i], weight, length * per_l2, estimates);
      }
      for_each_pack<P>(planes, [&]<class Q>(const Q&, Index k) HYPERPLANE_KERNEL {
        const Q moved = Q::load(change + k) * Q::all(weight);
        (Q::load(imbalance_.data() + k) + moved).store(imbalance_.data() + k);
        (Q::load(intercepts + k) - moved * Q::load(slack_.data() + k)).store(intercepts + k);
        (moved * Q::all(-per_l2)).store(change + k);
      });
      add_row_times<P>(row, change, weights);
    }
  }

  HYPERPLANE_INLINE void prefetch_row(SparseRow<double, int> entries, Index row) const {
    for (Index entry = 0; entry < entries.size + 7; entry += 8) prefetch(entries.values, entry);
    for (Index entry = 0; entry < entries.size + 15; entry += 16) prefetch(entries.columns, entry);
    for (Index k = 0; k < width_; k += 8) prefetch(duals_.data(), row * width_ + k);
    prefetch(problem_.targets.data(), row);
  }

  /// The row's dual variable is the probability of the wrong class. The step is Newton's with the greatest curvature
  /// on its way, so it cannot overshoot.
  HYPERPLANE_INLINE void logistic_step(Index row, double weight, double reach, Estimates& estimates) {
    using One = Pack<double, 1>;
    const double sign = 1 - 2 * double{problem_.targets[to_size(row)]};
    const double wrong = Logistic(One{sign * scores_[0]}).sigmoid().native;
    double& dual = duals_.data()[row];
    const double nearest_half = std::clamp(0.5, std::min(wrong, dual), std::max(wrong, dual));
    const double curvature = nearest_half * (1 - nearest_half);
    const double move = (wrong - dual) / (1 + weight * (reach + slack_[0]) * curvature);
    estimates.gap += weight * (wrong - dual) * (wrong - dual) / (2 * curvature + 1e-300);
    estimates.loss += weight * wrong * (1 + wrong);
    dual += move;
    change_[0] = sign * move;
  }

  /// The same step for each class, less a common term that keeps the distribution's sum at 1.
  template <class P>
  HYPERPLANE_INLINE void softmax_step(Index row, double weight, double reach, Estimates& estimates) {
    double* p = scores_.data();
    double* duals = duals_.data() + row * width_;
    double* change = change_.data();
    std::fill(p + problem_.planes, p + width_, -1e300);
    apply_softmax(AlongRow<P>{p, p, width_ / P::lanes});
    const double miss = 1 - p[problem_.target(row)];
    P moves{};
    P gives{};
    P gap{};
    for (Index k = 0; k < width_; k += P::lanes) {
      const P difference = P::load(p + k) - P::load(duals + k);
      const P curvature = at_least(at_least(P::load(p + k), P::load(duals + k)), P::all(1e-100));
      const P damping =
          P::all(1) / multiply_add(P::all(weight) * (P::all(reach) + P::load(slack_.data() + k)), curvature, P::all(1));
      gap = gap + difference * difference / curvature;
      (difference * damping).store(change + k);
      (curvature * damping).store(p + k);
      moves = moves + difference * damping;
      gives = gives + curvature * damping;
    }
    const P common = P::all(-moves.sum() / gives.sum());
    P total{};
    for (Index k = 0; k < width_; k += P::lanes) {
      const P moved = at_least(multiply_add(common, P::load(p + k), P::load(duals + k) + P::load(change + k)), P{});
      moved.store(p + k);
      total = total + moved;
    }
    const P share = P::all(1 / total.sum());
    for (Index k = 0; k < width_; k += P::lanes) {
      const P moved = P::load(p + k) * share;
      (moved - P::load(duals + k)).store(change + k);
      moved.store(duals + k);
    }
    estimates.gap += weight * gap.sum() / 2;
    estimates.loss += weight * miss * (1 + miss);
  }

  /// The dual objective. It is a lower bound if the residuals sum to 0; for what they lack, the intercepts are taken
  /// to be ten of their next moves from their optimum.
  double lower_bound(const Objective& objective) const {
    double unused = 0;
    const double entropy =
        problem_.pass().run(&unused, 0, [&](Range rows, double*, Workspace&) { return entropy_of(rows); });
    double bound = entropy - objective.penalty(parameters_);
    for (Index k = 0; k < problem_.planes; ++k) {
      bound += imbalance_[k] * (problem_.intercepts(parameters_)[k] - 10 * slack_[k] * imbalance_[k]);
    }
    return bound;
  }

  double entropy_of(Range rows) const {
    return dispatch([&]<class Target>(Target) HYPERPLANE_KERNEL {
      using P = PackOf<double, Target>;
      const P one = P::all(1);
      const auto surprise = [&](const P& p, const P& rest) HYPERPLANE_KERNEL {  // -p log p
        return p * log1p_nonnegative(at_least(rest, P{}) / at_least(p, P::all(1e-200)));
      };
      P sum{};
      for (Index row = rows.begin; row < rows.end; row += width_ == 1 ? P::lanes : 1) {
        if (width_ == 1) {
          const P p = P::load_first(duals_.data() + row, rows.end - row, 0);
          const P weight =
              problem_.row_weights.empty() ? one : P::load_first(problem_.row_weights.data() + row, rows.end - row, 0);
          sum = multiply_add(weight, surprise(p, one - p) + surprise(one - p, p), sum);
          continue;
        }
        for (Index k = 0; k < width_; k += P::lanes) {
          const P p = P::load(duals_.data() + row * width_ + k);
          sum = multiply_add(P::all(problem_.row_weight(row)), surprise(p, one - p), sum);
        }
      }
      return sum.sum();
    });
  }

  const Problem& problem_;
  Parameters& parameters_;
  Monitor& monitor_;
  Index width_;  // of a row's dual variables, padded to whole packs
  Buffer<double> duals_;
  std::vector<Index> order_;
  Eigen::VectorXd scores_;
  Eigen::VectorXd slack_;      // how far an intercept moves for each unit of residual
  Eigen::VectorXd imbalance_;  // the weighted sum of each class's residuals, 0 at the optimum
  Eigen::VectorXd change_;
  TileBuffer buffer_;
  Random random_;
  std::vector<double> gaps_;
  double value_ = 0;
};

}  // namespace hyperplane::detail

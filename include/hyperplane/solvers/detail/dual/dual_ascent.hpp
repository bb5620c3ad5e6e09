// Dual coordinate ascent (Shalev-Shwartz and Zhang, 2013), for sparse rows. Each row has a distribution q over the
// classes, and the weights are those that these imply:
//   maximise  sum of weight * entropy(q)  -  l2/2 * |W|^2,   W = -X' diag(weight) (q - y) / l2
// A step moves one row's distribution toward the model's probabilities. The intercepts are the multipliers of the
// constraint on the classes' totals, found by the method of multipliers.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <vector>

#include <hyperplane/math/detail/kernels/sparse_products.hpp>
#include <hyperplane/solvers/detail/certificate/certificate.hpp>
#include <hyperplane/solvers/detail/dual/dual_bound.hpp>
#include <hyperplane/solvers/detail/dual/proximal_centres.hpp>
#include <hyperplane/solvers/detail/dual/schedule.hpp>
#include <hyperplane/solvers/detail/plan.hpp>

namespace hyperplane::detail {

class DualAscent {
 public:
  /// The weights start at 0, and the intercepts as given.
  DualAscent(const Problem& problem, const Eigen::VectorXd& class_weights, Parameters& parameters, Monitor& monitor)
      : problem_(problem),
        parameters_(parameters),
        monitor_(monitor),
        width_(problem.planes == 1 ? 1 : round_up(problem.planes, 8)),
        stiffness_(RowStiffness(problem).mean),
        class_weights_(class_weights),
        schedule_(problem),
        centres_(problem),
        scores_(width_),
        slack_(Eigen::VectorXd::Zero(width_)),
        imbalance_(Eigen::VectorXd::Zero(width_)),
        change_(Eigen::VectorXd::Zero(width_)) {
    parameters.head(problem.weight_count()).setZero();
    std::fill_n(duals_.reserve(problem.rows() * width_), problem.rows() * width_, 0.0);
    loosen_intercepts(class_weights.sum());
  }

  /// Gives no reason to stop if it gives up because a primal method would now be faster.
  std::optional<Stop> run(const Goal& goal) {
    Objective objective(problem_, monitor_);
    double previous_gap = 0;
    for (int epoch = 0;; ++epoch) {
      if (stiff()) move_centres(epoch);
      run_epoch(stiff() && epoch > 0 ? schedule_.focused_epoch() : schedule_.even_epoch());
      const auto [gap, loss] = schedule_.totals();
      if (!is_finite(gap)) return std::nullopt;
      value_ = loss + objective.penalty(parameters_);
      const double rate = epoch == 0 ? 1 : std::min(gap / previous_gap, 1.0);
      const double allowance = goal.tolerance * value_;
      // The epoch's gap is a mean over its course, so what is left is less by about the rate.
      const bool check = gap * rate <= allowance || monitor_.passes() + 1 >= goal.max_passes;
      const bool proved = check && proves(objective, goal.tolerance);
      const bool wanted = check ? monitor_.record(value_) : monitor_.announce(value_);
      if (proved) return Stop::converged;
      if (!wanted) value_ = objective.value(parameters_);
      if (!wanted) return Stop::cancelled;
      if (check && monitor_.passes() >= goal.max_passes) return Stop::pass_limit;
      previous_gap = gap;
      gaps_.push_back(gap);
      if (too_slow(allowance)) return std::nullopt;
      loosen_intercepts(loss);
      // The intercept is a constant feature whose penalty is centred on the last epoch's value, so that it fades.
      for (Index k = 0; k < problem_.planes; ++k) problem_.intercepts(parameters_)[k] -= slack_[k] * imbalance_[k];
    }
  }

  double value() const { return value_; }

 private:
  /// If not, neither proximal centres nor a focus would repay their cost.
  bool stiff() const { return stiffness_ > cost::mild_stiffness; }

  /// Whether the rate over the later half of the epochs promises more of them than a primal method needs passes.
  bool too_slow(double allowance) const {
    const double primal_passes = Planner::dual_patience(stiffness_);
    if (to_double(std::ssize(gaps_)) < primal_passes / 8) return false;
    if (to_double(std::ssize(gaps_)) > primal_passes) return true;
    const std::size_t span = gaps_.size() / 2;
    const double digits_gained = std::log(gaps_[gaps_.size() - 1 - span] / (gaps_.back() + 1e-300));
    const double digits_wanted = std::max(std::log(gaps_.back() / allowance + 1e-300), 1.0);
    return digits_gained * 2 * primal_passes < digits_wanted * static_cast<double>(span) ||
           gaps_.back() < 1e-3 * allowance;
  }

  double stiffness_per_weight() const { return stiffness_ * to_double(problem_.rows()) / class_weights_.sum(); }

  /// An intercept moves by -slack * (its class's imbalance), which adds slack * weight to every row's stiffness. A
  /// small slack leaves the rows' steps long, but an epoch then cuts the intercept's error only by the factor
  /// 1 + slack * curvature, which is least for a rare class.
  void loosen_intercepts(double loss) {
    const double total = class_weights_.sum();
    const double bearable = 0.3 * stiffness_per_weight();
    for (Index k = 0; k < problem_.planes && problem_.intercept; ++k) {
      const double rarer = std::min(class_weights_[k], total - class_weights_[k]);
      const double curvature = rarer * loss / total + 1e-300;
      const double ample = std::max(20 / curvature, 0.5);  // less than a half is not felt
      slack_[k] = std::max(stiff() ? std::min(ample, bearable) : bearable, 10 / rarer);
    }
  }

  /// The curvature changes ever more slowly.
  void move_centres(int epoch) {
    if ((epoch & (epoch - 1)) != 0) return centres_.follow(parameters_);
    centres_.renew(schedule_, parameters_);
    monitor_.count_pass();
  }

  void run_epoch(const std::vector<Index>& order) {
    constexpr Index step = 512;
    for (Index first = 0; first < std::ssize(order); first += step) {
      const Index* rows = order.data() + first;
      const SparseTile tile =
          problem_.design.tile({0, std::min(step, std::ssize(order) - first), rows}, buffer_).sparse;
      dispatch_loss(problem_.loss(), [&]<class Loss, class Target>(Loss, Target)
                                         HYPERPLANE_KERNEL { visit_rows<Loss, RowPack<Loss, Target>>(tile, rows); });
    }
    monitor_.count_pass();
  }

  template <class Loss, class P>
  HYPERPLANE_INLINE void visit_rows(SparseTile tile, const Index* rows) {
    const Index planes = Loss::couples_planes ? problem_.planes : 1;
    const Strided<double> weights = row_major(parameters_.data(), problem_.cols(), planes);
    double* intercepts = problem_.intercepts(parameters_);
    double* scores = scores_.data();
    double* change = change_.data();
    const double per_l2 = 1 / problem_.penalty.curvature();
    const bool fetches_weights = problem_.weight_count() > 1 << 17;  // fewer stay in the second cache
    for (Index i = 0; i < tile.rows; ++i) {
      if (i + 8 < tile.rows) prefetch_row(tile.row(i + 8), rows[i + 8]);
      if (fetches_weights && i + 2 < tile.rows) prefetch_features(tile.row(i + 2), weights.read_only());
      const auto row = tile.row(i);
      row_times<P>(row, weights.read_only(), [&]<class Q>(Index k, const Q& products) HYPERPLANE_KERNEL {
        (products + Q::load(intercepts + k)).store(scores + k);
      });
      const auto eased = damped(row);
      double length = 0;
      for (Index entry = 0; entry < row.size; ++entry) length += row.values[entry] * eased.values[entry];
      const DualStep step{planes,
                          width_,
                          problem_.target(rows[i]),
                          problem_.row_weight(rows[i]),
                          length * per_l2,
                          slack_.data(),
                          scores,
                          duals_.data() + rows[i] * width_,
                          change};
      schedule_.note(rows[i], Loss::template dual_step<P>(step));
      for_each_pack<P>(planes, [&]<class Q>(const Q&, Index k) HYPERPLANE_KERNEL {
        const Q moved = Q::load(change + k) * Q::all(step.weight);
        (Q::load(imbalance_.data() + k) + moved).store(imbalance_.data() + k);
        (Q::load(intercepts + k) - moved * Q::load(slack_.data() + k)).store(intercepts + k);
        (moved * Q::all(-per_l2)).store(change + k);
      });
      add_row_times<P>(eased, change, weights);
    }
  }

  /// The row as it moves the weights.
  HYPERPLANE_INLINE SparseRow<double, int> damped(SparseRow<double, int> row) {
    const float* freedoms = centres_.freedoms();
    if (!freedoms) return row;
    double* values = eased_.reserve(row.size);
    for (Index entry = 0; entry < row.size; ++entry) values[entry] = row.values[entry] * freedoms[row.columns[entry]];
    return {row.columns, values, row.size};
  }

  HYPERPLANE_INLINE void prefetch_row(SparseRow<double, int> entries, Index row) const {
    for (Index entry = 0; entry < entries.size + 7; entry += 8) prefetch(entries.values, entry);
    for (Index entry = 0; entry < entries.size + 15; entry += 16) prefetch(entries.columns, entry);
    for (Index k = 0; k < width_; k += 8) prefetch(duals_.data(), row * width_ + k);
    prefetch(problem_.targets.data(), row);
    schedule_.fetch(row);
  }

  /// Sets the value, and tells whether it is proved to be within the tolerance.
  bool proves(Objective& objective, double tolerance) {
    const auto [primal, dual] =
        dual_bound(problem_, objective, parameters_, {duals_.data(), problem_.rows(), problem_.planes, width_, 1});
    value_ = primal;
    const double gap = relative_gap(primal, primal - dual);
    if (is_finite(dual) && gap <= tolerance) monitor_.note_gap(gap);
    return is_finite(dual) && gap <= tolerance;
  }

  const Problem& problem_;
  Parameters& parameters_;
  Monitor& monitor_;
  Index width_;  // of a row's dual variables, padded to whole packs
  Buffer<double> duals_;
  double stiffness_;
  const Eigen::VectorXd& class_weights_;
  DualSchedule schedule_;
  ProximalCentres centres_;
  Buffer<double> eased_;
  Eigen::VectorXd scores_;
  Eigen::VectorXd slack_;      // how far an intercept moves for each unit of residual
  Eigen::VectorXd imbalance_;  // the weighted sum of each class's residuals, 0 at the optimum
  Eigen::VectorXd change_;
  TileBuffer buffer_;
  std::vector<double> gaps_;
  double value_ = 0;
};

}  // namespace hyperplane::detail

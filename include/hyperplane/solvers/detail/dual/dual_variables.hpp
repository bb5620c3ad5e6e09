// The dual variables of a fit, and the step that moves one row's.
#pragma once

#include <algorithm>

#include <hyperplane/solvers/detail/dual/lane_steps.hpp>
#include <hyperplane/solvers/detail/dual/schedule.hpp>
#include <hyperplane/solvers/detail/problem.hpp>

namespace hyperplane::detail {

class DualVariables {
 public:
  /// `intercepts` move with the steps.
  DualVariables(const Problem& problem, DualState& state, double* intercepts)
      : problem_(problem),
        width_(problem.planes == 1 ? 1 : round_up(problem.planes, 8)),
        residuals_(state.residuals.reserve(problem.rows() * width_)),
        intercepts_(intercepts),
        schedule_(problem),
        scores_(Eigen::VectorXd::Zero(width_)),
        own_(scores_),
        change_(scores_),
        slack_(scores_),
        imbalance_(scores_),
        live_(scores_) {
    std::fill_n(live_.data(), problem.planes, 1.0);
  }

  Index width() const { return width_; }
  Strided<float> residuals() const { return {residuals_, problem_.rows(), problem_.planes, width_, 1}; }
  DualSchedule& schedule() { return schedule_; }

  /// How far an intercept moves for each unit of residual.
  Eigen::VectorXd& slack() { return slack_; }
  /// The weighted sum of each class's residuals, 0 at the optimum.
  const Eigen::VectorXd& imbalance() const { return imbalance_; }

  /// Sets those that imply no weights.
  void clear() {
    std::fill_n(residuals_, problem_.rows() * width_, 0.0F);
    add_softening(1);
  }

  /// Under a weaker penalty, residuals that are smaller by the same factor imply the same weights.
  void shrink(double factor) {
    scale(static_cast<float>(factor), residuals_, problem_.rows() * width_);
    add_softening(1 - factor);
    std::copy_n(column_totals(problem_, residuals().read_only()).data(), problem_.planes, imbalance_.data());
  }

  /// Where a row's products with the weights go before its step.
  double* scores() { return scores_.data(); }

  HYPERPLANE_INLINE void fetch(Index row) const {
    for (Index k = 0; k < width_; k += 16) prefetch(residuals_, row * width_ + k);
    prefetch(problem_.targets.data(), row);
    schedule_.fetch(row);
  }

  /// Returns the factors with which the row must join the weights. `square` is its product with itself.
  template <class Scores>
  HYPERPLANE_INLINE const double* step(Index row, double square) {
    using P = typename Scores::P;
    const Index planes = Scores::count(problem_.planes);
    const Index width = Scores::count(width_);
    const double per_l2 = 1 / problem_.penalty.curvature();
    const double weight = problem_.row_weight(row);
    float* stored = residuals_ + row * width;
    double* scores = scores_.data();
    double* own = own_.data();
    double* change = change_.data();
    for_each_pack<P>(planes, [&]<class Q>(const Q&, Index k) HYPERPLANE_KERNEL {
      (Q::load(scores + k) + Q::load(intercepts_ + k)).store(scores + k);
    });
    for (Index k = 0; k < width; k += P::lanes) {
      Pack<float, P::lanes>::load(stored + k).template cast<double>().store(own + k);
    }
    const DualStep operands{planes, width, problem_.target(row), weight, square * per_l2, slack_.data(), scores,
                            own,    change};
    schedule_.note(row, with_loss<Scores::may_couple>(loss_, [&]<class Loss>(Loss loss) HYPERPLANE_KERNEL {
                     if constexpr (Loss::couples_planes) {
                       return Loss::template dual_step<P>(operands);
                     } else {
                       return step_lanes<P>(loss, operands, live_.data());
                     }
                   }));
    for (Index k = 0; k < width; k += P::lanes) {
      const P moved = P::load(change + k) * P::all(weight);
      P::load(own + k).template cast<float>().store(stored + k);
      (P::load(imbalance_.data() + k) + moved).store(imbalance_.data() + k);
      (moved * P::load(slack_.data() + k)).store(scores + k);
      (moved * P::all(-per_l2)).store(change + k);
    }
    for_each_pack<P>(planes, [&]<class Q>(const Q&, Index k) HYPERPLANE_KERNEL {
      (Q::load(intercepts_ + k) - Q::load(scores + k)).store(intercepts_ + k);
    });
    return change;
  }

  /// The weighted sum over the rows.
  static Eigen::VectorXd column_totals(const Problem& problem, Strided<const float> residuals) {
    Eigen::VectorXd totals(problem.planes);
    Pass(problem.intercept ? problem.rows() : 0, 0.3 * to_double(problem.planes), problem.threads)
        .run(totals.data(), problem.planes, [&](Range rows, double* sums, Workspace& workspace) {
          double* own = workspace.scores.reserve(problem.planes);
          for (Index row = rows.begin; row < rows.end; ++row) {
            copy(residuals.middle_rows(row, 1), row_major(own, 1, problem.planes));
            balance(problem, row, row_major(own, problem.planes, 1));
            if (problem.soft) add_scaled(-1, problem.softening(row, 1).data, own, problem.planes);
            add_scaled(problem.row_weight(row), own, sums, problem.planes);
          }
          return 0.0;
        });
    return totals;
  }

  /// Makes each row's residuals sum to exactly 0, which `float` does not keep. `tile` has a column for each row.
  static void balance(const Problem& problem, Index first, Strided<double> tile) {
    for (Index i = 0; i < tile.cols && problem.coupled(); ++i) {
      tile(problem.target(first + i), i) = 0;
      double sums[4] = {};
      for (Index k = 0; k < tile.rows; ++k) sums[k % 4] += tile(k, i);
      tile(problem.target(first + i), i) = -((sums[0] + sums[1]) + (sums[2] + sums[3]));
    }
  }

 private:
  void add_softening(double share) const {
    const Strided<const double> softening = problem_.softening(0, problem_.rows());
    for (Index row = 0; row < softening.rows; ++row) {
      for (Index k = 0; k < softening.cols; ++k) residuals()(row, k) += static_cast<float>(share * softening(row, k));
    }
  }

  const Problem& problem_;
  LossKind loss_ = problem_.loss();
  Index width_;
  float* residuals_;
  double* intercepts_;
  DualSchedule schedule_;
  Eigen::VectorXd scores_;
  Eigen::VectorXd own_;
  Eigen::VectorXd change_;
  Eigen::VectorXd slack_;
  Eigen::VectorXd imbalance_;
  Eigen::VectorXd live_;
};

/// How the rows of an epoch meet the weights.
class DualEpochs {
 public:
  virtual ~DualEpochs() = default;

  /// The parameters are for columns that are measured from these.
  virtual std::span<const Shift> shifts() const { return {}; }

  /// Steps through the rows, and leaves the parameters up to date. `stiff` says that refinements repay their cost.
  virtual void run(int epoch, const std::vector<Index>& order, bool stiff) = 0;

  /// Makes the weights those that the dual variables imply.
  virtual void finish() {}
};

}  // namespace hyperplane::detail

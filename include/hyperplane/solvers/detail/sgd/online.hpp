// SGD on batches that keep coming. With no end to plan for, rates fall with the rows seen, and the answer is a mean
// of the recent positions.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include <hyperplane/solvers/detail/sgd/stepper.hpp>

namespace hyperplane::detail {

class OnlineSgd {
 public:
  OnlineSgd() = default;

  /// Here and below, `shape` is a problem with no rows, which tells the sizes, the penalties and the layout.
  OnlineSgd(const Problem& shape, const Sgd& solver, Parameters start)
      : tally_(needs_tally(solver, shape.penalty) ? shape.cols() : 0) {
    if (!solver.learning_rate) mean_ = start;
    state_.place(shape, std::move(start), {});
  }

  double rows_seen() const { return tally_.rows; }

  /// `objective_rows` is how many rows share the penalties.
  void learn(const Problem& batch, const Sgd& solver, double objective_rows, Random& random) {
    tally_.add(batch);
    const StepRule rule(solver, tally_, objective_rows);
    const auto review_if_due = [&] {
      if (!solver.learning_rate && steps_ >= next_review_) review(batch, rule);
    };
    review_if_due();
    if (!standardizer_) standardizer_.emplace(batch.design, state_.scaling.shifts, state_.scaling.scales);
    Stepper stepper(batch, rule, *standardizer_, state_);
    Visits visits(batch, solver, *standardizer_);
    visits.shuffle(random);
    for (Index first = 0; first < visits.count();) {
      const Index due = solver.learning_rate
                            ? visits.count()
                            : round_up(next_review_ - steps_, std::min(solver.batch_size, visits.count()));
      const Range stretch{first, std::min(first + due, visits.count())};
      stepper.run(visits, stretch);
      steps_ += stretch.size();
      first = stretch.end;
      review_if_due();
    }
  }

  /// In the units of x.
  Parameters parameters(const Problem& shape, const Sgd& solver, double objective_rows) const {
    SgdState settled = state_;
    if (steps_ > 0) settled.settle(shape, StepRule(solver, tally_, objective_rows));
    Parameters latest = settled.parameters(shape);
    if (solver.learning_rate || steps_ == 0) return latest;
    Parameters mean = mean_;
    blend(latest, mean);
    // Weights that the L1 penalty holds at 0 are exactly 0, which must leave the scores at the centre as they are.
    move_origin(shape, state_.scaling.shifts, 1, mean);
    for (Index i = 0; i < shape.weight_count(); ++i) mean[i] = latest[i] == 0 ? 0 : mean[i];
    move_origin(shape, state_.scaling.shifts, -1, mean);
    return mean;
  }

  /// Stores the weights as another kind of batch needs them.
  void change_layout(const Problem& from, const Problem& to) {
    for (Parameters* all : {&state_.position, &state_.pulls, &mean_}) {
      const Parameters old = *all;
      if (old.size() > 0) copy(from.weights(old), to.weights(*all));
    }
  }

  /// Whether a state that was read back fits the problem.
  bool fits(const Problem& shape, const Sgd& solver) const {
    const auto& [shifts, scales, intercept_rate] = state_.scaling;
    int next = 0;
    for (const Shift& shift : shifts) {
      if (std::exchange(next, shift.column) > shift.column || shift.column >= shape.cols()) return false;
    }
    return state_.position.size() == shape.size() && mean_.size() == (solver.learning_rate ? 0 : shape.size()) &&
           state_.pulls.size() == (!shape.penalty.smooth() ? shape.weight_count() : 0) &&
           std::ssize(tally_.columns) == (needs_tally(solver, shape.penalty) ? shape.cols() : 0) &&
           (scales.empty() || std::ssize(scales) == shape.cols());
  }

  template <class Archive>
  void transfer(Archive& archive) {
    Scaling& scaling = state_.scaling;
    archive(steps_, last_review_, next_review_, mean_, tally_.rows, tally_.weight, tally_.non_zeros);
    archive(state_.position, state_.pulls, state_.shrinkage, state_.settled_time, state_.owed_time, state_.owed_rows);
    archive(scaling.scales, scaling.intercept_rate);
    archive.each(scaling.shifts, [&](Shift& shift) { archive(shift.column, shift.centre); });
    archive.each(tally_.columns, [&](auto& sums) { archive(sums.origin, sums.weight, sums.distances, sums.squares); });
  }

 private:
  /// Later positions count more, so the mean looks back over about the last quarter of the steps.
  void blend(const Parameters& latest, Parameters& mean) const {
    const double share = std::min(1.0, 3 * to_double(steps_ - last_review_) / to_double(steps_ + 1));
    for (Index i = 0; i < mean.size(); ++i) mean[i] += share * (latest[i] - mean[i]);
  }

  /// Takes in the position and renews the rates. That touches all weights, so it happens ever more rarely.
  void review(const Problem& batch, const StepRule& rule) {
    constexpr double caution = 16;         // rates that do not fall to 0 start as low as those for this many epochs
    constexpr double telling_rows = 4096;  // and rates that are founded on fewer rows start as low as for these
    const double epochs = caution * std::max(1.0, std::min(telling_rows, rule.rows) / tally_.rows);
    state_.settle(batch, rule);
    // Each erasure by the penalties adds noise to every weight, which matters where there are few rows for each.
    const double restraint = std::clamp(100 * to_double(batch.cols()) / rule.rows, 1.0, caution / 2);
    Scaling next = choose_scaling(batch, tally_, epochs, restraint * std::max(1.0, tally_.rows / rule.rows));
    const bool curbed = curb_weights(batch, next);
    Parameters latest = state_.parameters(batch);
    if (curbed) mean_ = latest;
    blend(latest, mean_);
    state_.place(batch, std::move(latest), std::move(next));
    standardizer_.emplace(batch.design, state_.scaling.shifts, state_.scaling.scales);
    last_review_ = steps_;
    next_review_ = steps_ + std::max(steps_ / 512, std::min(steps_ + 1, static_cast<Index>(rule.settle_rows)));
  }

  /// A column whose first numbers were far smaller than its later ones has a weight that small steps cannot undo.
  bool curb_weights(const Problem& shape, const Scaling& next) {
    bool curbed = false;
    const std::vector<double>& scales = state_.scaling.scales;
    for (std::size_t col = 0; col < scales.size(); ++col) {
      const double ratio = next.scales[col] / scales[col];
      for (Index k = 0; k < shape.planes && ratio < 0.1; ++k) {
        double& weight = shape.weights(state_.position)(k, static_cast<Index>(col));
        const double limit = 3 * ratio / std::sqrt(next.intercept_rate);  // a usual cell then scores about 3
        curbed = curbed || std::abs(weight) > limit;
        weight = std::clamp(weight, -limit, limit);
      }
    }
    return curbed;
  }

  ColumnTally tally_;
  SgdState state_;
  Parameters mean_;
  Index steps_ = 0;
  Index last_review_ = 0;
  Index next_review_ = 0;
  std::optional<Standardizer> standardizer_;
};

}  // namespace hyperplane::detail

// The exact solver with an L1 penalty: proximal Newton (Lee, Sun and Saunders, 2014). Each step searches along
//   d = argmin  gradient' d + d' H d / 2 + l1 * |W + d|_1
// on a working set: the weights that are not 0, and those that break their optimality condition.
#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include <hyperplane/solvers/detail/certificate/certificate.hpp>
#include <hyperplane/solvers/detail/l1/column_model.hpp>
#include <hyperplane/solvers/detail/l1/matrix_model.hpp>
#include <hyperplane/solvers/detail/l1/subproblem.hpp>
#include <hyperplane/solvers/detail/line_search.hpp>
#include <hyperplane/solvers/detail/plan.hpp>

namespace hyperplane::detail {

class ProximalNewton {
 public:
  /// `point` is the one that the objective has evaluated last, and follows the fit.
  ProximalNewton(const Context& context, const Planner& planner, const Plan& plan, Certificate& certificate,
                 Point& point)
      : context_(context),
        problem_(context.problem),
        planner_(planner),
        method_(plan.method),
        fixed_(plan.fixed),
        certificate_(certificate),
        point_(point),
        set_(context.problem, context.statistics) {}

  /// It takes a step even from the optimum, since that sets weights to exactly 0.
  Stop run(Index max_passes) {
    while (context_.monitor.passes() < max_passes) {
      centre_classes();
      update_model();
      minimize_model();
      if (!context_.monitor.poll(0)) return Stop::cancelled;
      if (std::exchange(probing_, false)) {
        if (!take_step(true)) context_.objective.evaluate(point_);
        stale_ = true;
        continue;
      }
      if (is_rounding_bound()) {
        if (!std::exchange(evaluated_, true)) {
          context_.objective.evaluate(point_);
          minimize_model();
        }
        if (certificate_.proves_after(point_, direction_, settled_slopes_, setbacks_ > 0)) return Stop::converged;
      }
      const bool stepped = !stagnation_.note(point_.value, decrease_) && take_step(false);
      if (!stepped && !evaluated_) context_.objective.evaluate(point_);
      const bool wanted = !stepped || context_.monitor.record(point_.value);
      const std::optional<Stop> stop =
          stepped ? certificate_.check(point_, decrease_) : certificate_.check_stalled(point_);
      if (stop) return *stop;
      if (!wanted) return Stop::cancelled;
      if (decrease_ <= certificate_.allowance(point_)) context_.curvature.drop_guards();
      // A failed proof has taken the curvature from any row that may pin a weight, so the next step tries that.
      probing_ = certificate_.found_step().size() > 0;
      stale_ = probing_ || model_->needs_precision();
      if (model_->needs_precision()) demand_precision();
      if (!stepped && !try_harder()) return Stop::stalled;
    }
    return Stop::pass_limit;
  }

 private:
  /// In a valley, the last digit of a weight moves the slopes by more than a proof can bear.
  bool is_rounding_bound() const {
    return (setbacks_ > 0 || !valleys_.empty() || precise_) && decrease_ <= 1e-3 * certificate_.allowance(point_);
  }

  void demand_precision() {
    precise_ = true;
    if (!fixed_ && !problem_.distributed() && StiffBlock(context_).has_hidden_valley()) fix(Method::l1_columns);
  }

  void fix(Method method) {
    if (std::exchange(method_, method) != method) model_.reset();
    fixed_ = true;
  }

  /// A class that is ruled out everywhere has no curvature, however hard its rows pull, so the second try raises the
  /// guard. Later ones take turns with the columns, which keep more digits, and the matrix, which solves exactly.
  bool try_harder() {
    ++setbacks_ == 2 ? context_.curvature.raise_guard() : context_.curvature.drop_guards();
    effort_ *= 8;
    stale_ = precise_ = true;
    if (setbacks_ % 3 == 0 && !problem_.distributed()) {
      fix(setbacks_ == 6 ? planner_.l1_method(to_double(set_.size()), columns(), wanted_draws()) : Method::l1_columns);
    }
    return setbacks_ <= 10;
  }

  /// Coupled hyperplanes cannot see a shift that they all share, so the penalty alone decides it. Steps would be slow
  /// to.
  void centre_classes() {
    if (problem_.planes == 1) return;
    const auto weights = problem_.weights(point_.parameters);
    std::vector<double> column(to_size(weights.rows));
    bool moved = false;
    for (const int col : set_.columns()) {
      for (Index k = 0; k < weights.rows; ++k) column[to_size(k)] = weights(k, col);
      const double shift = problem_.penalty.best_shift(column);
      for (Index k = 0; k < weights.rows && shift != 0; ++k) {
        const double before = problem_.penalty.value(weights.at(k, col), 1);
        weights(k, col) -= shift;
        point_.value += problem_.penalty.value(weights.at(k, col), 1) - before;
        problem_.weights(point_.gradient)(k, col) -= problem_.penalty.curvature() * shift;
        moved = true;
      }
    }
    evaluated_ = !moved;
  }

  double columns() const { return to_double(std::ssize(set_.columns()) + 1); }
  double wanted_draws() const { return effort_ * planner_.l1_draws(columns()); }

  void update_model() {
    if (!valleys_.empty() && !std::exchange(insisting_, true)) set_.insist_on(StiffBlock(context_).columns());
    if (set_.update(point_, decrease_ > certificate_.allowance(point_) ? decrease_ : 0) || !model_) {
      model_.reset();
      if (!fixed_) method_ = planner_.l1_method(to_double(set_.size()), columns(), wanted_draws());
      context_.monitor.note_method(name_of(method_));
      if (method_ == Method::l1_matrix) {
        model_ = std::make_unique<MatrixModel>(context_, set_, planner_.l1_draws(columns()));
      } else {
        model_ = std::make_unique<ColumnModel>(context_, set_);
      }
      stale_ = true;
    }
    const auto regret = [&] { return context_.curvature.drift() * (age_ + 1) * context_.costs.pass(); };
    // A rare column's curvature can change wholly while the sum over all hardly does.
    stale_ = stale_ || (method_ == Method::l1_columns
                            ? decrease_ > 1e-10 * point_.value
                            : regret() > cost::l1_patience * planner_.l1_matrix_cost(columns(), wanted_draws()));
    age_ = stale_ ? 0 : age_ + 1;
    if (!stale_) return;
    model_->refresh(effort_, precise_);
    if (method_ == Method::l1_matrix) context_.curvature.remember();
  }

  /// A round costs little beside a pass with the matrix, and several passes with the columns. While steps gain much,
  /// the model is too far from the objective to be worth more than one.
  L1Subproblem::Effort subproblem_effort() const {
    using Effort = L1Subproblem::Effort;
    const double gain = decrease_ / point_.value;
    const int first = std::min(2 * setbacks_, 10);
    if (setbacks_ > 0) return {1e-4, first, first + 10, setbacks_ > 1 ? 30 : 4};
    if (method_ == Method::l1_matrix) return gain > 0.02 ? Effort{0.05, 0, 1, 2} : Effort{0.05, 0, 10, 8};
    if (!valleys_.empty()) {
      return gain > 1e-3 ? Effort{0.2, 0, 1, 4} : Effort{0.2, 1, 3, 3};  // each change of sign there blocks a step
    }
    return gain > 1e-3 ? Effort{0.2, 0, 0, 1} : gain > 1e-5 ? Effort{0.2, 1, 2, 2} : Effort{0.2, 2, 3, 2};
  }

  /// Sets the direction, and the decrease that the model predicts.
  void minimize_model() {
    const Eigen::VectorXd start = set_.pick(point_.parameters);
    const Eigen::VectorXd gradient = set_.pick(point_.gradient);
    Eigen::VectorXd thresholds(set_.size());
    for (Index i = 0; i < set_.size(); ++i) thresholds[i] = set_.is_weight(i) ? problem_.penalty.threshold() : 0;
    valleys_ = model_->valley_unknowns();
    model_->damp(setbacks_ > 0 ? 0 : std::min(0.05, std::sqrt(decrease_ / point_.value)));
    L1Subproblem subproblem(*model_, start, gradient, thresholds, context_.monitor);
    decrease_ = subproblem.minimize(subproblem_effort());
    Eigen::VectorXd slopes;
    if (!valleys_.empty() && decrease_ <= 1e-3 * certificate_.allowance(point_)) decrease_ += subproblem.settle(slopes);
    settled_slopes_.clear();
    for (Index a = 0; a < slopes.size(); ++a) settled_slopes_.emplace_back(set_.place(valleys_[to_size(a)]), slopes[a]);
    direction_.setZero(problem_.size());
    for (Index i = 0; i < set_.size(); ++i) direction_[set_.place(i)] = subproblem.step()[i];
  }

  bool take_step(bool must_gain) {
    // The L1 term is convex, so its mean slope over the step bounds it from above all the way.
    double penalty_slope = 0;
    for (Index i = 0; i < set_.size(); ++i) {
      const Index place = set_.place(i);
      if (set_.is_weight(i)) penalty_slope += problem_.penalty.kink_rise(point_.parameters[place], direction_[place]);
    }
    const auto slope = [&](const Point& point) {
      double sum = penalty_slope;
      for (Index i = 0; i < set_.size(); ++i) sum += point.gradient[set_.place(i)] * direction_[set_.place(i)];
      return sum;
    };
    const Step step = search_line(context_.objective, point_, direction_, slope(point_), 1, slope, trial_);
    if (step.length == 0 || (must_gain && !certificate_.gains_enough(point_, trial_))) return false;
    if (age_ == 0 && step.length < 1 && (method_ == Method::l1_matrix || decrease_ < 1e-4 * point_.value)) effort_ *= 2;
    context_.curvature.adapt_guards(step.length, 1 - trial_.value / point_.value);
    model_->learn(set_.change(point_.parameters, trial_.parameters), set_.change(point_.gradient, trial_.gradient));
    std::swap(point_, trial_);
    return true;
  }

  Context context_;
  const Problem& problem_;
  const Planner& planner_;
  Method method_;
  bool fixed_;
  Certificate& certificate_;
  Point& point_;
  Point trial_;
  WorkingSet set_;
  std::unique_ptr<QuadraticModel> model_;
  Stagnation stagnation_{6, 1e-11};
  Parameters direction_;
  std::vector<Index> valleys_;
  Certificate::Slopes settled_slopes_;
  double decrease_ = 1e300;
  double effort_ = 1;
  int setbacks_ = 0;
  int age_ = 0;  // steps since the model was refreshed
  bool precise_ = false;
  bool stale_ = true;
  bool insisting_ = false;
  bool evaluated_ = true;  // the point has not been rounded since
  bool probing_ = false;
};

}  // namespace hyperplane::detail

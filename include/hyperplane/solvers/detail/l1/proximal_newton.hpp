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
      update_model();
      minimize_model();
      if (!context_.monitor.poll(0)) return Stop::cancelled;
      const bool stepped = !stagnation_.note(point_.value, decrease_) && take_step();
      const bool wanted = !stepped || context_.monitor.record(point_.value);
      const std::optional<Stop> stop =
          stepped ? certificate_.check(point_, decrease_) : certificate_.check_stalled(point_);
      if (stop) return *stop;
      if (!wanted) return Stop::cancelled;
      if (decrease_ <= certificate_.allowance(point_)) context_.curvature.drop_guards();
      // A failed proof has taken the curvature from any row that pins a weight.
      stale_ = certificate_.found_step().size() > 0 || model_->needs_precision();
      if (model_->needs_precision()) demand_precision();
      if (!stepped && !try_harder()) return Stop::stalled;
    }
    return Stop::pass_limit;
  }

 private:
  void demand_precision() {
    precise_ = true;
    if (!fixed_ && !problem_.distributed() && StiffBlock(context_).has_hidden_valley()) fix(Method::l1_columns);
  }

  void fix(Method method) {
    if (std::exchange(method_, method) != method) model_.reset();
    fixed_ = true;
  }

  /// A class that is ruled out everywhere has no curvature, however hard its rows pull, so the first try raises the
  /// guard. Later ones turn to the columns, which keep more digits than a matrix.
  bool try_harder() {
    ++setbacks_ == 1 ? context_.curvature.raise_guard() : context_.curvature.drop_guards();
    effort_ *= 8;
    stale_ = precise_ = true;
    if (setbacks_ == 4 && !problem_.distributed()) fix(Method::l1_columns);
    return setbacks_ <= 10;
  }

  double columns() const { return to_double(std::ssize(set_.columns()) + 1); }
  double wanted_draws() const { return effort_ * planner_.l1_draws(columns()); }

  void update_model() {
    if (set_.update(point_, decrease_ > certificate_.allowance(point_) ? decrease_ : 0) || !model_) {
      model_.reset();
      if (!fixed_) method_ = planner_.l1_method(to_double(set_.size()), columns(), wanted_draws());
      context_.monitor.note_method(name_of(method_));
      if (method_ == Method::l1_matrix) {
        model_ = std::make_unique<MatrixModel>(context_, set_);
      } else {
        model_ = std::make_unique<ColumnModel>(context_, set_);
      }
      stale_ = true;
    }
    const auto regret = [&] { return context_.curvature.drift() * (age_ + 1) * context_.costs.pass(); };
    stale_ = stale_ || method_ == Method::l1_columns ||
             regret() > cost::l1_patience * planner_.l1_matrix_cost(columns(), wanted_draws());
    age_ = stale_ ? 0 : age_ + 1;
    if (!stale_) return;
    model_->refresh(wanted_draws(), precise_);
    if (method_ == Method::l1_matrix) context_.curvature.remember();
  }

  /// Sets the direction, and the decrease that the model predicts.
  void minimize_model() {
    const Eigen::VectorXd start = set_.pick(point_.parameters);
    const Eigen::VectorXd gradient = set_.pick(point_.gradient);
    Eigen::VectorXd thresholds(set_.size());
    for (Index i = 0; i < set_.size(); ++i) thresholds[i] = set_.is_weight(i) ? problem_.penalty.threshold() : 0;
    L1Subproblem subproblem(*model_, start, gradient, thresholds, context_.monitor);
    // A round costs little beside a pass with the matrix, and several passes with the columns.
    decrease_ = subproblem.minimize(method_ == Method::l1_matrix ? 0.05 : 0.2, setbacks_);
    direction_.setZero(problem_.size());
    for (Index i = 0; i < set_.size(); ++i) direction_[set_.place(i)] = subproblem.values()[i] - start[i];
  }

  bool take_step() {
    // The L1 term is convex, so its mean slope over the step bounds it from above all the way.
    double penalty_slope = 0;
    for (Index i = 0; i < set_.size(); ++i) {
      const double weight = point_.parameters[set_.place(i)];
      if (set_.is_weight(i)) penalty_slope += problem_.penalty.kink_rise(weight, weight + direction_[set_.place(i)]);
    }
    const auto slope = [&](const Point& point) {
      double sum = penalty_slope;
      for (Index i = 0; i < set_.size(); ++i) sum += point.gradient[set_.place(i)] * direction_[set_.place(i)];
      return sum;
    };
    const Step step = search_line(context_.objective, point_, direction_, slope(point_), 1, slope, trial_);
    if (step.length == 0) return false;
    if (age_ == 0 && step.length < 1) effort_ *= 2;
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
  Stagnation stagnation_;
  Parameters direction_;
  double decrease_ = 0;
  double effort_ = 1;
  int setbacks_ = 0;
  int age_ = 0;  // steps since the model was refreshed
  bool precise_ = false;
  bool stale_ = true;
};

}  // namespace hyperplane::detail

// The direction of a proximal Newton step: keeps the working set and its quadratic model up to date, and decides how
// precisely to minimise that.
#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>
#include <vector>

#include <hyperplane/solvers/detail/l1/column_model.hpp>
#include <hyperplane/solvers/detail/l1/matrix_model.hpp>
#include <hyperplane/solvers/detail/l1/subproblem.hpp>
#include <hyperplane/solvers/detail/plan.hpp>

namespace hyperplane::detail {

class ProximalDirection {
 public:
  /// `point` follows the fit.
  ProximalDirection(const Context& context, const Planner& planner, const Plan& plan, const Point& point)
      : context_(context),
        problem_(context.problem),
        planner_(planner),
        method_(plan.method),
        fixed_(plan.fixed),
        point_(point),
        set_(context.problem, context.statistics) {}

  const WorkingSet& set() const { return set_; }
  const Parameters& step() const { return direction_; }
  /// That the model predicts for the whole step.
  double decrease() const { return decrease_; }
  /// The slopes that the step leaves in the valleys, once the decrease is slight.
  const std::vector<std::pair<Index, double>>& settled_slopes() const { return settled_slopes_; }
  bool struggling() const { return setbacks_ > 0; }

  /// In a valley, the last digit of a weight moves the slopes by more than a proof can bear.
  bool is_rounding_bound(double allowance) const {
    return (struggling() || !valleys_.empty() || precise_) && decrease_ <= 1e-3 * allowance;
  }

  void update_model(double allowance) {
    if (!valleys_.empty() && !std::exchange(insisting_, true)) set_.insist_on(StiffBlock(context_).columns());
    if (set_.update(point_, decrease_ > allowance ? decrease_ : 0) || !model_) {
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
    // What was too coarse for a factor need not be so for products.
    model_->refresh(effort_, precise_ && (method_ == Method::l1_matrix || fixed_ || struggling()));
    if (method_ == Method::l1_matrix) context_.curvature.remember();
  }

  /// Sets the direction, and the decrease that the model predicts.
  void minimize_model(double allowance) {
    const Eigen::VectorXd start = set_.pick(point_.parameters);
    const Eigen::VectorXd gradient = set_.pick(point_.gradient);
    std::vector<WeightPenalty> penalties(to_size(set_.size()));
    for (Index i = 0; i < set_.size(); ++i) penalties[to_size(i)] = set_.penalty(i);
    valleys_ = model_->valley_unknowns();
    model_->damp(setbacks_ > 0 ? 0 : std::min(0.05, std::sqrt(decrease_ / point_.value)));
    L1Subproblem subproblem(*model_, start, gradient, penalties, context_.monitor);
    decrease_ = subproblem.minimize(subproblem_effort());
    Eigen::VectorXd slopes;
    if (!valleys_.empty() && decrease_ <= 1e-3 * allowance) decrease_ += subproblem.settle(slopes);
    settled_slopes_.clear();
    for (Index a = 0; a < slopes.size(); ++a) settled_slopes_.emplace_back(set_.place(valleys_[to_size(a)]), slopes[a]);
    direction_.setZero(problem_.size());
    for (Index i = 0; i < set_.size(); ++i) direction_[set_.place(i)] = subproblem.step()[i];
  }

  /// Takes note of a step of some `length`, before the point moves to `next`.
  void learn(double length, const Point& next) {
    const bool sampling_matters = method_ == Method::l1_matrix || decrease_ < 1e-4 * point_.value;
    if (age_ == 0 && length < 1 && sampling_matters) effort_ *= 2;
    model_->learn(set_.change(point_.parameters, next.parameters), set_.change(point_.gradient, next.gradient));
  }

  /// The next model is estimated anew if that is `wanted`, or if this one was too coarse.
  void review(bool wanted) {
    stale_ = wanted || model_->needs_precision();
    if (!model_->needs_precision()) return;
    precise_ = true;
    if (!fixed_ && !problem_.distributed() && StiffBlock(context_).has_hidden_valley()) fix(Method::l1_columns);
  }
  void outdate() { stale_ = true; }

  /// Returns false if there is nothing left to try. A class that is ruled out everywhere has no curvature, however hard
  /// its rows pull, so the second try raises the guard. Later ones take turns with the columns, which keep more digits,
  /// and the matrix, which solves exactly.
  bool try_harder() {
    ++setbacks_ == 2 ? context_.curvature.raise_guard() : context_.curvature.drop_guards();
    effort_ *= 8;
    stale_ = precise_ = true;
    if (setbacks_ % 3 == 0 && !problem_.distributed()) {
      fix(setbacks_ == 6 ? planner_.l1_method(to_double(set_.size()), columns(), wanted_draws()) : Method::l1_columns);
    }
    return setbacks_ <= 10;
  }

 private:
  void fix(Method method) {
    if (std::exchange(method_, method) != method) model_.reset();
    fixed_ = true;
  }

  double columns() const { return to_double(std::ssize(set_.columns()) + 1); }
  double wanted_draws() const { return effort_ * planner_.l1_draws(columns()); }

  cost::L1Effort subproblem_effort() const {
    const double gain = decrease_ / point_.value;
    const int first = std::min(2 * setbacks_, 10);
    if (setbacks_ > 0) return {1e-4, first, first + 10, setbacks_ > 1 ? 30 : 4};
    const auto at_gain = [&](std::span<const cost::L1Stage> stages) {
      return std::find_if(stages.begin(), stages.end() - 1,
                          [&](const cost::L1Stage& stage) { return gain > stage.least_gain; })
          ->effort;
    };
    if (method_ == Method::l1_matrix) return at_gain(cost::matrix_stages);
    return valleys_.empty() ? at_gain(cost::column_stages) : at_gain(cost::valley_stages);
  }

  Context context_;
  const Problem& problem_;
  const Planner& planner_;
  Method method_;
  bool fixed_;
  const Point& point_;
  WorkingSet set_;
  std::unique_ptr<QuadraticModel> model_;
  Parameters direction_;
  std::vector<Index> valleys_;
  std::vector<std::pair<Index, double>> settled_slopes_;
  double decrease_ = 1e300;
  double effort_ = 1;
  int setbacks_ = 0;
  int age_ = 0;  // steps since the model was refreshed
  bool precise_ = false;
  bool stale_ = true;
  bool insisting_ = false;
};

}  // namespace hyperplane::detail

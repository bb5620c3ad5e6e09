// The exact solver with an L1 penalty. Each step minimises a quadratic model plus the penalty on a working set: the
// weights that are not 0, and those that break their optimality condition. Every pass checks that of all weights.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <variant>
#include <vector>

#include <hyperplane/solvers/column_model.hpp>
#include <hyperplane/solvers/lasso.hpp>
#include <hyperplane/solvers/line_search.hpp>
#include <hyperplane/solvers/matrix_model.hpp>
#include <hyperplane/solvers/optimality.hpp>
#include <hyperplane/solvers/settings.hpp>

namespace hyperplane::detail {

class ProximalNewton {
 public:
  /// `point` is the one that the objective has evaluated last, and follows the fit.
  ProximalNewton(const Context& context, const Exact& settings, Point& point)
      : context_(context),
        problem_(context.problem),
        settings_(settings),
        point_(point),
        optimality_(context),
        set_(context.problem, context.survey) {}

  Stop run() {
    for (int setbacks = 0; context_.monitor.passes() < settings_.max_passes;) {
      optimality_.note(point_.value);
      const double allowance = std::max(settings_.tolerance, 1e-15) * point_.value;
      if (set_.update(point_)) model_ = std::monostate();
      const Drift drift = update_model();
      const double decrease = minimize_model(allowance);
      const bool optimal = set_.complete() && 5 * decrease <= allowance &&
                           optimality_.outliers_are_settled(point_, allowance) && !needs_precision();
      const bool stepped = take_step();  // even from the optimum, since it sets weights to exactly 0
      TRACE("pass %ld f %.12g dec %.3g set %ld model %ld complete %d age %d\n", context_.monitor.passes(), point_.value,
            decrease, set_.size(), model_.index(), set_.complete(), age_);
      const bool wanted = !stepped || context_.monitor.record(point_.value);
      drift_ = stepped ? context_.curvature.drift() : drift;
      if (optimal && (optimality_.curvature_holds(drift, drift_, decrease, allowance) ||
                      (age_ == 0 && !context_.curvature.remembers_floor() && decrease <= 1e-16 * point_.value)))
        return Stop::converged;
      if (!wanted) return Stop::cancelled;
      if (optimal) context_.curvature.drop_floor();
      stale_ = optimal || !stepped || needs_precision();
      precise_ |= needs_precision();
      if (!optimal && (!stepped || optimality_.stuck())) {
        if (++setbacks > 8) return Stop::stalled;
        effort_ *= 8;
        precise_ = true;
      }
    }
    return Stop::pass_limit;
  }

 private:
  double columns() const { return to_double(std::ssize(set_.columns()) + 1); }

  double wanted_draws() const {
    const double affordable = context_.costs.pass() / (to_double(problem_.planes) * context_.costs.draw(columns()));
    return effort_ * std::max(TUNE("l1rho", 16) * columns() + 500, affordable);
  }

  double matrix_cost() const {
    const double planes = to_double(problem_.planes);
    return context_.costs.blocks(std::max(1.0, planes * (planes - 1) / 2), wanted_draws(), columns());
  }

  bool prefers_matrix() const {
    const double size = to_double(set_.size());
    const bool fits = 8 * std::max(size * size, columns() * columns()) <= context_.costs.memory();
    if (problem_.distributed() && !fits) {
      fail("an L1 fit over several processes needs its ", set_.size(),
           " active weights' Hessian in memory; raise l1, or fit in one process");
    }
    // The columns in the set are the commoner ones, and may well hold most of the entries.
    const double sweep = size * context_.survey.rows * std::min(1.0, (context_.survey.row_entries + 1) / columns());
    return problem_.distributed() ||
           (fits && matrix_cost() + 3 * Costs::factorization(size) < TUNE("colcost", 8) * sweep + 1e6);
  }

  /// Returns how far the curvature has drifted from the model's.
  Drift update_model() {
    if (std::holds_alternative<std::monostate>(model_)) {
      prefers_matrix() ? void(model_.emplace<MatrixModel>(context_, set_))
                       : void(model_.emplace<ColumnModel>(context_, set_));
      stale_ = true;
    }
    stale_ = stale_ || std::holds_alternative<ColumnModel>(model_) ||
             drift_.share * (age_ + 1) * context_.costs.pass() > TUNE("l1due", 0.05) * matrix_cost();
    age_ = stale_ ? 0 : age_ + 1;
    if (!stale_) return drift_;
    with_model([&](auto& model) { model.refresh(wanted_draws(), precise_); });
    context_.curvature.remember();
    return {};
  }

  template <class Use>
  void with_model(const Use& use) {
    if (auto* matrix = std::get_if<MatrixModel>(&model_)) return use(*matrix);
    use(std::get<ColumnModel>(model_));
  }

  bool needs_precision() const {
    const auto* matrix = std::get_if<MatrixModel>(&model_);
    return matrix && matrix->needs_precision();
  }

  /// Sets the direction, and returns the decrease that the model predicts.
  double minimize_model(double allowance) {
    const Eigen::VectorXd start = set_.pick(point_.parameters);
    const Eigen::VectorXd gradient = set_.pick(point_.gradient);
    Eigen::VectorXd penalties(set_.size());
    for (Index i = 0; i < set_.size(); ++i) penalties[i] = set_.is_weight(i) ? problem_.l1 : 0;
    double decrease = 0;
    direction_.setZero(problem_.size());
    with_model([&](auto& model) {
      Lasso lasso(model, start, gradient, penalties);
      decrease = lasso.minimize(model_.index() == 1 ? TUNE("mprec", 0.003) : TUNE("cprec", 0.2), allowance);
      for (Index i = 0; i < set_.size(); ++i) direction_[set_.place(i)] = lasso.values()[i] - start[i];
    });
    return decrease;
  }

  bool take_step() {
    // The L1 term is convex, so its mean slope over the step bounds it from above all the way.
    double penalty_slope = 0;
    for (Index i = 0; i < set_.size(); ++i) {
      const Index place = set_.place(i);
      if (set_.is_weight(i))
        penalty_slope += std::abs(point_.parameters[place] + direction_[place]) - std::abs(point_.parameters[place]);
    }
    const auto slope = [&](const Point& point) {
      double sum = problem_.l1 * penalty_slope;
      for (Index i = 0; i < set_.size(); ++i) sum += point.gradient[set_.place(i)] * direction_[set_.place(i)];
      return sum;
    };
    const double start_slope = slope(point_);
    if (!is_finite(start_slope) || start_slope >= 0) return false;
    const Step step = search_line(context_.objective, point_, direction_, start_slope, 1, slope, trial_);
    if (step.length == 0) {
      context_.objective.evaluate(point_);  // the residuals are those of a rejected trial
      return false;
    }
    if (age_ == 0 && step.length < 1) effort_ *= 2;
    context_.curvature.adapt_floor(step.length, 1 - trial_.value / point_.value);
    if (auto* matrix = std::get_if<MatrixModel>(&model_)) {
      matrix->learn(set_.pick(trial_.parameters) - set_.pick(point_.parameters),
                    set_.pick(trial_.gradient) - set_.pick(point_.gradient));
    }
    std::swap(point_, trial_);
    return true;
  }

  Context context_;
  const Problem& problem_;
  const Exact& settings_;
  Point& point_;
  Point trial_;
  Optimality optimality_;
  WorkingSet set_;
  std::variant<std::monostate, MatrixModel, ColumnModel> model_;
  Parameters direction_;
  Drift drift_;
  double effort_ = 1;
  int age_ = 0;
  bool precise_ = false;
  bool stale_ = true;
};

}  // namespace hyperplane::detail

// The exact solver's choice of methods, all in one place: by the shape of the data at first, and then by what each has
// cost so far. The constants are in costs.hpp.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string_view>
#include <vector>

#include <hyperplane/solvers/detail/dual/row_stiffness.hpp>
#include <hyperplane/solvers/detail/problem.hpp>

namespace hyperplane::detail {

enum class Method { dual_ascent, diagonal_lbfgs, pooled_lbfgs, block_lbfgs, newton, l1_matrix, l1_columns, smoothing };

/// Where a primal method starts: at the caller's parameters, or at the fit of a smaller problem.
enum class StartFrom { given, sample, row_space };

/// As the manual calls them.
constexpr std::string_view name_of(Method method) {
  constexpr std::string_view names[] = {
      "dual coordinate ascent",     "diagonal L-BFGS", "pooled L-BFGS", "block L-BFGS", "Newton", "proximal Newton",
      "proximal Newton by columns", "smoothing"};
  return names[static_cast<int>(method)];
}

constexpr std::string_view name_of(StartFrom start) {
  return start == StartFrom::sample ? "sample start" : "row-space start";
}

/// How a fit begins. A method that turns out slow hands over to a stronger one.
struct Plan {
  Method method;
  StartFrom start = StartFrom::given;
  /// Whether an L1 fit keeps its method for every working set, as long as that makes progress.
  bool fixed = false;
};

class Planner {
 public:
  explicit Planner(const Problem& problem) : problem_(problem), costs_(shape_of_one_fit(problem)) {}

  const Costs& costs() const { return costs_; }

  /// `cold` says that the caller gave no start.
  Plan plan(bool cold) const { return problem_.bundled || dual_pays() ? Plan{Method::dual_ascent} : primal_plan(cold); }

  Plan primal_plan(bool cold) const {
    return problem_.family == Loss::hinge ? Plan{Method::smoothing} : smooth_plan(cold);
  }

  /// For a stage of a path, which keeps the start that it is given.
  Plan stage_plan() const { return {smooth_plan(false).method}; }

  Plan smooth_plan(bool cold) const {
    const StartFrom start = row_space_pays()        ? StartFrom::row_space
                            : cold && sample_pays() ? StartFrom::sample
                                                    : StartFrom::given;
    if (!problem_.penalty.smooth()) return {Method::l1_matrix, start};
    Method best = Method::diagonal_lbfgs;
    for (const Method method : {Method::block_lbfgs, Method::newton}) {
      if (applies(method) && fit_cost(method) < fit_cost(best)) best = method;
    }
    // Whatever slows pooled blocks slows a diagonal more, so only a better Hessian is weighed against that.
    constexpr Method pooled = Method::pooled_lbfgs;
    if (applies(pooled) && fit_cost(pooled, cost::pooled.steps) < fit_cost(best)) {
      best = best == Method::diagonal_lbfgs ? stronger(pooled) : best;
      if (fit_cost(pooled) < fit_cost(best)) best = pooled;
    }
    return {best, start};
  }

  /// The rows of each class that a sample start takes: enough to pin a hyperplane's weights.
  double sample_rows() const {
    return std::max(cost::sample_rows_per_column * columns(),
                    cost::least_sample_share * costs_.rows / to_double(problem_.classes()));
  }

  /// Dual steps pay where factoring a Hessian costs more than they do, and rows leave each other's scores alone: they
  /// are short beside the penalty, or few enough to have columns of their own, which make up much of their length.
  bool dual_pays() const {
    if (!problem_.penalty.quadratic() || problem_.distributed()) return false;
    return costs_.sparse ? sparse_dual_pays() : dense_dual_pays();
  }

  /// Whether L-BFGS should take its products in `float` until it nears the end.
  bool rough_pays(bool floats) const {
    return !costs_.sparse && problem_.penalty.quadratic() && !problem_.distributed() &&
           costs_.rough_pass(floats) < costs_.pass();
  }

  /// Whether those products repay a copy of the data in `float`.
  bool float_copy_pays(Method method) const {
    if (!problem_.design.allows_copies() || problem_.design.holds_floats() || !rough_pays(true)) return false;
    const double saved = std::min(costs_.pass(), costs_.rough_pass(false)) - costs_.rough_pass(true);
    return habits(method).steps * saved > cost::copied_entry * costs_.rows * costs_.cols;
  }

  /// A row's mean loss as dual ascent has found it, which replaces a guess.
  void note_row_loss(double loss) { row_loss_ = loss; }

  /// Whether so many more epochs cost more than L-BFGS. Only where that can pool its blocks is its cost known so well.
  bool dense_dual_outgrown(double epochs) const {
    return applies(Method::pooled_lbfgs) && epochs * dense_epoch_cost() > primal_cost();
  }

  /// The epochs after which dual ascent would have done better to leave the fit to L-BFGS.
  double dual_patience() const {
    if (!costs_.sparse) {
      return std::max(2 * cost::least_epochs, 2 * primal_cost() / dense_epoch_cost());
    }
    return dual_advantage() * std::clamp(cost::primal_per_stiffness * std::cbrt(stiffness().mean),
                                         cost::least_primal_passes, cost::most_primal_passes);
  }

  const RowStiffness& stiffness() const { return stiffness_ ? *stiffness_ : stiffness_.emplace(problem_); }

  /// The next closer preconditioner for L-BFGS, or the same if none fits in memory.
  Method stronger(Method method) const {
    const Method next = method < Method::block_lbfgs && costs_.planes > 1 ? Method::block_lbfgs : Method::newton;
    const bool pools = method == Method::diagonal_lbfgs && applies(Method::pooled_lbfgs);
    if (pools && !(applies(next) && fit_cost(next) < fit_cost(Method::pooled_lbfgs))) return Method::pooled_lbfgs;
    return applies(next) ? next : method;
  }

  /// Progress is poor once a method has cost as much as a whole fit with the next one would. Pooled blocks also give
  /// way if their `passes_left` cost half as much, since the next method need not begin afresh.
  bool outgrown(Method method, Index passes, double passes_left) const {
    const double steps = std::max(to_double(passes), method == Method::pooled_lbfgs ? 2 * passes_left : 0);
    return stronger(method) != method && steps * step_cost(method) > fit_cost(stronger(method));
  }

  /// Whether to try the next one where no step helps.
  bool worth_a_last_try(Method method) const {
    return stronger(method) != method && fit_cost(stronger(method)) < 100 * fit_cost(method);
  }

  /// Whether the passes made with a preconditioner, weighted by its relative error, outweigh a refresh.
  bool refresh_due(Method method, double error, Index passes, double draws) const {
    return error * to_double(passes) * step_cost(method) > habits(method).patience * refresh_cost(method, draws);
  }

  /// Later estimates get more rows, since they serve longer and are asked for more digits.
  double draws(Method method, Index passes) const {
    const double budget = costs_.pass() * cost::draws_per_pass * to_double(2 + passes);
    const double affordable = budget / ((method == Method::pooled_lbfgs ? 1 : costs_.planes) * costs_.draw(columns()));
    return std::max(least_draws(method), std::min(cost::most_draws_per_column * columns(), affordable));
  }

  /// The steps that L-BFGS remembers, which may cost about half as much as a pass.
  Index lbfgs_memory() const {
    return static_cast<Index>(std::clamp(costs_.pass() / to_double(3 * problem_.size()), 5.0, 30.0));
  }

  /// For the Hessian of a working set with so many columns.
  double l1_draws(double columns) const {
    const double affordable = costs_.pass() / (costs_.planes * costs_.draw(columns));
    return std::max(cost::l1_draws_per_column * columns + 2.5 * cost::extra_draws, affordable);
  }

  double l1_matrix_cost(double columns, double draws) const { return costs_.blocks(costs_.pairs(), draws, columns); }

  Method l1_method(double unknowns, double columns, double draws) const {
    const bool fits = 8 * std::max(unknowns * unknowns, columns * columns) <= costs_.memory();
    if (problem_.distributed() && !fits) {
      fail("a fit with l1 or bounds over several processes needs its ", unknowns,
           " active weights' Hessian in memory; raise l1, or fit in one process");
    }
    // The columns in the set are the commoner ones, and may well hold most of the entries.
    // Softmax takes a column's unknowns together, where that is quicker.
    const double together = cost::rough_pack * columns * std::ceil(costs_.planes / widest_pack);
    const double sweep = std::min(unknowns, together) * costs_.rows * std::min(1.0, (costs_.row_entries + 1) / columns);
    const double matrix = l1_matrix_cost(columns, draws) + cost::factors_per_step * cost::factorization(unknowns);
    const bool cheaper = fits && matrix < cost::sweeps_per_step * sweep + cost::instant;
    return problem_.distributed() || cheaper ? Method::l1_matrix : Method::l1_columns;
  }

 private:
  /// A primal method takes a bundle's hyperplanes one by one.
  static Shape shape_of_one_fit(const Problem& problem) {
    Shape shape = problem.shape();
    if (problem.bundled) shape.planes = 1;
    return shape;
  }

  /// How many plain primal fits would do the work of dual ascent.
  double primal_fits() const {
    return to_double(problem_.bundled ? problem_.planes : 1) *
           (problem_.family == Loss::hinge ? cost::smoothing_fits : 1);
  }
  double primal_cost() const { return primal_fits() * fit_cost(smooth_plan(false).method); }
  double shared_pass() const { return problem_.bundled ? Costs(problem_.shape()).pass() : costs_.pass(); }
  /// The epochs that cost as much as one pass of each of those fits.
  double dual_advantage() const { return primal_fits() * costs_.pass() / shared_pass(); }

  double columns() const { return costs_.cols + 1; }

  /// One matrix that serves all classes can afford the rows of a pass.
  double least_draws(Method method) const {
    const double least = cost::least_draws_per_column * columns() + cost::extra_draws;
    return method == Method::pooled_lbfgs ? std::clamp(costs_.pass() / costs_.draw(columns()), least, 8 * least)
                                          : least;
  }

  static cost::Lbfgs habits(Method method) {
    if (method == Method::pooled_lbfgs) return cost::pooled;
    return method == Method::newton ? cost::whole : method == Method::block_lbfgs ? cost::blocks : cost::diagonal;
  }
  double factor_count(Method method) const { return method == Method::newton ? 1 : costs_.planes; }
  double factor_size(Method method) const { return method == Method::newton ? costs_.unknowns(columns()) : columns(); }

  /// A single block is the whole Hessian.
  bool applies(Method method) const {
    if (method == Method::pooled_lbfgs) {
      return problem_.coupled() && problem_.intercept && problem_.penalty.quadratic() && !costs_.sparse &&
             !problem_.distributed() && 8 * (cost::pooled_factors + 2) * columns() * columns() <= costs_.memory();
    }
    return (method != Method::block_lbfgs || costs_.planes > 1) &&
           8 * factor_count(method) * std::pow(factor_size(method), 2) <= costs_.memory();
  }

  double step_cost(Method method) const {
    const bool floats = problem_.design.holds_floats();
    return (rough_pays(floats) ? costs_.rough_pass(floats) : costs_.pass()) +
           (method == Method::diagonal_lbfgs ? 0 : factor_count(method) * cost::solution(factor_size(method)));
  }

  double refresh_cost(Method method, double draws) const {
    if (method == Method::diagonal_lbfgs) return cost::diagonal_in_passes * costs_.pass();
    if (method == Method::pooled_lbfgs) {
      return step_cost(method) / 2 + draws * costs_.draw(columns()) + 2 * cost::factorization(columns());
    }
    return costs_.blocks(method == Method::newton ? costs_.pairs() : costs_.planes, draws, columns()) +
           factor_count(method) * cost::factorization(factor_size(method));
  }

  /// A class's own block strays from the pooled one by about the root of its unknowns over its loss.
  double pooled_steps() const {
    const double guess = std::min(cost::slight_row_loss, cost::loss_times_stiffness / (stiffness().mean + 1e-300));
    const double loss = costs_.rows * row_loss_.value_or(guess) + 1e-100;
    return cost::pooled.steps + cost::steps_per_stray * std::sqrt(costs_.planes * costs_.cols / loss);
  }

  double fit_cost(Method method) const {
    // A smoothed hinge's curvature grows with the margin, and a partial Hessian's steps with the root of that.
    const double strain = method == Method::newton ? 1 : std::max(1.0, std::sqrt(problem_.margin / cost::easy_margin));
    return fit_cost(method, strain * (method == Method::pooled_lbfgs ? pooled_steps() : habits(method).steps));
  }
  double fit_cost(Method method, double steps) const {
    return steps * step_cost(method) + cost::refreshes * refresh_cost(method, least_draws(method));
  }

  double dense_epoch_cost() const {
    return shared_pass() / cost::precise_over_rough +
           costs_.rows * (cost::dual_row(to_double(problem_.planes)) + cost::dual_entry * costs_.cols);
  }

  /// Dense rows all meet each other, so they must be short beside the penalty, or few beside the unknowns.
  bool dense_dual_pays() const {
    const double primal = primal_cost();
    if (cost::least_epochs * dense_epoch_cost() > primal) return false;
    // So few rows can often be separated, and then most settle however stiff they are. A few epochs will show.
    const bool few = costs_.rows < cost::separable_rows * costs_.planes * costs_.cols;
    if (few && problem_.coupled() && !row_space_pays()) return is_finite(stiffness().mean);
    const double crowding = 1 + costs_.rows / (cost::rows_per_unknown * costs_.planes * costs_.cols);
    const double epochs = cost::least_epochs + cost::epochs_per_stiffness * crowding * std::sqrt(stiffness().mean);
    return epochs * dense_epoch_cost() < primal;
  }

  bool sparse_dual_pays() const {
    const double hessian = dual_advantage() * costs_.planes * cost::factorization(costs_.cols);
    if (hessian < costs_.pass()) return false;
    const RowStiffness& stiffness = this->stiffness();
    const double epochs = std::max(std::clamp(stiffness.mean, 1.0, 10.0), std::cbrt(stiffness.mean));
    if (!is_finite(stiffness.mean) || hessian < epochs * costs_.pass()) return false;
    // With many classes a primal method's steps are dear and many, unless the diagonal knows a table's categories.
    const double leeway = costs_.planes > 1 && !stiffness.equally_long ? cost::many_class_leeway : dual_advantage();
    if (stiffness.mean < cost::mild_stiffness * leeway) return true;
    return costs_.rows < cost::rows_per_own_column * leeway * costs_.cols &&
           stiffness.mean < cost::shared_over_own * stiffness.own;
  }

  bool row_space_pays() const {
    if (costs_.sparse || !problem_.penalty.quadratic() || problem_.distributed()) return false;
    const double products = cost::multiply_add / 2 * costs_.rows * costs_.rows * costs_.cols;
    const double twin = cost::twin_factorizations * costs_.planes * cost::factorization(costs_.rows);
    return 2 * costs_.rows < costs_.cols && products + twin < cost::wide_passes * costs_.pass();
  }

  /// In unpenalised columns a sample may be separable where the whole is not.
  bool sample_pays() const {
    return problem_.penalty.covers_all() && !problem_.distributed() && !problem_.soft &&
           cost::rows_over_sample * sample_rows() * to_double(problem_.classes()) <= costs_.rows;
  }

  const Problem& problem_;
  Costs costs_;
  std::optional<double> row_loss_;
  mutable std::optional<RowStiffness> stiffness_;
};

}  // namespace hyperplane::detail

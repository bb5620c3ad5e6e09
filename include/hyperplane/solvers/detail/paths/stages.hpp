// What the paths share: a series of easier fits of the same rows, and the true objective of what these suggest.
#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include <hyperplane/solvers/detail/certificate/proof_rules.hpp>

namespace hyperplane::detail {

class Stages {
 public:
  using Fit = FunctionRef<Report(const Goal&, const Problem&, Parameters&, Monitor&)>;

  /// `best` holds the start, and follows the candidates.
  Stages(const Goal& goal, const Problem& problem, Parameters& best, Monitor& monitor, Fit fit)
      : goal_(goal), problem_(problem), best_(best), monitor_(monitor), fit_(fit) {}

  const Problem& problem() const { return problem_; }
  double tolerance() const { return goal_.tolerance; }
  const Parameters& best() const { return best_; }
  double value() const { return value_; }

  /// Its objective times `unit` is told as progress.
  Report fit(Problem easier, double unit, double tolerance, Parameters& parameters) {
    easier.memory = &memory_;
    Monitor aside([&](const Progress& progress) { return monitor_.announce(progress.objective * unit); });
    Report report = fit_({tolerance, goal_.max_passes - monitor_.passes()}, easier, parameters, aside);
    monitor_.absorb(report);
    return report;
  }

  /// Keeps parameters, made longer by a share, if they are the best yet. Where no row falls short of its margin, an
  /// error in one costs far more than longer weights do.
  void consider(Parameters candidate, double lengthening = 0) {
    scale(1 + lengthening, candidate.data(), candidate.size());
    problem_.penalty.confine(problem_.weights(candidate));
    if (const double value = objective_of(candidate); value < value_) {
      value_ = value;
      best_ = std::move(candidate);
    }
  }

  /// The relative gap of the best, given a bound on the optimum.
  double gap_to(double lowest) const { return relative_gap(value_, value_ - lowest); }

  [[nodiscard]] bool record() { return monitor_.record(value_); }

  Report finish(Stop stop, std::optional<double> gap = {}) {
    monitor_.note_gap(gap);
    return monitor_.finish(stop, value_);
  }

 private:
  /// On centred columns. The objective is convex, so the two ends of what rounding may do to the intercept bound it.
  double objective_of(Parameters parameters) {
    if (!memory_.statistics) memory_.statistics = std::make_shared<const DataStatistics>(problem_, monitor_);
    const DataStatistics& statistics = *memory_.statistics;
    Objective objective(problem_, monitor_, statistics.shifts);
    if (statistics.has_far_column()) objective.shift_tiles();
    const double rounding = 2e-16 * largest_offset(problem_.weights(parameters).read_only(), statistics.shifts);
    move_origin(problem_, statistics.shifts, 1, parameters);
    *problem_.intercepts(parameters) += rounding;
    const double value = objective.value(parameters);
    if (rounding * statistics.total_weight < 1e-13 * value) return value;
    *problem_.intercepts(parameters) -= 2 * rounding;
    return std::max(value, objective.value(parameters));
  }

  Goal goal_;
  const Problem& problem_;
  Parameters& best_;
  Monitor& monitor_;
  Fit fit_;
  FitMemory memory_;
  double value_ = infeasible;
};

}  // namespace hyperplane::detail

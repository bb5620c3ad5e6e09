// The objective and its gradient, in one read of the data: each tile gets its scores, loss and gradient while in cache.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include <hyperplane/math/detail/design/standardizer.hpp>
#include <hyperplane/solvers/detail/loss/loss.hpp>
#include <hyperplane/solvers/detail/parameters.hpp>
#include <hyperplane/solvers/detail/problem.hpp>
#include <hyperplane/solvers/report.hpp>

namespace hyperplane::detail {

/// Parameters, and what the objective gave for them.
struct Point {
  Parameters parameters;
  /// Of the smooth part: all but the L1 term.
  Parameters gradient{};
  double value = 0;
};

class Objective {
 public:
  /// With shifts, parameters refer to the shifted features, which keeps intercepts apart from weights. The data is
  /// not touched: the shift goes into the intercepts on the way in and into the gradient on the way out.
  Objective(const Problem& problem, Monitor& monitor, std::span<const Shift> shifts = {})
      : problem_(problem), monitor_(monitor), shifts_(shifts), pass_(problem.pass()), intercepts_(problem.planes) {}

  /// From now on, each tile is shifted instead. That is slower, but loses no digits to a column far from 0.
  void shift_tiles() { centred_.emplace(problem_.design, std::exchange(shifts_, {})); }

  /// From now on, `evaluate` keeps each row's residuals.
  void keep_residuals() {
    residuals_ = dense_in(kept_, problem_.planes, problem_.rows(), Layout::rows);
    for (Index k = 0; k < residuals_.rows; ++k) {
      std::fill(residuals_.at(k, residuals_.cols), residuals_.at(k + 1), 0.0F);
    }
  }

  /// Those of the latest evaluation: a row per hyperplane, padded to whole packs, without the row weights.
  Strided<const float> residuals() const { return residuals_.read_only(); }

  int threads() const { return problem_.threads; }

  /// Fills in the value and the gradient.
  void evaluate(Point& point) {
    point.gradient.resize(problem_.size());
    point.value = run(point.parameters, point.gradient);
    finish_gradient(point);
  }

  /// The value alone, for about half the work.
  double value(const Parameters& parameters) {
    Parameters intercept_gradient(problem_.planes);
    return run(parameters, intercept_gradient);
  }

  double penalty(const Parameters& parameters) const {
    return sum_over_slices(problem_.weight_count(), problem_.threads, [&](Range slice) {
      const double* weights = parameters.data() + slice.begin;
      double sum = problem_.l2 > 0 ? problem_.l2 / 2 * dot(weights, weights, slice.size()) : 0;
      if (problem_.l1 > 0) sum += problem_.l1 * Eigen::VectorXd::Map(weights, slice.size()).lpNorm<1>();
      return sum;
    });
  }

 private:
  /// `gradient` has room for all parameters, or for just the intercepts.
  double run(const Parameters& parameters, Parameters& gradient) {
    for (Index k = 0; k < problem_.planes; ++k) {
      intercepts_[k] = problem_.intercepts(parameters)[k] - offset(problem_.weights(parameters), k, shifts_);
    }
    const Index weights = gradient.size() - problem_.planes;
    const double loss =
        pass_.run(gradient.data(), gradient.size(), [&](Range rows, double* sums, Workspace& workspace) {
          return add_rows(rows, parameters, weights > 0 ? sums : nullptr, sums + weights, workspace);
        });
    monitor_.count_pass();
    return loss + penalty(parameters);
  }

  double add_rows(Range rows, const Parameters& parameters, double* weight_gradient, double* intercept_gradient,
                  Workspace& workspace) const {
    const Index planes = problem_.planes;
    double loss = 0;
    problem_.design.for_each_tile(rows, planes, workspace.loaded, [&](Index first, const Tile& loaded) {
      const Tile tile = centred_ ? centred_->apply(loaded, workspace.derived) : loaded;
      const Strided<double> scores = dense_in(workspace.scores, planes, tile.rows(), Layout::rows);
      fill_rows(intercepts_.data(), scores);
      tile.add_scores(problem_.weights(parameters), scores);
      loss +=
          apply_loss({scores, problem_.targets.data() + first,
                      problem_.row_weights.empty() ? nullptr : problem_.row_weights.data() + first,
                      residuals_.data ? residuals_.middle_cols(first, tile.rows()) : residuals_, intercept_gradient});
      if (weight_gradient) {
        tile.add_gradient(scores.read_only(), problem_.design.planes(weight_gradient, planes), workspace.derived);
      }
    });
    return loss;
  }

  void finish_gradient(Point& point) const {
    const auto weights = problem_.weights(point.gradient);
    double* intercepts = problem_.intercepts(point.gradient);
    for (Index k = 0; k < problem_.planes; ++k) {
      for (const Shift& shift : shifts_) {
        weights(k, shift.column) = shift.constant ? 0 : weights(k, shift.column) - shift.centre * intercepts[k];
      }
      if (!problem_.intercept) intercepts[k] = 0;
    }
    if (problem_.l2 > 0) {
      add_scaled(problem_.l2, point.parameters.data(), point.gradient.data(), problem_.weight_count());
    }
  }

  const Problem& problem_;
  Monitor& monitor_;
  std::span<const Shift> shifts_;
  std::optional<Standardizer> centred_;
  Pass pass_;
  Eigen::VectorXd intercepts_;
  Buffer<float> kept_;
  Strided<float> residuals_;
};

}  // namespace hyperplane::detail

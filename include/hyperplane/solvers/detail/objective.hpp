// The objective and its gradient, in one read of the data: each tile gets its scores, loss and gradient while in cache.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include <hyperplane/math/detail/design/rough_products.hpp>
#include <hyperplane/math/detail/design/standardizer.hpp>
#include <hyperplane/solvers/detail/monitor.hpp>
#include <hyperplane/solvers/detail/parameters.hpp>
#include <hyperplane/solvers/detail/problem.hpp>

namespace hyperplane::detail {

/// Parameters, and what the objective gave for them.
struct Point {
  Parameters parameters;
  /// Of the smooth part: all but the L1 term.
  Parameters gradient{};
  double value = 0;
  /// Whether they come from products in `float`, on which no proof may rest.
  bool rough = false;
};

/// A tile's worth of numbers for each hyperplane, padded with zeros.
inline Strided<double> zero_tile(Buffer<double>& buffer, Index planes, Index rows) {
  const Strided<double> tile = dense_in(buffer, planes, rows, Layout::rows);
  std::fill_n(tile.data, tile.rows * tile.row_step, 0.0);
  return tile;
}

class Objective {
 public:
  /// Replaces the scores of the rows from `first` on by weighted residuals, and returns a number to be summed.
  using Convert = FunctionRef<double(Index first, const LossTile&, Workspace&)>;

  /// With shifts, parameters refer to the shifted features, which keeps intercepts apart from weights. The data is
  /// not touched: the shift goes into the intercepts on the way in and into the gradient on the way out.
  Objective(const Problem& problem, Monitor& monitor, std::span<const Shift> shifts = {})
      : problem_(problem), monitor_(monitor), shifts_(shifts), pass_(problem.pass()), intercepts_(problem.planes) {}

  /// From now on, each tile is shifted instead. That is slower, but loses no digits to a column far from 0.
  void shift_tiles() { centred_.emplace(problem_.design, std::exchange(shifts_, {})); }

  bool shifts_tiles() const { return centred_.has_value(); }

  /// Whether gradients come from products in `float`. The rows must be dense.
  void set_rough(bool rough) { rough_ = rough; }
  bool rough() const { return rough_ && !shifts_tiles(); }

  /// From now on, `evaluate` keeps each row's residuals.
  void keep_residuals() {
    residuals_ = dense_in(kept_, problem_.planes, problem_.rows(), Layout::rows);
    for (Index k = 0; k < residuals_.rows; ++k) {
      std::fill(residuals_.at(k, residuals_.cols), residuals_.at(k + 1), 0.0F);
    }
  }

  /// Those of the latest evaluation: a row per hyperplane, padded to whole packs, without the row weights.
  Strided<float> residuals() const { return residuals_; }

  /// Some rows of them, as a tile.
  Strided<double> residual_tile(Range rows, Buffer<double>& buffer) const {
    const Strided<double> tile = zero_tile(buffer, problem_.planes, rows.size());
    copy(residuals_.middle_cols(rows.begin, rows.size()).read_only(), tile);
    return tile;
  }

  int threads() const { return problem_.threads; }

  /// Fills in the value and the gradient.
  void evaluate(Point& point) {
    point.value = sweep(point.parameters, &point.gradient, [&](Index first, const LossTile& tile, Workspace&) {
      return apply_loss(tile, residuals_.data ? residuals_.middle_cols(first, tile.scores.cols) : residuals_);
    });
    point.rough = rough();
    point.value += penalty(point.parameters);
    problem_.penalty.add_gradient(problem_.weights(point.parameters).read_only(), point.gradient.data());
  }

  /// The value alone, for about half the work.
  double value(const Parameters& parameters) {
    return sweep(parameters, nullptr, [](Index, const LossTile& tile, Workspace&) { return apply_loss(tile); }) +
           penalty(parameters);
  }

  double penalty(const Parameters& parameters) const {
    return problem_.penalty.value(problem_.weights(parameters), problem_.threads);
  }

  /// Moves weights that lie outside their bounds onto them.
  void confine(Parameters& parameters) const { problem_.penalty.confine(problem_.weights(parameters)); }

  /// Sets `change` to the loss's Hessian times `step`, and returns the divergence of that tilt of the kept residuals.
  /// With `freeze`, those that make it infeasible lose their curvature until the next evaluation.
  double tilt(const Parameters& step, Parameters& change, bool freeze) {
    return sweep(step, &change, [&](Index first, const LossTile& tile, Workspace& workspace) {
      const Strided<double> residuals = residual_tile({first, first + tile.scores.cols}, workspace.column_factors);
      const double divergence = apply_tilt(tile, residuals);
      if (freeze) copy(residuals.read_only(), residuals_.middle_cols(first, residuals.cols));
      return divergence;
    });
  }

  /// The one pass over the rows. Sets `gradient`, unless it is null, to X' times the converted scores.
  /// Without parameters it takes no products for the scores, which are 0.
  double sweep(const Parameters& parameters, Parameters* gradient, Convert convert) {
    const bool scored = parameters.size() > 0;
    // The weights of nearly dependent columns grow far larger than their spreads suggest.
    if (scored && largest_offset(problem_.weights(parameters), shifts_) > 1e5) shift_tiles();
    for (Index k = 0; k < problem_.planes; ++k) {
      intercepts_[k] =
          scored ? problem_.intercepts(parameters)[k] - offset(problem_.weights(parameters), k, shifts_) : 0;
    }
    const bool in_float = gradient && rough();
    const Index scored_cols = scored ? problem_.cols() : 0;
    if (in_float) rough_products_.set_weights(problem_.weights(parameters).middle_cols(0, scored_cols));
    const Index weights = gradient ? problem_.weight_count() : 0;
    Parameters& sums = gradient ? *gradient : unused_;
    sums.resize(weights + problem_.planes);
    const double total = pass_.run(sums.data(), sums.size(), [&](Range rows, double* part, Workspace& workspace) {
      double sum = 0;
      const auto add = [&](Index first, Strided<double> scores) {
        sum += convert(first, problem_.loss_tile(first, scores, part + weights), workspace);
      };
      if (in_float) {
        rough_products_.run(problem_.design, rows, intercepts_.data(), add,
                            problem_.design.planes(part, problem_.planes), workspace);
        return sum;
      }
      problem_.design.for_each_tile(rows, problem_.planes, workspace.loaded, [&](Index first, const Tile& loaded) {
        const Tile tile = centred_ ? centred_->apply(loaded, workspace.derived) : loaded;
        const Strided<double> scores = dense_in(workspace.scores, problem_.planes, tile.rows(), Layout::rows);
        fill_rows(intercepts_.data(), scores);
        if (scored) tile.add_scores(problem_.weights(parameters), scores);
        add(first, scores);
        if (gradient) {
          tile.add_gradient(scores.read_only(), problem_.design.planes(part, scores.rows), workspace.derived);
        }
      });
      return sum;
    });
    monitor_.count_pass();
    if (gradient) shift_gradient(*gradient);
    return total;
  }

 private:
  void shift_gradient(Parameters& gradient) const {
    const auto weights = problem_.weights(gradient);
    double* intercepts = problem_.intercepts(gradient);
    for (Index k = 0; k < problem_.planes; ++k) {
      for (const Shift& shift : shifts_) {
        weights(k, shift.column) = shift.constant ? 0 : weights(k, shift.column) - shift.centre * intercepts[k];
      }
      if (!problem_.intercept) intercepts[k] = 0;
    }
  }

  const Problem& problem_;
  Monitor& monitor_;
  std::span<const Shift> shifts_;
  std::optional<Standardizer> centred_;
  bool rough_ = false;
  RoughProducts rough_products_;
  Pass pass_;
  Eigen::VectorXd intercepts_;
  Parameters unused_;
  Buffer<float> kept_;
  Strided<float> residuals_;
};

}  // namespace hyperplane::detail

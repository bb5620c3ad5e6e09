// Without a penalty there is no optimum if and only if some direction V separates (Albert and Anderson, 1984):
//   margin = (V[own class] - V[rival class]) x >= 0   for every row and rival, and > 0 for some
// Near the infimum, the separated pairs of a row and a rival have faded. So V is sought as the part of the parameters
// that gives all other pairs a margin of 0, and is then checked on every row.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include <hyperplane/solvers/detail/certificate/duality_gap.hpp>
#include <hyperplane/solvers/detail/certificate/subspace_hessian.hpp>
#include <hyperplane/solvers/detail/hessian_diagonal.hpp>

namespace hyperplane::detail {

/// It works on a twin of the problem whose residuals are made up: 0 for a faded pair, and alike for the others.
class SeparationSearch {
 public:
  explicit SeparationSearch(const Context& context)
      : twin_(with_even_rows(context)),
        centred_(twin_, context.statistics, context.costs, context.monitor),
        context_(centred_.context()),
        marks_(context_.objective.residuals()),
        shifted_(twin_.design, context.statistics.shifts) {
    constexpr float least_probability = 1e-4F;
    const Strided<float> residuals = context.objective.residuals();
    for (Index row = 0; row < twin_.rows(); ++row) {
      for (Index k = 0; k < twin_.planes; ++k) marks_(k, row) = 0;
      for_each_rival(
          row, [&](Index k) { std::abs(residuals(k, row)) < least_probability ? void(++faded_) : revive(k, row); });
    }
    faded_ = twin_.sum(faded_);
  }

  /// A separating direction for the centred columns, if the parameters lead to one. Without the `whole` Hessian, it
  /// finds only those along weights that no lasting pair meets.
  std::optional<Parameters> find(const Parameters& parameters, bool whole) {
    constexpr int most_rounds = 8;
    for (int round = 0; round < most_rounds && faded_ > 0; ++round) {
      Parameters direction = parameters;
      whole ? project(direction) : keep_untouched(direction);
      clean(direction);
      const auto [positive, negative, revived] = check_margins(direction);
      if (negative == 0 && positive > 0) return direction;
      if (revived == 0) break;
      faded_ -= revived;
    }
    return std::nullopt;
  }

 private:
  /// Only which pairs count matters, so no heavy or long row should drown the others.
  static Problem with_even_rows(const Context& context) {
    Problem twin = context.problem;
    twin.row_weights.resize(to_size(twin.rows()), 1);
    const double mean_weight = context.statistics.total_weight / context.statistics.rows;
    for (std::size_t row = 0; row < twin.row_weights.size(); ++row) {
      twin.row_weights[row] /= mean_weight * (double{context.statistics.leverages[row]} + 1e-37);
    }
    return twin;
  }

  /// A single hyperplane is its own rival.
  template <class Visit>
  void for_each_rival(Index row, const Visit& visit) const {
    for (Index k = 0; k < twin_.planes; ++k) {
      if (twin_.planes == 1 || k != twin_.target(row)) visit(k);
    }
  }

  void revive(Index k, Index row) {
    marks_(k, row) = 1 / static_cast<float>(twin_.classes());
    if (twin_.planes > 1) marks_(twin_.target(row), row) -= marks_(k, row);
  }

  /// Takes off what the lasting pairs see. Each round measures that on the rows anew, and so gains digits.
  void project(Parameters& direction) {
    SubspaceHessian hessian(context_, PenaltyGaps::columns_above(context_.statistics, 0), 1);
    hessian.factor();
    Parameters seen;
    for (int round = 0; round < 3; ++round) {
      context_.objective.tilt(direction, seen, false);
      add_scaled(1, hessian.solve(seen).step, direction);
    }
    // The weights of two classes that stay together can then cancel exactly.
    const Index held = held_class(twin_);
    if (held < 0) return;
    Parameters reference(twin_.cols() + 1);
    Parameters plane(reference.size());
    get_plane(twin_, direction, held, reference.data());
    for (Index k = 0; k < twin_.planes; ++k) {
      get_plane(twin_, direction, k, plane.data());
      add_scaled(-1, reference, plane);
      set_plane(twin_, plane.data(), k, direction);
    }
  }

  void keep_untouched(Parameters& direction) const {
    Parameters diagonal;
    write_hessian_diagonal(context_, shifted_, diagonal);
    for (Index i = 0; i < direction.size(); ++i) direction[i] = diagonal[i] > 0 ? 0 : direction[i];
  }

  /// Sets to 0 what is only rounding, as judged by its effect on a usual row.
  void clean(Parameters& direction) const {
    Parameters effects = direction.cwiseAbs();
    for (Index k = 0; k < twin_.planes; ++k) {
      for (Index col = 0; col < twin_.cols(); ++col) {
        twin_.weights(effects)(k, col) *= std::sqrt(context_.statistics.usual_square(col));
      }
    }
    const double least = 1e-10 * effects.maxCoeff();
    for (Index i = 0; i < direction.size(); ++i) direction[i] = effects[i] > least ? direction[i] : 0;
  }

  /// Counts the margins above and below 0 by more than their rounding errors, and the faded pairs among the latter,
  /// which last from now on.
  std::array<double, 3> check_margins(const Parameters& direction) {
    constexpr double rounding = 1e-13;
    const Parameters squares = direction.cwiseAbs2();
    std::array<double, 3> counts{};
    twin_.pass().run(counts.data(), 3, [&](Range rows, double* sums, Workspace& space) {
      twin_.design.for_each_tile(rows, twin_.planes, space.loaded, [&](Index first, const Tile& tile) {
        const auto score = [&](const Tile& cells, const Parameters& planes, Buffer<double>& buffer) {
          const Strided<double> scores = dense_in(buffer, twin_.planes, tile.rows(), Layout::rows);
          fill_rows(twin_.intercepts(planes), scores);
          cells.add_scores(twin_.weights(planes), scores);
          return scores;
        };
        const auto scores = score(shifted_.apply(tile, space.derived), direction, space.scores);
        const auto sizes = score(shifted_.apply<Power::two>(tile, space.derived), squares, space.column_factors);
        for (Index i = 0; i < tile.rows(); ++i) {
          const Index own = twin_.target(first + i);
          for_each_rival(first + i, [&](Index k) {
            const bool single = twin_.planes == 1;
            const double margin = single ? to_double(2 * own - 1) * scores(0, i) : scores(own, i) - scores(k, i);
            const double error = rounding * std::sqrt(sizes(k, i) + (single ? 0 : sizes(own, i)));
            if (is_finite(margin) && margin >= -error) {
              sums[0] += margin > 1000 * error;
              return;
            }
            ++sums[1];
            if (marks_(k, first + i) != 0) return;
            ++sums[2];
            revive(k, first + i);
          });
        }
      });
      return 0.0;
    });
    context_.monitor.count_pass();
    return counts;
  }

  Problem twin_;
  CentredObjective centred_;
  Context context_;
  Strided<float> marks_;
  Standardizer shifted_;
  double faded_ = 0;
};

}  // namespace hyperplane::detail

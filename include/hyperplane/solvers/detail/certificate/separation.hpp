// Without a penalty there is no optimum if and only if some direction V separates (Albert and Anderson, 1984):
//   margin = (V[own class] - V[rival class]) x >= 0   for every row and rival, and > 0 for some
// Near the infimum, the separated pairs of a row and a rival have faded. So V is sought as the part of the parameters
// that gives all other pairs a margin of 0, and is then checked on every row. V has only the columns that neither a
// penalty nor a bound holds back.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include <hyperplane/solvers/detail/certificate/duality_gap.hpp>
#include <hyperplane/solvers/detail/certificate/separating_column.hpp>
#include <hyperplane/solvers/detail/certificate/subspace_hessian.hpp>

namespace hyperplane::detail {

/// It works on a twin of the problem whose residuals are made up: 0 for a faded pair, and alike for the others.
class SeparationSearch {
 public:
  explicit SeparationSearch(const Context& context)
      : twin_(with_even_rows(context)),
        statistics_(twin_, context.monitor),
        centred_(twin_, statistics_, context.costs, context.monitor),
        context_(centred_.context()),
        marks_(context_.objective.residuals()),
        holds_(Matrix<float>::Zero(twin_.planes, twin_.rows())),
        shifted_(twin_.design, context.statistics.shifts) {
    constexpr float least_probability = 1e-4F;
    const Strided<float> residuals = context.objective.residuals();
    for (Index row = 0; row < twin_.rows(); ++row) {
      for (Index k = 0; k < twin_.planes; ++k) marks_(k, row) = 0;
      for_each_rival(row, [&](Index k) {
        const float probability = std::abs(residuals(k, row));
        holds_(k, row) = probability < 1e-25F ? loose : firm;
        probability < least_probability ? void(++faded_) : revive(k, row);
      });
    }
    faded_ = twin_.sum(faded_);
  }

  /// A separating direction for the centred columns, if the parameters lead to one.
  std::optional<Parameters> find(const Parameters& parameters) {
    constexpr int most_rounds = 20;
    std::vector<int> columns = PenaltyGaps::columns_above(context_, PenaltyGaps::unpenalized_band - 1);
    std::erase_if(columns, [&](int col) {
      const bool held = twin_.planes == 1 && twin_.penalty.of(col).at_bound(twin_.weights(parameters)(0, col));
      return held || !(can_run_off(twin_, col, 1) || can_run_off(twin_, col, -1));
    });
    for (int round = 0; round < most_rounds && faded_ > 0 && !columns.empty(); ++round) {
      Parameters direction = within(columns, parameters);
      project(columns, direction);
      clean(direction);
      if (drop_blocked(columns, direction)) continue;
      const auto [positive, negative] = check_margins(direction);
      if (negative == 0 && positive > 0) return direction;
      if (!tighten()) break;
    }
    return std::nullopt;
  }

 private:
  static constexpr float firm = 1e-7F;
  static constexpr float loose = 1e-12F;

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
    holds_(k, row) = 0;
    marks_(k, row) = 1 / static_cast<float>(twin_.classes());
    if (twin_.planes > 1) marks_(twin_.target(row), row) -= marks_(k, row);
  }

  void add_holds(float sign) {
    for (Index k = 0; k < holds_.rows(); ++k) {
      for (Index row = 0; row < holds_.cols(); ++row) marks_(k, row) += sign * holds_(k, row);
    }
  }

  Parameters within(const std::vector<int>& columns, const Parameters& parameters) const {
    Parameters part = Parameters::Zero(parameters.size());
    for (Index k = 0; k < twin_.planes; ++k) {
      for (const int col : columns) twin_.weights(part)(k, col) = twin_.weights(parameters)(k, col);
      twin_.intercepts(part)[k] = twin_.intercepts(parameters)[k];
    }
    return part;
  }

  /// Drops the columns in which the direction runs into a bound, and returns whether there were any.
  bool drop_blocked(std::vector<int>& columns, const Parameters& direction) const {
    return 0 < std::erase_if(columns, [&](int col) {
             const double move = twin_.weights(direction)(0, col);
             return move != 0 && !can_run_off(twin_, col, move);
           });
  }

  /// Takes off what the lasting pairs see, with the least change to the others' margins. Each round measures that on
  /// the rows anew, and so gains digits.
  void project(const std::vector<int>& columns, Parameters& direction) {
    SubspaceHessian hessian(context_, columns, 1);
    add_holds(1);
    hessian.factor();
    add_holds(-1);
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

  /// Counts the margins above and below 0 by more than their rounding errors. The holds of the latter change sign.
  std::array<double, 2> check_margins(const Parameters& direction) {
    constexpr double rounding = 1e-13;
    const Parameters squares = direction.cwiseAbs2();
    std::array<double, 2> counts{};
    twin_.pass().run(counts.data(), 2, [&](Range rows, double* sums, Workspace& space) {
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
            holds_(k, first + i) = -holds_(k, first + i);
          });
        }
      });
      return 0.0;
    });
    context_.monitor.count_pass();
    return counts;
  }

  /// Faded pairs whose margins were negative are held more firmly or, if all were already, last from now on. Returns
  /// false if there are none.
  bool tighten() {
    const auto count = [&](float hold) {
      return twin_.sum(to_double(std::count(holds_.data(), holds_.data() + holds_.size(), hold)));
    };
    const double slipped = count(-loose);
    const double failed = slipped + count(-firm);
    const bool revives = slipped == 0;
    for (Index k = 0; k < holds_.rows(); ++k) {
      for (Index row = 0; row < holds_.cols(); ++row) {
        if (holds_(k, row) < 0) revives ? revive(k, row) : void(holds_(k, row) = firm);
      }
    }
    faded_ -= revives ? failed : 0;
    return failed > 0;
  }

  Problem twin_;
  DataStatistics statistics_;
  CentredObjective centred_;
  Context context_;
  Strided<float> marks_;
  Matrix<float> holds_;  // how firmly a projection keeps each faded pair's margin
  Standardizer shifted_;
  double faded_ = 0;
};

}  // namespace hyperplane::detail

// The mean and the spread of each column, from one read of the data.
#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

#include <hyperplane/math/detail/design/centres.hpp>
#include <hyperplane/math/detail/design/pass.hpp>
#include <hyperplane/math/detail/design/standardizer.hpp>

namespace hyperplane::detail {

/// Each column's weighted mean and mean square, measured from its centre.
class Moments {
 public:
  /// Sums are taken by `add`, in a pass over `size()` numbers, and then go to `finish`.
  Moments(const Design& design, std::span<const Shift> shifts) : design_(design), centred_(design, shifts) {}

  Index size() const { return 2 * design_.cols(); }

  /// `weights` is one row. Returns the tile's squared distances from the centres.
  Tile add(const Tile& tile, Strided<const double> weights, double* sums, TileBuffer& buffer) const {
    const Tile squared = centred_.apply<Power::two>(tile, buffer);
    tile.add_gradient(weights, design_.planes(sums, 1), buffer);
    squared.add_gradient(weights, design_.planes(sums + design_.cols(), 1), buffer);
    return squared;
  }

  /// A constant column gets exact zeros.
  void finish(const Eigen::VectorXd& sums, double total_weight, Eigen::VectorXd& means,
              Eigen::VectorXd& mean_squares) const {
    means = sums.head(design_.cols()) / total_weight;
    mean_squares = sums.tail(design_.cols()) / total_weight;
    for (Index col = 0; col < design_.cols(); ++col) {
      const double centre = centred_.centre(col);
      means[col] = centre != 0 && mean_squares[col] == 0 ? 0 : means[col] - centre;
    }
  }

 private:
  const Design& design_;
  Standardizer centred_;
};

/// `weights` has one for each row, or none.
inline std::vector<double> column_means(const Design& design, std::span<const double> weights, int threads) {
  const std::vector<double> ones(to_size(design.tile_rows(1)), 1);
  std::vector<double> means(to_size(design.cols()));
  const auto add = [&](Range rows, double* sums, Workspace& space) {
    double weight = 0;
    design.for_each_tile(rows, 1, space.loaded, [&](Index first, const Tile& tile) {
      const double* const own = weights.empty() ? ones.data() : weights.data() + first;
      tile.add_gradient(row_major(own, 1, tile.rows()), design.planes(sums, 1), space.derived);
      weight = std::accumulate(own, own + tile.rows(), weight);
    });
    return weight;
  };
  const double total = Pass(design.rows(), design.row_entries(), threads).run(means.data(), design.cols(), add);
  for (double& mean : means) mean /= total;
  return means;
}

struct ColumnSpreads {
  Eigen::VectorXd means;
  /// Divided by the number of rows.
  Eigen::VectorXd variances;
};

inline ColumnSpreads column_spreads(const Design& design, int threads) {
  if (design.rows() == 0 || design.cols() == 0) fail("x has no rows or no columns; give at least one of each");
  const Centres centres = find_centres(design, true);
  const Moments moments(design, centres.shifts());
  const std::vector<double> ones(to_size(design.tile_rows(1)), 1);
  Eigen::VectorXd totals(moments.size());
  Pass(design.rows(), design.row_entries(), threads)
      .run(totals.data(), totals.size(), [&](Range rows, double* sums, Workspace& space) {
        design.for_each_tile(rows, 1, space.loaded, [&](Index /*first*/, const Tile& tile) {
          moments.add(tile, row_major(ones.data(), 1, tile.rows()), sums, space.derived);
        });
        return 0.0;
      });

  ColumnSpreads spreads;
  moments.finish(totals, to_double(design.rows()), spreads.means, spreads.variances);
  for (Index col = 0; col < design.cols(); ++col) {
    if (!is_finite(spreads.variances[col])) reject_column(design, col);
    spreads.variances[col] = std::max(spreads.variances[col] - spreads.means[col] * spreads.means[col], 0.0);
    spreads.means[col] += centres.values[col];
  }
  return spreads;
}

}  // namespace hyperplane::detail

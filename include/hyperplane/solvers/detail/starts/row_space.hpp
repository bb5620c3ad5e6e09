// With an L2 penalty, the optimal weights are a combination of the rows. So data with far more columns than rows has a
// twin with only as many columns as rows (Hastie and Tibshirani, 2004):
//   X X' = L L',   W = V L^-1 X,   where V is the fit to L
#pragma once

#include <algorithm>
#include <vector>

#include <hyperplane/math/detail/linear_algebra/cholesky.hpp>
#include <hyperplane/solvers/detail/data_statistics.hpp>
#include <hyperplane/solvers/detail/objective.hpp>

namespace hyperplane::detail {

class RowSpace {
 public:
  RowSpace(const Problem& problem, const DataStatistics& statistics)
      : problem_(problem),
        statistics_(statistics),
        centred_(problem.design, statistics.shifts),
        twin_(problem.rows(), problem.rows()) {
    write_products(factor_.matrix(problem.rows()));
    factor_.factor(1e-13, problem.threads);
    factor_.write_lower(strided(twin_));
  }

  Problem twin() const {
    Problem twin = problem_;
    twin.design = Design(strided(twin_).read_only());
    return twin;
  }

  /// The parameters, for the shifted columns, that score the rows as the twin's do.
  Parameters expand(const Parameters& reduced) const {
    const Index planes = problem_.planes;
    Matrix<double> shares = Matrix<double>::Map(reduced.data(), planes, problem_.rows());
    for (Index k = 0; k < planes; ++k) factor_.solve_upper(&shares(k, 0));
    Parameters parameters(problem_.size());
    problem_.pass().run(parameters.data(), parameters.size(), [&](Range rows, double* sums, Workspace& workspace) {
      problem_.design.for_each_tile(rows, planes, workspace.loaded, [&](Index first, const Tile& tile) {
        centred_.apply(tile, workspace.derived)
            .add_gradient(strided(shares).middle_cols(first, tile.rows()).read_only(),
                          problem_.design.planes(sums, planes), workspace.derived);
      });
      return 0.0;
    });
    std::copy_n(reduced.data() + shares.size(), planes, problem_.intercepts(parameters));
    return parameters;
  }

 private:
  /// A slab of columns at a time, transposed so that the sum over them is one of outer products.
  void write_products(Strided<double> products) const {
    constexpr Index slab = 128;
    const Index rows = problem_.rows();
    const Index slabs = ceil_div(problem_.cols(), slab);
    const Index size = rows * products.row_step;
    const Index parts =
        std::min<Index>({8, slabs, part_count(0.01 * to_double(size * problem_.cols()), 4 * to_double(size))});
    std::vector<Buffer<double>> partials(to_size(parts));
    parallel_for(parts, problem_.threads, [&](Index part) {
      Strided<double> sums = products;
      if (part > 0) sums.data = partials[to_size(part)].reserve(size);
      std::fill_n(sums.data, size, 0.0);
      TileBuffer loaded;
      Buffer<double> storage;
      const Range own = part_of(slabs, part, parts);
      for (Index first = own.begin * slab; first < own.end * slab; first += slab) {
        const Range cols{first, std::min(first + slab, problem_.cols())};
        const Strided<double> columns = dense_in(storage, rows, cols.size(), Layout::columns);
        copy(problem_.design.slab(cols, loaded), columns);
        const auto before = [](const Shift& shift, Index col) { return shift.column < col; };
        auto shift = std::lower_bound(statistics_.shifts.begin(), statistics_.shifts.end(), cols.begin, before);
        for (; shift != statistics_.shifts.end() && shift->column < cols.end; ++shift) {
          Eigen::Map<Eigen::ArrayXd>(columns.at(0, shift->column - first), rows) -= shift->centre;
        }
        add_gram(columns.transposed().read_only(), sums);
      }
    });
    for (Index part = 1; part < parts; ++part) add_scaled(1, partials[to_size(part)].data(), products.data, size);
  }

  const Problem& problem_;
  const DataStatistics& statistics_;
  Standardizer centred_;
  Cholesky factor_;
  Matrix<double> twin_;
};

}  // namespace hyperplane::detail

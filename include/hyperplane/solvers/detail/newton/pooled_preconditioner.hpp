// The classes' blocks of the Hessian, taken to differ only in where their rows lie and in how much they bend, as linear
// discriminant analysis takes the classes to share a covariance:
//   block k = total[k] * [C + m m', m; m', 1] + l2 I,   m = class k's mean row, weighted by curvature
// So one Gram matrix serves all classes, and one factor all those whose totals are alike.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <vector>

#include <hyperplane/math/detail/linear_algebra/cholesky.hpp>
#include <hyperplane/solvers/detail/hessian.hpp>
#include <hyperplane/solvers/detail/newton/preconditioner.hpp>

namespace hyperplane::detail {

/// For dense rows, an intercept and an L2 penalty alone.
class PooledPreconditioner final : public Preconditioner {
 public:
  explicit PooledPreconditioner(const Context& context)
      : context_(context),
        problem_(context.problem),
        scales_(inverse_spreads(context.statistics)),
        totals_(to_size(problem_.planes)),
        covariance_(Matrix<double>::Zero(problem_.cols(), problem_.cols())),
        levels_(to_size(problem_.planes)) {}

  double refresh(double draws, bool /*precise*/) override {
    find_means();
    add_to_covariance(draws);
    return factor();
  }

  void apply(Parameters& values, double /*scale*/) override {
    const Index cols = problem_.cols();
    const double work = to_double(problem_.planes) * cost::solution(to_double(cols));
    parallel_ranges(problem_.planes, work, problem_.threads, [&](Range planes) {
      for (Index k = planes.begin; k < planes.end; ++k) {
        double* weights = problem_.weights(values).at(k);
        double& intercept = problem_.intercepts(values)[k];
        add_scaled(-intercept, mean(k), weights, cols);
        factors_[levels_[to_size(k)]].solve(weights);
        intercept = intercept / totals_[to_size(k)] - dot(mean(k), weights, cols);
      }
    });
    remove_class_mean(problem_, values);
  }

 private:
  /// From the columns' centres.
  double* mean(Index k) { return problem_.weights(means_).at(k); }

  void find_means() {
    context_.objective.sweep({}, &means_, [&](Index first, const LossTile& tile, Workspace&) {
      for (Index k = 0; k < problem_.planes; ++k) {
        context_.curvature.write_weighted({k, k}, {first, first + tile.scores.cols}, tile.scores.at(k));
        tile.intercept_gradient[k] += Eigen::VectorXd::Map(tile.scores.at(k), tile.scores.cols).sum();
      }
      return 0.0;
    });
    total_ = 0;
    for (Index k = 0; k < problem_.planes; ++k) {
      total_ += totals_[to_size(k)] = problem_.intercepts(means_)[k] + 1e-100;
      scale(1 / totals_[to_size(k)], mean(k), problem_.cols());
    }
  }

  /// It changes slowly, so earlier draws go on counting.
  void add_to_covariance(double draws) {
    const ImportanceSampler sampler(context_);
    const std::vector<double> thresholds = sampler.thresholds(draws / to_double(problem_.planes));
    const double threshold = std::accumulate(thresholds.begin(), thresholds.end(), 0.0) / to_double(problem_.planes);
    Matrix<double> fresh(problem_.cols(), problem_.cols());
    ++estimates_;
    Pass(problem_.rows(), draws * context_.costs.draw(context_.costs.cols) / context_.costs.rows, problem_.threads)
        .run(fresh.data(), fresh.size(), [&](Range rows, double* sums, Workspace& workspace) {
          write_part(sampler, threshold, rows, row_major(sums, fresh.rows(), fresh.cols()), workspace);
          return 0.0;
        });
    draws_ = draws + draws_ / 2;
    scale(1 - draws / draws_, covariance_.data(), covariance_.size());
    add_scaled(draws / draws_, fresh.data(), covariance_.data(), covariance_.size());
  }

  /// Each row is drawn for a class, and measured from that one's mean.
  void write_part(const ImportanceSampler& sampler, double threshold, Range rows, Strided<double> out,
                  Workspace& workspace) {
    constexpr Index depth = 128;
    const Index cols = problem_.cols();
    const Strided<float> sums = dense_in(workspace.rough_sums, cols, round_up(cols, widest_pack), Layout::rows);
    const Strided<float> chunk = dense_in(workspace.rough_scores, depth, sums.cols, Layout::rows);
    std::fill_n(sums.data, sums.rows * sums.row_step, 0.0F);
    std::fill_n(chunk.data, chunk.rows * chunk.row_step, 0.0F);
    double* centre = workspace.column_factors.reserve(cols);
    Draws draws;
    Index filled = 0;
    for (Index k = 0; k < problem_.planes; ++k) {
      const auto seed = static_cast<std::uint64_t>(estimates_ * problem_.planes + k);
      sampler.draw({k, k}, threshold, rows, Random(seed).next() + to_size(rows.begin), draws);
      double* roots = draws.weights.data();
      for (Index i = 0; i < draws.rows.count; ++i) roots[i] = std::sqrt(std::max(roots[i] / total_, 1e-30));
      std::copy_n(mean(k), cols, centre);
      for (const Shift& shift : context_.statistics.shifts) centre[shift.column] += shift.centre;
      for (Index first = 0; first < draws.rows.count;) {
        const RowSet some = draws.rows.part(first, std::min<Index>(16, depth - filled));
        standardize_runs<Power::one, true>(problem_.design.tile(some, Layout::rows, workspace.loaded).dense, centre,
                                           scales_.data(), roots + first, chunk.middle_rows(filled, some.count));
        first += some.count;
        filled = (filled + some.count) % depth;
        if (filled == 0) add_gram(chunk.read_only(), sums);
      }
    }
    add_gram(chunk.middle_rows(0, filled).read_only(), sums);
    copy(sums.middle_cols(0, cols).read_only(), out);
  }

  /// Totals are rounded to a few levels, which lie a factor of 3 apart or less if there are enough.
  double factor() {
    const double greatest = *std::max_element(totals_.begin(), totals_.end());
    const double span =
        std::log(greatest / std::max(*std::min_element(totals_.begin(), totals_.end()), 1e-6 * greatest));
    const double count = std::min(std::floor(span / std::log(3.0)) + 1, double{cost::pooled_factors});
    const double stride = span / count + 1e-9;
    // Allocated by this thread, so that the next method can use the memory again.
    std::array<Strided<double>, cost::pooled_factors> blocks{};
    for (Index k = 0; k < problem_.planes; ++k) {
      levels_[to_size(k)] =
          static_cast<std::size_t>(std::min(count - 1, std::log(greatest / totals_[to_size(k)]) / stride));
      blocks[levels_[to_size(k)]] = factors_[levels_[to_size(k)]].matrix(problem_.cols());
    }
    double pivot = 1;
    parallel_for(static_cast<Index>(count), problem_.threads, [&](Index level) {
      const Strided<double> block = blocks[to_size(level)];
      if (!block.data) return;
      const double total = greatest * std::exp(-stride * (to_double(level) + 0.5));
      for (Index i = 0; i < block.rows; ++i) {
        const double factor = total / scales_[to_size(i)];
        for (Index j = i; j < block.cols; ++j) block(i, j) = covariance_(i, j) * factor / scales_[to_size(j)];
        block(i, i) += problem_.penalty.curvature();
      }
      const double least = factors_[to_size(level)].factor(damping_for(false), problem_.threads);
      if (level == 0) pivot = least;  // the penalty props up the others more
    });
    return pivot;
  }

  Context context_;
  const Problem& problem_;
  std::vector<double> scales_;
  std::vector<double> totals_;
  double total_ = 0;
  Parameters means_;
  Matrix<double> covariance_;  // of the scaled columns, in the upper triangle
  std::array<Cholesky, cost::pooled_factors> factors_;
  std::vector<std::size_t> levels_;  // each class's factor
  double draws_ = 0;
  Index estimates_ = 0;
};

}  // namespace hyperplane::detail

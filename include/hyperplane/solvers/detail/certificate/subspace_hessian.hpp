// The exact Hessian in some columns and the intercepts, factored. Where columns nearly depend on each other, it is
// summed in a basis T that makes the largest orthogonal, so that it loses no valley to rounding:
//   (T' H T + T' ridge T) u = T' slopes,   step = -T u
#pragma once

#include <algorithm>
#include <numeric>
#include <optional>
#include <vector>

#include <hyperplane/math/detail/design/owned_rows.hpp>
#include <hyperplane/solvers/detail/certificate/intercept_hessian.hpp>
#include <hyperplane/solvers/detail/stiff_block.hpp>

namespace hyperplane::detail {

/// Columns have places among the chosen ones, and the intercept has the last.
class SubspaceHessian {
 public:
  static constexpr Index most_orthogonal = 64;

  /// The columns ascend. The context's curvature must have no guards. `scale` is the size of the objective.
  SubspaceHessian(const Context& context, std::vector<int> columns, double scale)
      : context_(context),
        problem_(context.problem),
        columns_(std::move(columns)),
        size_(std::ssize(columns_) + 1),
        held_(held_class(problem_)),
        unknowns_(unknowns_without(held_, problem_.planes, size_)),
        ridge_(size_) {
    // Far below any curvature that matters, but a slope with none at all must give a long step.
    for (Index j = 0; j + 1 < size_; ++j) {
      const int col = columns_[to_size(j)];
      ridge_[j] = problem_.penalty.of(col).l2 + 1e-30 * scale * context.statistics.mean_squares[col];
    }
    ridge_[size_ - 1] = 1e-30 * scale;
    // Each pair of classes reads the columns anew.
    if (problem_.planes > 2 && size_ > 1 && size_ <= most_orthogonal && size_ <= problem_.cols()) restate();
  }

  const std::vector<int>& columns() const { return columns_; }

  /// Whether some direction has next to no curvature.
  bool singular() const { return singular_; }

  /// Sums and factors it for the kept residuals.
  void factor() {
    const bool doubtful = sum_and_factor() < 1e-9;
    singular_ = singular_ || doubtful;
    if (!doubtful || !head_.empty() || columns_.empty()) return;
    orthogonalize();
    sum_and_factor();
  }

  struct Solution {
    /// 0 outside the subspace.
    Parameters step;
    /// What the loss's Hessian times the step leaves of the slopes, owing to the ridge and the damping.
    Parameters leftover;
    /// -slopes' step.
    double decrement;
  };

  /// Only the slopes within the subspace are read. Those of a column must sum to 0 over coupled hyperplanes.
  Solution solve(const Parameters& slopes) const {
    Matrix<double> right = pick(slopes);
    for (Index k = 0; k < right.rows(); ++k) transform(&right(k, 0), &TriangularFactor::solve_lower);
    Eigen::VectorXd solved(std::ssize(unknowns_));
    for (Index i = 0; i < solved.size(); ++i) solved[i] = -at(right, i);
    factor_.solve(solved.data());

    Matrix<double> step = Matrix<double>::Zero(right.rows(), size_);
    Matrix<double> leftover = step;
    double decrement = 0;
    for (Index i = 0; i < solved.size(); ++i) {
      decrement -= solved[i] * at(right, i);
      at(step, i) = solved[i];
      at(leftover, i) = -damping_for(true) * diagonal_[i] * solved[i];
    }
    for (Index k = 0; k < step.rows(); ++k) {
      transform(&step(k, 0), &TriangularFactor::solve_upper);
      transform(&leftover(k, 0), &TriangularFactor::multiply_lower);
    }
    for (Index j = 0; j < size_; ++j) {
      if (held_ >= 0) remove_mean(&step(0, j), step.rows(), size_);
      for (Index k = 0; k < step.rows() && held_ >= 0; ++k) leftover(held_, j) -= k != held_ ? leftover(k, j) : 0;
      for (Index k = 0; k < step.rows(); ++k) leftover(k, j) -= ridge_[j] * step(k, j);
    }
    return {spread(step), spread(leftover), decrement};
  }

 private:
  double& at(Matrix<double>& planes, Index i) const {
    return planes(unknowns_[to_size(i)].plane, unknowns_[to_size(i)].column);
  }

  Matrix<double> pick(const Parameters& all) const {
    Matrix<double> planes(problem_.planes, size_);
    for (Index k = 0; k < planes.rows(); ++k) {
      for (Index j = 0; j + 1 < size_; ++j) planes(k, j) = problem_.weights(all)(k, columns_[to_size(j)]);
      planes(k, size_ - 1) = problem_.intercepts(all)[k];
    }
    return planes;
  }

  Parameters spread(const Matrix<double>& planes) const {
    Parameters all = Parameters::Zero(problem_.size());
    for (Index k = 0; k < planes.rows(); ++k) {
      for (Index j = 0; j + 1 < size_; ++j) problem_.weights(all)(k, columns_[to_size(j)]) = planes(k, j);
      if (problem_.intercept) problem_.intercepts(all)[k] = planes(k, size_ - 1);
    }
    return all;
  }

  /// T is the inverse of `basis_`, so T, T' and the inverse of T' are three of its members.
  void transform(double* values, void (TriangularFactor::*member)(double*) const) const {
    double head[most_orthogonal + 1];
    for (std::size_t i = 0; i < head_.size(); ++i) head[i] = values[head_[i]];
    (basis_.*member)(head);
    for (std::size_t i = 0; i < head_.size(); ++i) values[head_[i]] = head[i];
  }

  void orthogonalize() {
    StiffBlock block(context_, largest_columns(context_.statistics, columns_, most_orthogonal));
    block.refresh();
    basis_ = block.pooled();
    head_.push_back(size_ - 1);
    for (const int col : block.columns()) {
      const Index place = std::lower_bound(columns_.begin(), columns_.end(), col) - columns_.begin();
      ridge_[place] += least_resolved * basis_.column_square(std::ssize(head_));
      head_.push_back(place);
    }
    basis_.scale_to_unit_diagonal();
    restate();
  }

  /// Copies the columns, in the basis.
  void restate() {
    rows_.emplace(size_ - 1, problem_.design.sparse() && size_ > most_orthogonal + 1);
    const Standardizer picked(problem_.design, context_.statistics.shifts, {}, &columns_);
    std::vector<double> cells(to_size(size_));
    std::vector<bool> in_head(to_size(size_));
    for (const Index place : head_) in_head[to_size(place)] = true;
    Workspace space;
    problem_.design.for_each_tile({0, problem_.rows()}, 1, space.loaded, [&](Index, const Tile& loaded) {
      const Tile tile = picked.apply(loaded, space.derived);
      for (Index i = 0; i < tile.rows(); ++i) {
        rows_->start_row();
        tile.for_each_in_row(i, [&](Index place, double value) {
          in_head[to_size(place)] ? void(cells[to_size(place)] = value) : rows_->add(place, value);
        });
        cells.back() = problem_.intercept ? 1 : 0;
        transform(cells.data(), &TriangularFactor::solve_lower);
        for (std::size_t j = 1; j < head_.size(); ++j) rows_->add(head_[j], std::exchange(cells[to_size(head_[j])], 0));
      }
    });
    restated_ = rows_->finish();
  }

  /// Returns the least pivot.
  double sum_and_factor() {
    const Strided<double> hessian = factor_.matrix(std::ssize(unknowns_));
    if (columns_.empty()) {
      const auto residuals = [&](Range rows, Buffer<double>& buffer) {
        return context_.objective.residual_tile(rows, buffer);
      };
      write_intercept_hessian(problem_, residuals, held_, hessian);
    } else {
      const bool all = size_ > problem_.cols();
      (restated_ ? HessianSampler(context_, *restated_) : HessianSampler(context_, all ? nullptr : &columns_))
          .write_exact(unknowns_, hessian);
      context_.monitor.count_pass();
    }
    add_ridge(hessian);
    diagonal_.resize(hessian.rows);
    for (Index i = 0; i < hessian.rows; ++i) diagonal_[i] = hessian(i, i);
    return factor_.factor(damping_for(true), problem_.threads);
  }

  /// With a class held at 0, the ridge is on the step less its mean over the classes.
  void add_ridge(Strided<double> hessian) const {
    const double shared = held_ < 0 ? 0 : 1 / to_double(problem_.planes);
    const auto add = [&](Index i, Index j, double entry) {
      for (Index down = 0; down < hessian.rows; down += size_) {
        for (Index across = down + (j < i ? size_ : 0); across < hessian.cols; across += size_) {
          hessian(down + i, across + j) += entry * ((down == across ? 1 : 0) - shared);
        }
      }
    };
    for (Index j = 0; j < size_; ++j) {
      if (std::find(head_.begin(), head_.end(), j) == head_.end()) add(j, j, ridge_[j]);
    }
    for (const Index j : head_) {
      std::vector<double> column(to_size(size_));
      column[to_size(j)] = 1;
      transform(column.data(), &TriangularFactor::solve_upper);
      for (const Index i : head_) column[to_size(i)] *= ridge_[i];
      transform(column.data(), &TriangularFactor::solve_lower);
      for (const Index i : head_) add(i, j, column[to_size(i)]);
    }
  }

  Context context_;
  const Problem& problem_;
  std::vector<int> columns_;
  Index size_;
  Index held_;
  std::vector<Unknown> unknowns_;
  Eigen::VectorXd ridge_;
  std::vector<Index> head_;  // the places that the basis mixes, the intercept's first
  TriangularFactor basis_;
  std::optional<OwnedRows> rows_;
  std::optional<Design> restated_;
  Cholesky factor_;
  Eigen::VectorXd diagonal_;
  bool singular_ = false;
};

}  // namespace hyperplane::detail

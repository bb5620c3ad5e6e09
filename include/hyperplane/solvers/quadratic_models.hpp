// The Hessian on a working set of unknowns, in the two forms that coordinate descent can use: as a matrix, or as the
// columns of the data. Both keep a `state` that is linear in the step, from which they read the Hessian times the step.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <vector>

#include <hyperplane/solvers/preconditioners.hpp>

namespace hyperplane::detail {

/// The unknowns that may move, ascending by hyperplane and then by column.
struct WorkingSet {
  /// The columns of the data that they belong to, ascending.
  std::vector<int> columns;
  /// These count among `columns`.
  std::vector<Unknown> unknowns;
  /// Where each is in the parameters.
  std::vector<Index> places;

  Index size() const { return std::ssize(unknowns); }
  bool is_weight(Index i) const { return unknowns[to_size(i)].column < std::ssize(columns); }
};

/// The sampled Hessian as a matrix, kept up to date between estimates by BFGS.
class MatrixModel {
 public:
  MatrixModel(const Context& context, const WorkingSet& set)
      : context_(context),
        set_(set),
        sampler_(context.problem, context.survey, context.curvature, context.costs, &set.columns) {}

  void refresh(double draws, bool precise) {
    precise_ = precise;
    hessian_ = dense_in(storage_, set_.size(), set_.size(), Layout::rows);
    sampler_.begin(draws, precise);
    sampler_.write_matrix(set_.unknowns, hessian_);
    for (Index i = 0; i < hessian_.rows; ++i) {
      hessian_(i, i) += damping_for(precise) * hessian_(i, i) + (set_.is_weight(i) ? context_.problem.l2 : 0);
      for (Index j = 0; j < i; ++j) hessian_(i, j) = hessian_(j, i);
    }
  }

  /// Makes the matrix agree with the change of gradient that a step brought.
  void learn(const Eigen::VectorXd& step, const Eigen::VectorXd& change) {
    Eigen::VectorXd predicted(step.size());
    for (Index i = 0; i < step.size(); ++i) predicted[i] = dot(hessian_.at(i), step.data(), step.size());
    const double old_curvature = dot(step, predicted);
    const double new_curvature = dot(step, change);
    if (!(old_curvature > 0 && new_curvature > 0.01 * old_curvature)) return;
    for (Index i = 0; i < step.size(); ++i) {
      add_scaled(change[i] / new_curvature, change.data(), hessian_.at(i), step.size());
      add_scaled(-predicted[i] / old_curvature, predicted.data(), hessian_.at(i), step.size());
    }
  }

  /// Whether `float` products were too coarse for a system that had to be solved.
  bool needs_precision() const { return !precise_ && least_pivot_ < 30 * damping_for(false); }

  Index state_size() const { return set_.size(); }
  double diagonal(Index i) const { return hessian_(i, i); }
  double product(Index i, double /*step*/, const Eigen::VectorXd& state) const { return state[i]; }
  void move(Index i, double by, Eigen::VectorXd& state) const {
    add_scaled(by, hessian_.at(i), state.data(), state.size());
  }

  /// Replaces `values` by the solution of the system on the listed unknowns.
  void solve(std::span<const Index> free, Eigen::VectorXd& values, int /*round*/) {
    const Strided<double> system = factor_.matrix(values.size());
    for (Index i = 0; i < system.rows; ++i) {
      const double* row = hessian_.at(free[to_size(i)]);
      for (Index j = i; j < system.cols; ++j) system.at(i)[j] = row[free[to_size(j)]];
    }
    least_pivot_ = factor_.factor(damping_for(true), context_.problem.threads);
    factor_.solve(values.data());
  }

 private:
  Context context_;
  const WorkingSet& set_;
  HessianSampler sampler_;
  Buffer<double> storage_;
  Strided<double> hessian_;
  Cholesky factor_;
  bool precise_ = false;
  double least_pivot_ = 1;
};

/// The exact Hessian, never formed. The state holds each row's change of scores and, for softmax, their mean under the
/// row's probabilities.
class ColumnModel {
 public:
  ColumnModel(const Context& context, const WorkingSet& set)
      : context_(context),
        set_(set),
        rows_(context.problem.rows()),
        planes_(context.problem.planes),
        diagonal_(set.size()) {
    const Standardizer picked(context.problem.design, context.survey.shifts, {}, &set.columns);
    const auto for_each_entry = [&](const auto& visit) {
      Workspace workspace;
      context.problem.design.for_each_tile({0, rows_}, 1, workspace.loaded, [&](Index first, const Tile& loaded) {
        const Tile tile = picked.apply(loaded, workspace.derived);
        for (Index i = 0; i < tile.rows(); ++i) {
          tile.for_each_in_row(i, [&](Index column, double value) { visit(first + i, to_size(column), value); });
          visit(first + i, set.columns.size(), 1.0);
        }
      });
    };
    starts_.assign(set.columns.size() + 3, 0);
    for_each_entry([&](Index, std::size_t column, double) { ++starts_[column + 2]; });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    int* entry_rows = entry_rows_.reserve(starts_.back());
    double* cells = cells_.reserve(starts_.back());
    values_.reserve(starts_.back());
    for_each_entry([&](Index row, std::size_t column, double value) {
      const Index entry = starts_[column + 1]++;
      entry_rows[entry] = static_cast<int>(row);
      cells[entry] = value;
    });
    context.monitor.count_pass();
  }

  void refresh(double /*draws*/, bool /*precise*/) {
    const Curvature& curvature = context_.curvature;
    Eigen::ArrayXd factors(rows_);
    for (Index row = 0; row < rows_; ++row)
      factors[row] = planes_ == 1 ? curvature.at(0, row) : context_.problem.row_weight(row);
    factors = factors.sqrt();
    probabilities_.resize(planes_ == 1 ? 0 : planes_, rows_);
    for (Index k = 0; k < probabilities_.rows(); ++k) {
      for (Index row = 0; row < rows_; ++row) probabilities_(k, row) = curvature.probability(k, row);
    }
    for_parts(starts_.back(),
              [&](Index entry) { values_.data()[entry] = cells_.data()[entry] * factors[entry_rows_.data()[entry]]; });
    for_parts(set_.size(), [&](Index i) {
      const double* p = planes_ == 1 ? nullptr : plane_probabilities(i);
      diagonal_[i] = ridge(i) + sum_over_column(i, [&](int row, double value) {
                       return value * value * (p ? p[row] * (1 - p[row]) : 1);
                     });
    });
  }

  Index state_size() const { return planes_ == 1 ? rows_ : (planes_ + 1) * rows_; }
  double diagonal(Index i) const { return diagonal_[i]; }

  double product(Index i, double step, const Eigen::VectorXd& state) const {
    const double* scores = state.data() + set_.unknowns[to_size(i)].plane * rows_;
    if (planes_ == 1)
      return ridge(i) * step + sum_over_column(i, [&](int row, double value) { return value * scores[row]; });
    const double* p = plane_probabilities(i);
    const double* means = state.data() + planes_ * rows_;
    return ridge(i) * step +
           sum_over_column(i, [&](int row, double value) { return value * p[row] * (scores[row] - means[row]); });
  }

  void move(Index i, double by, Eigen::VectorXd& state) const {
    const Range entries = column(i);
    const int* rows = entry_rows_.data();
    const double* values = values_.data();
    double* scores = state.data() + set_.unknowns[to_size(i)].plane * rows_;
    for (Index entry = entries.begin; entry < entries.end; ++entry) scores[rows[entry]] += by * values[entry];
    if (planes_ == 1) return;
    const double* p = plane_probabilities(i);
    double* means = state.data() + planes_ * rows_;
    for (Index entry = entries.begin; entry < entries.end; ++entry)
      means[rows[entry]] += by * values[entry] * p[rows[entry]];
  }

  /// As `MatrixModel::solve`, roughly, by conjugate gradients. Later rounds take more steps.
  void solve(std::span<const Index> free, Eigen::VectorXd& values, int round) const {
    const Index size = values.size();
    Eigen::VectorXd residual = values;
    Eigen::VectorXd direction = Eigen::VectorXd::Zero(size);
    Eigen::VectorXd image(size);
    Eigen::VectorXd state(state_size());
    values.setZero();
    double first_norm = 0;
    double norm = 1;
    for (int step = 0; step < static_cast<int>(TUNE("cg", 5)) << std::min(round, 8); ++step) {
      for (Index i = 0; i < size; ++i) image[i] = residual[i] / diagonal_[free[to_size(i)]];
      const double previous_norm = std::exchange(norm, dot(residual, image));
      if (step == 0) first_norm = norm;
      if (norm <= 1e-6 * first_norm) return;
      scale(norm / previous_norm, direction.data(), size);
      add_scaled(1, image, direction);
      state.setZero();
      for (Index i = 0; i < size; ++i) move(free[to_size(i)], direction[i], state);
      for_parts(size, [&](Index i) {
        image[i] = product(free[to_size(i)], direction[i], state) + 1e-12 * diagonal_[free[to_size(i)]] * direction[i];
      });
      const double curvature = dot(direction, image);
      if (curvature <= 0) return;
      add_scaled(norm / curvature, direction, values);
      add_scaled(-norm / curvature, image, residual);
    }
  }

 private:
  double ridge(Index i) const { return set_.is_weight(i) ? context_.problem.l2 : 0; }
  const double* plane_probabilities(Index i) const {
    return probabilities_.data() + set_.unknowns[to_size(i)].plane * rows_;
  }

  Range column(Index i) const {
    const Index* start = starts_.data() + set_.unknowns[to_size(i)].column;
    return {start[0], start[1]};
  }

  template <class Term>
  double sum_over_column(Index i, const Term& term) const {
    const auto at = [&](Index entry) { return term(entry_rows_.data()[entry], values_.data()[entry]); };
    auto [entry, end] = column(i);
    double even = 0;
    double odd = 0;
    for (; entry + 3 < end; entry += 4) {
      even += at(entry) + at(entry + 2);
      odd += at(entry + 1) + at(entry + 3);
    }
    for (; entry < end; ++entry) even += at(entry);
    return even + odd;
  }

  /// Calls `body(0 .. count - 1)`, which together visit about every entry once.
  template <class Body>
  void for_parts(Index count, const Body& body) const {
    const Index parts = part_count(0.5 * to_double(starts_.back()));
    parallel_for(parts, context_.problem.threads, [&](Index part) {
      const Range range = part_of(count, part, parts);
      for (Index i = range.begin; i < range.end; ++i) body(i);
    });
  }

  Context context_;
  const WorkingSet& set_;
  Index rows_;
  Index planes_;
  std::vector<Index> starts_;
  Buffer<int> entry_rows_;
  Buffer<double> cells_;
  Buffer<double> values_;  // the cells times the root of their row's curvature, or for softmax of its weight
  Matrix<double> probabilities_;
  Eigen::VectorXd diagonal_;
};

}  // namespace hyperplane::detail

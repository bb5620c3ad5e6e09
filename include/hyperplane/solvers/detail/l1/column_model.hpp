// The exact Hessian on a working set, never formed: products with it go through the set's columns of the data.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include <hyperplane/solvers/detail/l1/free_valleys.hpp>
#include <hyperplane/solvers/detail/l1/quadratic_model.hpp>
#include <hyperplane/solvers/detail/l1/working_set.hpp>

namespace hyperplane::detail {

/// Its state is each row's change of scores and, for softmax, their mean under the row's probabilities. The rows are
/// cut into parts, so that threads can each work on their own part of every column.
class ColumnModel final : public QuadraticModel {
 public:
  ColumnModel(const Context& context, const WorkingSet& set)
      : context_(context),
        set_(set),
        rows_(context.problem.rows()),
        planes_(context.problem.planes),
        parts_(std::min<Index>(4, part_count(context.costs.pass() / 10, 10 * to_double(set.size())))),
        valleys_(context, set),
        diagonal_(set.size()),
        partials_(parts_, set.size()) {
    const Index columns = std::ssize(set.columns()) + 1;
    const Standardizer picked(context.problem.design, context.statistics.shifts, {}, &set.columns());
    std::vector<Index> cursors(to_size(parts_ * columns));
    const auto for_each_entry = [&](const auto& visit) {
      for_each_part([&](Index part) {
        Workspace workspace;
        Index* own = cursors.data() + part * columns;
        context.problem.design.for_each_tile(
            part_of(rows_, part, parts_), 1, workspace.loaded, [&](Index first, const Tile& loaded) {
              const Tile tile = picked.apply(loaded, workspace.derived);
              for (Index i = 0; i < tile.rows(); ++i) {
                tile.for_each_in_row(i, [&](Index column, double value) { visit(own[column]++, first + i, value); });
                if (context.problem.intercept) visit(own[columns - 1]++, first + i, 1.0);
              }
            });
      });
    };
    for_each_entry([](Index, Index, double) {});
    starts_.push_back(0);
    for (Index run = 0; run < columns * parts_; ++run) {
      const Index start = starts_.back();
      starts_.push_back(start + std::exchange(cursors[to_size(run % parts_ * columns + run / parts_)], start));
    }
    int* entry_rows = entry_rows_.reserve(starts_.back());
    double* cells = cells_.reserve(starts_.back());
    values_.reserve(starts_.back());
    for_each_entry([=](Index entry, Index row, double value) {
      entry_rows[entry] = static_cast<int>(row);
      cells[entry] = value;
    });
    context.monitor.count_pass();
  }

  void refresh(double /*draws*/, bool /*precise*/) override {
    const Curvature& curvature = context_.curvature;
    Eigen::VectorXd factors(rows_);
    probabilities_.resize(planes_ == 1 ? 0 : planes_, rows_);
    for_each_part([&](Index part) {
      const Range rows = part_of(rows_, part, parts_);
      if (planes_ == 1) curvature.write_weighted({0, 0}, rows, factors.data() + rows.begin);
      for (Index row = rows.begin; row < rows.end; ++row) {
        factors[row] = std::sqrt(planes_ == 1 ? factors[row] : context_.problem.row_weight(row));
        for (Index k = 0; k < probabilities_.rows(); ++k) probabilities_(k, row) = curvature.probability(k, row);
      }
      for (Index run = part; run + 1 < std::ssize(starts_); run += parts_) {
        for (Index entry = starts_[to_size(run)]; entry < starts_[to_size(run + 1)]; ++entry) {
          values_.data()[entry] = cells_.data()[entry] * factors[entry_rows_.data()[entry]];
        }
      }
      for (Index i = 0; i < set_.size(); ++i) {
        const double* p = planes_ == 1 ? nullptr : of_plane(i, probabilities_.data());
        partials_(part, i) = sum(entries(i, {part, part + 1}), [=](int row, double value) {
          return value * value * (p ? p[row] * (1 - p[row]) : 1);
        });
      }
    });
    for (Index i = 0; i < set_.size(); ++i) diagonal_[i] = ridge(i) + total_of_parts(i);
    valleys_.refresh();
  }

  double sweep_cost() const override { return 2 * to_double(planes_ * starts_.back()); }

  Index state_size() const override { return planes_ == 1 ? rows_ : (planes_ + 1) * rows_; }
  double diagonal(Index i) const override { return diagonal_[i]; }
  double product(Index i, double step, const Eigen::VectorXd& state) const override {
    return ridge(i) * step + read(i, {0, parts_}, state);
  }
  void move(Index i, double by, Eigen::VectorXd& state) const override { write(i, {0, parts_}, by, state); }

  void multiply(std::span<const Index> free, const Eigen::VectorXd& moves, Eigen::VectorXd& state,
                Eigen::VectorXd& image) override {
    for_each_part([&](Index part) {
      const Range rows = part_of(rows_, part, parts_);
      for (Index first = 0; first < state.size(); first += rows_) {
        std::fill_n(state.data() + first + rows.begin, rows.size(), 0.0);
      }
      for (Index a = 0; a < moves.size(); ++a) write(free[to_size(a)], {part, part + 1}, moves[a], state);
      for (Index a = 0; a < moves.size(); ++a) partials_(part, a) = read(free[to_size(a)], {part, part + 1}, state);
    });
    for (Index a = 0; a < moves.size(); ++a) image[a] = ridge(free[to_size(a)]) * moves[a] + total_of_parts(a);
  }

  /// Solves roughly, by conjugate gradients. Later rounds take more steps.
  void solve(std::span<const Index> free, Eigen::VectorXd& values, int round) override {
    const Index size = values.size();
    Eigen::VectorXd residual = values;
    Eigen::VectorXd direction = Eigen::VectorXd::Zero(size);
    Eigen::VectorXd image(size);
    Eigen::VectorXd state(state_size());
    values.setZero();
    valleys_.factor(free);
    double first_norm = 0;
    double norm = 1;
    for (int step = 0; step < 5 << std::min(round, 8); ++step) {
      for (Index a = 0; a < size; ++a) image[a] = residual[a] / diagonal_[free[to_size(a)]];
      valleys_.solve(residual, image);
      const double previous_norm = std::exchange(norm, dot(residual, image));
      if (step == 0) first_norm = norm;
      if (norm <= 0.02 * first_norm / (1 + round * round)) return;
      scale(norm / previous_norm, direction.data(), size);
      add_scaled(1, image, direction);
      multiply(free, direction, state, image);
      for (Index a = 0; a < size; ++a) {
        const Index i = free[to_size(a)];
        image[a] += (valleys_.covers(i) ? least_resolved : 1e-12) * diagonal_[i] * direction[a];  // it may be singular
      }
      const double curvature = dot(direction, image);
      if (curvature <= 0 || !context_.monitor.poll(sweep_cost())) return;
      add_scaled(norm / curvature, direction, values);
      add_scaled(-norm / curvature, image, residual);
    }
  }

 private:
  void for_each_part(FunctionRef<void(Index)> body) const { parallel_for(parts_, context_.problem.threads, body); }

  double ridge(Index i) const { return set_.is_weight(i) ? context_.problem.penalty.curvature() : 0; }

  double total_of_parts(Index i) const {
    double total = 0;
    for (Index part = 0; part < parts_; ++part) total += partials_(part, i);
    return total;
  }

  /// The stretch of `per_row` that belongs to an unknown's hyperplane.
  template <class T>
  T* of_plane(Index i, T* per_row) const {
    return per_row + set_.unknowns()[to_size(i)].plane * rows_;
  }

  Range entries(Index i, Range parts) const {
    const Index* start = starts_.data() + set_.unknowns()[to_size(i)].column * parts_;
    return {start[parts.begin], start[parts.end]};
  }

  template <class Term>
  double sum(Range entries, const Term& term) const {
    const auto at = [&](Index entry) { return term(entry_rows_.data()[entry], values_.data()[entry]); };
    double even = 0;
    double odd = 0;
    Index entry = entries.begin;
    for (; entry + 3 < entries.end; entry += 4) {
      even += at(entry) + at(entry + 2);
      odd += at(entry + 1) + at(entry + 3);
    }
    for (; entry < entries.end; ++entry) even += at(entry);
    return even + odd;
  }

  double read(Index i, Range parts, const Eigen::VectorXd& state) const {
    const double* scores = of_plane(i, state.data());
    if (planes_ == 1) return sum(entries(i, parts), [=](int row, double value) { return value * scores[row]; });
    const double* p = of_plane(i, probabilities_.data());
    const double* means = state.data() + planes_ * rows_;
    return sum(entries(i, parts), [=](int row, double value) { return value * p[row] * (scores[row] - means[row]); });
  }

  void write(Index i, Range parts, double by, Eigen::VectorXd& state) const {
    const auto [first, end] = entries(i, parts);
    const int* rows = entry_rows_.data();
    const double* values = values_.data();
    double* scores = of_plane(i, state.data());
    for (Index entry = first; entry < end; ++entry) scores[rows[entry]] += by * values[entry];
    if (planes_ == 1) return;
    const double* p = of_plane(i, probabilities_.data());
    double* means = state.data() + planes_ * rows_;
    for (Index entry = first; entry < end; ++entry) means[rows[entry]] += by * values[entry] * p[rows[entry]];
  }

  Context context_;
  const WorkingSet& set_;
  Index rows_;
  Index planes_;
  Index parts_;
  std::vector<Index> starts_;  // of each part of each column
  Buffer<int> entry_rows_;
  Buffer<double> cells_;
  Buffer<double> values_;  // the cells times the root of their row's curvature, or for softmax of its weight
  Matrix<double> probabilities_;
  FreeValleys valleys_;
  Eigen::VectorXd diagonal_;
  Matrix<double> partials_;
};

}  // namespace hyperplane::detail

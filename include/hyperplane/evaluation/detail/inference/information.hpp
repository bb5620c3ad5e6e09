// The unpenalised likelihood near its maximum: exact Newton steps, and the covariance of the estimates.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include <hyperplane/math/detail/design/gram.hpp>
#include <hyperplane/math/detail/design/moments.hpp>
#include <hyperplane/math/detail/linear_algebra/cholesky.hpp>
#include <hyperplane/math/detail/linear_algebra/projector.hpp>
#include <hyperplane/math/softmax.hpp>
#include <hyperplane/model/rule.hpp>
#include <hyperplane/solvers/detail/objective.hpp>

namespace hyperplane::detail {

/// The inverse of a symmetric matrix, or the unknowns that make it singular.
struct Inverse {
  Matrix<double> matrix;
  std::vector<Index> undetermined;
};

inline Inverse invert(Strided<const double> symmetric, int threads) {
  constexpr double most_inflation = 1e10;  // Past this, the inverse has fewer than six good digits.
  const Index size = symmetric.rows;
  Cholesky cholesky;
  copy(symmetric, cholesky.matrix(size));
  if (cholesky.factor(1e-16, threads) < 1 / most_inflation) {
    // With damping, the factor survives to show all the unknowns that take part in the dependence.
    copy(symmetric, cholesky.matrix(size));
    cholesky.factor(1e-13, threads);
  }
  Inverse inverse;
  inverse.matrix.setZero(size, size);
  parallel_for(size, size > 100 ? threads : 1, [&](Index i) {
    inverse.matrix(i, i) = 1;
    cholesky.solve(&inverse.matrix(i, 0));
  });
  for (Index i = 0; i < size; ++i) {
    const double inflation = inverse.matrix(i, i) * symmetric(i, i);
    if (!is_finite(inflation) || inflation <= 0 || inflation > most_inflation) inverse.undetermined.push_back(i);
  }
  return inverse;
}

/// The columns to measure from their means. One whose mean exceeds its spread is mostly non-zero, so sparse rows stay
/// sparse.
inline std::vector<Shift> far_columns(const Design& design, bool intercept, int threads) {
  const ColumnSpreads spreads = column_spreads(design, threads);
  std::vector<Shift> shifts;
  for (int col = 0; intercept && col < design.cols(); ++col) {
    const double mean = spreads.means[col];
    if (std::abs(mean) > std::sqrt(spreads.variances[col])) shifts.push_back({col, mean});
  }
  return shifts;
}

/// A softmax problem with one class's hyperplane held at 0. Every other class has a run of unknowns: its weights and
/// then, if there is one, its intercept. Columns far from 0 are measured from their means, to keep the digits.
class Likelihood {
 public:
  Likelihood(const Problem& problem, Index base)
      : problem_(problem),
        base_(base),
        shifts_(far_columns(problem.design, problem.intercept, problem.threads)),
        centre_(to_size(problem.cols())) {
    for (const Shift& shift : shifts_) centre_[to_size(shift.column)] = shift.centre;
  }

  Index run() const { return problem_.cols() + problem_.intercept; }
  Index unknowns() const { return run() * (problem_.planes - 1); }
  Index class_of(Index unknown) const { return unknown / run() + (unknown / run() >= base_); }
  const std::vector<double>& centre() const { return centre_; }
  double log_loss() const { return point_.value; }
  double estimate(Index unknown) const { return point_.parameters[place(unknown)]; }

  /// The places in a run whose columns are combinations of each other.
  std::vector<Index> collinear() const {
    const Matrix<double> gram = whole_gram(problem_.design, shifts_, problem_.row_weights, problem_.threads);
    return invert(strided(gram).middle_rows(0, run()).middle_cols(0, run()), problem_.threads).undetermined;
  }

  /// Takes one hyperplane for each class, in the caller's coordinates.
  void start_at(Parameters parameters) {
    move_origin(problem_, shifts_, 1, parameters);
    point_.parameters.setZero(problem_.size());
    for (Index i = 0; i < unknowns(); ++i) {
      point_.parameters[place(i)] = parameters[place(i)] - parameters[place(base_, i % run())];
    }
    evaluate();
  }

  /// The hyperplanes, in the caller's coordinates.
  Parameters parameters() const {
    Parameters parameters = point_.parameters;
    move_origin(problem_, shifts_, -1, parameters);
    return parameters;
  }

  /// The inverse of the information here. Each pair of classes adds the Gram matrix of its rows, weighted by the
  /// product of their probabilities; in that form nothing cancels when a probability is near 1.
  Inverse covariance() const {
    const Matrix<double> p = probabilities();
    Matrix<double> information;
    information.setZero(unknowns(), unknowns());
    std::vector<double> weights(to_size(p.rows()));
    for_each_pair(problem_.planes, [&](Index /*plane*/, Index a, Index b) {
      for (Index row = 0; row < p.rows(); ++row) {
        weights[to_size(row)] = problem_.row_weight(row) * p(row, a) * p(row, b);
      }
      const Matrix<double> gram = whole_gram(problem_.design, shifts_, weights, problem_.threads);
      for (const auto& [down, across] : {std::pair(a, a), std::pair(a, b), std::pair(b, a), std::pair(b, b)}) {
        if (down == base_ || across == base_) continue;
        for (Index i = 0; i < run(); ++i) {
          add_scaled(down == across ? 1 : -1, &gram(i, 0), &information(first_of(down) + i, first_of(across)), run());
        }
      }
    });
    return invert(strided(information).read_only(), problem_.threads);
  }

  /// Each row's weight times the excess of its probabilities over the truth.
  Matrix<double> residuals() const {
    Matrix<double> excess = probabilities();
    for (Index row = 0; row < excess.rows(); ++row) {
      excess(row, problem_.target(row)) -= 1;
      for (Index k = 0; k < excess.cols(); ++k) excess(row, k) *= problem_.row_weight(row);
    }
    return excess;
  }

  /// Adds one row's gradient, given its `residuals`, to a sum for each unknown.
  void add_gradient(Index row, const double* residuals, TileBuffer& buffer, double* sums) const {
    const Tile tile = problem_.design.tile({row, 1}, Layout::rows, buffer);
    for (Index k = 0; k < problem_.planes; ++k) {
      if (k == base_) continue;
      double* const own = sums + first_of(k);
      tile.for_each_in_row(0, [&](Index col, double value) { own[col] += residuals[k] * value; });
      for (const Shift& shift : shifts_) own[shift.column] -= residuals[k] * shift.centre;
      if (problem_.intercept) own[problem_.cols()] += residuals[k];
    }
  }

  void newton_step(const Matrix<double>& covariance) {
    std::vector<double> gradient(to_size(unknowns()));
    for (Index i = 0; i < unknowns(); ++i) gradient[to_size(i)] = point_.gradient[place(i)];
    for (Index i = 0; i < unknowns(); ++i) {
      point_.parameters[place(i)] -= dot(&covariance(i, 0), gradient.data(), unknowns());
    }
    evaluate();
  }

 private:
  Index first_of(Index k) const { return (k - (k > base_)) * run(); }

  /// Where an unknown lies in `Parameters`.
  Index place(Index unknown) const { return place(class_of(unknown), unknown % run()); }
  Index place(Index k, Index col) const {
    const Parameters& all = point_.parameters;
    return (col < problem_.cols() ? problem_.weights(all).at(k, col) : problem_.intercepts(all) + k) - all.data();
  }

  void evaluate() {
    Monitor unwatched;
    Objective(problem_, unwatched, shifts_).evaluate(point_);
  }

  Matrix<double> probabilities() const {
    Matrix<double> p(problem_.rows(), problem_.planes);
    project_rows(problem_.design, problem_.weights(point_.parameters), centre_.data(), strided(p), problem_.threads);
    for (Index i = 0; i < p.size(); ++i) p.data()[i] += problem_.intercepts(point_.parameters)[i % p.cols()];
    softmax(p, p);
    return p;
  }

  const Problem& problem_;
  Index base_;
  std::vector<Shift> shifts_;
  std::vector<double> centre_;
  Point point_;
};

}  // namespace hyperplane::detail

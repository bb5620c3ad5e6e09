// The triangle R of A = Q R, by Householder reflections, from rows that come in batches. R'R is A'A, but R keeps the
// difference of two nearly equal columns, which forming A'A would round away.
#pragma once

#include <algorithm>
#include <cmath>

#include <hyperplane/core/detail/matrix_views.hpp>
#include <hyperplane/math/detail/kernels/vectors.hpp>

namespace hyperplane::detail {

class TriangularFactor {
 public:
  HYPERPLANE_NOINLINE explicit TriangularFactor(Index size = 0) : upper_(Matrix<double>::Zero(size, size)) {}

  Index size() const { return upper_.rows(); }
  const Matrix<double>& upper() const { return upper_; }

  /// Adds rows to A. They have contiguous columns, and are overwritten.
  void add_rows(Strided<double> rows) {
    for (Index j = 0; j < size(); ++j) {
      const double* column = rows.at(0, j);
      const double square = dot(column, column, rows.rows);
      if (square < 1e-290) continue;
      const double length = std::sqrt(upper_(j, j) * upper_(j, j) + square);
      const double head = -square / (upper_(j, j) + length);  // of the reflection's vector
      upper_(j, j) = length;
      for (Index l = j + 1; l < size(); ++l) {
        const double share = 2 * (head * upper_(j, l) + dot(column, rows.at(0, l), rows.rows)) / (head * head + square);
        upper_(j, l) -= share * head;
        add_scaled(-share, column, rows.at(0, l), rows.rows);
      }
    }
  }

  /// Adds the rows of any matrix.
  void add_copy(Strided<const double> rows) {
    Matrix<double> columns(rows.cols, rows.rows);
    for (Index i = 0; i < columns.size(); ++i) columns.data()[i] = rows(i % rows.rows, i / rows.rows);
    add_rows(strided(columns).transposed());
  }

  /// Adds a diagonal to A'A.
  void add_diagonal(const Eigen::VectorXd& diagonal) {
    Matrix<double> roots = Matrix<double>::Zero(size(), size());
    for (Index j = 0; j < size(); ++j) roots(j, j) = std::sqrt(diagonal[j]);
    add_rows(strided(roots).transposed());
  }

  /// A diagonal entry of A'A.
  double column_square(Index j) const {
    double square = 0;
    for (Index i = 0; i <= j; ++i) square += upper_(i, j) * upper_(i, j);
    return square;
  }

  /// The share of a column's square that the columns before it do not explain.
  double pivot(Index j) const { return upper_(j, j) > 0 ? upper_(j, j) * upper_(j, j) / column_square(j) : 1; }

  /// Divides each row by its diagonal entry. A times the inverse then has orthogonal columns, the first unchanged.
  void scale_to_unit_diagonal() {
    for (Index i = 0; i < size(); ++i) {
      if (upper_(i, i) > 0) scale(1 / upper_(i, i), &upper_(i, i), size() - i);
      upper_(i, i) = 1;
    }
  }

  /// Replaces `values` by R, or R', times them.
  void multiply_upper(double* values) const {
    for (Index i = 0; i < size(); ++i) values[i] = dot(&upper_(i, i), values + i, size() - i);
  }
  void multiply_lower(double* values) const {
    for (Index i = size() - 1; i >= 0; --i) {
      values[i] *= upper_(i, i);
      for (Index j = 0; j < i; ++j) values[i] += upper_(j, i) * values[j];
    }
  }

  /// Replaces `values` by the solution with R, with R', or with R'R. An unknown whose column is 0 is held at 0.
  void solve_upper(double* values) const {
    for (Index i = size() - 1; i >= 0; --i) {
      for (Index j = i + 1; j < size(); ++j) values[i] -= upper_(i, j) * values[j];
      values[i] = upper_(i, i) > 0 ? values[i] / upper_(i, i) : 0;
    }
  }
  void solve_lower(double* values) const {
    for (Index i = 0; i < size(); ++i) {
      for (Index j = 0; j < i; ++j) values[i] -= upper_(j, i) * values[j];
      values[i] = upper_(i, i) > 0 ? values[i] / upper_(i, i) : 0;
    }
  }
  void solve(double* values) const {
    solve_lower(values);
    solve_upper(values);
  }

 private:
  Matrix<double> upper_;
};

}  // namespace hyperplane::detail

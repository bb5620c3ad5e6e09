// The greatest eigenpairs of a symmetric operator, by the block Lanczos method with thick restarts.
#pragma once

#include <Eigen/Eigenvalues>

#include <algorithm>
#include <cmath>

#include <hyperplane/core/random.hpp>
#include <hyperplane/math/products.hpp>

namespace hyperplane::detail {

struct Eigenpairs {
  Vector<double> values;   // Falling.
  Matrix<double> vectors;  // One in each row.
};

/// `Operator` has `size()`, `multiply(vectors, images)` and `noise()`. Products go through `add_product`, because
/// Eigen's own would make the result depend on the number of threads.
template <class Operator, class Scalar = double>
class BlockLanczos {
  using Rows = Matrix<Scalar>;
  using View = Strided<const Scalar>;

 public:
  BlockLanczos(Operator& matrix, Index wanted)
      : matrix_(matrix),
        wanted_(wanted),
        block_(3 * (wanted + spare) < matrix.size() ? wanted + spare : matrix.size()),
        basis_(std::min(matrix.size(), blocks_kept * block_), matrix.size()),
        images_(basis_.rows(), basis_.cols()),
        projected_(basis_.rows(), basis_.rows()) {}

  Eigenpairs solve() {
    Random random;
    Rows directions(block_, matrix_.size());
    std::generate_n(directions.data(), directions.size(), [&] { return random.uniform() - 0.5; });
    if (block_ == matrix_.size()) directions.setIdentity();
    const Scalar noise = matrix_.noise();
    for (int step = 0; step < most_steps; ++step) {
      const bool grew = extend(directions);
      const Eigen::SelfAdjointEigenSolver<Rows> small(projected_.topLeftCorner(used_, used_));
      const Vector<Scalar> values = small.eigenvalues().reverse();
      const Rows mixes = small.eigenvectors().transpose().colwise().reverse();
      const Rows vectors = mixed(mixes, block_, basis_);
      directions = mixed(mixes, block_, images_);
      bool converged = true;
      for (Index k = 0; k < block_; ++k) {
        directions.row(k) -= values[k] * vectors.row(k);
        converged &= k >= wanted_ || directions.row(k).norm() <= tolerance * values[k] + noise;
      }
      if (converged || !grew || used_ == matrix_.size()) return {values.head(wanted_), vectors.topRows(wanted_)};
      if (std::min(used_ + block_, matrix_.size()) > basis_.rows()) restart(values, mixes);
    }
    fail("the leading components did not settle in ", most_steps, " passes; ask for more of them");
  }

 private:
  /// Extra vectors cost little once a row is in cache, and widen the gap that sets the speed of convergence.
  static constexpr Index spare = 3;
  static constexpr Index blocks_kept = 8;
  static constexpr int most_steps = 2000;
  static constexpr Scalar tolerance = 1e-6;

  static View top(const Rows& rows, Index count) { return row_major(rows.data(), count, rows.cols()); }

  /// The first `count` rows of mixes * rows.
  Rows mixed(const Rows& mixes, Index count, const Rows& rows) const {
    Rows result = Rows::Zero(count, rows.cols());
    add_product<Scalar>({top(mixes, count), top(rows, used_), strided(result)});
    return result;
  }

  /// Makes the first unused row of the basis a unit vector at right angles to the others, unless they span it.
  bool orthonormalise_next() {
    const Strided<Scalar> next = strided(basis_).middle_rows(used_, 1);
    for (const Scalar least_left : {1e-12, 0.5}) {  // The second round removes the rounding errors of the first.
      const Scalar before = basis_.row(used_).norm();
      Rows overlaps = Rows::Zero(1, used_);
      add_product<Scalar>({next.read_only(), top(basis_, used_).transposed(), strided(overlaps)});
      add_product<Scalar>({top(overlaps, 1), top(basis_, used_), next, -1});
      const Scalar after = basis_.row(used_).norm();
      if (after <= least_left * before) return false;
      basis_.row(used_) /= after;
    }
    return true;
  }

  /// Adds what is new in the directions to the basis, and says whether anything was.
  bool extend(const Rows& directions) {
    const Index first = used_;
    for (Index k = 0; k < directions.rows() && used_ < basis_.rows(); ++k) {
      basis_.row(used_) = directions.row(k);
      used_ += orthonormalise_next();
    }
    const Index count = used_ - first;
    if (count == 0) return false;
    images_.middleRows(first, count).setZero();
    projected_.middleRows(first, count).setZero();
    matrix_.multiply(top(basis_, used_).middle_rows(first, count), strided(images_).middle_rows(first, count));
    add_product<Scalar>({top(images_, used_).middle_rows(first, count), top(basis_, used_).transposed(),
                         strided(projected_).middle_rows(first, count).middle_cols(0, used_)});
    return true;
  }

  /// Keeps the better half of a full basis.
  void restart(const Vector<Scalar>& values, const Rows& mixes) {
    const Index kept = used_ / 2;
    basis_.topRows(kept) = mixed(mixes, kept, basis_);
    images_.topRows(kept) = mixed(mixes, kept, images_);
    projected_.topLeftCorner(kept, kept) = values.head(kept).asDiagonal();
    used_ = kept;
  }

  Operator& matrix_;
  Index wanted_;
  Index block_;
  Index used_ = 0;
  Rows basis_;
  Rows images_;     // The operator times each row of the basis.
  Rows projected_;  // The operator within the basis; only the lower triangle is kept.
};

}  // namespace hyperplane::detail

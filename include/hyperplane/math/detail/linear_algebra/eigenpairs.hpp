// The greatest eigenpairs of a symmetric operator, by the block Lanczos method with thick restarts.
#pragma once

#include <Eigen/Eigenvalues>

#include <algorithm>
#include <cmath>

#include <hyperplane/core/detail/parallel.hpp>
#include <hyperplane/core/random.hpp>
#include <hyperplane/math/detail/kernels/copy.hpp>
#include <hyperplane/math/detail/kernels/products.hpp>

namespace hyperplane::detail {

struct Eigenpairs {
  Vector<double> values;   // Falling.
  Matrix<double> vectors;  // One in each row.
};

/// `Operator` has `size()`, `multiply(vectors, images)`, `noise()` and `spare_vectors()`. Products go through
/// `add_product`, because Eigen's own would make the result depend on the number of threads.
template <class Operator, class Scalar = double>
class BlockLanczos {
  using Rows = Matrix<Scalar>;
  using View = Strided<const Scalar>;

 public:
  BlockLanczos(Operator& matrix, Index wanted, int threads)
      : matrix_(matrix),
        threads_(threads),
        wanted_(wanted),
        block_(3 * (wanted + matrix.spare_vectors()) < matrix.size() ? wanted + matrix.spare_vectors() : matrix.size()),
        basis_(std::min(matrix.size(), 8 * std::max<Index>(block_, 2)), matrix.size()),
        images_(basis_.rows(), basis_.cols()),
        projected_(basis_.rows(), basis_.rows()) {}

  /// Ends when each residual is within `tolerance` of its eigenvalue.
  Eigenpairs solve(Scalar tolerance) {
    Random random;
    Rows directions(block_, matrix_.size());
    std::generate_n(directions.data(), directions.size(), [&] { return random.uniform() - 0.5; });
    if (block_ == matrix_.size()) directions.setIdentity();
    const Scalar noise = matrix_.noise();
    for (int step = 0; step < most_steps; ++step) {
      const bool grew = extend(directions);
      const Eigen::SelfAdjointEigenSolver<Rows> reduced(projected_.topLeftCorner(used_, used_));
      const Vector<Scalar> values = reduced.eigenvalues().reverse();
      const Rows mixes = reduced.eigenvectors().transpose().colwise().reverse();
      const Rows scaled_mixes = values.asDiagonal() * mixes;
      directions.setZero();  // They become the residuals, which lead to the next Krylov block.
      add_mix(1, top(mixes, block_), top(images_, used_), strided(directions));
      add_mix(-1, top(scaled_mixes, block_), top(basis_, used_), strided(directions));
      bool converged = true;
      for (Index k = 0; k < wanted_; ++k) converged &= directions.row(k).norm() <= tolerance * values[k] + noise;
      if (converged || !grew || used_ == matrix_.size()) {
        mix_in_place(mixes, wanted_, basis_);
        return {values.head(wanted_), basis_.topRows(wanted_)};
      }
      if (std::min(used_ + block_, matrix_.size()) > basis_.rows()) restart(values, mixes);
    }
    fail("the leading components did not settle in ", most_steps, " passes; ask for more of them");
  }

 private:
  static constexpr int most_steps = 2000;

  static View top(const Rows& rows, Index count) { return row_major(rows.data(), count, rows.cols()); }

  /// out += factor * mixes * rows.
  void add_mix(Scalar factor, View mixes, View rows, Strided<Scalar> out) const {
    const Index strips = part_count(0.1 * to_double(out.rows * rows.rows * rows.cols));
    parallel_for(strips, threads_, [&](Index strip) {
      const Range cols = part_of(rows.cols, strip, strips);
      add_product<Scalar>(
          {mixes, rows.middle_cols(cols.begin, cols.size()), out.middle_cols(cols.begin, cols.size()), factor});
    });
  }

  /// Replaces the first `count` rows by those of mixes * rows, a strip of columns at a time.
  void mix_in_place(const Rows& mixes, Index count, Rows& rows) const {
    constexpr Index strip = 512;
    parallel_ranges(rows.cols(), 0.1 * to_double(count * used_ * rows.cols()), threads_, [&](Range cols) {
      Rows mixed(count, strip);
      for (Index first = cols.begin; first < cols.end; first += strip) {
        const Strided<Scalar> out = strided(mixed).middle_cols(0, std::min(strip, cols.end - first));
        mixed.setZero();
        add_product<Scalar>({top(mixes, count), top(rows, used_).middle_cols(first, out.cols), out});
        copy(out.read_only(), strided(rows).middle_rows(0, count).middle_cols(first, out.cols));
      }
    });
  }

  /// left * right'.
  Rows overlaps(View left, View right) const {
    Rows result = Rows::Zero(left.rows, right.rows);
    const Index groups = ceil_div(right.rows, 4);
    const Index parts = std::min(groups, part_count(0.1 * to_double(result.size() * left.cols)));
    parallel_for(parts, threads_, [&](Index part) {
      const Range range = part_of(right.rows, part, parts);
      add_product<Scalar>({left, right.middle_rows(range.begin, range.size()).transposed(),
                           strided(result).middle_cols(range.begin, range.size())});
    });
    return result;
  }

  /// Takes the basis rows from `first` on out of the first unused one, and makes that a unit vector. Says whether
  /// more than the given share of it was left.
  bool orthonormalise_next(Index first, Scalar least_share) {
    const View others = top(basis_, used_).middle_rows(first, used_ - first);
    const Strided<Scalar> next = strided(basis_).middle_rows(used_, 1);
    const Scalar before = basis_.row(used_).norm();
    add_mix(-1, top(overlaps(next.read_only(), others), 1), others, next);
    const Scalar after = basis_.row(used_).norm();
    if (after <= least_share * before) return false;
    basis_.row(used_) *= 1 / after;
    return true;
  }

  /// Adds what is new in the directions to the basis, and says whether anything was.
  bool extend(const Rows& directions) {
    const Index first = used_;
    for (Index k = 0; k < directions.rows() && used_ < basis_.rows(); ++k) {
      basis_.row(used_) = directions.row(k);
      // Residuals are at right angles to the old basis, but for the rounding errors that the second round removes.
      used_ += orthonormalise_next(first, 1e-12) && orthonormalise_next(0, 0.5);
    }
    const Index count = used_ - first;
    if (count == 0) return false;
    images_.middleRows(first, count).setZero();
    matrix_.multiply(top(basis_, used_).middle_rows(first, count), strided(images_).middle_rows(first, count));
    projected_.block(first, 0, count, used_) =
        overlaps(top(images_, used_).middle_rows(first, count), top(basis_, used_));
    return true;
  }

  /// Keeps the better half of a full basis.
  void restart(const Vector<Scalar>& values, const Rows& mixes) {
    const Index kept = used_ / 2;
    mix_in_place(mixes, kept, basis_);
    mix_in_place(mixes, kept, images_);
    projected_.topLeftCorner(kept, kept) = values.head(kept).asDiagonal();
    used_ = kept;
  }

  Operator& matrix_;
  int threads_;
  Index wanted_;
  Index block_;
  Index used_ = 0;
  Rows basis_;
  Rows images_;     // The operator times each row of the basis.
  Rows projected_;  // The operator within the basis; only the lower triangle is kept.
};

}  // namespace hyperplane::detail

// The covariance of the columns as an operator, which neither centres the data nor makes it dense.
#pragma once

#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

#include <hyperplane/math/detail/design/gram.hpp>
#include <hyperplane/math/detail/design/moments.hpp>
#include <hyperplane/math/detail/linear_algebra/projector.hpp>

namespace hyperplane::detail {

/// Multiplies by the covariance divided by its trace, so that the eigenvalues are shares of the variance.
class Covariance {
 public:
  Covariance(const Design& design, Index components, int threads)
      : design_(design),
        threads_(threads),
        spreads_(column_spreads(design, threads)),
        trace_(std::accumulate(spreads_.variances.begin(), spreads_.variances.end(), 0.0)),
        projector_(design),
        pass_(design.rows(), 2 * projector_.row_nanoseconds(components), threads) {}

  Index size() const { return design_.cols(); }
  const Eigen::VectorXd& means() const { return spreads_.means; }
  double trace() const { return trace_; }

  /// Extra vectors save passes. They are worth it if a pass reads many numbers for each one that a vector holds.
  Index spare_vectors() const {
    return design_.row_entries() * to_double(design_.rows()) > 100 * to_double(size()) ? 3 : 0;
  }

  /// The rounding error of a product with a unit vector. It grows with the data's distance from 0.
  double noise() const {
    double offset = 0;
    for (Index col = 0; col < size(); ++col) offset = varies(col) ? std::hypot(offset, means()[col]) : offset;
    return 64 * std::numeric_limits<double>::epsilon() * (1 + offset / std::sqrt(trace_));
  }

  /// Writes the product with each row of `vectors` into that row of `images`, which holds zeros.
  void multiply(Strided<const double> vectors, Strided<double> images) {
    // Few passes usually do. Once they have cost as much as the matrix itself would, it is formed after all.
    constexpr double usual_passes = 6;
    const double pass = 2 * projector_.row_nanoseconds(vectors.rows);
    const bool formable = !design_.sparse() && size() * 4 <= design_.rows();
    const bool repaid = std::max(spent_, usual_passes * pass) > whole_gram_row_cost(design_);
    if (formable && repaid && gram_.size() == 0) form_matrix();
    spent_ += pass;
    if (gram_.size() == 0) return multiply_by_pass(vectors, images);
    add_product<double>({vectors, {gram_.data(), size(), size(), gram_.cols(), 1}, images, scale()});
  }

 private:
  bool varies(Index col) const { return spreads_.variances[col] > 0; }
  double scale() const { return 1 / trace_ / to_double(design_.rows()); }

  void form_matrix() {
    std::vector<Shift> shifts;
    shifts.reserve(to_size(size()));
    for (const double mean : means()) shifts.push_back({static_cast<int>(shifts.size()), mean});
    gram_ = whole_gram(design_, shifts, {}, threads_);
  }

  /// Constant columns are masked on the way in and out, since a large one would add only rounding errors.
  void multiply_by_pass(Strided<const double> vectors, Strided<double> images) {
    const Index count = vectors.rows;
    for (Index k = 0; k < count; ++k) {
      for (Index col = 0; col < size(); ++col) images(k, col) = varies(col) ? vectors(k, col) : 0;
    }
    projector_.aim(images.read_only(), means().data());
    const Index products = count * size();
    double* totals = totals_.reserve(products + count);
    pass_.run(totals, products + count, [&](Range rows, double* sums, Workspace& space) {
      projector_.for_each_tile(rows, space, [&](Index /*first*/, const Tile& tile, Strided<const double> scores) {
        tile.add_gradient(scores, design_.planes(sums, count), space.derived);
        for (Index k = 0; k < count; ++k) sums[products + k] += std::reduce(scores.at(k), scores.at(k) + scores.cols);
      });
      return 0.0;
    });
    const Strided<double> uncentred = design_.planes(totals, count);
    const double factor = scale();
    for (Index k = 0; k < count; ++k) {
      for (Index col = 0; col < size(); ++col) {
        images(k, col) = varies(col) ? factor * (uncentred(k, col) - totals[products + k] * means()[col]) : 0;
      }
    }
  }

  const Design& design_;
  int threads_;
  ColumnSpreads spreads_;
  double trace_;
  Projector projector_;
  Pass pass_;
  Buffer<double> totals_;
  double spent_ = 0;
  Matrix<double> gram_;
};

}  // namespace hyperplane::detail

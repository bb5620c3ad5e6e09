// A check for problems too large for Newton's method: how much lower the objective goes along one line after another,
// in `long double`. The lines are the single weights, and the first few columns made orthogonal.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include <hyperplane/model/model.hpp>

namespace support {

/// Classes are 0, 1, 2 ...; logistic regression holds class 0 at a score of 0.
class LineDescent {
 public:
  using Wide = long double;

  LineDescent(const hyperplane::SparseMatrix<double>& x, const hyperplane::Labels& y, Eigen::Index amounts, double l2,
              double l1, bool intercept, const hyperplane::Model<double>& model)
      : y_(y), l2_(l2), l1_(l1), held_(model.weights().rows() == 1), planes_(model.weights().rows(), x.cols() + 1) {
    planes_ << model.weights().cast<Wide>(), model.intercepts().cast<Wide>();
    scores_.setZero(x.rows(), planes_.rows() + held_);
    lines_.resize(static_cast<std::size_t>(x.cols() + 1));
    for (Eigen::Index col = 0; col <= x.cols(); ++col) line(col).weights = {{col, 1}};
    for (Eigen::Index row = 0; row < x.rows(); ++row) {
      for (hyperplane::SparseMatrix<double>::InnerIterator cell(x, row); cell; ++cell) {
        line(cell.col()).scores.emplace_back(row, cell.value());
      }
      if (intercept) line(x.cols()).scores.emplace_back(row, 1);
    }
    for (Eigen::Index k = 0; k < planes_.rows(); ++k) {
      for (Eigen::Index col = 0; col <= x.cols(); ++col) {
        for (const auto& [row, cell] : line(col).scores) scores_(row, k + held_) += planes_(k, col) * cell;
      }
    }
    add_orthogonal_lines(amounts);
  }

  Wide value() {
    const auto weights = planes_.leftCols(planes_.cols() - 1);
    Wide sum = l2_ / 2 * weights.squaredNorm() + l1_ * weights.lpNorm<1>();
    odds_.resize(scores_.rows(), scores_.cols());
    for (Eigen::Index row = 0; row < scores_.rows(); ++row) {
      scores_.row(row).array() -= scores_.row(row).maxCoeff();
      for (Eigen::Index k = 0; k < scores_.cols(); ++k) odds_(row, k) = std::exp(static_cast<double>(scores_(row, k)));
      sum += std::log(odds_.row(row).cast<Wide>().sum()) - scores_(row, y_[row]);
    }
    totals_ = odds_.rowwise().sum();
    return sum;
  }

  /// The relative gain of a few sweeps, in up to ten of the hyperplanes.
  double excess() {
    const Wide start = value();
    Wide end = start;
    for (int sweep = 0; sweep < 2; ++sweep) {
      for (Eigen::Index k = 0; k < planes_.rows(); k += 1 + planes_.rows() / 10) {
        for (const Line& each : lines_) descend(each, k);
      }
      end = value();
    }
    return static_cast<double>((start - end) / end);
  }

 private:
  using Entries = std::vector<std::pair<Eigen::Index, Wide>>;
  using WideMatrix = Eigen::Matrix<Wide, Eigen::Dynamic, Eigen::Dynamic>;

  /// What a unit step does to a hyperplane's weights, the intercept last, and to its scores.
  struct Line {
    Entries weights;
    Entries scores;
  };

  Line& line(Eigen::Index col) { return lines_[static_cast<std::size_t>(col)]; }

  void add_orthogonal_lines(Eigen::Index amounts) {
    const Eigen::Index rows = scores_.rows();
    const auto column = [&](Eigen::Index j) { return j == 0 ? planes_.cols() - 1 : j - 1; };
    WideMatrix both = WideMatrix::Zero(rows + amounts + 1, amounts + 1);  // the scores, above the weights
    for (Eigen::Index j = 0; j <= amounts; ++j) {
      for (const auto& [row, cell] : line(column(j)).scores) both(row, j) = cell;
      both(rows + j, j) = 1;
      for (Eigen::Index i = 0; i < j; ++i) {
        const Wide square = both.col(i).head(rows).squaredNorm();
        if (square > 0) both.col(j) -= both.col(i).head(rows).dot(both.col(j).head(rows)) / square * both.col(i);
      }
      Line orthogonal;
      for (Eigen::Index row = 0; row < rows; ++row) orthogonal.scores.emplace_back(row, both(row, j));
      for (Eigen::Index i = 0; i <= j; ++i) orthogonal.weights.emplace_back(column(i), both(rows + i, j));
      lines_.push_back(orthogonal);
    }
  }

  Wide rise(const Line& along, Eigen::Index k, Wide length) const {
    Wide sum = 0;
    for (const auto& [col, move] : along.weights) {
      const Wide from = planes_(k, col);
      const Wide to = from + length * move;
      if (col + 1 < planes_.cols()) sum += l2_ / 2 * (to * to - from * from) + l1_ * (std::abs(to) - std::abs(from));
    }
    for (const auto& [row, move] : along.scores) {
      const auto change = static_cast<double>(length * move);
      if (std::abs(change) > 20) return 1;  // past this, the running totals would lose their digits
      sum +=
          std::log1p(odds_(row, k + held_) / totals_[row] * std::expm1(change)) - (y_[row] == k + held_ ? change : 0);
    }
    return sum;
  }

  void descend(const Line& along, Eigen::Index k) {
    Wide slope = 0;
    Wide curvature = 1e-300L;
    for (const auto& [row, move] : along.scores) {
      const double p = odds_(row, k + held_) / totals_[row];
      slope += move * (p - (y_[row] == k + held_));
      curvature += move * move * p * (1 - p);
    }
    Wide threshold = 0;
    for (const auto& [col, move] : along.weights) {
      if (col + 1 == planes_.cols()) continue;
      const Wide weight = planes_(k, col);
      slope += move * (l2_ * weight + (weight == 0 ? 0 : std::copysign(l1_, weight)));
      threshold += weight == 0 ? l1_ * std::abs(move) : 0;
      curvature += l2_ * move * move;
    }
    Wide length = (std::clamp(slope, -threshold, threshold) - slope) / curvature;
    for (int tries = 0; length != 0 && !(rise(along, k, length) < 0); ++tries) length = tries < 3 ? length / 4 : 0;
    if (length == 0) return;
    for (const auto& [col, move] : along.weights) planes_(k, col) += length * move;
    for (const auto& [row, move] : along.scores) {
      const double before = odds_(row, k + held_);
      odds_(row, k + held_) = std::exp(static_cast<double>(scores_(row, k + held_) += length * move));
      totals_[row] += odds_(row, k + held_) - before;
    }
  }

  hyperplane::Labels y_;
  Wide l2_;
  Wide l1_;
  Eigen::Index held_;
  WideMatrix planes_;
  WideMatrix scores_;
  Eigen::MatrixXd odds_;
  Eigen::VectorXd totals_;
  std::vector<Line> lines_;
};

}  // namespace support

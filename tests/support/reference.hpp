// The objective, its gradient and a bound on its optimum, in plain `long double` loops that share nothing with the
// solvers.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include <hyperplane/classifiers/options.hpp>

namespace support {

/// The objective of one hyperplane or of softmax. Classes are 0, 1, 2 ...; a lone hyperplane holds class 0 at a score
/// of 0.
class Reference {
 public:
  using Wide = long double;
  using Numbers = std::vector<Wide>;

  Reference(const hyperplane::Matrix<double>& x, const hyperplane::Labels& y, const Eigen::VectorXd& weights, double l2,
            double l1, bool intercept, const hyperplane::Model<double>& model)
      : Reference(x, y, weights, {.l2 = l2, .l1 = l1, .intercept = intercept}, model) {}

  Reference(const hyperplane::Matrix<double>& x, const hyperplane::Labels& y, const Eigen::VectorXd& weights,
            const hyperplane::Options& options, const hyperplane::Model<double>& model)
      : planes_(static_cast<std::size_t>(model.weights().rows())),
        width_(static_cast<std::size_t>(x.cols()) + 1),
        labels_(y.begin(), y.end()),
        weights_(weights.begin(), weights.end()),
        terms_(width_),
        kinked_(options.l1 > 0 || !options.lower.empty() || !options.upper.empty()),
        loss_(model.loss()) {
    const bool intercept = options.intercept;
    for (std::size_t j = 0; j + 1 < width_; ++j) {
      const Wide factor = options.penalty_factors.empty() ? 1 : options.penalty_factors[j];
      terms_[j] = {factor * options.effective_l2(), factor * options.l1};
      if (!options.lower.empty()) terms_[j].lower = options.lower[j];
      if (!options.upper.empty()) terms_[j].upper = options.upper[j];
    }
    // Measuring columns from a cell of theirs keeps shifted data well conditioned.
    Numbers origin(width_ - 1);
    for (Eigen::Index j = 0; j < x.cols() && intercept; ++j) {
      std::vector<double> column(x.col(j).begin(), x.col(j).end());
      std::nth_element(column.begin(), column.begin() + x.rows() / 2, column.end());
      origin[static_cast<std::size_t>(j)] = column[column.size() / 2];
    }
    for (Eigen::Index i = 0; i < x.rows(); ++i) {
      for (std::size_t j = 0; j + 1 < width_; ++j) rows_.push_back(x(i, static_cast<Eigen::Index>(j)) - origin[j]);
      rows_.push_back(intercept);
    }
    for (Eigen::Index k = 0; k < model.weights().rows(); ++k) {
      Wide offset = model.intercepts()[k];
      for (std::size_t j = 0; j + 1 < width_; ++j) {
        fitted_.push_back(model.weights()(k, static_cast<Eigen::Index>(j)));
        offset += fitted_.back() * origin[j];
      }
      fitted_.push_back(offset);
    }
  }

  double value() const { return static_cast<double>(evaluate(fitted_).value); }

  bool within_bounds() const {
    for (std::size_t a = 0; a < fitted_.size(); ++a) {
      if (fitted_[a] < term(a).lower || fitted_[a] > term(a).upper) return false;
    }
    return true;
  }

  /// The largest violation of an optimality condition: the steepest slope along any one parameter.
  double violation() const {
    const Numbers gradient = evaluate(fitted_).gradient;
    Wide worst = 0;
    for (std::size_t a = 0; a < fitted_.size(); ++a) worst = std::max(worst, std::abs(slope(a, fitted_, gradient)));
    return static_cast<double>(worst);
  }

  /// How much lower the objective goes, relative to it, when Newton's method carries on from the model until it stands
  /// still. With an L1 term or bounds it passes no kink in a step, and alternates with steps along single parameters.
  /// The hinge is rounded off into ever narrower hyperbolas for that.
  double excess() const {
    Numbers point = fitted_;
    const Wide start = evaluate(point).value;
    Wide least = start;
    Reference rounded = *this;
    for (int digits = loss_ == hyperplane::Loss::log ? 12 : 3; digits <= 12; ++digits) {
      rounded.rounding_ = loss_ == hyperplane::Loss::log ? 0 : std::pow(10.0L, -digits);
      rounded.settle(point);
      least = std::min(least, evaluate(point).value);
    }
    return start == 0 ? 0 : static_cast<double>((start - least) / least);  // far bounds can let the loss underflow
  }

 private:
  struct Evaluation {
    Wide value = 0;
    Numbers gradient;
    Numbers hessian;
  };

  /// The penalty of a parameter.
  struct Term {
    Wide l2 = 0;
    Wide l1 = 0;
    Wide lower = -std::numeric_limits<double>::max();
    Wide upper = std::numeric_limits<double>::max();
  };

  void settle(Numbers& point) const {
    Wide value = evaluate(point).value;
    for (int step = 0, idle = 0; step < (rounding_ > 0 ? 12 : 200) && idle < 2; ++step) {
      const Wide before = value;
      value = descend(point, step % 2 == 1 && kinked_);
      idle = before - value <= 1e-15L * value ? idle + 1 : 0;
    }
  }

  /// Adds one row's hinge or squared hinge.
  void add_hinge(std::size_t i, Wide score, Evaluation& result) const {
    const Wide* row = &rows_[i * width_];
    const Wide sign = labels_[i] == 1 ? -1 : 1;
    const Wide shortfall = 1 + sign * score;
    const Wide root = std::sqrt(shortfall * shortfall + 4 * rounding_ * rounding_) + 1e-4000L;
    const Wide hinge = shortfall > 0 ? (root + shortfall) / 2 : 2 * rounding_ * rounding_ / (root - shortfall);
    const Wide rise = hinge / root;
    const Wide bend = 2 * rounding_ * rounding_ / root / root / root;
    const bool squared = loss_ == hyperplane::Loss::squared_hinge;
    result.value += weights_[i] * (squared ? hinge * hinge : hinge);
    for (std::size_t a = 0; a < width_; ++a) {
      result.gradient[a] += weights_[i] * sign * row[a] * (squared ? 2 * hinge * rise : rise);
      for (std::size_t b = 0; b < width_ && !result.hessian.empty(); ++b) {
        result.hessian[a * width_ + b] +=
            weights_[i] * row[a] * row[b] * (squared ? 2 * (rise * rise + hinge * bend) : bend);
      }
    }
  }

  const Term& term(std::size_t a) const { return terms_[a % width_]; }

  /// That of the way downhill, or 0 if there is none.
  Wide slope(std::size_t a, const Numbers& point, const Numbers& gradient) const {
    const Wide upward = gradient[a] + (point[a] < 0 ? -term(a).l1 : term(a).l1);
    const Wide downward = gradient[a] + (point[a] > 0 ? term(a).l1 : -term(a).l1);
    if (upward < 0 && point[a] < term(a).upper) return upward;
    return downward > 0 && point[a] > term(a).lower ? downward : 0;
  }

  Evaluation evaluate(const Numbers& point, bool with_hessian = false) const {
    const std::size_t size = point.size();
    const std::size_t held = planes_ == 1;
    Evaluation result{0, Numbers(size), Numbers(with_hessian ? size * size : 0)};
    Numbers p(planes_ + held);
    Numbers rest(p.size());  // 1 - p, without cancellation
    for (std::size_t i = 0; i < labels_.size(); ++i) {
      const Wide* row = &rows_[i * width_];
      std::fill(p.begin(), p.end(), 0);
      for (std::size_t a = 0; a < size; ++a) p[a / width_ + held] += point[a] * row[a % width_];
      if (loss_ != hyperplane::Loss::log) {
        add_hinge(i, p[1], result);
        continue;
      }
      const auto top = static_cast<std::size_t>(std::max_element(p.begin(), p.end()) - p.begin());
      const Wide peak = p[top];
      const Wide own = p[labels_[i]] - peak;
      Wide others = 0;
      for (std::size_t k = 0; k < p.size(); ++k) others += (p[k] = std::exp(p[k] - peak)) * (k != top);
      result.value += weights_[i] * (std::log1p(others) - own);
      for (std::size_t k = 0; k < p.size(); ++k) {
        p[k] /= 1 + others;
        rest[k] = k == top ? others / (1 + others) : 1 - p[k];
      }
      for (std::size_t a = 0; a < size; ++a) {
        const std::size_t k = a / width_ + held;
        const Wide cell = weights_[i] * row[a % width_];
        result.gradient[a] += cell * (k == labels_[i] ? -rest[k] : p[k]);
        for (std::size_t l = held; l < p.size() && with_hessian; ++l) {
          const Wide factor = cell * p[k] * (k == l ? rest[k] : -p[l]);
          for (std::size_t j = 0; j < width_; ++j) {
            result.hessian[a * size + (l - held) * width_ + j] += factor * row[j];
          }
        }
      }
    }
    for (std::size_t a = 0; a < size; ++a) {
      result.value += term(a).l2 / 2 * point[a] * point[a] + term(a).l1 * std::abs(point[a]);
      result.gradient[a] += term(a).l2 * point[a];
      if (with_hessian) result.hessian[a * size + a] += term(a).l2;
    }
    return result;
  }

  /// Gaussian elimination that leaves dependent unknowns at 0.
  static Numbers solve(Numbers matrix, Numbers values, const std::vector<bool>& free) {
    const std::size_t size = values.size();
    const Numbers original = matrix;
    std::vector<bool> kept = free;
    for (std::size_t a = 0; a < size; ++a) {
      kept[a] = kept[a] && matrix[a * size + a] > 1e-17L * original[a * size + a];
      for (std::size_t b = a + 1; b < size && kept[a]; ++b) {
        const Wide factor = matrix[a * size + b] / matrix[a * size + a];
        for (std::size_t c = b; c < size; ++c) matrix[b * size + c] -= factor * matrix[a * size + c];
        values[b] -= factor * values[a];
      }
    }
    for (std::size_t a = size; a-- > 0;) {
      for (std::size_t b = a + 1; b < size; ++b) values[a] -= matrix[a * size + b] * values[b];
      values[a] = kept[a] ? values[a] / matrix[a * size + a] : 0;
    }
    return values;
  }

  Wide descend(Numbers& point, bool single_parameters) const {
    const std::size_t size = point.size();
    const Evaluation here = evaluate(point, true);
    Numbers downhill(size);
    std::vector<bool> free(size);
    for (std::size_t a = 0; a < size; ++a) {
      downhill[a] = -slope(a, point, here.gradient);
      free[a] = (term(a).l1 == 0 || point[a] != 0) && point[a] > term(a).lower && point[a] < term(a).upper;
    }
    Numbers direction = solve(here.hessian, downhill, free);
    for (std::size_t a = 0; a < size && single_parameters; ++a) {
      direction[a] = downhill[a] / (here.hessian[a * size + a] + 1e-300L);
    }
    const Numbers from = point;
    Wide best = here.value;
    const auto improves = [&](Wide length) {
      Numbers trial = from;
      for (std::size_t a = 0; a < size; ++a) {
        trial[a] += length * direction[a];
        if (term(a).l1 > 0 && trial[a] * from[a] < 0) trial[a] = 0;
        trial[a] = std::clamp(trial[a], term(a).lower, term(a).upper);
      }
      const Wide value = evaluate(trial).value;
      if (value < best) point = trial;
      return std::exchange(best, std::min(best, value)) > value;
    };
    Wide length = 1;
    while (length > 1e-6L && !improves(length)) length /= 4;
    while (length >= 1 && length < 1e12L &&
           improves(length *= 4)) {  // an outlier's curvature makes steps far too short
    }
    return best;
  }

  std::size_t planes_;
  std::size_t width_;
  std::vector<std::size_t> labels_;
  Numbers weights_;
  std::vector<Term> terms_;
  bool kinked_;
  hyperplane::Loss loss_;
  Wide rounding_ = 0;
  Numbers rows_;
  Numbers fitted_;
};

}  // namespace support

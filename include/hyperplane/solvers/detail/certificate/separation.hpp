// Without a penalty there is no optimum if a hyperplane separates some rows without touching the loss of the others.
// It shows near the infimum: all that steps still gain is those rows' loss, which keeps falling by factors.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include <hyperplane/solvers/detail/context.hpp>

namespace hyperplane::detail {

class Separation {
 public:
  /// Unpenalised fits run at least this far, which also suits standard errors.
  static constexpr double tolerance = 1e-12;

  explicit Separation(const Context& context) : context_(context) {
    const auto& weights = context.problem.row_weights;
    // A sum of inverses is a bound that all processes can agree on.
    const double lightest = weights.empty() ? 1 : *std::min_element(weights.begin(), weights.end());
    lightest_ = 1 / context.problem.sum(1 / lightest);
  }

  /// A wrong row would cost at least its weight times ln 2.
  bool complete(const Point& point) const { return point.value < 0.01 * lightest_; }

  /// Looks each time the predicted decrease has fallen a thousandfold, and tells whether the decrease that was then
  /// predicted has since come from rows that faded away.
  bool partial(const Point& point, double decrease) {
    if (decrease <= 0 || decrease > (looked_at_ > 0 ? 1e-3 * looked_at_ : 1e-7 * point.value)) return false;
    context_.curvature.drop_guards();
    earlier_.resize(to_size(context_.problem.planes * context_.problem.rows()));
    double faded = 0;
    auto earlier = earlier_.begin();
    for (Index k = 0; k < context_.problem.planes; ++k) {
      for (Index row = 0; row < context_.problem.rows(); ++row, ++earlier) {
        const double curvature = context_.curvature.at(k, row);
        if (30 * curvature < *earlier) faded += *earlier;
        *earlier = curvature;
      }
    }
    const double predicted = std::exchange(looked_at_, decrease);
    return predicted > 1e-15 * point.value && context_.problem.sum(faded) > predicted / 2;
  }

 private:
  Context context_;
  double lightest_;
  double looked_at_ = 0;
  std::vector<double> earlier_;
};

}  // namespace hyperplane::detail

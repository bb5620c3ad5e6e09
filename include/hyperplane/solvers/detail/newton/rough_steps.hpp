// When L-BFGS goes over from products in `float` to those in `double`: once the next point is likely to be proved, or
// rounding would hide what a step gains.
#pragma once

#include <algorithm>
#include <utility>

#include <hyperplane/solvers/detail/certificate/duality_gap.hpp>

namespace hyperplane::detail {

class RoughSteps {
 public:
  enum class Need { nothing, precise_next, precise_now };

  explicit RoughSteps(const Context& context) : context_(context) {}

  /// `decrease` is what the next step from the rough `point` should gain, and `allowance` what may be left.
  Need judge(const Point& point, double decrease, double allowance) {
    constexpr double float_over_double = 2e7;  // of the errors in the objective, which partly cancel
    constexpr double loosest_bound = 300;      // past it, a proof takes a Newton step and not the gradient alone
    const double squares = dot(point.gradient, point.gradient, context_.problem.threads);
    const double bound = squares / (2 * context_.problem.penalty.curvature());
    const double gap = std::max(decrease, std::min(bound, loosest_bound * decrease));
    const double rate = std::min(1.0, gap / std::exchange(last_gap_, gap));
    const double noise = float_over_double * rounding_root(context_, point);
    if (!(gap > allowance && decrease > noise)) return Need::precise_now;
    return gap * rate > allowance && decrease * rate > noise ? Need::nothing : Need::precise_next;
  }

 private:
  Context context_;
  double last_gap_ = 1e-300;
};

}  // namespace hyperplane::detail

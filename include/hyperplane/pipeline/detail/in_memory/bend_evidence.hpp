// How far a curve may bend from its straight line, by empirical Bayes. Around a first fit, the log-likelihood of the
// curve's heights f at the knots is about
//   sum over knots of  pull * f - curvature * f^2 / 2
// and f is a line whose slope has variance 1, plus a random walk with variance bend^2 over all knots, plus any
// constant. Integrating f out gives the marginal likelihood of each bend, from one sweep of a tridiagonal matrix.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include <hyperplane/core/types.hpp>

namespace hyperplane::detail {

/// What the rows nearest to one knot say of the curve's height there.
struct KnotLikelihood {
  double line = 0;  ///< The straight line's feature.
  double pull = 0;
  double curvature = 0;
};

/// Its logarithm, up to a constant.
inline double marginal_likelihood(const std::vector<KnotLikelihood>& knots, double bend) {
  const double stiffness = to_double(std::ssize(knots) - 1) / (bend * bend);
  KnotLikelihood carried;  // its `line` couples the height to the slope
  KnotLikelihood slope{.curvature = 1};
  double twice = 0;
  for (const KnotLikelihood& knot : knots) {
    const double coupling = carried.line + knot.curvature * knot.line;
    const double pull = carried.pull + knot.pull;
    const double curvature = carried.curvature + knot.curvature + 1e-12;
    const bool last = &knot == &knots.back();
    const double pivot = curvature + (last ? 0 : stiffness);
    const double passed_on = stiffness / pivot;
    twice += pull * pull / pivot - std::log(last ? pivot : pivot / stiffness);
    slope.pull += knot.pull * knot.line - pull * coupling / pivot;
    slope.curvature += knot.curvature * knot.line * knot.line - coupling * coupling / pivot;
    carried = {passed_on * coupling, passed_on * pull, passed_on * curvature};
  }
  slope.curvature = std::max(slope.curvature, 1.0);
  return (twice + slope.pull * slope.pull / slope.curvature - std::log(slope.curvature)) / 2;
}

/// The posterior of the bend, on a grid of half octaves. The prior falls by half with each octave from the usual bend.
class BendEvidence {
 public:
  /// About its mean, such a walk spreads as far as a standardised column's line does: the root of 8 / 6.
  static constexpr double usual = 2.8284271247461903;

  BendEvidence() {
    for (std::size_t i = 0; i < steps; ++i) logs_[i] = -std::abs(std::log(bend(i) / usual));
  }

  /// Takes one hyperplane's curve, of which `share` is not told by the others.
  void add(const std::vector<KnotLikelihood>& knots, double share) {
    for (std::size_t i = 0; i < steps; ++i) logs_[i] += share * marginal_likelihood(knots, bend(i));
    double sum = 0;
    for (const KnotLikelihood& knot : knots) sum += knot.curvature;
    curvature_ = std::max(curvature_, sum);
  }

  double likeliest() const { return bend(to_size(std::max_element(logs_.begin(), logs_.end()) - logs_.begin())); }

  /// Twice the curve's effective degrees of freedom, which are about bend * sqrt(curvature) / 2. More would cost time,
  /// and hardly change it.
  double useful_segments() const { return likeliest() * std::sqrt(curvature_); }

 private:
  static constexpr std::size_t steps = 21;

  /// From 1/16 to 64.
  static double bend(std::size_t step) { return std::sqrt(std::ldexp(1.0, static_cast<int>(step) - 8)); }

  std::array<double, steps> logs_{};
  double curvature_ = 0;  // of all knots, in the hyperplane that has the most
};

}  // namespace hyperplane::detail

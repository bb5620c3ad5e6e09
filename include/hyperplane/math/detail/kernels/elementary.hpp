// exp, log1p and the sigmoid on packs, over just the ranges that log-loss needs.
#pragma once

#include <array>
#include <limits>
#include <numbers>

#include <hyperplane/core/detail/pack.hpp>

namespace hyperplane::detail {

template <Real T>
struct FloatFormat {
  static constexpr bool single = sizeof(T) == 4;
  static constexpr int exp_degree = single ? 6 : 12;
  static constexpr int log_degree = single ? 4 : 9;
  static constexpr int mantissa_bits = std::numeric_limits<T>::digits - 1;
  /// Adding this rounds a number to a whole one, which then stands in the low bits of the sum.
  static constexpr T rounder = T{1.5} * static_cast<T>(Bits<T>{1} << mantissa_bits);
  /// Below this, exp would be subnormal, which is slow.
  static constexpr T least_exponent = single ? T{-87} : T{-708};
  /// ln 2 in two parts, the first short enough to multiply by an exponent exactly.
  static constexpr T ln2_head = static_cast<T>(0x1.62e4p-1);
  static constexpr T ln2_tail = static_cast<T>(1.4286068203094172321e-06);
};

/// Evaluates the polynomial with coefficients `coefficient(0 .. Degree)`.
template <int Degree, class P, class Coefficient>
HYPERPLANE_INLINE P polynomial(const P& x, Coefficient /*coefficient*/) {
  constexpr auto coefficients = [] {
    std::array<typename P::Scalar, Degree + 1> values{};
    for (int power = 0; power <= Degree; ++power) {
      values[to_size(power)] = static_cast<typename P::Scalar>(Coefficient{}(power));
    }
    return values;
  }();
  // Horner's rule on the even and the odd powers side by side, which halves the chain of dependent steps.
  const P square = x * x;
  P sums[2] = {};
  HYPERPLANE_UNROLL
  for (int power = Degree; power > 0; --power) {
    const P coefficient = P::all(coefficients[to_size(power)]);
    sums[power % 2] = power + 2 > Degree ? coefficient : multiply_add(sums[power % 2], square, coefficient);
  }
  return multiply_add(multiply_add(sums[0], x, sums[1]), x, P::all(coefficients[0]));
}

struct ExpSeries {
  constexpr double operator()(int power) const { return power == 0 ? 1 : (*this)(power - 1) / power; }
};

/// The series of 2 atanh(s) / s in s squared.
struct AtanhSeries {
  constexpr double operator()(int power) const { return 2.0 / (2 * power + 1); }
};

/// exp(x) for x <= 0. It is exactly 0 where it would be subnormal, and NaN stays NaN.
template <class P>
HYPERPLANE_INLINE P exp_nonpositive(const P& x) {
  using T = typename P::Scalar;
  using Format = FloatFormat<T>;
  constexpr Bits<T> exponent_bias = std::numeric_limits<T>::max_exponent - 1;
  const P least = P::all(Format::least_exponent);
  // Adding the bias as an integer, and bounding `twos`, keep -ffast-math from moving the rounder.
  const P biased = multiply_add(x, P::all(std::numbers::log2e_v<T>), P::all(Format::rounder))
                       .with_bits([](auto& bits) HYPERPLANE_KERNEL { bits += exponent_bias; });
  const P twos = at_most(biased - P::all(Format::rounder + static_cast<T>(exponent_bias)), P{});
  const P rest = multiply_add(twos, P::all(-Format::ln2_tail), multiply_add(twos, P::all(-Format::ln2_head), x));
  const P power_of_two = biased.with_bits([](auto& bits) HYPERPLANE_KERNEL { bits <<= Format::mantissa_bits; });
  return if_less(x, least, P{}, polynomial<Format::exp_degree>(rest, ExpSeries{}) * power_of_two);
}

/// log(1 + x) for finite x >= 0, to full relative precision. NaN stays NaN.
template <class P>
HYPERPLANE_INLINE P log1p_nonnegative(const P& x) {
  using T = typename P::Scalar;
  using Format = FloatFormat<T>;
  const P one = P::all(1);
  const P power_of_two = ((x + one) * P::all(std::numbers::sqrt2_v<T>)).with_bits([](auto& bits) HYPERPLANE_KERNEL {
    bits &= infinity_bits<T>;
  });
  const P biased = power_of_two.with_bits([](auto& bits) HYPERPLANE_KERNEL {
    bits = (bits >> Format::mantissa_bits) + std::bit_cast<Bits<T>>(Format::rounder);
  });
  const P twos =
      at_least(biased - P::all(Format::rounder + static_cast<T>(std::numeric_limits<T>::max_exponent - 1)), P{});
  // (1 + x) / 2^twos = (1 + s) / (1 - s). Small x never meets the 1, even if the compiler reorders sums.
  const P s = if_equal(power_of_two, one, x, x + one - power_of_two) / (x + one + power_of_two);
  const P series = polynomial<Format::log_degree>(s * s, AtanhSeries{});
  return multiply_add(twos, P::all(std::numbers::ln2_v<T>), s * series);
}

/// The sigmoid and its logarithm, which share one exp that cannot overflow.
template <class P>
struct Logistic {
  HYPERPLANE_INLINE explicit Logistic(const P& score) : z(score), odds(exp_nonpositive(-magnitude(score))) {}

  P z;
  P odds;  // of the less likely side

  HYPERPLANE_INLINE P sigmoid() const { return if_less(z, P{}, odds, P::all(1)) / (odds + P::all(1)); }
  HYPERPLANE_INLINE P log_sigmoid() const { return at_most(z, P{}) - log1p_nonnegative(odds); }
};

}  // namespace hyperplane::detail

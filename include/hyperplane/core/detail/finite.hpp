// Tests for NaN and infinity that read the bits, because -ffast-math folds std::isfinite to true.
#pragma once

#include <bit>
#include <cstdint>
#include <limits>
#include <type_traits>

#include <hyperplane/core/types.hpp>

namespace hyperplane::detail {

template <Real Scalar>
using Bits = std::conditional_t<sizeof(Scalar) == 4, std::uint32_t, std::uint64_t>;

template <Real Scalar>
constexpr Bits<Scalar> infinity_bits = std::bit_cast<Bits<Scalar>>(std::numeric_limits<Scalar>::infinity());

template <Real Scalar>
constexpr Bits<Scalar> magnitude_bits(Scalar value) {
  return std::bit_cast<Bits<Scalar>>(value) & (~Bits<Scalar>{} >> 1);
}

template <Real Scalar>
constexpr bool is_finite(Scalar value) {
  return magnitude_bits(value) < infinity_bits<Scalar>;
}

template <Real Scalar>
constexpr bool is_nan(Scalar value) {
  return magnitude_bits(value) > infinity_bits<Scalar>;
}

template <Real Scalar>
bool all_finite(const Scalar* values, Index count) {
  bool finite = true;
  for (Index i = 0; i < count; ++i) finite &= is_finite(values[i]);
  return finite;
}

template <Real Scalar>
void check_feature(Scalar value, Index row, Index col) {
  if (is_finite(value)) return;
  fail("x has ", is_nan(value) ? "NaN" : "an infinity", " in row ", row, ", column ", col,
       "; fill it in or leave the row out");
}

}  // namespace hyperplane::detail

// Seeded random numbers that are the same with every standard library.
#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <utility>

#include <hyperplane/core/types.hpp>

namespace hyperplane {

/// The SplitMix64 generator. Its whole state is one word, so `Random(other.state())` continues the sequence.
class Random {
 public:
  explicit Random(std::uint64_t seed = 0) : state_(seed) {}

  std::uint64_t state() const { return state_; }

  std::uint64_t next() {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  /// Uniform on [0, 1).
  double uniform() { return static_cast<double>(static_cast<std::int64_t>(next() >> 11)) * 0x1p-53; }

  /// Uniform on 0 .. bound - 1.
  Index below(Index bound) { return static_cast<Index>(uniform() * detail::to_double(bound)); }

  /// Standard normal, by the Box-Muller transform.
  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

  /// Shuffles a standard or an Eigen vector.
  template <class Sequence>
  void shuffle(Sequence& items) {
    for (Index left = std::ssize(items); left > 1; --left) std::swap(items.data()[left - 1], items.data()[below(left)]);
  }

 private:
  std::uint64_t state_;
};

namespace detail {

/// Stirs more bits into a hash.
inline std::uint64_t mix(std::uint64_t hash, std::uint64_t bits) { return Random(hash ^ bits).next(); }

}  // namespace detail
}  // namespace hyperplane

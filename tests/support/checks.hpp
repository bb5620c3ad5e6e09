// Assertions that every suite shares.
#pragma once

#include <doctest/doctest.h>

#include <string>

#include <hyperplane/core/types.hpp>

namespace hp = hyperplane;

namespace support {

/// Compares within a relative tolerance.
inline doctest::Approx near(double value, double tolerance = 1e-9) {
  return doctest::Approx(value).epsilon(tolerance).scale(1e-300);
}

/// The largest difference between two dense matrices of one shape.
template <class A, class B>
double distance(const A& a, const B& b) {
  REQUIRE(a.rows() == b.rows());
  REQUIRE(a.cols() == b.cols());
  return (a.template cast<double>() - b.template cast<double>()).cwiseAbs().template maxCoeff<Eigen::PropagateNaN>();
}

/// The message of the `hp::Error` that `action` throws, or nothing.
template <class Action>
std::string error_of(const Action& action) {
  try {
    action();
  } catch (const hp::Error& error) {
    return error.what();
  }
  return {};
}

inline void check_mentions(const std::string& message, const std::string& words) {
  CHECK_MESSAGE(message.find(words) != std::string::npos, "expected \"", words, "\" in \"", message, "\"");
}

}  // namespace support

/// Checks that an expression throws an `hp::Error` whose message holds the given words.
#define CHECK_ERROR(words, ...) \
  support::check_mentions(support::error_of([&] { static_cast<void>(__VA_ARGS__); }), words)

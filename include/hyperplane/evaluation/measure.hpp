// What metrics return when a plain number will not do.
#pragma once

#include <optional>
#include <string>
#include <utility>

#include <hyperplane/core/error.hpp>

namespace hyperplane {

/// The value of a metric, or the reason why these rows give it none.
class Measure {
 public:
  Measure(double value) : value_(value) {}

  static Measure undefined(std::string reason) { return Measure(std::move(reason)); }

  bool defined() const { return value_.has_value(); }

  /// Empty if the measure is defined.
  const std::string& why_undefined() const { return reason_; }

  /// Throws the reason if the measure is undefined.
  double value() const {
    if (!value_) throw Error(reason_);
    return *value_;
  }

  friend std::ostream& operator<<(std::ostream& out, const Measure& measure) {
    return measure.value_ ? out << *measure.value_ : out << measure.reason_;
  }

 private:
  explicit Measure(std::string reason) : reason_(std::move(reason)) {}

  std::optional<double> value_;
  std::string reason_;
};

/// The ends of a confidence interval.
struct Interval {
  double low = 0;
  double high = 0;
};

}  // namespace hyperplane

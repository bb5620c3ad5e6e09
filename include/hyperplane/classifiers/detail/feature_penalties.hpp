// The penalty that the options make, with the checks on its factors and bounds.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include <hyperplane/classifiers/detail/per_feature_options.hpp>
#include <hyperplane/core/detail/finite.hpp>
#include <hyperplane/solvers/detail/penalty.hpp>

namespace hyperplane::detail {

/// `side` is -1 for a lower bound and 1 for an upper one.
inline double checked_bound(const std::vector<double>& bounds, std::size_t feature, double side) {
  if (bounds.empty()) return side * unbounded;
  const double bound = bounds[feature];
  if (magnitude_bits(bound) < magnitude_bits(unbounded)) return bound;
  if (is_nan(bound) || std::signbit(bound) != (side < 0)) {
    fail(side < 0 ? "lower" : "upper", " is ", bound, " for feature ", feature, ", which no weight can meet; give ",
         side < 0 ? "-infinity" : "infinity", " for no bound");
  }
  return side * unbounded;
}

/// The penalty of a fit to so many features. Throws if the options do not suit them.
inline ElasticNet penalty_of(const Options& options, Index features) {
  std::vector<ElasticNet::Column> columns;
  for (const auto& [name, numbers] : per_feature_options(options)) {
    if (numbers->empty()) continue;
    if (std::ssize(*numbers) != features) {
      fail(name, " has ", numbers->size(), " numbers, but x has ", features, " features; give one for each, or none");
    }
    columns.resize(to_size(features));
  }
  for (std::size_t feature = 0; feature < columns.size(); ++feature) {
    const double factor = options.penalty_factors.empty() ? 1 : options.penalty_factors[feature];
    if (!is_weight(factor) || !is_finite(factor * std::max(options.effective_l2(), options.l1))) {
      fail("penalty_factors is ", factor, " for feature ", feature,
           "; it must not be negative, and its product with the penalty must be finite");
    }
    const Bounds bounds{checked_bound(options.lower, feature, -1), checked_bound(options.upper, feature, 1)};
    if (bounds.lower > bounds.upper) {
      fail("feature ", feature, " has the lower bound ", bounds.lower, ", which is above its upper bound ",
           bounds.upper);
    }
    columns[feature] = {factor, bounds};
  }
  return {options.effective_l2(), options.l1, std::move(columns)};
}

}  // namespace hyperplane::detail

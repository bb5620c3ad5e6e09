// The options that hold a number for each feature.
#pragma once

#include <array>
#include <utility>
#include <vector>

#include <hyperplane/classifiers/options.hpp>

namespace hyperplane::detail {

/// Each with its name.
inline std::array<std::pair<const char*, const std::vector<double>*>, 3> per_feature_options(const Options& options) {
  return {{{"penalty_factors", &options.penalty_factors}, {"lower", &options.lower}, {"upper", &options.upper}}};
}

/// Throws if one of them is given.
inline void refuse_per_feature_options(const Options& options, const char* reason) {
  for (const auto& [name, numbers] : per_feature_options(options)) {
    if (!numbers->empty()) fail("`.", name, "` cannot be used here: ", reason);
  }
}

}  // namespace hyperplane::detail

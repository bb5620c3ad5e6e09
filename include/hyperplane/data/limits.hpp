// The sizes past which a file is refused, before anything of that size is allocated.
#pragma once

#include <hyperplane/core/types.hpp>

namespace hyperplane::limits {

inline constexpr Index line_bytes = 64 << 20;  ///< Of one line, or of one row that spans lines.
inline constexpr Index columns = 1'000'000;
inline constexpr Index classes = 10'000;
inline constexpr Index levels = 5'000'000;         ///< Of one categorical column.
inline constexpr Index features = 100'000'000;     ///< Also the greatest LIBSVM index.
inline constexpr Index weights = 250'000'000;      ///< Of one model: hyperplanes times features.
inline constexpr Index non_zeros = 2'147'483'647;  ///< Of a sparse matrix that is held whole.

}  // namespace hyperplane::limits

namespace hyperplane::detail {

inline void check_model_size(Index planes, Index features) {
  if (features > limits::features || planes * (features + 1) > limits::weights) {
    fail("a model of ", planes, " hyperplanes and ", features, " features is past the limits of ", limits::features,
         " features and ", limits::weights, " weights");
  }
}

}  // namespace hyperplane::detail

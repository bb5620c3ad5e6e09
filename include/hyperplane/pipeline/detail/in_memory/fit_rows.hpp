// The rows of one of `train`'s fits.
#pragma once

#include <vector>

#include <hyperplane/math/detail/design/design.hpp>
#include <hyperplane/pipeline/detail/training_file.hpp>

namespace hyperplane::detail {

struct FitRows {
  Coding coding;
  Labels y;
  std::vector<double> weights;  ///< Empty, or all above 0.
  Labels groups;
};

}  // namespace hyperplane::detail

// What inference can be told, and how it refuses.
#pragma once

#include <optional>

#include <hyperplane/evaluation/coefficients.hpp>

namespace hyperplane {

/// Thrown where the input is sound but standard errors would mislead. The message says why.
class NoInference : public Error {
 public:
  using Error::Error;
};

struct InferenceOptions {
  /// The label that the others are compared with. Unset, it is the least.
  std::optional<int> base_class{};
  /// For messages.
  Names feature_names{};
  /// If the columns of x are (raw - offset) / scale, these put the table in the raw units. Each may be empty.
  Vector<double> offsets{};
  Vector<double> scales{};
  /// Empty, or one number for each row. The errors are then clustered: only rows of different numbers are taken to be
  /// independent.
  Labels groups{};
};

}  // namespace hyperplane

// What the curve functions return.
#pragma once

#include <vector>

namespace hyperplane {

/// What follows from calling every row positive whose score is at least `threshold`.
struct CurvePoint {
  double x = 0;
  double y = 0;
  double threshold = 0;
};

struct Curve {
  std::vector<CurvePoint> points{};  ///< By falling threshold. The first calls no row positive.
  double area = 0;
};

/// Rows whose predicted probabilities are close together.
struct CalibrationBin {
  double predicted = 0;  ///< Their mean probability.
  double observed = 0;   ///< The share of them that are positive.
  double rows = 0;       ///< Their summed weight.
};

}  // namespace hyperplane

// What a fit leaves for the next one of the same rows, under another penalty.
#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include <hyperplane/core/detail/buffer.hpp>

namespace hyperplane::detail {

class DataStatistics;

struct DualState {
  /// For each row, its distribution less the one-hot target, padded to whole packs.
  Buffer<float> residuals;
  /// The parameters that these imply under `l2`, which is 0 if there are none.
  Eigen::VectorXd parameters;
  double l2 = 0;
};

class FitMemory {
 public:
  /// Whether the fits are only scored against each other, for which dual ascent's own estimate of its gap will do.
  bool rough = false;
  DualState dual;
  std::shared_ptr<const DataStatistics> statistics;

  bool has_start() const { return last_.parameters.size() > 0; }

  /// Where the two fits before point. Parameters move about evenly with the logarithm of the penalty, but not over long
  /// distances. The first `stopping` of them do not pass 0.
  Eigen::VectorXd start(double penalty, Index stopping) const {
    Eigen::VectorXd parameters = last_.parameters;
    if (before_.parameters.size() == 0 || penalty <= 0 || before_.penalty == last_.penalty) return parameters;
    const double stride = std::log(last_.penalty / penalty);
    const double share =
        std::min(1.0, stride / std::log(before_.penalty / last_.penalty)) / (1 + 0.1 * stride * stride);
    for (Index i = 0; i < parameters.size(); ++i) {
      const double next = parameters[i] + share * (parameters[i] - before_.parameters[i]);
      parameters[i] = i < stopping && next * parameters[i] <= 0 ? 0 : next;
    }
    return parameters;
  }

  void note(double penalty, Eigen::VectorXd parameters) {
    before_ = std::exchange(last_, {penalty, std::move(parameters)});
    if (dual.l2 > 0) before_ = {};  // dual ascent goes on from its own state
  }

 private:
  struct Waypoint {
    double penalty = 0;
    Eigen::VectorXd parameters;
  };

  Waypoint before_;
  Waypoint last_;
};

}  // namespace hyperplane::detail

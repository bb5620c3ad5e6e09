// What `train` returns.
#pragma once

#include <optional>

#include <hyperplane/evaluation/threshold.hpp>
#include <hyperplane/evaluation/tuning.hpp>
#include <hyperplane/pipeline/evaluation.hpp>

namespace hyperplane {

struct TrainedPipeline {
  Pipeline pipeline;  ///< Fitted on all rows.
  Report report;      ///< Of that fit.
  Options options;    ///< Of that fit, with the chosen penalty.
  Index rows = 0;
  Evaluation evaluation{};
  bool held_out = false;  ///< Whether the scores are from models that had not seen the scored rows.
  std::optional<PenaltyChoice> penalty_choice{};
  std::optional<ThresholdChoice> threshold_choice{};  ///< With its out-of-fold precision and recall.
  bool calibrated = false;
};

}  // namespace hyperplane

// What `predict_file` writes beside each row's class.
#pragma once

#include <optional>

#include <hyperplane/data/table_format.hpp>

namespace hyperplane {

struct PredictOptions {
  bool probabilities = false;  ///< Adds one column for each class.
  TableFormat format{};
  int threads = 0;
  Names id{};                      ///< Columns of the table to copy, by name or by position from 1. They come first.
  std::optional<Index> top{};      ///< Adds so many of the likeliest classes, with their probabilities or else scores.
  std::optional<double> unsure{};  ///< Leaves the prediction empty where its probability is below this.
  std::optional<Index> explain{};  ///< Adds the score, and so many of the columns that moved it most; see `Explainer`.
  bool scores = false;             ///< Adds the model's `class_scores`, one column for each class.
};

}  // namespace hyperplane

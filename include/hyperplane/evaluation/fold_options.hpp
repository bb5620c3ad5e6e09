// How cross-validation cuts its folds, and what it takes as features.
#pragma once

#include <concepts>
#include <cstdint>

#include <hyperplane/core/detail/inputs.hpp>
#include <hyperplane/data/split.hpp>

namespace hyperplane {

struct FoldOptions {
  int count = 5;
  std::uint64_t seed = 0;
  /// For error messages, by label.
  Names class_names{};
  /// Empty, or one number for each row. Rows with the same number share a fold.
  Labels groups{};
};

/// A matrix, or a function that makes a fold's matrix. The function gets the fold's training rows, learns its encoding
/// from those alone, and returns all rows encoded.
template <class T>
concept FoldFeatures = std::invocable<const T&, const RowNumbers&> || detail::ExpectedFeatures<T>;

}  // namespace hyperplane

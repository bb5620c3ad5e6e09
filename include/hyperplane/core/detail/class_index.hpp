// From labels, which are any integers, to the rows and columns that stand for them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <hyperplane/core/detail/row_weights.hpp>
#include <hyperplane/core/vector_view.hpp>

namespace hyperplane::detail {

/// Ascending. Labels in a short range, which is the rule, are ticked off instead of sorted.
inline std::vector<int> distinct_labels(std::span<const int> labels) {
  if (labels.empty()) return {};
  const auto all = Labels::Map(labels.data(), std::ssize(labels));
  const int least = all.minCoeff();
  const int greatest = all.maxCoeff();
  std::vector<int> distinct;
  if (std::int64_t{greatest} - least > std::ssize(labels)) {
    distinct.assign(labels.begin(), labels.end());
    std::sort(distinct.begin(), distinct.end());
    distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
    return distinct;
  }
  std::vector<char> seen(to_size(Index{greatest} - least + 1));
  for (const int label : labels) seen[to_size(Index{label} - least)] = 1;
  for (Index offset = 0; offset < std::ssize(seen); ++offset) {
    if (seen[to_size(offset)]) distinct.push_back(static_cast<int>(least + offset));
  }
  return distinct;
}

/// The labels that occur in either vector, ascending.
inline std::vector<int> labels_in(const LabelsView& first, const LabelsView& second) {
  std::vector<int> both = distinct_labels(first);
  for (const int label : distinct_labels(second)) both.push_back(label);
  return distinct_labels(both);
}

class ClassIndex {
 public:
  explicit ClassIndex(const LabelsView& classes) : classes_(classes.begin(), classes.end()) {
    if (std::adjacent_find(classes.begin(), classes.end(), std::greater_equal()) != classes.end()) {
      fail("the classes must be distinct and ascending, as model.classes() gives them");
    }
  }

  const std::vector<int>& classes() const { return classes_; }
  Index size() const { return std::ssize(classes_); }

  /// The place of a label among the classes, if it is one.
  std::optional<Index> place_of(int label) const {
    const auto guess =
        std::int64_t{label} - (classes_.empty() ? 0 : classes_.front());  // labels are mostly consecutive
    if (guess >= 0 && guess < size() && classes_.data()[guess] == label) return static_cast<Index>(guess);
    const auto place = std::lower_bound(classes_.begin(), classes_.end(), label);
    return place != classes_.end() && *place == label ? std::optional(place - classes_.begin()) : std::nullopt;
  }

  /// The same for a label that must be one. The row is for the error.
  Index find(int label, Index row) const {
    if (const auto place = place_of(label)) return *place;
    fail("row ", row, " has the label ", label, ", which is not among the ", size(),
         " classes; label these rows as the training rows were");
  }

  /// The total row weight of each class.
  std::vector<double> sizes(std::span<const int> labels, RowWeights weights = {}) const {
    std::vector<double> sizes(classes_.size());
    for (Index row = 0; row < std::ssize(labels); ++row) {
      sizes[to_size(find(labels[to_size(row)], row))] += weight_of(weights, row);
    }
    return sizes;
  }

 private:
  std::vector<int> classes_;
};

}  // namespace hyperplane::detail

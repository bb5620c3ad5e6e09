// The indices that occur in a LIBSVM file, for a model that has weights for those alone.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <functional>
#include <numeric>
#include <span>
#include <vector>

#include <hyperplane/data/limits.hpp>

namespace hyperplane::detail {

/// A bit for each index up to the greatest so far.
class IndexSet {
 public:
  void add(std::span<const int> indices, int offset = 0) {
    for (const int given : indices) {
      const std::size_t index = to_size(given + offset);
      if (index / 64 >= words_.size()) words_.resize(index / 64 + 1);
      words_[index / 64] |= std::uint64_t{1} << (index % 64);
    }
  }

  std::vector<int> ascending() const {
    std::vector<int> indices;
    for (std::size_t i = 0; i < words_.size(); ++i) {
      for (std::uint64_t word = words_[i]; word != 0; word &= word - 1) {
        indices.push_back(static_cast<int>(64 * i) + std::countr_zero(word));
      }
    }
    return indices;
  }

 private:
  std::vector<std::uint64_t> words_;
};

/// Ascending indices, which are found by their leading bits and then by bisection among the few that share them.
class UsedIndices {
 public:
  static constexpr int absent = -1;

  explicit UsedIndices(std::vector<int> indices) : indices_(std::move(indices)) {
    if (indices_.empty() || indices_.front() < 0 || indices_.back() > limits::features ||
        std::adjacent_find(indices_.begin(), indices_.end(), std::greater_equal<>()) != indices_.end()) {
      fail("the indices must ascend, from 0 to at most ", limits::features);
    }
    while (bucket_of(indices_.back()) > 2 * indices_.size()) ++shift_;
    starts_.resize(bucket_of(indices_.back()) + 2);
    for (const int index : indices_) ++starts_[bucket_of(index) + 1];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  }

  const std::vector<int>& list() const { return indices_; }

  /// The index's position in the list.
  int find(int index) const {
    if (index > indices_.back()) return absent;
    const std::size_t bucket = bucket_of(index);
    const auto at = std::lower_bound(indices_.begin() + starts_[bucket], indices_.begin() + starts_[bucket + 1], index);
    return *at == index ? static_cast<int>(at - indices_.begin()) : absent;
  }

 private:
  std::size_t bucket_of(int index) const { return to_size(index >> shift_); }

  std::vector<int> indices_;
  std::vector<int> starts_;
  int shift_ = 0;
};

}  // namespace hyperplane::detail

// Picks what a figure has room for.
#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include <hyperplane/core/vector_view.hpp>

namespace hyperplane::detail {

/// The places of the `count` greatest values, or of all if there are fewer, greatest first and the first of equals.
inline std::vector<Index> largest(const NumbersView& values, Index count) {
  std::vector<Index> places(to_size(values.size()));
  std::iota(places.begin(), places.end(), 0);
  const auto end = places.begin() + std::min(count, values.size());
  std::partial_sort(places.begin(), end, places.end(),
                    [&](Index a, Index b) { return values[a] != values[b] ? values[a] > values[b] : a < b; });
  return {places.begin(), end};
}

/// The same places, in their own order.
inline std::vector<Index> largest_in_order(const NumbersView& values, Index count) {
  std::vector<Index> places = largest(values, count);
  std::sort(places.begin(), places.end());
  return places;
}

}  // namespace hyperplane::detail

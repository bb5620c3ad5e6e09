// The order of items by a key. Each comparator given to std::sort is compiled anew, so code that is not hot shares
// this.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include <hyperplane/core/detail/function_ref.hpp>
#include <hyperplane/core/types.hpp>

namespace hyperplane::detail {

/// 0 .. count - 1, by ascending key. Those with equal keys keep their order.
inline std::vector<Index> argsort(Index count, FunctionRef<double(Index)> key) {
  std::vector<std::pair<double, Index>> keyed(to_size(count));
  for (Index i = 0; i < count; ++i) keyed[to_size(i)] = {key(i), i};
  std::sort(keyed.begin(), keyed.end());
  std::vector<Index> order(keyed.size());
  for (std::size_t i = 0; i < order.size(); ++i) order[i] = keyed[i].second;
  return order;
}

}  // namespace hyperplane::detail

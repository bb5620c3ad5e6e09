// The weighted mean of rows that pass one by one.
#pragma once

#include <variant>
#include <vector>

#include <hyperplane/pipeline/detail/process_group.hpp>

namespace hyperplane::detail {

class RowMean {
 public:
  explicit RowMean(Index features) : sums_(to_size(features + 1)) {}

  void add(const FeatureMatrix& x, Index row, double weight) {
    for_each_feature(x, row, [&](Index feature, double value) { sums_[to_size(feature)] += weight * value; });
    sums_.back() += weight;
  }

  /// Of the rows that all processes have added.
  std::vector<double> over(const ProcessGroup& peers) const {
    std::vector<double> means(sums_.size() - 1);
    double weight = 0;
    peers.pool(sums_, [&](const std::vector<double>& sums) {
      for (std::size_t i = 0; i < means.size(); ++i) means[i] += sums[i];
      weight += sums.back();
    });
    for (double& mean : means) mean /= weight;
    return means;
  }

 private:
  std::vector<double> sums_;  // of each feature, and then of the weights
};

}  // namespace hyperplane::detail

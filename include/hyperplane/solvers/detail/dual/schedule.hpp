// Which rows an epoch of dual ascent visits. Under a weak penalty most rows settle early, and a few that contradict
// each other need many visits, so rows are visited by how far they were from settled.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <hyperplane/core/random.hpp>
#include <hyperplane/solvers/detail/problem.hpp>

namespace hyperplane::detail {

class DualSchedule {
 public:
  struct Totals {
    double gap = 0;
    double loss = 0;
  };

  explicit DualSchedule(const Problem& problem)
      : problem_(problem), rows_(to_size(problem.rows()), unseen_row(problem)), credits_(rows_.size()) {
    for (float& credit : credits_) credit = static_cast<float>(random_.uniform());
  }

  const RowGap& latest(Index row) const { return rows_[to_size(row)].latest; }
  HYPERPLANE_INLINE void fetch(Index row) const { prefetch(rows_.data(), row); }

  HYPERPLANE_INLINE void note(Index row, RowGap found) {
    Row& state = rows_[to_size(row)];
    state.latest = found;
    state.recent_gap = 0.3F * state.recent_gap + found.gap;
  }

  /// Sums what the latest visits found.
  Totals totals() const {
    Totals totals;
    for (Index row = 0; row < problem_.rows(); ++row) {
      totals.gap += problem_.row_weight(row) * latest(row).gap;
      totals.loss += problem_.row_weight(row) * latest(row).loss;
    }
    return totals;
  }

  /// Every row once, in a random order.
  const std::vector<Index>& even_epoch() {
    order_.resize(rows_.size());
    std::iota(order_.begin(), order_.end(), Index{0});
    random_.shuffle(order_);
    return order_;
  }

  /// About as many visits, most of them shared out by the root of each row's gap. No row waits long.
  const std::vector<Index>& focused_epoch() {
    constexpr double least_share = 0.1;
    constexpr double most_visits = 100;
    const auto need = [&](Index row) { return std::sqrt(problem_.row_weight(row) * rows_[to_size(row)].recent_gap); };
    double total = 1e-300;
    for (Index row = 0; row < problem_.rows(); ++row) total += need(row);
    const double visits_per_need = (1 - least_share) * to_double(problem_.rows()) / total;
    order_.clear();
    for (Index row = 0; row < problem_.rows(); ++row) {
      float& credit = credits_[to_size(row)];
      credit += static_cast<float>(least_share + std::min(most_visits, need(row) * visits_per_need));
      for (; credit >= 1; --credit) order_.push_back(row);
    }
    random_.shuffle(order_);
    return order_;
  }

 private:
  struct Row {
    RowGap latest;
    float recent_gap = 0;
  };

  /// As if each fit gave it a chance of a tenth to be wrong.
  static Row unseen_row(const Problem& problem) {
    const auto fits = static_cast<float>(problem.bundled ? problem.planes : 1);
    return {{.loss = 0.11F * fits, .curvature = 0.09F * fits * static_cast<float>(problem.sharpness())}};
  }

  const Problem& problem_;
  Random random_;
  std::vector<Row> rows_;
  std::vector<float> credits_;  // the part of a visit that each row is owed
  std::vector<Index> order_;
};

}  // namespace hyperplane::detail

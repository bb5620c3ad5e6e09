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
    Index* rows = listed_.reserve(problem_.rows());
    std::iota(rows, rows + problem_.rows(), Index{0});
    return shuffled(problem_.rows());
  }

  /// About a visit for each row that has had a gap, shared out by the root of that. No row waits long. Under a hinge
  /// most rows have none, and those that come to need a step give no warning, so all wait less at first.
  const std::vector<Index>& focused_epoch(int epoch) {
    constexpr float most_visits = 100;
    const float least_share = problem_.family == Loss::log ? 0.1F : std::max(0.03F, 5 / static_cast<float>(10 + epoch));
    const Index rows = problem_.rows();
    double* needs = needs_.reserve(rows);
    double total = 1e-300;
    Index unsettled = 0;
    for (Index row = 0; row < rows; ++row) {
      total += needs[row] = std::sqrt(problem_.row_weight(row) * rows_[to_size(row)].recent_gap);
      unsettled += needs[row] > 0;
    }
    const double visits_per_need = 0.9 * to_double(std::max(unsettled, rows / 2)) / total;
    // A row that is owed another visit queues again. Whether it is cannot be predicted, so there is no branch on it.
    Index* queue = listed_.reserve(3 * rows + 2);
    Index count = 0;
    for (Index row = 0; row < rows; ++row) {
      queue[count] = row;
      count += (credits_[to_size(row)] +=
                least_share + std::min(most_visits, static_cast<float>(needs[row] * visits_per_need))) >= 1;
    }
    for (Index next = 0; next < count; ++next) {
      queue[count] = queue[next];
      count += --credits_[to_size(queue[next])] >= 1;
    }
    return shuffled(count);
  }

 private:
  struct Row {
    RowGap latest;
    float recent_gap = 0;
  };

  /// As if each fit gave it a chance of a tenth to be wrong.
  static Row unseen_row(const Problem& problem) {
    const auto fits = static_cast<float>(problem.bundled ? problem.planes : 1);
    return {{.loss = 0.11F * fits, .curvature = 0.09F * fits}};
  }

  /// Sparse rows are too short to be fetched one by one at the speed of memory, so they are shuffled in runs. Several
  /// runs take turns, since neighbours are often alike.
  const std::vector<Index>& shuffled(Index count) {
    constexpr Index side_by_side = 4;
    const Index length = problem_.design.sparse() ? std::clamp<Index>(count / 2048, 1, 32) : 1;
    runs_.resize(to_size(ceil_div(count, length)));
    std::iota(runs_.begin(), runs_.end(), Index{0});
    random_.shuffle(runs_);
    order_.clear();
    for (Index first = 0; first < std::ssize(runs_); first += side_by_side) {
      for (Index turn = 0; turn < length; ++turn) {
        for (Index run = first; run < std::min(first + side_by_side, std::ssize(runs_)); ++run) {
          if (const Index place = runs_[to_size(run)] * length + turn; place < count) {
            order_.push_back(listed_.data()[place]);
          }
        }
      }
    }
    return order_;
  }

  const Problem& problem_;
  Random random_;
  std::vector<Row> rows_;
  std::vector<float> credits_;  // the part of a visit that each row is owed
  Buffer<double> needs_;
  Buffer<Index> listed_;
  std::vector<Index> runs_;
  std::vector<Index> order_;
};

}  // namespace hyperplane::detail

// What lies above each cutoff on a score: the source of the report's thresholds, equal bins and coverage.
#pragma once

#include <algorithm>
#include <vector>

#include <hyperplane/evaluation/detail/ranked_rows.hpp>

namespace hyperplane::detail {

class Cutoffs {
 public:
  struct Step {
    double score;
    Tally at_least;
  };

  explicit Cutoffs(const Ranking& ranking) {
    ranking.for_each_score([&](double score, const Tally& at_least) { steps_.push_back({score, at_least}); });
  }

  /// One for each distinct score, falling.
  const std::vector<Step>& steps() const { return steps_; }
  const Tally& all() const { return steps_.back().at_least; }

  Tally above(double cutoff) const {
    return tally_while([&](const Step& step) { return step.score > cutoff; });
  }

  Tally at_least(double cutoff) const {
    return tally_while([&](const Step& step) { return step.score >= cutoff; });
  }

  /// The highest score that this share of the rows reaches.
  double score_of_top(double share) const {
    const auto too_few = [&](const Step& step) { return step.at_least.total() < share * all().total(); };
    return std::partition_point(steps_.begin(), steps_.end() - 1, too_few)->score;
  }

  /// Of scores that are probabilities: up to `count` bins of equal weight, as far as ties allow, by rising probability.
  std::vector<CalibrationBin> equal_bins(int count) const {
    std::vector<CalibrationBin> bins(to_size(count));
    Tally before;
    for (const auto& [probability, after] : steps_) {
      const double weight = after.total() - before.total();
      const int from_top = static_cast<int>(count * (before.total() + weight / 2) / all().total());
      CalibrationBin& bin = bins[to_size(std::max(0, count - 1 - from_top))];
      bin.predicted += weight * probability;
      bin.observed += after.positives - before.positives;
      bin.rows += weight;
      before = after;
    }
    std::erase_if(bins, [](const CalibrationBin& bin) { return bin.rows == 0; });
    for (CalibrationBin& bin : bins) {
      bin = {std::min(bin.predicted / bin.rows, 1.0), std::min(bin.observed / bin.rows, 1.0), bin.rows};
    }
    return bins;
  }

 private:
  template <class Holds>
  Tally tally_while(const Holds& holds) const {
    const auto end = std::partition_point(steps_.begin(), steps_.end(), holds);
    return end == steps_.begin() ? Tally() : end[-1].at_least;
  }

  std::vector<Step> steps_;
};

}  // namespace hyperplane::detail

// Where a column's curve gets its knots.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include <hyperplane/core/detail/finite.hpp>
#include <hyperplane/core/detail/row_weights.hpp>
#include <hyperplane/data/encoding.hpp>

namespace hyperplane::detail {

/// A column's distinct values, ascending, each with the weight of its rows.
class ValueTally {
 public:
  /// A missing value is NaN. Wild ones count as their limit.
  ValueTally(const std::vector<double>& values, RowWeights weights, const std::optional<NumberLimits>& limits) {
    std::vector<Entry> cells;
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (is_nan(values[i])) continue;
      cells.emplace_back(limits ? limits->bound(values[i]) : values[i], weight_of(weights, static_cast<Index>(i)));
    }
    std::sort(cells.begin(), cells.end());
    for (const auto& [value, weight] : cells) {
      if (entries_.empty() || entries_.back().first != value) entries_.emplace_back(value, 0);
      entries_.back().second += weight;
      weight_ += weight;
    }
    rows_ = std::max(to_double(std::ssize(cells)), weight_);
  }

  bool empty() const { return entries_.empty(); }

  /// The penalty is what keeps a curve smooth, so there need only be enough knots. A row has a quarter of the ramps
  /// on average, so half as many of those cost what the hats do.
  Spline spline(Trend trend, double most_segments = 64) const {
    const double most = std::clamp(most_segments, 8.0, trend == Trend::any ? 64.0 : 32.0);
    Spline spline{.knots = knots(static_cast<Index>(std::clamp(std::sqrt(rows_) / 2, 4.0, most))), .trend = trend};
    spline.origin = std::lround(spline.position(median()));
    return spline;
  }

 private:
  using Entry = std::pair<double, double>;

  /// Both ends, and the quantiles of weights that are capped at one segment's share. So a frequent value is a knot, and
  /// a column that is mostly 0 spends its knots on the rest.
  std::vector<double> knots(Index segments) const {
    const double share = std::ssize(entries_) <= segments + 1 ? 0 : capped_share(segments - 1);
    std::vector<double> knots;
    double before = 0;
    for (const auto& [value, weight] : entries_) {
      const double after = before + std::min(weight, share);
      const bool is_end = knots.empty() || value == entries_.back().first;
      if (is_end || weight >= share || std::round(after / share) > std::round(before / share)) knots.push_back(value);
      before = after;
    }
    return knots;
  }

  /// The s at which the sum of min(weight, s) is `shares` times s. Each round caps more values, or is the last.
  double capped_share(Index shares) const {
    double share = weight_ / to_double(shares);
    for (Index capped = 0;;) {
      Index above = 0;
      double rest = 0;
      for (const auto& [value, weight] : entries_) {
        above += weight > share;
        rest += weight > share ? 0 : weight;
      }
      if (above <= std::exchange(capped, above) || above >= shares) return share;
      share = rest / to_double(shares - above);
    }
  }

  double median() const {
    double sum = 0;
    for (const auto& [value, weight] : entries_) {
      if ((sum += weight) >= weight_ / 2) return value;
    }
    return entries_.back().first;
  }

  std::vector<Entry> entries_;
  double weight_ = 0;
  double rows_ = 0;
};

/// Gives a column of numbers or dates its curve, if it has any values. Dates also get each cycle that they cover,
/// unless they are to be monotone.
inline void add_curve(EncodedColumn& column, const std::vector<double>& values, RowWeights weights, Trend trend) {
  NumberColumn& number = *column.number();
  const ValueTally tally(values, weights, number.limits);
  if (tally.empty()) return;
  const std::vector<double>& knots = number.curve.emplace(tally.spline(trend)).knots;
  if (auto* date = std::get_if<DateColumn>(&column.how); date && trend == Trend::any) {
    date->weekdays = knots.back() - knots.front() >= 6;
    date->months = knots.back() - knots.front() >= 334;  // from the first of January to that of December
  }
}

}  // namespace hyperplane::detail

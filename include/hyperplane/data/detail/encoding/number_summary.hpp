// The mean, the spread and the outermost values of a column, from one look at each value.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include <hyperplane/data/detail/encoding/weight_column.hpp>
#include <hyperplane/data/encoding.hpp>
#include <hyperplane/data/table.hpp>

namespace hyperplane::detail {

/// Welford's running mean and spread, in West's weighted form, with the range.
struct RunningMoments {
  Index count = 0;
  double weight = 0;
  double mean = 0;
  double squares = 0;
  double least = 0;
  double greatest = 0;
  bool whole = true;

  HYPERPLANE_INLINE void add(double value, double its_weight = 1) {
    whole = whole && is_whole(value);
    least = count == 0 ? value : std::min(least, value);
    greatest = count == 0 ? value : std::max(greatest, value);
    const double step = value - mean;
    ++count;
    weight += its_weight;
    mean += step * (its_weight / weight);
    squares += its_weight * step * (value - mean);
  }

  /// Adds many cells of one value, whose weights have this sum.
  void add(double value, Index cells, double their_weight) {
    merge({cells, their_weight, value, 0, value, value, is_whole(value)});
  }

  void merge(const RunningMoments& other) {
    if (count == 0) {
      *this = other;
    } else if (other.count > 0) {
      const double step = other.mean - mean;
      const double share = other.weight / (weight + other.weight);
      *this = {count + other.count,          weight + other.weight,
               mean + step * share,          squares + other.squares + step * step * share * weight,
               std::min(least, other.least), std::max(greatest, other.greatest),
               whole && other.whole};
    }
  }
};

/// It keeps the outermost distinct values apart from the moments of the rest, so that a wild one can be bounded
/// afterwards without a second look, and never costs the others their precision.
class NumberSummary {
 public:
  struct Place {
    std::string file;
    Index line = 0;
  };

  /// The values of a column that are not wild.
  struct Bulk {
    NumberLimits range;
    Index below = 0;  ///< How many cells are.
    Index above = 0;
  };

  Index count = 0;
  double weight = 0;  ///< Of those cells' rows.
  bool whole = true;
  Place least_place;
  Place greatest_place;

  double least() const { return extremes_.front().value; }
  double greatest() const { return extremes_.back().value; }
  bool is_constant() const { return extremes_.size() == 1; }
  bool is_binary() const { return count > 0 && whole && least() >= 0 && greatest() <= 1; }

  /// Whether each value is greater than the one before, or each is less.
  bool is_monotone() const { return rises_ + 1 == count || falls_ + 1 == count; }

  /// The share of the outermost cells that repeat no other.
  double novelty() const {
    return to_double(std::ssize(extremes_)) / to_double(std::max<Index>(count - middle_.count, 1));
  }

  HYPERPLANE_INLINE void add(double value, const Table& table, Index row, double row_weight) {
    follow(value, value);
    weight += row_weight;
    whole = whole && is_whole(value);
    if (count++ > 0 && value == least()) {  // often 0, and then most of the column
      ++extremes_.front().count;
      extremes_.front().weight += row_weight;
    } else if (is_in_middle(value)) {
      middle_.add(value, row_weight);
    } else {
      add_outer(value, table, row, row_weight);
    }
  }

  /// `later` has seen the rows after these.
  void merge(const NumberSummary& later) {
    if (later.count == 0) return;
    if (count == 0 || later.least() < least()) least_place = later.least_place;
    if (count == 0 || later.greatest() > greatest()) greatest_place = later.greatest_place;
    follow(later.first_, later.last_);
    rises_ += later.rises_;
    falls_ += later.falls_;
    count += later.count;
    weight += later.weight;
    whole = whole && later.whole;
    middle_.merge(later.middle_);
    for (const Extreme extreme : later.extremes_) add_extreme(extreme);
  }

  /// It grows from the inner values outwards, and stops at a gap of more than `reach` times its own width. So a heavy
  /// tail belongs to it. At most a twentieth of the weight that differs from the commonest value lie beyond each end.
  Bulk bulk() const {
    const auto rarer = [](Extreme a, Extreme b) { return a.weight < b.weight; };
    const double per_weight = rows_per_weight(count, weight);
    const double varied = per_weight * (weight - std::max_element(extremes_.begin(), extremes_.end(), rarer)->weight);
    const double most_wild = varied < 4 ? 0 : std::ceil(varied / 20) / per_weight;
    Bulk bulk;
    auto low = extremes_.begin();
    auto high = extremes_.end() - 1;
    double below = low->weight;
    double above = high->weight;
    for (Index i = 1; i < kept && below <= most_wild; ++i, below += low->weight) bulk.below += (low++)->count;
    for (Index i = 1; i < kept && above <= most_wild; ++i, above += high->weight) bulk.above += (high--)->count;
    while (true) {
      const double gap = reach * (high->value - low->value);
      if (bulk.below > 0 && low->value - low[-1].value <= gap) {
        bulk.below -= (--low)->count;
      } else if (bulk.above > 0 && high[1].value - high->value <= gap) {
        bulk.above -= (++high)->count;
      } else {
        bulk.range = {low->value, high->value};
        return bulk;
      }
    }
  }

  /// Wild values count as the bulk's nearest. On a side with none, a limit lies where they would begin.
  std::optional<NumberLimits> limits() const {
    constexpr double enough = 10;
    if (std::max(to_double(count), weight) < enough || is_constant()) return std::nullopt;
    const auto [range, below, above] = bulk();
    const double gap = reach * (range.greatest - range.least);
    const NumberLimits limits{range.least - (below > 0 ? 0 : gap), range.greatest + (above > 0 ? 0 : gap)};
    return is_finite(limits.least) && is_finite(limits.greatest) ? std::optional(limits) : std::nullopt;
  }

  RunningMoments moments(const std::optional<NumberLimits>& limits) const {
    RunningMoments all = middle_;
    for (const auto [value, cells, sum] : extremes_) all.add(limits ? limits->bound(value) : value, cells, sum);
    return all;
  }

  template <class Archive>
  void transfer(Archive& archive) {
    archive(count, weight, whole, least_place.file, least_place.line, greatest_place.file, greatest_place.line);
    archive(middle_.count, middle_.weight, middle_.mean, middle_.squares, middle_.least, middle_.greatest, first_,
            last_, rises_, falls_);
    archive.each(extremes_, [&](Extreme& extreme) { archive(extreme.value, extreme.count, extreme.weight); });
  }

 private:
  static constexpr Index kept = 32;  // at each end
  static constexpr double reach = 2;

  struct Extreme {
    double value = 0;
    Index count = 0;
    double weight = 0;
  };

  static void set(Place& place, const Table& table, Index row) {
    place.file = table.layout().file;
    place.line = table.line(row);
  }

  void follow(double first, double last) {
    if (count == 0) first_ = last_ = first;
    rises_ += first > last_;
    falls_ += first < last_;
    last_ = last;
  }

  bool is_in_middle(double value) const {
    return std::ssize(extremes_) == 2 * kept && value > extremes_[kept - 1].value && value < extremes_[kept].value;
  }

  void add_outer(double value, const Table& table, Index row, double row_weight) {
    if (count == 1 || value < least()) set(least_place, table, row);
    if (count == 1 || value > greatest()) set(greatest_place, table, row);
    add_extreme({value, 1, row_weight});
  }

  void add_extreme(Extreme extreme) {
    // A bisection without branches, since in a column of few values every cell comes here.
    auto place = extremes_.begin();
    for (auto size = std::ssize(extremes_); size > 1; size -= size / 2) {
      place += place[size / 2].value <= extreme.value ? size / 2 : 0;
    }
    if (place != extremes_.end() && place->value == extreme.value) {
      place->count += extreme.count;
      place->weight += extreme.weight;
      return;
    }
    extremes_.insert(place + (place != extremes_.end() && place->value < extreme.value), extreme);
    if (std::ssize(extremes_) <= 2 * kept) return;
    middle_.add(extremes_[kept].value, extremes_[kept].count, extremes_[kept].weight);
    extremes_.erase(extremes_.begin() + kept);
  }

  std::vector<Extreme> extremes_;  // ascending
  RunningMoments middle_;
  double first_ = 0;
  double last_ = 0;
  Index rises_ = 0;
  Index falls_ = 0;
};

}  // namespace hyperplane::detail

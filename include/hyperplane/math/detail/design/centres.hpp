// Where each column lies and how far it usually spreads, as a few rows show it. Medians keep outliers from moving
// either.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include <hyperplane/math/detail/design/design.hpp>
#include <hyperplane/math/detail/design/standardizer.hpp>

namespace hyperplane::detail {

struct Centres {
  Eigen::VectorXd values;
  /// The square of a column's usual distance from its centre; huge if unknown.
  Eigen::VectorXd usual_squares;

  /// Those that are not 0, ascending. A sparse column has one only if most of its cells are stored.
  std::vector<Shift> shifts() const {
    std::vector<Shift> shifts;
    for (int col = 0; col < values.size(); ++col) {
      if (values[col] != 0) shifts.push_back({col, values[col]});
    }
    return shifts;
  }
};

inline double median(double* values, Index count) {
  std::nth_element(values, values + count / 2, values + count);
  return values[count / 2];
}

/// Unless the columns are `movable`, all centres are 0. Numbers that are not finite are left for a full pass to report.
inline Centres find_centres(const Design& design, bool movable) {
  constexpr Index few = 15;
  TileBuffer buffer;
  const std::vector<Index> picks = spread_rows(design.rows(), few);
  const Index count = std::ssize(picks);
  const Tile tile = design.tile({0, count, picks.data()}, buffer);
  std::vector<int> slots(to_size(design.cols()), -1);
  std::vector<std::array<double, few>> samples;
  for (Index i = 0; i < count; ++i) {
    tile.for_each_in_row(i, [&](Index col, double value) {
      if (!is_finite(value)) return;
      int& slot = slots[to_size(col)];
      if (slot < 0) {
        slot = static_cast<int>(samples.size());
        samples.emplace_back();
      }
      samples[to_size(slot)][to_size(i)] = value;
    });
  }

  Centres centres{Eigen::VectorXd::Zero(design.cols()), Eigen::VectorXd::Constant(design.cols(), 1e300)};
  for (Index col = 0; col < design.cols(); ++col) {
    if (slots[to_size(col)] < 0) continue;
    double* values = samples[to_size(slots[to_size(col)])].data();
    if (movable) centres.values[col] = median(values, count);
    std::transform(values, values + count, values, [&](double value) { return std::abs(value - centres.values[col]); });
    const Index others = std::remove(values, values + count, 0.0) - values;
    if (others > 2) centres.usual_squares[col] = std::min(std::pow(median(values, others), 2), 1e300);
  }
  return centres;
}

}  // namespace hyperplane::detail

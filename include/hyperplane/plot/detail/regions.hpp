// From a grid of labels to the outlines of its regions, which take far fewer bytes.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <hyperplane/core/vector_view.hpp>
#include <hyperplane/plot/detail/canvas.hpp>

namespace hyperplane::detail {

/// A part of one label that every row of the grid crosses at most once. A convex region is a single one.
struct Region {
  int label = 0;
  Path left;  // Both sides run downwards, in units of cells.
  Path right;
};

/// Appends the points after `first` that stray from a straight line by more than the cells' own steps (Douglas and
/// Peucker).
inline void straighten(const Position* first, const Position* last, Path& kept) {
  const Position along{last->x - first->x, last->y - first->y};
  const auto stray = [&](Position point) {
    return std::abs(along.x * (point.y - first->y) - along.y * (point.x - first->x));
  };
  const Position* farthest = std::max_element(first, last, [&](Position a, Position b) { return stray(a) < stray(b); });
  if (stray(*farthest) <= 1.5 * std::hypot(along.x, along.y)) return kept.push_back(*last);
  straighten(first, farthest, kept);
  straighten(farthest, last, kept);
}

inline Path outline(Region region) {
  std::reverse(region.right.begin(), region.right.end());
  Path corners;
  for (const Path* side : {&region.left, &region.right}) {
    corners.push_back(side->front());
    straighten(&side->front(), &side->back(), corners);
  }
  return corners;
}

/// `labels` holds the grid row by row.
inline std::vector<Region> find_regions(const LabelsView& labels, Index columns) {
  std::vector<Region> regions;
  for (Index start = 0, end = 0; start < labels.size(); start = end) {
    const Index row = start / columns;
    while (end < (row + 1) * columns && labels[end] == labels[start]) ++end;
    const double y = to_double(row);
    const double from = to_double(start - row * columns);
    const double to = to_double(end - row * columns);
    auto region = std::find_if(regions.begin(), regions.end(), [&](const Region& above) {
      return above.label == labels[start] && above.left.back().y == y && above.left.back().x <= to &&
             above.right.back().x >= from;
    });
    if (region == regions.end()) region = regions.insert(region, {labels[start], {}, {}});
    region->left.insert(region->left.end(), {{from, y}, {from, y + 1}});
    region->right.insert(region->right.end(), {{to, y}, {to, y + 1}});
  }
  return regions;
}

}  // namespace hyperplane::detail

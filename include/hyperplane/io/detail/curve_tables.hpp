// A pipeline's curves as text for a terminal.
#pragma once

#include <string>

#include <hyperplane/evaluation/detail/text.hpp>
#include <hyperplane/pipeline/coefficients.hpp>
#include <hyperplane/pipeline/learned_curves.hpp>

namespace hyperplane::detail {

/// A table for each curve: its knots, and the score at each for the first few hyperplanes.
inline std::string curve_tables(const Pipeline& pipeline) {
  constexpr Index most_planes = 12;
  const std::vector<Contrast> planes = contrasts(pipeline);
  const Index shown = std::min(std::ssize(planes), most_planes);
  std::string text;
  for (const LearnedCurve& curve : learned_curves(pipeline)) {
    Cells cells{{"knot"}};
    for (Index plane = 0; plane < shown; ++plane) {
      const auto& [label, against] = planes[to_size(plane)];
      cells[0].push_back(printable(label, 30) + (against.empty() ? "" : " against " + printable(against, 30)));
    }
    for (Index k = 0; k < curve.scores.cols(); ++k) {
      Names& row = cells.emplace_back(Names{knot_text(curve.knots[to_size(k)], curve.is_date)});
      for (Index plane = 0; plane < shown; ++plane) row.push_back(with_decimals(curve.scores(plane, k), 4));
    }
    text += concat("\nThe ", curve.trend == Trend::any ? "" : concat(name_of(curve.trend), ' '), "curve of ",
                   in_quotes(curve.column), ": scores beside those at its median",
                   shown < std::ssize(planes) ? " (the first hyperplanes; `learned_curves` gives all)" : "", '\n',
                   aligned(cells));
  }
  return text;
}

}  // namespace hyperplane::detail

// The curves that a pipeline has learned, in its columns' own units.
#pragma once

#include <string>
#include <vector>

#include <hyperplane/pipeline/pipeline.hpp>

namespace hyperplane {

/// What a column adds to the scores: linear between the knots, and flat beyond them.
struct LearnedCurve {
  std::string column;
  bool is_date = false;  ///< Then the knots are days since 1970-01-01 UTC.
  Trend trend = Trend::any;
  std::vector<double> knots{};
  /// A row for each hyperplane, and a column for each knot. They are 0 at the knot nearest to the median.
  Matrix<double> scores{};
  Index place = 0;          ///< Among the encoding's columns.
  Index first_feature = 0;  ///< The column's, which is its straight line.
};

namespace detail {

/// The line and the spline together, at each knot. `weights` start at the column's first feature.
inline std::vector<double> curve_scores(const NumberColumn& how, const Spline& spline, const double* weights) {
  std::vector<double> scores = spline.heights(weights + how.first_curve_feature());
  for (std::size_t k = 0; k < scores.size(); ++k) {
    scores[k] += weights[0] * ((spline.knots[k] - spline.knots[to_size(spline.origin)]) / how.scale);
  }
  const double at_origin = scores[to_size(spline.origin)];
  for (double& score : scores) score -= at_origin;
  return scores;
}

}  // namespace detail

/// In the order of the columns. One with fewer than three values has only its straight line, and is not among them.
inline std::vector<LearnedCurve> learned_curves(const Pipeline& pipeline) {
  std::vector<LearnedCurve> curves;
  if (!pipeline.encoding()) return curves;
  const Matrix<double>& weights = pipeline.model().weights();
  pipeline.encoding()->for_each_curve([&](const EncodedColumn& column, const Spline& spline, Index first) {
    if (spline.features() == 0) return;
    Matrix<double> scores(weights.rows(), std::ssize(spline.knots));
    for (Index plane = 0; plane < weights.rows(); ++plane) {
      const std::vector<double> own = detail::curve_scores(*column.number(), spline, &weights(plane, first));
      std::copy(own.begin(), own.end(), &scores(plane, 0));
    }
    curves.push_back({column.name, column.is_date(), spline.trend, spline.knots, std::move(scores),
                      &column - pipeline.encoding()->columns.data(), first});
  });
  return curves;
}

namespace detail {

/// Whether each feature is part of one of those curves, so that its weight means nothing by itself.
inline std::vector<bool> curve_features(const Pipeline& pipeline) {
  std::vector<bool> in_curve(to_size(pipeline.model().features()));
  if (!pipeline.encoding()) return in_curve;
  pipeline.encoding()->for_each_curve([&](const EncodedColumn& column, const Spline& spline, Index first) {
    in_curve[to_size(first)] = spline.features() > 0;
    std::fill_n(in_curve.begin() + first + column.number()->first_curve_feature(), spline.features(), true);
  });
  return in_curve;
}

/// The model in its columns' own units, with the intercepts that go with `learned_curves`: those of a row at the
/// origin of each.
inline Model<double> model_beside_curves(const Pipeline& pipeline) {
  Model<double> model = pipeline.model_in_own_units();
  if (!pipeline.encoding()) return model;
  Vector<double> intercepts = model.intercepts();
  pipeline.encoding()->for_each_curve([&](const EncodedColumn& column, const Spline& spline, Index first) {
    const std::size_t origin = to_size(spline.origin);
    for (Index plane = 0; plane < intercepts.size() && spline.features() > 0; ++plane) {
      const double* const weights = &model.weights()(plane, first);
      intercepts[plane] +=
          weights[0] * spline.knots[origin] + spline.heights(weights + column.number()->first_curve_feature())[origin];
    }
  });
  return model.with_hyperplanes(model.weights(), std::move(intercepts));
}

}  // namespace detail
}  // namespace hyperplane

// What `.curves`, `.rising` and `.falling` ask of a fit, and where they are refused.
#pragma once

#include <algorithm>
#include <limits>

#include <hyperplane/pipeline/detail/training_file.hpp>

namespace hyperplane::detail {

inline std::string option_for(Trend trend) {
  return concat("`.", trend == Trend::any ? "curves" : name_of(trend), '`');
}

/// The strictest of the three that was given.
inline std::string curve_option(const ColumnOptions& columns) {
  return option_for(!columns.rising.empty() ? Trend::rising : columns.falling.empty() ? Trend::any : Trend::falling);
}

template <class... Reason>
void refuse_curves(const ColumnOptions& columns, const Reason&... reason) {
  if (columns.wants_curves()) fail(curve_option(columns), ' ', reason...);
}

inline void check_curve_options(const TrainingOptions& options, Index classes) {
  const ColumnOptions& columns = options.columns;
  if (asks_for_several_labels(options)) return refuse_curves(columns, "needs rows that have one label each");
  if (options.auto_penalty == AutoPenalty::none && options.fit.effective_l2() == 0 && options.fit.l1 == 0) {
    refuse_curves(columns, "needs a penalty, which is what keeps a curve smooth; leave out `.l2`, or give it above 0");
  }
  if (columns.rising.empty() && columns.falling.empty()) return;
  if (classes > 2) {
    refuse_curves(columns, "needs two classes, so that the positive one says which way is up, but there are ", classes);
  }
  if (hyperplane_count(rule_for(options, classes), classes) > 1) {
    refuse_curves(columns, "needs a model with a single score; leave out `.rule`");
  }
  if (std::holds_alternative<Sgd>(options.fit.solver)) {
    refuse_curves(columns, "bounds the weights, which SGD cannot do; leave out `.solver`");
  }
}

/// A curve is monotone if its line and each of its ramps are.
inline Options with_trends(Options options, const Coding& coding) {
  if (!coding) return options;
  const Encoding& encoding = coding->encoding();
  constexpr double infinity = std::numeric_limits<double>::infinity();
  bool has_bounds = false;
  encoding.for_each_curve([&](const EncodedColumn& column, const Spline& spline, Index first) {
    if (spline.trend == Trend::any) return;
    if (!std::exchange(has_bounds, true)) {
      options.lower.assign(to_size(encoding.features()), -infinity);
      options.upper.assign(options.lower.size(), infinity);
    }
    double* const bounds = (spline.trend == Trend::rising ? options.lower : options.upper).data() + first;
    bounds[0] = 0;
    std::fill_n(bounds + column.number()->first_curve_feature(), spline.features(), 0.0);
  });
  return options;
}

}  // namespace hyperplane::detail

// The table of coefficients that inference gives: plain data, so that a model file can hold it.
#pragma once

#include <cmath>
#include <string>
#include <vector>

#include <hyperplane/evaluation/detail/inference/normal.hpp>
#include <hyperplane/evaluation/detail/text.hpp>
#include <hyperplane/evaluation/measure.hpp>

namespace hyperplane {

/// What one unit of a feature adds to the log-odds of a class against the base class. Tests and intervals are Wald's.
struct Coefficient {
  /// Stands in `feature` for the intercept.
  static constexpr Index intercept = -1;

  int label = 0;
  Index feature = intercept;
  double estimate = 0;
  double std_error = 0;

  double z() const { return estimate / std_error; }

  /// The chance of a `z` this far from 0 if the feature had no effect.
  double p_value() const { return detail::both_tails(z()); }

  Interval interval(double confidence = 0.95) const {
    const double reach = detail::critical_z(confidence) * std_error;
    return {estimate - reach, estimate + reach};
  }

  /// The factor by which one unit of the feature multiplies the odds.
  double odds_ratio() const { return std::exp(estimate); }

  Interval odds_ratio_interval(double confidence = 0.95) const {
    const Interval log_odds = interval(confidence);
    return {std::exp(log_odds.low), std::exp(log_odds.high)};
  }
};

struct Inference {
  int base_class = 0;
  std::vector<Coefficient> coefficients{};  ///< Class by class, each with its intercept first.
  double deviance = 0;                      ///< Twice the summed log-loss.
  double null_deviance = 0;                 ///< The same for the model without features.
  Index clusters = 0;                       ///< How many groups of rows the errors are clustered by, if they are.
  Names notes{};                            ///< On features that have no row in the table, and on the weights.

  /// Akaike's information criterion. Of two models of the same rows, the one with less is the better.
  double aic() const { return deviance + 2 * static_cast<double>(coefficients.size()); }
};

namespace detail {

struct TitledCells {
  std::string title;
  Cells cells;
};

/// One table for each class but the base.
inline std::vector<TitledCells> coefficient_tables(const Inference& inference, const Names& feature_names,
                                                   const Names& class_names) {
  std::vector<TitledCells> tables;
  const Coefficient* previous = nullptr;
  for (const Coefficient& row : inference.coefficients) {
    if (!previous || previous->label != row.label) {
      tables.push_back({"Log-odds of " + name_of(class_names, row.label, "class ") + " against " +
                            name_of(class_names, inference.base_class, "class "),
                        {{"feature", "estimate", "std error", "z", "p", "95% from", "95% to", "odds ratio"}}});
    }
    previous = &row;
    const Interval interval = row.interval();
    tables.back().cells.push_back(
        {row.feature == Coefficient::intercept ? "(intercept)" : feature_name(feature_names, row.feature),
         with_digits(row.estimate, 6), with_digits(row.std_error, 6), with_decimals(row.z(), 2),
         row.p_value() < 1e-4 ? "<0.0001" : with_decimals(row.p_value(), 4), with_digits(interval.low, 4),
         with_digits(interval.high, 4), with_digits(row.odds_ratio(), 4)});
  }
  return tables;
}

/// The lines below the tables.
inline Names footnotes(const Inference& inference) {
  constexpr Index enough_clusters = 30;
  Names lines{"Deviance " + with_decimals(inference.deviance, 4) + " (without features " +
              with_decimals(inference.null_deviance, 4) + "), AIC " + with_decimals(inference.aic(), 4)};
  if (inference.clusters > 0) {
    lines.push_back(concat("Standard errors are clustered, by ", inference.clusters, " groups of rows",
                           inference.clusters < enough_clusters ? "; with so few, they tend to be too small" : ""));
  }
  for (const std::string& note : inference.notes) lines.push_back("Note: " + note);
  return lines;
}

}  // namespace detail

/// The coefficients as tables for a terminal. A label's name is `class_names[label]`, or else its number.
inline std::string to_text(const Inference& inference, const Names& feature_names = {}, const Names& class_names = {}) {
  std::string text;
  for (const detail::TitledCells& table : detail::coefficient_tables(inference, feature_names, class_names)) {
    text += detail::printable(table.title) + '\n' + detail::aligned(table.cells) + '\n';
  }
  for (const std::string& line : detail::footnotes(inference)) text += detail::printable(line) + '\n';
  return text;
}

}  // namespace hyperplane

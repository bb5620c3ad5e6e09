// The fixed parts of an exported C header. Each @ becomes the model's prefix, and each $ the name of its values:
// probabilities, or class_scores.
#pragma once

#include <string_view>

namespace hyperplane::detail::c_source {

inline constexpr std::string_view opening =
    R"(/* A classifier exported by hyperplane. It is C99, allocates nothing and needs only math.h.
 *
)";

/// What follows the categories among the parameters of `@_predict`.
inline constexpr std::string_view one_label_parameters = "double *$";
inline constexpr std::string_view multi_label_parameters = "unsigned char *labels, double *$";

inline constexpr std::string_view about_inputs = R"( *
 * numbers        @_NUMBERS values in their own units, in the order of @_number_names; NAN if missing.
 *                A date is its days since 1970-01-01 UTC, and a time of day is a fraction of a day.
 * categories     @_CATEGORIES strings, in the order of @_category_names; 0 or "" if missing.
 *                A level must be spelled in one of the ways that training saw; any other counts as unseen.
 * $  Receives @_CLASSES values, in the order of @_class_names; may be 0.
)";

inline constexpr std::string_view about_one_label = R"( *
 * It returns an index into @_class_names.)";

inline constexpr std::string_view about_multi_label =
    R"( * labels         Receives @_CLASSES flags in that order, 1 for each label that the row has; may be 0.
 *
 * It returns how many labels the row has.)";

inline constexpr std::string_view end_of_opening = R"( It returns -1 for a number that is infinite, or missing
 * where the model cannot fill it in. An array with no entries may be 0.
 */
#ifndef HYPERPLANE_MODEL_@
#define HYPERPLANE_MODEL_@

#include <math.h>

)";

inline constexpr std::string_view add_weights = R"(
static inline void @_add(double *scores, double value, const double *weights) {
  for (long k = 0; k < @_PLANES; ++k) scores[k] += value * weights[k];
}
)";

inline constexpr std::string_view add_plain_numbers = R"(
static inline void @_add_numbers(double *scores, const double *numbers) {
  for (long i = 0; i < @_NUMBERS; ++i) @_add(scores, numbers[i], @_weights[i]);
}
)";

inline constexpr std::string_view add_encoded_numbers = R"(
static inline void @_add_numbers(double *scores, const double *numbers) {
  for (long i = 0; i < @_NUMBERS; ++i) {
    const struct @_number *how = &@_numbers[i];
    const int missing = @_is_missing(numbers[i]);
    double value = missing ? how->fill : numbers[i];
    if (isfinite(value)) value = fmin(fmax(value, how->least), how->greatest);
    @_add(scores, (value - how->offset) / how->scale, @_weights[how->feature]);
    if (missing && how->missing_feature >= 0) @_add(scores, 1, @_weights[how->missing_feature]);
  }
}
)";

inline constexpr std::string_view add_curves = R"(
/* A curve's weights are its rises from knot to knot, beside its straight line. */
static inline void @_add_curves(double *scores, const double *numbers) {
  for (long i = 0; i < @_CURVES; ++i) {
    const struct @_curve *curve = &@_curves[i];
    const double *knots = &@_knots[curve->first_knot];
    const double value = @_is_missing(numbers[curve->number]) ? @_numbers[curve->number].fill : numbers[curve->number];
    for (long k = 0; k < curve->segments && value > knots[k]; ++k) {
      @_add(scores, value < knots[k + 1] ? (value - knots[k]) / (knots[k + 1] - knots[k]) : 1, @_weights[curve->feature + k]);
    }
  }
}
)";

inline constexpr std::string_view add_cycles = R"(
/* A date's weekday or month. The calendar repeats after 146097 days, and is counted here from 1 March of the year 0. */
static inline void @_add_cycles(double *scores, const double *numbers) {
  for (long i = 0; i < @_CYCLES; ++i) {
    const double days = numbers[@_cycles[i].number];
    if (!@_is_missing(days) && isfinite(days)) {
      const long day = (long)(fmod(days, 146097) + 719468);
      const long of_year = ((4 * day + 3) % 146097 / 4 * 4 + 3) % 1461 / 4;
      const long place = ((@_cycles[i].length == 7 ? day : (5 * of_year + 2) / 153) + 2) % @_cycles[i].length;
      @_add(scores, 1, @_weights[@_cycles[i].feature + place]);
    }
  }
}
)";

inline constexpr std::string_view add_categories = R"(
static inline int @_compare(const char *a, const char *b) {
  for (; *a && *a == *b; ++a) ++b;
  return (unsigned char)*a - (unsigned char)*b;
}

/* Each category's levels are sorted, for bisection. */
static inline void @_add_categories(double *scores, const char *const *categories) {
  for (long i = 0; i < @_CATEGORIES; ++i) {
    long low = @_first_level[i], high = @_first_level[i + 1];
    while (low < high) {
      const long middle = low + (high - low) / 2;
      const int order = @_compare(categories[i] ? categories[i] : "", @_levels[middle].name);
      if (order == 0) @_add(scores, 1, @_weights[@_levels[middle].feature]);
      if (order >= 0) low = middle + 1;
      if (order <= 0) high = middle;
    }
  }
}
)";

inline constexpr std::string_view softmax_odds = R"(
static inline double @_log_odds(double score) { return score; }
)";

inline constexpr std::string_view one_vs_rest_odds = R"(
/* The logarithm of the sigmoid. */
static inline double @_log_odds(double score) { return fmin(score, 0) - log1p(exp(-fabs(score))); }
)";

inline constexpr std::string_view decide_by_score = R"(
static inline int @_decide(const double *scores, double *probabilities) {
  int best = 0;
  double total = 0;
  for (int k = 1; k < @_CLASSES; ++k) best = scores[k] > scores[best] ? k : best;
  if (probabilities) {
    for (int k = 0; k < @_CLASSES; ++k) total += probabilities[k] = exp(@_log_odds(scores[k]) - @_log_odds(scores[best]));
    for (int k = 0; k < @_CLASSES; ++k) probabilities[k] /= total;
  }
  return @_CLASSES == 2 ? @_log_odds(scores[1]) - @_log_odds(scores[0]) > @_CUTOFF : best;
}
)";

inline constexpr std::string_view decide_without_probabilities = R"(
static inline int @_decide(const double *scores, double *class_scores) {
  int best = 0;
  for (int k = 1; k < @_CLASSES; ++k) best = scores[k] > scores[best] ? k : best;
  for (int k = 0; k < @_CLASSES && class_scores; ++k) class_scores[k] = scores[k];
  return best;
}
)";

inline constexpr std::string_view label_probability = R"(
static inline double @_value(double score) { return exp(fmin(score, 0)) / (1 + exp(-fabs(score))); }
)";

inline constexpr std::string_view label_score = R"(
static inline double @_value(double score) { return score; }
)";

inline constexpr std::string_view decide_each_label = R"(
static inline int @_decide(const double *scores, unsigned char *labels, double *$) {
  int count = 0;
  for (int k = 0; k < @_CLASSES; ++k) {
    count += scores[k] > @_CUTOFF;
    if (labels) labels[k] = scores[k] > @_CUTOFF;
    if ($) $[k] = @_value(scores[k]);
  }
  return count;
}
)";

inline constexpr std::string_view pair_margin = R"(
/* The score of class i against class j. */
static inline double @_margin(const double *scores, long i, long j) {
  const long earlier = i < j ? i : j, later = i < j ? j : i;
  if (i == j) return 0;
  return (i < j ? -1 : 1) * scores[earlier * (2 * @_CLASSES - earlier - 3) / 2 + later - 1];
}

/* The votes for class i, and the sum of its margins. */
static inline int @_votes(const double *scores, int i, double *sum) {
  int votes = 0;
  *sum = 0;
  for (int j = 0; j < @_CLASSES; ++j) {
    votes += @_margin(scores, i, j) > 0;
    *sum += @_margin(scores, i, j);
  }
  return votes;
}
)";

inline constexpr std::string_view values_by_coupling = R"(
/* Pairwise coupling, by the second method of Wu, Lin and Weng (2004). */
static inline void @_values(const double *scores, double *probabilities) {
  double system[@_CLASSES][@_CLASSES + 1], total = 0;
  for (int i = 0; i < @_CLASSES; ++i) {
    double squares = 0;
    for (int j = 0; j < @_CLASSES; ++j) {
      const double loses = 0.5 - 0.5 * tanh(@_margin(scores, i, j) / 2);
      system[i][j] = 1 - loses * (1 - loses);
      squares += loses * loses;
    }
    system[i][i] += squares;
    system[i][@_CLASSES] = 1;
  }
  for (int pivot = 0; pivot < @_CLASSES; ++pivot) {
    for (int i = 0; i < @_CLASSES; ++i) {
      const double factor = i == pivot ? 0 : system[i][pivot] / system[pivot][pivot];
      for (int j = pivot; j <= @_CLASSES; ++j) system[i][j] -= factor * system[pivot][j];
    }
  }
  for (int i = 0; i < @_CLASSES; ++i) total += probabilities[i] = fmax(system[i][@_CLASSES] / system[i][i], 0);
  for (int i = 0; i < @_CLASSES; ++i) probabilities[i] /= total;
}
)";

inline constexpr std::string_view values_by_votes = R"(
/* The votes, and less than a third of a vote for the summed margin. */
static inline void @_values(const double *scores, double *class_scores) {
  for (int i = 0; i < @_CLASSES; ++i) {
    double sum;
    const int votes = @_votes(scores, i, &sum);
    class_scores[i] = votes + sum / (3 * (fabs(sum) + 1));
  }
}
)";

inline constexpr std::string_view decide_by_votes = R"(
/* The most votes win, and then the greatest summed margin. */
static inline int @_decide(const double *scores, double *$) {
  int best = 0, most_votes = -1;
  double best_sum = 0;
  for (int i = 0; i < @_CLASSES; ++i) {
    double sum;
    const int votes = @_votes(scores, i, &sum);
    if (votes > most_votes || (votes == most_votes && sum > best_sum)) {
      best = i;
      most_votes = votes;
      best_sum = sum;
    }
  }
  if ($) @_values(scores, $);
  return best;
}
)";

inline constexpr std::string_view predict_opening = R"( {
  double scores[@_PLANES] = {0};
  @_add(scores, 1, @_intercepts);
)";

inline constexpr std::string_view check_scores = R"(  for (long k = 0; k < @_PLANES; ++k) {
    if (!isfinite(scores[k])) return -1;
  }
)";

}  // namespace hyperplane::detail::c_source

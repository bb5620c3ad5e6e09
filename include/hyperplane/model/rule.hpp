// The ways to turn the scores of a stack of hyperplanes into labels.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include <hyperplane/core/types.hpp>
#include <hyperplane/math/argmax.hpp>

namespace hyperplane {

enum class Rule {
  logistic,     ///< Two classes, one hyperplane; a positive score means the greater label.
  softmax,      ///< One hyperplane per class; the highest score wins.
  one_vs_one,   ///< One per pair, in the order (0,1), (0,2) ... (1,2) ...; a positive score votes for the later class.
  one_vs_rest,  ///< One per class, each with its own sigmoid; the highest score wins.
  multi_label,  ///< One per label, each with its own sigmoid; a row has every label that passes the threshold.
};

/// How many hyperplanes a rule needs.
constexpr Index hyperplane_count(Rule rule, Index classes) {
  if (rule == Rule::logistic) return 1;
  return rule == Rule::one_vs_one ? classes * (classes - 1) / 2 : classes;
}

/// One-vs-one counts its votes on the stack. This many classes already need half a million hyperplanes.
constexpr Index max_one_vs_one_classes = 1024;

namespace detail {

inline void check_class_count(Rule rule, Index classes) {
  if (rule == Rule::multi_label) {
    if (classes < 1) fail("a multi-label model needs at least one label");
  } else if (classes < 2) {
    fail("a classifier needs at least two classes, but there ", classes == 1 ? "is one class" : "are none");
  }
  if (rule == Rule::logistic && classes > 2) {
    fail("logistic regression separates two classes, but there are ", classes,
         "; use SoftmaxRegression, OneVsOne or OneVsRest");
  }
  if (rule == Rule::one_vs_one && classes > max_one_vs_one_classes) {
    fail("one-vs-one takes at most ", max_one_vs_one_classes, " classes, but there are ", classes,
         "; use SoftmaxRegression or OneVsRest");
  }
}

/// The log-odds that the greater of two classes must exceed.
inline double cutoff_of(double threshold) { return std::log(threshold / (1 - threshold)); }

/// Calls `visit(plane, earlier, later)` for each pair of classes, in the order of their hyperplanes.
template <class Visit>
void for_each_pair(Index classes, const Visit& visit) {
  Index plane = 0;
  for (Index earlier = 0; earlier < classes; ++earlier) {
    for (Index later = earlier + 1; later < classes; ++later) visit(plane++, earlier, later);
  }
}

/// Each class's votes from its pairs, and its summed margin in them.
struct Votes {
  /// Asks for scores in order.
  template <class Score>
  Votes(Index classes, Score&& score) {
    std::fill_n(counts, classes, 0);
    std::fill_n(margins, classes, 0.0);
    for_each_pair(classes, [&](Index plane, Index earlier, Index later) {
      const double margin = score(plane);
      counts[earlier] += margin < 0;
      counts[later] += margin > 0;
      margins[earlier] -= margin;
      margins[later] += margin;
    });
  }

  /// Both as one number, in which the margin is worth less than a third of a vote.
  double merit(Index k) const { return counts[k] + margins[k] / (3 * (std::abs(margins[k]) + 1)); }

  int counts[max_one_vs_one_classes];
  double margins[max_one_vs_one_classes];
};

/// The class with the most votes, and of those the one with the greatest summed margin.
template <class Score>
Index majority_vote(Index classes, Score&& score) {
  const Votes votes(classes, score);
  return first_largest(classes, [&](Index k) { return std::pair(votes.counts[k], votes.margins[k]); });
}

}  // namespace detail
}  // namespace hyperplane

// Softmax arithmetic on packs, written once for the two ways in which scores can lie in memory.
#pragma once

#include <limits>

#include <hyperplane/math/elementary.hpp>

namespace hyperplane::detail {

/// One distribution in each lane, worked on in place: the scores of class `k` start at `scores + k * step`.
template <class P, class T = typename P::Scalar>
struct AcrossLanes {
  using PackType = P;
  T* scores;
  Index packs;
  Index step;

  HYPERPLANE_INLINE P input(Index k) const { return P::load(scores + k * step); }
  HYPERPLANE_INLINE P output(Index k) const { return input(k); }
  HYPERPLANE_INLINE void store(Index k, const P& value) const { value.store(scores + k * step); }
  HYPERPLANE_INLINE static P largest(const P& partial) { return partial; }
  HYPERPLANE_INLINE static P sum(const P& partial) { return partial; }
};

/// One distribution of `size` contiguous scores. `out` may be `in`.
template <class P>
struct AlongRow {
  using PackType = P;
  using T = typename P::Scalar;
  const T* in;
  T* out;
  Index size;
  Index packs = ceil_div(size, P::lanes);

  HYPERPLANE_INLINE P input(Index k) const {
    return P::load_first(in + k * P::lanes, size - k * P::lanes, -std::numeric_limits<T>::infinity());
  }
  HYPERPLANE_INLINE P output(Index k) const { return P::load_first(out + k * P::lanes, size - k * P::lanes, 0); }
  HYPERPLANE_INLINE void store(Index k, const P& value) const {
    value.store_first(out + k * P::lanes, size - k * P::lanes);
  }
  HYPERPLANE_INLINE static P largest(const P& partial) { return P::all(partial.largest()); }
  HYPERPLANE_INLINE static P sum(const P& partial) { return P::all(partial.sum()); }
};

/// The largest score, which is taken off all so that exp cannot overflow.
template <class P>
class Peak {
 public:
  template <class Scores>
  HYPERPLANE_INLINE explicit Peak(const Scores& scores) : value_(scores.input(0)) {
    P other = value_;  // two chains of comparisons run side by side
    for (Index k = 1; k < scores.packs; k += 2) {
      value_ = at_least(value_, scores.input(k));
      other = at_least(other, scores.input(k + 1 < scores.packs ? k + 1 : k));
    }
    value_ = Scores::largest(at_least(value_, other));
  }

  HYPERPLANE_INLINE P value() const { return value_; }

  /// A score less the peak. Scores of +inf give 0, so they share the probability; if all are -inf, it is NaN.
  HYPERPLANE_INLINE P below(const P& score) const {
    const P greatest = P::all(std::numeric_limits<typename P::Scalar>::max());
    return at_most(score, greatest) - at_most(value_, greatest);
  }

 private:
  P value_;
};

template <class Scores>
HYPERPLANE_INLINE void apply_softmax(const Scores& scores) {
  using P = typename Scores::PackType;
  const Peak<P> peak(scores);
  P total{};
  for (Index k = 0; k < scores.packs; ++k) {
    const P odds = exp_nonpositive(peak.below(scores.input(k)));
    scores.store(k, odds);
    total = total + odds;
  }
  const P share = P::all(1) / Scores::sum(total);
  for (Index k = 0; k < scores.packs; ++k) scores.store(k, scores.output(k) * share);
}

/// logsumexp less the peak. The peak's own 1 is kept out of the sum, where it would swallow small terms.
template <class Scores, class P>
HYPERPLANE_INLINE P log_sum_above(const Scores& scores, const Peak<P>& peak) {
  P peaks{};
  P rest{};
  for (Index k = 0; k < scores.packs; ++k) {
    const P score = scores.input(k);
    peaks = peaks + if_equal(score, peak.value(), P::all(1), P{});
    rest = rest + if_equal(score, peak.value(), P{}, exp_nonpositive(score - peak.value()));
  }
  return log1p_nonnegative(Scores::sum(rest) + at_least(Scores::sum(peaks) - P::all(1), P{}));
}

}  // namespace hyperplane::detail

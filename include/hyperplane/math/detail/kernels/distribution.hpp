// Softmax arithmetic on packs, written once for the two ways in which scores can lie in memory.
#pragma once

#include <limits>

#include <hyperplane/math/detail/kernels/elementary.hpp>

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

  /// Calls `visit(in, out)` with the place of each pack of scores and of its results.
  template <class Visit>
  HYPERPLANE_INLINE void each(const Visit& visit) const {
    for (Index k = 0; k < packs; ++k) visit(scores + k * step, scores + k * step);
  }
  HYPERPLANE_INLINE void fetch_next(const T* /*place*/) const {}
  HYPERPLANE_INLINE static P largest(const P& partial) { return partial; }
  HYPERPLANE_INLINE static P sum(const P& partial) { return partial; }
};

/// One distribution of contiguous scores. `out` may be `in`.
template <class P>
struct AlongRow {
  using PackType = P;
  using T = typename P::Scalar;
  const T* in;
  T* out;
  Index packs;
  /// Null, or the last few scores, padded with -inf to a pack and worked on in place.
  T* tail = nullptr;
  /// How far behind these the next distribution's numbers lie.
  Index ahead = 0;

  template <class Visit>
  HYPERPLANE_INLINE void each(const Visit& visit) const {
    for (Index k = 0; k < packs; ++k) visit(in + k * P::lanes, out + k * P::lanes);
    if (tail) visit(tail, tail);
  }
  HYPERPLANE_INLINE void fetch_next(const T* place) const { prefetch(place, ahead); }
  HYPERPLANE_INLINE static P largest(const P& partial) { return P::all(partial.largest()); }
  HYPERPLANE_INLINE static P sum(const P& partial) { return P::all(partial.sum()); }
};

/// The largest score, which is taken off all so that exp cannot overflow.
template <class P>
class Peak {
 public:
  template <class Scores>
  HYPERPLANE_INLINE explicit Peak(const Scores& scores) {
    P latest = P::all(-std::numeric_limits<typename P::Scalar>::infinity());
    P other = latest;  // two chains of comparisons take turns
    scores.each([&](const auto* in, const auto* /*out*/) HYPERPLANE_KERNEL {
      const P larger = at_least(other, P::load(in));
      other = latest;
      latest = larger;
    });
    value_ = Scores::largest(at_least(latest, other));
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
  scores.each([&](const auto* in, auto* out) HYPERPLANE_KERNEL {
    scores.fetch_next(in);
    scores.fetch_next(out);
    const P odds = exp_nonpositive(peak.below(P::load(in)));
    odds.store(out);
    total = total + odds;
  });
  const P share = P::all(1) / Scores::sum(total);
  scores.each([&](const auto* /*in*/, auto* out) HYPERPLANE_KERNEL { (P::load(out) * share).store(out); });
}

/// logsumexp less the peak. The peak's own 1 is kept out of the sum, where it would swallow small terms.
template <class Scores, class P>
HYPERPLANE_INLINE P log_sum_above(const Scores& scores, const Peak<P>& peak) {
  P peaks{};
  P rest{};
  scores.each([&](const auto* in, const auto* /*out*/) HYPERPLANE_KERNEL {
    const P score = P::load(in);
    peaks = if_equal(score, peak.value(), peaks + P::all(1), peaks);
    rest = if_equal(score, peak.value(), rest, rest + exp_nonpositive(score - peak.value()));
  });
  return log1p_nonnegative(Scores::sum(rest) + at_least(Scores::sum(peaks) - P::all(1), P{}));
}

}  // namespace hyperplane::detail

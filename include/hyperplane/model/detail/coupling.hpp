// Class probabilities from pairwise ones, by the second method of Wu, Lin and Weng (2004): the distribution p that
// minimises the sum over pairs of (r_ji p_i - r_ij p_j)^2, where r_ij is the probability that i beats j.
#pragma once

#include <algorithm>

#include <hyperplane/core/detail/buffer.hpp>
#include <hyperplane/core/detail/matrix_views.hpp>
#include <hyperplane/core/detail/pack.hpp>
#include <hyperplane/math/detail/kernels/elementary.hpp>
#include <hyperplane/model/rule.hpp>

namespace hyperplane::detail {

/// The samples that are coupled at once, side by side in memory.
constexpr Index coupled_samples = 8;

/// With Q the quadratic form, the minimiser is proportional to the solution of (Q + 11') p = 1, and that matrix is
/// positive definite even where the pairs agree and Q is singular. Each lane eliminates the system of one sample.
template <class P>
HYPERPLANE_INLINE void couple_lanes(const double* scores, Index classes, double* system) {
  const auto cell = [&](Index row, Index col)
                        HYPERPLANE_KERNEL { return system + (row * (classes + 1) + col) * coupled_samples; };
  const auto get = [&](Index row, Index col) HYPERPLANE_KERNEL { return P::load(cell(row, col)); };
  const P one = P::all(1);
  for (Index k = 0; k < classes; ++k) {
    one.store(cell(k, k));
    one.store(cell(k, classes));
  }
  for (Index earlier = 0; earlier < classes; ++earlier) {
    for (Index later = earlier + 1; later < classes; ++later, scores += coupled_samples) {
      const P wins = Logistic(P::load(scores)).sigmoid();
      const P loses = one - wins;
      multiply_add(wins, wins, get(earlier, earlier)).store(cell(earlier, earlier));
      multiply_add(loses, loses, get(later, later)).store(cell(later, later));
      (one - wins * loses).store(cell(earlier, later));
    }
  }
  for (Index pivot = 0; pivot < classes; ++pivot) {
    const P inverse = one / get(pivot, pivot);
    for (Index row = pivot + 1; row < classes; ++row) {
      const P factor = -(get(pivot, row) * inverse);
      for (Index col = row; col <= classes; ++col) {
        multiply_add(factor, get(pivot, col), get(row, col)).store(cell(row, col));
      }
    }
  }
  P total{};
  for (Index row = classes - 1; row >= 0; --row) {
    P rest = get(row, classes);
    for (Index col = row + 1; col < classes; ++col) rest = rest - get(row, col) * get(col, classes);
    const P share = at_least(rest / get(row, row), P{});
    share.store(cell(row, classes));
    total = total + share;
  }
  for (Index row = 0; row < classes; ++row) (get(row, classes) / total).store(cell(row, classes));
}

/// `scores` has a row per pair and a column per sample; `out` gets a row per sample.
template <Real T>
void couple_pairs(Strided<const T> scores, Strided<T> out) {
  const Index classes = out.cols;
  Buffer<double> buffer;
  double* lanes = buffer.reserve((scores.rows + classes * (classes + 1)) * coupled_samples);
  double* system = lanes + scores.rows * coupled_samples;
  for (Index first = 0; first < out.rows; first += coupled_samples) {
    const Index count = std::min(coupled_samples, out.rows - first);
    for (Index pair = 0; pair < scores.rows; ++pair) {
      for (Index i = 0; i < coupled_samples; ++i) {
        lanes[pair * coupled_samples + i] = i < count ? scores(pair, first + i) : 0;
      }
    }
    dispatch([&]<class Target>(Target) HYPERPLANE_KERNEL {
      using P = PackOf<double, Target>;
      for (Index i = 0; i < count; i += P::lanes) couple_lanes<P>(lanes + i, classes, system + i);
    });
    for (Index i = 0; i < count; ++i) {
      for (Index k = 0; k < classes; ++k) {
        out(first + i, k) = static_cast<T>(system[(k * (classes + 1) + classes) * coupled_samples + i]);
      }
    }
  }
}

}  // namespace hyperplane::detail

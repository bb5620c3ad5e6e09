// Dot products and updates of long vectors, behind the CPU dispatch.
#pragma once

#include <algorithm>

#include <hyperplane/core/detail/pack.hpp>
#include <hyperplane/core/detail/parallel.hpp>

namespace hyperplane::detail {

template <class P>
HYPERPLANE_INLINE double dot_packs(const double* a, const double* b, Index count) {
  P sums[4] = {};
  Index first = 0;
  for (; first + 4 * P::lanes <= count; first += 4 * P::lanes) {
    HYPERPLANE_UNROLL
    for (int i = 0; i < 4; ++i) {
      sums[i] = multiply_add(P::load(a + first + i * P::lanes), P::load(b + first + i * P::lanes), sums[i]);
    }
  }
  for (; first + P::lanes <= count; first += P::lanes) {
    sums[0] = multiply_add(P::load(a + first), P::load(b + first), sums[0]);
  }
  double sum = ((sums[0] + sums[1]) + (sums[2] + sums[3])).sum();
  for (; first < count; ++first) sum += a[first] * b[first];
  return sum;
}

template <class P>
HYPERPLANE_INLINE void add_scaled_packs(double factor, const double* from, double* to, Index count) {
  for_each_pack<P>(count, [=]<class Q>(const Q&, Index i) HYPERPLANE_KERNEL {
    multiply_add(Q::all(factor), Q::load(from + i), Q::load(to + i)).store(to + i);
  });
}

HYPERPLANE_NOINLINE inline double dot(const double* a, const double* b, Index count) {
  return dispatch([=]<class Target>(Target)
                      HYPERPLANE_KERNEL { return dot_packs<PackOf<double, Target>>(a, b, count); });
}

/// to += factor * from.
HYPERPLANE_NOINLINE inline void add_scaled(double factor, const double* from, double* to, Index count) {
  dispatch([=]<class Target>(Target)
               HYPERPLANE_KERNEL { add_scaled_packs<PackOf<double, Target>>(factor, from, to, count); });
}

template <Real T>
HYPERPLANE_NOINLINE void scale(std::type_identity_t<T> factor, T* values, Index count) {
  dispatch([=]<class Target>(Target) HYPERPLANE_KERNEL {
    for_each_pack<PackOf<T, Target>>(count, [=]<class P>(const P&, Index i) HYPERPLANE_KERNEL {
      (P::all(factor) * P::load(values + i)).store(values + i);
    });
  });
}

inline double dot(const Eigen::VectorXd& a, const Eigen::VectorXd& b) { return dot(a.data(), b.data(), a.size()); }

inline void add_scaled(double factor, const Eigen::VectorXd& from, Eigen::VectorXd& to) {
  add_scaled(factor, from.data(), to.data(), to.size());
}

/// Returns the sum of `term(slice)` over slices of a vector, which threads share if it is very long.
inline double sum_over_slices(Index size, int threads, FunctionRef<double(Range)> term) {
  return parallel_sum(size, 0.1 * to_double(size), threads, term);
}

HYPERPLANE_NOINLINE inline double dot(const Eigen::VectorXd& a, const Eigen::VectorXd& b, int threads) {
  return sum_over_slices(a.size(), threads, [&](Range slice) {
    return dot(a.data() + slice.begin, b.data() + slice.begin, slice.size());
  });
}

/// Sets `out` to `a + factor * b`, where `a` may be `out` itself, or null for 0. Returns the dot product of the result
/// with `probe`, or 0 if that is null. One sweep does both, since long vectors are bound by memory.
HYPERPLANE_NOINLINE inline double combine(const Eigen::VectorXd* a, double factor, const Eigen::VectorXd& b,
                                          Eigen::VectorXd& out, const Eigen::VectorXd* probe, int threads) {
  out.resize(b.size());
  return sum_over_slices(b.size(), threads, [&](Range slice) {
    constexpr Index in_cache = 1024;
    double sum = 0;
    for (Index first = slice.begin; first < slice.end; first += in_cache) {
      const Index count = std::min(in_cache, slice.end - first);
      double* values = out.data() + first;
      if (!a) std::fill_n(values, count, 0.0);
      if (a && a != &out) std::copy_n(a->data() + first, count, values);
      add_scaled(factor, b.data() + first, values, count);
      if (probe) sum += dot(values, probe->data() + first, count);
    }
    return sum;
  });
}

}  // namespace hyperplane::detail

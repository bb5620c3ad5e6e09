// Dot products and updates of long vectors, behind the CPU dispatch.
#pragma once

#include <hyperplane/core/pack.hpp>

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

inline double dot(const double* a, const double* b, Index count) {
  return dispatch([=]<class Target>(Target)
                      HYPERPLANE_KERNEL { return dot_packs<PackOf<double, Target>>(a, b, count); });
}

/// to += factor * from.
inline void add_scaled(double factor, const double* from, double* to, Index count) {
  dispatch([=]<class Target>(Target)
               HYPERPLANE_KERNEL { add_scaled_packs<PackOf<double, Target>>(factor, from, to, count); });
}

inline void scale(double factor, double* values, Index count) {
  dispatch([=]<class Target>(Target) HYPERPLANE_KERNEL {
    for_each_pack<PackOf<double, Target>>(count, [=]<class P>(const P&, Index i) HYPERPLANE_KERNEL {
      (P::all(factor) * P::load(values + i)).store(values + i);
    });
  });
}

inline double dot(const Eigen::VectorXd& a, const Eigen::VectorXd& b) { return dot(a.data(), b.data(), a.size()); }

inline void add_scaled(double factor, const Eigen::VectorXd& from, Eigen::VectorXd& to) {
  add_scaled(factor, from.data(), to.data(), to.size());
}

}  // namespace hyperplane::detail

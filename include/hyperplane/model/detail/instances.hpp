// The kernels behind predictions, for the usual kinds of input. Under separate compilation the implementation holds
// these, and a program compiles only those for other kinds.
#pragma once

#include <hyperplane/core/detail/compiled.hpp>
#include <hyperplane/model/detail/probabilities.hpp>
#include <hyperplane/model/detail/scorer.hpp>

namespace hyperplane::detail {

template <Real T>
using IntRows = CompressedRows<T, int>;

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are keywords and types
#define HYPERPLANE_MODEL_INSTANCES(TEMPLATE, T)                                                        \
  TEMPLATE void copy(const Strided<const T>&, const Strided<T>&);                                      \
  TEMPLATE void add_product(Product<T>);                                                               \
  TEMPLATE void sigmoid_span<Scale::logarithmic>(const T*, T*, Index);                                 \
  TEMPLATE T Scorer<T>::score_padded(Strided<const T>, Index, Index, T*) const;                        \
  TEMPLATE void Scorer<T>::score_tile(const Strided<const T>&, Index, Index, Strided<T>) const;        \
  TEMPLATE void Scorer<T>::score_tile(const IntRows<T>&, Index, Index, Strided<T>) const;              \
  TEMPLATE void write_probabilities(Rule, const Scorer<T>&, const Strided<const T>&, Strided<T>, int); \
  TEMPLATE void write_probabilities(Rule, const Scorer<T>&, const IntRows<T>&, Strided<T>, int)
// NOLINTEND(bugprone-macro-parentheses)

#ifdef HYPERPLANE_SEPARATE_COMPILATION
HYPERPLANE_MODEL_INSTANCES(extern template, float);
HYPERPLANE_MODEL_INSTANCES(extern template, double);
#endif

}  // namespace hyperplane::detail

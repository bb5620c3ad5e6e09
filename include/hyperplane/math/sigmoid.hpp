// The sigmoid and its logarithm, of a number or element by element.
#pragma once

#include <hyperplane/core/detail/matrix_views.hpp>
#include <hyperplane/core/detail/parallel.hpp>
#include <hyperplane/math/detail/kernels/elementary.hpp>

namespace hyperplane {
namespace detail {

enum class Scale { linear, logarithmic };

template <Scale Output, class P>
HYPERPLANE_INLINE P sigmoid_of(const P& z) {
  return Output == Scale::linear ? Logistic(z).sigmoid() : Logistic(z).log_sigmoid();
}

/// The tail goes through a padded pack, so that an element's result does not depend on its place.
template <Scale Output, Real T>
void sigmoid_span(const T* z, T* out, Index count) {
  dispatch([=]<class Target>(Target) HYPERPLANE_KERNEL {
    using P = PackOf<T, Target>;
    for (Index i = 0; i < count; i += P::lanes) {
      sigmoid_of<Output>(P::load_first(z + i, count - i, 0)).store_first(out + i, count - i);
    }
  });
}

template <Scale Output, Dense Z>
typename Z::PlainObject sigmoid_elements(const Z& z) {
  using Plain = typename Z::PlainObject;
  const auto& values = in_memory(z);
  Plain result;
  const bool contiguous = values.innerStride() == 1 && values.outerStride() == values.innerSize();
  if (contiguous) {
    result.resize(z.rows(), z.cols());
  } else {
    result = values;
  }
  const auto* source = contiguous ? values.data() : result.data();
  parallel_ranges(z.size(), 0.3 * to_double(z.size()), 0, [&](Range range) {
    sigmoid_span<Output>(source + range.begin, result.data() + range.begin, range.size());
  });
  return result;
}

}  // namespace detail

/// 1 / (1 + exp(-z)), in [0, 1] for every z but NaN.
template <Real Scalar>
Scalar sigmoid(Scalar z) {
  return detail::sigmoid_of<detail::Scale::linear>(detail::Pack<Scalar, 1>{z}).native;
}

/// log(sigmoid(z)), without overflow or loss of small values.
template <Real Scalar>
Scalar log_sigmoid(Scalar z) {
  return detail::sigmoid_of<detail::Scale::logarithmic>(detail::Pack<Scalar, 1>{z}).native;
}

/// Whole numbers count as `double`, as in <cmath>.
double sigmoid(std::integral auto z) { return sigmoid(static_cast<double>(z)); }
double log_sigmoid(std::integral auto z) { return log_sigmoid(static_cast<double>(z)); }

template <Dense Z>
typename Z::PlainObject sigmoid(const Z& z) {
  return detail::sigmoid_elements<detail::Scale::linear>(z);
}

template <Dense Z>
typename Z::PlainObject log_sigmoid(const Z& z) {
  return detail::sigmoid_elements<detail::Scale::logarithmic>(z);
}

}  // namespace hyperplane

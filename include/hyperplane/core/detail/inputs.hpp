// What people pass in place of a matrix or of labels, so that the compiler's first error can name the fix.
#pragma once

#include <iterator>
#include <string_view>
#include <type_traits>

#include <hyperplane/core/types.hpp>

namespace hyperplane::detail {

/// A standard container, a span, an array or an Eigen vector.
template <class T>
concept Sequence = requires(const T& items) {
  *std::begin(items);
};

template <class T>
concept StringLike = std::is_convertible_v<T, std::string_view>;

template <class T>
struct ElementOf {
  using Type = void;
};
template <Dense T>
struct ElementOf<T> {
  using Type = typename T::Scalar;
};
template <class T>
requires(!Dense<T> && Sequence<T>) struct ElementOf<T> {
  using Type = std::iter_value_t<decltype(std::begin(std::declval<const T&>()))>;
};

/// What a sequence or a dense matrix holds; `void` for all else.
template <class T>
using Element = typename ElementOf<T>::Type;

/// Numbers that lie side by side, outside Eigen.
template <class T>
concept PlainNumbers = !Dense<T> && Number<Element<T>> && requires(const T& numbers) {
  std::data(numbers);
};

/// Views them as an Eigen vector.
template <class Numbers>
auto as_vector(Numbers& numbers) {
  using Scalar = std::remove_pointer_t<decltype(std::data(numbers))>;
  using Plain = Vector<std::remove_const_t<Scalar>>;
  return Eigen::Map<std::conditional_t<std::is_const_v<Scalar>, const Plain, Plain>>(std::data(numbers),
                                                                                     std::ssize(numbers));
}

template <class X>
constexpr auto explain_features() {
  if constexpr (Dense<X> || Sparse<X>) {
    static_assert(Features<X>, "hyperplane: x must hold real numbers, such as float, double, integers or Eigen::half");
  } else if constexpr (requires(X data) { data.x, data.y; }) {
    static_assert(Features<X>, "hyperplane: x is a whole dataset, so pass its matrix, as in data.x");
  } else if constexpr (Sequence<Element<X>> && !StringLike<Element<X>>) {
    static_assert(Features<X>,
                  "hyperplane: x is a vector of vectors, so put the rows end to end in one vector and pass "
                  "hp::rows(values, columns)");
  } else if constexpr (!StringLike<X> && (Number<Element<X>> || Number<std::remove_cv_t<std::remove_pointer_t<X>>>)) {
    static_assert(
        Features<X>,
        "hyperplane: x has no shape, so pass hp::rows(values, columns) with a vector or a span of the values");
  } else {
    static_assert(
        Features<X>,
        "hyperplane: x must be an Eigen matrix of numbers, so read a file or text with hp::load_csv or hp::train");
  }
  return Features<X>;
}

/// `Features`, where no other overload could take the argument: anything else is an error that names the fix.
template <class X>
concept ExpectedFeatures = explain_features<X>();

/// The same, or plain numbers that are one sample.
template <class X>
concept ExpectedSamples = PlainNumbers<X> || ExpectedFeatures<X>;

}  // namespace hyperplane::detail

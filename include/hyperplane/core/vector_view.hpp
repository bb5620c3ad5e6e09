// Parameter types that take labels and weights in whatever vector the caller has.
#pragma once

#include <initializer_list>
#include <memory>
#include <span>
#include <vector>

#include <hyperplane/core/detail/inputs.hpp>
#include <hyperplane/core/types.hpp>

namespace hyperplane {

/// Views an Eigen vector, a standard container or a span. An expression, a strided vector or another type is
/// evaluated once. Like a span, it must not outlive what it views.
template <class T>
class VectorView : public std::span<const T> {
  template <class Element>
  static constexpr bool accepts = std::is_integral_v<Element> || (Real<T> && Number<Element>);

 public:
  VectorView() = default;
  VectorView(std::initializer_list<T> values) { own(values); }

  template <class Values>
  requires accepts<detail::Element<Values>> VectorView(const Values& values) {
    if constexpr (Dense<Values>) {
      if (values.rows() > 1 && values.cols() > 1) {
        detail::fail("expected one value for each row but got a matrix of ", values.rows(), " by ", values.cols(),
                     "; pass one column, such as .col(1)");
      }
      if constexpr (std::same_as<typename Values::Scalar, T> && detail::InMemory<Values>) {
        if ((values.cols() == 1 ? values.rowStride() : values.colStride()) == 1) {
          view(values.data(), values.size());
          return;
        }
      }
      const auto& evaluated = values.eval();
      own(std::span(evaluated.data(), detail::to_size(evaluated.size())));
    } else if constexpr (std::same_as<detail::Element<Values>, T> && detail::PlainNumbers<Values>) {
      view(std::data(values), std::ssize(values));
    } else {
      own(values);
    }
  }

  /// Labels of another kind are an error that names the fix.
  template <class Values, class Label = detail::Element<Values>>
  requires(std::is_integral_v<T> && !accepts<Label> && !std::is_void_v<Label>) VectorView(const Values& /*labels*/) {
    if constexpr (Number<Label>) {
      static_assert(accepts<Label>, "hyperplane: labels must be integers, so convert them, as in y.cast<int>()");
    } else if constexpr (detail::Sequence<Label> && !detail::StringLike<Label>) {
      static_assert(
          accepts<Label>,
          "hyperplane: labels must be one integer for each row, so flatten them, or take hp::argmax of one-hot rows");
    } else {
      static_assert(
          accepts<Label>,
          "hyperplane: labels must be integers, so number the classes, or let hp::load_csv or hp::train do that");
    }
  }

  Index size() const { return static_cast<Index>(std::span<const T>::size()); }
  T operator[](Index i) const { return this->data()[i]; }

 private:
  void view(const T* values, Index count) { std::span<const T>::operator=({values, detail::to_size(count)}); }

  template <class Values>
  void own(const Values& values) {
    copy_ = std::make_shared<std::vector<T>>();
    copy_->reserve(std::size(values));
    for (const detail::Element<Values> value : values) {
      const T converted = copy_->emplace_back(static_cast<T>(value));
      if (std::is_integral_v<T> && static_cast<double>(converted) != static_cast<double>(value)) {
        detail::fail("the label in row ", copy_->size() - 1, " is ", value,
                     ", which does not fit in an int; number the classes from 0");
      }
    }
    view(copy_->data(), std::ssize(*copy_));
  }

  std::shared_ptr<std::vector<T>> copy_;
};

using LabelsView = VectorView<int>;
using NumbersView = VectorView<double>;

}  // namespace hyperplane

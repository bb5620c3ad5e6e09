// Parameter types that take labels and weights in whatever vector the caller has.
#pragma once

#include <initializer_list>
#include <memory>
#include <span>
#include <vector>

#include <hyperplane/core/types.hpp>

namespace hyperplane {

/// Views an Eigen vector, a standard container or a span. An expression, a strided vector or another type is
/// evaluated once. Like a span, it must not outlive what it views.
template <class T>
class VectorView : public std::span<const T> {
  template <class Element>
  static constexpr bool accepts = std::is_integral_v<Element> || (Real<T> && Real<Element>);

 public:
  VectorView() = default;
  VectorView(std::initializer_list<T> values) { own(values); }

  template <class Values>
  requires accepts<typename Values::value_type> VectorView(const Values& values) {
    if constexpr (Dense<Values>) {
      if (values.rows() > 1 && values.cols() > 1) {
        detail::fail("expected one value for each row but got a matrix of ", values.rows(), " by ", values.cols(),
                     "; pass one column, such as .col(1)");
      }
      if constexpr (std::same_as<typename Values::Scalar, T> && (Values::Flags & Eigen::DirectAccessBit) != 0) {
        if ((values.cols() == 1 ? values.rowStride() : values.colStride()) == 1) {
          view(values.data(), values.size());
          return;
        }
      }
      const auto& evaluated = values.eval();
      own(std::span(evaluated.data(), detail::to_size(evaluated.size())));
    } else if constexpr (std::same_as<typename Values::value_type, T>) {
      view(std::data(values), std::ssize(values));
    } else {
      own(values);
    }
  }

  Index size() const { return static_cast<Index>(std::span<const T>::size()); }
  T operator[](Index i) const { return this->data()[i]; }

 private:
  void view(const T* values, Index count) { std::span<const T>::operator=({values, detail::to_size(count)}); }

  template <class Values>
  void own(const Values& values) {
    copy_ = std::make_shared<std::vector<T>>();
    copy_->reserve(values.size());
    for (const auto value : values) {
      const T converted = copy_->emplace_back(static_cast<T>(value));
      if (std::is_integral_v<T> && static_cast<double>(converted) != static_cast<double>(value)) {
        detail::fail("the label in row ", copy_->size() - 1, " is ", value, ", which does not fit in an int");
      }
    }
    view(copy_->data(), std::ssize(*copy_));
  }

  std::shared_ptr<std::vector<T>> copy_;
};

using LabelsView = VectorView<int>;
using NumbersView = VectorView<double>;

}  // namespace hyperplane

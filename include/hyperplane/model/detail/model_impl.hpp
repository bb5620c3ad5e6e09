// The kernels behind predictions, compiled once.
#pragma once

#include <hyperplane/model/model.hpp>

#ifdef HYPERPLANE_SEPARATE_COMPILATION
namespace hyperplane {

template Labels Model<float>::labels_of(const detail::Strided<const float>&, int) const;
template Labels Model<double>::labels_of(const detail::Strided<const double>&, int) const;

namespace detail {

HYPERPLANE_MODEL_INSTANCES(template, float);
HYPERPLANE_MODEL_INSTANCES(template, double);

}  // namespace detail
}  // namespace hyperplane
#endif

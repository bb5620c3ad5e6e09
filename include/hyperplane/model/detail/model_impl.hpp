// The kernels behind predictions, compiled once.
#pragma once

#include <hyperplane/model/detail/instances.hpp>

#ifdef HYPERPLANE_SEPARATE_COMPILATION
namespace hyperplane::detail {

HYPERPLANE_MODEL_INSTANCES(template, float);
HYPERPLANE_MODEL_INSTANCES(template, double);

}  // namespace hyperplane::detail
#endif

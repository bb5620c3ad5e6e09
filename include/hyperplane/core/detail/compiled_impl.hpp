// The Eigen settings with which the implementation was compiled.
#pragma once

#include <hyperplane/core/detail/compiled.hpp>

#ifdef HYPERPLANE_SEPARATE_COMPILATION
namespace hyperplane::detail {

template <int Alignment, class EigenIndex>
bool compile_implementation_hpp_once_with_the_same_march_flags() {
  return true;
}

template bool compile_implementation_hpp_once_with_the_same_march_flags<EIGEN_DEFAULT_ALIGN_BYTES, Index>();

}  // namespace hyperplane::detail
#endif

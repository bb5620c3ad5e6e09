// Header-only by default, and compiled once on request. A header declares its heavy functions, and a file named
// detail/*_impl.hpp defines them. The header includes that file at its end, unless HYPERPLANE_SEPARATE_COMPILATION
// leaves it to <hyperplane/implementation.hpp>.
#pragma once

#include <hyperplane/core/types.hpp>

#ifdef HYPERPLANE_SEPARATE_COMPILATION

#define HYPERPLANE_COMPILED

namespace hyperplane::detail {

/// Eigen allocates differently under flags such as -march=native, and matrices cross between the program and the
/// implementation. Only the implementation's own settings are defined, so a mismatch fails to link, under this name.
template <int Alignment, class EigenIndex>
bool compile_implementation_hpp_once_with_the_same_march_flags();

inline const bool settings_match =
    compile_implementation_hpp_once_with_the_same_march_flags<EIGEN_DEFAULT_ALIGN_BYTES, Index>();

}  // namespace hyperplane::detail

#else

#define HYPERPLANE_COMPILED inline

#endif

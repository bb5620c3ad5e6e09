// What a user should hear about a job that succeeded. The library never prints, so it returns sentences.
#pragma once

#include <hyperplane/data/dataset.hpp>

namespace hyperplane {

namespace detail {
inline void append(Names& names, const Names& more) { names.insert(names.end(), more.begin(), more.end()); }
}  // namespace detail

struct Remarks {
  Names notes;     ///< What was assumed or left out.
  Names warnings;  ///< What may make the result wrong or too good.
};

}  // namespace hyperplane

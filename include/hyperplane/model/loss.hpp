// What a fit pays for each row, which also settles what its scores mean.
#pragma once

#include <hyperplane/core/error.hpp>

namespace hyperplane {

/// A row's margin is its score, negated if it belongs on the negative side of the hyperplane.
enum class Loss {
  log,            ///< Minus the logarithm of the label's probability. The scores are log-odds.
  squared_hinge,  ///< max(0, 1 - margin)^2, of a support vector machine, which has scores but no probabilities.
  hinge,          ///< max(0, 1 - margin), likewise.
};

namespace detail {

[[noreturn]] inline void refuse_without_probabilities(const char* what) {
  fail(what,
       " needs probabilities, and a support vector machine has only scores until it is calibrated; train it with "
       "`.calibrate`");
}

}  // namespace detail
}  // namespace hyperplane

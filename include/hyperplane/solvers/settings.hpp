// The solvers that a caller can choose, and their settings.
#pragma once

#include <cstdint>
#include <optional>
#include <variant>

#include <hyperplane/core/detail/finite.hpp>

namespace hyperplane {

/// Ends at the optimum with no scaling or tuning. It picks its own method from the data.
struct Exact {
  /// How far above the optimal objective the fit may end, relative to it.
  double tolerance = 1e-6;
  /// The fit gives up, and says so, after this many passes over the data.
  Index max_passes = 10'000;
  /// Goes on past the tolerance until rounding stops it, for weights that are right to eight digits or more.
  bool full_precision = false;
};

/// Full-batch steps on the objective divided by the total row weight.
struct GradientDescent {
  int epochs = 1000;
  /// Given, the textbook rule at this constant rate. Unset, steps that suit unscaled data.
  std::optional<double> learning_rate{};
};

/// Stochastic gradient descent.
struct Sgd {
  /// Unset, as many as the size of the data calls for.
  std::optional<int> epochs{};
  /// Given, the textbook rule at this constant rate. Unset, steps that suit unscaled data.
  std::optional<double> learning_rate{};
  /// Rows in each step.
  Index batch_size = 1;
  /// Without it, rows sorted by class give a poor model.
  bool shuffle = true;
  std::uint64_t seed = 0;
};

using Solver = std::variant<Exact, GradientDescent, Sgd>;

namespace detail {

inline void check_positive(const char* name, double value) {
  if (!is_finite(value) || value <= 0) fail(name, " is ", value, "; it must be positive and finite");
}

inline void check(const Exact& solver) {
  check_positive("tolerance", solver.tolerance);
  check_positive("max_passes", to_double(solver.max_passes));
}

inline void check(const GradientDescent& solver) {
  check_positive("epochs", solver.epochs);
  check_positive("learning_rate", solver.learning_rate.value_or(1));
}

inline void check(const Sgd& solver) {
  check_positive("epochs", solver.epochs.value_or(1));
  check_positive("learning_rate", solver.learning_rate.value_or(1));
  check_positive("batch_size", to_double(solver.batch_size));
}

}  // namespace detail
}  // namespace hyperplane

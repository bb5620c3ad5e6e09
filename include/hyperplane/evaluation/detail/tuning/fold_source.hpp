// A fold's features with their type erased, so that cross-validation is compiled once.
#pragma once

#include <functional>

#include <hyperplane/evaluation/fold_options.hpp>
#include <hyperplane/math/detail/design/design.hpp>

namespace hyperplane::detail {

struct FoldSource {
  /// The matrix that serves all folds, or null.
  const Design* shared = nullptr;
  /// Else this calls `use(design)` with the matrix for a fold that has these training rows.
  std::function<void(const RowNumbers& training_rows, FunctionRef<void(const Design&)> use)> make{};
};

/// Returns `use(source)`.
template <FoldFeatures X, class Use>
auto with_fold_source(const X& x, const Use& use) {
  if constexpr (Features<X>) {
    return with_design(x, [&](const Design& design) { return use(FoldSource{&design}); });
  } else {
    return use(FoldSource{nullptr, [&](const RowNumbers& rows, auto visit) { with_design(x(rows), visit); }});
  }
}

}  // namespace hyperplane::detail

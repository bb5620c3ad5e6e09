// Fits along falling penalties, each starting from the one before.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include <hyperplane/classifiers/classifiers.hpp>

namespace hyperplane {

/// The penalty that varies. The other one stays as the trainer's options give it, and an unset `l2` is 0.
enum class Penalty { l2, l1 };

struct PathOptions {
  Penalty penalty = Penalty::l1;
  /// In any order. If there are none, `count` of them fall from where the weights vanish, by equal factors.
  std::vector<double> penalties{};
  int count = 50;
};

template <Real Scalar>
struct PenaltyPath {
  /// Descending. The path ends early if the progress callback stops a fit.
  std::vector<double> penalties;
  std::vector<Fit<Scalar>> fits;

  /// The weights of one hyperplane, with a row for each penalty, as `path_plot` takes them.
  Matrix<double> weights(Index plane = 0) const {
    const Matrix<Scalar>& first = fits.front().model.weights();
    if (plane < 0 || plane >= first.rows()) detail::fail("there is no hyperplane ", plane, " among ", first.rows());
    Matrix<double> all(std::ssize(fits), first.cols());
    for (Index i = 0; i < all.rows(); ++i) {
      std::copy_n(&fits[detail::to_size(i)].model.weights()(plane, 0), all.cols(), &all(i, 0));
    }
    return all;
  }
};

namespace detail {

inline void set_penalty(Options& options, Penalty penalty, double value) {
  if (penalty == Penalty::l1) options.l1 = value;
  options.l2 = penalty == Penalty::l2 ? value : options.l2.value_or(0);
}

HYPERPLANE_COMPILED std::vector<double> descending(std::vector<double> penalties);

/// Where a penalty matters for some data.
struct PenaltyRange {
  /// Above this, all weights are 0 or next to it.
  double highest = 1;
  /// Below this, even the column with the least spread has its say.
  double lenient = 1;
};

HYPERPLANE_COMPILED PenaltyRange penalty_range(const AnyTrainer& trainer, Penalty penalty, const Design& design,
                                               const LabelsView& y, std::span<const double> weights,
                                               const LabelSets* sets = nullptr);

HYPERPLANE_COMPILED PenaltyPath<double> follow_path(AnyTrainer trainer, const Design& design, const LabelsView& y,
                                                    const PathOptions& options, const NumbersView& weights);

}  // namespace detail

/// Fits the trainer at each penalty, from the highest to the lowest.
template <detail::ExpectedFeatures X, class Scalar = ModelScalar<X>>
PenaltyPath<Scalar> penalty_path(const AnyTrainer& trainer, const X& x, const LabelsView& y,
                                 const PathOptions& options = {}, const NumbersView& row_weights = {}) {
  detail::check_not_transposed(x.rows(), x.cols(), y.size());
  PenaltyPath<double> path = detail::with_design(
      x, [&](const detail::Design& design) { return detail::follow_path(trainer, design, y, options, row_weights); });
  if constexpr (std::is_same_v<Scalar, double>) {
    return path;
  } else {
    PenaltyPath<Scalar> rounded{std::move(path.penalties), {}};
    for (const Fit<double>& fit : path.fits) rounded.fits.push_back({fit.model.cast<Scalar>(), fit.report});
    return rounded;
  }
}

}  // namespace hyperplane

#ifndef HYPERPLANE_SEPARATE_COMPILATION
#include <hyperplane/evaluation/detail/tuning/penalty_path_impl.hpp>
#endif

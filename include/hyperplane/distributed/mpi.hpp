// Fits on rows that are spread over the ranks of an MPI communicator. The target hyperplane::mpi brings MPI.
#pragma once

#include <string>
#include <string_view>

#include <hyperplane/classifiers/detail/per_feature_options.hpp>
#include <hyperplane/core/detail/archive.hpp>
#include <hyperplane/distributed/detail/lockstep.hpp>
#include <hyperplane/evaluation/detail/tuning/folds.hpp>

namespace hyperplane {
namespace detail {

/// Those that are given, each by a checksum.
inline std::string describe_per_feature_options(const Options& options) {
  std::string text;
  for (const auto& [name, numbers] : per_feature_options(options)) {
    const std::string_view bytes(reinterpret_cast<const char*>(numbers->data()), numbers->size() * sizeof(double));
    if (!bytes.empty()) text += concat(", with ", name, " of checksum ", checksum(bytes));
  }
  return text;
}

/// What must be alike on all ranks for their sums to mean anything.
inline std::string describe_setting(const AnyTrainer& trainer, const Design& design) {
  const Options& options = trainer.options;
  return concat(design.cols(), design.sparse() ? " sparse" : " dense", " columns, l2 ", options.effective_l2(), ", l1 ",
                options.l1, options.intercept ? ", an" : ", no", " intercept, rule ", static_cast<int>(trainer.rule),
                " and solver ", options.solver.index(), describe_per_feature_options(options));
}

/// To be called within `Lockstep::run`.
template <Real Scalar>
Fit<Scalar> fit_in_lockstep(Lockstep& ranks, AnyTrainer trainer, const Design& design, std::span<const int> y,
                            std::span<const double> weights) {
  const Names settings = ranks.gather(describe_setting(trainer, design));
  for (std::size_t rank = 1; rank < settings.size(); ++rank) {
    if (settings[rank] != settings[0]) {
      fail("rank 0 has ", settings[0], ", but rank ", rank, " has ", settings[rank], "; all must agree");
    }
  }
  trainer.options.progress = [&ranks, own = trainer.options.progress](const Progress& progress) {
    double stops = own && !own(progress) ? 1 : 0;
    ranks.sum({&stops, 1});
    return stops == 0;
  };
  const Processes processes{[&](std::span<double> values) { ranks.sum(values); }, ranks.rank(), ranks.count()};
  return fit_design<Scalar>(trainer.rule, trainer.options, design, y, weights, processes);
}

}  // namespace detail

/// Every rank calls this with its own rows, which may be none, and gets the model of all rows. An error on one rank
/// is thrown on all, and a progress callback on any rank can stop all.
template <Features X>
Fit<ModelScalar<X>> fit(MPI_Comm communicator, const AnyTrainer& trainer, const X& x, const LabelsView& y,
                        const NumbersView& row_weights = {}) {
  using namespace detail;
  Lockstep ranks(communicator);
  const auto work = [&] {
    return with_design(x, [&](const Design& design) {
      return fit_in_lockstep<ModelScalar<X>>(ranks, trainer, design, y, row_weights);
    });
  };
  // One rank's NaN spoils the sums of all.
  const auto diagnose = [&] {
    RowNumbers counted;
    for (Index row = 0; row < x.rows(); ++row) {
      if (row >= row_weights.size() || row_weights[row] != 0) counted.push_back(row);
    }
    with_design(x, [&](const Design& design) { reject_non_finite(design.select(counted)); });
  };
  return ranks.run(work, diagnose);
}

}  // namespace hyperplane

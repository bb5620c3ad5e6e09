// Fits, penalty paths and searches that Python can interrupt.
#pragma once

#include <algorithm>
#include <chrono>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include <hyperplane/evaluation/penalty_path.hpp>
#include <hyperplane/evaluation/tuning.hpp>

#include "arrays.hpp"

namespace binding {

using AnyFit = std::variant<hp::Fit<float>, hp::Fit<double>>;

/// Asks Python whether to go on, seldom enough that no thread queues for the GIL. Python runs its signal handlers
/// when the main thread asks, and what they raise ends the fit.
inline hp::AnyTrainer watched(hp::AnyTrainer trainer, const nb::callable& wanted) {
  using Clock = std::chrono::steady_clock;
  trainer.options.progress = [&wanted, start = Clock::now()](const hp::Progress& /*progress*/) {
    thread_local Clock::time_point last_asked;
    if (Clock::now() - std::max(start, last_asked) < std::chrono::milliseconds(100)) return true;
    const nb::gil_scoped_acquire locked;
    last_asked = Clock::now();
    return nb::cast<bool>(wanted());
  };
  return trainer;
}

/// The fields of `Fit` in _fitting.py.
inline nb::tuple fields_of(const AnyFit& any) {
  const auto fields = [](const auto& fit) {
    const auto& [model, report] = fit;
    return nb::make_tuple<nb::rv_policy::copy>(model.weights(), model.intercepts(), model.classes(), report.gap,
                                               report.passes, report.converged ? "" : hp::describe(report.stop));
  };
  return std::visit(fields, any);
}

/// No `weights` means 1 for each row.
inline nb::tuple fit(const hp::AnyTrainer& trainer, const Rows& rows, const Numbers<int>& labels,
                     const Numbers<double>& weights, const nb::callable& wanted) {
  const hp::Options options = watched(trainer, wanted).options;
  std::optional<AnyFit> result;
  with_rows(rows, [&](const auto& x) {
    result.emplace(weights.size() == 0 ? hp::fit(trainer.rule, options, x, span_of(labels))
                                       : hp::fit(trainer.rule, options, x, span_of(labels), span_of(weights)));
  });
  return fields_of(*result);
}

/// From the highest penalty to the lowest.
inline nb::list path(const hp::AnyTrainer& trainer, const Rows& rows, const Numbers<int>& labels,
                     const Numbers<double>& weights, hp::Penalty penalty, const std::vector<double>& penalties,
                     const nb::callable& wanted) {
  std::vector<AnyFit> fits;
  with_rows(rows, [&](const auto& x) {
    auto found = hp::penalty_path(watched(trainer, wanted), x, span_of(labels),
                                  {.penalty = penalty, .penalties = penalties}, span_of(weights));
    for (auto& each : found.fits) fits.emplace_back(std::move(each));
  });
  nb::list all;
  for (const AnyFit& each : fits) all.append(fields_of(each));
  return all;
}

/// The chosen penalty, those that were tried, and their losses.
inline nb::tuple search(const hp::AnyTrainer& trainer, const Rows& rows, const Numbers<int>& labels,
                        const Numbers<double>& weights, hp::Penalty penalty, int folds, const hp::Names& class_names,
                        const hp::Labels& groups, const nb::callable& wanted) {
  const hp::TuningOptions options{.penalty = penalty,
                                  .folds = {.count = folds, .class_names = class_names, .groups = groups}};
  hp::PenaltyChoice choice;
  with_rows(rows, [&](const auto& x) {
    choice = hp::choose_penalty(watched(trainer, wanted), x, span_of(labels), options, span_of(weights));
  });
  return nb::make_tuple(choice.chosen, choice.penalties, choice.losses);
}

}  // namespace binding

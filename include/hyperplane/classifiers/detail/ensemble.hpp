// Runs the fits of an ensemble, side by side and in bundles where that pays, and adds up their reports.
#pragma once

#include <algorithm>
#include <cmath>
#include <mutex>
#include <utility>
#include <vector>

#include <hyperplane/classifiers/detail/members.hpp>
#include <hyperplane/core/detail/argsort.hpp>
#include <hyperplane/solvers/detail/monitor.hpp>
#include <hyperplane/solvers/detail/plan.hpp>

namespace hyperplane::detail {

/// A member that has ended keeps its last objective in the history.
inline Report add_up(const std::vector<Report>& reports) {
  Report total{.history = {0}};
  double excess = 0;
  for (const Report& report : reports) {
    for (const std::string& method : report.methods) add_method(total, method);
    excess += report.gap ? report.objective * *report.gap / (1 + *report.gap) : 0;
    total.stop = std::max(total.stop, report.stop);
    total.passes += report.passes;
    total.history.resize(std::max(total.history.size(), report.history.size()));
  }
  for (const Report& report : reports) {
    for (std::size_t step = 0; step < total.history.size(); ++step) {
      total.history[step] += report.history[std::min(step, report.history.size() - 1)];
    }
  }
  total.converged = total.stop == Stop::converged;
  total.objective = total.history.back();
  if (std::all_of(reports.begin(), reports.end(), [](const Report& report) { return report.gap.has_value(); })) {
    total.gap = excess > 0 ? excess / (total.objective - excess) : 0;
  }
  return total;
}

class Ensemble {
 public:
  /// The members of one fit.
  using Bundle = std::span<const Index>;
  using FitBundle = FunctionRef<Report(Problem&, Bundle, ProgressCallback)>;

  Ensemble(const Members& members, const Problem& whole, const Options& options, FitBundle fit)
      : members_(members), whole_(whole), options_(options), fit_(fit) {}

  /// Fits the given members. Those of a bundle that stalls go on alone.
  Report run(std::vector<Index> open) {
    std::vector<Report> reports;
    if (const Index size = bundle_size(open); size > 1) {
      // Members of a like size settle at a like pace.
      std::vector<Index> sorted =
          argsort(std::ssize(open), [&](Index i) { return -to_double(members_.positive_rows(open[to_size(i)])); });
      for (Index& member : sorted) member = open[to_size(member)];
      open = std::move(sorted);
      reports = fit_in_turn(open, size);
      std::vector<Index> left;
      for (Index task = 0; task < std::ssize(reports); ++task) {
        Report& report = reports[to_size(task)];
        const Bundle bundle = bundle_of(open, task, size);
        if (report.stop != Stop::stalled || bundle.size() == 1) continue;
        left.insert(left.end(), bundle.begin(), bundle.end());
        report = {.passes = report.passes, .history = {0}, .gap = 0, .methods = std::move(report.methods)};
      }
      open = std::move(left);
    }
    for (Report& report : fit_in_turn(open, 1)) reports.push_back(std::move(report));
    return add_up(reports);
  }

 private:
  static Bundle bundle_of(Bundle open, Index task, Index size) {
    return open.subspan(to_size(task * size), to_size(std::min(size, std::ssize(open) - task * size)));
  }

  Index bundle_size(Bundle open) const {
    if (open.size() < 2 || !members_.share_rows() || !std::holds_alternative<Exact>(options_.solver)) return 1;
    const Index size =
        std::min<Index>(std::ssize(open), whole_.design.sparse() ? cost::sparse_bundle : cost::dense_bundle);
    const Problem first = members_.bundle(open.first(to_size(size)));
    return Planner(first).dual_pays() ? size : 1;
  }

  /// Threads take whole fits if there are enough to go round, and else share each fit's passes.
  std::vector<Report> fit_in_turn(Bundle open, Index size) {
    const Index count = ceil_div(std::ssize(open), size);
    const double work = to_double(std::ssize(open) * whole_.rows()) * whole_.row_cost();
    const bool side_by_side =
        count >= (size > 1 ? 2 : thread_count(options_.threads)) && part_count(4 * work) > 1 && !whole_.distributed();
    std::vector<Report> reports(to_size(count));
    parallel_for(count, side_by_side ? options_.threads : 1, [&](Index task) {
      const Bundle bundle = bundle_of(open, task, size);
      const auto report_progress = [&](Progress progress) {
        const std::scoped_lock lock(callback_mutex_);
        progress.member = bundle[0];
        progress.members = members_.count();
        // One that throws is not called again either.
        return wanted_ = std::exchange(wanted_, false) && options_.progress(progress);
      };
      Problem problem = bundle.size() > 1 ? members_.bundle(bundle) : members_[bundle[0]];
      if (side_by_side) problem.threads = 1;
      reports[to_size(task)] = fit_(problem, bundle, options_.progress ? report_progress : ProgressCallback());
    });
    return reports;
  }

  const Members& members_;
  const Problem& whole_;
  const Options& options_;
  FitBundle fit_;
  std::mutex callback_mutex_;
  bool wanted_ = true;
};

}  // namespace hyperplane::detail

// Keeps the report of one fit while a solver runs, and speaks to the progress callback.
#pragma once

#include <algorithm>
#include <string_view>
#include <utility>

#include <hyperplane/solvers/report.hpp>

namespace hyperplane::detail {

/// Adds a method to a report's list, where each stands once.
HYPERPLANE_NOINLINE inline void add_method(Report& report, std::string_view name) {
  if (std::find(report.methods.begin(), report.methods.end(), name) == report.methods.end()) {
    report.methods.emplace_back(name);
  }
}

class Monitor {
 public:
  explicit Monitor(ProgressCallback callback = {}) : callback_(std::move(callback)) {}

  void count_pass() { ++report_.passes; }
  Index passes() const { return report_.passes; }
  /// Rough nanoseconds that were spent besides the passes, as told to `poll`.
  double other_work() const { return other_work_; }
  void note_method(std::string_view name) { add_method(report_, name); }
  /// Counts the passes and methods of a fit that served this one.
  void absorb(const Report& part) {
    report_.passes += part.passes;
    for (const std::string& method : part.methods) note_method(method);
  }
  void note_gap(std::optional<double> gap) { report_.gap = gap; }

  /// Notes the objective after a step, and tells whether the caller wants the fit to go on.
  [[nodiscard]] HYPERPLANE_NOINLINE bool record(double objective) {
    report_.history.push_back(objective);
    return announce(objective);
  }

  /// The same for a step whose objective is only estimated, which the history leaves out.
  [[nodiscard]] bool announce(double estimate) {
    latest_ = {latest_.step + 1, report_.passes, estimate};
    return ask();
  }

  /// The same within a long step, which has just worked for about so many nanoseconds.
  [[nodiscard]] bool poll(double nanoseconds) {
    constexpr double longest_silence = 2e8;
    other_work_ += nanoseconds;
    silence_ += nanoseconds;
    return silence_ < longest_silence ? wanted_ : ask();
  }

  /// `objective` is that of the parameters that the solver leaves.
  HYPERPLANE_NOINLINE Report finish(Stop stop, double objective) {
    if (report_.history.empty() || report_.history.back() != objective) report_.history.push_back(objective);
    report_.converged = stop == Stop::converged;
    report_.objective = objective;
    report_.stop = stop;
    return std::move(report_);
  }

  /// Goes on after `finish`.
  void resume(Report report) { report_ = std::move(report); }

 private:
  HYPERPLANE_NOINLINE bool ask() {
    silence_ = 0;
    return wanted_ = wanted_ && (!callback_ || callback_(latest_));
  }

  ProgressCallback callback_;
  Report report_;
  Progress latest_;
  double other_work_ = 0;
  double silence_ = 0;
  bool wanted_ = true;
};

}  // namespace hyperplane::detail

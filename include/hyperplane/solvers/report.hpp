// What a fit tells its caller, while it runs and when it ends.
#pragma once

#include <functional>
#include <string_view>
#include <utility>
#include <vector>

#include <hyperplane/core/types.hpp>

namespace hyperplane {

/// Why a fit ended. An ensemble gives the latest of these that any of its members gave.
enum class Stop { converged, epochs_done, separable, stalled, pass_limit, cancelled };

constexpr std::string_view describe(Stop stop) {
  switch (stop) {
    case Stop::converged:
      return "the objective is within the tolerance of its optimum";
    case Stop::epochs_done:
      return "all epochs are done, without reaching the optimum; use more, or the exact solver";
    case Stop::separable:
      return "the classes are separable, so without a penalty there is no optimum; set l2 above 0";
    case Stop::stalled:
      return "rounding errors stopped the progress short of the tolerance; loosen it, or raise l2";
    case Stop::pass_limit:
      return "the pass limit came before the optimum; raise max_passes or l2";
    case Stop::cancelled:
      break;
  }
  return "the progress callback stopped the fit";
}

struct Report {
  /// True only if the solver has checked that it is at the optimum.
  bool converged = false;
  /// Weighted log-loss plus penalties, summed over an ensemble's members.
  double objective = 0;
  Stop stop = Stop::converged;
  /// How often the data was read.
  Index passes = 0;
  /// The objective after each step or epoch. Its last entry is `objective`.
  std::vector<double> history{};
};

/// What the progress callback sees after each step or epoch.
struct Progress {
  Index step = 0;
  Index passes = 0;
  double objective = 0;
  /// Which of an ensemble's separate fits this is about, and how many there are.
  Index member = 0;
  Index members = 1;
};

/// Returns false to stop the fit. An ensemble may call it from any of its threads, but never from two at once.
using ProgressCallback = std::function<bool(const Progress&)>;

namespace detail {

/// Keeps the report of one fit while a solver runs.
class Monitor {
 public:
  explicit Monitor(ProgressCallback callback = {}) : callback_(std::move(callback)) {}

  void count_pass() { ++report_.passes; }
  Index passes() const { return report_.passes; }

  /// Notes the objective after a step, and tells whether the caller wants the fit to go on.
  [[nodiscard]] bool record(double objective) {
    report_.history.push_back(objective);
    return announce(objective);
  }

  /// The same for a step whose objective is only estimated, which the history leaves out.
  [[nodiscard]] bool announce(double estimate) {
    ++steps_;
    return !callback_ || callback_({steps_, report_.passes, estimate});
  }

  /// `objective` is that of the parameters that the solver leaves.
  Report finish(Stop stop, double objective) {
    if (report_.history.empty() || report_.history.back() != objective) report_.history.push_back(objective);
    report_.converged = stop == Stop::converged;
    report_.objective = objective;
    report_.stop = stop;
    return std::move(report_);
  }

 private:
  ProgressCallback callback_;
  Report report_;
  Index steps_ = 0;
};

}  // namespace detail
}  // namespace hyperplane

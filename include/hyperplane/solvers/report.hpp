// What a fit tells its caller, while it runs and when it ends.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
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
      return "the steps gain no more, but the optimum is not proved; raise l2, or loosen the tolerance";
    case Stop::pass_limit:
      return "the pass limit came before the optimum; raise max_passes or l2";
    case Stop::cancelled:
      break;
  }
  return "the progress callback stopped the fit";
}

struct Report {
  /// True only if the solver has shown that the objective is within the tolerance of its optimum.
  bool converged = false;
  /// Weighted loss plus penalties, summed over an ensemble's members.
  double objective = 0;
  Stop stop = Stop::converged;
  /// How often the data was read.
  Index passes = 0;
  /// The objective after each step or epoch. Its last entry is `objective`.
  std::vector<double> history{};
  /// A proven upper bound on the objective's relative excess over the optimum. Empty where there is no proof.
  std::optional<double> gap{};
  /// The methods that ran, in order, by their names in the manual.
  std::vector<std::string> methods{};
  /// What the caller should know of the model, such as a label that no row has.
  std::vector<std::string> notes{};
};

/// What the progress callback sees after each step or epoch, and now and then during a long one.
struct Progress {
  Index step = 0;
  Index passes = 0;
  double objective = 0;
  /// Which of an ensemble's separate fits this is about, or the first of those that run as one, and how many there
  /// are.
  Index member = 0;
  Index members = 1;
};

/// Returns false to stop the fit. An ensemble may call it from any of its threads, but never from two at once.
using ProgressCallback = std::function<bool(const Progress&)>;

}  // namespace hyperplane

// Splits a classifier into the problems that solvers minimise, and gathers their hyperplanes and reports.
#pragma once

#include <algorithm>
#include <cmath>
#include <mutex>
#include <vector>

#include <hyperplane/classifiers/detail/labelling.hpp>
#include <hyperplane/classifiers/detail/members.hpp>
#include <hyperplane/classifiers/options.hpp>
#include <hyperplane/core/random.hpp>
#include <hyperplane/solvers/detail/solve.hpp>

namespace hyperplane::detail {

/// Hyperplanes in `double`, as they are while a fit runs.
struct Planes {
  Matrix<double> weights;
  Eigen::VectorXd intercepts;
};

inline Planes starting_planes(Rule rule, const Options& options, const std::vector<int>& classes, Index features) {
  const Index count = hyperplane_count(rule, std::ssize(classes));
  Planes planes{Matrix<double>::Zero(count, features), Eigen::VectorXd::Zero(count)};
  const auto take = [&](const auto* model) {
    if (!model) return;
    const int* labels = model->classes().data();
    if (model->rule() != rule || model->features() != features ||
        !std::equal(classes.begin(), classes.end(), labels, labels + model->classes().size())) {
      fail("start: the model must have this trainer's rule, the ", classes.size(), " classes of y and the ", features,
           " features of x");
    }
    copy(strided(model->weights()), strided(planes.weights));
    copy(strided(model->intercepts()), strided(planes.intercepts));
  };
  take(std::get_if<Model<double>>(&options.start));
  take(std::get_if<Model<float>>(&options.start));
  if (const auto* start = std::get_if<RandomStart>(&options.start)) {
    Random random(start->seed);
    std::generate_n(planes.weights.data(), planes.weights.size(), [&] { return random.uniform(); });
    std::generate_n(planes.intercepts.data(), count, [&] { return random.uniform(); });
  }
  if (!options.intercept) planes.intercepts.setZero();
  return planes;
}

/// Adds up an ensemble's reports. A member that has ended keeps its last objective in the history.
inline Report add_up(const std::vector<Report>& reports, double share_of_rows) {
  Report total;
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
    total.gap = excess / (total.objective - excess);
  }
  total.passes = static_cast<Index>(std::ceil(to_double(total.passes) * share_of_rows));
  return total;
}

constexpr Index most_classes = 32'768;

inline Labelling checked_labelling(const Options& options, const Design& design, std::span<const int> y,
                                   RowWeights row_weights, const Processes& processes = {}) {
  check(options);
  check_labels(design.rows(), y, row_weights);
  if (design.cols() == 0) fail("x has no columns; a model needs at least one feature");
  return label_rows(y, row_weights, options.class_weights, processes);
}

/// One fit of a classifier, or a series of them between which the options' penalties change.
class Training {
 public:
  Training(Rule rule, const Options& options, const Design& design, Labelling labelling, const Processes& processes)
      : rule_(rule),
        options_(options),
        classes_(labelling.classes),
        whole_(whole_problem(rule, options, design, labelling, processes)) {
    check_class_count(rule, std::ssize(classes_));
    if (std::ssize(classes_) > most_classes) {
      fail("y has ", classes_.size(), " different labels, but a fit takes at most ", most_classes,
           "; check that it holds classes, not amounts or row numbers");
    }
    planes_ = starting_planes(rule, options, classes_, design.cols());
    if (rule == Rule::one_vs_rest) whole_.design = whole_.design.cached(cache_);
  }

  Report run() {
    if (rule_ == Rule::logistic || rule_ == Rule::softmax) return fit_planes(whole_, 0, options_.progress);
    const Index classes = std::ssize(classes_);
    return add_up(fit_members(Members(rule_, classes, whole_)), rule_ == Rule::one_vs_one ? 2 / to_double(classes) : 1);
  }

  /// Only the exact solver ends at the same model from any start, so the others remember nothing.
  void begin_series(bool rough) {
    if (rule_ != Rule::one_vs_rest) whole_.design = whole_.design.cached(cache_);
    if (!std::holds_alternative<Exact>(options_.solver)) return;
    memories_.resize(to_size(planes_.weights.rows() / whole_.planes));
    for (FitMemory& memory : memories_) memory.rough = rough;
  }

  /// `varied` is the value of the penalty that has changed.
  Report run_next(double varied) {
    varied_ = varied;
    whole_.penalty = penalty_of(options_, whole_.cols());
    if (memories_.empty()) {
      planes_ = starting_planes(rule_, options_, classes_, whole_.cols());
    } else if (memories_.front().has_start()) {
      planes_.intercepts.resize(hyperplane_count(rule_, std::ssize(classes_)));
      planes_.weights.resize(planes_.intercepts.size(), whole_.cols());
    }
    return run();
  }

  template <Real Scalar>
  Model<Scalar> take_model() {
    const Labels classes = Labels::Map(classes_.data(), std::ssize(classes_));
    if constexpr (std::is_same_v<Scalar, double>) {
      return {rule_, std::move(planes_.weights), std::move(planes_.intercepts), classes};
    } else {
      return {rule_, planes_.weights.cast<Scalar>(), planes_.intercepts.cast<Scalar>(), classes};
    }
  }

 private:
  /// Threads take whole members if there are enough to go round, and else share each member's passes.
  std::vector<Report> fit_members(const Members& members) {
    const Index count = members.count();
    const double work = to_double(count * whole_.rows()) * whole_.row_cost();
    const bool side_by_side =
        count >= thread_count(options_.threads) && part_count(4 * work) > 1 && !whole_.distributed();
    std::vector<Report> reports(to_size(count));
    std::mutex callback_mutex;
    bool wanted = true;
    parallel_for(count, side_by_side ? options_.threads : 1, [&](Index plane) {
      const auto report_progress = [&](Progress progress) {
        const std::scoped_lock lock(callback_mutex);
        progress.member = plane;
        progress.members = count;
        // One that throws is not called again either.
        return wanted = std::exchange(wanted, false) && options_.progress(progress);
      };
      Problem problem = members[plane];
      if (side_by_side) problem.threads = 1;
      reports[to_size(plane)] = fit_planes(problem, plane, options_.progress ? report_progress : ProgressCallback());
    });
    return reports;
  }

  Report fit_planes(Problem& problem, Index first, ProgressCallback progress) {
    FitMemory* memory = problem.memory = memories_.empty() ? nullptr : &memories_[to_size(first)];
    Parameters parameters = memory && memory->has_start()
                                ? memory->start(varied_, problem.penalty.smooth() ? 0 : problem.weight_count())
                                : read_planes(problem, planes_.weights, planes_.intercepts, first);
    Monitor monitor(std::move(progress));
    Report report =
        std::visit([&](const auto& solver) { return solve(solver, problem, parameters, monitor); }, options_.solver);
    write_planes(problem, parameters, planes_.weights, planes_.intercepts, first);
    if (memory) memory->note(varied_, std::move(parameters));
    return report;
  }

  Rule rule_;
  const Options& options_;
  std::vector<int> classes_;
  Problem whole_;
  Planes planes_;
  TileBuffer cache_;
  std::vector<FitMemory> memories_;  // of each member, in a series
  double varied_ = 0;
};

}  // namespace hyperplane::detail

// Splits a classifier into the problems that solvers minimise, and gathers their hyperplanes and reports.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include <hyperplane/classifiers/detail/ensemble.hpp>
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

constexpr Index most_classes = 32'768;

inline void check_fit(const Options& options, const Design& design) {
  check(options);
  if (design.cols() == 0) fail("x has no columns; a model needs at least one feature");
}

inline Labelling checked_labelling(const Options& options, const Design& design, std::span<const int> y,
                                   RowWeights row_weights, const Processes& processes = {}) {
  check_labels(design.rows(), y, row_weights);
  check_fit(options, design);
  return label_rows(y, row_weights, options.class_weights, processes);
}

/// One fit of a classifier, or a series of them between which the options' penalties change.
class Training {
 public:
  Training(Rule rule, const Options& options, const Design& design, Labelling labelling, const Processes& processes)
      : rule_(rule_in_force(rule, options, std::ssize(labelling.classes))),
        options_(options),
        classes_(labelling.classes),
        whole_(whole_problem(rule_, options, design, labelling, processes)) {
    check_class_count(rule_, std::ssize(classes_));
    if (rule_ == Rule::multi_label && labelling.rows_of_label.empty()) {
      fail("a multi-label fit takes a matrix of 0 and 1 with a column for each label; use MultiLabel");
    }
    if (std::ssize(classes_) > most_classes) {
      fail("y has ", classes_.size(), " different labels, but a fit takes at most ", most_classes,
           "; check that it holds classes, not amounts or row numbers");
    }
    planes_ = starting_planes(rule_, options, classes_, design.cols());
    members_.emplace(rule_, std::ssize(classes_), whole_, std::move(labelling.rows_of_label));
    if (members_->share_rows()) whole_.design = whole_.design.cached(cache_);
  }
  Training(const Training&) = delete;

  Report run() {
    if (rule_ == Rule::logistic || rule_ == Rule::softmax) return fit_planes(whole_, 0, options_.progress);
    std::vector<Index> open;
    std::vector<std::string> notes;
    for (Index member = 0; member < members_->count(); ++member) {
      if (rule_ != Rule::multi_label || !settle_constant_label(member, notes)) open.push_back(member);
    }
    const auto fit = [&](Problem& problem, Ensemble::Bundle bundle, ProgressCallback progress) {
      return problem.bundled ? fit_bundle(problem, bundle, std::move(progress))
                             : fit_planes(problem, bundle[0], std::move(progress));
    };
    Report report = Ensemble(*members_, whole_, options_, fit).run(std::move(open));
    if (rule_ == Rule::one_vs_one) report.passes = ceil_div(2 * report.passes, std::ssize(classes_));
    report.notes = std::move(notes);
    return report;
  }

  /// Only the exact solver ends at the same model from any start, so the others remember nothing.
  void begin_series(bool rough) {
    if (!members_->share_rows()) whole_.design = whole_.design.cached(cache_);
    if (!std::holds_alternative<Exact>(options_.solver)) return;
    memories_.resize(to_size(planes_.weights.rows() / whole_.planes));
    bundle_memories_.resize(memories_.size());
    for (std::size_t i = 0; i < memories_.size(); ++i) memories_[i].rough = bundle_memories_[i].rough = rough;
  }

  /// `varied` is the value of the penalty that has changed.
  Report run_next(double varied) {
    check(options_);
    varied_ = varied;
    whole_.penalty = penalty_of(options_, whole_.cols());
    planes_ = starting_planes(rule_, options_, classes_, whole_.cols());
    return run();
  }

  template <Real Scalar>
  Model<Scalar> take_model() {
    const Labels classes = Labels::Map(classes_.data(), std::ssize(classes_));
    if constexpr (std::is_same_v<Scalar, double>) {
      return {rule_, std::move(planes_.weights), std::move(planes_.intercepts), classes, 0.5, whole_.family};
    } else {
      return {rule_, planes_.weights.cast<Scalar>(), planes_.intercepts.cast<Scalar>(), classes, 0.5, whole_.family};
    }
  }

 private:
  /// A label that no row or every row has would drive its intercept to infinity. It gets the log-odds of its count
  /// with half a row added to each side, or the margin of 1, and stays out of the objective.
  bool settle_constant_label(Index label, std::vector<std::string>& notes) {
    const Index count = members_->positive_rows(label);
    if (count > 0 && count < whole_.rows()) return false;
    notes.push_back(
        concat(count == 0 ? "no" : "every", " row has label ", label, ", so there is nothing to learn of it"));
    if (!whole_.intercept) return false;
    const double odds = 1 + 2 * whole_.class_weights().sum();
    std::fill_n(&planes_.weights(label, 0), whole_.cols(), 0.0);
    whole_.penalty.confine(strided(planes_.weights).middle_rows(label, 1));
    planes_.intercepts[label] = (count == 0 ? -1 : 1) * (whole_.family == Loss::log ? std::log(odds) : 1);
    return true;
  }

  /// Dual ascent takes no start but its own state, which a series keeps unless it would grow with rows times labels.
  Report fit_bundle(Problem& problem, Ensemble::Bundle bundle, ProgressCallback progress) {
    if (!memories_.empty() && rule_ != Rule::multi_label) problem.memory = &bundle_memories_[to_size(bundle[0])];
    Parameters parameters = Parameters::Zero(problem.size());
    Monitor monitor(std::move(progress));
    Report report = solve(std::get<Exact>(options_.solver), problem, parameters, monitor);
    for (Index k = 0; k < problem.planes; ++k) {
      copy(problem.weights(parameters).middle_rows(k, 1).read_only(),
           strided(planes_.weights).middle_rows(bundle[to_size(k)], 1));
      planes_.intercepts[bundle[to_size(k)]] = problem.intercepts(parameters)[k];
    }
    return report;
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
  std::optional<Members> members_;
  Planes planes_;
  TileBuffer cache_;
  std::vector<FitMemory> memories_;         // of each member, in a series
  std::vector<FitMemory> bundle_memories_;  // of the bundle that it leads
  double varied_ = 0;
};

}  // namespace hyperplane::detail

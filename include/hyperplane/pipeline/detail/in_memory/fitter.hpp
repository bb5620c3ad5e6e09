// One of `train`'s fits, from encoded rows to a pipeline, and what the last fit takes over from the one before it.
#pragma once

#include <optional>
#include <utility>

#include <hyperplane/pipeline/detail/curve_options.hpp>
#include <hyperplane/pipeline/detail/in_memory/decisions.hpp>
#include <hyperplane/pipeline/detail/in_memory/label_set_choices.hpp>
#include <hyperplane/pipeline/detail/in_memory/refit_start.hpp>
#include <hyperplane/pipeline/detail/in_memory/standard_errors.hpp>
#include <hyperplane/pipeline/detail/penalty_choice.hpp>

namespace hyperplane::detail {

/// The penalty, the calibration and the threshold are chosen within the rows of the first fit, and then kept. So after
/// a plain split, the final model has those that were scored.
class Fitter {
 public:
  Fitter(const TrainingFile& file, const TrainingOptions& options, TrainingRecord& record)
      : file_(file), options_(options), record_(record) {}

  /// The `final` fit is the one to all rows.
  Pipeline fit(const Design& x, const FitRows& rows, bool final) {
    if (penalty_to_choose(options_) != AutoPenalty::none && !penalty_) {
      TrainingOptions bounded = options_;
      bounded.fit = with_trends(options_.fit, rows.coding);
      penalty_ = choose_penalty_on(x, rows.y, rows.weights, rows.groups, bounded, record_);
    }
    if (final && rows.coding) record_.typical_row = column_means(x, rows.weights, options_.fit.threads);
    const AnyTrainer trainer(record_.rule(), with_trends(fit_options(), rows.coding));
    std::optional<IdentifiableFeatures> kept;
    if (const Index classes = std::ssize(file_.class_names);
        may_leave_out_features(trainer.options, x.cols(), classes)) {
      kept.emplace(IdentifiableFeatures::Rows{x, LabelsView(rows.y), rows.weights, classes}, indicators_of(rows.coding),
                   feature_names_of(file_, rows.coding), trainer.options.intercept, trainer.options.threads);
      if (final) append(record_.scores.remarks.notes, kept->notes());
    }
    const Design& fitted_x = kept ? kept->design() : x;
    StandardErrors errors;
    Fit<double> result = final ? refit(trainer, fitted_x, rows, kept, errors) : fit_rows(trainer, fitted_x, rows);
    report_ = result.report;
    if (report_.stop != Stop::cancelled) decide(trainer, result.model, fitted_x, rows);
    if (kept) result.model = kept->widened(result.model);
    if (!final && report_.converged) start_ = refit_start(result.model, rows.coding, file_.coding);
    result.model = decided(std::move(result.model), decisions_);
    return record_.pipeline(result, rows.coding, std::move(errors), final);
  }

  /// The same for rows that have these label sets.
  Pipeline fit(const Design& x, const FitRows& rows, const LabelSets& sets, bool final) {
    if (penalty_to_choose(options_) != AutoPenalty::none && !penalty_) {
      const LabelSets few = labels_that_choose_the_penalty(sets);
      penalty_ = choose_penalty_on(x, rows.y, rows.weights, rows.groups, options_, record_, &few);
    }
    if (options_.threshold_for && !decisions_.threshold) {
      decisions_.threshold = threshold_for_labels(fit_options(), x, sets, rows.weights,
                                                  folds_to_decide_by(rows, file_, options_), *options_.threshold_for);
      warn_of_weak(decisions_, record_);
    }
    Fit<double> result = fit_label_sets(fit_options(), x, sets, rows.weights);
    report_ = result.report;
    result.model = decided(std::move(result.model), decisions_);
    return record_.pipeline(result, rows.coding, "there are no standard errors, because each label is a fit of its own",
                            final);
  }

  /// For a next fit whose held-out rows this one has seen.
  void forget_choices() {
    penalty_.reset();
    decisions_ = {};
  }

  TrainedPipeline finish(Pipeline pipeline, bool held_out) {
    TrainedPipeline trained = record_.finish(std::move(pipeline), std::move(report_), fit_options(), held_out);
    trained.penalty_choice = penalty_;
    trained.threshold_choice = decisions_.threshold;
    trained.calibrated = decisions_.calibration.has_value();
    return trained;
  }

 private:
  const Options& fit_options() const { return penalty_ ? penalty_->options : options_.fit; }

  static Fit<double> fit_rows(const AnyTrainer& trainer, const Design& x, const FitRows& rows) {
    return fit_design<double>(trainer.rule, trainer.options, x, LabelsView(rows.y), rows.weights);
  }

  /// The fit to all rows, with standard errors where they are valid.
  Fit<double> refit(AnyTrainer trainer, const Design& x, const FitRows& rows,
                    const std::optional<IdentifiableFeatures>& kept, StandardErrors& errors) {
    if (takes_any_start(trainer.options)) trainer.options.start = std::move(start_);
    const bool wanted = is_unpenalized(trainer.options);
    try {
      if (options_.calibrate) {
        throw NoInference("there are no standard errors, because calibration rescales the weights");
      }
      InferenceOptions settings = wanted ? inference_options(file_, rows) : InferenceOptions();
      if (kept) settings = kept->narrowed(std::move(settings));
      auto [model, report, inference] =
          infer_design(trainer.rule, trainer.options, x, LabelsView(rows.y), rows.weights, settings);
      inference.notes = inference_notes(file_, rows);
      append(record_.scores.remarks.notes, inference.notes);
      errors = kept ? kept->widened(std::move(inference)) : std::move(inference);
      return {std::move(model), std::move(report)};
    } catch (const NoInference& reason) {
      errors = reason.what();
      if (wanted) record_.scores.remarks.notes.emplace_back(reason.what());
    }
    return fit_rows(trainer, x, rows);
  }

  void decide(const AnyTrainer& trainer, const Model<double>& fitted, const Design& x, const FitRows& rows) {
    if (!decides_out_of_fold(options_) || decisions_.calibration || decisions_.threshold) return;
    decisions_ = decide_out_of_fold(trainer, fitted, x, rows.y, rows.weights, folds_to_decide_by(rows, file_, options_),
                                    options_.calibrate, options_.threshold_for);
    warn_of_weak(decisions_, record_);
  }

  const TrainingFile& file_;
  const TrainingOptions& options_;
  TrainingRecord& record_;
  Start start_;    // of the fit to all rows
  Report report_;  // of the latest fit
  std::optional<PenaltyChoice> penalty_;
  Decisions decisions_;
};

}  // namespace hyperplane::detail

// The search for the penalty with the least held-out loss.
#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <vector>

#include <hyperplane/evaluation/detail/tuning/fit_series.hpp>
#include <hyperplane/evaluation/detail/tuning/folds.hpp>
#include <hyperplane/evaluation/detail/tuning/held_out_loss.hpp>
#include <hyperplane/evaluation/tuning.hpp>

namespace hyperplane::detail {

/// The first fold descends the grid until its loss has turned. The others fit only a window around its best penalty,
/// which widens until their mean loss has turned on both sides.
class PenaltySearch {
 public:
  PenaltySearch(const AnyTrainer& trainer, const LabelsView& y, const TuningOptions& options,
                const NumbersView& weights, const LabelSets* sets)
      : trainer_(trainer),
        y_(y),
        sets_(sets),
        loss_(options.criterion, trainer.options, y, sets),
        penalty_(options.penalty),
        least_penalty_(options.least_penalty),
        grid_(descending(options.penalties)),
        window_{0, std::ssize(grid_)},
        folds_(y, weights, options.folds),
        descents_(to_size(folds_.count())),
        score_weights_(to_size(y.size())) {
    const Labelling labelling = label_rows(y, weights, trainer.options.class_weights);
    for (std::size_t i = 0; i < labelling.targets.size(); ++i) {
      score_weights_[labelling.kept ? to_size((*labelling.kept)[i]) : i] =
          labelling.weights.empty() ? 1 : labelling.weights[i];
    }
  }

  PenaltyChoice run(const FoldSource& x) {
    if (grid_.empty()) {
      folds_.for_each(
          trainer_, x, [](int fold) { return fold == 0; }, [&](Fold& fold) { scout(fold); });
    }
    std::vector<double> losses;
    do {
      folds_.for_each(
          trainer_, x, [&](int fold) { return !missing(descents_[to_size(fold)]).empty(); },
          [&](Fold& fold) { fill_window(fold); });
      losses = mean_losses();
    } while (widen(losses));
    const std::vector<double> tried(grid_.begin() + window_.begin, grid_.begin() + window_.end);
    PenaltyChoice choice{penalty_, tried[least(losses)], tried, losses, trainer_.options};
    set_penalty(choice.options, penalty_, choice.chosen);
    return choice;
  }

 private:
  struct Descent {
    /// By their places in the grid, which follow each other.
    std::map<Index, double> losses;
    double weight = 0;
    /// Of the first and the last of these.
    Start highest;
    Start lowest;
  };

  static std::size_t least(const std::vector<double>& losses) {
    return to_size(std::min_element(losses.begin(), losses.end()) - losses.begin());
  }

  int steps_per_decade() const { return penalty_ == Penalty::l2 ? 2 : 4; }

  /// Powers of ten and their roots, down to where no column feels the penalty.
  void lay_grid(const Fold& fold) {
    range_ = penalty_range(fold.trainer, penalty_, fold.design, y_, fold.training_weights, sets_);
    const double steps = steps_per_decade();
    const auto top = static_cast<int>(std::ceil(steps * std::log10(range_.highest)));
    const int bottom = static_cast<int>(steps * std::log10(std::min(range_.lenient, range_.highest))) - 8;
    for (int step = top; step >= bottom; --step) {
      const double penalty = std::pow(10, step / steps);
      if (step == top || penalty >= least_penalty_ * (1 - 1e-9)) grid_.push_back(penalty);
    }
  }

  /// Whether the loss has clearly risen, or the last two steps gained nothing. A level loss may still fall where a
  /// column of small numbers comes in.
  bool is_deep_enough(const std::vector<double>& losses) const {
    if (losses.size() == grid_.size()) return true;
    if (losses.size() < 3) return false;
    if (losses.back() > 1.04 * losses[least(losses)] && losses[least(losses)] < 0.5 * losses.front()) return true;
    const double before = *std::min_element(losses.begin(), losses.end() - 2);
    if (std::min(losses.back(), losses.end()[-2]) < before * (1 - 1e-4) - 1e-5) return false;
    return losses.back() > 1.02 * before || grid_[losses.size() - 1] < range_.lenient;
  }

  FitSeries series(const Fold& fold, const Start* start) const {
    AnyTrainer trainer = fold.trainer;
    auto* exact = std::get_if<Exact>(&trainer.options.solver);
    // Held-out losses are far noisier than a fit that is this close, so only a caller who asks gets more digits.
    const bool rough = exact && exact->tolerance >= Exact{}.tolerance;
    if (rough) exact->tolerance = std::max(exact->tolerance, 1e-4);
    if (exact && start) trainer.options.start = *start;
    return {std::move(trainer), penalty_, fold.design, y_, fold.training_weights, rough, sets_};
  }

  double fit(const Fold& fold, FitSeries& fits, Index place) {
    Descent& descent = descents_[to_size(fold.number)];
    Model<double> model = uncancelled(fits.fit(grid_[to_size(place)])).model;
    const double loss = descent.losses[place] = score(fold, model, descent);
    if (sets_) return loss;  // ten models of many labels would not fit in memory
    if (descent.losses.size() == 1) descent.lowest = model;
    (descent.losses.begin()->first == place ? descent.highest : descent.lowest) = std::move(model);
    return loss;
  }

  void scout(const Fold& fold) {
    lay_grid(fold);
    FitSeries fits = series(fold, nullptr);
    std::vector<double> losses;
    while (!is_deep_enough(losses)) losses.push_back(fit(fold, fits, std::ssize(losses)));
    // Of a level stretch, the start.
    const double bearable = 1.002 * losses[least(losses)];
    const Index best =
        std::find_if(losses.begin(), losses.end(), [&](double loss) { return loss <= bearable; }) - losses.begin();
    window_ = {std::max<Index>(0, best - 1), std::min(best + 2, std::ssize(grid_))};
  }

  /// The places in the window that a fold lacks.
  std::vector<Index> missing(const Descent& descent) const {
    std::vector<Index> places;
    for (Index place = window_.begin; place < window_.end; ++place) {
      if (!descent.losses.contains(place)) places.push_back(place);
    }
    return places;
  }

  void fill_window(const Fold& fold) {
    const Descent& descent = descents_[to_size(fold.number)];
    const std::vector<Index> places = missing(descent);
    const bool upward = !descent.losses.empty() && places.front() < descent.losses.begin()->first;
    FitSeries fits = series(fold, descent.losses.empty() || sets_ ? nullptr
                                  : upward                        ? &descent.highest
                                                                  : &descent.lowest);
    for (const Index place : places) fit(fold, fits, place);
  }

  /// Moves one end of the window, and returns false if neither needs to.
  bool widen(const std::vector<double>& losses) {
    const double best = losses[least(losses)];
    if (window_.begin > 0 && losses.front() < 1.001 * best) {
      --window_.begin;
      return true;
    }
    const bool falls =
        losses.size() < 2 || losses.back() < *std::min_element(losses.begin(), losses.end() - 1) * (1 - 1e-4) - 1e-5;
    if (!falls || window_.end == std::ssize(grid_)) return false;
    ++window_.end;
    return true;
  }

  double score(const Fold& fold, const Model<double>& model, Descent& descent) const {
    double loss = 0;
    descent.weight = 0;
    for_each_held_out_block(fold, [&](Index first, const auto& block) {
      const auto rows = std::span(fold.held_out).subspan(to_size(first), to_size(block.rows()));
      std::vector<double> weights;
      for (const Index row : rows) weights.push_back(score_weights_[to_size(row)]);
      const double weight = std::accumulate(weights.begin(), weights.end(), 0.0);
      if (weight == 0) return;
      loss += loss_.sum(model, block, rows, weights);
      descent.weight += weight;
    });
    return descent.weight > 0 ? loss / descent.weight : 0;
  }

  std::vector<double> mean_losses() const {
    const double total = std::accumulate(score_weights_.begin(), score_weights_.end(), 0.0);
    std::vector<double> means(to_size(window_.size()));
    for (const Descent& descent : descents_) {
      for (Index i = 0; i < window_.size(); ++i) {
        means[to_size(i)] += descent.losses.at(window_.begin + i) * descent.weight / total;
      }
    }
    return means;
  }

  const AnyTrainer& trainer_;
  const LabelsView& y_;
  const LabelSets* sets_;
  HeldOutLoss loss_;
  Penalty penalty_;
  double least_penalty_;
  std::vector<double> grid_;
  Range window_;  // of the grid, which every fold fits
  PenaltyRange range_;
  Folds folds_;
  std::vector<Descent> descents_;
  std::vector<double> score_weights_;
};

HYPERPLANE_COMPILED PenaltyChoice search_penalty(const AnyTrainer& trainer, const FoldSource& x, const LabelsView& y,
                                                 const TuningOptions& options, const NumbersView& row_weights,
                                                 const LabelSets* sets) {
  return PenaltySearch(trainer, y, options, row_weights, sets).run(x);
}

}  // namespace hyperplane::detail

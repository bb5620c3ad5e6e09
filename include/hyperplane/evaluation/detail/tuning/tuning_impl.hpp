// The search for the penalty with the least held-out log-loss.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <hyperplane/evaluation/detail/tuning/folds.hpp>
#include <hyperplane/evaluation/detail/tuning/warm_start.hpp>
#include <hyperplane/evaluation/tuning.hpp>

namespace hyperplane::detail {

/// The first fold descends the grid until its loss has turned, and the others follow as far. All go on while their mean
/// loss has not turned.
class PenaltySearch {
 public:
  PenaltySearch(const AnyTrainer& trainer, const LabelsView& y, const TuningOptions& options,
                const NumbersView& weights)
      : trainer_(trainer),
        y_(y),
        penalty_(options.penalty),
        grid_(descending(options.penalties)),
        needed_(grid_.size()),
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
          trainer_, x, [](int fold) { return fold == 0; },
          [&](Fold& fold) {
            lay_grid(fold);
            descend(fold);
          });
    }
    std::vector<double> losses;
    do {
      for (const Descent& descent : descents_) needed_ = std::max({needed_, descent.losses.size(), losses.size() + 1});
      folds_.for_each(
          trainer_, x, [&](int fold) { return descents_[to_size(fold)].losses.size() < needed_; },
          [&](Fold& fold) { descend(fold); });
      losses = mean_losses();
    } while (!is_deep_enough(losses));
    grid_.resize(losses.size());
    PenaltyChoice choice{penalty_, grid_[least(losses)], grid_, losses, trainer_.options};
    set_penalty(choice.options, penalty_, choice.chosen);
    return choice;
  }

 private:
  struct Descent {
    std::vector<double> losses;
    double weight = 0;
    WarmStart start;
  };

  static std::size_t least(const std::vector<double>& losses) {
    return to_size(std::min_element(losses.begin(), losses.end()) - losses.begin());
  }

  int steps_per_decade() const { return penalty_ == Penalty::l2 ? 2 : 4; }

  /// Powers of ten and their roots, down to where no column feels the penalty.
  void lay_grid(const Fold& fold) {
    range_ = penalty_range(fold.trainer, penalty_, fold.design, y_, fold.training_weights);
    const double steps = steps_per_decade();
    const auto top = static_cast<int>(std::ceil(steps * std::log10(range_.highest)));
    const int bottom = static_cast<int>(steps * std::log10(std::min(range_.lenient, range_.highest))) - 8;
    for (int step = top; step >= bottom; --step) grid_.push_back(std::pow(10, step / steps));
  }

  /// Whether the last two steps gained nothing. A level loss may still fall where a column of small numbers comes in.
  bool is_deep_enough(const std::vector<double>& losses) const {
    if (losses.size() == grid_.size()) return true;
    if (losses.size() < 3) return false;
    const double before = *std::min_element(losses.begin(), losses.end() - 2);
    if (std::min(losses.back(), losses.end()[-2]) < before * (1 - 1e-4) - 1e-5) return false;
    return losses.back() > 1.02 * before || grid_[losses.size() - 1] < range_.lenient;
  }

  void descend(Fold& fold) {
    Descent& descent = descents_[to_size(fold.number)];
    const bool scouts = needed_ == 0;
    // Held-out losses are far noisier than a fit that is this close, so only a caller who asks gets more digits.
    auto* exact = std::get_if<Exact>(&fold.trainer.options.solver);
    if (exact && exact->tolerance >= Exact{}.tolerance) exact->tolerance = std::max(exact->tolerance, 1e-4);
    while (scouts ? !is_deep_enough(descent.losses) : descent.losses.size() < needed_) {
      const double penalty = grid_[descent.losses.size()];
      set_penalty(fold.trainer.options, penalty_, penalty);
      descent.start.apply(penalty, fold.trainer.options);
      Model<double> model = fit_fold(fold, y_).model;
      score(fold, model, descent);
      descent.start.note(penalty, std::move(model));
    }
  }

  void score(const Fold& fold, const Model<double>& model, Descent& descent) const {
    double loss = 0;
    descent.weight = 0;
    for_each_held_out_block(fold, [&](Index first, const auto& block) {
      std::vector<int> truth;
      std::vector<double> weights;
      for (const Index row : std::span(fold.held_out).subspan(to_size(first), to_size(block.rows()))) {
        truth.push_back(y_[row]);
        weights.push_back(score_weights_[to_size(row)]);
      }
      const double weight = std::accumulate(weights.begin(), weights.end(), 0.0);
      if (weight == 0) return;
      loss += weight * log_loss(truth, model.predict_proba(block, 1), model.classes(), weights);
      descent.weight += weight;
    });
    descent.losses.push_back(descent.weight > 0 ? loss / descent.weight : 0);
  }

  std::vector<double> mean_losses() const {
    const double total = std::accumulate(score_weights_.begin(), score_weights_.end(), 0.0);
    std::vector<double> means(needed_);
    for (const Descent& descent : descents_) {
      for (std::size_t i = 0; i < needed_; ++i) means[i] += descent.losses[i] * descent.weight / total;
    }
    return means;
  }

  const AnyTrainer& trainer_;
  const LabelsView& y_;
  Penalty penalty_;
  std::vector<double> grid_;
  std::size_t needed_;  // how far down the grid every fold must go
  PenaltyRange range_;
  Folds folds_;
  std::vector<Descent> descents_;
  std::vector<double> score_weights_;
};

HYPERPLANE_COMPILED PenaltyChoice search_penalty(const AnyTrainer& trainer, const FoldSource& x, const LabelsView& y,
                                                 const TuningOptions& options, const NumbersView& row_weights) {
  return PenaltySearch(trainer, y, options, row_weights).run(x);
}

}  // namespace hyperplane::detail

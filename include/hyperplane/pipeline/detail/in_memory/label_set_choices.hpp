// What `train` chooses for a multi-label model within a fit's rows, in memory that does not follow rows times labels.
#pragma once

#include <algorithm>
#include <vector>

#include <hyperplane/evaluation/detail/tuning/folds.hpp>
#include <hyperplane/evaluation/threshold.hpp>

namespace hyperplane::detail {

/// All labels share one penalty, so a few dozen can choose it: from the commonest to the rarest, at even steps.
inline LabelSets labels_that_choose_the_penalty(const LabelSets& sets) {
  constexpr Index most = 48;
  if (sets.cols() <= most) return sets;
  std::vector<Index> sizes(to_size(sets.cols()));
  for (const int label : std::span(sets.innerIndexPtr(), to_size(sets.nonZeros()))) ++sizes[to_size(label)];
  RowNumbers order = all_rows(sets.cols());
  std::stable_sort(order.begin(), order.end(), [&](Index a, Index b) { return sizes[to_size(a)] > sizes[to_size(b)]; });
  RowNumbers chosen;
  for (Index i = 0; i < most; ++i) chosen.push_back(order[to_size(i * sets.cols() / most)]);
  std::sort(chosen.begin(), chosen.end());
  return label_sets_of(sets.rows(), most, [&, own = std::vector<int>()](Index row) mutable {
    own.clear();
    for (const int label : labels_of_row(sets, row)) {
      const auto place = std::lower_bound(chosen.begin(), chosen.end(), label);
      if (place != chosen.end() && *place == label) own.push_back(static_cast<int>(place - chosen.begin()));
    }
    return std::span(own);
  });
}

/// One threshold for all labels, by their pooled counts out of fold. A label that is not among a row's likeliest few
/// dozen counts as missed by every threshold.
inline ThresholdChoice threshold_for_labels(const Options& options, const Design& x, const LabelSets& sets,
                                            RowWeights weights, const FoldOptions& how, const ThresholdGoal& goal) {
  const Index ranked = std::min<Index>(sets.cols(), std::max<Index>(32, 4 * sets.nonZeros() / sets.rows()));
  TopLabels<double> top{Matrix<int>(x.rows(), ranked), Matrix<double>(x.rows(), ranked)};
  const auto rank = [&](Fold& fold) {
    const Model<double> model =
        uncancelled(fit_label_sets(fold.trainer.options, fold.design, sets, fold.training_weights)).model;
    for_each_held_out_block(fold, [&](Index first, const auto& block) {
      const TopLabels<double> own = model.top_k(block, ranked, 1);
      for (Index i = 0; i < block.rows(); ++i) {
        top.labels.row(fold.held_out[to_size(first + i)]) = own.labels.row(i);
        top.values.row(fold.held_out[to_size(first + i)]) = own.values.row(i);
      }
    });
  };
  Folds(strata_of(sets), weights, how)
      .for_each(
          {Rule::multi_label, options}, {&x}, [](int /*fold*/) { return true; }, rank);
  std::vector<int> truth;
  std::vector<double> probabilities;
  std::vector<double> pair_weights;
  for (Index row = 0; row < x.rows(); ++row) {
    const auto add = [&](bool has_label, double probability, double count) {
      truth.push_back(has_label);
      probabilities.push_back(probability);
      pair_weights.push_back(count * weight_of(weights, row));
    };
    const std::span<const int> labels = labels_of_row(sets, row);
    Index missed = std::ssize(labels);
    for (Index place = 0; place < ranked; ++place) {
      add(std::binary_search(labels.begin(), labels.end(), top.labels(row, place)), top.values(row, place), 1);
      missed -= truth.back();
    }
    if (missed > 0) add(true, 0, to_double(missed));
    if (const Index others = sets.cols() - ranked - missed; others > 0) add(false, 0, to_double(others));
  }
  return choose_threshold(truth, probabilities, goal, 1, pair_weights);
}

}  // namespace hyperplane::detail

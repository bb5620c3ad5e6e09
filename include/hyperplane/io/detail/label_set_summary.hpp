// The scores of a multi-label model, as the terminal, JSON and the report give them.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include <hyperplane/evaluation/detail/text.hpp>
#include <hyperplane/pipeline/evaluation.hpp>
#include <hyperplane/plot/detail/largest.hpp>

namespace hyperplane::detail {

class LabelSetSummary {
 public:
  struct Headline {
    std::string key;
    std::string name;
    Measure value;
    std::optional<double> baseline{};  ///< Of the best answer that is the same for every row.
  };

  explicit LabelSetSummary(const Evaluation& rows)
      : scores_(rows.label_sets->truth, rows.label_sets->predicted, rows.weights) {
    for (Index k = 0; k < scores_.size(); ++k) supports_.push_back(scores_.support(k));
    commonest_ = largest(supports_, scores_.size());
    headlines_ = {{"micro_f1", "micro F1", scores_.f1(Average::micro), best_constant_f1()},
                  {"macro_f1", "macro F1", scores_.f1(Average::macro)},
                  {"micro_precision", "micro precision", scores_.precision(Average::micro)},
                  {"micro_recall", "micro recall", scores_.recall(Average::micro)},
                  {"exact_match", "all labels right", scores_.exact_match()}};
    const LabelSetsView truth = rows.label_sets->truth;
    const Matrix<int>& ranked = rows.label_sets->ranked;
    double hits = 0;
    for (Index k = 1; k <= ranked.cols(); ++k) {
      hits += supports_[to_size(commonest_[to_size(k - 1)])];
      if (k % 2 == 0) continue;
      headlines_.push_back({concat("precision_at_", k), concat("precision at ", k),
                            precision_at_k(truth, ranked, k, rows.weights), hits / scores_.total() / to_double(k)});
    }
  }

  const LabelSetScores& scores() const { return scores_; }
  const std::vector<Headline>& headlines() const { return headlines_; }

  Cells headline_cells() const {
    Cells cells{{"score", "model", "always the commonest labels"}};
    for (const auto& [key, name, value, baseline] : headlines_) {
      cells.push_back({name, value.defined() ? with_decimals(value.value(), 4) : "undefined",
                       baseline ? with_decimals(*baseline, 4) : "-"});
    }
    return cells;
  }

  /// The `most` commonest of the labels that have these names.
  Cells label_cells(const Names& names, std::size_t most) const {
    Cells cells{{names.size() > most ? concat("the ", most, " commonest labels") : "label", "precision", "recall", "F1",
                 "rows"}};
    for (const Index k : commonest_) {
      if (k >= std::ssize(names) || cells.size() > most) continue;
      cells.push_back({names[to_size(k)], measure_text(scores_.precision(k)), measure_text(scores_.recall(k)),
                       measure_text(scores_.f1(k)), count_text(scores_.support(k))});
    }
    return cells;
  }

 private:
  double best_constant_f1() const {
    const double all = std::accumulate(supports_.begin(), supports_.end(), 0.0);
    double best = 0;
    double hits = 0;
    double answered = 0;
    for (const Index k : commonest_) {
      hits += supports_[to_size(k)];
      answered += scores_.total();
      best = std::max(best, 2 * hits / (answered + all));
    }
    return best;
  }

  LabelSetScores scores_;
  std::vector<double> supports_;
  std::vector<Index> commonest_;
  std::vector<Headline> headlines_;
};

}  // namespace hyperplane::detail

// What multi-label models say of some rows, gathered in any order and in memory that follows the answers.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include <hyperplane/evaluation/multi_label.hpp>
#include <hyperplane/model/model.hpp>

namespace hyperplane::detail {

class LabelSetAnswers {
 public:
  LabelSetAnswers(Index rows, Index labels)
      : labels_(labels),
        sets_(to_size(rows)),
        ranked_(Matrix<int>::Zero(rows, std::min(labels, LabelSetPredictions::most_ranked))) {}

  /// Row `i` of `x` is row `place_of(i)` of all. Threads may add different rows at once.
  template <class X, class PlaceOf>
  void add(const Model<double>& model, const X& x, int threads, const PlaceOf& place_of) {
    const LabelSets sets = model.predict_sets(x, threads);
    const Matrix<int> ranked = model.top_k(x, ranked_.cols(), threads).labels;
    for (Index i = 0; i < x.rows(); ++i) {
      const std::span<const int> labels = labels_of_row(sets, i);
      sets_[to_size(place_of(i))].assign(labels.begin(), labels.end());
      std::copy_n(&ranked(i, 0), ranked.cols(), &ranked_(place_of(i), 0));
    }
  }

  LabelSetPredictions beside(const LabelSets& truth) && {
    const auto labels_of = [&](Index row) { return std::span(sets_[to_size(row)]); };
    return {truth, label_sets_of(std::ssize(sets_), labels_, labels_of), std::move(ranked_)};
  }

 private:
  Index labels_;
  std::vector<std::vector<int>> sets_;
  Matrix<int> ranked_;
};

}  // namespace hyperplane::detail

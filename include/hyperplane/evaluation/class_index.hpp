// From labels, which are any integers, to the rows and columns that stand for them.
#pragma once

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include <hyperplane/classifiers/labelling.hpp>
#include <hyperplane/core/view.hpp>

namespace hyperplane::detail {

/// The labels that occur in either vector, ascending.
inline std::vector<int> labels_in(const LabelsView& first, const LabelsView& second) {
  std::vector<int> both = distinct_labels(first);
  for (const int label : distinct_labels(second)) both.push_back(label);
  return distinct_labels(both);
}

class ClassIndex {
 public:
  explicit ClassIndex(const LabelsView& classes) : classes_(classes.begin(), classes.end()) {
    if (std::adjacent_find(classes.begin(), classes.end(), std::greater_equal()) != classes.end()) {
      fail("the classes must be distinct and ascending, as model.classes() gives them");
    }
  }

  const std::vector<int>& classes() const { return classes_; }
  Index size() const { return std::ssize(classes_); }

  /// The place of a label among the classes. The row is for the error.
  Index find(int label, Index row) const {
    if (label >= 0 && label < size() && classes_[to_size(label)] == label) return label;
    const auto place = std::lower_bound(classes_.begin(), classes_.end(), label);
    if (place == classes_.end() || *place != label) {
      fail("row ", row, " has the label ", label, ", which is not among the ", size(),
           " classes; label these rows as the training rows were");
    }
    return place - classes_.begin();
  }

 private:
  std::vector<int> classes_;
};

inline void check_one_for_each_label(const LabelsView& truth, Index count, const char* things) {
  if (truth.size() != count) {
    fail("there are ", truth.size(), " true labels but ", count, " ", things, "; give both for the same rows");
  }
}

}  // namespace hyperplane::detail

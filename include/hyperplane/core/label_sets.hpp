// Rows that have any number of labels.
#pragma once

#include <algorithm>
#include <limits>
#include <span>
#include <vector>

#include <hyperplane/core/detail/matrix_views.hpp>

namespace hyperplane {

/// A row for each sample and a column for each label, with a 1 where the sample has the label.
using LabelSets = SparseMatrix<int>;

namespace detail {

/// `labels_of(row)` gives a row's labels, ascending.
template <class LabelsOf>
LabelSets label_sets_of(Index rows, Index labels, LabelsOf labels_of) {
  Index total = 0;
  for (Index row = 0; row < rows; ++row) total += std::ssize(labels_of(row));
  if (total > std::numeric_limits<int>::max()) {
    fail("these rows have ", total, " labels in all, more than a sparse matrix holds; take fewer rows at a time");
  }
  LabelSets sets(rows, labels);
  sets.resizeNonZeros(total);
  std::fill_n(sets.valuePtr(), total, 1);
  int* const starts = sets.outerIndexPtr();
  for (Index row = 0; row < rows; ++row) {
    const std::span<const int> own = labels_of(row);
    std::copy(own.begin(), own.end(), sets.innerIndexPtr() + starts[row]);
    starts[row + 1] = starts[row] + static_cast<int>(own.size());
  }
  return sets;
}

/// A row's labels, in sets that `label_sets_of` has made.
inline std::span<const int> labels_of_row(const LabelSets& sets, Index row) {
  return {sets.innerIndexPtr() + sets.outerIndexPtr()[row], sets.innerIndexPtr() + sets.outerIndexPtr()[row + 1]};
}

}  // namespace detail

/// A parameter type that takes label sets as any dense or sparse matrix of 0 and 1, and copies the ones.
class LabelSetsView {
 public:
  template <Features Targets>
  LabelSetsView(const Targets& targets) {
    std::vector<int> labels;
    std::vector<std::size_t> starts{0};
    detail::with_view(targets, [&](const auto& view) {
      for (Index row = 0; row < view.rows; ++row) {
        detail::for_each_in_row(view, row, [&](Index label, auto value) {
          const auto number = static_cast<double>(value);
          if (number == 1) {
            labels.push_back(static_cast<int>(label));
          } else if (number != 0) {
            detail::fail("the target in row ", row, ", column ", label, " is ", number, "; it must be 0 or 1");
          }
        });
        starts.push_back(labels.size());
      }
    });
    sets_ = detail::label_sets_of(targets.rows(), targets.cols(), [&](Index row) {
      return std::span(labels.data() + starts[detail::to_size(row)], labels.data() + starts[detail::to_size(row + 1)]);
    });
  }

  Index rows() const { return sets_.rows(); }
  Index labels() const { return sets_.cols(); }
  std::span<const int> operator[](Index row) const { return detail::labels_of_row(sets_, row); }
  const LabelSets& sets() const { return sets_; }

 private:
  LabelSets sets_;
};

}  // namespace hyperplane

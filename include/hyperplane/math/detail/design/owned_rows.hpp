// A restated copy of some data, dense or sparse, that a `Design` can view.
#pragma once

#include <limits>
#include <vector>

#include <hyperplane/math/detail/design/design.hpp>

namespace hyperplane::detail {

class OwnedRows {
 public:
  OwnedRows(Index cols, bool sparse) : cols_(cols), sparse_(sparse) {}

  void start_row() {
    if (sparse_ && values_.size() > to_size(std::numeric_limits<int>::max() - cols_)) {
      fail("x needs a copy, which would have more than the limit of 2147483647 entries; use fewer rows");
    }
    starts_.push_back(sparse_ ? static_cast<int>(values_.size()) : 0);
    if (!sparse_) values_.resize(values_.size() + to_size(cols_));
  }

  /// Gives the latest row a cell that it does not have yet.
  void add(Index col, double value) {
    if (!sparse_) {
      values_[values_.size() - to_size(cols_ - col)] = value;
    } else if (value != 0) {
      columns_.push_back(static_cast<int>(col));
      values_.push_back(value);
    }
  }

  /// Ends the copy.
  Design finish() {
    const Index rows = std::ssize(starts_);
    if (!sparse_) return Design(row_major<const double>(values_.data(), rows, cols_));
    starts_.push_back(static_cast<int>(values_.size()));
    return Design(CompressedRows<double, int>{rows, cols_, starts_.data(), nullptr, columns_.data(), values_.data()});
  }

 private:
  Index cols_;
  bool sparse_;
  std::vector<int> starts_;
  std::vector<int> columns_;
  std::vector<double> values_;
};

}  // namespace hyperplane::detail

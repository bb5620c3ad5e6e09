// Sparse rows as they are gathered, and the matrix that they end in.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include <hyperplane/data/limits.hpp>

namespace hyperplane::detail {

struct SparseRows {
  std::vector<int> ends;
  std::vector<int> columns;
  std::vector<double> values;

  Index rows() const { return std::ssize(ends); }
  Index entries() const { return std::ssize(columns); }

  void add(Index column, double value) {
    columns.push_back(static_cast<int>(column));
    values.push_back(value);
  }

  void end_row() { ends.push_back(static_cast<int>(entries())); }
};

/// Writes rows straight into the storage of the final matrix.
template <Real Scalar>
class SparseBuilder {
 public:
  Index entries() const { return starts_.back(); }
  Index capacity() const { return storage_.allocatedSize(); }
  void reserve(Index room) { storage_.reserve(std::min(room, limits::non_zeros) - entries()); }

  void append(const SparseRows& rows) {
    const Index first = entries();
    if (first + rows.entries() > limits::non_zeros) {
      fail("the data has more than the limit of ", limits::non_zeros,
           " non-zero values; train on it with `train_streaming`");
    }
    storage_.resize(first + rows.entries(), 1);
    std::copy(rows.columns.begin(), rows.columns.end(), storage_.indexPtr() + first);
    std::transform(rows.values.begin(), rows.values.end(), storage_.valuePtr() + first,
                   [](double value) { return static_cast<Scalar>(value); });
    for (const int end : rows.ends) starts_.push_back(static_cast<int>(first + end));
  }

  /// Moves the rows into `x`, whose column 0 is what they call `first_column`.
  void finish(SparseMatrix<Scalar>& x, Index columns, int first_column = 0) {
    if (first_column != 0) {
      std::for_each_n(storage_.indexPtr(), entries(), [&](int& column) { column -= first_column; });
    }
    x.resize(std::ssize(starts_) - 1, columns);
    std::copy(starts_.begin(), starts_.end(), x.outerIndexPtr());
    x.data().swap(storage_);
  }

 private:
  typename SparseMatrix<Scalar>::Storage storage_;
  std::vector<int> starts_{0};
};

/// Stacks the pieces into `x`.
template <Real Scalar>
void assemble(std::span<const SparseRows> pieces, Index columns, int first_column, SparseMatrix<Scalar>& x) {
  Index entries = 0;
  for (const SparseRows& piece : pieces) entries += piece.entries();
  SparseBuilder<Scalar> builder;
  builder.reserve(entries);
  for (const SparseRows& piece : pieces) builder.append(piece);
  builder.finish(x, columns, first_column);
}

}  // namespace hyperplane::detail

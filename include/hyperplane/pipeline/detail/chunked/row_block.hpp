// Encoded rows with their classes and weights, gathered one by one.
#pragma once

#include <variant>
#include <vector>

#include <hyperplane/data/detail/encoding/encoder.hpp>

namespace hyperplane::detail {

struct RowBlock {
  Index cols = 0;
  bool sparse = false;
  std::vector<int> labels{};
  std::vector<int> starts{0};
  std::vector<int> columns{};
  std::vector<double> values{};
  std::vector<double> weights{};  ///< Empty while each row counts once.

  Index rows() const { return std::ssize(labels); }
  std::size_t bytes() const { return 8 * (labels.size() + values.size() + weights.size()) + 4 * columns.size(); }

  void clear() {
    labels.clear();
    starts.resize(1);
    columns.clear();
    values.clear();
    weights.clear();
  }

  void add(const FeatureMatrix& x, Index row, int label, double weight) {
    if (weight != 1 || !weights.empty()) {
      weights.resize(labels.size(), 1);
      weights.push_back(weight);
    }
    labels.push_back(label);
    if (!sparse) {
      const double* first = std::get<Matrix<double>>(x).data() + row * cols;
      values.insert(values.end(), first, first + cols);
      return;
    }
    const auto& matrix = std::get<SparseMatrix<double>>(x);
    const int* bounds = matrix.outerIndexPtr() + row;
    columns.insert(columns.end(), matrix.innerIndexPtr() + bounds[0], matrix.innerIndexPtr() + bounds[1]);
    values.insert(values.end(), matrix.valuePtr() + bounds[0], matrix.valuePtr() + bounds[1]);
    if (std::ssize(columns) > limits::non_zeros) {
      fail("one process cannot hold over ", limits::non_zeros, " non-zero values; start more");
    }
    starts.push_back(static_cast<int>(columns.size()));
  }

  void append(const RowBlock& other) {
    if (!weights.empty() || !other.weights.empty()) {
      weights.resize(labels.size(), 1);
      weights.insert(weights.end(), other.weights.begin(), other.weights.end());
      weights.resize(labels.size() + other.labels.size(), 1);
    }
    labels.insert(labels.end(), other.labels.begin(), other.labels.end());
    std::for_each(other.starts.begin() + 1, other.starts.end(),
                  [&, before = starts.back()](int start) { starts.push_back(before + start); });
    columns.insert(columns.end(), other.columns.begin(), other.columns.end());
    values.insert(values.end(), other.values.begin(), other.values.end());
  }

  /// Returns `use(x)` for a view of the rows.
  template <class Use>
  auto with_matrix(const Use& use) const {
    if (!sparse) return use(Matrix<double>::Map(values.data(), rows(), cols));
    return use(Eigen::Map<const SparseMatrix<double>>(rows(), cols, std::ssize(values), starts.data(), columns.data(),
                                                      values.data()));
  }

  template <class Archive>
  void transfer(Archive& archive) {
    archive(labels, starts, columns, values, weights);
  }
};

}  // namespace hyperplane::detail

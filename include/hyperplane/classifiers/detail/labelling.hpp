// From the caller's labels, row weights and class weights to the class index and the weight of each row.
#pragma once

#include <algorithm>
#include <memory>
#include <numeric>
#include <optional>
#include <span>
#include <vector>

#include <hyperplane/classifiers/options.hpp>
#include <hyperplane/core/detail/class_index.hpp>
#include <hyperplane/solvers/detail/problem.hpp>

namespace hyperplane::detail {

/// Rows of weight 0 are left out, as if they had not been given.
struct Labelling {
  /// Ascending.
  std::vector<int> classes;
  /// The rows that count, if those are not all.
  std::optional<std::vector<Index>> kept;
  /// For each row that counts, as in `Problem`.
  std::vector<float> targets;
  std::vector<double> weights;
  std::shared_ptr<const Matrix<double>> soft;
  /// Of a multi-label fit: for each label, the rows that have it, ascending and numbered among those that count.
  std::vector<std::vector<Index>> rows_of_label;
};

/// The union of each process's distinct labels.
inline std::vector<int> shared_labels(const std::vector<int>& own, const Processes& processes) {
  if (!processes.sum) return own;
  std::vector<double> counts(to_size(processes.count));
  counts[to_size(processes.rank)] = to_double(std::ssize(own));
  processes.sum(counts);
  const auto before = [&](Index rank) {
    return static_cast<Index>(std::accumulate(counts.begin(), counts.begin() + rank, 0.0));
  };
  std::vector<double> all(to_size(before(processes.count)));
  std::copy(own.begin(), own.end(), all.begin() + before(processes.rank));
  processes.sum(all);
  std::vector<int> labels(all.size());
  std::transform(all.begin(), all.end(), labels.begin(), [](double label) { return static_cast<int>(label); });
  return distinct_labels(labels);
}

inline std::vector<float> class_indices(std::span<const int> labels, const ClassIndex& classes) {
  std::vector<float> indices(labels.size());
  for (Index row = 0; row < std::ssize(labels); ++row) {
    indices[to_size(row)] = static_cast<float>(classes.find(labels[to_size(row)], row));
  }
  return indices;
}

/// The products of row weights and given class weights, or none if all are 1.
inline std::vector<double> given_weights(std::span<const int> y, RowWeights row_weights,
                                         const ClassWeights& class_weights, const Processes& processes) {
  std::vector<double> weights(row_weights.begin(), row_weights.end());
  if (const auto* factors = std::get_if<std::map<int, double>>(&class_weights)) {
    const std::vector<int> labels = shared_labels(distinct_labels(y), processes);
    for (const auto& [label, factor] : *factors) {
      if (!std::binary_search(labels.begin(), labels.end(), label)) {
        fail("class_weights names class ", label, ", which is not in y");
      }
    }
    weights.resize(y.size(), 1);
    for (std::size_t row = 0; row < y.size(); ++row) {
      if (const auto found = factors->find(y[row]); found != factors->end()) weights[row] *= found->second;
    }
  }
  return weights;
}

/// The factor for each class that gives all the same total weight, and keeps the total of all.
inline std::vector<double> balancing_factors(std::vector<double> totals) {
  const double share = std::accumulate(totals.begin(), totals.end(), 0.0) / to_double(std::ssize(totals));
  for (double& total : totals) total = share / total;
  return totals;
}

inline void balance(Labelling& labelling, const Processes& processes) {
  labelling.weights.resize(labelling.targets.size(), 1);
  const auto class_of = [&](std::size_t row) { return static_cast<std::size_t>(labelling.targets[row]); };
  std::vector<double> totals(labelling.classes.size());
  for (std::size_t row = 0; row < labelling.weights.size(); ++row) totals[class_of(row)] += labelling.weights[row];
  if (processes.sum) processes.sum(totals);
  const std::vector<double> factors = balancing_factors(std::move(totals));
  for (std::size_t row = 0; row < labelling.weights.size(); ++row) labelling.weights[row] *= factors[class_of(row)];
}

/// Checks what can be checked without the other processes.
inline void check_labels(Index rows, std::span<const int> y, RowWeights row_weights) {
  check_row_count("y", y.size(), rows);
  check_row_weights(row_weights, rows);
}

inline Labelling label_rows(std::span<const int> y, RowWeights row_weights, const ClassWeights& class_weights,
                            const Processes& processes = {}) {
  Labelling labelling;
  labelling.weights = given_weights(y, row_weights, class_weights, processes);
  std::vector<int> kept_labels;
  if (std::find(labelling.weights.begin(), labelling.weights.end(), 0.0) != labelling.weights.end()) {
    labelling.kept.emplace();
    for (std::size_t row = 0; row < y.size(); ++row) {
      if (labelling.weights[row] == 0) continue;
      labelling.kept->push_back(static_cast<Index>(row));
      kept_labels.push_back(y[row]);
    }
    std::erase(labelling.weights, 0.0);
    y = kept_labels;
  }
  labelling.classes = shared_labels(distinct_labels(y), processes);
  if (labelling.classes.empty()) fail("there are no rows to fit", labelling.kept ? ": all have weight 0" : "");
  labelling.targets = class_indices(y, ClassIndex(labelling.classes));
  if (std::holds_alternative<Balanced>(class_weights)) balance(labelling, processes);
  if (std::all_of(labelling.weights.begin(), labelling.weights.end(), [](double weight) { return weight == 1; })) {
    labelling.weights.clear();
  }
  return labelling;
}

}  // namespace hyperplane::detail

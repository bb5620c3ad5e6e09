// Labellings from a matrix of targets with a column for each class: sets of labels, or soft labels.
#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <vector>

#include <hyperplane/classifiers/detail/labelling.hpp>

namespace hyperplane::detail {

inline void for_each_cell(const Design& matrix, FunctionRef<void(Index row, Index col, double value)> visit) {
  TileBuffer buffer;
  matrix.for_each_tile({0, matrix.rows()}, 1, buffer, [&](Index first, const Tile& tile) {
    for (Index i = 0; i < tile.rows(); ++i) {
      tile.for_each_in_row(i, [&](Index col, double value) { visit(first + i, col, value); });
    }
  });
}

inline Labelling label_sets(const Design& targets, RowWeights row_weights, const ClassWeights& class_weights) {
  if (!std::holds_alternative<Unweighted>(class_weights)) {
    fail("a row with several labels has no one class to be weighted by; give row weights in place of class weights");
  }
  Labelling labelling = label_rows(std::vector<int>(to_size(targets.rows())), row_weights, {});
  labelling.classes.resize(to_size(targets.cols()));
  std::iota(labelling.classes.begin(), labelling.classes.end(), 0);
  labelling.rows_of_label.resize(labelling.classes.size());
  for_each_cell(labelling.kept ? targets.select(*labelling.kept) : targets, [&](Index row, Index label, double value) {
    if (magnitude_bits(value) == 0) return;
    std::vector<Index>& rows = labelling.rows_of_label[to_size(label)];
    const bool twice = !rows.empty() && rows.back() == row;
    if (twice || !is_finite(value) || value != 1) {
      fail("the targets have ", value + twice, " in row ", labelling.kept ? (*labelling.kept)[to_size(row)] : row,
           ", column ", label, "; each must be 0 or 1");
    }
    rows.push_back(row);
  });
  return labelling;
}

/// Soft labels as distributions that sum to 1, with a weight for each row.
class SoftRows {
 public:
  /// A single column is the probability of class 1.
  SoftRows(const Design& labels, RowWeights row_weights)
      : shares_(Matrix<double>::Zero(labels.rows(), std::max<Index>(labels.cols(), 2))),
        weights_(to_size(labels.rows())) {
    const Index skipped = shares_.cols() - labels.cols();
    for (Index row = 0; row < labels.rows(); ++row) weights_[to_size(row)] = weight_of(row_weights, row);
    for_each_cell(labels, [&](Index row, Index col, double value) {
      if (weights_[to_size(row)] == 0) return;
      if (!is_weight(value) || value > 1) {
        fail("the soft label of row ", row, " has ", value, " in column ", col, "; a probability is from 0 to 1");
      }
      shares_(row, skipped + col) += value;
    });
    for_each_row([&](Index row, double* shares) {
      constexpr double rounding = 2e-3;  // that of `Eigen::half`
      if (skipped == 1) shares[0] = 1 - shares[1];
      if (const double sum = normalize(shares); std::abs(sum - 1) > rounding) {
        fail("the soft label of row ", row, " sums to ", sum, "; each row must be a distribution, which sums to 1");
      }
    });
  }

  /// As if each class's share of a row were a row of its own.
  void apply(const ClassWeights& class_weights) {
    if (std::holds_alternative<Unweighted>(class_weights)) return;
    std::vector<double> factors(to_size(shares_.cols()), 1);
    if (const auto* given = std::get_if<std::map<int, double>>(&class_weights)) {
      for (const auto& [label, factor] : *given) {
        if (label < 0 || label >= shares_.cols()) fail("class_weights names class ", label, ", which is not in y");
        factors[to_size(label)] = factor;
      }
    } else {
      std::vector<double> present = totals();
      std::erase(present, 0.0);
      present = balancing_factors(std::move(present));
      auto next = present.begin();
      for (const int label : classes()) factors[to_size(label)] = *next++;
    }
    for_each_row([&](Index row, double* shares) {
      for (std::size_t k = 0; k < factors.size(); ++k) shares[k] *= factors[k];
      weights_[to_size(row)] *= normalize(shares);
    });
  }

  /// Each row's likeliest class is its target, and the rest of its distribution softens that.
  Labelling as_targets() {
    Labelling labelling = start_labelling();
    const Index count = std::ssize(labelling.classes);
    Matrix<double> soft(std::ssize(weights_) - std::count(weights_.begin(), weights_.end(), 0.0), count);
    bool softens = false;
    for_each_row([&](Index row, const double* shares) {
      double* own = &soft(std::ssize(labelling.targets), 0);
      for (Index k = 0; k < count; ++k) own[k] = shares[labelling.classes[to_size(k)]];
      const Index target = std::max_element(own, own + count) - own;
      own[target] = 0;
      own[target] = -std::accumulate(own, own + count, 0.0);
      softens = softens || own[target] != 0;
      add_row(labelling, row, target, 1);
    });
    if (softens) labelling.soft = std::make_shared<const Matrix<double>>(std::move(soft));
    if (std::ssize(*labelling.kept) == shares_.rows()) labelling.kept.reset();
    if (std::count(labelling.weights.begin(), labelling.weights.end(), 1.0) == std::ssize(labelling.weights)) {
      labelling.weights.clear();
    }
    return labelling;
  }

  /// A weighted copy of each row for each of its classes. That is slower, but shows which classes are separable.
  Labelling as_copies() {
    Labelling labelling = start_labelling();
    for_each_row([&](Index row, const double* shares) {
      for (Index k = 0; k < std::ssize(labelling.classes); ++k) {
        if (const double share = shares[labelling.classes[to_size(k)]]; share > 0) add_row(labelling, row, k, share);
      }
    });
    return labelling;
  }

 private:
  /// Those that count.
  void for_each_row(FunctionRef<void(Index row, double* shares)> visit) {
    for (Index row = 0; row < shares_.rows(); ++row) {
      if (weights_[to_size(row)] > 0) visit(row, &shares_(row, 0));
    }
  }

  double normalize(double* shares) const {
    const double sum = std::accumulate(shares, shares + shares_.cols(), 0.0);
    for (Index k = 0; k < shares_.cols() && sum > 0; ++k) shares[k] /= sum;
    return sum;
  }

  std::vector<double> totals() {
    std::vector<double> sums(to_size(shares_.cols()));
    for_each_row(
        [&](Index row, double* shares) { add_scaled(weights_[to_size(row)], shares, sums.data(), shares_.cols()); });
    return sums;
  }

  /// As with plain labels, a class that no row has is not one of the model's.
  std::vector<int> classes() {
    const std::vector<double> sums = totals();
    std::vector<int> labels;
    for (int k = 0; k < shares_.cols(); ++k) {
      if (sums[to_size(k)] > 0) labels.push_back(k);
    }
    return labels;
  }

  Labelling start_labelling() {
    Labelling labelling;
    labelling.classes = classes();
    if (labelling.classes.empty()) fail("there are no rows to fit", shares_.rows() > 0 ? ": all have weight 0" : "");
    labelling.kept.emplace();
    return labelling;
  }

  void add_row(Labelling& labelling, Index row, Index target, double share) const {
    labelling.kept->push_back(row);
    labelling.targets.push_back(static_cast<float>(target));
    labelling.weights.push_back(weights_[to_size(row)] * share);
  }

  Matrix<double> shares_;
  std::vector<double> weights_;
};

inline Labelling label_by_matrix(Rule rule, const Options& options, const Design& targets, RowWeights row_weights) {
  if (rule == Rule::multi_label) return label_sets(targets, row_weights, options.class_weights);
  if ((rule != Rule::logistic && rule != Rule::softmax) || options.effective_loss() != Loss::log) {
    fail("soft labels are probabilities, which only logistic and softmax regression fit");
  }
  if (targets.cols() == 0) fail("the soft labels have no columns; give one for each class");
  SoftRows rows(targets, row_weights);
  rows.apply(options.class_weights);
  const bool may_separate = (options.effective_l2() == 0 && options.l1 == 0) ||
                            std::count(options.penalty_factors.begin(), options.penalty_factors.end(), 0.0) > 0;
  return may_separate && std::holds_alternative<Exact>(options.solver) ? rows.as_copies() : rows.as_targets();
}

}  // namespace hyperplane::detail

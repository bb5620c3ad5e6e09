// The problems that a classifier splits into: itself for logistic and softmax, or one for each class, pair or
// label.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include <hyperplane/classifiers/detail/feature_penalties.hpp>
#include <hyperplane/classifiers/detail/labelling.hpp>
#include <hyperplane/model/rule.hpp>
#include <hyperplane/solvers/detail/problem.hpp>

namespace hyperplane::detail {

/// All rows that count, under the options' penalties. It takes the labelling's rows; `design` must outlive it.
inline Problem whole_problem(Rule rule, const Options& options, const Design& design, Labelling& labelling,
                             const Processes& processes = {}) {
  return {.design = labelling.kept ? design.select(std::move(*labelling.kept)) : design,
          .source = &design,
          .planes = rule == Rule::softmax ? std::ssize(labelling.classes) : 1,
          .targets = std::move(labelling.targets),
          .row_weights = std::move(labelling.weights),
          .penalty = penalty_of(options, design.cols()),
          .intercept = options.intercept,
          .threads = options.threads,
          .processes = processes,
          .family = options.effective_loss(),
          .soft = std::move(labelling.soft)};
}

/// Hyperplanes `first` and on, as the problem's parameters.
inline Parameters read_planes(const Problem& problem, const Matrix<double>& weights, const Eigen::VectorXd& intercepts,
                              Index first) {
  Parameters parameters(problem.size());
  copy(strided(weights).middle_rows(first, problem.planes), problem.weights(parameters));
  std::copy_n(intercepts.data() + first, problem.planes, problem.intercepts(parameters));
  return parameters;
}

inline void write_planes(const Problem& problem, const Parameters& parameters, Matrix<double>& weights,
                         Eigen::VectorXd& intercepts, Index first) {
  copy(problem.weights(parameters), strided(weights).middle_rows(first, problem.planes));
  std::copy_n(problem.intercepts(parameters), problem.planes, intercepts.data() + first);
}

class Members {
 public:
  /// `whole` must outlive this object. Only a multi-label fit has `rows_of_label`.
  Members(Rule rule, Index classes, const Problem& whole, std::vector<std::vector<Index>> rows_of_label = {})
      : rule_(rule),
        count_(hyperplane_count(rule, classes) / whole.planes),
        whole_(whole),
        rows_of_class_(std::move(rows_of_label)) {
    if (rule != Rule::one_vs_one && rule != Rule::one_vs_rest) return;
    rows_of_class_.resize(to_size(classes));
    for (Index row = 0; row < whole.rows(); ++row) rows_of_class_[to_size(whole.target(row))].push_back(row);
    if (rule == Rule::one_vs_rest) return;
    for_each_pair(classes, [&](Index /*plane*/, Index earlier, Index later) { pairs_.emplace_back(earlier, later); });
  }

  Index count() const { return count_; }

  /// Whether each member sets some rows against all others.
  bool share_rows() const { return rule_ == Rule::one_vs_rest || rule_ == Rule::multi_label; }
  Index positive_rows(Index member) const { return std::ssize(rows_of_class_[to_size(member)]); }

  Problem operator[](Index member) const {
    if (rule_ == Rule::one_vs_one) {
      return one_against_one(pairs_[to_size(member)].first, pairs_[to_size(member)].second);
    }
    return share_rows() ? bundle({&member, 1}) : whole_;
  }

  /// Members that share the rows, as one problem.
  Problem bundle(std::span<const Index> members) const {
    Problem problem = whole_;
    problem.planes = std::ssize(members);
    problem.bundled = problem.planes > 1;
    std::fill(problem.targets.begin(), problem.targets.end(), 0.0F);
    for (std::size_t k = 0; k < members.size(); ++k) {
      for (const Index row : rows_of_class_[to_size(members[k])]) {
        problem.targets[to_size(row)] += static_cast<float>(1 << k);
      }
    }
    return problem;
  }

 private:
  /// The pair's rows keep their order, which SGD without shuffling depends on.
  Problem one_against_one(Index earlier, Index later) const {
    const auto& first = rows_of_class_[to_size(earlier)];
    const auto& second = rows_of_class_[to_size(later)];
    std::vector<Index> rows(first.size() + second.size());
    // Which list comes next cannot be predicted, so this merges without a branch on it.
    std::size_t i = 0;
    std::size_t j = 0;
    while (i < first.size() && j < second.size()) {
      const std::size_t from_first = first[i] < second[j];
      rows[i + j] = std::min(first[i], second[j]);
      i += from_first;
      j += 1 - from_first;
    }
    std::copy(first.data() + i, first.data() + first.size(), rows.data() + i + j);
    std::copy(second.data() + j, second.data() + second.size(), rows.data() + i + j);
    Problem problem = whole_.settings_for(whole_.design.select(rows), 1);
    problem.targets.resize(rows.size());
    std::transform(rows.begin(), rows.end(), problem.targets.begin(),
                   [&](Index row) { return static_cast<float>(whole_.target(row) == later); });
    if (!whole_.row_weights.empty()) {
      for (const Index row : rows) problem.row_weights.push_back(whole_.row_weight(row));
    }
    return problem;
  }

  Rule rule_;
  Index count_;
  const Problem& whole_;
  std::vector<std::vector<Index>> rows_of_class_;
  std::vector<std::pair<Index, Index>> pairs_;
};

}  // namespace hyperplane::detail

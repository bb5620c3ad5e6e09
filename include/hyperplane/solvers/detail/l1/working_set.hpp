// The unknowns that a proximal Newton step lets move: the weights that are neither 0 nor at a bound, those that want to
// leave such a place, and the intercepts.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include <hyperplane/solvers/detail/hessian.hpp>

namespace hyperplane::detail {

class WorkingSet {
 public:
  WorkingSet(const Problem& problem, const DataStatistics& statistics)
      : problem_(problem), statistics_(statistics), member_(to_size(problem.size())) {}

  Index size() const { return std::ssize(unknowns_); }

  /// The columns of the data that the unknowns belong to, ascending.
  const std::vector<int>& columns() const { return columns_; }

  /// Ascending by hyperplane and then by column, which counts among `columns()`.
  const std::vector<Unknown>& unknowns() const { return unknowns_; }

  /// Where an unknown is in the parameters.
  Index place(Index i) const { return places_[to_size(i)]; }
  int column_of(Index i) const { return columns_[to_size(unknowns_[to_size(i)].column)]; }
  bool is_weight(Index i) const { return unknowns_[to_size(i)].column < std::ssize(columns_); }
  WeightPenalty penalty(Index i) const { return is_weight(i) ? problem_.penalty.of(column_of(i)) : WeightPenalty{}; }

  Eigen::VectorXd pick(const Parameters& all) const {
    Eigen::VectorXd values(size());
    for (Index i = 0; i < size(); ++i) values[i] = all[place(i)];
    return values;
  }

  Eigen::VectorXd change(const Parameters& from, const Parameters& to) const {
    Eigen::VectorXd values = pick(to);
    add_scaled(-1, pick(from), values);
    return values;
  }

  /// From now on, it holds these columns in every hyperplane. In a valley, a weight's own slope says nothing of what
  /// it could gain.
  void insist_on(std::vector<int> columns) {
    insisted_ = std::move(columns);
    chosen_ = false;
  }

  /// Checks every weight, and returns whether the set had to change. It stays while what the weights outside it could
  /// gain is little beside the last step's decrease. A new set also takes weights that nearly want to move, so that
  /// it lasts, and only the most promising if they are many.
  bool update(const Point& point, double last_decrease) {
    std::vector<Index> places;
    std::vector<Candidate> candidates;
    bool covered = chosen_;
    bool complete = true;
    double forgone = 0;
    const auto layout = problem_.weights(point.parameters);
    for (Index col = 0; col < layout.cols; ++col) {
      const WeightPenalty penalty = problem_.penalty.of(col);
      const double bend = statistics_.mean_squares[col] * point.value / to_double(problem_.planes);
      const double curvature = penalty.l2 + bend + 1e-300;
      // A step like the last can move a slope this far, which in a long column dwarfs any threshold.
      const double reach = std::sqrt(bend * std::min(last_decrease, point.value));
      const double nearness = std::max(0.2 * penalty.l1, (penalty.l1 > 0 ? 0.01 : 0.1) * reach);
      for (Index k = 0; k < layout.rows; ++k) {
        const Index place = k * layout.row_step + col * layout.col_step;
        const double weight = point.parameters[place];
        if (weight != 0 && !penalty.at_bound(weight)) {
          places.push_back(place);
          covered = covered && member_[to_size(place)];
        } else if (const double violation = penalty.violation(weight, point.gradient[place]); violation > -nearness) {
          const double promise = (violation + nearness) * (violation + nearness) / curvature;
          if (violation > 0 && !member_[to_size(place)]) {
            complete = false;
            forgone += violation * violation / curvature;
          }
          candidates.emplace_back(violation > 0 ? -promise : 1 / (1 + promise), place);
        }
      }
    }
    const bool serves = covered && (complete || forgone < 0.02 * last_decrease);
    if (serves &&
        3 * (std::ssize(places) + std::ssize(candidates) + problem_.planes * std::ssize(insisted_)) > size()) {
      return false;
    }

    const Index room = std::clamp<Index>(problem_.weight_count() / 16, 500, 3000) + 2 * std::ssize(places);
    if (std::ssize(candidates) > room) {
      std::nth_element(candidates.begin(), candidates.begin() + room, candidates.end());
      candidates.resize(to_size(room));
    }
    for (const Candidate& candidate : candidates) places.push_back(candidate.second);
    for (const int col : insisted_) {
      for (Index k = 0; k < problem_.planes; ++k) places.push_back(k * layout.row_step + col * layout.col_step);
    }
    choose(places);
    return true;
  }

 private:
  /// A rank, negative if the weight breaks its condition, and its place.
  using Candidate = std::pair<double, Index>;

  void choose(const std::vector<Index>& weights) {
    chosen_ = true;
    member_.assign(member_.size(), false);
    std::vector<char> used(to_size(problem_.cols()));
    for (const Index place : weights) {
      member_[to_size(place)] = true;
      used[to_size(problem_.column_of(place))] = 1;
    }
    columns_.clear();
    for (int col = 0; col < problem_.cols(); ++col) {
      if (used[to_size(col)] != 0) columns_.push_back(col);
    }
    unknowns_.clear();
    places_.clear();
    const auto add = [&](int plane, std::size_t column, Index place) {
      unknowns_.push_back({plane, static_cast<int>(column)});
      places_.push_back(place);
    };
    const auto layout = problem_.design.planes<const double>(nullptr, problem_.planes);
    for (int k = 0; k < problem_.planes; ++k) {
      for (std::size_t j = 0; j < columns_.size(); ++j) {
        if (const Index place = k * layout.row_step + columns_[j] * layout.col_step; member_[to_size(place)]) {
          add(k, j, place);
        }
      }
      if (problem_.intercept) add(k, columns_.size(), problem_.weight_count() + k);
    }
  }

  const Problem& problem_;
  const DataStatistics& statistics_;
  std::vector<bool> member_;
  std::vector<int> insisted_;
  std::vector<int> columns_;
  std::vector<Unknown> unknowns_;
  std::vector<Index> places_;
  bool chosen_ = false;
};

}  // namespace hyperplane::detail

// Columns that most rows share, such as the word "the", make each row's dual step undo the others'. So their weights
// get a further penalty, as in the proximal point method (Rockafellar, 1976):
//   damping/2 * |w - centre|^2
// The centre follows the weights after each epoch, so that this penalty fades, and the damping is small beside the
// data's own curvature, so that it fades fast.
#pragma once

#include <algorithm>
#include <vector>

#include <hyperplane/solvers/detail/dual/schedule.hpp>
#include <hyperplane/solvers/detail/problem.hpp>

namespace hyperplane::detail {

class ProximalCentres {
 public:
  explicit ProximalCentres(const Problem& problem) : problem_(problem) {}

  /// For each column, `l2` over its whole penalty. Null if no column has a centre.
  const float* freedoms() const { return columns_.empty() ? nullptr : freedoms_.data(); }

  /// Sets the penalties from the rows' curvature as last seen, and moves the centres. It reads the data once.
  void renew(const DualSchedule& schedule, Parameters& parameters) {
    const Eigen::VectorXd curvatures = column_curvatures(schedule);
    // A hundredth of each hyperplane's part of the curvature.
    const double share = 0.01 / (problem_.planes == 1 ? 1 : to_double(problem_.planes) / 2);
    std::vector<int> columns;
    std::vector<double> pulls;
    freedoms_.resize(to_size(problem_.cols()), 1);
    for (int col = 0, place = 0; col < problem_.cols(); ++col) {
      const double freedom =
          std::max(problem_.penalty.curvature() / (problem_.penalty.curvature() + share * curvatures[col]), 1e-30);
      const bool centred = to_size(place) < columns_.size() && columns_[to_size(place)] == col;
      if (!centred && freedom > 0.5) continue;
      columns.push_back(col);
      for (Index k = 0; k < problem_.planes; ++k) pulls.push_back(centred ? pull(parameters, place, k) : 0);
      place += centred;
      freedoms_[to_size(col)] = static_cast<float>(freedom);
    }
    columns_ = std::move(columns);
    centres_.resize(pulls.size());
    release(parameters, [&](Index place, Index k) { return pulls[to_size(place * problem_.planes + k)]; });
  }

  /// Moves the centres to the weights, which then give way to the pull that the centres held.
  void follow(Parameters& parameters) {
    release(parameters, [&](Index place, Index k) { return pull(parameters, place, k); });
  }

  /// Leaves the weights that the dual variables imply under the L2 penalty alone.
  void remove(Parameters& parameters) const {
    for (Index place = 0; place < std::ssize(columns_); ++place) {
      for (Index k = 0; k < problem_.planes; ++k) {
        problem_.weights(parameters)(k, columns_[to_size(place)]) += pull(parameters, place, k);
      }
    }
  }

 private:
  /// How much further the weight would be without its centre.
  double pull(const Parameters& parameters, Index place, Index k) const {
    const int col = columns_[to_size(place)];
    const double distance = problem_.weights(parameters)(k, col) - centres_[to_size(place * problem_.planes + k)];
    return (1 / double{freedoms_[to_size(col)]} - 1) * distance;
  }

  void release(Parameters& parameters, FunctionRef<double(Index place, Index k)> pull_of) {
    for (Index place = 0; place < std::ssize(columns_); ++place) {
      const int col = columns_[to_size(place)];
      for (Index k = 0; k < problem_.planes; ++k) {
        const double move = pull_of(place, k) * freedoms_[to_size(col)];
        double& weight = problem_.weights(parameters)(k, col);
        centres_[to_size(place * problem_.planes + k)] = std::exchange(weight, weight + move);
      }
    }
  }

  Eigen::VectorXd column_curvatures(const DualSchedule& schedule) const {
    Eigen::VectorXd curvatures(problem_.cols());
    problem_.pass().run(curvatures.data(), curvatures.size(), [&](Range rows, double* sums, Workspace& workspace) {
      problem_.design.for_each_tile(rows, 1, workspace.loaded, [&](Index first, const Tile& tile) {
        for (Index i = 0; i < tile.rows(); ++i) {
          const double curvature = problem_.row_weight(first + i) * schedule.latest(first + i).curvature;
          for_each_in_row(tile.sparse, i, [=](Index col, double value) { sums[col] += curvature * value * value; });
        }
      });
      return 0.0;
    });
    return curvatures;
  }

  const Problem& problem_;
  std::vector<float> freedoms_;
  std::vector<int> columns_;
  std::vector<double> centres_;  // for each of `columns_` and each hyperplane
};

}  // namespace hyperplane::detail

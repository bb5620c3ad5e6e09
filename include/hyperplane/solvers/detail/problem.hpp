// One minimisation, as every solver sees it:
//   sum over rows of weight * loss(W x + b, target)  +  penalty(W)
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include <hyperplane/core/detail/finite.hpp>
#include <hyperplane/core/detail/row_weights.hpp>
#include <hyperplane/math/detail/design/design.hpp>
#include <hyperplane/math/detail/design/pass.hpp>
#include <hyperplane/model/loss.hpp>
#include <hyperplane/solvers/detail/costs.hpp>
#include <hyperplane/solvers/detail/fit_memory.hpp>
#include <hyperplane/solvers/detail/loss/loss_tile.hpp>
#include <hyperplane/solvers/detail/penalty.hpp>

namespace hyperplane::detail {

/// All weights, laid out by `Design::planes`, and then the intercepts. Gradients and directions have the same layout.
using Parameters = Eigen::VectorXd;

struct Problem {
  Design design;
  /// The caller's whole matrix, for naming a bad cell.
  const Design* source = nullptr;
  Index planes = 1;
  /// Each row's class index, as a number that kernels can compare lane by lane. In a bundle, bit k is the class that
  /// hyperplane k gives it.
  std::vector<float> targets{};
  /// Each row's positive weight, or empty if all are 1.
  std::vector<double> row_weights{};
  ElasticNet penalty{};
  bool intercept = true;
  int threads = 0;
  Processes processes{};
  /// Null unless the fit is one of a series.
  FitMemory* memory = nullptr;
  Loss family = Loss::log;
  /// Whether the hyperplanes are independent two-class fits that share each read of a row. Only dual ascent takes
  /// these.
  bool bundled = false;
  /// Each row's soft label less its one-hot target, or null. The loss falls by its product with the scores.
  std::shared_ptr<const Matrix<double>> soft{};
  /// What the logistic loss takes off each row's margin, when it stands in for the hinge.
  double margin = 0;

  Index rows() const { return design.rows(); }
  Index cols() const { return design.cols(); }
  Index classes() const { return std::max<Index>(planes, 2); }
  Index weight_count() const { return planes * cols(); }
  Index size() const { return weight_count() + planes; }
  bool coupled() const { return planes > 1 && !bundled; }
  LossKind loss() const {
    if (family == Loss::log) return coupled() ? LossKind::softmax : LossKind::logistic;
    return family == Loss::hinge ? LossKind::hinge : LossKind::squared_hinge;
  }
  double sharpness() const {
    return with_loss(loss(), [](auto kind) { return kind.sharpness; });
  }
  bool distributed() const { return static_cast<bool>(processes.sum); }

  Index target(Index row) const { return static_cast<Index>(targets[to_size(row)]); }
  double row_weight(Index row) const { return weight_of(row_weights, row); }

  /// What softens some rows' targets, with a column for each hyperplane. Empty for plain labels.
  Strided<const double> softening(Index first, Index count) const {
    if (!soft) return {};
    return strided(*soft).middle_rows(first, count).middle_cols(soft->cols() - planes, planes);
  }

  /// The weights in a parameter vector, one hyperplane per row.
  Strided<double> weights(Parameters& all) const { return design.planes(all.data(), planes); }
  Strided<const double> weights(const Parameters& all) const { return design.planes(all.data(), planes); }
  Index column_of(Index place) const { return design.sparse() ? place / planes : place % cols(); }
  double* intercepts(Parameters& all) const { return all.data() + weight_count(); }
  const double* intercepts(const Parameters& all) const { return all.data() + weight_count(); }

  void sum(double* values, Index count) const {
    if (distributed()) processes.sum({values, to_size(count)});
  }
  double sum(double value) const {
    sum(&value, 1);
    return value;
  }

  /// Whether this is the first of the processes that have the most rows.
  bool has_most_rows() const {
    std::vector<double> counts(to_size(processes.count));
    counts[to_size(processes.rank)] = to_double(rows());
    sum(counts.data(), processes.count);
    return std::max_element(counts.begin(), counts.end()) - counts.begin() == processes.rank;
  }

  /// The total row weight of each class. A bundle has two classes for each hyperplane.
  Eigen::VectorXd class_weights() const {
    Eigen::VectorXd totals = Eigen::VectorXd::Zero(bundled ? 2 * planes : classes());
    for (Index k = 0; k < (bundled ? planes : 1); ++k) {
      for (Index row = 0; row < rows(); ++row) {
        totals[bundled ? 2 * k + (target(row) >> k & 1) : target(row)] += row_weight(row);
      }
    }
    for (Index row = 0; row < rows() && soft; ++row) {
      add_scaled(row_weight(row), &(*soft)(row, 0), totals.data(), totals.size());
    }
    sum(totals.data(), totals.size());
    return totals;
  }

  Shape shape() const {
    double totals[] = {to_double(rows()), to_double(rows()) * design.row_entries()};
    sum(totals, 2);
    return {totals[0], to_double(cols()), to_double(planes), totals[1] / totals[0], design.sparse()};
  }

  double row_cost() const { return cost::row(design.sparse(), to_double(planes), design.row_entries()); }
  Pass pass() const { return {rows(), row_cost(), threads, processes}; }

  /// The scores of the rows from `first` on, for the loss.
  LossTile loss_tile(Index first, Strided<double> scores, double* intercept_gradient) const {
    const double* weights = row_weights.empty() ? nullptr : row_weights.data() + first;
    return {
        loss(), scores, targets.data() + first, weights, intercept_gradient, softening(first, scores.cols).transposed(),
        margin};
  }

  /// The same penalties and settings, for other rows.
  Problem settings_for(Design other, Index other_planes) const {
    return {std::move(other), source,    other_planes, {},     {},    penalty, intercept,
            threads,          processes, nullptr,      family, false, {},      margin};
  }
};

}  // namespace hyperplane::detail

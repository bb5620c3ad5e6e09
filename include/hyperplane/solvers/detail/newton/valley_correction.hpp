// Adds each hyperplane's Newton step in the stiff block to a preconditioner that is blind to its valleys, as the
// coarse level of an additive Schwarz method does:
//   step = P slopes + E (R'R)^-1 E' slopes,   where E picks the block's columns and the intercept
#pragma once

#include <numeric>
#include <optional>
#include <vector>

#include <hyperplane/solvers/detail/stiff_block.hpp>

namespace hyperplane::detail {

class ValleyCorrection {
 public:
  explicit ValleyCorrection(const Context& context) : context_(context) {}

  bool empty() const { return factors_.empty(); }
  const std::vector<int>& columns() const { return block_->columns(); }

  /// Looks for valleys at the latest point, for all or just for those `hidden` from a Hessian. Outliers can mask one
  /// for as long as they keep their curvature, so it looks each time.
  void refresh(bool hidden) {
    clear();
    block_.emplace(context_);
    if (hidden ? !block_->has_hidden_valley() : block_->empty()) return;
    context_.monitor.note_method(StiffBlock::name);
    block_->refresh();
    std::vector<Index> all(to_size(block_->size()));
    std::iota(all.begin(), all.end(), Index{0});
    for (Index k = 0; k < context_.problem.planes; ++k) factors_.push_back(block_->factor(k, all));
  }

  void clear() { factors_.clear(); }

  /// Calls `precondition`, which changes `values`, and adds the block's step times `scale`.
  void add(Parameters& values, double scale, FunctionRef<void()> precondition) const {
    if (empty()) return precondition();
    Matrix<double> steps = solved(values, &TriangularFactor::solve);
    precondition();
    for (Index j = 0; j < steps.cols(); ++j) {
      if (steps.rows() > 1) remove_mean(&steps(0, j), steps.rows(), steps.cols());
      for (Index k = 0; k < steps.rows(); ++k) values[place(values, k, j)] += scale * steps(k, j);
    }
  }

  /// `values` times the block's step.
  double square(const Parameters& values) const {
    if (empty()) return 0;
    const Matrix<double> halfway = solved(values, &TriangularFactor::solve_lower);
    return dot(halfway.data(), halfway.data(), halfway.size());
  }

 private:
  Index place(const Parameters& values, Index k, Index j) const {
    const Problem& problem = context_.problem;
    return j == 0 ? problem.weight_count() + k
                  : problem.weights(values).at(k, columns()[to_size(j - 1)]) - values.data();
  }

  Matrix<double> solved(const Parameters& values, void (TriangularFactor::*solve)(double*) const) const {
    Matrix<double> planes(context_.problem.planes, block_->size());
    for (Index k = 0; k < planes.rows(); ++k) {
      for (Index j = 0; j < planes.cols(); ++j) planes(k, j) = values[place(values, k, j)];
      (factors_[to_size(k)].*solve)(&planes(k, 0));
    }
    return planes;
  }

  Context context_;
  std::optional<StiffBlock> block_;
  std::vector<TriangularFactor> factors_;
};

}  // namespace hyperplane::detail

// The stiff block, for the unknowns of a working set: as part of a preconditioner for those that are free to move, and
// as a basis in which their Hessian can be tabulated without losing a valley to rounding,
//   H = R' G R,   where R has each hyperplane's triangle
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include <hyperplane/solvers/detail/l1/working_set.hpp>
#include <hyperplane/solvers/detail/stiff_block.hpp>

namespace hyperplane::detail {

class FreeValleys {
 public:
  /// The entries of H d at the given unknowns, which are all that d moves.
  using Multiply = FunctionRef<Eigen::VectorXd(std::span<const Index>, const Eigen::VectorXd&)>;

  FreeValleys(const Context& context, const WorkingSet& set) : context_(context), set_(set) {}

  void refresh() {
    places_.assign(to_size(set_.size()), -1);
    unknowns_.clear();
    whole_.clear();
    products_ = 0;
    block_.emplace(context_);
    if (block_->empty()) return;
    context_.monitor.note_method(StiffBlock::name);
    block_->refresh();
    const std::vector<int>& columns = block_->columns();
    for (Index i = 0; i < set_.size(); ++i) {
      const int col = set_.is_weight(i) ? set_.column_of(i) : -1;
      const auto found = std::lower_bound(columns.begin(), columns.end(), col);
      if (col >= 0 && (found == columns.end() || *found != col)) continue;
      places_[to_size(i)] = col < 0 ? 0 : 1 + (found - columns.begin());
      unknowns_.push_back(i);
    }
  }

  /// Those of the set that are in the block, the intercepts among them.
  const std::vector<Index>& unknowns() const { return unknowns_; }
  bool covers(Index i) const { return places_[to_size(i)] >= 0; }

  void factor(std::span<const Index> free) { free_ = factors_of(free); }

  /// Overwrites the block's entries of `steps`. Both vectors count among the free unknowns.
  void solve(const Eigen::VectorXd& slopes, Eigen::VectorXd& steps) const {
    apply(free_, &TriangularFactor::solve, slopes, steps);
  }

  /// Does what `multiply` does. Once that has been asked about the block as often as a table takes, it makes one.
  Eigen::VectorXd product(std::span<const Index> free, const Eigen::VectorXd& moves, Multiply multiply) {
    const Index size = std::ssize(unknowns_);
    const bool within = std::all_of(free.begin(), free.end(), [&](Index i) { return covers(i); });
    if (!within || free.empty() || ++products_ < size / 2) return multiply(free, moves);
    if (whole_.empty()) tabulate(multiply);
    const auto entry = [&](Index a) {
      return std::lower_bound(unknowns_.begin(), unknowns_.end(), free[to_size(a)]) - unknowns_.begin();
    };
    Eigen::VectorXd step = Eigen::VectorXd::Zero(size);
    for (Index a = 0; a < moves.size(); ++a) step[entry(a)] = moves[a];
    apply(whole_, &TriangularFactor::multiply_upper, step, step);
    Eigen::VectorXd all(size);
    for (Index j = 0; j < size; ++j) all[j] = dot(&table_(j, 0), step.data(), size);
    apply(whole_, &TriangularFactor::multiply_lower, all, all);
    Eigen::VectorXd image(moves.size());
    for (Index a = 0; a < moves.size(); ++a) image[a] = all[entry(a)];
    return image;
  }

 private:
  struct Plane {
    std::vector<Index> entries;  // among some unknowns
    std::vector<Index> places;   // in the block
    TriangularFactor factor{0};
  };

  std::vector<Plane> factors_of(std::span<const Index> some) const {
    std::vector<Plane> planes(unknowns_.empty() ? 0 : to_size(context_.problem.planes));
    for (Index a = 0; a < std::ssize(some) && !planes.empty(); ++a) {
      const Index i = some[to_size(a)];
      if (!covers(i)) continue;
      Plane& plane = planes[to_size(set_.unknowns()[to_size(i)].plane)];
      const bool first = places_[to_size(i)] == 0;
      plane.entries.insert(first ? plane.entries.begin() : plane.entries.end(), a);
      plane.places.insert(first ? plane.places.begin() : plane.places.end(), places_[to_size(i)]);
    }
    for (std::size_t k = 0; k < planes.size(); ++k) {
      planes[k].factor = block_->factor(static_cast<Index>(k), planes[k].places);
    }
    return planes;
  }

  static void apply(const std::vector<Plane>& planes, void (TriangularFactor::*member)(double*) const,
                    const Eigen::VectorXd& from, Eigen::VectorXd& to) {
    std::vector<double> values;
    for (const Plane& plane : planes) {
      values.clear();
      for (const Index a : plane.entries) values.push_back(from[a]);
      (plane.factor.*member)(values.data());
      for (std::size_t j = 0; j < values.size(); ++j) to[plane.entries[j]] = values[j];
    }
  }

  void tabulate(Multiply multiply) {
    const Index size = std::ssize(unknowns_);
    whole_ = factors_of(unknowns_);
    table_.resize(size, size);
    for (Index j = 0; j < size; ++j) {
      Eigen::VectorXd step = Eigen::VectorXd::Unit(size, j);
      apply(whole_, &TriangularFactor::solve_upper, step, step);
      Eigen::VectorXd image = multiply(unknowns_, step);
      apply(whole_, &TriangularFactor::solve_lower, image, image);
      std::copy_n(image.data(), size, &table_(j, 0));
    }
    // Rounding, which its asymmetry shows, must not bend a flat direction downward.
    double noise = 1e-12;
    for (Index i = 0; i < size; ++i) {
      for (Index j = 0; j < i; ++j) noise = std::max(noise, std::abs(table_(i, j) - table_(j, i)));
    }
    for (Index i = 0; i < size; ++i) table_(i, i) += 10 * noise * std::sqrt(to_double(size));
    mirror_upper(strided(table_));
  }

  Context context_;
  const WorkingSet& set_;
  std::optional<StiffBlock> block_;
  std::vector<Index> places_;  // of each unknown of the set in the block, or -1
  std::vector<Index> unknowns_;
  std::vector<Plane> free_;
  std::vector<Plane> whole_;
  Matrix<double> table_;
  Index products_ = 0;
};

}  // namespace hyperplane::detail

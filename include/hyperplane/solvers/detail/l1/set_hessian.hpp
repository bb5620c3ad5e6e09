// The loss's Hessian on a working set, never formed: products with it go through a copy of the set's columns of the
// data. The rows are cut into parts, so that threads can each work on their own part of every column.
#pragma once

#include <algorithm>
#include <memory>
#include <numeric>
#include <span>
#include <vector>

#include <hyperplane/core/detail/argsort.hpp>
#include <hyperplane/solvers/detail/l1/class_rows.hpp>
#include <hyperplane/solvers/detail/l1/column_panel.hpp>
#include <hyperplane/solvers/detail/l1/working_set.hpp>

namespace hyperplane::detail {

/// Vectors have an entry for each unknown of the set. The products are for the subclasses to give. This class follows
/// the moves of single unknowns, for coordinate descent.
class SetHessian {
 public:
  virtual ~SetHessian() = default;

  /// Reads the curvature at the latest point, and returns the diagonal.
  virtual Eigen::VectorXd refresh() = 0;
  /// H times `step`, at least in the `wanted` entries.
  virtual Eigen::VectorXd times(const Eigen::VectorXd& step, std::span<const Index> wanted) = 0;
  /// For each of the set's columns and the intercept, the diagonal's sum over all hyperplanes. Empty if there is one.
  const Eigen::VectorXd& column_totals() const { return column_totals_; }

  /// Rough nanoseconds of a product.
  double product_cost() const { return product_cost_; }

  /// The cells of an unknown's column.
  Index length(Index i) const { return lengths_[to_size(column_of(i))]; }

  /// For each of the set's columns, a longer one with much the same rows, or -1. Two columns have the same first row
  /// after a cut about as often as they share a row (MinHash: Broder, 1997), so a few cuts vote.
  std::vector<int> partners() const {
    std::vector<int> partners(lengths_.size(), -1);
    if (!problem_.design.sparse()) return partners;
    const Index cuts = ceil_div(8, std::ssize(parts_));
    std::vector<int> latest(to_size(problem_.rows()), -1);  // the shortest column so far to come first in each row
    std::vector<int> votes;
    for (const Index col : argsort(columns(), [&](Index j) { return -to_double(lengths_[to_size(j)]); })) {
      if (to_double(lengths_[to_size(col)]) * to_double(problem_.planes) > cost::partner_share * product_cost_) {
        continue;
      }
      votes.clear();
      for (const Part& part : parts_) {
        for (Index cut = 0; cut < cuts; ++cut) {
          const Range rows = part_of(part.rows.size(), cut, cuts);
          const Index row = part.panel.first_row_from(col, rows.begin);
          if (row >= 0 && row < rows.end) {
            votes.push_back(std::exchange(latest[to_size(part.rows.begin + row)], static_cast<int>(col)));
          }
        }
      }
      Index most = std::ssize(votes) / 3;
      for (const int other : votes) {
        const Index count = std::count(votes.begin(), votes.end(), other);
        if (other < 0 || count <= most) continue;
        most = count;
        partners[to_size(col)] = other;
      }
    }
    return partners;
  }

  /// The entry for two unknowns of one hyperplane.
  double entry(Index i, Index j) {
    write_bends(i);
    for (Part& part : parts_) {
      part.panel.for_each(column_of(j), [pulls = part.pulls.data()](Index row, double) { pulls[row] = 0; });
    }
    move(i, 1);
    return product(j);
  }

  /// Moves are followed for some unknowns of one hyperplane at a time: from `begin`, which sees the moves of the
  /// hyperplanes before it unless it is the `first`, to `end`, which is told their whole `moves`.
  virtual void begin(std::span<const Index> unknowns, bool first) = 0;
  virtual void end(std::span<const Index> /*unknowns*/, const Eigen::VectorXd& /*moves*/) {}

  /// An unknown's entry of H times the moves so far.
  double product(Index i) const {
    double sum = 0;
    for (const Part& part : parts_) sum += part.panel.dot(column_of(i), part.pulls.data());
    return sum;
  }

  void move(Index i, double by) {
    for (Part& part : parts_) {
      part.panel.for_each(column_of(i), [by, pulls = part.pulls.data(), bends = part.bends.data()](
                                            Index row, double cell) { pulls[row] += by * cell * bends[row]; });
    }
  }

 protected:
  struct Part {
    Range rows;
    ColumnPanel panel;
    std::vector<double> pulls;  // the change of each row's weighted residual, in one hyperplane
    std::vector<double> bends;  // and its derivative by that row's score
  };

  SetHessian(const Context& context, const WorkingSet& set)
      : context_(context),
        problem_(context.problem),
        set_(set),
        parts_(to_size(part_total())),
        partials_(Matrix<double>::Zero(std::ssize(parts_), set.size())) {}

  /// Makes the bends those of an unknown's hyperplane, in the rows of its column.
  virtual void write_bends(Index /*i*/) {}

  Index column_of(Index i) const { return set_.unknowns()[to_size(i)].column; }
  Index columns() const { return std::ssize(set_.columns()); }

  /// Calls `take(number, tile)` with each part's rows of the set's columns.
  void load(FunctionRef<void(Index, const Tile&)> take) {
    const Standardizer picked(problem_.design, context_.statistics.shifts, {}, &set_.columns());
    parallel_for(std::ssize(parts_), problem_.threads, [&](Index number) {
      Part& part = parts_[to_size(number)];
      part.rows = part_of(problem_.rows(), number, std::ssize(parts_));
      part.pulls.resize(to_size(part.rows.size()));
      part.bends.resize(part.pulls.size());
      Workspace space;
      take(number, picked.apply(problem_.design.tile({part.rows.begin, part.rows.size()}, Layout::rows, space.loaded),
                                space.derived));
    });
    lengths_.assign(to_size(columns() + 1), 0);
    for (const Part& part : parts_) {
      for (Index col = 0; col <= columns(); ++col) lengths_[to_size(col)] += part.panel.entries(col);
    }
    context_.monitor.count_pass();
  }

  /// Calls `write(number, worker, vector)` for each part, and adds the vectors.
  Eigen::VectorXd sum_over_parts(FunctionRef<void(Index, int, double*)> write) {
    parallel_for(std::ssize(parts_), problem_.threads,
                 [&](Index number, int worker) { write(number, worker, partials_.data() + number * set_.size()); });
    Eigen::VectorXd total = Eigen::VectorXd::Zero(set_.size());
    for (Index number = 0; number < partials_.rows(); ++number) {
      add_scaled(1, partials_.data() + number * set_.size(), total.data(), total.size());
    }
    return total;
  }

  double entries() const { return std::accumulate(lengths_.begin(), lengths_.end(), 0.0); }

  Context context_;
  const Problem& problem_;
  const WorkingSet& set_;
  std::vector<Part> parts_;
  Eigen::VectorXd column_totals_;
  double product_cost_ = 0;

 private:
  /// A part's cells are loaded at once, and its rows are numbered in 16 bits.
  Index part_total() const {
    const Index rows = problem_.rows();
    const auto by_memory = static_cast<Index>(to_double(rows) * context_.costs.row_entries / (1 << 22));
    const Index by_work = std::min<Index>(4, part_count(context_.costs.pass() / 10, 10 * to_double(set_.size())));
    return std::min(rows, round_up(std::max(ceil_div(rows, ColumnPanel::most_rows), by_memory), by_work));
  }

  Matrix<double> partials_;
  std::vector<Index> lengths_;
};

/// For one hyperplane, column by column, as in newGLMNET (Yuan, Ho and Lin, 2012):
///   H d = X' (weight * curvature * X d)
class SinglePlaneHessian final : public SetHessian {
 public:
  SinglePlaneHessian(const Context& context, const WorkingSet& set, bool precise) : SetHessian(context, set) {
    load([&](Index number, const Tile& tile) {
      std::vector<int> order(to_size(tile.rows()));
      std::iota(order.begin(), order.end(), 0);
      parts_[to_size(number)].panel.fill(tile, order, columns(), problem_.intercept, precise);
    });
    product_cost_ = 2 * entries();
  }

  Eigen::VectorXd refresh() override {
    return sum_over_parts([&](Index number, int, double* diagonal) {
      Part& part = parts_[to_size(number)];
      context_.curvature.write_weighted({0, 0}, part.rows, part.bends.data());
      for (Index i = 0; i < set_.size(); ++i) diagonal[i] = part.panel.square(i, part.bends.data());
    });
  }

  Eigen::VectorXd times(const Eigen::VectorXd& step, std::span<const Index> wanted) override {
    return sum_over_parts([&](Index number, int, double* image) {
      Part& part = parts_[to_size(number)];
      double* pulls = part.pulls.data();
      std::fill_n(pulls, part.rows.size(), 0.0);
      for (Index i = 0; i < set_.size(); ++i) {
        const double by = step[i];
        if (by != 0) part.panel.for_each(i, [=](Index row, double cell) { pulls[row] += by * cell; });
      }
      Eigen::ArrayXd::Map(pulls, part.rows.size()) *= Eigen::ArrayXd::Map(part.bends.data(), part.rows.size());
      for (const Index i : wanted) image[i] = part.panel.dot(i, pulls);
    });
  }

  void begin(std::span<const Index> /*unknowns*/, bool /*first*/) override {
    for (Part& part : parts_) std::fill(part.pulls.begin(), part.pulls.end(), 0.0);
  }
};

/// For softmax, row by row, in numbers of type T. With scores z[k] = X d[k], and their mean m under each row's
/// probabilities,
///   (H d)[k] = X' (weight * p[k] * (z[k] - m))
template <Real T>
class SoftmaxHessian final : public SetHessian {
 public:
  SoftmaxHessian(const Context& context, const WorkingSet& set)
      : SetHessian(context, set),
        slots_(problem_, set, 64 / Index{sizeof(T)}),
        classes_(parts_.size()),
        sums_(to_size(thread_count(problem_.threads))) {
    load([&](Index number, const Tile& tile) {
      ClassRows<T>& rows = classes_[to_size(number)].rows;
      rows.fill(tile, slots_, problem_.intercept);
      parts_[to_size(number)].panel.fill(tile, rows.order(), columns(), problem_.intercept, std::is_same_v<T, double>);
    });
    std::fill_n(moves_.reserve(slots_.size), slots_.size, T{0});
    product_cost_ =
        (entries() + to_double(problem_.rows())) * to_double(slots_.width) * sizeof(T) / 64 * cost::rough_pack;
  }

  Eigen::VectorXd refresh() override {
    Matrix<double> totals(std::ssize(parts_), columns() + 1);
    Eigen::VectorXd diagonal = sum_in_slots([&](Index number, T* sums) {
      Part& part = parts_[to_size(number)];
      ClassRows<T>& rows = classes_[to_size(number)].rows;
      rows.refresh(context_, part.rows.begin);
      rows.add_diagonal(sums, part.bends.data());
      for (Index col = 0; col < totals.cols(); ++col) totals(number, col) = part.panel.square(col, part.bends.data());
    });
    column_totals_.setZero(totals.cols());
    for (Index number = 0; number < totals.rows(); ++number) {
      add_scaled(1, &totals(number, 0), column_totals_.data(), totals.cols());
    }
    return diagonal;
  }

  Eigen::VectorXd times(const Eigen::VectorXd& step, std::span<const Index> /*wanted*/) override {
    for (Index i = 0; i < set_.size(); ++i) moves_.data()[slots_.of_unknowns[to_size(i)]] = static_cast<T>(step[i]);
    return sum_in_slots(
        [&](Index number, T* sums) { classes_[to_size(number)].rows.add_product(moves_.data(), sums); });
  }

  void begin(std::span<const Index> unknowns, bool first) override {
    for_each_part(unknowns, [&](Part& part, Classes& own) {
      if (first) own.means.assign(part.pulls.size(), 0);
      own.shares.resize(part.pulls.size());
      for (const Index i : unknowns) {
        part.panel.for_each(column_of(i), [&, k = plane_of(i)](Index row, double /*cell*/) {
          const double mass = own.rows.weight(row) * (own.shares[to_size(row)] = own.rows.probability(row, k));
          part.pulls[to_size(row)] = -mass * own.means[to_size(row)];
          part.bends[to_size(row)] = mass * own.rows.rest(row, k);
        });
      }
    });
  }

  void end(std::span<const Index> unknowns, const Eigen::VectorXd& moves) override {
    for_each_part(unknowns, [&](Part& part, Classes& own) {
      for (const Index i : unknowns) {
        if (moves[i] == 0) continue;
        part.panel.for_each(column_of(i), [&, by = moves[i]](Index row, double cell) {
          own.means[to_size(row)] += own.shares[to_size(row)] * by * cell;
        });
      }
    });
  }

 private:
  struct Classes {
    ClassRows<T> rows;
    std::vector<double> shares;  // each row's probability of the present class
    std::vector<double> means;   // of each row's scores, under the moves of earlier classes
  };

  void write_bends(Index i) override {
    for_each_part({&i, 1}, [&](Part& part, Classes& own) {
      part.panel.for_each(column_of(i), [&, k = plane_of(i)](Index row, double /*cell*/) {
        part.bends[to_size(row)] = own.rows.weight(row) * own.rows.probability(row, k) * own.rows.rest(row, k);
      });
    });
  }

  /// For work on the cells of these unknowns, whose rows are read out of order.
  void for_each_part(std::span<const Index> unknowns, FunctionRef<void(Part&, Classes&)> body) {
    double cells = 0;
    for (const Index i : unknowns) cells += to_double(length(i));
    parallel_for(std::ssize(parts_), part_count(cost::drawn_row * cells) > 1 ? problem_.threads : 1,
                 [&](Index number) { body(parts_[to_size(number)], classes_[to_size(number)]); });
  }

  Index plane_of(Index i) const { return set_.unknowns()[to_size(i)].plane; }

  Eigen::VectorXd sum_in_slots(FunctionRef<void(Index, T*)> add) {
    return sum_over_parts([&](Index number, int worker, double* picked) {
      T* sums = sums_[to_size(worker)].reserve(slots_.size);
      std::fill_n(sums, slots_.size, T{0});
      add(number, sums);
      for (Index i = 0; i < set_.size(); ++i) picked[i] = sums[slots_.of_unknowns[to_size(i)]];
    });
  }

  ClassSlots slots_;
  std::vector<Classes> classes_;
  std::vector<Buffer<T>> sums_;  // of each worker
  Buffer<T> moves_;
};

/// Cells are kept in `float` unless they are to be `precise`.
inline std::unique_ptr<SetHessian> set_hessian(const Context& context, const WorkingSet& set, bool precise) {
  if (context.problem.planes == 1) return std::make_unique<SinglePlaneHessian>(context, set, precise);
  if (precise) return std::make_unique<SoftmaxHessian<double>>(context, set);
  return std::make_unique<SoftmaxHessian<float>>(context, set);
}

}  // namespace hyperplane::detail

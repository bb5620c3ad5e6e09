// Some rows of a working set's columns, with their probabilities, stored for products with the softmax Hessian. A row's
// share of it is
//   weight * (diag(p) - p p') times x x'
// A common column has unknowns in many classes, which go through a row together, in the lanes of a few packs. A rare
// one has an unknown or two, which go one by one. So all that a product reads out of order stays in cache.
#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include <hyperplane/solvers/detail/l1/working_set.hpp>

namespace hyperplane::detail {

/// Where a product keeps the number of each unknown: a wide column has a run of slots, one for each class and some to
/// fill whole packs, and the unknowns of the others have one each.
struct ClassSlots {
  /// A column's first slot, and where its unknowns' classes stand in `classes`, unless it is wide.
  struct Column {
    int slot;
    int first;
    int count;
    bool wide;
  };

  /// The widest pack has so many `lanes`.
  ClassSlots(const Problem& problem, const WorkingSet& set, Index lanes)
      : width(round_up(problem.planes, lanes)), columns(set.columns().size() + 1), classes(to_size(set.size())) {
    for (const Unknown& unknown : set.unknowns()) ++columns[to_size(unknown.column)].count;
    const Index most_narrow = problem.design.sparse() ? std::min<Index>(width / lanes, 8) : 0;
    for (Column& column : columns) {
      column.wide = column.count > most_narrow;
      if (column.wide) column.slot = static_cast<int>(std::exchange(size, size + width));
    }
    int listed = 0;
    for (Column& column : columns) {
      if (!column.wide) column.slot = static_cast<int>(std::exchange(size, size + column.count));
      column.first = std::exchange(listed, listed + column.count);
      column.count = 0;
    }
    for (const Unknown& unknown : set.unknowns()) {
      Column& column = columns[to_size(unknown.column)];
      classes[to_size(column.first + column.count)] = unknown.plane;
      of_unknowns.push_back(column.slot + (column.wide ? unknown.plane : column.count));
      ++column.count;
    }
  }

  Index width;
  Index size = 0;
  std::vector<Column> columns;  // the intercept's last
  std::vector<int> classes;
  std::vector<int> of_unknowns;
};

/// Rows count in an order of its own.
template <Real T>
class ClassRows {
 public:
  /// The tile has the set's columns.
  void fill(const Tile& tile, const ClassSlots& slots, bool intercept) {
    width_ = slots.width;
    block_rows_ = std::max<Index>(4, 2048 / width_);
    const auto for_each_cell = [&](Index row, const auto& visit) {
      tile.for_each_in_row(row, [&](Index col, double value) { visit(slots.columns[to_size(col)], value); });
      if (intercept) visit(slots.columns.back(), 1.0);
    };
    std::vector<int> lengths(to_size(tile.rows()));
    Index singles = 0;
    for (Index row = 0; row < tile.rows(); ++row) {
      for_each_cell(row, [&, &length = lengths[to_size(row)]](const ClassSlots::Column& column, double) {
        length += column.wide;
        singles += column.wide ? 0 : column.count;
      });
    }
    order_by(lengths);
    const bool sparse = tile.layout == Layout::sparse;
    const Index entries = std::accumulate(lengths.begin(), lengths.end(), Index{0});
    int* runs = runs_.reserve(sparse ? entries : lengths[0]);
    T* cells = cells_.reserve(entries);
    Single* single = singles_.reserve(singles);
    rows_.resize(lengths.size());
    block_starts_.clear();
    for (Index i = 0; i < tile.rows(); ++i) {
      if (i % block_rows_ == 0) block_starts_.push_back(single - singles_.data());
      Index size = 0;
      for_each_cell(order_[to_size(i)], [&, start = static_cast<int>(i % block_rows_ * width_)](
                                            const ClassSlots::Column& column, double value) {
        if (column.wide) {
          runs[size] = column.slot;
          cells[size++] = static_cast<T>(value);
          return;
        }
        for (int j = 0; j < column.count; ++j) {
          *single++ = {column.slot + j, start + slots.classes[to_size(column.first + j)], static_cast<T>(value)};
        }
      });
      rows_[to_size(i)] = {runs, cells, size};
      cells += size;
      if (sparse) runs += size;  // dense rows share theirs
    }
    block_starts_.push_back(singles);
  }

  /// Each row's number in the tile.
  std::span<const int> order() const { return order_; }

  /// Reads the probabilities at the latest point. The tile began with the problem's row `first`.
  void refresh(const Context& context, Index first) {
    const Problem& problem = context.problem;
    T* all = probabilities_.reserve(std::ssize(order_) * width_);
    facts_.resize(order_.size());
    std::vector<double> p(to_size(width_));
    for (Index row = first; row < first + std::ssize(order_); ++row) {
      const int place = places_[to_size(row - first)];
      const Index own = problem.target(row);
      context.curvature.write_probabilities(row, p.data());
      const double own_probability = std::exchange(p[to_size(own)], 0);
      const double rivals =
          dispatch([p = p.data(), out = all + place * width_, width = width_]<class Target>(Target) HYPERPLANE_KERNEL {
            using P = PackOf<double, Target>;
            P sum{};
            for (Index k = 0; k < width; k += P::lanes) {
              const P kept = if_less(P::load(p + k), P::all(negligible), P{}, P::load(p + k));
              kept.template cast<T>().store(out + k);
              sum = sum + kept;
            }
            return sum.sum();
          });
      all[place * width_ + own] = static_cast<T>(own_probability);
      facts_[to_size(place)] = {static_cast<T>(problem.row_weight(row)), static_cast<T>(rivals), static_cast<int>(own)};
    }
  }

  double weight(Index row) const { return facts_[to_size(row)].weight; }
  double probability(Index row, Index k) const { return probabilities_.data()[row * width_ + k]; }
  /// 1 - p, without cancellation.
  double rest(Index row, Index k) const {
    return k == facts_[to_size(row)].own ? facts_[to_size(row)].rivals : 1 - probability(row, k);
  }

  /// Adds the Hessian's diagonal to the slots, and writes each row's curvature in all classes together.
  void add_diagonal(T* sums, double* totals) const {
    gather<Power::two>(sums, [&]<class P>(const P&, Range rows, Range /*singles*/, T* bends) HYPERPLANE_KERNEL {
      for (Index i = rows.begin; i < rows.end; ++i, bends += width_) {
        const T* p = probabilities_.data() + i * width_;
        const Facts facts = facts_[to_size(i)];
        P total{};
        for (Index k = 0; k < width_; k += P::lanes) {
          const P bend = P::all(facts.weight) * P::load(p + k) * (P::all(1) - P::load(p + k));
          bend.store(bends + k);
          total = total + bend;
        }
        const T own = facts.weight * p[facts.own] * facts.rivals;
        totals[i] = total.sum() - std::exchange(bends[facts.own], own) + own;
      }
    });
  }

  /// Adds the Hessian times the slots `moves` to the slots `sums`.
  void add_product(const T* moves, T* sums) const {
    gather<Power::one>(
        sums, [&, width = width_]<class P>(const P&, Range rows, Range singles, T* block) HYPERPLANE_KERNEL {
          T* scores = block;
          for (Index i = rows.begin; i < rows.end; ++i, scores += width) {
            const SparseRow<T, int> row = rows_[to_size(i)];
            for (Index k = 0; k < width; k += P::lanes) {
              prefetch(probabilities_.data(), i * width + k);
              P sum{};
              for (Index j = 0; j < row.size; ++j) {
                sum = multiply_add(P::all(row.values[j]), P::load(moves + k + row.columns[j]), sum);
              }
              sum.store(scores + k);
            }
          }
          for (const Single& single : std::span(singles_.data() + singles.begin, to_size(singles.size()))) {
            block[single.place] += single.cell * moves[single.slot];
          }
          scores = block;
          for (Index i = rows.begin; i < rows.end; ++i, scores += width) {
            const T* p = probabilities_.data() + i * width;
            // Measured from the row's own class, a probability near 1 cancels nothing.
            const P own = P::all(scores[facts_[to_size(i)].own]);
            P terms{};
            for (Index k = 0; k < width; k += P::lanes) {
              terms = multiply_add(P::load(p + k), P::load(scores + k) - own, terms);
            }
            const P mean = P::all(terms.sum());
            const P weight = P::all(facts_[to_size(i)].weight);
            for (Index k = 0; k < width; k += P::lanes) {
              (weight * P::load(p + k) * (P::load(scores + k) - own - mean)).store(scores + k);
            }
          }
        });
  }

 private:
  /// Products with less would be subnormal, which is slow.
  static constexpr double negligible = sizeof(T) == 4 ? 1e-15 : 0;

  struct Facts {
    T weight;
    /// The probability of all classes but its own.
    T rivals;
    int own;
  };

  /// A cell of a column that is not wide, for one of its unknowns.
  struct Single {
    int slot;
    /// Of its row and class, in a block.
    int place;
    T cell;
  };

  /// The processor can foresee the ends of loops over rows that are equally long.
  void order_by(const std::vector<int>& lengths) {
    constexpr int longest = 64;
    int starts[longest + 2] = {};
    for (const int length : lengths) ++starts[std::min(length, longest) + 1];
    std::partial_sum(starts, starts + longest + 2, starts);
    order_.resize(lengths.size());
    places_.resize(lengths.size());
    for (std::size_t row = 0; row < lengths.size(); ++row) {
      places_[row] = starts[std::min(lengths[row], longest)]++;
      order_[to_size(places_[row])] = static_cast<int>(row);
    }
  }

  /// For each block of rows, `write(pack, rows, singles, block)` gives a run of factors to each row. Their products
  /// with the raised cells are added to the slots.
  template <Power Raised, class Write>
  void gather(T* sums, const Write& write) const {
    Buffer<T> room;
    dispatch(
        [&, sums, block = room.reserve(block_rows_ * width_), width = width_]<class Target>(Target) HYPERPLANE_KERNEL {
          using P = PackOf<T, Target>;
          const auto raised = [](T cell) HYPERPLANE_KERNEL { return Raised == Power::two ? cell * cell : cell; };
          for (Index number = 0; number + 1 < std::ssize(block_starts_); ++number) {
            const Range rows{number * block_rows_, std::min((number + 1) * block_rows_, std::ssize(rows_))};
            const Range singles{block_starts_[to_size(number)], block_starts_[to_size(number + 1)]};
            write(P{}, rows, singles, block);
            for (Index i = rows.begin; i < rows.end; ++i) {
              const SparseRow<T, int> row = rows_[to_size(i)];
              for (Index k = 0; k < width; k += P::lanes) {
                const P factor = P::load(block + (i - rows.begin) * width + k);
                for (Index j = 0; j < row.size; ++j) {
                  T* sum = sums + k + row.columns[j];
                  multiply_add(P::all(raised(row.values[j])), factor, P::load(sum)).store(sum);
                }
              }
            }
            for (const Single& single : std::span(singles_.data() + singles.begin, to_size(singles.size()))) {
              sums[single.slot] += raised(single.cell) * block[single.place];
            }
          }
        });
  }

  Index width_ = 0;
  Index block_rows_ = 0;
  std::vector<int> order_;
  std::vector<int> places_;  // the inverse of the order
  Buffer<int> runs_;
  Buffer<T> cells_;
  std::vector<SparseRow<T, int>> rows_;  // their cells of wide columns, by first slot
  Buffer<Single> singles_;
  std::vector<Index> block_starts_;  // among the singles
  Buffer<T> probabilities_;
  std::vector<Facts> facts_;
};

}  // namespace hyperplane::detail

// Sparse data as the exact solver wants it: no index twice in a row, and no more columns than it could fill. A weight
// of a column that never occurs is 0 at the optimum, if its bounds allow, so time and memory need only follow the
// others.
#pragma once

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include <hyperplane/math/detail/design/owned_rows.hpp>
#include <hyperplane/solvers/detail/problem.hpp>

namespace hyperplane::detail {

class CompactColumns {
 public:
  /// Whether a problem needs the copy. Processes must agree on the columns, so theirs all stay.
  static bool needed(const Problem& problem) {
    return problem.design.sparse() && (mostly_empty(problem) || repeats_an_index(problem));
  }

  explicit CompactColumns(const Problem& problem) : whole_(problem), compact_(problem) {
    std::vector<std::pair<int, double>> cells;
    if (mostly_empty(problem)) {
      for_each_row(problem.design, {0, problem.rows()},
                   [&](Row row) { columns_.insert(columns_.end(), row.columns, row.columns + row.size); });
      columns_.push_back(0);  // a problem needs a column
      for (int col = 0; problem.penalty.bounded() && col < problem.cols(); ++col) {
        if (problem.penalty.of(col).rest() != 0) columns_.push_back(col);
      }
      std::sort(columns_.begin(), columns_.end());
      columns_.erase(std::unique(columns_.begin(), columns_.end()), columns_.end());
    } else {
      columns_.resize(to_size(problem.cols()));
      std::iota(columns_.begin(), columns_.end(), 0);
    }
    rows_ = OwnedRows(std::ssize(columns_), true);
    for_each_row(problem.design, {0, problem.rows()}, [&](Row row) {
      cells.clear();
      for (Index i = 0; i < row.size; ++i) cells.emplace_back(row.columns[i], row.values[i]);
      std::stable_sort(cells.begin(), cells.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
      rows_.start_row();
      for (auto cell = cells.begin(); cell != cells.end();) {
        const int col = cell->first;
        double sum = 0;
        for (; cell != cells.end() && cell->first == col; ++cell) sum += cell->second;
        if (!is_finite(sum * sum)) reject_column(*problem.source, col);
        rows_.add(std::lower_bound(columns_.begin(), columns_.end(), col) - columns_.begin(), sum);
      }
    });
    compact_.design = rows_.finish();
    compact_.penalty = problem.penalty.of_columns(columns_);
  }

  const Problem& problem() const { return compact_; }

  Parameters pick(const Parameters& all) const {
    Parameters picked(compact_.size());
    for_each_run(
        [&](Index in_whole, Index in_compact) { std::copy_n(&all[in_whole], whole_.planes, &picked[in_compact]); });
    return picked;
  }

  void spread(const Parameters& picked, Parameters& all) const {
    all.setZero();
    for_each_run(
        [&](Index in_whole, Index in_compact) { std::copy_n(&picked[in_compact], whole_.planes, &all[in_whole]); });
  }

 private:
  using Row = SparseRow<double, int>;

  static void for_each_row(const Design& design, Range rows, FunctionRef<void(Row)> visit) {
    TileBuffer buffer;
    design.for_each_tile(rows, 1, buffer, [&](Index, const Tile& tile) {
      for (Index i = 0; i < tile.rows(); ++i) visit(tile.sparse.row(i));
    });
  }

  static bool mostly_empty(const Problem& problem) {
    const double entries = to_double(problem.rows()) * problem.design.row_entries();
    return !problem.distributed() && to_double(problem.cols()) > 1000 + 2 * entries;
  }

  static bool repeats_an_index(const Problem& problem) {
    const double work = 0.2 * to_double(problem.rows()) * problem.design.row_entries();
    return 0 < parallel_sum(problem.rows(), work, problem.threads, [&](Range rows) {
             bool repeats = false;
             std::vector<int> sorted;
             for_each_row(problem.design, rows, [&](Row row) {
               const int* end = row.columns + row.size;
               if (std::adjacent_find(row.columns, end, std::greater_equal()) == end) return;
               sorted.assign(row.columns, end);
               std::sort(sorted.begin(), sorted.end());
               repeats = repeats || std::adjacent_find(sorted.begin(), sorted.end()) != sorted.end();
             });
             return repeats ? 1.0 : 0.0;
           });
  }

  /// Calls `visit` with the places of each kept column's weights, and then of the intercepts.
  void for_each_run(FunctionRef<void(Index in_whole, Index in_compact)> visit) const {
    for (Index j = 0; j < compact_.cols(); ++j) visit(columns_[to_size(j)] * whole_.planes, j * whole_.planes);
    visit(whole_.weight_count(), compact_.weight_count());
  }

  const Problem& whole_;
  Problem compact_;
  std::vector<int> columns_;
  OwnedRows rows_{0, true};
};

}  // namespace hyperplane::detail

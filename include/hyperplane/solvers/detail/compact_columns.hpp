// Sparse data as the exact solver wants it: no index twice in a row, and no more columns than it could fill. A weight
// of a column that never occurs is 0 at the optimum, if its bounds allow, so time and memory need only follow the
// others.
#pragma once

#include <algorithm>
#include <functional>
#include <limits>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include <hyperplane/core/detail/argsort.hpp>
#include <hyperplane/solvers/detail/problem.hpp>
#include <hyperplane/solvers/report.hpp>

namespace hyperplane::detail {

class CompactColumns {
 public:
  /// The columns to copy, if a problem needs that. Processes must agree on the columns, so theirs all stay.
  static std::optional<std::vector<int>> needed(const Problem& problem) {
    if (!problem.design.sparse()) return std::nullopt;
    if (mostly_empty(problem)) return columns_that_count(problem);
    if (!repeats_an_index(problem)) return std::nullopt;
    std::vector<int> all(to_size(problem.cols()));
    std::iota(all.begin(), all.end(), 0);
    return all;
  }

  /// Keeps the ascending `columns`. Their rows are `tidy` if none has an index twice.
  CompactColumns(const Problem& problem, std::vector<int> columns, bool tidy)
      : whole_(problem),
        compact_(problem),
        columns_(std::move(columns)),
        starts_(to_size(problem.rows() + 1)),
        counts_(to_size(problem.rows())) {
    if (!mostly_empty(problem)) {
      places_.assign(to_size(problem.cols()), -1);
      for (std::size_t j = 0; j < columns_.size(); ++j) places_[to_size(columns_[j])] = static_cast<int>(j);
    }
    // Each part of the rows has room for all its cells, and leaves the end of that untouched.
    const Index parts = std::min(problem.rows(), part_count(to_double(problem.rows()) * problem.design.row_entries()));
    std::vector<Index> firsts{0};
    for (Index part = 0; part < parts; ++part) {
      firsts.push_back(firsts.back() + 1);
      for_each_row(problem.design, part_of(problem.rows(), part, parts), [&](Row row) { firsts.back() += row.size; });
    }
    if (firsts.back() > std::numeric_limits<int>::max()) {
      fail("x needs a copy, which would have more than the limit of 2147483647 entries; use fewer rows");
    }
    indices_.reserve(firsts.back());
    values_.reserve(firsts.back());
    parallel_for(parts, problem.threads,
                 [&](Index part) { copy_rows(part_of(problem.rows(), part, parts), firsts[to_size(part)], tidy); });
    starts_.back() = std::accumulate(counts_.begin(), counts_.end(), 0);  // it is read only as the count of all cells
    compact_.design = Design(CompressedRows<double, int>{problem.rows(), std::ssize(columns_), starts_.data(),
                                                         counts_.data(), indices_.data(), values_.data()});
    compact_.penalty = problem.penalty.of_columns(columns_);
  }

  /// Has `fit` solve the copy. `all` holds the start and receives the result.
  Report solve(Parameters& all, FunctionRef<Report(const Problem&, Parameters&)> fit) const {
    Parameters picked(compact_.size());
    for_each_run(
        [&](Index in_whole, Index in_compact) { std::copy_n(&all[in_whole], whole_.planes, &picked[in_compact]); });
    Report report = fit(compact_, picked);
    all.setZero();
    for_each_run(
        [&](Index in_whole, Index in_compact) { std::copy_n(&picked[in_compact], whole_.planes, &all[in_whole]); });
    return report;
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

  static std::vector<int> columns_that_count(const Problem& problem) {
    std::vector<int> columns{0};  // a problem needs a column
    for_each_row(problem.design, {0, problem.rows()},
                 [&](Row row) { columns.insert(columns.end(), row.columns, row.columns + row.size); });
    for (int col = 0; problem.penalty.bounded() && col < problem.cols(); ++col) {
      if (problem.penalty.of(col).rest() != 0) columns.push_back(col);
    }
    std::sort(columns.begin(), columns.end());
    columns.erase(std::unique(columns.begin(), columns.end()), columns.end());
    return columns;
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

  /// -1 for a column that is left out.
  int place_of(int col) const {
    if (!places_.empty()) return places_[to_size(col)];
    const auto found = std::lower_bound(columns_.begin(), columns_.end(), col);
    return found != columns_.end() && *found == col ? static_cast<int>(found - columns_.begin()) : -1;
  }

  template <class Visit>
  static void for_each_cell(Row row, const Visit& visit) {
    for (Index i = 0; i < row.size; ++i) visit(row.columns[i], row.values[i]);
  }

  /// Visits each of a row's columns once, with the sum of its cells.
  void for_each_sum(Row row, FunctionRef<void(int, double)> visit) const {
    const std::vector<Index> order = argsort(row.size, [&](Index i) { return row.columns[i]; });
    for (auto cell = order.begin(); cell != order.end();) {
      const int col = row.columns[*cell];
      double sum = 0;
      for (; cell != order.end() && row.columns[*cell] == col; ++cell) sum += row.values[*cell];
      if (!is_finite(sum * sum)) reject_column(*whole_.source, col);
      visit(col, sum);
    }
  }

  void copy_rows(Range rows, Index next, bool tidy) {
    std::size_t number = to_size(rows.begin);
    const auto add = [&](int col, double value) {  // written in any case, since a branch here cannot be predicted
      const int place = indices_.data()[next] = place_of(col);
      values_.data()[next] = value;
      next += place >= 0 && value != 0;
    };
    for_each_row(whole_.design, rows, [&](Row row) {
      starts_[number] = static_cast<int>(next);
      tidy ? for_each_cell(row, add) : for_each_sum(row, add);
      counts_[number] = static_cast<int>(next) - starts_[number];
      ++number;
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
  std::vector<int> places_;  // of each column among those, unless there are far too many
  std::vector<int> starts_;
  std::vector<int> counts_;
  Buffer<int> indices_;
  Buffer<double> values_;
};

}  // namespace hyperplane::detail

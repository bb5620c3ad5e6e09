// The design matrix: the one seam between the caller's data and the code that passes over it. It hands out tiles, so
// only the small loaders here are compiled for each kind of input.
#pragma once

#include <algorithm>
#include <functional>
#include <limits>
#include <memory>
#include <span>
#include <vector>

#include <hyperplane/core/detail/parallel.hpp>
#include <hyperplane/math/detail/design/tile.hpp>

namespace hyperplane::detail {

/// Rows in a run, or from a list.
struct RowSet {
  Index first = 0;
  Index count = 0;
  const Index* list = nullptr;

  Index operator[](Index i) const { return list ? list[i] : first + i; }

  /// Up to `most` of these, after the first `skipped`.
  RowSet part(Index skipped, Index most) const {
    return {first + skipped, std::min(most, count - skipped), list ? list + skipped : nullptr};
  }
};

/// Up to `most` of so many rows, at even distances.
HYPERPLANE_NOINLINE inline std::vector<Index> spread_rows(Index rows, Index most) {
  std::vector<Index> picks(to_size(std::min(rows, most)));
  for (Index i = 0; i < std::ssize(picks); ++i) picks[to_size(i)] = (2 * i + 1) * rows / (2 * std::ssize(picks));
  return picks;
}

inline Index bytes_between(const void* from, const void* to) {
  return reinterpret_cast<std::intptr_t>(to) - reinterpret_cast<std::intptr_t>(from);
}

template <Number T>
Tile load_tile(Strided<const T> x, RowSet rows, Layout layout, TileBuffer& buffer) {
  if constexpr (std::is_same_v<T, double>) {
    if (!rows.list && (layout == Layout::rows ? x.col_step : x.row_step) == 1) {
      return {layout, x.middle_rows(rows.first, rows.count), {}, rows.count * x.row_step};
    }
  }
  const Strided<double> tile = dense_in(buffer.values, rows.count, x.cols, layout);
  if (!rows.list) {
    copy(x.middle_rows(rows.first, rows.count), tile);
    if (x.col_step == 1) {
      const Index to_next_rows = bytes_between(tile.data, x.at(rows.first + rows.count));
      return {layout, tile.read_only(), {}, to_next_rows / Index{sizeof(double)}, true};
    }
  } else if (x.col_step == 1) {
    for (Index i = 0; i < rows.count; ++i) {
      const T* later = x.at(rows.list[std::min(i + 1 + 256 / (x.cols + 1), rows.count - 1)]);
      for (Index col = 0; col < std::min<Index>(x.cols, 4096 / Index{sizeof(T)}); col += 64 / Index{sizeof(T)}) {
        prefetch(later, col);
      }
      if (layout == Layout::rows) {
        copy(x.middle_rows(rows.list[i], 1), tile.middle_rows(i, 1));
      } else {
        for (Index col = 0; col < x.cols; ++col) tile(i, col) = static_cast<double>(x.at(rows.list[i])[col]);
      }
    }
  } else {
    for (Index col = 0; col < x.cols; ++col) {
      for (Index i = 0; i < rows.count; ++i) {
        const T* cell = x.at(rows.list[i], col);
        prefetch(cell, x.col_step);
        tile(i, col) = static_cast<double>(*cell);
      }
    }
  }
  return {layout, tile.read_only(), {}, 0};
}

template <Number T, class Column>
Tile load_tile(CompressedRows<T, Column> x, RowSet rows, TileBuffer& buffer) {
  // Points at the caller's numbers if they have the right type, and else converts them.
  const auto as_type = []<class From, class To>(const From* from, Index count, To*& room) -> const To* {
    if constexpr (std::is_same_v<From, To>) {
      return from;
    } else {
      std::transform(from, from + count, room, [](From value) { return static_cast<To>(value); });
      return std::exchange(room, room + count);
    }
  };
  Index entries = 0;
  if constexpr (!std::is_same_v<T, double> || !std::is_same_v<Column, int>) {
    for (Index i = 0; i < rows.count; ++i) entries += x.row(rows[i]).size;
  }
  int* columns = buffer.columns.reserve(entries);
  double* values = buffer.values.reserve(entries);
  auto* tile = buffer.sparse_rows.reserve(rows.count);
  for (Index i = 0; i < rows.count; ++i) {
    const auto row = x.row(rows[i]);
    tile[i] = {as_type(row.columns, row.size, columns), as_type(row.values, row.size, values), row.size};
  }
  return {Layout::sparse, {}, {tile, rows.count}, 0};
}

/// Some or all rows of the caller's matrix, which must outlive it. Copies are cheap and share the data.
class Design {
 public:
  using Loader = std::function<Tile(RowSet, Range, Layout, TileBuffer&)>;

  /// Sparse rows that are made as they are needed.
  Design(Loader load, Index rows, Index cols, double row_entries)
      : load_(std::move(load)), rows_(rows), cols_(cols), row_entries_(row_entries) {}

  template <class View>
  explicit Design(const View& view)
      : load_([view](RowSet rows, [[maybe_unused]] Range cols, Layout layout, TileBuffer& buffer) {
          if constexpr (is_dense_view<View>) {
            return load_tile(view.middle_cols(cols.begin, cols.size()), rows, layout, buffer);
          } else {
            return load_tile(view, rows, buffer);
          }
        }),
        rows_(view.rows),
        cols_(view.cols),
        row_entries_(to_double(entry_count(view)) / to_double(std::max<Index>(view.rows, 1))) {
    if (cols_ > std::numeric_limits<int>::max()) fail("x has ", cols_, " columns; the limit is 2147483647");
    if constexpr (is_dense_view<View>) {
      // Short rows would spend their time summing lanes, so they are transposed tile by tile.
      layout_ = view.col_step == 1 && cols_ >= 24 ? Layout::rows : Layout::columns;
      if constexpr (std::is_same_v<typename View::Scalar, float>) floats_ = view;
    }
  }

  Index rows() const { return rows_; }
  Index cols() const { return cols_; }
  Layout layout() const { return layout_; }
  bool sparse() const { return layout_ == Layout::sparse; }

  bool holds_floats() const { return floats_.data != nullptr; }

  /// The mean count of numbers stored in a row.
  double row_entries() const { return row_entries_; }

  /// A row's number in the caller's matrix.
  Index source_row(Index row) const { return selection_ ? (*selection_)[to_size(row)] : row; }

  /// Views `count` hyperplanes at `data`, one in each row, in the storage order that this design's tiles work with.
  template <class T>
  Strided<T> planes(T* data, Index count) const {
    return sparse() ? row_major(data, cols_, count).transposed() : row_major(data, count, cols_);
  }

  /// How many rows a tile should have, with so many scores for each.
  HYPERPLANE_NOINLINE Index tile_rows(Index planes) const {
    const Index row_size = planes + (sparse() ? 0 : cols_);
    if (layout_ == Layout::columns) {  // long runs suit the memory, as long as the tile stays in the second cache
      return std::clamp<Index>(8192 / row_size / 32 * 32, row_size > 1024 ? 64 : 128, 512);
    }
    const Index in_second_cache = std::clamp<Index>(65536 / row_size / 8 * 8, 8, 32);
    return std::clamp<Index>(4096 / row_size / 32 * 32, in_second_cache, 512);
  }

  /// The given rows, valid until `buffer` is used again. Sparse data ignores `layout`.
  HYPERPLANE_NOINLINE Tile tile(RowSet rows, Layout layout, TileBuffer& buffer) const {
    if (selection_ && !rows.list) {
      rows.list = selection_->data() + rows.first;
    } else if (selection_) {
      Index* sources = buffer.row_numbers.reserve(rows.count);
      for (Index i = 0; i < rows.count; ++i) sources[i] = source_row(rows.list[i]);
      rows.list = sources;
    }
    return load_(rows, {0, cols_}, layout, buffer);
  }
  Tile tile(RowSet rows, TileBuffer& buffer) const { return tile(rows, layout_, buffer); }

  /// A row where it lies, or null unless the data has contiguous rows of `float`.
  const float* float_row(Index row) const { return floats_.col_step == 1 ? floats_.at(source_row(row)) : nullptr; }

  /// Dense rows in `float`.
  RoughTile rough_tile(Range rows, TileBuffer& buffer) const {
    if (!selection_ && (layout_ == Layout::rows ? floats_.col_step : floats_.row_step) == 1) {
      return {floats_.middle_rows(rows.begin, rows.size()), {0, rows.size() * floats_.row_step}};
    }
    const Strided<float> cells = dense_in(buffer.rough, rows.size(), cols_, layout_);
    if (layout_ == Layout::rows && float_row(0)) {
      for (Index i = 0; i < rows.size(); ++i) std::copy_n(float_row(rows.begin + i), cols_, cells.at(i));
      return {cells.read_only()};
    }
    const Tile wide = tile({rows.begin, rows.size()}, buffer);
    copy(wide.dense, cells);
    if (wide.ahead == 0 || wide.copied || layout_ != Layout::rows) return {cells.read_only()};
    const Index next = bytes_between(cells.data, wide.dense.at(rows.size())) / Index{sizeof(float)};
    return {cells.read_only(), {next, next + wide.ahead}};
  }

  /// All rows of some columns of dense data.
  Strided<const double> slab(Range cols, TileBuffer& buffer) const {
    return load_({0, rows_, selection_ ? selection_->data() : nullptr}, cols, layout_, buffer).dense;
  }

  /// Calls `visit(first_row, tile)` for the tiles that cover `rows`.
  template <class Visit>
  void for_each_tile(Range rows, Index planes, TileBuffer& buffer, const Visit& visit) const {
    const Index step = tile_rows(planes);
    for (Index first = rows.begin; first < rows.end; first += step) {
      visit(first, tile({first, std::min(step, rows.end - first)}, buffer));
    }
  }

  /// A design of just these rows. No data is copied.
  Design select(std::vector<Index> rows) const {
    for (Index& row : rows) row = source_row(row);
    Design part = *this;
    part.rows_ = std::ssize(rows);
    part.selection_ = std::make_shared<const std::vector<Index>>(std::move(rows));
    return part;
  }

  /// The same rows, loaded once into `buffer` if they are dense and few enough to stay in cache between passes.
  Design cached(TileBuffer& buffer) const {
    constexpr Index cache_numbers = Index{1} << 20;
    if (sparse() || rows_ * cols_ > cache_numbers) return *this;
    Design loaded(tile({0, rows_}, buffer).dense);
    loaded.layout_ = layout_;
    loaded.copyable_ = true;
    return loaded;
  }

  /// The same rows, of which a fit may keep a copy: the library has made them itself.
  Design allowing_copies() const {
    Design same = *this;
    same.copyable_ = true;
    return same;
  }
  bool allows_copies() const { return copyable_ && !sparse() && !selection_; }

  /// The same rows, with a copy in `buffer` for rough tiles. It must allow copies.
  Design with_floats(Buffer<float>& buffer, int threads) const {
    const Strided<float> cells = dense_in(buffer, rows_, cols_, layout_);
    parallel_ranges(rows_, to_double(rows_ * cols_), threads, [&](Range rows) {
      TileBuffer loaded;
      for_each_tile(rows, 1, loaded,
                    [&](Index first, const Tile& tile) { copy(tile.dense, cells.middle_rows(first, tile.rows())); });
    });
    Design both = *this;
    both.floats_ = cells.read_only();
    return both;
  }

 private:
  Loader load_;
  std::shared_ptr<const std::vector<Index>> selection_;
  Strided<const float> floats_;  // all of the caller's rows, if they are at hand in this type
  bool copyable_ = false;
  Index rows_;
  Index cols_;
  double row_entries_;
  Layout layout_ = Layout::sparse;
};

/// Throws for the first NaN or infinity. Passes call it only once their sums have shown that there may be one, so clean
/// data is never scanned.
inline void reject_non_finite(const Design& design) {
  TileBuffer buffer;
  design.for_each_tile({0, design.rows()}, 1, buffer, [&](Index first, const Tile& tile) {
    for (Index i = 0; i < tile.rows(); ++i) {
      tile.for_each_in_row(i,
                           [&](Index col, double value) { check_feature(value, design.source_row(first + i), col); });
    }
  });
}

/// For a column whose sum of squares is not finite.
[[noreturn]] inline void reject_column(const Design& design, Index col) {
  reject_non_finite(design);
  fail("column ", col, " of x holds numbers too large to square; divide the column by a constant");
}

/// Returns `use(design)` for the rows of any Eigen matrix.
template <Features X, class Use>
decltype(auto) with_design(const X& x, const Use& use) {
  return with_view(x, [&](const auto& view) { return use(Design(view)); });
}

}  // namespace hyperplane::detail

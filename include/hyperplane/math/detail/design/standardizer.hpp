// Tiles restated: columns picked, measured from their centres and scaled. Sparse tiles stay sparse.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include <hyperplane/math/detail/design/design.hpp>

namespace hyperplane::detail {

/// A column that is measured from `centre` instead of from 0.
struct Shift {
  int column;
  double centre;
  /// All its cells equal the centre, so that whatever sums over it give is rounding noise.
  bool constant = false;
};

enum class Power { one, two };

/// out = ((x - centre) * scale * row_factor) ^ power, where the runs of both are rows or columns alike.
template <Power Raised, bool RunsAreRows, Real T>
void standardize_runs(Strided<const double> x, const double* centres, const double* scales, const double* row_factors,
                      Strided<T> out) {
  dispatch([=]<class Target>(Target) HYPERPLANE_KERNEL {
    for (Index run = 0; run < x.rows; ++run) {
      const double* from = x.at(run);
      T* to = out.at(run);
      const double own_centre = RunsAreRows ? 0 : centres[run];
      const double own_factor = RunsAreRows ? (row_factors ? row_factors[run] : 1) : scales[run];
      const double* factors = RunsAreRows ? scales : row_factors;
      for_each_pack<PackOf<double, Target>>(x.cols, [=]<class P>(const P&, Index i) HYPERPLANE_KERNEL {
        P value = (P::load(from + i) - (RunsAreRows ? P::load(centres + i) : P::all(own_centre))) * P::all(own_factor);
        if (factors) value = value * P::load(factors + i);
        (Raised == Power::two ? value * value : value).template cast<T>().store(to + i);
      });
    }
  });
}

class Standardizer {
 public:
  /// Keeps the ascending `columns`, or all if there is no list. `scales` has one entry per column of the design, or
  /// none for 1.
  Standardizer(const Design& design, std::span<const Shift> shifts, std::span<const double> scales = {},
               const std::vector<int>* columns = nullptr)
      : cols_(columns ? std::ssize(*columns) : design.cols()), columns_(columns), scaled_(!scales.empty()) {
    untouched_ = design.sparse() && shifts.empty() && scales.empty() && !columns;
    if (untouched_) return;
    places_.assign(to_size(design.cols()), -1);
    centres_.assign(to_size(cols_), 0);
    scales_.assign(to_size(cols_), 1);
    for (std::size_t place = 0; place < to_size(cols_); ++place) {
      const std::size_t column = columns ? to_size((*columns)[place]) : place;
      places_[column] = static_cast<int>(place);
      if (!scales.empty()) scales_[place] = scales[column];
    }
    for (const Shift& shift : shifts) {
      const int place = places_[to_size(shift.column)];
      if (place < 0) continue;
      centres_[to_size(place)] = shift.centre;
      shifted_.push_back(place);
    }
  }

  Index cols() const { return cols_; }
  double centre(Index place) const { return untouched_ ? 0 : centres_[to_size(place)]; }

  /// Writes a dense copy of any tile. `out` has the tile's layout, or contiguous rows if it is sparse. `row_factors`
  /// may be null.
  template <Power Raised = Power::one, Real T>
  void write(const Tile& tile, const double* row_factors, Strided<T> out, TileBuffer& buffer) const {
    Strided<const double> x = tile.dense;
    if (tile.layout == Layout::sparse || columns_) x = pick_columns(tile, buffer.factors);
    if (tile.layout == Layout::columns) {
      standardize_runs<Raised, false>(x.transposed(), centres_.data(), scales_.data(), row_factors, out.transposed());
    } else {
      standardize_runs<Raised, true>(x, centres_.data(), scales_.data(), row_factors, out);
    }
  }

  /// The restated tile, in `buffer`. A sparse row lists every shifted column first, and then its other entries.
  template <Power Raised = Power::one>
  Tile apply(const Tile& tile, TileBuffer& buffer) const {
    if (tile.layout != Layout::sparse) {
      const Strided<double> out = dense_in(buffer.values, tile.rows(), cols_, tile.layout);
      write<Raised>(tile, nullptr, out, buffer);
      return {tile.layout, out.read_only(), {}, 0};
    }
    if (untouched_ && Raised == Power::one) return tile;
    Index room = tile.rows() * std::ssize(shifted_) + 1;
    for (Index i = 0; i < tile.rows(); ++i) room += tile.sparse.row(i).size;
    int* columns = buffer.columns.reserve(room);
    double* values = buffer.values.reserve(room);
    auto* rows = buffer.sparse_rows.reserve(tile.rows());
    for (Index i = 0; i < tile.rows(); ++i) {
      const auto row = untouched_ ? tile.sparse.row(i) : restate(tile.sparse.row(i), columns, values);
      if constexpr (Raised == Power::two) {
        std::transform(row.values, row.values + row.size, values, [](double value) { return value * value; });
      }
      rows[i] = {row.columns, values, row.size};
      columns += row.size;
      values += row.size;
    }
    return {Layout::sparse, {}, {rows, tile.rows()}, 0};
  }

 private:
  Strided<const double> pick_columns(const Tile& tile, Buffer<double>& buffer) const {
    const bool by_column = tile.layout == Layout::columns;
    const Strided<double> picked = dense_in(buffer, tile.rows(), cols_, by_column ? Layout::columns : Layout::rows);
    if (by_column) {
      for (Index j = 0; j < cols_; ++j) {
        std::copy_n(tile.dense.at(0, columns_->data()[j]), tile.rows(), picked.at(0, j));
      }
      return picked.read_only();
    }
    for (Index i = 0; i < tile.rows(); ++i) {
      double* row = picked.at(i);
      if (tile.layout == Layout::rows) {
        std::transform(columns_->begin(), columns_->end(), row, [from = tile.dense.at(i)](int j) { return from[j]; });
        continue;
      }
      std::fill_n(row, cols_, 0.0);
      for_each_in_row(tile.sparse, i, [&](Index column, double value) {
        if (const int place = places_[to_size(column)]; place >= 0) row[place] += value;
      });
    }
    return picked.read_only();
  }

  SparseRow<double, int> restate(SparseRow<double, int> row, int* columns, double* values) const {
    Index size = 0;
    for (const int place : shifted_) {
      columns[size] = place;
      values[size++] = -centres_[to_size(place)];
    }
    for (Index entry = 0; entry < row.size; ++entry) {
      const int place = places_[to_size(row.columns[entry])];
      if (!shifted_.empty() && place >= 0 && centres_[to_size(place)] != 0) {
        values[std::lower_bound(shifted_.begin(), shifted_.end(), place) - shifted_.begin()] += row.values[entry];
      } else {  // written in any case and kept only if picked, since a branch here cannot be predicted
        columns[size] = place;
        values[size] = row.values[entry];
        size += place >= 0;
      }
    }
    for (Index entry = 0; entry < size && scaled_; ++entry) values[entry] *= scales_[to_size(columns[entry])];
    return {columns, values, size};
  }

  Index cols_;
  const std::vector<int>* columns_;
  bool scaled_;
  bool untouched_;
  std::vector<int> places_;  // of each of the design's columns among those kept, or -1
  std::vector<double> centres_;
  std::vector<double> scales_;
  std::vector<int> shifted_;
};

}  // namespace hyperplane::detail

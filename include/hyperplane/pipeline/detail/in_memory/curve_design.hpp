// A table's rows as a design whose splines are unfolded tile by tile, so that memory does not depend on the knots.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <hyperplane/data/detail/encoding/encoder.hpp>
#include <hyperplane/math/detail/design/design.hpp>

namespace hyperplane::detail {

/// Takes rows in which a spline's first feature holds its position, and the others nothing.
class SplineUnfolder {
 public:
  explicit SplineUnfolder(const Encoding& encoding) : first_segment_(to_size(encoding.features()), -1) {
    encoding.for_each_curve([&](const EncodedColumn& column, const Spline& spline, Index first) {
      if (spline.features() > 0) add(spline, first + column.number()->first_curve_feature());
    });
    starts_.push_back(std::ssize(features_));
  }

  /// The folded rows and this must outlive it.
  Design design(const SparseMatrix<double>& folded) const {
    const double entries = to_double(entries_in(folded, {0, folded.rows()})) / to_double(folded.rows());
    return {[this, &folded](RowSet rows, Range, Layout, TileBuffer& buffer) { return tile(folded, rows, buffer); },
            folded.rows(), folded.cols(), entries};
  }

 private:
  using Entry = SparseMatrix<double>::InnerIterator;

  /// Every feature is linear along a segment. The last knot has a segment of its own.
  void add(const Spline& spline, Index first) {
    first_segment_[to_size(first)] = std::ssize(starts_);
    for (Index k = 0; k <= spline.segments(); ++k) {
      std::vector<double> at_start(to_size(spline.features()));
      std::vector<double> at_end(at_start.size());
      spline.for_each_feature(to_double(k), [&](Index j, double value) { at_start[to_size(j)] = value; });
      spline.for_each_feature(to_double(std::min(k + 1, spline.segments())),
                              [&](Index j, double value) { at_end[to_size(j)] = value; });
      for (const bool inside : {false, true}) {
        starts_.push_back(std::ssize(features_));
        for (std::size_t j = 0; j < at_start.size(); ++j) {
          if (at_start[j] == 0 && (!inside || at_end[j] == 0)) continue;
          features_.push_back(static_cast<int>(first) + static_cast<int>(j));
          values_.push_back(at_start[j]);
          slopes_.push_back(at_end[j] - at_start[j]);
        }
      }
    }
  }

  /// The terms of an entry that holds a position. On a knot there are fewer than beside it.
  Range terms_of(const Entry& entry) const {
    const auto knot = static_cast<Index>(entry.value());
    const auto list = to_size(first_segment_[to_size(entry.col())] + 2 * knot + (entry.value() > to_double(knot)));
    return {starts_[list], starts_[list + 1]};
  }

  bool is_position(const Entry& entry) const { return first_segment_[to_size(entry.col())] >= 0; }

  Index entries_in(const SparseMatrix<double>& folded, RowSet rows) const {
    Index count = 0;
    for (Index i = 0; i < rows.count; ++i) {
      for (Entry entry(folded, rows[i]); entry; ++entry) count += is_position(entry) ? terms_of(entry).size() : 1;
    }
    return count;
  }

  Tile tile(const SparseMatrix<double>& folded, RowSet rows, TileBuffer& buffer) const {
    const Index room = entries_in(folded, rows);
    int* columns = buffer.columns.reserve(room);
    double* values = buffer.values.reserve(room);
    auto* const unfolded = buffer.sparse_rows.reserve(rows.count);
    for (Index i = 0; i < rows.count; ++i) {
      Index size = 0;
      for (Entry entry(folded, rows[i]); entry; ++entry) {
        if (!is_position(entry)) {
          columns[size] = entry.index();
          values[size++] = entry.value();
          continue;
        }
        const Range terms = terms_of(entry);
        const double along = entry.value() - to_double(static_cast<Index>(entry.value()));
        for (std::size_t term = to_size(terms.begin); term < to_size(terms.end); ++term) {
          columns[size] = features_[term];
          values[size++] = values_[term] + along * slopes_[term];
        }
      }
      unfolded[i] = {columns, values, size};
      columns += size;
      values += size;
    }
    return {Layout::sparse, {}, {unfolded, rows.count}, 0};
  }

  std::vector<Index> first_segment_;  // for a spline's first feature, its first list of terms; else -1
  std::vector<Index> starts_;         // of those lists, two for each knot
  std::vector<int> features_;
  std::vector<double> values_;
  std::vector<double> slopes_;
};

/// Returns `use(design)` for some rows of a table. Splines that take little room are written out, which is faster.
template <class Use>
auto with_table_design(const Encoder& encoder, const Table& table, const Placement& placement, const RowNumbers& rows,
                       int threads, const Use& use) {
  constexpr double few_cells = 250'000;
  Index splines = 0;
  encoder.encoding().for_each_curve(
      [&](const auto&, const Spline& spline, Index) { splines += spline.features() > 0; });
  EncodingWarnings expected;
  if (!encoder.is_sparse() || to_double(splines) * to_double(std::ssize(rows)) <= few_cells) {
    return std::visit([&](const auto& x) { return with_design(x, use); },
                      encoder.encode(table, placement, rows, expected, threads));
  }
  const FeatureMatrix folded = encoder.encode(table, placement, rows, expected, threads, Splines::folded);
  return use(SplineUnfolder(encoder.encoding()).design(std::get<SparseMatrix<double>>(folded)));
}

}  // namespace hyperplane::detail

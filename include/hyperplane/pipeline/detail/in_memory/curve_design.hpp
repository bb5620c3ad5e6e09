// A table's rows as a design whose splines are unfolded tile by tile, so that memory does not depend on the knots.
#pragma once

#include <algorithm>
#include <cstring>
#include <vector>

#include <hyperplane/data/detail/encoding/encoder.hpp>
#include <hyperplane/math/detail/design/design.hpp>

namespace hyperplane::detail {

/// Takes rows in which a spline's first feature holds its position, and the others nothing.
class SplineUnfolder {
 public:
  explicit SplineUnfolder(const Encoding& encoding) : first_list_(to_size(encoding.features()), -1) {
    encoding.for_each_curve([&](const EncodedColumn& column, const Spline& spline, Index first) {
      if (spline.features() > 0) add(spline, first + column.number()->first_curve_feature());
    });
    starts_.push_back(std::ssize(features_));
    features_.resize(features_.size() + batch);
    values_.resize(features_.size());
    slopes_.resize(features_.size());
  }

  /// The folded rows, which are compressed, and this must outlive it.
  Design design(const SparseMatrix<double>& folded) const {
    double entries = 0;
    for (Index i = 0; i < folded.nonZeros(); ++i) {
      const Index list = first_list_[to_size(folded.innerIndexPtr()[i])];
      entries += list < 0 ? 1 : to_double(terms_at(list, folded.valuePtr()[i]).size());
    }
    return {[this, &folded](RowSet rows, Range, Layout, TileBuffer& buffer) { return tile(folded, rows, buffer); },
            folded.rows(), folded.cols(), entries / to_double(folded.rows())};
  }

 private:
  /// Terms are copied so many at a time, past the end of their list, because its length cannot be predicted.
  static constexpr int batch = 8;
  using Batch = Eigen::Array<double, batch, 1>;

  /// Each knot gets a list of the terms on it, and one of those up to the next knot, which are linear.
  void add(const Spline& spline, Index first) {
    first_list_[to_size(first)] = std::ssize(starts_);
    Index longest = 0;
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
        longest = std::max<Index>(longest, std::ssize(features_) - starts_.back());
      }
    }
    most_terms_ += longest;
  }

  Range terms_at(Index first_list, double position) const {
    const auto knot = static_cast<Index>(position);
    const auto list = to_size(first_list + 2 * knot + (position > to_double(knot)));
    return {starts_[list], starts_[list + 1]};
  }

  Tile tile(const SparseMatrix<double>& folded, RowSet rows, TileBuffer& buffer) const {
    const int* const row_starts = folded.outerIndexPtr();
    Index room = rows.count * most_terms_ + batch;
    for (Index i = 0; i < rows.count; ++i) room += row_starts[rows[i] + 1] - row_starts[rows[i]];
    int* columns = buffer.columns.reserve(room);
    double* values = buffer.values.reserve(room);
    auto* const unfolded = buffer.sparse_rows.reserve(rows.count);
    for (Index i = 0; i < rows.count; ++i) {
      Index size = 0;
      for (SparseMatrix<double>::InnerIterator entry(folded, rows[i]); entry; ++entry) {
        size += unfold(entry.index(), entry.value(), columns + size, values + size);
      }
      unfolded[i] = {columns, values, size};
      columns += size;
      values += size;
    }
    return {Layout::sparse, {}, {unfolded, rows.count}, 0};
  }

  /// Writes the entries that a folded one stands for, and returns their count.
  HYPERPLANE_INLINE Index unfold(int feature, double value, int* columns, double* values) const {
    const Index list = first_list_[to_size(feature)];
    if (list < 0) {
      *columns = feature;
      *values = value;
      return 1;
    }
    const Range terms = terms_at(list, value);
    const double along = value - to_double(static_cast<Index>(value));
    for (Index done = 0; done < terms.size(); done += batch) {
      const std::size_t term = to_size(terms.begin + done);
      std::memcpy(columns + done, &features_[term], batch * sizeof(int));
      Batch::Map(values + done) = Batch::Map(&values_[term]) + along * Batch::Map(&slopes_[term]);
    }
    return terms.size();
  }

  std::vector<Index> first_list_;  // of terms, for a spline's first feature; else -1
  std::vector<Index> starts_;      // of those lists
  std::vector<int> features_;
  std::vector<double> values_;
  std::vector<double> slopes_;
  Index most_terms_ = 0;  // in a row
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

// The features that a fit without a penalty can give finite and unique weights.
//
// A feature that follows from those before it is left out, as R leaves out an aliased column. A rare level that lacks
// a class would have an infinite weight, so it shares the weight of its category's commonest level.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include <hyperplane/data/remarks.hpp>
#include <hyperplane/evaluation/detail/inference/information.hpp>
#include <hyperplane/evaluation/inference_options.hpp>
#include <hyperplane/math/detail/design/owned_rows.hpp>
#include <hyperplane/model/model.hpp>

namespace hyperplane::detail {

/// A run of features that are 0 or 1, and of which a row has one at most. Rows with none are of the base level.
struct Indicators {
  Range features;
  std::string base_name;
};

/// Whether each row of a Gram matrix follows from those that precede it in `order`: a Cholesky factorisation that skips
/// the rows whose pivots vanish.
inline std::vector<char> aliased(const Matrix<double>& gram, const std::vector<Index>& order) {
  constexpr double least_pivot = 1e-9;  // as a share of the diagonal
  std::vector<char> follows(to_size(gram.rows()));
  std::vector<Index> kept;
  Matrix<double> lower(gram.rows(), gram.rows());
  for (const Index next : order) {
    const Index count = std::ssize(kept);
    double* const row = &lower(count, 0);
    for (Index i = 0; i < count; ++i) row[i] = (gram(next, kept[to_size(i)]) - dot(row, &lower(i, 0), i)) / lower(i, i);
    const double pivot = gram(next, next) - dot(row, row, count);
    if (pivot <= least_pivot * gram(next, next)) {
      follows[to_size(next)] = true;
    } else {
      row[count] = std::sqrt(pivot);
      kept.push_back(next);
    }
  }
  return follows;
}

class IdentifiableFeatures {
 public:
  /// The rows of a fit. `y` counts its classes from 0, and no weight is 0.
  struct Rows {
    const Design& x;
    std::span<const int> y;
    RowWeights weights;
    Index classes;
  };

  /// `names` has one for each feature. `rows.x` must outlive this object.
  IdentifiableFeatures(const Rows& rows, const std::vector<Indicators>& categories, const Names& names, bool intercept,
                       int threads)
      : design_(rows.x), column_of_(to_size(rows.x.cols())) {
    const std::vector<Pool> pools = find_pools(rows, categories);
    const std::vector<char> follows = aliased(
        whole_gram(rows.x, far_columns(rows.x, intercept, threads), rows.weights, threads), order_of(pools, intercept));
    std::vector<Index> shares_with = all_rows(rows.x.cols());
    Names left_out;
    for (std::size_t feature = 0; feature < shares_with.size(); ++feature) {
      if (!follows[feature]) continue;
      shares_with[feature] = none;
      left_out.push_back(names[feature]);
    }
    if (!left_out.empty()) {
      notes_.push_back(concat("left out ", listed(left_out), left_out.size() > 1 ? ": each is" : ": it is",
                              " constant, or follows from other features"));
    }
    for (const Pool& pool : pools) join(pool, names, shares_with);
    number_columns(shares_with);
    if (features_.empty()) {  // a fit needs a column, and its own verdict then tells what is wrong
      notes_.clear();
      number_columns(all_rows(rows.x.cols()));
    }
    if (std::ssize(features_) < rows.x.cols()) copy_rows(rows.x);
  }

  IdentifiableFeatures(const IdentifiableFeatures&) = delete;
  IdentifiableFeatures& operator=(const IdentifiableFeatures&) = delete;

  /// The rows, with a column for each weight that is to be fitted.
  const Design& design() const { return design_; }
  const Names& notes() const { return notes_; }

  /// From a model of `design()` to one of all features.
  Model<double> widened(const Model<double>& model) const {
    Matrix<double> weights(model.weights().rows(), std::ssize(column_of_));
    for (Index plane = 0; plane < weights.rows(); ++plane) {
      for (Index feature = 0; feature < weights.cols(); ++feature) {
        const Index column = column_of_[to_size(feature)];
        weights(plane, feature) = column == none ? 0 : model.weights()(plane, column);
      }
    }
    return model.with_hyperplanes(std::move(weights), model.intercepts());
  }

  Inference widened(Inference inference) const {
    for (Coefficient& row : inference.coefficients) {
      if (row.feature != Coefficient::intercept) row.feature = features_[to_size(row.feature)];
    }
    append(inference.notes, notes_);
    return inference;
  }

  /// From settings for all features to those for `design()`.
  InferenceOptions narrowed(InferenceOptions settings) const {
    const auto narrow = [&](auto& values) {
      if (values.size() == 0) return;
      const auto all = values;
      values.resize(static_cast<decltype(values.size())>(features_.size()));
      std::transform(features_.begin(), features_.end(), values.data(),
                     [&](Index feature) { return all.data()[feature]; });
    };
    narrow(settings.feature_names);
    narrow(settings.offsets);
    narrow(settings.scales);
    return settings;
  }

 private:
  static constexpr Index none = -1;

  /// Levels of one category, each as its feature, or `none` for the base.
  struct Pool {
    const Indicators* category;
    std::vector<Index> rare;
    Index host;
  };

  /// The weight of each class's rows: for each feature where it is not 0, and then for each category's base level.
  static Matrix<double> class_tallies(const Rows& rows, const std::vector<Indicators>& categories) {
    const Index cols = rows.x.cols();
    Matrix<double> tallies = Matrix<double>::Zero(cols + std::ssize(categories), rows.classes);
    std::vector<Index> category_of(to_size(cols), none);
    for (Index i = 0; i < std::ssize(categories); ++i) {
      std::fill_n(category_of.begin() + categories[to_size(i)].features.begin, categories[to_size(i)].features.size(),
                  i);
    }
    std::vector<Index> levels(categories.size());
    TileBuffer buffer;
    rows.x.for_each_tile({0, rows.x.rows()}, 1, buffer, [&](Index first, const Tile& tile) {
      for (Index i = 0; i < tile.rows(); ++i) {
        std::iota(levels.begin(), levels.end(), cols);
        tile.for_each_in_row(i, [&](Index feature, double value) {
          if (value != 0 && category_of[to_size(feature)] != none) {
            levels[to_size(category_of[to_size(feature)])] = feature;
          }
        });
        for (const Index level : levels) {
          tallies(level, rows.y[to_size(first + i)]) += weight_of(rows.weights, first + i);
        }
      }
    });
    return tallies;
  }

  /// A common level that lacks a class is a finding, which pooling would hide.
  static std::vector<Pool> find_pools(const Rows& rows, const std::vector<Indicators>& categories) {
    constexpr double few_rows = 10;
    constexpr double small_share = 0.02;
    const double total = checked_total_weight(rows.weights, rows.x.rows());
    const double most_rare = std::max(small_share * total, few_rows / rows_per_weight(rows.x.rows(), total));
    const Matrix<double> tallies = class_tallies(rows, categories);
    std::vector<Pool> pools;
    for (const Indicators& category : categories) {
      Pool pool{&category, {}, none};
      double host_size = 0;
      const auto weigh = [&](Index level, Index tally) {
        const double* const sizes = &tallies(tally, 0);
        const double size = std::accumulate(sizes, sizes + rows.classes, 0.0);
        if (std::find(sizes, sizes + rows.classes, 0.0) != sizes + rows.classes) {
          if (size > 0 && size <= most_rare) pool.rare.push_back(level);
        } else if (size > host_size) {
          host_size = size;
          pool.host = level;
        }
      };
      weigh(none, rows.x.cols() + (&category - categories.data()));
      for (Index feature = category.features.begin; feature < category.features.end; ++feature) weigh(feature, feature);
      if (host_size > 0 && !pool.rare.empty()) pools.push_back(std::move(pool));
    }
    return pools;
  }

  /// The intercept, the levels to be pooled, and the other features. Were such a level left out as an alias, the
  /// features that it follows from would still set its rows apart.
  std::vector<Index> order_of(const std::vector<Pool>& pools, bool intercept) const {
    std::vector<char> pooled(column_of_.size());
    for (const Pool& pool : pools) {
      for (const Index level : pool.rare) {
        if (const Index lost = level == none ? pool.host : level; lost != none) pooled[to_size(lost)] = true;
      }
    }
    std::vector<Index> order = all_rows(design_.cols());
    std::stable_partition(order.begin(), order.end(), [&](Index feature) { return pooled[to_size(feature)]; });
    if (intercept) order.insert(order.begin(), design_.cols());
    return order;
  }

  /// If the base is among the rare levels, their host becomes the base.
  void join(const Pool& pool, const Names& names, std::vector<Index>& shares_with) {
    const auto name = [&](Index level) { return level == none ? pool.category->base_name : names[to_size(level)]; };
    if (pool.rare.front() == none) shares_with[to_size(pool.host)] = none;
    Names rare;
    for (const Index level : pool.rare) {
      if (level != none && shares_with[to_size(level)] == none) continue;  // it is left out already
      rare.push_back(name(level));
      if (level != none) shares_with[to_size(level)] = pool.host == none ? none : shares_with[to_size(pool.host)];
    }
    if (rare.empty()) return;
    notes_.push_back(concat("pooled ", listed(rare), " with ", in_quotes(name(pool.host)),
                            rare.size() > 1 ? ": each is" : ": it is",
                            " rare and lacks a class, so no finite weight is best"));
  }

  void number_columns(const std::vector<Index>& shares_with) {
    for (Index feature = 0; feature < std::ssize(shares_with); ++feature) {
      if (shares_with[to_size(feature)] == feature) features_.push_back(feature);
    }
    std::transform(shares_with.begin(), shares_with.end(), column_of_.begin(), [&](Index owner) {
      return owner == none ? none : std::lower_bound(features_.begin(), features_.end(), owner) - features_.begin();
    });
  }

  /// Features that share a column are levels of one category, so a row has one of them at most.
  void copy_rows(const Design& x) {
    OwnedRows& copy = copy_.emplace(std::ssize(features_), x.sparse());
    TileBuffer buffer;
    x.for_each_tile({0, x.rows()}, 1, buffer, [&](Index /*first*/, const Tile& tile) {
      for (Index i = 0; i < tile.rows(); ++i) {
        copy.start_row();
        tile.for_each_in_row(i, [&](Index feature, double value) {
          if (value != 0 && column_of_[to_size(feature)] != none) copy.add(column_of_[to_size(feature)], value);
        });
      }
    });
    design_ = copy.finish();
  }

  Design design_;
  std::optional<OwnedRows> copy_;
  std::vector<Index> column_of_;  // each feature's column, or none
  std::vector<Index> features_;   // each column's own feature
  Names notes_;
};

}  // namespace hyperplane::detail

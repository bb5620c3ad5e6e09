// Stratified folds as row weights, and the fitting and scoring of one of them.
#pragma once

#include <exception>
#include <functional>
#include <mutex>
#include <vector>

#include <hyperplane/classifiers/classifiers.hpp>
#include <hyperplane/classifiers/detail/labelling.hpp>
#include <hyperplane/data/detail/group_parts.hpp>
#include <hyperplane/data/split.hpp>
#include <hyperplane/evaluation/detail/tuning/fold_source.hpp>
#include <hyperplane/evaluation/metrics.hpp>
#include <hyperplane/math/detail/design/moments.hpp>

namespace hyperplane::detail {

/// Calls `visit(first, matrix)` with a few of `rows` at a time, as an Eigen matrix.
template <class Visit>
void for_each_block(const Design& design, const RowNumbers& rows, const Visit& visit) {
  TileBuffer buffer;
  const Index step = 4 * design.tile_rows(1);
  for (Index first = 0; first < std::ssize(rows); first += step) {
    const Index count = std::min(step, std::ssize(rows) - first);
    const Tile tile = design.tile({0, count, rows.data() + first}, Layout::rows, buffer);
    if (!design.sparse()) {
      const Eigen::OuterStride<> stride(tile.dense.row_step);
      visit(first, Matrix<double>::Map(tile.dense.data, count, design.cols(), stride));
      continue;
    }
    std::vector<Index> starts{0};
    std::vector<Index> columns;
    std::vector<double> values;
    for (Index i = 0; i < count; ++i) {
      const auto row = tile.sparse.row(i);
      columns.insert(columns.end(), row.columns, row.columns + row.size);
      values.insert(values.end(), row.values, row.values + row.size);
      starts.push_back(std::ssize(values));
    }
    visit(first, Eigen::Map<const Eigen::SparseMatrix<double, Eigen::RowMajor, Index>>(
                     count, design.cols(), starts.back(), starts.data(), columns.data(), values.data()));
  }
}

/// One fold, while it is worked on.
struct Fold {
  int number;
  const Design& design;
  AnyTrainer trainer;
  /// 0 for the rows that are held out.
  std::vector<double> training_weights;
  const RowNumbers& held_out;
};

class Folds {
 public:
  /// Rows of weight 0 are in no fold.
  Folds(const LabelsView& y, const NumbersView& weights, const FoldOptions& options) : weights_(to_size(y.size())) {
    checked_total_weight(weights, y.size());
    check_groups(options.groups, y.size());
    RowNumbers counted;
    for (Index row = 0; row < y.size(); ++row) {
      if ((weights_[to_size(row)] = weight_of(weights, row)) > 0) counted.push_back(row);
    }
    Labels labels(std::ssize(counted));
    std::transform(counted.begin(), counted.end(), labels.data(), [&](Index row) { return y[row]; });
    const Labels folds =
        stratified_folds(labels, options.count, options.seed, options.class_names, groups_of(options.groups, counted));
    held_out_.resize(to_size(options.count));
    for (Index i = 0; i < folds.size(); ++i) held_out_[to_size(folds[i])].push_back(counted[to_size(i)]);
  }

  Index count() const { return std::ssize(held_out_); }

  /// Calls `work(fold)` for each fold that is `wanted(number)`. Folds of one matrix run side by side while there
  /// are enough to go round, and the rest share the threads. A function's matrices are made one at a time.
  void for_each(const AnyTrainer& trainer, const FoldSource& x, const std::function<bool(int)>& wanted,
                const std::function<void(Fold&)>& work) const {
    if (x.shared) return share_out(trainer, *x.shared, wanted, work);
    for (int number = 0; number < count(); ++number) {
      if (!wanted(number)) continue;
      x.make(training_rows(number), [&](const Design& design) { run(number, trainer, design, work); });
    }
  }

 private:
  std::vector<double> training_weights(int number) const {
    std::vector<double> weights = weights_;
    for (const Index row : held_out_[to_size(number)]) weights[to_size(row)] = 0;
    return weights;
  }

  RowNumbers training_rows(int number) const {
    const std::vector<double> weights = training_weights(number);
    RowNumbers rows;
    for (Index row = 0; row < std::ssize(weights); ++row) {
      if (weights[to_size(row)] > 0) rows.push_back(row);
    }
    return rows;
  }

  void run(int number, const AnyTrainer& trainer, const Design& design, const std::function<void(Fold&)>& work) const {
    check_not_transposed(design.rows(), design.cols(), std::ssize(weights_));
    check_row_count("y", weights_.size(), design.rows());
    Fold fold{number, design, trainer, training_weights(number), held_out_[to_size(number)]};
    work(fold);
  }

  void share_out(const AnyTrainer& trainer, const Design& design, const std::function<bool(int)>& wanted,
                 const std::function<void(Fold&)>& work) const {
    std::vector<int> numbers;
    for (int number = 0; number < count(); ++number) {
      if (wanted(number)) numbers.push_back(number);
    }
    AnyTrainer each = trainer;
    each.options.threads = 1;
    // Once the callback has thrown or said stop, the other folds end the same way without asking it.
    std::mutex callback_mutex;
    std::exception_ptr thrown;
    bool wanted_more = true;
    if (trainer.options.progress) {
      each.options.progress = [&](const Progress& progress) {
        const std::scoped_lock lock(callback_mutex);
        if (thrown) std::rethrow_exception(thrown);
        try {
          return wanted_more = wanted_more && trainer.options.progress(progress);
        } catch (...) {
          thrown = std::current_exception();
          throw;
        }
      };
    }
    const Index rest = std::ssize(numbers) % thread_count(trainer.options.threads);
    parallel_for(std::ssize(numbers) - rest, trainer.options.threads,
                 [&](Index i) { run(numbers[to_size(i)], each, design, work); });
    std::for_each(numbers.end() - rest, numbers.end(), [&](int number) { run(number, trainer, design, work); });
  }

  std::vector<double> weights_;
  std::vector<RowNumbers> held_out_;
};

/// Scores of a cancelled fit would mislead, so that is an error.
inline Fit<double> uncancelled(Fit<double> fit) {
  if (fit.report.stop == Stop::cancelled) fail("the progress callback stopped the cross-validation");
  return fit;
}

/// The fit to a fold's training rows.
inline Fit<double> fit_fold(const Fold& fold, const LabelsView& y) {
  return uncancelled(
      fit_design<double>(fold.trainer.rule, fold.trainer.options, fold.design, y, fold.training_weights));
}

/// Calls `visit(first, matrix)` for the held-out rows, and names a bad cell by its place in the caller's matrix.
template <class Visit>
void for_each_held_out_block(const Fold& fold, const Visit& visit) {
  try {
    for_each_block(fold.design, fold.held_out, visit);
  } catch (const Error&) {
    reject_non_finite(fold.design.select(fold.held_out));
    throw;
  }
}

}  // namespace hyperplane::detail

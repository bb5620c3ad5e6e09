// Choosing the rows to hold out, and to score, as they pass.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include <hyperplane/pipeline/detail/chunked/chunked_file.hpp>

namespace hyperplane::detail {

/// Picks a share of the rows: one at random from each run of a class's rows, or else the file's last.
class RowPicker {
 public:
  /// With `spares_first`, every class keeps a row.
  RowPicker(const ChunkedFile& data, double share, const SplitOptions& split, bool spares_first)
      : share_(share),
        shuffle_(split.shuffle),
        random_(split.seed + to_size(data.earlier_rows)),
        runs_(data.file().class_names.size()),
        before_last_(data.file().rows - to_nearest_index(share * to_double(data.file().rows)) - data.earlier_rows) {
    for (Run& run : runs_) run.pick = std::max<double>(spares_first, draw(run));
  }

  bool operator()(int label) {
    if (share_ == 0) return false;
    if (!shuffle_) return before_last_-- <= 0;
    Run& run = runs_[to_size(label)];
    if (run.rows++ < run.pick) return false;
    run.pick = draw(run);
    return true;
  }

 private:
  struct Run {
    double rows = 0;
    double draws = 0;
    double pick = 0;
  };

  double draw(Run& run) { return share_ == 0 ? 0 : std::floor((run.draws++ + random_.uniform()) / share_); }

  double share_;
  bool shuffle_;
  Random random_;
  std::vector<Run> runs_;
  Index before_last_;
};

enum class RowUse { fitted, scored, fitted_and_scored, withheld };

/// Says of each labelled row of a share, in order, what becomes of it. A copy says the same again.
using RowPlan = std::function<RowUse(int label, std::uint64_t group)>;

/// Holds out a `share` of the rows, to score them.
inline RowPlan hold_out_rows(const ChunkedFile& data, double share, const SplitOptions& split) {
  return [picker = RowPicker(data, share, split, true)](int label, std::uint64_t /*group*/) mutable {
    return picker(label) ? RowUse::scored : RowUse::fitted;
  };
}

/// Holds out whole groups. A group may be too large to hold, so only a `share` of all rows is scored.
inline RowPlan hold_out_groups(const ChunkedFile& data, double share, const SplitOptions& split) {
  return [held_out = data.groups()->held_out(split.test_fraction), loose_rows = hold_out_rows(data, share, split),
          sample = RowPicker(data, share / split.test_fraction, split, false)](int label, std::uint64_t group) mutable {
    if (group == 0) return loose_rows(label, group);
    if (!held_out(group)) return RowUse::fitted;
    return sample(label) ? RowUse::scored : RowUse::withheld;
  };
}

/// Sets a `share` of the rows that `plan` fits aside, as if to score them, and withholds all others.
inline RowPlan sample_fitted_rows(const ChunkedFile& data, const RowPlan& plan, double share, std::uint64_t seed) {
  return [plan, picker = RowPicker(data, share, {.seed = seed}, false)](int label, std::uint64_t group) mutable {
    return plan(label, group) == RowUse::fitted && picker(label) ? RowUse::scored : RowUse::withheld;
  };
}

/// Fits all rows, and scores a `share` of them.
inline RowPlan fit_all_rows(const ChunkedFile& data, double share, std::uint64_t seed) {
  return [picker = RowPicker(data, share, {.seed = seed}, false)](int label, std::uint64_t /*group*/) mutable {
    return picker(label) ? RowUse::fitted_and_scored : RowUse::fitted;
  };
}

}  // namespace hyperplane::detail

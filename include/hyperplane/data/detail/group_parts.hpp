// Dealing whole groups of rows to the parts of a split, or to folds, so that each part gets its share of each class.
//
// The groups come in random order, and each goes to the part p where it adds least to the chi-squared distance
// sum over p and k of (n_pk - s_p n_k)^2 / (s_p n_k), for the parts' shares s_p and the classes' sizes n_k. All rows
// together count as one more class. This is Sainte-Lague's apportionment, with groups for seats.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include <hyperplane/core/detail/class_index.hpp>
#include <hyperplane/core/random.hpp>
#include <hyperplane/data/dataset.hpp>

namespace hyperplane::detail {

/// The rows that have each value, by ascending value.
inline std::vector<RowNumbers> rows_by_value(const Labels& values) {
  const ClassIndex index(distinct_labels(LabelsView(values)));
  std::vector<RowNumbers> rows(to_size(index.size()));
  for (Index row = 0; row < values.size(); ++row) rows[to_size(index.find(values[row], row))].push_back(row);
  return rows;
}

inline void check_groups(const Labels& groups, Index rows) {
  if (groups.size() != 0 && groups.size() != rows) {
    fail("groups has ", groups.size(), " values for ", rows, " rows; give one for each row, or none");
  }
}

/// Whether a split cannot part these rows. With no `groups`, each row is a group of its own.
inline bool is_one_group(const RowNumbers& rows, const Labels& groups) {
  if (groups.size() == 0) return rows.size() == 1;
  return std::all_of(rows.begin(), rows.end(), [&](Index row) { return groups[row] == groups[rows[0]]; });
}

class GroupDealer {
 public:
  /// Only the parts from `first_held_out` on are ever held out, and so must not get the whole of a class.
  GroupDealer(const Labels& y, const std::vector<double>& shares, std::size_t first_held_out)
      : y_(y), classes_(distinct_labels(LabelsView(y))), sizes_(to_size(classes_.size())) {
    for (Index row = 0; row < y.size(); ++row) ++sizes_[class_of(row)];
    for (const double share : shares) {
      parts_.push_back({share, parts_.size() >= first_held_out, std::vector<double>(sizes_.size())});
    }
  }

  /// Each row's part.
  Labels deal(const Labels& groups, Random& random) && {
    std::vector<RowNumbers> members = rows_by_value(groups);
    random.shuffle(members);
    Labels part_of_row(y_.size());
    for (const RowNumbers& rows : members) {
      const std::size_t best = best_part(tally(rows), to_double(std::ssize(rows)));
      for (const Index row : rows) {
        part_of_row[row] = static_cast<int>(best);
        ++parts_[best].sizes[class_of(row)];
        ++parts_[best].rows;
      }
    }
    return part_of_row;
  }

 private:
  struct Part {
    double share;
    bool held_out;
    std::vector<double> sizes;
    double rows = 0;
  };

  /// The classes in a group, each with its count.
  using Tally = std::vector<std::pair<std::size_t, double>>;

  std::size_t class_of(Index row) const { return to_size(classes_.find(y_[row], row)); }

  Tally tally(const RowNumbers& rows) const {
    std::vector<int> labels;
    for (const Index row : rows) labels.push_back(y_[row]);
    std::sort(labels.begin(), labels.end());
    Tally counts;
    for (const int label : labels) {
      const std::size_t k = to_size(classes_.find(label, 0));
      if (counts.empty() || counts.back().first != k) counts.emplace_back(k, 0);
      ++counts.back().second;
    }
    return counts;
  }

  std::size_t best_part(const Tally& counts, double rows) const {
    const auto rise = [](double held, double added, double all) { return added * (2 * held + added) / all; };
    std::optional<std::pair<double, std::size_t>> best;
    for (std::size_t p = 0; p < parts_.size(); ++p) {
      const Part& part = parts_[p];
      double cost = rise(part.rows, rows, to_double(y_.size()));
      bool takes_a_class = false;
      for (const auto& [k, count] : counts) {
        cost += rise(part.sizes[k], count, sizes_[k]);
        takes_a_class = takes_a_class || part.sizes[k] + count == sizes_[k];
      }
      if (!(takes_a_class && part.held_out) && (!best || cost / part.share < best->first)) {
        best = {cost / part.share, p};
      }
    }
    if (!best) fail("the groups do not make folds that each leave every class to train on; use more folds");
    return best->second;
  }

  const Labels& y_;
  ClassIndex classes_;
  std::vector<double> sizes_;
  std::vector<Part> parts_;
};

}  // namespace hyperplane::detail

// The column that says how much each row counts.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include <hyperplane/core/detail/row_weights.hpp>
#include <hyperplane/data/detail/layout/column_names.hpp>

namespace hyperplane::detail {

/// A weight is how often its row was seen. But where weights average below 1, they cannot be counts, so rules that ask
/// for some number of rows take them times this factor.
inline double rows_per_weight(Index rows, double weight) {
  return weight > 0 ? std::max(1.0, to_double(rows) / weight) : 1;
}

class WeightColumn {
 public:
  /// Each row counts once.
  WeightColumn() = default;

  /// The same if the name is empty.
  WeightColumn(const TableLayout& layout, std::string_view name, Index label) {
    if (name.empty()) return;
    position_ = ColumnFinder(layout)(name);
    if (position_ == label) {
      fail(in_quotes(layout.name(label)), " is the label, so it cannot be the `.weight`",
           layout.has_header ? "" : "; name the right one with `.label`");
    }
  }

  std::optional<Index> position() const { return position_; }

  double of(const Table& table, Index row) const {
    if (!position_) return 1;
    const Cell cell = table.cell(row, *position_);
    const std::optional<double> weight = table.number(cell);
    if (weight && is_weight(*weight) && *weight <= 1e100) return *weight;
    if (cell.is_missing()) fail(table.place(row, *position_), " has no weight; give one, or 0 to leave the row out");
    fail(table.quote(row, *position_), " is not a weight, which is a number from 0 to 1e100");
  }

  /// Empty if each row counts once.
  std::vector<double> of(const Table& table, std::span<const Index> rows) const {
    std::vector<double> weights(position_ ? rows.size() : 0);
    for (std::size_t i = 0; i < weights.size(); ++i) weights[i] = of(table, rows[i]);
    return weights;
  }

  /// Those of the rows whose weight is not 0.
  std::vector<Index> counted(const Table& table, std::vector<Index> rows) const {
    if (position_) std::erase_if(rows, [&](Index row) { return of(table, row) == 0; });
    return rows;
  }

 private:
  std::optional<Index> position_;
};

}  // namespace hyperplane::detail

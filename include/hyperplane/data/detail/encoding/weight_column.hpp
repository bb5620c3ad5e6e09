// The column that says how much each row counts.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include <hyperplane/core/detail/row_weights.hpp>
#include <hyperplane/data/detail/layout/column_names.hpp>

namespace hyperplane::detail {

[[noreturn]] inline void refuse_weight_of_libsvm(const std::string& file) {
  fail(file, " is LIBSVM data, which has no column to be the `.weight`");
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

  /// Tells what became of the rows. The `total` is that of their weights.
  void note(const TableLayout& layout, Index counted, double total, Index weightless, Names& notes) const {
    if (!position_) return;
    if (counted == 0 && weightless > 0) fail(layout.file, ": every row has the weight 0");
    notes.push_back(concat("rows count by their ", in_quotes(layout.name(*position_)), ", which sums to ", total));
    if (weightless > 0) notes.push_back(concat("left out ", count_of(weightless, "row"), " of weight 0"));
  }

 private:
  std::optional<Index> position_;
};

}  // namespace hyperplane::detail

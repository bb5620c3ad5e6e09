// What a caller can tell the table reader, beyond what the file shows.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <hyperplane/data/dataset.hpp>

namespace hyperplane {

struct TableLayout;

enum class ColumnUse : char { unknown, unused, label, number, date, other };

/// What a model does with each column of such a table, or nothing if it cannot take the table.
using ColumnUses = std::function<std::vector<ColumnUse>(const TableLayout&)>;

/// How a table is written. What is left unset is told from its first lines.
struct TableFormat {
  std::optional<char> separator{};  ///< A space stands for any run of blanks.
  std::optional<char> decimal{};
  std::optional<bool> header{};
  Names missing{};            ///< More marks for a missing value, such as "-999" or "unknown".
  std::string date_format{};  ///< Such as "%d/%m/%Y". It settles the order of day, month and year.
};

/// What a file probably holds, such as the columns of the training file. It settles what a few lines cannot.
struct TableHints {
  Names columns{};
  Names values{};
  bool has_header = true;
  char decimal = '.';
  /// Set if the rows are for a model, whose own columns, kinds and decimal mark then decide.
  ColumnUses model{};
  /// Set if the label's cells list several: its name, or empty if that was not given.
  std::optional<std::string> label_of_lists{};
};

}  // namespace hyperplane

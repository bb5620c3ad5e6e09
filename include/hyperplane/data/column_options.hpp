// What a caller can say about a table's columns.
#pragma once

#include <string>

#include <hyperplane/data/remarks.hpp>
#include <hyperplane/data/table_format.hpp>

namespace hyperplane {

/// A column is given by its name, in any case, or by its position from 1.
struct ColumnOptions {
  std::string label{};  ///< If empty: the last column of a file with no header, or the only column that could be it.
  Names drop{};
  Names keep{};         ///< Columns to keep, and numbers to take as amounts, although they seem constant, ids or codes.
  Names categorical{};  ///< Columns whose values are levels, even if they are numbers.
  Names text{};         ///< Columns of free text.
  std::string weight{};       ///< The column that says how often each row was seen. It is no feature.
  std::string multi_label{};  ///< If a row can have any number of labels, what stands between them, such as "|".
  bool curves = false;        ///< Gives each column of numbers or dates a learned curve in place of its straight line.
  Names rising{};             ///< Columns whose curves never fall, for the positive class. Naming one sets `curves`.
  Names falling{};

  bool wants_curves() const { return curves || !rising.empty() || !falling.empty(); }

  /// What these options say of a file before it is read.
  TableHints hints() const {
    TableHints hints{.columns = label.empty() ? Names() : Names{label}};
    for (const Names* names : {&drop, &keep, &categorical, &text, &rising, &falling}) {
      detail::append(hints.columns, *names);
    }
    if (!weight.empty()) hints.columns.push_back(weight);
    if (!multi_label.empty()) hints.label_of_lists = label;
    return hints;
  }
};

}  // namespace hyperplane

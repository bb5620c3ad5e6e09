// Encodings that are learned from a table's text.
#pragma once

#include <hyperplane/data/detail/encoding/encoding_learner.hpp>

#include "support/files.hpp"

namespace support {

/// The encoding of a table whose label is its last column.
struct Learned {
  explicit Learned(const std::string& text, const hp::ColumnOptions& options = {},
                   const hp::detail::EncodingStyle& style = {}, const hp::TableFormat& format = {}) {
    const hp::Table table = table_of(text, format);
    hp::detail::EncodingLearner learner(table.layout(), table.width() - 1, options);
    learner.add(table);
    while (learner.starts_again()) learner.add(table);
    encoding = learner.finish(style, remarks);
  }

  hp::Matrix<double> encode(const std::string& text, const hp::TableFormat& format = {}) {
    const hp::Table table = table_of(text, format);
    hp::detail::EncodingWarnings surprises;
    const auto x = hp::detail::Encoder(encoding).encode(table, hp::detail::place(encoding, table.layout()),
                                                        hp::detail::all_rows(table.rows()), surprises);
    remarks.warnings = surprises.warnings(encoding);
    return std::visit([](const auto& rows) { return hp::Matrix<double>(rows); }, x);
  }

  hp::Encoding encoding;
  hp::Remarks remarks;
};

/// A table of 60 rows with the column `name`, beside one that is always kept.
template <class Value>
Learned with_column(const std::string& name, const Value& value, const hp::ColumnOptions& options = {}) {
  return Learned(
      lines(name + ",other,y", 60, [&](int i) { return hp::detail::concat(value(i), ',', i % 7, ',', i % 2); }),
      options);
}

}  // namespace support

// A table's fields as its file spells them. Its cells forget a few spellings, such as 1.5e3 and a mark of no value.
#pragma once

#include <vector>

#include <hyperplane/data/detail/text/text_file.hpp>
#include <hyperplane/data/table.hpp>

namespace hyperplane::detail {

/// Those of the given columns, row by row, without quotes or padding. `rows` was parsed from `chunk`.
inline Names written_fields(const Chunk& chunk, const Table& rows, const std::vector<Index>& columns) {
  Names written(to_size(rows.rows()) * columns.size());
  Fields fields(chunk.text, rows.layout().separator, chunk.first_line);
  for (std::size_t row = 0; row * columns.size() < written.size() && fields.next_record();) {
    if (fields.line() != rows.line(static_cast<Index>(row))) {
      fields.skip_record();
      continue;
    }
    for (Index column = 0; fields.in_record(); ++column) {
      const std::string_view field = fields.next();
      for (std::size_t i = 0; i < columns.size(); ++i) {
        if (columns[i] == column) written[row * columns.size() + i] = field;
      }
    }
    ++row;
  }
  return written;
}

}  // namespace hyperplane::detail

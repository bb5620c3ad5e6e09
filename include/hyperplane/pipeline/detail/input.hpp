// Opening a file of new rows for a pipeline.
#pragma once

#include <hyperplane/data/remarks.hpp>
#include <hyperplane/data/table_reader.hpp>
#include <hyperplane/pipeline/pipeline.hpp>

namespace hyperplane::detail {

/// Whether the file is in the LIBSVM format. A table's format, if any of it is given, says that it is not.
inline bool holds_libsvm(const TextFile& file, const TableFormat& format, bool expected = false) {
  return !format.separator && !format.decimal && !format.header && is_libsvm(file, expected);
}

inline bool holds_libsvm_for(const Pipeline& pipeline, const TextFile& file, const TableFormat& format) {
  const bool libsvm = holds_libsvm(file, format, !pipeline.encoding() && pipeline.model().features() > 1);
  if (libsvm && pipeline.encoding()) {
    fail(file.name(), " is a LIBSVM file, but the model takes a table with the columns ",
         listed(pipeline.encoding()->file_columns));
  }
  return libsvm;
}

/// Nothing if the model cannot take such a table.
inline std::vector<ColumnUse> column_uses(const Encoding& encoding, const TableLayout& layout) {
  Placement placement;
  try {
    placement = place(encoding, layout);
  } catch (const Error&) {
    return {};
  }
  std::vector<ColumnUse> uses(to_size(layout.width()), ColumnUse::unused);
  if (placement.label) uses[to_size(*placement.label)] = ColumnUse::label;
  for (std::size_t i = 0; i < encoding.columns.size(); ++i) {
    const auto& how = encoding.columns[i].how;
    uses[to_size(placement.columns[i])] = std::holds_alternative<NumberColumn>(how) ? ColumnUse::number
                                          : std::holds_alternative<DateColumn>(how) ? ColumnUse::date
                                                                                    : ColumnUse::other;
  }
  return uses;
}

inline TableHints hints_for(const Encoding& encoding, const Names& class_names) {
  constexpr std::size_t enough_levels = 1000;
  TableHints hints{.columns = encoding.has_header ? encoding.file_columns : Names(),
                   .values = class_names,
                   .has_header = encoding.has_header,
                   .decimal = encoding.decimal,
                   .model = [&encoding](const TableLayout& layout) { return column_uses(encoding, layout); }};
  for (const EncodedColumn& column : encoding.columns) {
    if (const auto* category = std::get_if<CategoryColumn>(&column.how)) {
      std::copy_n(category->levels.begin(), std::min(enough_levels, category->levels.size()),
                  std::back_inserter(hints.values));
    }
  }
  return hints;
}

inline TableFormat with_marks_of(const Encoding& encoding, TableFormat format) {
  append(format.missing, encoding.missing);
  return format;
}

/// A table of new rows, with its columns matched to a pipeline's.
struct PlacedTable {
  PlacedTable(const Pipeline& pipeline, TextFile file, const TableFormat& format)
      : encoder(pipeline.table_encoder()),
        reader(std::move(file), with_marks_of(encoder->encoding(), format),
               hints_for(encoder->encoding(), pipeline.class_names())),
        placement(place(encoder->encoding(), reader.layout())) {}

  Remarks remarks(const EncodingWarnings& surprises) const {
    Remarks remarks{reader.notes(), surprises.warnings(encoder->encoding())};
    if (placement.by_position) {
      remarks.notes.push_back(
          concat("matched the columns by position, ", placement.label ? "with" : "without", " the label"));
    }
    return remarks;
  }

  std::shared_ptr<const Encoder> encoder;
  TableReader reader;
  Placement placement;
};

}  // namespace hyperplane::detail

// Which mark a table's numbers have for decimals. Only its columns of numbers have a say.
#pragma once

#include <optional>

#include <hyperplane/data/detail/layout/known_names.hpp>
#include <hyperplane/data/detail/layout/sample.hpp>

namespace hyperplane::detail {

/// What one column shows.
struct MarkEvidence {
  Index points_lead = 0;  ///< Numbers that only a decimal point explains, such as 0.5, less those like 0,5.
  const SampleRecord* doubtful = nullptr;  ///< The first with a number such as 1.234, which either mark explains.

  MarkEvidence(const TableSample& sample, std::size_t first_row, Index column) {
    constexpr Index decisive = 10;
    for (const std::size_t i : sample.fitting_from(first_row)) {
      if (std::abs(points_lead) == decisive) break;
      const SampleRecord& record = sample.records[i];
      if (column >= record.size() || record[column].find_first_of(".,") == std::string::npos) continue;
      const auto point = formatted_number(record[column], '.');
      const auto comma = formatted_number(record[column], ',');
      points_lead += Index{point.has_value()} - Index{comma.has_value()};
      if (point && comma && *point != *comma && !doubtful) doubtful = &record;
    }
  }

  bool shows(char mark) const { return mark == '.' ? points_lead > 0 : points_lead < 0; }
};

/// The `expected` mark, which is a model's, holds unless the columns show the other. One column does not then overrule
/// it for a second that could go either way.
inline NumberStyle number_style(const TableSample& sample, std::size_t first_row, const TableLayout& layout,
                                const std::vector<ColumnUse>& uses, std::optional<char> expected) {
  const char usual = expected.value_or(sample.separator == ';' ? ',' : '.');
  const char other = usual == '.' ? ',' : '.';
  std::vector<std::pair<Index, MarkEvidence>> columns;
  Index for_usual = 0;
  Index for_other = 0;
  for (Index column = 0; column < std::ssize(uses); ++column) {
    if (uses[to_size(column)] != ColumnUse::number) continue;
    const MarkEvidence& seen = columns.emplace_back(column, MarkEvidence(sample, first_row, column)).second;
    for_usual += seen.shows(usual);
    for_other += seen.shows(other);
  }
  if (for_usual + for_other == 0) {
    const bool separator_disagrees = sample.separator == (usual == '.' ? ';' : ',');
    return {usual, expected ? !separator_disagrees : sample.separator == ','};
  }
  if (for_usual >= for_other) return {usual};
  for (const auto& [column, seen] : columns) {
    if (!seen.doubtful || seen.shows(other)) continue;
    const std::string& field = (*seen.doubtful)[column];
    if (!expected && field.find(usual) == std::string::npos) continue;
    fail(layout.file, " line ", seen.doubtful->line, ", column ", column + 1, ": ", in_quotes(field),
         " could have decimals or thousands, since other columns have a decimal ", other == '.' ? "point" : "comma",
         expected ? " and the training file had not" : "", "; name the decimal mark with `.decimal`");
  }
  return {other};
}

}  // namespace hyperplane::detail

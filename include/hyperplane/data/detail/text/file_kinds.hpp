// Telling a file that is not a table of UTF-8 text by its first bytes, so that the error can say what it is.
#pragma once

#include <string>
#include <string_view>

#include <hyperplane/data/detail/text/unicode.hpp>

namespace hyperplane::detail {

inline constexpr const char* how_to_decode = "; save it again as \"CSV UTF-8\", or convert it with `iconv`";

/// Weka's format opens with @relation, below any comments.
inline bool is_arff(std::string_view head) {
  const auto skip_to = [&](std::size_t place) { head.remove_prefix(std::min(place, head.size())); };
  for (skip_to(head.find_first_not_of(" \t\r\n")); head.starts_with('%'); skip_to(head.find_first_not_of(" \t\r\n"))) {
    skip_to(head.find_first_of("\r\n"));
  }
  const std::string_view keyword = head.substr(0, head.find_first_of(" \t"));
  return keyword == "@relation" || keyword == "@RELATION" || keyword == "@Relation";
}

/// What the file is and what to do about it, or nothing if it may be text to read. A signature that text could begin
/// with counts only in a file that is not text.
inline std::string foreign_kind(std::string_view head, bool is_text) {
  using namespace std::string_view_literals;
  struct Kind {
    std::string_view signature;
    const char* what;
    const char* fix;
  };
  constexpr const char* as_csv = "; save it as CSV";
  constexpr const char* unpack = "; unpack it first";
  static constexpr Kind kinds[] = {
      {"PAR1", "a Parquet file", as_csv},
      {"ARROW1", "an Arrow or Feather file", as_csv},
      {"\xd0\xcf\x11\xe0", "an Excel workbook (xls)", as_csv},
      {"SQLite format", "an SQLite database", as_csv},
      {"\x89HDF", "an HDF5 file", as_csv},
      {"\x93NUMPY", "a NumPy array (npy)", ", which is not read as text, compressed or from a pipe"},
      {"%PDF", "a PDF document", as_csv},
      {"\x1f\x8b", "compressed with gzip", unpack},
      {"BZh", "compressed with bzip2", unpack},
      {"\3757zXZ", "compressed with xz", unpack},
      {"\x28\xb5\x2f\xfd", "compressed with zstd", unpack},
      {"\xff\xfe\0\0"sv, "UTF-32, not UTF-8 text", how_to_decode},
      {"\xff\xfe", "UTF-16, not UTF-8 text", how_to_decode},
      {"\xfe\xff", "UTF-16, not UTF-8 text", how_to_decode}};
  if (is_arff(head)) return concat("an ARFF file", as_csv);
  if (is_text) return {};
  if (head.starts_with("PK\3\4")) {
    const auto holds = [&](std::string_view name) { return head.find(name) != std::string_view::npos; };
    if (holds("xl/worksheets") || holds("xl/workbook") || holds("[Content_Types].xml")) {
      return concat("an Excel workbook (xlsx)", as_csv);
    }
    if (holds("opendocument.spreadsheet")) return concat("an OpenDocument spreadsheet (ods)", as_csv);
    return "a zip archive, as an xlsx workbook is; unpack it, or save the sheet as CSV";
  }
  for (const Kind& kind : kinds) {
    if (head.starts_with(kind.signature)) return concat(kind.what, kind.fix);
  }
  return {};
}

}  // namespace hyperplane::detail

// Columns that name rows or subjects, and so measure nothing.
#pragma once

#include <algorithm>
#include <string>

#include <hyperplane/data/detail/encoding/column_summary.hpp>

namespace hyperplane::detail {

/// Names that mean an id even if its values repeat: "id", "user_id", "PassengerId", "patient" or "account no".
inline bool has_id_name(const TableLayout& layout, Index column) {
  const std::string& name = layout.name(column);
  const std::string key = name_key(name);
  const std::string words = simplified(name);
  for (const std::string_view ending : {" id", ".id", "-id", " key", "uuid", "guid"}) {
    if (words.ends_with(ending)) return true;
  }
  for (const std::string_view subject :
       {"patient", "subject", "participant", "person", "respondent", "customer", "client", "user", "account", "member",
        "employee", "student", "household", "order"}) {
    if (!key.starts_with(subject)) continue;
    for (const std::string_view ending : {"id", "no", "nr", "nbr", "num", "number", "#"}) {
      if (key.substr(subject.size()) == ending) return true;
    }
  }
  const bool capitals = name.ends_with("ID") && key.size() > 2 && name[name.size() - 3] >= 'a';
  return key == "id" || key == "patient" || key == "subject" || key == "participant" || words.starts_with("id ") ||
         name.ends_with("Id") || capitals;
}

/// Those, and names that mean an id only if no value repeats: "index", "serial no", or the blank above R's row names.
inline bool may_be_id(const TableLayout& layout, Index column) {
  const std::string& name = layout.name(column);
  if (name == TableLayout::name_by_position(column)) return layout.has_header && column == 0;
  const std::string key = name_key(name);
  for (const std::string_view whole : {"#", "index", "idx", "row", "rowname", "rownames", "no", "nr", "key"}) {
    if (key == whole) return true;
  }
  const std::string words = simplified(name);
  // A consonant before the ending tells "itemid" from "paid" and "fluid".
  const bool run_together =
      key.size() >= 6 && key.ends_with("id") &&
      (name.ends_with("ID") || std::string_view("aeiou").find(key[key.size() - 3]) == std::string::npos);
  return run_together || words.ends_with(" no") || words.ends_with(" nr") || words.ends_with(" number") ||
         key.starts_with("unnamed:") || has_id_name(layout, column);
}

/// Why a column is no more than a name for each row, or nothing if it may be more.
inline std::string why_it_names_rows(const TableLayout& layout, Index column, const ColumnSummary& summary) {
  constexpr Index more_than_chance = 10;
  const NumberSummary& numbers = summary.numbers;
  if (summary.filled() < 2 || summary.novelty() < 0.9 || (summary.words == 0 && !numbers.whole)) return {};
  const bool running = summary.words == 0 && numbers.count > more_than_chance && numbers.is_monotone();
  // Rows may have been left out, but few numbers could be so dense by chance.
  const double slack = numbers.count >= 5 * more_than_chance ? 2 : 1;
  if (running && numbers.greatest() - numbers.least() < slack * to_double(numbers.count)) return "it numbers the rows";
  return may_be_id(layout, column) ? "it is an id" : "";
}

}  // namespace hyperplane::detail

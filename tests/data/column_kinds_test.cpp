#include "support/learned.hpp"

namespace column_kinds_test {

using hp::Names;
using hp::detail::concat;
using support::Learned;
using support::with_column;

/// A table whose column "a" goes round these cells.
Learned cycling(const Names& cells, const hp::ColumnOptions& options = {}) {
  return with_column(
      "a", [&](int i) { return cells[hp::detail::to_size(i) % cells.size()]; }, options);
}

/// Empty if the first column is no category.
Names levels_of(const Learned& learned) {
  const auto* category = std::get_if<hp::CategoryColumn>(&learned.encoding.columns.at(0).how);
  return category ? category->levels : Names();
}

/// The features of one cell of "a".
hp::Matrix<double> encoded(Learned& learned, const std::string& cell, const hp::TableFormat& format = {}) {
  return learned.encode("a,other\n" + cell + ",0\n", format);
}

TEST_CASE("codes keep their spelling") {
  Learned versions = cycling({"3.1", "3.10", "3.2"}, {.categorical = {"a"}});
  CHECK(levels_of(versions) == Names{"3.1", "3.10", "3.2"});
  CHECK(encoded(versions, "3.10")(0, 1) == 1);
  CHECK(encoded(versions, "3.20").leftCols(3).isZero());
  Learned doses = cycling({"1.50", "2.25"}, {.categorical = {"a"}});
  CHECK(encoded(doses, "1.5") == encoded(doses, "1.50"));
  CHECK(levels_of(cycling({"1E2", "3A1", "2E3"})) == Names{"1E2", "2E3", "3A1"});
  CHECK(levels_of(cycling({"4", "6", "8", "rotary"})) == Names{"4", "6", "8", "rotary"});
  CHECK(levels_of(cycling({"1.2", "1.4", "1.6", "1.8", "2.0", "2.5+", "electric"})).size() == 7);
}

TEST_CASE("leading zeros mark codes, however late they come") {
  Learned zips = cycling({"02134", "60601"});
  CHECK(levels_of(zips) == Names{"02134", "60601"});
  CHECK(encoded(zips, "2134") == encoded(zips, "02134"));
  CHECK(levels_of(cycling({"02134", "60601"}, {.keep = {"a"}})).empty());
  const auto descending = [](int i) { return concat(i < 2000 ? "1" : "0", 9999 - i / 10, ',', i % 2); };
  CHECK(levels_of(Learned(support::lines("zip,y", 2500, descending))).size() == 250);
}

TEST_CASE("an id that repeats is a category, and a rank or a count is a number") {
  const auto repeating = [](int i) { return 1000 + i / 3; };
  for (const char* name : {"patient_id", "UserID", "Account No"}) {
    CHECK(levels_of(with_column(name, repeating)).size() == 20);
  }
  for (const char* name : {"cycle number", "index", "folic acid"}) {
    CHECK(with_column(name, repeating).encoding.feature_names() == Names{name, "other"});
  }
  CHECK(with_column("rank", [](int i) { return 1 + i * 7 % 60; }).encoding.feature_names() == Names{"rank", "other"});
  for (const std::string name : {"cycle", "cycle no"}) {
    const Learned cycles(support::lines(name + ",y", 15'000, [](int i) { return concat(1 + i % 5000, ',', i % 2); }));
    CHECK(cycles.encoding.feature_names() == Names{name});
  }
}

TEST_CASE("all marks for no number give the encoding that empty cells give") {
  Learned empty = cycling({"1", "2.5", "4", ""});
  for (const char* mark : {"None", "<NA>", "\\N", ".", "-", "#DIV/0!", "#VALUE!", "\"NA\"", "n.a.", "\u2014", "Nan"}) {
    Learned marked = cycling({"1", "2.5", "4", mark});
    CHECK_SAYS("15 missing cells", marked.remarks.notes);
    CHECK(encoded(marked, "4") == encoded(empty, "4"));
    CHECK(encoded(empty, mark) == encoded(empty, ""));
  }
  CHECK(levels_of(cycling({"None", "Attached", "-"})) == Names{"-", "Attached", "None"});
}

TEST_CASE("the caller's own marks stay with the encoding") {
  Learned learned("a,other,y\n1,1,0\n3,2,1\n-999,1,0\nunknown,2,1\n", {}, {}, {.missing = {"-999", "unknown"}});
  CHECK(encoded(learned, "-999.0") == encoded(learned, ""));
  CHECK(encoded(learned, "unknown") == encoded(learned, ""));
  CHECK(encoded(learned, "2")(0, 0) == 0);
}

TEST_CASE("NA is a level in quotes or among short codes") {
  Learned regions = cycling({"NA", "EU", "AS", ""});
  CHECK(levels_of(regions) == Names{"AS", "EU", "NA", ""});
  CHECK(encoded(regions, "NA")(0, 2) == 1);
  Learned from_r = cycling({"\"NA\"", "\"ZA\"", "NA"});
  CHECK(encoded(from_r, "\"NA\"")(0, 0) == 1);
  CHECK(encoded(from_r, "NA")(0, 2) == 1);
  Learned sexes = cycling({"M", "F", "NA"});
  CHECK(levels_of(sexes) == Names{"F", "M", ""});
  CHECK(encoded(sexes, "\"NA\"") == encoded(sexes, ""));
}

TEST_CASE("true and false are the same in any spelling") {
  const std::vector<Names> spellings{{"False", "True"}, {"0", "1"}, {"no", "yes"}, {"F", "T"}, {"0.0", "1.0"}};
  for (const Names& trained : spellings) {
    Learned learned = cycling(trained);
    for (const Names& given : spellings) {
      CHECK(encoded(learned, given[0]) == encoded(learned, trained[0]));
      CHECK(encoded(learned, given[1]) == encoded(learned, trained[1]));
    }
  }
  Learned ages = cycling({"0", "1", "2"});
  CHECK_ERROR("\"no\" is not a number", encoded(ages, "no"));
}

TEST_CASE("case and composed accents make no new level, except in short codes") {
  const Learned islands =
      cycling({"Biscoe", "BISCOE", "Biscoe", "Hu\u1ebf", "Hue\u0302\u0301", "HU\u1ebe", "Hu\u1ebf"});
  CHECK(levels_of(islands) == Names{"Biscoe", "Hu\u1ebf"});
  CHECK_SAYS("read \"BISCOE\" as \"Biscoe\"", islands.remarks.notes);
  CHECK(levels_of(cycling({"a", "A", "mM", "Mm"})).size() == 4);
  CHECK(levels_of(cycling({"yes", "Yes", "no", "No", "maybe"})).size() == 3);
  CHECK(levels_of(cycling({"New York", "New  York", "New\u00a0York", "New York.", "Oslo"})).size() == 2);
  Learned tones = cycling({"m\u00e1i", "m\u00e3i"});
  CHECK(encoded(tones, "M\u00c3I")(0, 1) == 1);
}

TEST_CASE("dates are days, in whichever way they are written") {
  const auto features = [](const auto& spell) {
    Learned learned = with_column("a", [&](int i) { return i == 9 ? "" : spell(1 + i % 28, 10 + i % 3); });
    CHECK(learned.encoding.feature_names() == Names{"a", "a is missing", "other"});
    CHECK(encoded(learned, spell(11, 12)) == encoded(learned, "2023-12-11"));
    return encoded(learned, spell(11, 12));
  };
  const auto two = [](int day) { return concat(day / 10, day % 10); };
  const auto iso = features([&](int day, int month) { return concat("2023-", month, '-', two(day)); });
  CHECK(features([](int day, int month) { return concat(day, '.', month, ".2023"); }) == iso);
  CHECK(features([](int day, int month) { return concat(month, '/', day, "/23 12:00 AM"); }) == iso);
  CHECK(features([&](int day, int month) { return concat(two(day), '/', month, "/23"); }) == iso);
  CHECK(features([&](int day, int month) { return concat(2023, month, two(day)); }) == iso);
  CHECK(features([](int day, int month) {
          return concat(day, month == 10 ? " Oct" : month == 11 ? " November" : "-DEC", " 2023");
        }) == iso);
  Learned times = cycling({"06:00", "18:00"});
  CHECK(encoded(times, "12:00 PM")(0, 0) == 0);
}

TEST_CASE("an order of day and month that the file does not show is an error") {
  const std::string text = "a,other,y\n01/02/2023,1,0\n03/02/2023,2,1\n";
  CHECK_ERROR("line 2, column 1 (\"a\"): \"01/02/2023\" is a date, but no cell", Learned(text));
  CHECK_ERROR("whether the year comes first", cycling({"23/01/05", "23/01/25"}));
  Learned told(text, {}, {}, {.date_format = "%d/%m/%Y"});
  CHECK(encoded(told, "2023-02-02")(0, 0) == 0);
  CHECK(encoded(told, "03/02/2023") == encoded(told, "02/03/2023", {.date_format = "%m/%d/%Y"}));
  CHECK_ERROR("not a date in the order day/month/year", encoded(told, "02/13/2023"));
  Learned iso = cycling({"2023-02-01", "2023-02-03"});
  CHECK_ERROR("`.date_format`", encoded(iso, "02/03/2023"));
  CHECK_ERROR("line 7, column 1 (\"a\"): \"2023-02-30\" is not a date",
              with_column("a", [](int i) { return concat("2023-02-", i == 5 ? 30 : 10 + i % 9); }));
}

}  // namespace column_kinds_test

#include <hyperplane/core/random.hpp>
#include <hyperplane/data/table_reader.hpp>

#include "support/files.hpp"

namespace table_reader_test {

using support::table_of;
using Rows = std::vector<hp::Names>;

void append_rows(const hp::Table& table, Rows& rows) {
  for (hp::Index row = 0; row < table.rows(); ++row) {
    hp::Names& fields = rows.emplace_back();
    for (hp::Index column = 0; column < table.width(); ++column) fields.push_back(table.text(table.cell(row, column)));
  }
}

Rows rows_of(const hp::Table& table) {
  Rows rows;
  append_rows(table, rows);
  return rows;
}

TEST_CASE("one table reads alike in all the ways that it gets saved") {
  for (const char* text : {
           "a,b,kind\n1.5,2,x\n3,4.25,y\n5,6,x\n",
           "\ufeffa,b,kind\r\n1.5,2,x\r\n3,4.25,y\r\n5,6,x",
           "a,b,kind\r1.5,2,x\r3,4.25,y\n5,6,x\r\n\r\n",
           "a;b;kind\n1,5;2;x\n3;4,25;y\n5;6;x\n",
           "sep=;\na;b;kind\n1.5;2;x\n3;4.25;y\n5;6;x\n",
           "a,b,kind\n\"1,5\",2,x\n3,\"4,25\",y\n5,6,x\n",
           "a\tb\tkind\n1.5\t2\tx\n3\t4.25\ty\n5\t6\tx\n",
           "a|b|kind\n1.5|2|x\n3|4.25|y\n5|6|x\n",
           "  a     b  kind\n1.5     2  x\n  3 \t4.25  y \n  5     6  \"x\"\n",
           "a b kind\n1,5 2 x\n3 4,25 y\n5 6 x\n",
           "\"a\", \"b\" ,\"kind\"\n\"1.5\", 2 , \" x\"\n3.0,0.425e1,y\u00a0\n+5,6,x\n",
           "a,b,kind,\n1.5,2,x,\n\n3,4.25,y,\n  \n5,6,x,\n,,,\n",
           "a,b,kind\n1.5,2,x,\n3,4.25,y,\n5,6,x,\n",
           "Flowers, measured in May\n\na,b,kind\n1.5,2,x\n3,4.25,y\n5,6,x\n",
           "Flowers,,\nExported,May,\n,,\na,b,kind\n1.5,2,x\n3,4.25,y\n5,6,x\n",
           "size,size,\na,b,kind\n1.5,2,x\n3,4.25,y\n5,6,x\n",
           "a,b,kind\ncm,kg,\n1.5,2,x\n3,4.25,y\n5,6,x\n",
           "# one, two, three\na,b,kind\n1.5,2,x\n# a \"remark\"\n3,4.25,y\n5,6,x\n",
           "# a,b,kind\n1.5,2,x\n3,4.25,y\n5,6,x\n",
           "```csv\na,b,kind\n1.5,2,x\n3,4.25,y\n5,6,x\n```\n",
           "a,b,kind\n1.5,2,x\n3,4.25,y\n5,6,x\n9.5,12.25,Total\n",
       }) {
    INFO(std::string(text));
    const hp::Table table = table_of(text);
    CHECK(table.layout().columns == hp::Names{"a", "b", "kind"});
    CHECK(rows_of(table) == Rows{{"1.5", "2", "x"}, {"3", "4.25", "y"}, {"5", "6", "x"}});
  }
}

TEST_CASE("a first row of data is never taken for a header or a title") {
  for (const char* text :
       {"1,2,x\n3,4,y\n5,6,x\n", "1,5;2,5;x\n3,5;4,5;y\n5,5;6,5;x\n", "?,2,x\n3,4,y\n5,6,x\n", "1,,\n3,4,y\n5,6,x\n",
        "5.1x,2,x\n3,4,y\n5,6,x\n", "red,big,x\nred,small,y\nblue,big,x\n", "A title\n1,2,x\n3,4,y\n5,6,x\n"}) {
    INFO(std::string(text));
    const hp::Table table = table_of(text);
    CHECK(!table.layout().has_header);
    CHECK(table.rows() == 3);
    CHECK(table.width() == 3);
  }
}

TEST_CASE("headers of unusual kinds are found") {
  const auto columns = [](const char* text) { return table_of(text).layout().columns; };
  CHECK(columns("0,1,2,3,4\n.5,1,7,3,0\n.2,0,2,1,1\n") == hp::Names{"0", "1", "2", "3", "4"});
  CHECK(columns("2019,2020,label\n1,2,x\n3,4,y\n") == hp::Names{"2019", "2020", "label"});
  CHECK(columns("\"a\" \"kind\"\n\"1\" 5 \"x\"\n\"2\" 6 \"y\"\n") == hp::Names{"column 1", "a", "kind"});
  CHECK(columns("a,a,,a\n1,2,3,4\n") == hp::Names{"a", "a (2)", "column 3", "a (3)"});
  CHECK(columns("#,a,kind\n1,2,x\n2,5,y\n") == hp::Names{"#", "a", "kind"});
  CHECK(table_of("1,2\n3,4\n", {.header = true}).rows() == 1);
  CHECK(table_of("a,b\n3,4\n", {.header = false}).rows() == 2);
}

TEST_CASE("a quote that does not open a field is a plain character") {
  CHECK(rows_of(table_of("a,b\n5\" nail,1\n\"Stop\" she said,2\n\"x,\"\"y\"\"\r\nz\",3\n")) ==
        Rows{{"5\" nail", "1"}, {"\"Stop\" she said", "2"}, {"x,\"y\"\nz", "3"}});
}

TEST_CASE("empty rows keep their place between rows, also across chunks, and are skipped at the end") {
  const auto row = [](int i) { return std::string(i % 1000 == 999 && i < 200'000 ? "1,2" : ","); };
  CHECK(table_of(support::lines("a,b\n1,2", 500'000, row)).rows() == 200'001);
}

TEST_CASE("rows that start with a hash, and codes, keep their spelling") {
  CHECK(rows_of(table_of("tag,code\n#fun,007\nplain,12345678901234567891\n")) ==
        Rows{{"#fun", "007"}, {"plain", "12345678901234567891"}});
}

TEST_CASE("a mark that could be decimal or for thousands is never guessed") {
  const auto first = [](const char* text, const hp::TableFormat& format = {}) {
    const hp::Table table = table_of(text, format);
    return table.number(table.cell(0, 0));
  };
  CHECK(first("a;b\n1.234;0,5\n") == 1234);
  CHECK(first("a;b\n1.234;0.5\n") == 1.234);
  CHECK(first("a,b\n\"1,234\",5\n") == 1234);
  CHECK(!first("a;b\n1.234;5\n"));
  CHECK(!first("a\tb\n1,234\t5\n"));
  CHECK(first("a;b\n1.234;5\n", {.decimal = ','}) == 1234);
}

TEST_CASE("a broken table is refused with its line") {
  CHECK_ERROR("line 3 has 2 fields", table_of("a,b,c\n1,2,3\n1,2\n1,2,3\n"));
  CHECK_ERROR("line 4 has 4 fields", table_of("a,b,c\n1,2,\"x\ny\"\n1,2,3,4\n1,2,3\n"));
  CHECK_ERROR("line 2 has 4 fields", table_of("a,b,c\n1,2,3,4\n1,2,3,4\n"));
  CHECK_ERROR("line 3 opens a quote", table_of("a,b\n1,x\n2,\"y\n3,z\n"));
  CHECK_ERROR("line 3 opens a quote", table_of("a,b\n1,x\n2,\"y\n3,\"z\"\n"));
  CHECK_ERROR("line 2 is not UTF-8", table_of("a,b\n1,caf\xe9\n"));
  CHECK_ERROR("not UTF-8", table_of(std::string("\xff\xfe"
                                                "a\0,\0b\0",
                                                8)));
  CHECK_ERROR("\"#\" cannot be the separator", table_of("sep=#\n#x\n1\n2\n"));
  CHECK_ERROR("is empty", table_of(" \n\n"));
  CHECK_ERROR("cannot read /no/such/file", hp::read_table("/no/such/file"));
  CHECK_ERROR("cannot read", hp::read_table(HYPERPLANE_SOURCE_DIR));
}

/// Enough random rows for several chunks, and their text with random line ends.
std::pair<Rows, std::string> random_table(hp::Random& random, const hp::Names& words) {
  Rows rows;
  std::string text = "n,word,x\n";
  while (text.size() < 700'000) {
    const std::string& word = words[hp::detail::to_size(random.below(std::ssize(words)))];
    rows.push_back({std::to_string(rows.size()), word, hp::detail::number_text(random.normal())});
    std::string field;
    for (const char c : word) field.append(c == '"' ? 2 : 1, c);
    text += rows.back()[0] +
            (word.find_first_of(",\"\n") == std::string::npos ? ',' + field + ',' : ",\"" + field + "\",") +
            rows.back()[2];
    text += std::array{"\n", "\r\n", "\r", "\n\n"}[hp::detail::to_size(random.below(4))];
  }
  return {rows, text};
}

TEST_CASE("chunks, threads and shares never change the rows") {
  hp::Random random(5);
  support::Folder folder;
  for (const hp::Names& words :
       {hp::Names{"plain", "é", ""}, hp::Names{"a,b", "two\n1,lines,2\nmore", "say \"hi\"", "x"}}) {
    const auto [rows, text] = random_table(random, words);
    const auto path = folder.file(text);
    for (const int threads : {1, 3}) CHECK(rows_of(hp::TableReader(path).read_all(threads)) == rows);
    Rows shared;
    for (hp::Index part = 0; part < 3; ++part) {
      for (hp::TableReader reader(path, {}, {}, {part, 3}); const auto chunk = reader.next();) {
        append_rows(*chunk, shared);
      }
    }
    CHECK(shared == rows);
  }
}

TEST_CASE("shares of a tiny file hold each row once") {
  support::Folder folder;
  const auto path = folder.file("a,b\r\n1,x\r\n22,y\r\n3,x");
  for (hp::Index parts = 1; parts < 20; ++parts) {
    Rows rows;
    for (hp::Index part = 0; part < parts; ++part) {
      append_rows(hp::TableReader(path, {}, {}, {part, parts}).read_all(), rows);
    }
    CHECK(rows == Rows{{"1", "x"}, {"22", "y"}, {"3", "x"}});
  }
}

TEST_CASE("the earliest error is the one reported, with its line, from any chunk") {
  const auto text =
      support::lines("a,b", 200'000, [](int i) { return std::string(i >= 120'000 ? "1,2,3\r" : "1,2\r"); });
  CHECK_ERROR("line 120002 has 3 fields", table_of(text));
}

}  // namespace table_reader_test

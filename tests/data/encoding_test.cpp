#include <hyperplane/core/random.hpp>

#include "support/learned.hpp"

namespace encoding_test {

using hp::detail::concat;
using support::Learned;
using support::with_column;

TEST_CASE("numbers are standardised, and missing ones get the mean and an indicator") {
  Learned learned("a,b,y\n1,5,0\n3,5,1\nNA,7,0\n?,7,1\n100,100,\n");
  CHECK(learned.encoding.feature_names() == hp::Names{"a", "a is missing", "b"});
  const hp::Matrix<double> expected{{std::sqrt(2.0), 0, -1}, {0, 1, 0}};
  CHECK(support::distance(learned.encode("b,a\n5,3\nnull,\n"), expected) < 1e-15);
  CHECK_SAYS("\"b\" has 1 cell with no value", learned.remarks.warnings);
  CHECK_ERROR("line 3, column 1 (\"a\"): \"5.1x\" is not a number", learned.encode("a,b\n1,2\n5.1x,2\n"));
}

TEST_CASE("a large offset costs no precision") {
  Learned learned("a,y\n1000000001,0\n1000000003,1\n");
  CHECK(learned.encode("a\n1000000003\n")(0, 0) == 1);
  CHECK_ERROR("\"a\" are too large", Learned("a,y\n0,0\n1e300,1\n"));
}

TEST_CASE("text becomes indicators, and new levels and spellings are counted") {
  const std::string text = "city,y\nOslo,0\nRome,1\n,0\nOslo,1\n";
  Learned learned(text);
  CHECK(learned.encoding.feature_names() == hp::Names{"city=Oslo", "city=Rome", "city is missing"});
  const hp::Matrix<double> expected{{0, 1, 0}, {0, 0, 0}, {1, 0, 0}, {0, 0, 1}, {0, 0, 0}};
  CHECK(support::distance(learned.encode("city\nRome\nLima\nOSLO.\nNA\nBern\n"), expected) == 0);
  CHECK_SAYS("2 cells with a level unseen in training, which sets no indicator (first: \"Lima\" on line 3)",
             learned.remarks.warnings);
  CHECK_SAYS("1 cell with another spelling", learned.remarks.warnings);
  CHECK(Learned(text, {}, {.base_levels = true}).encoding.feature_names() == hp::Names{"city=Rome", "city is missing"});
  CHECK_SAYS("both \"Oslo\" and \"Óslo\"", Learned(text + "Óslo,1\n").remarks.warnings);
  CHECK(Learned("rank,y\n10,0\n9.0,1\n9,0\n", {.categorical = {"rank"}}).encoding.feature_names() ==
        hp::Names{"rank=9", "rank=10"});
}

TEST_CASE("many levels are encoded sparsely") {
  const auto learned = with_column("code", [](int i) { return concat('c', i); }, {.categorical = {"code"}});
  CHECK(hp::detail::Encoder(learned.encoding).is_sparse());
}

TEST_CASE("columns that cannot help are left out with a note, unless they are kept") {
  const auto check = [](const std::string& name, const auto& value, const char* reason) {
    const Learned learned = with_column(name, value);
    CHECK(learned.encoding.feature_names() == hp::Names{"other"});
    CHECK_SAYS(reason, learned.remarks.notes);
    CHECK(with_column(name, value, {.keep = {name}}).encoding.columns.size() == 2);
  };
  check(
      "a", [](int /*i*/) { return 3; }, "constant");
  check(
      "a", [](int i) { return 60 - i; }, "numbers the rows");
  check(
      "customerID", [](int i) { return i * 7919 % 100003; }, "an id");
  check(
      "name", [](int i) { return concat("person", i); }, "rarely repeat");
  check(
      "ticket", [](int i) { return concat(i % 4 == 0 ? "PC " : "", 1000 + i / 2 * 3 + (i % 3) * 977); },
      "rarely repeat");
  CHECK(with_column("paid", [](int i) { return i * 7919 % 100003; }).encoding.columns.size() == 2);
  CHECK_ERROR("no features beside its label; left out \"a\": it is constant", Learned("a,y\n1,0\n1,1\n"));
}

TEST_CASE("free text is never memorised as levels") {
  const auto sentence = [](int i) { return concat("my card number ", i / 2, " does not work"); };
  CHECK_SAYS("`.text` \"note\"", with_column("note", sentence).remarks.notes);
  CHECK_ERROR("`.text`", with_column("note", sentence, {.keep = {"note"}}));
}

TEST_CASE("stray words among numbers are errors, but levels that include numbers are not") {
  CHECK_ERROR("line 9, column 1 (\"a\"): \"5.1x\" is not a number",
              with_column("a", [](int i) { return i == 7 ? "5.1x" : concat(i % 3); }));
  CHECK_ERROR("\"unknown\" is not a number, nor are 14 more",
              with_column("a", [](int i) { return i % 4 ? concat(i * 0.5) : "unknown"; }));
  CHECK_ERROR("\"0.5 kg\" is not a number", with_column("a", [](int i) { return concat(i % 9 + 0.5, " kg"); }));
  CHECK(with_column("a", [](int i) { return i % 4 == 3 ? "3+" : concat(i % 4); }).encoding.features() == 5);
  CHECK(with_column("a", [](int i) { return concat(i % 3 + 4, "th"); }).encoding.features() == 4);
  CHECK(with_column("a", [](int i) { return concat('$', i % 9, ".50"); }).encoding.features() == 2);
}

TEST_CASE("a column cannot have two roles") {
  CHECK_ERROR("two roles", Learned("a,b,y\n1,2,0\n3,4,1\n", {.drop = {"a"}, .text = {"a"}}));
  CHECK_ERROR("is the label", Learned("a,b,y\n1,2,0\n3,4,1\n", {.drop = {"y"}}));
}

TEST_CASE("columns are matched by name, or by position where a header is missing") {
  Learned learned("id,a,y,b,label\n1,1,0,10,0\n2,3,1,30,1\n", {.drop = {"y"}}, {.scale = false, .centre = false});
  for (const char* text : {"a,b\n7,8\n", "B ,extra,A\n8,0,7\n", "0,7,0,8,1\n", "0,7,0,8\n", "0,7,0,8,\n", "7,8\n"}) {
    CHECK_MESSAGE(support::distance(learned.encode(text), Eigen::RowVector2d(7, 8)) == 0, std::string(text));
  }
  CHECK_ERROR("no column \"b\"", learned.encode("a,c\n7,8\n"));
  CHECK_ERROR("takes 5 columns", learned.encode("7,8,9\n"));
}

TEST_CASE("an encoding is the same whether it is learned at once, chunk by chunk, or from merged shares") {
  hp::Random random(11);
  const std::string text = support::lines("x,kind,note,day,y", 20'000, [&](int i) {
    return concat(i % 50 ? concat(i % 7001 ? 5 + random.normal() : 1e9) : "", i % 3 ? ",kind" : ",KIND",
                  random.below(9), ",word", random.below(20), " word", random.below(20), ',', 1 + i / 1000, "/3/2024,",
                  i % 2);
  });
  const hp::ColumnOptions options{.text = {"note"}};
  Learned whole(text, options);
  support::Folder folder;
  const auto path = folder.file(text);
  hp::detail::EncodingLearner merged(hp::TableReader(path).layout(), 4, options);
  for (hp::Index part = 0; part < 2; ++part) {
    hp::TableReader reader(path, {}, {}, {part, 2});
    hp::detail::EncodingLearner share(reader.layout(), 4, options);
    while (const auto chunk = reader.next()) share.add(*chunk);
    merged.merge(share.take_columns());
  }
  Learned pieces = whole;
  pieces.encoding = merged.finish({}, pieces.remarks);
  const std::string probe = "x,kind,note,day\n45,kind3,word1 word2 word1,2/3/2024\n,KIND8,word7,\n";
  CHECK(pieces.encoding.feature_names() == whole.encoding.feature_names());
  CHECK(support::distance(pieces.encode(probe), whole.encode(probe)) < 1e-12);
}

TEST_CASE("a tally can be cut down to its commonest words") {
  hp::detail::WordCounts counts;
  for (const char* word : {"a", "b", "c", "c", "d", "d", "d"}) counts.add(word);
  CHECK(counts.commonest(3).words.words() == hp::Names{"a", "c", "d"});
}

}  // namespace encoding_test

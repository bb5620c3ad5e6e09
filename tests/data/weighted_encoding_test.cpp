// Encodings that are learned from weighted rows.
#include <hyperplane/core/random.hpp>

#include "support/learned.hpp"

namespace weighted_encoding_test {

using hp::detail::concat;
using support::Learned;

const std::string header = "amount,day,town,remark,w,y\n";

/// Numbers with gaps and a wild one, dates, levels in two spellings, and text.
std::string cells(hp::Random& random, int row) {
  const char* const towns[] = {"Oslo", "OSLO", "Bergen", "Molde"};
  const std::string amount = row == 3 ? "1e9" : random.below(9) == 0 ? "" : concat(random.below(500));
  return concat(amount, ",2024-03-", 10 + random.below(18), ',', towns[random.below(4)], ",word", random.below(90),
                " and word", random.below(5));
}

TEST_CASE("whole-number weights teach the encoding of repeated rows") {
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    hp::Random random(seed);
    std::string weighted = header;
    std::string repeated = header;
    for (int row = 0; row < 120; ++row) {
      const std::string features = cells(random, row);
      const hp::Index weight = row == 3 ? 2 : random.below(5);
      weighted += concat(features, ',', weight, ',', row % 2, '\n');
      for (hp::Index copy = 0; copy < weight; ++copy) repeated += concat(features, ",1,", row % 2, '\n');
    }
    Learned once(weighted, {.text = {"remark"}, .weight = "w"});
    Learned often(repeated, {.drop = {"w"}, .text = {"remark"}});
    REQUIRE(once.encoding.feature_names() == often.encoding.feature_names());
    CHECK(once.encoding.columns[0].number()->limits->greatest < 500);
    CHECK(support::distance(once.encode(weighted), often.encode(weighted)) < 1e-10);
  }
}

TEST_CASE("even weights below 1 teach what no weights do") {
  hp::Random random(1);
  std::string text = header;
  for (int row = 0; row < 120; ++row) text += concat(cells(random, row), ",0.0078125,", row % 2, '\n');
  Learned weighted(text, {.text = {"remark"}, .weight = "w"});
  Learned plain(text, {.drop = {"w"}, .text = {"remark"}});
  CHECK(support::distance(weighted.encode(text), plain.encode(text)) < 1e-10);
}

TEST_CASE("in a table of counts, a level repeats by its weight, but a name for each row does not") {
  const Learned counts(
      support::lines("town,mail,w,y", 30, [](int row) { return concat('t', row * 2 / 3, ",m", row, ",50,", row % 2); }),
      {.weight = "w"});
  REQUIRE(counts.encoding.columns.size() == 1);
  CHECK(counts.encoding.columns[0].name == "town");
}

TEST_CASE("a bad weight is an error that names its line") {
  const auto with_weight = [](const std::string& weight) {
    return Learned("x,w,y\n1,1,a\n2,2,b\n3," + weight + ",a\n", {.weight = "w"});
  };
  CHECK_ERROR("line 4, column 2 (\"w\") has no weight", with_weight(""));
  for (const char* bad : {"-1", "heavy", "1e101"}) CHECK_ERROR("line 4", with_weight(bad));
  CHECK_ERROR("is the label, so it cannot be the `.weight`", Learned("x,y\n1,1\n2,2\n", {.weight = "y"}));
  CHECK_ERROR("two roles", Learned("x,w,y\n1,1,a\n2,2,b\n", {.categorical = {"w"}, .weight = "w"}));
}

}  // namespace weighted_encoding_test

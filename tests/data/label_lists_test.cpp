// Reading rows that have any number of labels.
#include <hyperplane/data/detail/encoding/label_lists.hpp>
#include <hyperplane/data/libsvm.hpp>
#include <hyperplane/data/split.hpp>

#include <sstream>

#include "support/files.hpp"

namespace label_lists_test {

hp::MultiLabelDataset load(const std::string& text, const hp::LibsvmOptions& options = {}) {
  std::istringstream stream(text);
  return hp::load_multi_label_libsvm({stream, "file"}, options);
}

hp::Names labels_in(std::string_view cell, std::string_view separator) {
  hp::Names labels;
  hp::detail::for_each_label(cell, separator, [&](std::string_view label) { labels.emplace_back(label); });
  return labels;
}

TEST_CASE("a cell lists its labels with any padding, or as Python writes a list") {
  const hp::Names pets{"cat", "dog"};
  CHECK(labels_in(" cat | dog|", "|") == pets);
  CHECK(labels_in("cat   dog", " ") == pets);
  CHECK(labels_in("cat::dog", "::") == pets);
  CHECK(labels_in("['cat', \"dog\"]", ",") == pets);
  CHECK(labels_in("['cat' 'dog']", " ") == pets);
  CHECK(labels_in("['cats, wild', 'dog']", ",") == hp::Names{"cats, wild", "dog"});
  CHECK(labels_in("[1, 5]", ",") == hp::Names{"1", "5"});
  CHECK(labels_in("[bug],[ui]", ",") == hp::Names{"[bug]", "[ui]"});
  CHECK(labels_in("[]", ",").empty());
}

TEST_CASE("classes that are made of other classes are pointed out, and ordinary names are not") {
  using hp::detail::remark_on_lists;
  support::check_mentions(remark_on_lists({"cat", "cat|dog", "dog", "eel|fox"}), "`.multi_label` \"|\"");
  support::check_mentions(remark_on_lists({"['a', 'b']", "['a']", "['b']"}), "`.multi_label` \",\"");
  CHECK(remark_on_lists({"Paris, France", "Paris, Texas", "Paris"}).empty());
  CHECK(remark_on_lists({"card", "credit", "credit card", "lost pin", "new account"}).empty());
  CHECK(remark_on_lists({"+1", "-1", "1"}).empty());
}

TEST_CASE("LIBSVM rows list their labels in any order, or none") {
  const std::string rows = "10,2 1:1\n 2:3\n2,2,+7 1:2 3:1 # a remark\n1:5\n7\n";
  for (const std::string& text : {rows, "5 3 3\n" + rows}) {
    const hp::MultiLabelDataset data = load(text);
    CHECK(data.class_names == hp::Names{"2", "7", "10"});
    CHECK(data.y.toDense() == Eigen::MatrixXi{{1, 0, 1}, {0, 0, 0}, {1, 1, 0}, {0, 0, 0}, {0, 1, 0}});
    CHECK(data.x.toDense() == Eigen::MatrixXd{{1, 0, 0}, {0, 3, 0}, {2, 0, 1}, {5, 0, 0}, {0, 0, 0}});
  }
  const hp::MultiLabelDataset later = load("4,7 1:1\n", {.like = load(rows)});
  CHECK(later.y.toDense() == Eigen::MatrixXi{{0, 1, 0, 1}});
  CHECK_SAYS("1 label that the training data lacks", later.notes);
  CHECK_ERROR("line 2 has no label", load("1,2 1:1\n? 1:1\n"));
  CHECK_ERROR("empty in every row", load("1:1\n"));
  CHECK_ERROR("no rows", load("# nothing\n"));
}

TEST_CASE("the limit is on labels, and not on their combinations") {
  const auto pair = [](int i) { return hp::detail::concat(i % 200, ',', 200 + i / 200, " 1:", i); };
  const hp::MultiLabelDataset data = load(support::lines("", 12'000, pair));
  CHECK(data.y.cols() == 260);
  const auto [train, test] = hp::split(data);
  REQUIRE(test.y.rows() == 2400);
  for (hp::Index row = 0; row < 100; ++row) CHECK(test.y.coeff(row, static_cast<int>(test.x.coeff(row, 0)) % 200) == 1);
  CHECK_ERROR("limit of 10000",
              load(support::lines("", 10'001, [](int i) { return hp::detail::concat("0,", i, " 1:1"); })));
}

}  // namespace label_lists_test

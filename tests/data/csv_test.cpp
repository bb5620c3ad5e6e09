#include <hyperplane/data/csv.hpp>
#include <hyperplane/data/iris.hpp>

#include "support/files.hpp"

namespace csv_test {

using hp::detail::concat;

hp::Dataset load(const std::string& text, const hp::CsvOptions& options = {}) {
  return hp::load_csv(support::Folder().file(text), options);
}

TEST_CASE("the bundled Iris equals its file") {
  const hp::Dataset file = hp::load_csv(HYPERPLANE_SOURCE_DIR "/data/iris.csv");
  const hp::Dataset iris = hp::load_iris();
  CHECK(support::distance(file.x, iris.x) == 0);
  CHECK(file.y == iris.y);
  CHECK(file.feature_names == iris.feature_names);
  CHECK(file.class_names == iris.class_names);
  CHECK(support::distance(hp::load_csv<float>(HYPERPLANE_SOURCE_DIR "/data/iris.csv").x, iris.x.cast<float>()) == 0);
}

TEST_CASE("the label is never a guess") {
  const auto label = [](const std::string& header, const hp::CsvOptions& options = {}) {
    return load(support::lines(header, 30, [](int i) { return concat(i % 2, ',', i * 1.5, ',', i % 3); }), options)
        .label_name;
  };
  CHECK(label("") == "column 3");
  CHECK(label("Target,b,c") == "Target");
  CHECK(label("y,x,c") == "y");
  CHECK(label("a,b,species") == "species");
  CHECK(label("a,b,c", {.label = " C "}) == "c");
  CHECK(label("a,b,c", {.label = "1"}) == "a");
  CHECK(label("a,b,c", {.drop = {"a"}}) == "c");
  CHECK_ERROR("Candidates: \"a\", \"c\"", label("a,b,c"));
  CHECK_ERROR("Candidates: \"species\", \"year\"", label("species,b,year"));
  CHECK_ERROR("Candidates: \"class\", \"label\"", label("class,b,label"));
  CHECK_ERROR("no column \"d\"; its header has \"a\", \"b\", \"c\"", label("a,b,c", {.label = "d"}));
  CHECK_ERROR("looks continuous", label("a,b,c", {.label = "b"}));
}

TEST_CASE("classes are sorted, as numbers if all are, and rows without one are counted") {
  const hp::Dataset data = load("a,label\n1,10\n2,9.0\n3,\n4,-1\n5,9\n");
  CHECK(data.class_names == hp::Names{"-1", "9", "10"});
  CHECK(data.y == Eigen::Vector4i(2, 1, 0, 1));
  CHECK(support::distance(data.x, Eigen::Vector4d(1, 2, 4, 5)) == 0);
  CHECK_SAYS("1 row with no label", data.notes);
  CHECK(load("a,label\n1,10\n2,9\n3,b\n").class_names == hp::Names{"10", "9", "b"});
}

TEST_CASE("labels keep their spelling, unless they are whole numbers or differ only in case") {
  const auto classes = [](const hp::Names& labels) {
    const auto row = [&](int i) { return concat(i * 0.5, ',', labels[hp::detail::to_size(i) % labels.size()]); };
    return load(support::lines("a,label", 60, row)).class_names;
  };
  CHECK(classes({"1.1", "1.10", "1.2", "2"}) == hp::Names{"1.1", "1.10", "1.2", "2"});
  CHECK(classes({"1E2", "3A1", "100"}) == hp::Names{"100", "1E2", "3A1"});
  CHECK(classes({"1", "+1", "1.0", "1.000e+00", "-1"}) == hp::Names{"-1", "1"});
  CHECK(classes({"Spam", "spam", "spam", "ham"}) == hp::Names{"ham", "spam"});
  CHECK(classes({"<=50K", "<=50K.", ">50K", ">50K."}) == hp::Names{"<=50K", ">50K"});
  CHECK(classes({"True", "True", "1", "False", "False", "0"}) == hp::Names{"False", "True"});
  CHECK(classes({"0", "1", "None", "."}) == hp::Names{"0", "1"});
  CHECK(classes({"Mild", "None", "Severe"}) == hp::Names{"Mild", "None", "Severe"});
  CHECK(classes({"NA", "EU", "AS"}) == hp::Names{"AS", "EU", "NA"});
  CHECK(classes({"\"NA\"", "Europe"}) == hp::Names{"Europe", "NA"});
  for (const hp::Names& two : {hp::Names{"N", "Y"}, {"NO", "YES"}, {"cat", "dog"}, {"0", "1"}}) {
    CHECK(classes({two[0], two[1], "NA"}) == two);
  }
  CHECK(load("a,label\n1,\"NA\"\n2,NA\n3,\"ZA\"\n").y.size() == 2);
}

TEST_CASE("columns that only name the rows are left out, but a measurement that never repeats is kept") {
  const auto text = support::lines(",id,size,count,seq,label", 40, [](int i) {
    return concat(i + 1, ',', i * 7919 % 100003, ',', i * 0.25, ',', i * i, ',', 500 - i, ',', i % 2);
  });
  const hp::Dataset data = load(text);
  CHECK(data.feature_names == hp::Names{"size", "count"});
  CHECK(support::distance(data.x.row(39), Eigen::RowVector2d(9.75, 1521)) == 0);
  CHECK_SAYS("left out \"id\"", data.notes);
  CHECK(load(text, {.keep = {"seq"}}).x.cols() == 3);
}

TEST_CASE("a second file is read like the first") {
  const hp::Dataset train = load("a,b,kind\n1,2,x\n3,4,y\n5,6,z\n", {.label = "kind"});
  const hp::Dataset test = load("KIND,extra,b,a\nz,9,2,1\ny.,9,4,3\n", {.like = train});
  CHECK(test.y == Eigen::Vector2i(2, 1));
  CHECK(test.class_names == train.class_names);
  CHECK(support::distance(test.x, train.x.topRows(2)) == 0);
  CHECK_ERROR("no column \"b\"", load("a,c,kind\n1,2,x\n", {.like = train}));
  CHECK_ERROR("line 3: the label \"w\" is not among", load("a,b,kind\n1,2,x\n1,2,w\n", {.like = train}));
}

TEST_CASE("what needs a pipeline is refused with its place") {
  CHECK_ERROR("line 3, column 2 (\"b\"): \"5.1x\" is not a number", load("a,b,y\n1,2,0\n1,5.1x,1\n"));
  CHECK_ERROR("line 2, column 1 (\"a\") is missing", load("a,b,y\nNA,2,0\n1,5,1\n"));
  CHECK_ERROR("Pipeline", load("a,b,y\nNA,2,0\n1,5,1\n"));
  CHECK_ERROR("has no rows", load("a,b,y\n"));
}

TEST_CASE("a file whose rows get shorter outgrows the first estimate of its size") {
  const auto row = [](int i) {
    return concat(i % 7, i < 5000 ? ".000000000000000000000000000000000000000000000000000000" : "", ',', i % 2);
  };
  const hp::Dataset data = load(support::lines("a,y", 150'000, row));
  REQUIRE(data.x.rows() == 150'000);
  int wrong = 0;
  for (int i = 0; i < 150'000; ++i) wrong += data.x(i, 0) != i % 7 || data.y[i] != i % 2;
  CHECK(wrong == 0);
}

}  // namespace csv_test

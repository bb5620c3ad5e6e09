#include <hyperplane/core/random.hpp>
#include <hyperplane/data/libsvm.hpp>

#include "support/files.hpp"

namespace libsvm_test {

hp::SparseDataset load(const std::string& text, const hp::LibsvmOptions& options = {}) {
  std::istringstream stream(text);
  return hp::load_libsvm({stream, "file"}, options);
}

TEST_CASE("LIBSVM files read alike in all their dialects") {
  const hp::Matrix<double> expected{{0.5, 0, -2}, {0, 0, 0}, {0, 100, 0}};
  for (const char* text : {"+1 1:0.5 3:-2\n-1\n+1 2:100\n", "1 0:.5 2:-2 \r\n-1 \r\n1.0 1:1e2",
                           "\ufeff# made by hand\n1 qid:3 1:0.5 3:-2 # first\n\n-1 qid:3\n 1\tqid:4\t2:+100#x\n",
                           "1 3:-2 1:0.5\r-1\r1 2:100\r"}) {
    INFO(std::string(text));
    std::istringstream stream(text);
    CHECK(hp::detail::is_libsvm({stream, "file"}));
    const hp::SparseDataset data = load(text);
    CHECK(support::distance(data.x.toDense(), expected) == 0);
    CHECK(data.class_names == hp::Names{"-1", "1"});
    CHECK(data.y == Eigen::Vector3i(1, 0, 1));
  }
}

TEST_CASE("tables are not taken for LIBSVM files") {
  for (const char* text : {"1 2 3\n4 5 6\n", "time,y\n10:30,1\n11:15,0\n", "when,y\n2020-01-01 10:30,1\n",
                           "a b c\n1 10:30 x\n2 11:30 y\n"}) {
    std::istringstream stream(text);
    CHECK_MESSAGE(!hp::detail::is_libsvm({stream, "file"}), std::string(text));
  }
}

TEST_CASE("a second LIBSVM file keeps the first one's index base, width and classes") {
  const hp::SparseDataset train = load("1 0:1 2:1\n0 1:1\n");
  const hp::SparseDataset test = load("1 2:1\n1 1:1 9:5 10:1\n", {.like = train});
  CHECK(support::distance(test.x.toDense(), hp::Matrix<double>{{0, 0, 1}, {0, 1, 0}}) == 0);
  CHECK(test.y == Eigen::Vector2i(1, 1));
  CHECK_SAYS("ignored 2 values", test.notes);
  CHECK(load("0 0:1\n", {.like = train}).x.cols() == 3);
}

TEST_CASE("a broken LIBSVM line is refused with its number") {
  CHECK_ERROR("line 1: \"2147483648:1\" has an index above", load("1 2147483648:1\n"));
  CHECK_ERROR("index above", load("1 99999999999999999999999:1\n"));
  for (const char* entry : {"3", "3:", ":1", "-3:1", "3:nan", "3:1x", "1.5:2", "3:1e999"}) {
    CHECK_ERROR("line 2: \"" + std::string(entry), load("1 1:1\n0 1:1 " + std::string(entry) + '\n'));
  }
  CHECK_ERROR("line 1 has the index 2 twice", load("1 2:1 2:3\n"));
  CHECK_ERROR("line 2 has no label", load("1 1:1\n1:1\n"));
  CHECK_ERROR("only one class", load("1,2 1:1\n"));
  CHECK_ERROR("looks continuous", load("0.1 1:1\n0.7 1:2\n0.3 1:3\n"));
  CHECK_ERROR("has no rows", load("# nothing\n"));
}

TEST_CASE("a random sparse matrix survives the trip through many chunks") {
  hp::Random random(7);
  hp::Matrix<double> x = hp::Matrix<double>::Zero(4000, 40);
  const std::string text = support::lines("", 4000, [&](int row) {
    std::string line = std::to_string(row % 3);
    // Index 0 comes only in the last chunk.
    for (int column = row < 3999; column < 40; ++column) {
      if (column == 0 || random.below(4) == 0) {
        line += ' ' + std::to_string(column) + ':' + hp::detail::number_text(x(row, column) = random.normal());
      }
    }
    return line;
  });
  for (const int threads : {1, 3}) {
    const hp::SparseDataset data = load(text, {.threads = threads});
    CHECK(support::distance(data.x.toDense(), x) == 0);
    CHECK(data.index_base == 0);
  }
}

}  // namespace libsvm_test

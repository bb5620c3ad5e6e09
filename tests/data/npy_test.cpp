#include <hyperplane/data/label_list.hpp>
#include <hyperplane/data/npy.hpp>

#include "support/files.hpp"
#include "support/npy.hpp"

namespace npy_test {

using namespace std::string_literals;
using support::npy;

TEST_CASE_TEMPLATE("a .npy matrix is read in its own type and in either order", Scalar, Eigen::half, float, double,
                   std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t, std::uint16_t, std::uint32_t,
                   std::uint64_t) {
  support::Folder folder;
  hp::Matrix<Scalar> by_rows(2, 3);
  Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic> by_columns(2, 3);
  for (int i = 0; i < 6; ++i) by_rows(i / 3, i % 3) = by_columns(i / 3, i % 3) = static_cast<Scalar>(20.0 * i);
  for (const std::string& bytes : {npy(by_rows), npy(by_columns)}) {
    const hp::NpyMatrix x = hp::load_npy(folder.file(bytes));
    REQUIRE(x.rows() == 2);
    REQUIRE(x.cols() == 3);
    for (int i = 0; i < 6; ++i) CHECK(static_cast<double>(x.view<Scalar>()(i / 3, i % 3)) == 20 * i);
    CHECK(x.visit([](const auto& view) { return static_cast<double>(view(1, 0)); }) == 60);
  }
}

TEST_CASE("a .npy matrix is viewed where it lies, unless its bytes are swapped or out of line") {
  const std::string bytes = npy(hp::Matrix<float>{{1, 2}});
  const hp::NpyMatrix x(bytes, "x");
  CHECK(static_cast<const void*>(x.view<float>().data()) == bytes.data() + bytes.size() - 8);
  CHECK_ERROR("holds float32, not float64", x.view<double>());

  const std::string shifted = ' ' + bytes;
  const hp::NpyMatrix copied(std::string_view(shifted).substr(1), "x");
  CHECK(copied.view<float>()(0, 1) == 2);
  for (const std::string& file : {npy(">i2", "2,", "\1\2\xff\xfe"), npy("<i2", "2L, 1L", "\2\1\xfe\xff")}) {
    const hp::NpyMatrix column(file, "x");
    CHECK(column.view<std::int16_t>()(0, 0) == 258);
    CHECK(column.view<std::int16_t>()(1, 0) == -2);
  }
}

TEST_CASE("a cut or lying .npy file is refused") {
  support::Folder folder;
  const auto load = [&](const std::string& bytes) { return hp::load_npy(folder.file(bytes)); };
  const std::string whole = npy("<i2", "2, 2", "aabbccdd");
  for (std::size_t size = 0; size < whole.size(); ++size) CHECK_ERROR("cut short", load(whole.substr(0, size)));
  CHECK_ERROR("too long", load(whole + 'e'));
  CHECK_ERROR("promises 2147483647 x 2147483647 cells", load(npy("<f8", "2147483647, 2147483647", "12345678")));
  CHECK_ERROR("damaged", load(npy("<f8", "99999999999999999999, 1", "12345678")));
  CHECK_ERROR("damaged", load(npy("|u1", "-1, -1", "a")));
  CHECK_ERROR("damaged", load(support::npy_with("{'descr': '|u1', 'shape': (1,)}", "a")));
  CHECK_ERROR("cut short", load("\x93NUMPY\2\0\xff\xff\xff\xff{"s));
  CHECK_ERROR("no columns", load(npy("<f8", "2000000000, 0", "")));
  CHECK_ERROR("3 dimensions", load(npy("|u1", "1, 1, 1", "a")));
  CHECK_ERROR("pickled", load(npy("|O", "1,", "a")));
  CHECK_ERROR("\"<c8\"", load(npy("<c8", "1,", "12345678")));
  CHECK_ERROR("holds text", load(npy("|S2", "1,", "ab")));
  CHECK_ERROR("not a .npy file", load("1,2,3\n"));
  CHECK_ERROR("cannot read", hp::load_npy(folder / "absent.npy"));
}

TEST_CASE("labels come from lines, or from an array of numbers or strings") {
  support::Folder folder;
  const auto labels = [&](const std::string& bytes) { return hp::load_labels(folder.file(bytes)).labels; };
  CHECK(labels("\ufeffa, b\r\n c \rd\n\n") == hp::Names{"a, b", "c", "d"});
  CHECK(labels(npy(hp::Vector<std::int64_t>{{-1, 9007199254740993}})) == hp::Names{"-1", "9007199254740993"});
  CHECK(labels(npy(hp::Vector<float>{{1, 0.5}})) == hp::Names{"1", "0.5"});
  CHECK(labels(npy("|b1", "2,", "\1\0"s)) == hp::Names{"True", "False"});
  CHECK(labels(npy("|S2", "2,", "abc\0"s)) == hp::Names{"ab", "c"});
  CHECK(labels(npy("<U2", "1,", "\xe9\0\0\0\0\0\0\0"s)) == hp::Names{"\u00e9"});
  CHECK_ERROR("not Unicode", labels(npy("<U1", "1,", "abcd")));
  CHECK_ERROR("argmax", labels(npy("|u1", "1, 2", "ab")));
}

}  // namespace npy_test

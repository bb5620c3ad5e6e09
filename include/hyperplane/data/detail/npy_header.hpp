// The header of a .npy file: a signature, a version, a length, and a Python literal such as
// {'descr': '<f4', 'fortran_order': False, 'shape': (100, 8), }
#pragma once

#include <algorithm>
#include <bit>
#include <charconv>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <hyperplane/data/detail/text/unicode.hpp>

namespace hyperplane::detail {

inline constexpr std::string_view npy_signature = "\x93NUMPY";

/// Once it is made, `data` holds exactly the cells that the shape promises, and there is at least one.
class NpyHeader {
 public:
  NpyHeader(std::string_view file, std::string name) : name_(std::move(name)) {
    split(file);
    read_dictionary();
    read_type();
    check_size();
  }

  std::string_view type;  ///< As written, such as "<f4".
  char kind = 0;          ///< NumPy's letter: f, i, u, b, or U and S for text.
  Index cell_bytes = 0;
  bool swapped = false;  ///< Whether the byte order is not this machine's.
  bool column_major = false;
  Index rows = 0;
  Index cols = 1;
  std::string_view data;

  bool holds_text() const { return kind == 'U' || kind == 'S'; }

 private:
  [[noreturn]] void refuse_header() const { fail(name_, " has a damaged .npy header; save it again with numpy.save"); }

  void split(std::string_view file) {
    if (file.starts_with("PK\3\4")) fail(name_, " is a zip archive, as .npz is; save one array with numpy.save");
    if (!file.starts_with(npy_signature.substr(0, file.size()))) {
      fail(name_, " is not a .npy file; save the array with numpy.save");
    }
    const auto take = [&](std::size_t size) {
      if (size > file.size()) fail(name_, " is cut short within its header; copy or save it again");
      return std::exchange(file, file.substr(size)).substr(0, size);
    };
    const int version = static_cast<unsigned char>(take(8)[6]);
    if (version < 1 || version > 3) fail(name_, " has .npy version ", version, ", but only 1 to 3 are known");
    const std::string_view digits = take(version == 1 ? 2 : 4);
    std::size_t length = 0;
    for (std::size_t i = digits.size(); i-- > 0;) length = length << 8 | static_cast<unsigned char>(digits[i]);
    text_ = take(length);
    data = file;
  }

  bool accept(std::string_view token) {
    text_.remove_prefix(std::min(text_.find_first_not_of(" \t\r\n"), text_.size()));
    if (!text_.starts_with(token)) return false;
    text_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) refuse_header();
  }

  /// Items with commas between them, and perhaps after the last.
  template <class Item>
  void read_list(std::string_view open, std::string_view close, const Item& item) {
    expect(open);
    while (!accept(close)) {
      item();
      if (!accept(",")) return expect(close);
    }
  }

  std::string_view read_string() {
    const char quote = accept("\"") ? '"' : '\'';
    if (quote == '\'') expect("'");
    const std::size_t end = text_.find(quote);
    if (end == std::string_view::npos) refuse_header();
    return std::exchange(text_, text_.substr(end + 1)).substr(0, end);
  }

  Index read_count() {
    Index count = 0;
    if (accept("-")) refuse_header();
    const auto [end, fault] = std::from_chars(text_.data(), text_.data() + text_.size(), count);
    if (fault != std::errc()) refuse_header();
    text_.remove_prefix(to_size(end - text_.data()));
    return count;
  }

  void read_shape() {
    Index dimensions = 0;
    read_list("(", ")", [&] {
      (dimensions++ == 0 ? rows : cols) = read_count();
      accept("L");  // Python 2's mark of a long integer
    });
    if (dimensions != 1 && dimensions != 2) {
      fail(name_, " has ", dimensions, " dimensions; reshape it to one row for each sample");
    }
  }

  void read_dictionary() {
    std::vector<std::string_view> unread{"descr", "fortran_order", "shape"};
    read_list("{", "}", [&] {
      const std::string_view key = read_string();
      if (std::erase(unread, key) == 0) refuse_header();
      expect(":");
      if (key == "shape") {
        read_shape();
      } else if (key == "descr") {
        if (accept("[")) fail(name_, " holds records with named fields; save a plain array");
        type = read_string();
      } else {
        column_major = accept("True");
        if (!column_major) expect("False");
      }
    });
    if (!unread.empty() || text_.find_first_not_of(" \t\r\n") != std::string_view::npos) refuse_header();
  }

  void read_type() {
    text_ = type;
    const bool little = accept("<");
    const bool big = !little && accept(">");
    if (!little && !big && !accept("|")) accept("=");
    swapped = std::endian::native == std::endian::little ? big : little;
    if (accept("O")) {
      fail(name_, " holds pickled Python objects; save it after .astype(float), or .astype(str) for labels");
    }
    constexpr std::string_view numbers[] = {"f2", "f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "b1"};
    kind = text_.empty() ? '\0' : text_[0];
    if (!holds_text() && std::find(std::begin(numbers), std::end(numbers), text_) == std::end(numbers)) {
      fail(name_, " holds the type ", in_quotes(type), "; save it as float16, float32, float64 or integers");
    }
    text_.remove_prefix(1);
    cell_bytes = read_count();
    if (cell_bytes == 0 || cell_bytes > 1 << 24 || !text_.empty()) refuse_header();
    if (kind == 'U') cell_bytes *= 4;
  }

  /// It divides, because the product of a false shape could overflow.
  void check_size() const {
    if (rows == 0 || cols == 0) fail(name_, " has no ", rows == 0 ? "rows" : "columns");
    const Index size = std::ssize(data);
    const bool cut = size / cell_bytes / cols < rows;
    if (!cut && rows * cols * cell_bytes == size) return;
    fail(name_, cut ? " is cut short" : " is too long", ": its header promises ", rows, " x ", cols, " cells of ",
         count_of(cell_bytes, "byte"), ", but ", size, " bytes follow; copy or save it again");
  }

  std::string name_;
  std::string_view text_;  // what is still to be parsed
};

}  // namespace hyperplane::detail

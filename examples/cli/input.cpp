#include "input.hpp"

#ifdef HYPERPLANE_CLI_ICONV
#include <iconv.h>
#endif
#ifdef HYPERPLANE_CLI_ZLIB
#include <zlib.h>
#endif

#include <algorithm>
#include <array>
#include <cstring>
#include <iostream>

namespace cli {
namespace {

constexpr std::size_t block_bytes = 1 << 16;

[[noreturn]] void refuse_unreadable(const std::string& name) {
  hyperplane::detail::fail("cannot read ", name, ": ", std::generic_category().message(errno));
}

/// A stream of the blocks that `fill` gives. What that throws reaches the reader.
class BlockStream : private std::streambuf, public std::istream {
 public:
  BlockStream() : std::istream(this) { exceptions(badbit); }

 private:
  /// Returns how many bytes it wrote, which is 0 only at the end.
  virtual std::size_t fill(char* block) = 0;

  std::streambuf::int_type underflow() override {
    const std::size_t size = fill(block_.data());
    setg(block_.data(), block_.data(), block_.data() + size);
    return size == 0 ? EOF : static_cast<unsigned char>(block_[0]);
  }

  std::array<char, block_bytes> block_{};
};

#ifdef HYPERPLANE_CLI_ZLIB

class Unpacked : public BlockStream {
 public:
  explicit Unpacked(std::string path) : path_(std::move(path)), file_(gzopen(path_.c_str(), "rb"), gzclose) {
    if (!file_) refuse_unreadable(path_);
  }

 private:
  std::size_t fill(char* block) override {
    const int size = gzread(file_.get(), block, block_bytes);
    int status = Z_OK;
    const char* const fault = gzerror(file_.get(), &status);
    if (status != Z_OK) hyperplane::detail::fail("cannot unpack ", fault);  // zlib's message starts with the path
    return static_cast<std::size_t>(size);
  }

  std::string path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
};

#else

struct Unpacked : std::istream {
  explicit Unpacked(const std::string& path) : std::istream(nullptr) {
    hyperplane::detail::fail("this program was built without zlib, so unpack ", path, " first");
  }
};

#endif
#ifdef HYPERPLANE_CLI_ICONV

using Converter = std::unique_ptr<std::remove_pointer_t<iconv_t>, int (*)(iconv_t)>;

Converter converter_from(const std::string& encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  return {reinterpret_cast<std::intptr_t>(converter) == -1 ? nullptr : converter, iconv_close};
}

class Decoded : public BlockStream {
 public:
  Decoded(std::unique_ptr<std::istream> source, std::string name, std::string encoding)
      : source_(std::move(source)),
        name_(std::move(name)),
        encoding_(std::move(encoding)),
        converter_(converter_from(encoding_)) {}

 private:
  std::size_t fill(char* block) override {
    char* out = block;
    for (std::size_t room = block_bytes; out == block;) {
      const auto free = static_cast<std::streamsize>(bytes_.size() - held_);
      held_ += static_cast<std::size_t>(source_->read(bytes_.data() + held_, free).gcount());
      if (source_->bad()) refuse_unreadable(name_);
      char* in = held_ > 0 ? bytes_.data() : nullptr;  // null asks for what the converter has held back
      const bool stopped = iconv(converter_.get(), &in, &held_, &out, &room) == static_cast<std::size_t>(-1);
      if (!in) break;
      if (stopped && out == block && (errno == EILSEQ || source_->eof())) {
        hyperplane::detail::fail(name_, " line ", line_, " is not ", encoding_, " text; give another --encoding");
      }
      std::memmove(bytes_.data(), in, held_);
    }
    line_ += std::count(block, out, '\n');
    return static_cast<std::size_t>(out - block);
  }

  std::unique_ptr<std::istream> source_;
  std::string name_;
  std::string encoding_;
  Converter converter_;
  std::array<char, block_bytes> bytes_{};
  std::size_t held_ = 0;
  std::ptrdiff_t line_ = 1;
};

#else

[[noreturn]] void* converter_from(const std::string& /*encoding*/) {
  hyperplane::detail::fail("this program was built without iconv, so save the file as UTF-8 and leave out --encoding");
}

struct Decoded : std::istream {
  Decoded(std::unique_ptr<std::istream> /*source*/, const std::string& /*name*/, const std::string& encoding)
      : std::istream(nullptr) {
    converter_from(encoding);
  }
};

#endif

std::unique_ptr<std::istream> open_bytes(const std::string& path) {
  if (path == "-") return std::make_unique<std::istream>(std::cin.rdbuf());
  if (is_gzipped(path)) return std::make_unique<Unpacked>(path);
  auto file = std::make_unique<std::ifstream>(path, std::ios::binary);
  if (!*file) refuse_unreadable(path);
  return file;
}

}  // namespace

bool is_gzipped(const std::string& path) { return path.ends_with(".gz") || path.ends_with(".GZ"); }
bool is_known_encoding(const std::string& name) { return !name.empty() && converter_from(name) != nullptr; }

hyperplane::TextFile open_input(const std::string& path, const std::string& encoding) {
  const std::string name = path == "-" ? "standard input" : path;
  if (!encoding.empty()) return {std::make_unique<Decoded>(open_bytes(path), name, encoding), name};
  if (path == "-" || is_gzipped(path)) return {open_bytes(path), name};
  return path;  // whose size the reader can then ask for
}

}  // namespace cli

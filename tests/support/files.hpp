// Files for tests to read and write.
#pragma once

#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>

#include <hyperplane/data/table_reader.hpp>

#include "support/checks.hpp"

namespace support {

/// A folder that lasts as long as this object.
class Folder {
 public:
  Folder() { create_directory(path_); }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() {
    std::error_code ignored;
    remove_all(path_, ignored);
  }

  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }

  /// The path of a new file with this content.
  std::filesystem::path file(const std::string& content) {
    auto path = path_ / ("file" + std::to_string(++files_));
    std::ofstream(path, std::ios::binary) << content;
    return path;
  }

  std::ptrdiff_t size() const { return std::distance(std::filesystem::directory_iterator(path_), {}); }

 private:
  std::filesystem::path path_ =
      std::filesystem::temp_directory_path() / ("hyperplane-" + std::to_string(std::random_device()()));
  int files_ = 0;
};

inline std::string content_of(const std::filesystem::path& path) {
  std::ostringstream content;
  content << std::ifstream(path, std::ios::binary).rdbuf();
  return content.str();
}

inline hp::Table table_of(const std::string& text, const hp::TableFormat& format = {}) {
  std::istringstream stream(text);
  return hp::read_table({stream, "file"}, format);
}

/// A header, and the lines that `row(i)` gives.
template <class Row>
std::string lines(std::string header, int count, const Row& row) {
  header += '\n';
  for (int i = 0; i < count; ++i) header += row(i) + '\n';
  return header;
}

inline std::string joined(const hp::Names& sentences) {
  std::string all;
  for (const std::string& sentence : sentences) all += sentence + '\n';
  return all;
}

}  // namespace support

/// Checks that one of the sentences holds the given words.
#define CHECK_SAYS(words, ...) support::check_mentions(support::joined(__VA_ARGS__), words)

// Writing a file so that a failure, at any moment, leaves the old one whole.
#pragma once

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <string_view>
#include <system_error>
#include <utility>

#if __has_include(<unistd.h>)
#include <unistd.h>
#endif

#include <hyperplane/core/error.hpp>

namespace hyperplane {

/// Writes to a draft beside the path, which takes the path's place on `commit()` and is otherwise removed. A device or
/// a pipe is written directly.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path) : path_(std::move(path)) {
    std::error_code absent;
    const auto old = std::filesystem::status(path_, absent);
    if (exists(old) && !is_regular_file(old)) {
      file_ = std::fopen(path_.string().c_str(), "wb");
    } else {
      if (exists(old) && is_symlink(path_)) path_ = canonical(path_);
      open_draft();
      if (exists(old)) permissions(draft_, old.permissions(), absent);
    }
    check(file_ != nullptr);
  }

  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  ~OutputFile() {
    if (file_) std::fclose(file_);
    if (!draft_.empty()) std::remove(draft_.string().c_str());
  }

  /// What a signal handler has to remove; empty if there is nothing.
  const std::filesystem::path& draft() const { return draft_; }

  void write(std::string_view bytes) { check(std::fwrite(bytes.data(), 1, bytes.size(), file_) == bytes.size()); }

  void commit() {
    check(std::fflush(file_) == 0);
#if __has_include(<unistd.h>)
    check(draft_.empty() || ::fsync(::fileno(file_)) == 0);
#endif
    check(std::fclose(std::exchange(file_, nullptr)) == 0);
    std::error_code error;
    if (!draft_.empty()) std::filesystem::rename(draft_, path_, error);
    if (error) fail(error);
    draft_.clear();
  }

 private:
  void open_draft() {
    for (int attempt = 1; !file_; ++attempt) {
      draft_ = path_.parent_path() / detail::concat(".hyperplane-draft-", attempt);
      file_ = std::fopen(draft_.string().c_str(), "wbx");
      check(file_ || errno == EEXIST);
    }
  }

  void check(bool succeeded) const {
    if (!succeeded) fail({errno, std::generic_category()});
  }

  [[noreturn]] void fail(std::error_code error) const {
    detail::fail("cannot write ", path_.string(), ": ", error.message());
  }

  std::filesystem::path path_;
  std::filesystem::path draft_;
  std::FILE* file_ = nullptr;
};

/// Replaces the file's content, wholly or not at all.
inline void write_file(const std::filesystem::path& path, std::string_view bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.commit();
}

}  // namespace hyperplane

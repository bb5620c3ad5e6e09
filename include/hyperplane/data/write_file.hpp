// Writing a file so that a failure, at any moment, leaves the old one whole.
#pragma once

#include <array>
#include <filesystem>
#include <string_view>
#include <system_error>
#include <utility>

#include <hyperplane/core/error.hpp>
#include <hyperplane/data/detail/file_system.hpp>

namespace hyperplane {

/// Writes to a draft, which takes the path's place on `commit()` and is otherwise removed. The outcome is that of a
/// shell's `>`: links are followed, a read-only file is refused, and the owner and the permissions stay. Where a new
/// file could not stand in for the old one, the draft is copied into it. A device, a pipe or an open descriptor such as
/// /dev/stdout is written directly.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path) : name_(std::move(path)), target_(detail::without_links(name_)) {
    using detail::Access;
    if (detail::is_stream(target_)) {
      const int descriptor = detail::descriptor_in(target_);
      file_ = descriptor < 0 ? detail::open_file(target_, Access::existing) : detail::duplicate(descriptor);
    } else {
      old_ = detail::open_file(target_, Access::existing);
      check(old_ || errno == ENOENT);
      file_ = detail::open_numbered(target_.parent_path() / ".hyperplane-draft-", Access::fresh, draft_);
      if (old_) take_place_of_old();
    }
    check(file_ != nullptr);
  }

  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile() { discard(); }

  /// What a signal handler has to remove; empty if there is nothing.
  const std::filesystem::path& draft() const { return draft_; }

  void write(std::string_view bytes) {
    put(bytes, file_.get());
    size_ += bytes.size();
  }

  void commit() {
    check(std::fflush(file_.get()) == 0);
    if (old_) return copy_into_old();
    check(draft_.empty() || detail::sync(file_.get()));
    check(std::fclose(file_.release()) == 0);
    if (draft_.empty()) return;
    std::error_code error;
    std::filesystem::rename(draft_, target_, error);
    if (error) fail(error);
    draft_.clear();
    detail::sync_folder(target_.parent_path());
  }

 private:
  /// Keeps the old file open if it has other names, an owner that cannot be given, or a folder that is read-only.
  void take_place_of_old() {
    std::error_code error;
    if (!file_) {
      check(errno == EACCES || errno == EPERM || errno == EROFS);
      draft_.clear();
      file_.reset(std::tmpfile());
      return;
    }
    const bool replaceable = hard_link_count(target_, error) == 1 && detail::take_owner(file_.get(), old_.get());
    permissions(draft_, status(target_, error).permissions(), error);
    if (replaceable) old_.reset();
  }

  /// The part beyond the old end goes first, so that a full disk is met before anything is lost.
  void copy_into_old() {
    std::error_code error;
    const std::uintmax_t old_size = file_size(target_, error);
    std::setvbuf(old_.get(), nullptr, _IONBF, 0);
    const auto copy = [&](std::uintmax_t begin, std::uintmax_t end) {
      std::array<char, 1 << 14> block{};
      const auto offset = static_cast<std::int64_t>(begin);
      check(detail::seek(file_.get(), offset) && detail::seek(old_.get(), offset));
      for (std::size_t got = 0; begin < end && (got = std::fread(block.data(), 1, block.size(), file_.get())) > 0;
           begin += got) {
        put({block.data(), got}, old_.get());
      }
      check(std::ferror(file_.get()) == 0);
    };
    try {
      copy(old_size, size_);
    } catch (const Error&) {
      resize_file(target_, old_size, error);
      throw;
    }
    copy(0, old_size);
    resize_file(target_, size_, error);
    if (error) fail(error);
    check(detail::sync(old_.get()));
    discard();
  }

  void put(std::string_view bytes, std::FILE* file) const {
    check(std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size());
  }

  void discard() {
    std::error_code absent;
    file_.reset();
    if (!draft_.empty()) std::filesystem::remove(std::exchange(draft_, {}), absent);
  }

  void check(bool succeeded) const {
    if (!succeeded) fail({errno, std::generic_category()});
  }

  [[noreturn]] void fail(std::error_code error) const {
    detail::fail("cannot write ", name_.string(), ": ", error.message());
  }

  std::filesystem::path name_;
  std::filesystem::path target_;
  std::filesystem::path draft_;
  detail::OpenFile file_;
  detail::OpenFile old_;
  std::uintmax_t size_ = 0;
};

/// Replaces the file's content, wholly or not at all.
inline void write_file(const std::filesystem::path& path, std::string_view bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.commit();
}

}  // namespace hyperplane

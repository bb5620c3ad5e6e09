// What writing files needs beyond the standard library, from POSIX or from Windows' C runtime.
#pragma once

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

namespace hyperplane::detail {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};

/// Null after a failure, whose cause is in `errno`.
using OpenFile = std::unique_ptr<std::FILE, CloseFile>;

enum class Access {
  existing,  ///< To write over, from its start.
  fresh,     ///< A file that must not exist yet.
  scratch    ///< The same, but private, and gone however the program ends.
};

#ifdef _WIN32

inline OpenFile file_of(int descriptor, const char* mode) {
  return OpenFile(descriptor < 0 ? nullptr : ::_fdopen(descriptor, mode));
}

inline OpenFile open_file(const std::filesystem::path& path, Access access) {
  const int flags = access == Access::existing ? _O_WRONLY : _O_RDWR | _O_CREAT | _O_EXCL;
  const int lifetime = access == Access::scratch ? _O_TEMPORARY : 0;
  return file_of(::_wopen(path.c_str(), flags | lifetime | _O_BINARY, _S_IREAD | _S_IWRITE),
                 access == Access::existing ? "wb" : "w+b");
}

inline OpenFile duplicate(int descriptor) { return file_of(::_dup(descriptor), "wb"); }
inline bool seek(std::FILE* file, std::int64_t offset) { return ::_fseeki64(file, offset, SEEK_SET) == 0; }
inline bool sync(std::FILE* file) { return ::_commit(::_fileno(file)) == 0; }
inline void sync_folder(const std::filesystem::path& /*folder*/) {}
inline bool take_owner(std::FILE* /*file*/, std::FILE* /*from*/) { return true; }

#else

inline OpenFile file_of(int descriptor, const char* mode) {
  return OpenFile(descriptor < 0 ? nullptr : ::fdopen(descriptor, mode));
}

inline OpenFile open_file(const std::filesystem::path& path, Access access) {
  const int flags = access == Access::existing ? O_WRONLY : O_RDWR | O_CREAT | O_EXCL;
  const int descriptor = ::open(path.c_str(), flags | O_CLOEXEC, access == Access::scratch ? 0600 : 0666);
  if (descriptor >= 0 && access == Access::scratch) ::unlink(path.c_str());
  return file_of(descriptor, access == Access::existing ? "wb" : "w+b");
}

inline OpenFile duplicate(int descriptor) { return file_of(::dup(descriptor), "wb"); }
inline bool seek(std::FILE* file, std::int64_t offset) {
  return ::fseeko(file, static_cast<off_t>(offset), SEEK_SET) == 0;
}
inline bool sync(std::FILE* file) { return ::fsync(::fileno(file)) == 0; }

/// Makes a rename last. Not every folder or file system allows it, and the file is in place either way.
inline void sync_folder(const std::filesystem::path& folder) {
  const OpenFile handle = file_of(::open((folder / ".").c_str(), O_RDONLY | O_CLOEXEC), "r");
  if (handle) sync(handle.get());
}

inline bool take_owner(std::FILE* file, std::FILE* from) {
  struct stat old {};
  return ::fstat(::fileno(from), &old) == 0 && ::fchown(::fileno(file), old.st_uid, old.st_gid) == 0;
}

#endif

/// Opens a new file whose name is `stem` and the first free number, and sets `path` to it.
inline OpenFile open_numbered(const std::filesystem::path& stem, Access access, std::filesystem::path& path) {
  for (int number = 1;; ++number) {
    (path = stem) += std::to_string(number);
    if (OpenFile file = open_file(path, access); file || errno != EEXIST) return file;
  }
}

/// The number in a path such as /dev/fd/1, which stands for a file that the process has open; else -1.
inline int descriptor_in(const std::filesystem::path& path) {
  std::error_code absent;
  if (!equivalent(path.parent_path(), "/dev/fd", absent)) return -1;
  const std::string name = path.filename().string();
  return name.empty() || name.size() > 9 || name.find_first_not_of("0123456789") != std::string::npos ? -1
                                                                                                      : std::stoi(name);
}

/// Where a write to the path lands, even if nothing is there yet.
inline std::filesystem::path without_links(std::filesystem::path path) {
  constexpr int most_links = 40;
  std::error_code absent;
  for (int links = 0; links < most_links && descriptor_in(path) < 0 && is_symlink(path, absent); ++links) {
    path = path.parent_path() / read_symlink(path, absent);
  }
  return path;
}

/// Whether the path is a device, a pipe or an open descriptor, which is written to and never replaced.
inline bool is_stream(const std::filesystem::path& path) {
  std::error_code absent;
  return is_other(path, absent) || descriptor_in(without_links(path)) >= 0;
}

}  // namespace hyperplane::detail

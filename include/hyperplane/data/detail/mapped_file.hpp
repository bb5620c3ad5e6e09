// A file's bytes, mapped read-only into memory.
#pragma once

#include <string_view>
#include <utility>

#include <hyperplane/core/types.hpp>
#include <hyperplane/data/detail/file_system.hpp>

#ifdef _WIN32
// As <windows.h> declares them, whose macros would reach every program that includes this header.
struct _SECURITY_ATTRIBUTES;
extern "C" {
__declspec(dllimport) void* __stdcall CreateFileMappingW(void*, _SECURITY_ATTRIBUTES*, unsigned long, unsigned long,
                                                         unsigned long, const wchar_t*);
__declspec(dllimport) void* __stdcall MapViewOfFile(
    void*, unsigned long, unsigned long, unsigned long,
    std::conditional_t<sizeof(void*) == 8, unsigned long long, unsigned long>);
__declspec(dllimport) int __stdcall UnmapViewOfFile(const void*);
__declspec(dllimport) int __stdcall CloseHandle(void*);
}
#else
#include <sys/mman.h>
#endif

namespace hyperplane::detail {

#ifdef _WIN32

inline OpenFile open_to_map(const std::filesystem::path& path) { return OpenFile(::_wfopen(path.c_str(), L"rb")); }

/// Null after a failure. The bytes outlive the open file.
inline std::shared_ptr<const char> map_bytes(std::FILE* file, std::size_t size) {
  constexpr unsigned long page_readonly = 2;
  constexpr unsigned long file_map_read = 4;
  void* const handle = reinterpret_cast<void*>(::_get_osfhandle(::_fileno(file)));
  void* const mapping = ::CreateFileMappingW(handle, nullptr, page_readonly, 0, 0, nullptr);
  const void* const view = mapping ? ::MapViewOfFile(mapping, file_map_read, 0, 0, size) : nullptr;
  if (mapping) ::CloseHandle(mapping);
  if (view) return {static_cast<const char*>(view), [](const char* bytes) { ::UnmapViewOfFile(bytes); }};
  errno = ENOMEM;
  return nullptr;
}

#else

inline OpenFile open_to_map(const std::filesystem::path& path) {
  return file_of(::open(path.c_str(), O_RDONLY | O_CLOEXEC), "rb");
}

/// Null after a failure. The bytes outlive the open file.
inline std::shared_ptr<const char> map_bytes(std::FILE* file, std::size_t size) {
  void* const view = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, ::fileno(file), 0);
  if (view == MAP_FAILED) return nullptr;  // NOLINT(performance-no-int-to-ptr)
  return {static_cast<const char*>(view), [view, size](const char* /*bytes*/) { ::munmap(view, size); }};
}

#endif

struct MappedFile {
  explicit MappedFile(const std::filesystem::path& path) {
    std::error_code fault;
    if (is_other(path, fault)) fail(path.string(), " is a pipe or a device, which cannot be mapped; save it as a file");
    const auto size = file_size(path, fault);
    if (fault) fail("cannot read ", path.string(), ": ", fault.message());
    if (!std::in_range<Index>(size)) fail(path.string(), " has 2 GiB or more, which needs a 64-bit build");
    if (size == 0) return;
    const OpenFile file = open_to_map(path);
    if (file) owner = map_bytes(file.get(), static_cast<std::size_t>(size));
    if (!owner) fail("cannot read ", path.string(), ": ", std::generic_category().message(errno));
    bytes = {owner.get(), static_cast<std::size_t>(size)};
  }

  std::shared_ptr<const char> owner;
  std::string_view bytes;
};

}  // namespace hyperplane::detail

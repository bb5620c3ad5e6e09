// Advice to the kernel on memory that is about to be filled.
#pragma once

#include <cstdint>

#ifdef __linux__
#include <sys/mman.h>
#endif

#include <hyperplane/core/types.hpp>

namespace hyperplane::detail {

/// Faulting a large array in by 4 KiB pages takes as long as parsing the numbers for it.
template <class T>
void prefer_huge_pages([[maybe_unused]] T* values, [[maybe_unused]] Index count) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t page = 4 << 10;
  constexpr std::size_t worthwhile = 32 << 20;
  // From the start of the first page: advice on a part of a mapping would split it, and make realloc copy it.
  const std::size_t lead = reinterpret_cast<std::uintptr_t>(values) % page;
  if (const std::size_t bytes = to_size(count) * sizeof(T); bytes >= worthwhile) {
    ::madvise(reinterpret_cast<char*>(values) - lead, lead + bytes, MADV_HUGEPAGE);
  }
#endif
}

}  // namespace hyperplane::detail

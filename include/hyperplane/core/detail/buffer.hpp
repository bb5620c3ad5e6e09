// Scratch memory for kernels.
#pragma once

#include <new>
#include <utility>

#include <hyperplane/core/types.hpp>

namespace hyperplane::detail {

/// Uninitialised numbers that start on a cache line, so that vector loads do not straddle two.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  Buffer(Buffer&& other) noexcept { swap(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    swap(other);
    return *this;
  }
  ~Buffer() { ::operator delete(values_, cache_line); }

  /// Room for `count` numbers. Growing discards the contents.
  T* reserve(Index count) {
    if (count > capacity_) grow(count);
    return values_;
  }

  T* data() const { return values_; }

 private:
  static constexpr std::align_val_t cache_line{64};

  HYPERPLANE_NOINLINE void grow(Index count) {
    T* larger = static_cast<T*>(::operator new(to_size(count) * sizeof(T), cache_line));
    ::operator delete(std::exchange(values_, larger), cache_line);
    capacity_ = count;
  }

  void swap(Buffer& other) {
    std::swap(values_, other.values_);
    std::swap(capacity_, other.capacity_);
  }

  T* values_ = nullptr;
  Index capacity_ = 0;
};

}  // namespace hyperplane::detail

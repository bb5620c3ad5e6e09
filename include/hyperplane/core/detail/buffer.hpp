// Scratch memory for kernels.
#pragma once

#include <memory>
#include <new>

#include <hyperplane/core/types.hpp>

namespace hyperplane::detail {

/// Uninitialised numbers that start on a cache line, so that vector loads do not straddle two.
template <class T>
class Buffer {
 public:
  /// Room for `count` numbers. Growing discards the contents.
  T* reserve(Index count) {
    if (count > capacity_) {
      values_.reset(static_cast<T*>(::operator new(to_size(count) * sizeof(T), cache_line)));
      capacity_ = count;
    }
    return data();
  }

  T* data() const { return values_.get(); }

 private:
  static constexpr std::align_val_t cache_line{64};
  struct Release {
    void operator()(T* values) const { ::operator delete(values, cache_line); }
  };

  std::unique_ptr<T, Release> values_;
  Index capacity_ = 0;
};

}  // namespace hyperplane::detail

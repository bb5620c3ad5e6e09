// The one CPU dispatch. A kernel is written once, over a target's vector width, and is compiled into a small function
// for each instruction set, so a plain -O2 build runs AVX-512 code where the CPU has it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string_view>

// The one guard around GNU extensions. Define HYPERPLANE_PORTABLE to get standard C++ and scalar kernels.
#if (defined(__clang__) || __GNUC__ >= 12) && !defined(_MSC_VER) && !defined(HYPERPLANE_PORTABLE)
#define HYPERPLANE_GNU 1
#define HYPERPLANE_KERNEL __attribute__((always_inline))
#define HYPERPLANE_NOINLINE [[gnu::noinline]]
#define HYPERPLANE_UNROLL _Pragma("GCC unroll 16")
#else
#define HYPERPLANE_GNU 0
#define HYPERPLANE_KERNEL
#define HYPERPLANE_NOINLINE
#define HYPERPLANE_UNROLL
#endif

// All that a kernel calls must be inlined into it, or it would be compiled for the baseline.
#define HYPERPLANE_INLINE HYPERPLANE_KERNEL inline

namespace hyperplane::detail {

template <int Bytes, int Registers>
struct Target {
  static constexpr int bytes = Bytes;
  static constexpr int registers = Registers;
};

#if HYPERPLANE_GNU

using Baseline = Target<16, 16>;

/// Starts to fetch `base[offset]`, which need not exist.
template <class T>
HYPERPLANE_INLINE void prefetch(const T* base, std::ptrdiff_t offset = 0) {
  const auto address = reinterpret_cast<std::uintptr_t>(base) + static_cast<std::uintptr_t>(offset) * sizeof(T);
  __builtin_prefetch(reinterpret_cast<const void*>(address), 0, 3);  // NOLINT(performance-no-int-to-ptr)
}

#else

using Baseline = Target<0, 16>;

inline void prefetch(const void* /*base*/, std::ptrdiff_t /*offset*/ = 0) {}

#endif

enum class InstructionSet { baseline, avx2, avx512 };

// GCC cannot align the stack for AVX on Windows (its bug 54412), so wide kernels would crash there.
#if HYPERPLANE_GNU && defined(__x86_64__) && (defined(__clang__) || !defined(_WIN32))

/// The widest set that the CPU has. The environment variable HYPERPLANE_ISA can lower it to `avx2` or `baseline`.
[[gnu::cold]] inline InstructionSet detect_instruction_set() {
  const char* variable = std::getenv("HYPERPLANE_ISA");
  const std::string_view limit = variable ? variable : "";
  __builtin_cpu_init();
  if (limit == "baseline" || !__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) {
    return InstructionSet::baseline;
  }
  const bool wide = __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
  return wide && limit != "avx2" ? InstructionSet::avx512 : InstructionSet::avx2;
}

inline InstructionSet instruction_set() {
  static const InstructionSet chosen = detect_instruction_set();
  return chosen;
}

template <class Kernel>
__attribute__((target("avx512f,avx512dq,avx512vl,avx2,fma"))) auto run_avx512(const Kernel& kernel) {
  return kernel(Target<64, 32>{});
}

template <class Kernel>
__attribute__((target("avx2,fma"))) auto run_avx2(const Kernel& kernel) {
  return kernel(Target<32, 16>{});
}

template <class Kernel>
__attribute__((noinline)) auto run_baseline(const Kernel& kernel) {
  return kernel(Baseline{});
}

/// Calls `kernel(target)`, a generic lambda marked HYPERPLANE_KERNEL, compiled for the best target of this CPU whose
/// vectors have at most so many bytes, or else for the baseline. No target above `MostBytes` is even compiled.
template <int MostBytes = 64, class Kernel>
auto dispatch(const Kernel& kernel, std::ptrdiff_t most_bytes = MostBytes) {
  const InstructionSet chosen = instruction_set();
  if constexpr (MostBytes >= 64) {
    if (chosen == InstructionSet::avx512 && most_bytes >= 64) return run_avx512(kernel);
  }
  return chosen != InstructionSet::baseline && most_bytes >= 32 ? run_avx2(kernel) : run_baseline(kernel);
}

#else

inline InstructionSet instruction_set() { return InstructionSet::baseline; }

template <int MostBytes = 64, class Kernel>
auto dispatch(const Kernel& kernel, std::ptrdiff_t /*most_bytes*/ = MostBytes) {
  return kernel(Baseline{});
}

#endif

}  // namespace hyperplane::detail

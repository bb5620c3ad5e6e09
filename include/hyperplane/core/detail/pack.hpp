// A vector register's worth of numbers, and the loop that walks an array in such packs.
#pragma once

#include <algorithm>
#include <cstring>
#include <utility>

#include <hyperplane/core/detail/dispatch.hpp>
#include <hyperplane/core/detail/finite.hpp>
#include <hyperplane/core/types.hpp>

namespace hyperplane::detail {

template <class T, int Lanes>
struct NativeVector;

template <class T>
struct NativeVector<T, 1> {
  using Type = T;
  using Unaligned = T;

  template <class Other>
  HYPERPLANE_INLINE static void convert(Other from, T& to) {
    to = static_cast<T>(from);
  }
  template <int First, int Step, class Sequence>
  HYPERPLANE_INLINE static void pick(T a, T b, T& to, Sequence /*lanes*/) {
    to = First == 0 ? a : b;
  }
};

#if HYPERPLANE_GNU
template <class T, int Lanes>
struct NativeVector {
  using Type __attribute__((vector_size(Lanes * sizeof(T)))) = T;
  using Unaligned __attribute__((aligned(alignof(T)))) = Type;

  template <class Other>
  HYPERPLANE_INLINE static void convert(const Other& from, Type& to) {
    to = __builtin_convertvector(from, Type);
  }
  template <int First, int Step, int... Lane>
  HYPERPLANE_INLINE static void pick(const Type& a, const Type& b, Type& to, std::integer_sequence<int, Lane...>) {
    to = __builtin_shufflevector(a, b, (First + Step * Lane)...);
  }
};
#endif

/// The native vector stays inside a struct and travels by reference, so that no function's ABI depends on the target.
template <Real T, int Lanes>
struct Pack {
  using Scalar = T;
  using Native = typename NativeVector<T, Lanes>::Type;
  using Unaligned = typename NativeVector<T, Lanes>::Unaligned;
  using NativeBits = typename NativeVector<Bits<T>, Lanes>::Type;
  using Half = Pack<T, (Lanes + 1) / 2>;
  static constexpr int lanes = Lanes;

  Native native;

  HYPERPLANE_INLINE static Pack all(T value) {
    const Pack first{Native{value}};
    return pick<0, 0>(first, first);
  }

  HYPERPLANE_INLINE static Pack load(const T* source) { return {*reinterpret_cast<const Unaligned*>(source)}; }
  HYPERPLANE_INLINE void store(T* destination) const { *reinterpret_cast<Unaligned*>(destination) = native; }

  template <Real Other>
  HYPERPLANE_INLINE Pack<Other, Lanes> cast() const {
    Pack<Other, Lanes> pack;
    NativeVector<Other, Lanes>::convert(native, pack.native);
    return pack;
  }

  /// Lanes First, First + Step, First + 2 Step ... of `a` followed by `b`.
  template <int First, int Step>
  HYPERPLANE_INLINE static Pack pick(const Pack& a, const Pack& b) {
    Pack pack;
    NativeVector<T, Lanes>::template pick<First, Step>(a.native, b.native, pack.native,
                                                       std::make_integer_sequence<int, Lanes>{});
    return pack;
  }

  /// Loads `count` numbers, at most a pack's worth, and fills the other lanes.
  HYPERPLANE_INLINE static Pack load_first(const T* source, Index count, T fill) {
    if (count >= Lanes) return load(source);
    T padded[Lanes];
    all(fill).store(padded);
    for (Index lane = 0; lane < count; ++lane) padded[lane] = source[lane];
    return load(padded);
  }

  HYPERPLANE_INLINE void store_first(T* destination, Index count) const {
    if (count >= Lanes) return store(destination);
    T padded[Lanes];
    store(padded);
    for (Index lane = 0; lane < count; ++lane) destination[lane] = padded[lane];
  }

  /// The lower (0) or the upper (1) half of the lanes.
  HYPERPLANE_INLINE Half half(int which) const {
    Half pack;
    std::memcpy(&pack.native, reinterpret_cast<const char*>(&native) + which * int{sizeof(Half)}, sizeof(Half));
    return pack;
  }

  /// Edits the bit patterns, through `edit(NativeBits&)`.
  template <class Edit>
  HYPERPLANE_INLINE Pack with_bits(const Edit& edit) const {
    NativeBits bits;
    std::memcpy(&bits, &native, sizeof(Native));
    edit(bits);
    Pack pack;
    std::memcpy(&pack.native, &bits, sizeof(Native));
    return pack;
  }

  HYPERPLANE_INLINE Pack operator-() const { return {-native}; }
  HYPERPLANE_INLINE Pack operator+(const Pack& other) const { return {native + other.native}; }
  HYPERPLANE_INLINE Pack operator-(const Pack& other) const { return {native - other.native}; }
  HYPERPLANE_INLINE Pack operator*(const Pack& other) const { return {native * other.native}; }
  HYPERPLANE_INLINE Pack operator/(const Pack& other) const { return {native / other.native}; }

  /// a * b + c, in one expression so that it fuses.
  HYPERPLANE_INLINE friend Pack multiply_add(const Pack& a, const Pack& b, const Pack& c) {
    return {a.native * b.native + c.native};
  }
  HYPERPLANE_INLINE friend Pack if_less(const Pack& a, const Pack& b, const Pack& then, const Pack& otherwise) {
    return {a.native < b.native ? then.native : otherwise.native};
  }
  HYPERPLANE_INLINE friend Pack if_equal(const Pack& a, const Pack& b, const Pack& then, const Pack& otherwise) {
    return {a.native == b.native ? then.native : otherwise.native};
  }
  /// Both of these pass on a NaN in `value`.
  HYPERPLANE_INLINE friend Pack at_least(const Pack& value, const Pack& floor) {
    return if_less(value, floor, floor, value);
  }
  HYPERPLANE_INLINE friend Pack at_most(const Pack& value, const Pack& ceiling) {
    return if_less(ceiling, value, ceiling, value);
  }
  HYPERPLANE_INLINE friend Pack magnitude(const Pack& value) {
    return value.with_bits([](NativeBits& bits) HYPERPLANE_KERNEL { bits &= ~Bits<T>{} >> 1; });
  }

  HYPERPLANE_INLINE T sum() const {
    if constexpr (Lanes == 1) {
      return native;
    } else {
      return (half(0) + half(1)).sum();
    }
  }
  HYPERPLANE_INLINE T largest() const {
    if constexpr (Lanes == 1) {
      return native;
    } else {
      return at_least(half(0), half(1)).largest();
    }
  }
};

/// The widest pack of a dispatch target.
template <Real T, class Target>
using PackOf = Pack<T, std::max(1, Target::bytes / static_cast<int>(sizeof(T)))>;

/// Lanes in the widest pack of any target. Scratch arrays are padded to this, so kernels need no tail on them.
constexpr Index widest_pack = 16;

/// Calls `body(pack, i)` for packs that cover first .. count - 1, halving the width at the end.
/// `pack` only carries its type.
template <class P, class Body>
HYPERPLANE_INLINE void for_each_pack(Index count, const Body& body, Index first = 0) {
  for (; first + P::lanes <= count; first += P::lanes) body(P{}, first);
  // Not a recursion, at each of whose levels a compiler would optimise the bodies anew.
  using T = typename P::Scalar;
  const Index rest = count - first;
  if constexpr (P::lanes > 8) {
    if (rest & 8) body(Pack<T, 8>{}, first);
  }
  if constexpr (P::lanes > 4) {
    if (rest & 4) body(Pack<T, 4>{}, first + (rest & 8));
  }
  if constexpr (P::lanes > 2) {
    if (rest & 2) body(Pack<T, 2>{}, first + (rest & 12));
  }
  if constexpr (P::lanes > 1) {
    if (rest & 1) body(Pack<T, 1>{}, count - 1);
  }
}

}  // namespace hyperplane::detail

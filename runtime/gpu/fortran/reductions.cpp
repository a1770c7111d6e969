// The private copies in a reduction of an array or an allocatable. Each thread combines its own
// with the original by atomic operations, so real numbers are added in no fixed order.
#include "runtime/gpu/fortran/descriptor.h"

#include <ferry/flang_abi.h>

namespace ferry::fortran {

/// Of wide_atomics.cpp. On failure, \p Expected becomes the value that was found.
bool exchangeIfEqual(size_t Bytes, void *Object, void *Expected, void *Desired, int,
                     int) asm("__atomic_compare_exchange");

namespace {

using abi::Combiner;
using abi::NumberKind;

template <typename T> [[gnu::always_inline]] T neutralOf(Combiner How) {
  using enum Combiner;
  if (How == Multiply || How == And || How == Equivalent)
    return 1;
  if (How != Max && How != Min)
    return How == BitAnd ? -1 : 0;
  if constexpr (__is_floating_point(T)) {
    const T Huge = sizeof(T) == 4 ? __FLT_MAX__ : __DBL_MAX__;
    return How == Max ? -Huge : Huge;
  } else {
    const auto Huge = T((uint64_t{1} << (8 * sizeof(T) - 1)) - 1);
    return How == Max ? T(~Huge) : Huge;
  }
}

template <typename T> [[gnu::always_inline]] T combine(Combiner How, T A, T B) {
  using enum Combiner;
  if constexpr (!__is_floating_point(T))
    if (How >= BitAnd)
      return How == BitOr ? A | B : How == BitXor ? A ^ B : How == Equivalent ? A == B : A & B;
  return How == Multiply ? A * B : (How == Max) == (A < B) ? B : A;
}

template <typename T> [[gnu::always_inline]] void addTo(T &Shared, T Own, Combiner How) {
  if (Own == neutralOf<T>(How))
    return;
  if (How == Combiner::Add) {
    __atomic_fetch_add(&Shared, Own, __ATOMIC_RELAXED);
    return;
  }
  T Old, New;
  __atomic_load(&Shared, &Old, __ATOMIC_RELAXED);
  do
    New = combine(How, Old, Own);
  while (
      !__atomic_compare_exchange(&Shared, &Old, &New, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
}

template <typename Real> [[gnu::always_inline]] void multiplyInto(Real *Shared, const Real *Own) {
  if (Own[0] == 1 && Own[1] == 0)
    return;
  Real Old[2] = {}, New[2];
  do {
    New[0] = Old[0] * Own[0] - Old[1] * Own[1];
    New[1] = Old[0] * Own[1] + Old[1] * Own[0];
  } while (!exchangeIfEqual(sizeof(Old), Shared, Old, New, 0, 0));
}

/// Calls \p Use with a zero of the type of an element, or of a complex one's parts.
[[gnu::always_inline]] inline void withType(NumberKind Kind, uint64_t Bytes, auto Use) {
  if (Kind != NumberKind::Integer) {
    if (Bytes / (Kind == NumberKind::Complex ? 2 : 1) == 4)
      return Use(0.0F);
    return Use(0.0);
  }
  if (Bytes == 1)
    return Use(int8_t());
  if (Bytes == 2)
    return Use(int16_t());
  if (Bytes == 4)
    return Use(int32_t());
  Use(int64_t());
}

} // namespace

extern "C" {

[[gnu::always_inline]] uint64_t __ferry_fortran_bytes(const Descriptor &Original) {
  return Original.Base ? Original.bytes() : 0;
}

[[gnu::always_inline]] void __ferry_fortran_start_copy(Descriptor &Copy, const Descriptor &Original,
                                                       char *Storage, int64_t How, int64_t Kind) {
  Copy.Attribute = Original.Attribute;
  Copy.Extra = 0;
  Copy.describe(Original);
  Copy.Base = Original.Base ? Storage : nullptr;
  Copy.packStrides();
  withType(NumberKind(Kind), Copy.ElementBytes, [&]<typename T>(T) {
    for (uint64_t I = 0, Count = __ferry_fortran_bytes(Original) / sizeof(T); I < Count; ++I)
      reinterpret_cast<T *>(Storage)[I] =
          NumberKind(Kind) == NumberKind::Complex && I % 2 ? 0 : neutralOf<T>(Combiner(How));
  });
}

[[gnu::always_inline]] void __ferry_fortran_add_copy(const Descriptor &Copy,
                                                     const Descriptor &Original, int64_t How,
                                                     int64_t Kind) {
  const bool IsComplex = NumberKind(Kind) == NumberKind::Complex;
  withType(NumberKind(Kind), Copy.ElementBytes, [&]<typename T>(T) {
    for (int64_t I = 0, Count = Copy.Base ? Copy.elements() : 0; I < Count; ++I) {
      auto *Shared = reinterpret_cast<T *>(Original.element(I));
      const T *Own = reinterpret_cast<const T *>(Copy.Base) + I * (1 + IsComplex);
      if (IsComplex && Combiner(How) == Combiner::Multiply)
        multiplyInto(Shared, Own);
      else
        for (int Part = 0; Part <= IsComplex; ++Part)
          addTo(Shared[Part], Own[Part], Combiner(How));
    }
  });
}

} // extern "C"

} // namespace ferry::fortran

// Device code has no standard library.
#pragma once

namespace ferry::device {

template <typename T> constexpr T min(T A, T B) { return B < A ? B : A; }
template <typename T> constexpr T max(T A, T B) { return A < B ? B : A; }
template <typename T> constexpr T divideCeil(T A, T B) { return (A + B - 1) / B; }
/// \p Value is not zero.
constexpr unsigned floorToPowerOfTwo(unsigned Value) { return 1U << (31 - __builtin_clz(Value)); }

} // namespace ferry::device

// The sizes in which memory is pooled.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>

namespace ferry {

/// Memory on loan from a pool. Bytes is its real size, which may be more than was asked for.
struct Block {
  std::byte *Address = nullptr;
  size_t Bytes = 0;
};

/// Sizes are multiples of 64 bytes, with eight steps to a doubling from 512 on, so rounding wastes
/// at most an eighth. A size that is a multiple of 128 or 256 gets a class that is one too, and so
/// a block that is aligned to that.
namespace size_class {

inline constexpr unsigned SmallestShift = 6, StepShift = 3, Steps = 1U << StepShift;
inline constexpr size_t Smallest = size_t{1} << SmallestShift;
inline constexpr size_t LargestSmall = 32 << 10, Largest = 128 << 20;

/// The smallest class that holds \p Bytes, which is from 1 to Largest.
constexpr unsigned of(size_t Bytes) {
  const unsigned Doublings = std::bit_width((Bytes - 1) / (2 * Steps * Smallest));
  return Doublings * Steps + ((Bytes - 1) >> (SmallestShift + Doublings));
}

constexpr size_t bytes(unsigned Class) {
  const unsigned Doublings = std::max(Class / Steps, 1U) - 1;
  return size_t{Class - Doublings * Steps + 1} << (SmallestShift + Doublings);
}

/// The small classes are cut from slabs.
inline constexpr unsigned SmallCount = of(LargestSmall) + 1, Count = of(Largest) + 1;

} // namespace size_class
} // namespace ferry

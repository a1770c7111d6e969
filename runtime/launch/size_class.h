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

/// Small sizes are powers of two, so that a block is aligned to its size. Larger ones have eight
/// steps to a doubling, so that rounding wastes at most an eighth.
namespace size_class {

inline constexpr unsigned SmallestShift = 6, LargestSmallShift = 15, LargestShift = 27;
inline constexpr unsigned StepShift = 3, Steps = 1U << StepShift;

inline constexpr size_t LargestSmall = size_t{1} << LargestSmallShift;
inline constexpr size_t Largest = size_t{1} << LargestShift;
inline constexpr unsigned SmallCount = LargestSmallShift - SmallestShift + 1;
inline constexpr unsigned Count = SmallCount + (LargestShift - LargestSmallShift) * Steps;

/// The smallest class that holds \p Bytes, which is from 1 to Largest.
constexpr unsigned of(size_t Bytes) {
  unsigned Shift = std::bit_width(Bytes - 1);
  if (Shift <= LargestSmallShift)
    return std::max(Shift, SmallestShift) - SmallestShift;
  unsigned Step = ((Bytes - 1) >> (Shift - 1 - StepShift)) - Steps;
  return SmallCount + (Shift - 1 - LargestSmallShift) * Steps + Step;
}

constexpr size_t bytes(unsigned Class) {
  if (Class < SmallCount)
    return size_t{1} << (Class + SmallestShift);
  unsigned Doublings = (Class - SmallCount) / Steps, Step = (Class - SmallCount) % Steps;
  return size_t{Steps + Step + 1} << (LargestSmallShift + Doublings - StepShift);
}

} // namespace size_class
} // namespace ferry

// What one of an NVIDIA GPU's multiprocessors holds at once.
#pragma once

#include <algorithm>
#include <cstdint>

namespace ferry::nvidia {

inline constexpr uint32_t WarpSize = 32, RegistersPerSm = 65536;

struct Multiprocessor {
  /// As in sm_90.
  uint32_t Sm = 0;

  bool isFullSize() const { return Sm <= 70 || Sm == 80 || Sm / 10 == 9 || Sm / 10 == 10; }
  uint32_t threadsPerSm() const { return isFullSize() ? 2048 : Sm == 75 ? 1024 : 1536; }
  uint32_t blocksPerSm() const { return isFullSize() ? 32 : 16; }
  uint32_t sharedPerSm() const {
    if (Sm < 80)
      return (Sm == 75 ? 64 : 96) << 10;
    return (!isFullSize() ? 100 : Sm == 80 ? 164 : 228) << 10;
  }
  uint32_t reservedSharedPerBlock() const { return Sm >= 80 ? 1024 : 0; }

  /// Of blocks with that many threads, \p Registers a thread and \p SharedBytes a block.
  uint32_t residentBlocks(uint32_t Threads, uint32_t Registers, uint64_t SharedBytes) const {
    const uint64_t Lanes = (Threads + WarpSize - 1) / WarpSize * WarpSize;
    const uint64_t Allotted = (std::max<uint64_t>(Registers, 1) + 7) / 8 * 8 * Lanes;
    return std::min<uint64_t>(
        {blocksPerSm(), threadsPerSm() / Lanes, RegistersPerSm / Allotted,
         sharedPerSm() / std::max<uint64_t>(SharedBytes + reservedSharedPerBlock(), 1)});
  }
};

} // namespace ferry::nvidia

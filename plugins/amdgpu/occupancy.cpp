#include "plugins/amdgpu/occupancy.h"

#include <algorithm>

namespace ferry::plugin::amdgpu {
namespace {

constexpr uint32_t SharedBytesPerUnit = 64 << 10, UsualBlockThreads = 128;

/// A unit's 32-bit registers, over all lanes, and the step in which a thread is given them.
struct RegisterFile {
  uint32_t Words, Granule;
};

RegisterFile registerFileOf(std::string_view Processor) {
  if (Processor == "gfx90a" || Processor.starts_with("gfx94") || Processor.starts_with("gfx95"))
    return {4 * 64 * 512, 8};
  if (Processor.starts_with("gfx9"))
    return {4 * 64 * 256, 4};
  if (Processor == "gfx1100" || Processor == "gfx1101" || Processor == "gfx1151" ||
      Processor.starts_with("gfx12"))
    return {2 * 32 * 1536, 24};
  return {2 * 32 * 1024, 16};
}

} // namespace

uint32_t threadsPerUnit(std::string_view Processor, const KernelMetadata &Needs) {
  const auto [Words, Granule] = registerFileOf(Processor);
  const uint64_t Registers = (uint64_t{std::max(Needs.Registers, 1U) - 1} / Granule + 1) * Granule;
  const uint64_t Blocks = std::min<uint64_t>(Words / Registers / UsualBlockThreads,
                                             SharedBytesPerUnit / std::max(Needs.SharedBytes, 1U));
  return std::max<uint64_t>(Blocks, 1) * UsualBlockThreads;
}

} // namespace ferry::plugin::amdgpu

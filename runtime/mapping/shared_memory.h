// Whether a device works on the host's own storage. `requires` holds for the whole program, so this
// is the process's state. Any thread may call these.
#pragma once

#include "runtime/launch/device.h"

namespace ferry {

inline constexpr uint64_t UnifiedSharedMemory = 0x8;

/// Not zero while a library requires unified_shared_memory. Each that adds to it takes that back.
inline constinit std::atomic<int> SharedMemoryDemands{0};

inline bool sharesHostMemory(const Device &Target) {
  return (SharedMemoryDemands.load(std::memory_order_relaxed) ||
          Target.settings().PrefersSharedMemory.value_or(Target.info().HasHostsMemory)) &&
         Target.info().ReachesPageableMemory;
}

/// Why \p Target, which does not reach pageable memory, does not, and what to do about it.
std::string explainSeparateMemory(const Device &Target);
Error refuseSharedMemory(const Device &Target);

inline Error checkRequirements(const Device &Target) {
  if (SharedMemoryDemands.load(std::memory_order_relaxed) && !Target.info().ReachesPageableMemory)
      [[unlikely]]
    return refuseSharedMemory(Target);
  return {};
}

} // namespace ferry

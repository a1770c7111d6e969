// The vendor's declarations, so that the compiler checks each entry point against them.
#pragma once

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

namespace ferry::sim::hsa {

// Attributes that the oldest supported headers lack, and the `old-driver` profile too.
inline constexpr uint32_t SystemXnackEnabled = 0x206;
inline constexpr uint32_t AgentMemoryAvailable = 0xA015;
inline constexpr uint32_t AgentTimestampFrequency = 0xA016;
inline constexpr uint32_t AgentNearestCpu = 0xA113;
inline constexpr uint32_t AgentMemoryProperties = 0xA114;
inline constexpr uint32_t PoolLocation = 17;
inline constexpr uint32_t PoolRecommendedGranule = 18;

} // namespace ferry::sim::hsa

// The agents and memory pools that the settings describe.
#pragma once

#include "support/amd_processors.h"
#include "utils/simulator/engine/domain.h"
#include "utils/simulator/hsa/api.h"

#include <array>
#include <deque>

namespace ferry::sim::hsa {

inline constexpr uint32_t MaxGroupSize = 1024;
inline constexpr std::array<uint32_t, 3> MaxGroups{INT32_MAX, UINT16_MAX, UINT16_MAX};
inline constexpr uint32_t GroupSegmentBytes = 64 << 10;
inline constexpr uint32_t PageBytes = 4096;
inline constexpr uint32_t MinRingPackets = 64;
/// Of the system's timestamps, in which timeouts are given. Odd on purpose.
inline constexpr uint64_t TicksPerSecond = 370'000'000;

/// FERRY_SIM_PROFILE: the ways in which real runtimes and devices differ.
struct Profile {
  bool NoDevice, OldDriver, Serial, NoPeers, SmallRing, FewQueues, NoEventHandler, SvmLocks, Apu;

  static Profile fromSettings();

  uint32_t maxRingPackets() const { return SmallRing ? MinRingPackets : 128 << 10; }
  uint32_t maxQueues() const { return FewQueues ? 2 : 128; }
};

struct Agent;

struct Pool {
  enum class Kind { Coarse, Fine, Kernarg, Group };
  Agent &Owner;
  Kind Grain;
  hsa_amd_memory_pool_t Handle;
};

/// Lasts as long as the process. Guarded by the scheduler's lock.
struct Agent : Domain {
  hsa_agent_t Handle{};
  hsa_device_type_t Type = HSA_DEVICE_TYPE_CPU;
  uint32_t Node = 0;
  std::vector<Pool> Pools;
  uint64_t MemoryUsed = 0;

  // The rest is for a GPU.
  const amd::Processor *Chip = nullptr;
  bool Sramecc = false, Xnack = false;
  /// Its place among AMD's in FERRY_SIMULATE, which ROCR_VISIBLE_DEVICES does not change.
  uint32_t Slot = 0;
  Agent *NearestCpu = nullptr;
  /// A memory fault has stopped its queues and its copies.
  bool Halted = false;

  bool isGpu() const { return Type == HSA_DEVICE_TYPE_GPU; }
  bool isCpu() const { return Type == HSA_DEVICE_TYPE_CPU; }
  std::string uuid() const;
  /// With the state of its features, such as "gfx90a:sramecc+:xnack-".
  std::string targetName(bool Generic = false) const;
  /// Far fewer than on hardware, so that grids sized from it run quickly.
  uint32_t computeUnits() const { return Chip->waveSize() == 64 ? 4 : 6; }
  static constexpr uint32_t WavesPerComputeUnit = 32;
  uint64_t memoryBytes() const;
};

struct Machine {
  /// A bad setting ends the process.
  Machine();

  /// In the order in which a client meets them: the GPUs in theirs, and the others anywhere.
  std::vector<Agent *> Agents;
  std::vector<Agent *> Gpus, Cpus;
  /// Without one, the kernel has no driver for the runtime to open. They may all be hidden.
  bool HasGpus = false;

private:
  Agent &add(Agent New, std::initializer_list<Pool::Kind> Pools);

  std::deque<Agent> Storage;
};

} // namespace ferry::sim::hsa

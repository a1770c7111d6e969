// The machine that the settings describe.
#pragma once

#include "support/nvidia_multiprocessor.h"
#include "utils/simulator/cuda/api.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace ferry::sim::cuda {

using nvidia::RegistersPerSm;
using nvidia::WarpSize;
inline constexpr uint32_t MaxThreadsPerBlock = 1024;
inline constexpr uint32_t DefaultSharedLimit = 48 << 10;
inline constexpr size_t MaxPitch = INT32_MAX;
/// The ceiling of the `few-threads` profile: low, and not a power of two.
inline constexpr uint32_t FewThreads = 96;

/// FERRY_SIM_PROFILE: the ways in which real drivers and devices differ.
struct Profile {
  bool Stub = false, NoDevice = false, Mismatch = false, OldDriver = false;
  bool Serial = false, NoPools = false, Pageable = false;
  bool SharesPageTables = false, Integrated = false, HostAlias = false;
  bool ExclusiveManaged = false, NoPeers = false, FewThreads = false;
  bool NoJit = false, JitDisabled = false, Display = false, EarlyShutdown = false;

  /// An unknown name ends the process.
  static Profile fromSettings();

  int driverVersion() const { return OldDriver ? 12000 : 13000; }
  /// Ten times the major version plus the minor.
  uint32_t ptxVersion() const { return OldDriver ? 80 : 90; }
};

struct Context;

/// Guarded by the scheduler's lock.
struct Device : nvidia::Multiprocessor {
  /// Its place among NVIDIA's in FERRY_SIMULATE, which CUDA_VISIBLE_DEVICES does not change.
  uint32_t Slot = 0;
  uint64_t MemoryUsed = 0;
  Context *Primary = nullptr;
  uint32_t PrimaryRetains = 0;
  unsigned PrimaryFlags = 0;

  std::string name() const;
  CUuuid uuid() const;
  /// Far fewer than on hardware, so that grids sized from it run quickly.
  uint32_t smCount() const { return Sm / 20; }
  uint32_t sharedOptInLimit() const { return sharedPerSm() - reservedSharedPerBlock(); }
  /// Nothing for a number that is not an attribute.
  std::optional<int> attribute(CUdevice_attribute Which, const Profile &Traits) const;
};

/// The devices of FERRY_SIMULATE that CUDA_VISIBLE_DEVICES lets through, in its order.
std::vector<Device> visibleDevices();

} // namespace ferry::sim::cuda

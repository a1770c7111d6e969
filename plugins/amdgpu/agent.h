// What HSA says about one GPU, and the memory that the GPU can use.
#pragma once

#include "plugins/amdgpu/hsa_api.h"
#include "plugins/amdgpu/pinned_ranges.h"

#include <ferry/plugin.h>

namespace ferry::plugin::amdgpu {

/// The agents that Ferry has a use for, in the driver's order.
struct Machine {
  std::vector<hsa_agent_t> Gpus, Cpus;
  /// The unit of a wait's timeout.
  uint64_t TicksPerSecond = 0;

  Error survey(const Api &Hsa);

  /// Where the kernel driver maps pages on demand, the runtime keeps no record of a lock.
  mutable PinnedRanges Locked;
};

/// Threads: constant after read(), so any. Ownership: borrows the table and the machine.
class Agent {
public:
  Agent(const Api &Hsa, const Machine &Whole, hsa_agent_t Handle)
      : Hsa(Hsa), Whole(Whole), Handle(Handle) {}
  /// Fills in the properties below, and creates nothing.
  Error read();

  Expected<void *> allocateLocal(size_t Bytes) const { return allocate(LocalPool, Bytes, {}); }
  /// Host memory that is coherent with every GPU's running kernels.
  Expected<void *> allocateShared(size_t Bytes) const {
    return allocate(SharedPool, Bytes, Whole.Gpus);
  }
  Expected<void *> allocateArguments(size_t Bytes) const {
    return allocate(ArgumentPool, Bytes, {&Handle, 1});
  }
  Error free(void *Address) const;

  /// Whether the driver has mapped \p Address for some GPU.
  std::optional<Global> allocationAround(const void *Address) const;
  /// Whether \p Address is in this GPU's own memory, and that is not coherent with the host.
  bool ownsCoarse(const void *Address) const;
  /// Where this GPU sees the host's range, or null if it must be staged.
  void *addressOfPinned(const void *Host, size_t Bytes) const;
  /// Opens the block of this GPU's memory at \p Address to \p Peer, if the hardware allows.
  bool shareWith(const Agent &Peer, const void *Address) const;

  const Api &Hsa;
  const Machine &Whole;
  const hsa_agent_t Handle;

  DeviceInfo Info;
  /// Its own target id, and the generic ones that the driver knows it to run.
  std::vector<std::string> Targets;
  /// The CPU whose memory it uses. Naming it for the host's side of a copy selects the PCIe
  /// engines.
  hsa_agent_t Cpu{};
  hsa_profile_t Profile = HSA_PROFILE_BASE;
  uint32_t MaxBlockThreads = 0, MaxSharedBytes = 0, LeastQueueSize = 0, MostQueueSize = 0;
  std::array<uint32_t, 3> MaxBlocks{};

private:
  Error readProperties();
  Error readTargets();
  Error choosePools();
  Expected<void *> allocate(hsa_amd_memory_pool_t Pool, size_t Bytes,
                            std::span<const hsa_agent_t> OpenTo) const;

  hsa_amd_memory_pool_t LocalPool{}, SharedPool{}, ArgumentPool{};
};

} // namespace ferry::plugin::amdgpu

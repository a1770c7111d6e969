#include "plugins/amdgpu/agent.h"

#include "plugins/amdgpu/target_id.h"
#include "plugins/gpu_role.h"

#include <algorithm>
#include <cstdlib>

namespace ferry::plugin::amdgpu {
namespace {

// Newer than the oldest headers that Ferry builds with, and than the oldest driver that it runs on.
constexpr unsigned ClockRateAttribute = 0xA016, NearestCpuAttribute = 0xA113;
constexpr uint64_t UsualClockHz = 100'000'000;
/// The PCI device ids of an MI300A, and of a virtual function of one.
constexpr std::array<uint32_t, 2> Mi300aChips{0x74a0, 0x74b4};

template <typename T> Error ask(const Api &Hsa, hsa_agent_t Of, unsigned Attribute, T &Value) {
  // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): AMD extends the enumeration.
  return FERRY_HSA(Hsa, hsa_agent_get_info, Of, static_cast<hsa_agent_info_t>(Attribute), &Value);
}

struct Pool {
  hsa_amd_memory_pool_t Handle;
  hsa_amd_segment_t Segment{};
  size_t Bytes = 0;
  /// Zero unless the pool is global and open to allocation.
  uint32_t Flags = 0;
};

Expected<std::vector<Pool>> poolsOf(const Api &Hsa, hsa_agent_t Owner) {
  std::vector<hsa_amd_memory_pool_t> Handles;
  FERRY_TRY(FERRY_HSA(Hsa, hsa_amd_agent_iterate_memory_pools, Owner, Api::collect, &Handles));
  std::vector<Pool> Pools;
  for (hsa_amd_memory_pool_t Handle : Handles) {
    Pool &Next = Pools.emplace_back(Pool{Handle});
    auto Ask = [&](hsa_amd_memory_pool_info_t Attribute, void *Value) {
      return FERRY_HSA(Hsa, hsa_amd_memory_pool_get_info, Handle, Attribute, Value);
    };
    bool Allocates = false;
    FERRY_TRY(Ask(HSA_AMD_MEMORY_POOL_INFO_SEGMENT, &Next.Segment));
    FERRY_TRY(Ask(HSA_AMD_MEMORY_POOL_INFO_SIZE, &Next.Bytes));
    FERRY_TRY(Ask(HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED, &Allocates));
    if (Next.Segment == HSA_AMD_SEGMENT_GLOBAL && Allocates && Next.Bytes)
      FERRY_TRY(Ask(HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS, &Next.Flags));
  }
  return Pools;
}

const Pool *findPool(const std::vector<Pool> &Pools, uint32_t With, uint32_t Without = 0) {
  auto Found = std::ranges::find_if(
      Pools, [&](const Pool &Each) { return (Each.Flags & (With | Without)) == With; });
  return Found == Pools.end() ? nullptr : &*Found;
}

bool canReach(const Api &Hsa, hsa_agent_t Visitor, hsa_amd_memory_pool_t Memory) {
  hsa_amd_memory_pool_access_t Access = HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED;
  return Hsa.hsa_amd_agent_memory_pool_get_info(Visitor, Memory,
                                                HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS,
                                                &Access) == HSA_STATUS_SUCCESS &&
         Access != HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED;
}

bool contains(const void *Base, size_t Size, const void *Address, size_t Bytes) {
  uintptr_t Offset = reinterpret_cast<uintptr_t>(Address) - reinterpret_cast<uintptr_t>(Base);
  return Offset <= Size && Bytes <= Size - Offset;
}

/// Of type UNKNOWN where the driver does not know the address.
hsa_amd_pointer_info_t blockAt(const Api &Hsa, const void *Address) {
  hsa_amd_pointer_info_t Block{};
  Block.size = sizeof Block;
  if (Hsa.hsa_amd_pointer_info(Address, &Block, nullptr, nullptr, nullptr) != HSA_STATUS_SUCCESS)
    Block.type = HSA_EXT_POINTER_TYPE_UNKNOWN;
  return Block;
}

} // namespace

Error Machine::survey(const Api &Hsa) {
  FERRY_TRY(
      FERRY_HSA(Hsa, hsa_system_get_info, HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY, &TicksPerSecond));
  std::vector<hsa_agent_t> All;
  FERRY_TRY(FERRY_HSA(Hsa, hsa_iterate_agents, Api::collect, &All));
  for (hsa_agent_t Each : All) {
    uint32_t Type = 0, Features = 0;
    FERRY_TRY(ask(Hsa, Each, HSA_AGENT_INFO_DEVICE, Type));
    FERRY_TRY(ask(Hsa, Each, HSA_AGENT_INFO_FEATURE, Features));
    if (Type == HSA_DEVICE_TYPE_CPU)
      Cpus.push_back(Each);
    else if (Type == HSA_DEVICE_TYPE_GPU && (Features & HSA_AGENT_FEATURE_KERNEL_DISPATCH))
      Gpus.push_back(Each);
  }
  return {};
}

Error Agent::read() {
  FERRY_TRY(readTargets());
  FERRY_TRY(readProperties());
  return choosePools();
}

Error Agent::readTargets() {
  std::vector<hsa_isa_t> Isas;
  FERRY_TRY(FERRY_HSA(Hsa, hsa_agent_iterate_isas, Handle, Api::collect, &Isas));
  for (hsa_isa_t Isa : Isas) {
    // Whether the length counts the final NUL depends on the driver's version.
    uint32_t Length = 0;
    FERRY_TRY(FERRY_HSA(Hsa, hsa_isa_get_info_alt, Isa, HSA_ISA_INFO_NAME_LENGTH, &Length));
    std::vector<char> Buffer(Length + 1);
    FERRY_TRY(FERRY_HSA(Hsa, hsa_isa_get_info_alt, Isa, HSA_ISA_INFO_NAME, Buffer.data()));
    constexpr std::string_view Triple = "amdgcn-amd-amdhsa--";
    if (std::string_view Name = Buffer.data(); Name.starts_with(Triple))
      Targets.emplace_back(Name.substr(Triple.size()));
  }
  if (Targets.empty())
    return failure("it runs no amdgcn code");
  Info.TargetId = Targets.front();
  Info.Arch = processorOf(Info.TargetId);
  return {};
}

Error Agent::readProperties() {
  uint32_t WavesPerUnit = 0, Domain = 0, BusAddress = 0, Chip = 0;
  for (auto [Attribute, Value] : std::initializer_list<std::pair<unsigned, uint32_t *>>{
           {HSA_AGENT_INFO_WAVEFRONT_SIZE, &Info.WarpSize},
           {HSA_AGENT_INFO_WORKGROUP_MAX_SIZE, &MaxBlockThreads},
           {HSA_AGENT_INFO_QUEUE_MIN_SIZE, &LeastQueueSize},
           {HSA_AGENT_INFO_QUEUE_MAX_SIZE, &MostQueueSize},
           {HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT, &Info.ComputeUnits},
           {HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU, &WavesPerUnit},
           {HSA_AMD_AGENT_INFO_CHIP_ID, &Chip},
           {HSA_AMD_AGENT_INFO_DOMAIN, &Domain},
           {HSA_AMD_AGENT_INFO_BDFID, &BusAddress}})
    FERRY_TRY(ask(Hsa, Handle, Attribute, *Value));
  FERRY_TRY(ask(Hsa, Handle, HSA_AGENT_INFO_PROFILE, Profile));
  FERRY_TRY(ask(Hsa, Handle, HSA_AGENT_INFO_GRID_MAX_DIM, MaxBlocks));

  std::array<char, 65> Name{}, Uuid{};
  FERRY_TRY(ask(Hsa, Handle, HSA_AMD_AGENT_INFO_PRODUCT_NAME, Name));
  FERRY_TRY(ask(Hsa, Handle, HSA_AMD_AGENT_INFO_UUID, Uuid));
  Info.Name = Name[0] ? Name.data() : "AMD GPU";
  Info.Uid = Uuid.data();
  if (Info.Uid == "GPU-XX") // The chip has no serial number.
    Info.Uid = "PCI-" + pciAddress(Domain, BusAddress);
  Info.Use = roleOfAmdGpu(Info.Arch, pciAddress(Domain, BusAddress));

  if (ask(Hsa, Handle, ClockRateAttribute, Info.ClockHz) || !Info.ClockHz)
    Info.ClockHz = UsualClockHz;
  Info.Maker = Vendor::Amd;
  Info.MaxBlocks = std::min<uint32_t>(MaxBlocks[0], INT32_MAX);
  Info.HasHostsMemory = std::ranges::count(Mi300aChips, Chip);
  Info.MaxGridThreads = UINT32_MAX;
  Info.MaxResidentThreads = Info.ComputeUnits * WavesPerUnit * Info.WarpSize;
  Info.PrefersPinnedCopies = true;
  // With XNACK on, a kernel waits at a missing page while the driver maps it.
  bool Pageable = false;
  Info.ReachesPageableMemory =
      Hsa.hsa_system_get_info(HSA_AMD_SYSTEM_INFO_SVM_ACCESSIBLE_BY_DEFAULT, &Pageable) ==
          HSA_STATUS_SUCCESS &&
      Pageable;
  return {};
}

Error Agent::choosePools() {
  Expected<std::vector<Pool>> Own = poolsOf(Hsa, Handle);
  if (!Own)
    return Own.takeError();
  const Pool *Local = findPool(*Own, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED);
  auto Group = std::ranges::find(*Own, HSA_AMD_SEGMENT_GROUP, &Pool::Segment);
  if (!Local || Group == Own->end())
    return failure("it has no memory of its own");
  LocalPool = Local->Handle;
  Info.MemoryBytes = Local->Bytes;
  MaxSharedBytes = Group->Bytes;

  // A NUMA node may have no memory, so the nearest is only the first to try.
  std::vector<hsa_agent_t> Cpus = Whole.Cpus;
  if (hsa_agent_t Nearest{}; !ask(Hsa, Handle, NearestCpuAttribute, Nearest) && Nearest.handle)
    Cpus.insert(Cpus.begin(), Nearest);
  for (hsa_agent_t Each : Cpus) {
    Expected<std::vector<Pool>> Hosts = poolsOf(Hsa, Each);
    if (!Hosts)
      return Hosts.takeError();
    const Pool *Arguments = findPool(*Hosts, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT);
    if (!Arguments || !canReach(Hsa, Handle, Arguments->Handle))
      continue;
    // The pool for arguments is fine-grained too, but the GPU does not cache it.
    const Pool *Shared = findPool(*Hosts, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED,
                                  HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT);
    Cpu = Each;
    ArgumentPool = Arguments->Handle;
    SharedPool = Shared ? Shared->Handle : ArgumentPool;
    return {};
  }
  return failure("it can reach no host memory");
}

Expected<void *> Agent::allocate(hsa_amd_memory_pool_t Pool, size_t Bytes,
                                 std::span<const hsa_agent_t> OpenTo) const {
  FERRY_TRY(Hsa.refuseForkedChild());
  void *Address = nullptr;
  FERRY_TRY(FERRY_HSA(Hsa, hsa_amd_memory_pool_allocate, Pool, Bytes, 0, &Address));
  if (OpenTo.empty())
    return Address;
  if (Error Failure = FERRY_HSA(Hsa, hsa_amd_agents_allow_access, OpenTo.size(), OpenTo.data(),
                                nullptr, Address)) {
    warnOnFailure(free(Address));
    return Failure;
  }
  return Address;
}

Error Agent::free(void *Address) const {
  FERRY_TRY(Hsa.refuseForkedChild());
  return FERRY_HSA(Hsa, hsa_amd_memory_pool_free, Address);
}

void *Agent::addressOfPinned(const void *Host, size_t Bytes) const {
  if (void *Ours = Whole.Locked.find(Host, Bytes))
    return Ours;
  hsa_amd_pointer_info_t Block{};
  Block.size = sizeof Block;
  uint32_t Count = 0;
  hsa_agent_t *Allowed = nullptr;
  if (Hsa.hsa_amd_pointer_info(Host, &Block, std::malloc, &Count, &Allowed) != HSA_STATUS_SUCCESS)
    return nullptr;
  bool IsOpen = std::ranges::count(std::span(Allowed, Count), Handle.handle, &hsa_agent_t::handle);
  std::free(Allowed);
  bool IsOnHost = Block.type == HSA_EXT_POINTER_TYPE_LOCKED ||
                  (Block.type == HSA_EXT_POINTER_TYPE_HSA &&
                   std::ranges::count(Whole.Cpus, Block.agentOwner.handle, &hsa_agent_t::handle));
  if (!IsOpen || !IsOnHost || !contains(Block.hostBaseAddress, Block.sizeInBytes, Host, Bytes))
    return nullptr;
  return static_cast<std::byte *>(Block.agentBaseAddress) +
         (static_cast<const std::byte *>(Host) - static_cast<std::byte *>(Block.hostBaseAddress));
}

std::optional<Global> Agent::allocationAround(const void *Address) const {
  // Locked memory is also found by its host address, which a GPU cannot use.
  hsa_amd_pointer_info_t Block = blockAt(Hsa, Address);
  if (Block.type == HSA_EXT_POINTER_TYPE_UNKNOWN ||
      !contains(Block.agentBaseAddress, Block.sizeInBytes, Address, 1))
    return std::nullopt;
  return Global{Block.agentBaseAddress, Block.sizeInBytes};
}

bool Agent::ownsCoarse(const void *Address) const {
  hsa_amd_pointer_info_t Block = blockAt(Hsa, Address);
  return Block.type == HSA_EXT_POINTER_TYPE_HSA && Block.agentOwner.handle == Handle.handle &&
         (Block.global_flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED);
}

bool Agent::shareWith(const Agent &Peer, const void *Address) const {
  hsa_amd_pointer_info_t Block = blockAt(Hsa, Address);
  if (Block.type != HSA_EXT_POINTER_TYPE_HSA || Block.agentOwner.handle != Handle.handle ||
      !canReach(Hsa, Peer.Handle, LocalPool))
    return false;
  // The list replaces the one before, under which another peer may be copying.
  std::vector<hsa_agent_t> All;
  std::ranges::copy_if(Whole.Gpus, std::back_inserter(All),
                       [&](hsa_agent_t Each) { return canReach(Hsa, Each, LocalPool); });
  return Hsa.hsa_amd_agents_allow_access(All.size(), All.data(), nullptr, Block.agentBaseAddress) ==
         HSA_STATUS_SUCCESS;
}

} // namespace ferry::plugin::amdgpu

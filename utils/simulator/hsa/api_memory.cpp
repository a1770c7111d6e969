// Allocating and locking memory, and who may touch it.
#include "utils/simulator/engine/host_memory.h"
#include "utils/simulator/hsa/driver.h"

#include <sys/mman.h>

using namespace ferry::sim;
using namespace ferry::sim::hsa;

namespace {

uint64_t addressOf(const void *Pointer) { return reinterpret_cast<uint64_t>(Pointer); }

std::shared_ptr<Buffer> poolAllocation(const Call &C, const void *Base) {
  std::shared_ptr<Buffer> B = C.D.bufferAt(addressOf(Base));
  require(B && B->Source && B->Memory->Base == addressOf(Base),
          "the address is not the base of a live allocation from a pool",
          HSA_STATUS_ERROR_INVALID_ALLOCATION);
  return B;
}

std::vector<const Domain *> gpusAmong(const Call &C, std::span<const hsa_agent_t> Handles) {
  std::vector<const Domain *> Gpus;
  for (hsa_agent_t Handle : Handles) {
    const Agent &A = C.agent(Handle);
    require(A.isGpu() || A.isCpu(), "the agent is neither a CPU nor a GPU",
            HSA_STATUS_ERROR_INVALID_AGENT);
    if (A.isGpu())
      Gpus.push_back(&A);
  }
  return Gpus;
}

std::shared_ptr<Buffer> lockedRangeAround(const Driver &D, uint64_t HostAddress) {
  for (auto Range = D.LockedRanges.upper_bound(HostAddress); Range != D.LockedRanges.begin();)
    if (--Range; HostAddress - Range->first < Range->second->Memory->Size)
      return Range->second;
  return nullptr;
}

} // namespace

hsa_status_t hsa_amd_memory_pool_allocate(hsa_amd_memory_pool_t Handle, size_t Size, uint32_t Flags,
                                          void **Result) {
  return enter(__func__, [&](Call &C) {
    require(Size && Result, "the size is 0, or the result is null");
    require(!Flags || !C.D.Traits.OldDriver, "the flags must be 0");
    const Pool &P = C.pool(Handle);
    require(P.Grain != Pool::Kind::Group, "the pool allows no allocation",
            HSA_STATUS_ERROR_INVALID_ALLOCATION);
    require(Size <= P.Owner.memoryBytes(), "the size exceeds the pool's (FERRY_SIM_MEMORY)",
            HSA_STATUS_ERROR_INVALID_ALLOCATION);
    MemoryKind Kind = P.Owner.isGpu() ? MemoryKind::Device : MemoryKind::Pinned;
    *Result =
        reinterpret_cast<void *>(C.D.allocate(Kind, Size, P.Owner, PageBytes, &P)->Memory->Base);
    // H3: a forked child does not have these pages.
    if (Kind == MemoryKind::Pinned)
      madvise(*Result, Size, MADV_DONTFORK);
    ++C.D.Slow.PoolAllocations;
  });
}

hsa_status_t hsa_amd_memory_pool_free(void *Base) {
  return enter(__func__, [&](Call &C) {
    if (!Base)
      return;
    std::shared_ptr<Buffer> B = poolAllocation(C, Base);
    if (C.D.isInUse(*B))
      C.breach("H7",
               fmt::format("nothing has waited for work that uses {}", B->Memory->describe()));
    ++C.D.Slow.Frees;
    C.D.release(B);
  });
}

hsa_status_t hsa_amd_agents_allow_access(uint32_t Count, const hsa_agent_t *Agents,
                                         const uint32_t *Flags, const void *Base) {
  return enter(__func__, [&](Call &C) {
    require(Count && Agents && !Flags && Base, "there are no agents or no address, or flags");
    std::shared_ptr<Buffer> B = poolAllocation(C, Base);
    std::vector<const Domain *> Guests = gpusAmong(C, {Agents, Count});
    for (const Domain *Gpu : Guests)
      require(accessOf(C.D, *static_cast<const Agent *>(Gpu), *B->Source) !=
                  HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED,
              "an agent is never allowed in this pool", HSA_STATUS_ERROR_OUT_OF_RESOURCES);
    Guests.push_back(&B->Owner);
    for (const auto &[Serial, T] : C.D.Pending.unfinished())
      if ((T->To.Home == B || T->From.Home == B) && T->Runner.isGpu() &&
          !std::ranges::count(Guests, &T->Runner))
        C.breach("H9", fmt::format("the list leaves out device {}, which is copying {}",
                                   T->Runner.Device, B->Memory->describe()));
    B->Memory->Guests = std::move(Guests);
    C.D.Memory.invalidateTranslations();
  });
}

hsa_status_t hsa_amd_memory_lock(void *Host, size_t Size, hsa_agent_t *Agents, int Count,
                                 void **Result) {
  return enter(__func__, [&](Call &C) {
    require(Host && Size && Result, "the size is 0, or a pointer is null");
    *Result = nullptr;
    require(Count >= 0 && !Agents == !Count, "the agents and their number disagree");
    std::vector<const Domain *> Guests = gpusAmong(C, {Agents, static_cast<size_t>(Count)});
    if (!Count)
      Guests.assign(C.D.Topology.Gpus.begin(), C.D.Topology.Gpus.end());
    require(hostAccessTo(addressOf(Host), Size) != HostAccess::None, "the range is not mapped",
            HSA_STATUS_ERROR);
    ++C.D.Slow.Locks;

    auto [Same, End] = C.D.LockedRanges.equal_range(addressOf(Host));
    Same = std::find_if(Same, End, [&](const auto &R) { return R.second->Memory->Size == Size; });
    if (Same == End) {
      Agent &Cpu = *C.D.Topology.Cpus.front();
      bool InPlace =
          C.D.Traits.SvmLocks && !C.D.Memory.overlapsAny({addressOf(Host), addressOf(Host) + Size});
      std::shared_ptr<Allocation> A =
          C.D.Memory.adopt(InPlace ? MemoryKind::Registered : MemoryKind::Alias, Host, Size, Cpu);
      require(A != nullptr, "no addresses are left", HSA_STATUS_ERROR_OUT_OF_RESOURCES);
      Same = C.D.LockedRanges.emplace(addressOf(Host), C.D.add({std::move(A), Cpu}));
    }
    Buffer &B = *Same->second;
    if (B.Memory->Guests)
      Guests.insert(Guests.end(), B.Memory->Guests->begin(), B.Memory->Guests->end());
    B.Memory->Guests = std::move(Guests);
    ++B.Locks;
    *Result = reinterpret_cast<void *>(B.Memory->Base);
  });
}

hsa_status_t hsa_amd_memory_unlock(void *Host) {
  return enter(__func__, [&](Call &C) {
    auto [First, End] = C.D.LockedRanges.equal_range(addressOf(Host));
    if (First == End)
      return C.breach("H11", fmt::format("no locked range begins at the host address {}", Host));
    // The call does not say which of several it means.
    auto Range = std::find_if(
        First, End, [&](const auto &R) { return R.second->Locks > 1 || !C.D.isInUse(*R.second); });
    if (Range == End) {
      Range = First;
      C.breach("H11", fmt::format("nothing has waited for work that uses {}",
                                  Range->second->Memory->describe()));
    }
    if (--Range->second->Locks)
      return;
    C.D.release(Range->second);
    C.D.LockedRanges.erase(Range);
  });
}

hsa_status_t hsa_amd_svm_attributes_set(void *Start, size_t Size,
                                        hsa_amd_svm_attribute_pair_t *Attributes, size_t Count) {
  return enter(__func__, [&](Call &C) {
    require(Start && Size && Attributes, "the size is 0, or a pointer is null");
    require(!C.D.bufferAt(addressOf(Start)) &&
                hostAccessTo(addressOf(Start), Size) == HostAccess::ReadWrite,
            "the range is not plain host memory");
    if (addressOf(Start) % getpagesize() || Size % getpagesize())
      C.breach("H45", "the range is not whole pages, so its neighbours get the attributes too");
    for (const hsa_amd_svm_attribute_pair_t &Each : std::span(Attributes, Count)) {
      require(Each.attribute == HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE ||
                  Each.attribute == HSA_AMD_SVM_ATTRIB_PREFERRED_LOCATION,
              "the simulator knows only AGENT_ACCESSIBLE and PREFERRED_LOCATION");
      if (const Agent &Named = C.agent({Each.value}); Named.isGpu() && !Named.Xnack)
        C.breach("H45", "without XNACK, pages do not move when a kernel touches them");
    }
  });
}

hsa_status_t hsa_amd_pointer_info(const void *Pointer, hsa_amd_pointer_info_t *Result,
                                  void *(*Allocate)(size_t), uint32_t *Count,
                                  hsa_agent_t **Accessible) {
  return enter(__func__, [&](Call &C) {
    require(Pointer && Result && Result->size, "a pointer is null, or `size` is not set");
    std::shared_ptr<Buffer> B = C.D.bufferAt(addressOf(Pointer));
    if (!B)
      B = lockedRangeAround(C.D, addressOf(Pointer));
    // Only the kernel's driver knows a range that is locked in place.
    if (B && B->Memory->Kind == MemoryKind::Registered)
      B = nullptr;
    hsa_amd_pointer_info_t Info{};
    Info.size = std::min<size_t>(Result->size, sizeof(Info));
    if (B) {
      Info.type = B->Locks ? HSA_EXT_POINTER_TYPE_LOCKED : HSA_EXT_POINTER_TYPE_HSA;
      Info.agentBaseAddress = reinterpret_cast<void *>(B->Memory->Base);
      Info.hostBaseAddress = B->Locks ? B->Contents.get() : Info.agentBaseAddress;
      Info.sizeInBytes = B->Memory->Size;
      Info.agentOwner = B->Owner.Handle;
      Info.global_flags = B->isCoarse() ? HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED
                                        : HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED;
      if (B->Source && B->Source->Grain == Pool::Kind::Kernarg)
        Info.global_flags |= HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT;
    }
    std::memcpy(Result, &Info, Info.size);
    if (!B || !Allocate || !Count || !Accessible)
      return;
    std::vector<hsa_agent_t> Gpus;
    for (const Agent *Gpu : C.D.Topology.Gpus)
      if (B->Memory->admits(*Gpu))
        Gpus.push_back(Gpu->Handle);
    *Accessible = static_cast<hsa_agent_t *>(
        C.Lock.without([&] { return Allocate(Gpus.size() * sizeof(hsa_agent_t)); }));
    require(*Accessible, "the allocator failed", HSA_STATUS_ERROR_OUT_OF_RESOURCES);
    *Count = Gpus.size();
    std::ranges::copy(Gpus, *Accessible);
  });
}

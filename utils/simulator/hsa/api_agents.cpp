// Asking about agents, their instruction sets and their pools.
#include "utils/simulator/hsa/amdgcn_dialect.h"
#include "utils/simulator/hsa/driver.h"

using namespace ferry::sim;
using namespace ferry::sim::hsa;

namespace {

[[noreturn]] void refuseAttribute(uint32_t Which) {
  refuse(HSA_STATUS_ERROR_INVALID_ARGUMENT, fmt::format("attribute {:#x} is unknown", Which));
}

template <size_t Bytes = 64> void answerWithText(void *Value, std::string_view Text) {
  std::array<char, Bytes> Padded{};
  Text.copy(Padded.data(), Bytes - 1);
  answerWith<decltype(Padded)>(Value, Padded);
}

/// The handle of an instruction set is its agent's, plus one of these.
constexpr uint64_t OwnIsa = 1, GenericIsa = 2, IsaMask = 3;

constexpr uint32_t Mi300aChip = 0x74a0;

bool isApu(const Driver &D, const Agent &Gpu) { return D.Traits.Apu && Gpu.Chip->Name == "gfx942"; }

void describeGpu(const Driver &D, const Agent &Gpu, uint32_t Which, void *Value) {
  if (D.Traits.OldDriver && Which >= AgentMemoryAvailable)
    refuseAttribute(Which);
  switch (Which) {
  case HSA_AGENT_INFO_WAVEFRONT_SIZE:
    return answerWith<uint32_t>(Value, Gpu.Chip->waveSize());
  case HSA_AGENT_INFO_WORKGROUP_MAX_DIM:
    return answerWith<std::array<uint16_t, 3>>(Value, {MaxGroupSize, MaxGroupSize, MaxGroupSize});
  case HSA_AGENT_INFO_WORKGROUP_MAX_SIZE:
    return answerWith<uint32_t>(Value, MaxGroupSize);
  case HSA_AGENT_INFO_GRID_MAX_DIM:
    return answerWith<hsa_dim3_t>(Value, {MaxGroups[0], MaxGroups[1], MaxGroups[2]});
  case HSA_AGENT_INFO_GRID_MAX_SIZE:
    return answerWith<uint32_t>(Value, UINT32_MAX);
  case HSA_AGENT_INFO_FBARRIER_MAX_SIZE:
    return answerWith<uint32_t>(Value, 32);
  case HSA_AGENT_INFO_FAST_F16_OPERATION:
    return answerWith<bool>(Value, true);
  case HSA_AGENT_INFO_QUEUES_MAX:
    return answerWith<uint32_t>(Value, 128); // As in ROCr, no promise that so many can be made.
  case HSA_AGENT_INFO_QUEUE_MIN_SIZE:
    return answerWith<uint32_t>(Value, MinRingPackets);
  case HSA_AGENT_INFO_QUEUE_MAX_SIZE:
    return answerWith<uint32_t>(Value, D.Traits.maxRingPackets());
  case HSA_AGENT_INFO_QUEUE_TYPE:
    return answerWith<hsa_queue_type32_t>(Value, HSA_QUEUE_TYPE_MULTI);
  case HSA_AGENT_INFO_ISA:
    return answerWith<hsa_isa_t>(Value, {Gpu.Handle.handle + OwnIsa});
  case HSA_AMD_AGENT_INFO_CHIP_ID:
    return answerWith<uint32_t>(Value, isApu(D, Gpu) ? Mi300aChip : Gpu.Chip->ElfMachine);
  case HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT:
    return answerWith<uint32_t>(Value, Gpu.computeUnits());
  case HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU:
    return answerWith<uint32_t>(Value, Agent::WavesPerComputeUnit);
  case HSA_AMD_AGENT_INFO_NUM_SIMDS_PER_CU:
    return answerWith<uint32_t>(Value, Gpu.Chip->waveSize() / 16);
  case HSA_AMD_AGENT_INFO_BDFID:
    return answerWith<uint32_t>(Value, (0x41 + Gpu.Slot) << 8);
  case HSA_AMD_AGENT_INFO_DOMAIN:
    return answerWith<uint32_t>(Value, 0);
  case HSA_AMD_AGENT_INFO_COOPERATIVE_QUEUES:
    return answerWith<bool>(Value, false);
  case HSA_AMD_AGENT_INFO_SVM_DIRECT_HOST_ACCESS:
    return answerWith<bool>(Value, isApu(D, Gpu));
  case AgentMemoryAvailable:
    return answerWith<uint64_t>(Value,
                                Gpu.memoryBytes() - std::min(Gpu.MemoryUsed, Gpu.memoryBytes()));
  case AgentTimestampFrequency:
    return answerWith<uint64_t>(Value, SteadyCounterHertz);
  case AgentNearestCpu:
    return answerWith<hsa_agent_t>(Value, Gpu.NearestCpu->Handle);
  case AgentMemoryProperties:
    return answerWith<std::array<uint8_t, 8>>(Value, {isApu(D, Gpu)});
  default:
    refuseAttribute(Which);
  }
}

uint32_t flagsOf(const Pool &P) {
  switch (P.Grain) {
  case Pool::Kind::Coarse:
    return HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED;
  case Pool::Kind::Fine:
    return HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED;
  case Pool::Kind::Kernarg:
    return HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED |
           HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT;
  case Pool::Kind::Group:
    break;
  }
  return 0;
}

} // namespace

hsa_amd_memory_pool_access_t ferry::sim::hsa::accessOf(const Driver &D, const Agent &Visitor,
                                                       const Pool &P) {
  if (&Visitor == &P.Owner || (Visitor.isCpu() && P.Owner.isCpu()))
    return HSA_AMD_MEMORY_POOL_ACCESS_ALLOWED_BY_DEFAULT;
  bool MayAsk = P.Owner.isCpu() || (P.Grain == Pool::Kind::Coarse && !D.Traits.NoPeers);
  return Visitor.isGpu() && MayAsk ? HSA_AMD_MEMORY_POOL_ACCESS_DISALLOWED_BY_DEFAULT
                                   : HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED;
}

hsa_status_t hsa_iterate_agents(hsa_status_t (*Visit)(hsa_agent_t, void *), void *Data) {
  return iterate(
      __func__, Visit, [](Call &C) { return C.D.Topology.Agents; },
      [&](const Agent *A) { return Visit(A->Handle, Data); });
}

hsa_status_t hsa_agent_get_info(hsa_agent_t Handle, hsa_agent_info_t Which, void *Value) {
  return enter(__func__, [&](Call &C) {
    const Agent &A = C.agent(Handle);
    std::string_view Name = A.isGpu() ? A.Chip->Name : A.isCpu() ? "CPU" : "DSP";
    switch (static_cast<uint32_t>(Which)) {
    case HSA_AGENT_INFO_NAME:
      return answerWithText(Value, Name);
    case HSA_AGENT_INFO_VENDOR_NAME:
      return answerWithText(Value, A.isCpu() ? "CPU" : "AMD");
    case HSA_AMD_AGENT_INFO_PRODUCT_NAME:
      return answerWithText(Value, fmt::format("Ferry simulated {}", Name));
    case HSA_AMD_AGENT_INFO_UUID:
      return answerWithText<21>(Value, A.uuid());
    case HSA_AGENT_INFO_FEATURE:
      return answerWith<uint32_t>(Value, A.isGpu()   ? HSA_AGENT_FEATURE_KERNEL_DISPATCH
                                         : A.isCpu() ? 0
                                                     : HSA_AGENT_FEATURE_AGENT_DISPATCH);
    case HSA_AGENT_INFO_DEVICE:
      return answerWith<hsa_device_type_t>(Value, A.Type);
    case HSA_AGENT_INFO_PROFILE:
      return answerWith<hsa_profile_t>(Value, A.isCpu() ? HSA_PROFILE_FULL : HSA_PROFILE_BASE);
    case HSA_AGENT_INFO_MACHINE_MODEL:
      return answerWith<hsa_machine_model_t>(Value, HSA_MACHINE_MODEL_LARGE);
    case HSA_AGENT_INFO_NODE:
    case HSA_AMD_AGENT_INFO_DRIVER_NODE_ID:
      return answerWith<uint32_t>(Value, A.Node);
    case HSA_AGENT_INFO_VERSION_MAJOR:
    case HSA_AGENT_INFO_VERSION_MINOR:
      return answerWith<uint16_t>(Value, 1);
    case HSA_AGENT_INFO_CACHE_SIZE:
      return answerWith<std::array<uint32_t, 4>>(Value, {});
    case HSA_AMD_AGENT_INFO_CACHELINE_SIZE:
      return answerWith<uint32_t>(Value, 64);
    case HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY:
      return answerWith<uint32_t>(Value, 1000);
    default:
      if (!A.isGpu())
        refuseAttribute(Which);
      describeGpu(C.D, A, Which, Value);
    }
  });
}

hsa_status_t hsa_agent_iterate_isas(hsa_agent_t Handle, hsa_status_t (*Visit)(hsa_isa_t, void *),
                                    void *Data) {
  auto List = [&](Call &C) {
    const Agent &A = C.agent(Handle);
    std::vector<uint64_t> Isas;
    if (A.isGpu())
      Isas.push_back(OwnIsa);
    if (A.isGpu() && !A.Chip->GenericName.empty() && !C.D.Traits.OldDriver)
      Isas.push_back(GenericIsa);
    return Isas;
  };
  return iterate(__func__, Visit, List,
                 [&](uint64_t Isa) { return Visit({Handle.handle + Isa}, Data); });
}

hsa_status_t hsa_isa_get_info_alt(hsa_isa_t Isa, hsa_isa_info_t Which, void *Value) {
  return enter(__func__, [&](Call &C) {
    const std::vector<Agent *> &Gpus = C.D.Topology.Gpus;
    auto Gpu = std::ranges::find(Gpus, Isa.handle & ~IsaMask,
                                 [](const Agent *A) { return A->Handle.handle; });
    require(Gpu != Gpus.end() && Isa.handle & IsaMask, "the handle is not an instruction set",
            HSA_STATUS_ERROR_INVALID_ISA);
    std::string Name =
        "amdgcn-amd-amdhsa--" + (*Gpu)->targetName((Isa.handle & IsaMask) == GenericIsa);
    // Unlike the header, ROCr counts and writes the NUL.
    if (Which == HSA_ISA_INFO_NAME_LENGTH)
      answerWith<uint32_t>(Value, Name.size() + 1);
    else if (Which == HSA_ISA_INFO_NAME)
      std::memcpy(&output(static_cast<char *>(Value)), Name.c_str(), Name.size() + 1);
    else
      refuseAttribute(Which);
  });
}

hsa_status_t hsa_amd_agent_iterate_memory_pools(
    hsa_agent_t Handle, hsa_status_t (*Visit)(hsa_amd_memory_pool_t, void *), void *Data) {
  return iterate(
      __func__, Visit, [&](Call &C) { return std::span<const Pool>(C.agent(Handle).Pools); },
      [&](const Pool &P) { return Visit(P.Handle, Data); });
}

hsa_status_t hsa_amd_memory_pool_get_info(hsa_amd_memory_pool_t Handle,
                                          hsa_amd_memory_pool_info_t Which, void *Value) {
  return enter(__func__, [&](Call &C) {
    const Pool &P = C.pool(Handle);
    bool Global = P.Grain != Pool::Kind::Group;
    if (C.D.Traits.OldDriver && Which >= PoolLocation)
      refuseAttribute(Which);
    switch (static_cast<uint32_t>(Which)) {
    case HSA_AMD_MEMORY_POOL_INFO_SEGMENT:
      return answerWith<hsa_amd_segment_t>(Value,
                                           Global ? HSA_AMD_SEGMENT_GLOBAL : HSA_AMD_SEGMENT_GROUP);
    case HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS:
      return answerWith<uint32_t>(Value, flagsOf(P));
    case HSA_AMD_MEMORY_POOL_INFO_SIZE:
      return answerWith<size_t>(Value, Global ? P.Owner.memoryBytes() : GroupSegmentBytes);
    case HSA_AMD_MEMORY_POOL_INFO_ALLOC_MAX_SIZE:
      return answerWith<size_t>(Value, Global ? P.Owner.memoryBytes() : 0);
    case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED:
      return answerWith<bool>(Value, Global);
    case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_GRANULE:
    case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALIGNMENT:
    case PoolRecommendedGranule:
      return answerWith<size_t>(Value, Global ? PageBytes : 0);
    case HSA_AMD_MEMORY_POOL_INFO_ACCESSIBLE_BY_ALL:
      return answerWith<bool>(Value, P.Owner.isCpu());
    case PoolLocation:
      require(Global, "the group segment has no location");
      return answerWith<uint32_t>(Value, P.Owner.isGpu());
    default:
      refuseAttribute(Which);
    }
  });
}

hsa_status_t hsa_amd_agent_memory_pool_get_info(hsa_agent_t Visitor, hsa_amd_memory_pool_t Handle,
                                                hsa_amd_agent_memory_pool_info_t Which,
                                                void *Value) {
  return enter(__func__, [&](Call &C) {
    const Agent &A = C.agent(Visitor);
    const Pool &P = C.pool(Handle);
    hsa_amd_memory_pool_access_t Access = accessOf(C.D, A, P);
    if (Which == HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS)
      answerWith<hsa_amd_memory_pool_access_t>(Value, Access);
    else if (Which == HSA_AMD_AGENT_MEMORY_POOL_INFO_NUM_LINK_HOPS)
      answerWith<uint32_t>(Value,
                           &A != &P.Owner && Access != HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED);
    else
      refuseAttribute(Which);
  });
}

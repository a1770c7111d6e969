#include "utils/simulator/hsa/dispatch.h"

#include "utils/simulator/hsa/amdgcn_dialect.h"
#include "utils/simulator/hsa/driver.h"

namespace ferry::sim::hsa {
namespace {

using Kernel = CodeObject::Kernel;
using Rejection = Task::Rejection;

constexpr uint64_t MaxScratchPerWave = 8191 << 10;

Dim3 groupOf(const Task &T) {
  const hsa_kernel_dispatch_packet_t &P = T.Contents.Dispatch;
  return {P.workgroup_size_x, P.workgroup_size_y, P.workgroup_size_z};
}

Dim3 workItemsOf(const Task &T) {
  const hsa_kernel_dispatch_packet_t &P = T.Contents.Dispatch;
  return {P.grid_size_x, P.grid_size_y, P.grid_size_z};
}

void blame(const char *Rule, const Task &T, std::string_view Text) {
  breach(Rule, fmt::format("the dispatch of '{}' {}", T.Kernel->Kernel->Name, Text));
}

void checkShape(const Task &T) {
  const hsa_kernel_dispatch_packet_t &P = T.Contents.Dispatch;
  constexpr Status BadDimensions = HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS;
  if (P.reserved0 || P.reserved2 || P.setup > 3)
    throw Rejection{HSA_STATUS_ERROR_INVALID_PACKET_FORMAT, "a reserved field is not 0"};
  if (!P.setup)
    throw Rejection{BadDimensions, "the dispatch has no dimensions"};
  Dim3 Group = groupOf(T), Items = workItemsOf(T);
  for (uint32_t Axis = 0; Axis < 3; ++Axis) {
    if (Axis >= P.setup && (Group[Axis] != 1 || Items[Axis] != 1))
      throw Rejection{BadDimensions, "an unused dimension is not 1"};
    if (!Group[Axis] || Items[Axis] < Group[Axis])
      throw Rejection{BadDimensions,
                      fmt::format("a grid of {} work-items cannot have work-groups of {}",
                                  Items[Axis], Group[Axis])};
  }
}

void checkResources(const Task &T, const Kernel &K) {
  const hsa_kernel_dispatch_packet_t &P = T.Contents.Dispatch;
  if (uint32_t Limit = std::min(K.MaxGroupSize, MaxGroupSize); volume(groupOf(T)) > Limit)
    throw Rejection{HSA_STATUS_ERROR_INVALID_ARGUMENT,
                    fmt::format("'{}' allows {} work-items in a group, not {}", K.Name, Limit,
                                volume(groupOf(T)))};
  for (uint32_t Axis = 0; Axis < 3; ++Axis)
    if ((workItemsOf(T)[Axis] - 1) / groupOf(T)[Axis] >= MaxGroups[Axis])
      blame("H29", T, fmt::format("has more work-groups along {} than GRID_MAX_DIM", "xyz"[Axis]));
  if (P.group_segment_size < K.GroupBytes)
    blame("H30", T,
          fmt::format("has a group segment of {} bytes, and the kernel alone needs {}",
                      P.group_segment_size, K.GroupBytes));
  if (P.group_segment_size > GroupSegmentBytes || P.group_segment_size < K.GroupBytes)
    throw Rejection{
        HSA_STATUS_ERROR_INVALID_ALLOCATION,
        fmt::format("'{}' cannot have a group segment of {} bytes", K.Name, P.group_segment_size)};
  if (P.private_segment_size < uint64_t{K.PrivateBytes} + K.UsesDynamicStack)
    blame("H31", T,
          fmt::format("has a private segment of {} bytes, and the kernel needs {}{}",
                      P.private_segment_size, K.PrivateBytes,
                      K.UsesDynamicStack ? " and a stack on top" : ""));
  if (uint64_t{P.private_segment_size} * K.WaveSize > MaxScratchPerWave)
    throw Rejection{HSA_STATUS_ERROR_OUT_OF_RESOURCES,
                    fmt::format("there is no scratch for {} bytes per work-item of '{}'",
                                P.private_segment_size, K.Name)};
}

void readArguments(const Driver &D, Task &T, const Kernel &K) {
  if (!K.KernargBytes)
    return;
  auto Address = reinterpret_cast<uint64_t>(T.Contents.Dispatch.kernarg_address);
  std::shared_ptr<Buffer> B = D.bufferAt(Address);
  if (!B || !B->Source || B->Source->Grain != Pool::Kind::Kernarg)
    blame("H32", T, fmt::format("has its arguments at {:#x}, outside the kernarg pool", Address));
  else if (Address % K.KernargAlignment)
    blame("H32", T, fmt::format("has arguments that are not aligned to {}", K.KernargAlignment));
  else if (!B->Memory->contains(Address, K.KernargBytes))
    blame("H32", T, fmt::format("has no room for its {} bytes of arguments", K.KernargBytes));
  if (!B || !B->Memory->contains(Address, K.KernargBytes) || !B->Memory->admits(T.Runner))
    throw Rejection{
        0, fmt::format("the GPU has no access to the arguments of '{}' at {:#x}", K.Name, Address),
        Address};
  T.Kernarg = {B, {Address, Address + K.KernargBytes}};
  T.Arguments.assign(T.Kernarg.data(), T.Kernarg.data() + K.KernargBytes);
  for (const Kernel::Argument &A : K.Arguments)
    if (!A.Kind.starts_with("hidden_"))
      for (uint32_t Done = 0; Done < A.Size; Done += 8)
        std::memcpy(&T.Words.emplace_back(), &T.Arguments[A.Offset + Done],
                    std::min(A.Size - Done, 8U));
}

/// Nothing for an argument that the packet does not determine.
std::optional<uint64_t> expectedValueOf(std::string_view Kind, const Task &T) {
  if (Kind == "hidden_dynamic_lds_size")
    return T.Contents.Dispatch.group_segment_size - T.Kernel->Kernel->GroupBytes;
  uint32_t Axis = Kind.back() - 'x';
  if (Axis > 2)
    return std::nullopt;
  Kind.remove_suffix(1);
  uint32_t Group = groupOf(T)[Axis], Items = workItemsOf(T)[Axis];
  if (Kind == "hidden_block_count_")
    return Items / Group;
  if (Kind == "hidden_group_size_")
    return Group;
  if (Kind == "hidden_remainder_")
    return Items % Group;
  if (Kind == "hidden_global_offset_")
    return 0;
  return std::nullopt;
}

void checkHiddenArguments(const Task &T, const Kernel &K) {
  Dim3 Items = workItemsOf(T);
  uint32_t UsedDimensions = Items[2] > 1 ? 3 : Items[1] > 1 ? 2 : 1;
  for (const Kernel::Argument &A : K.Arguments) {
    if (!A.Kind.starts_with("hidden_") || A.Kind == "hidden_none" || A.Size > 8)
      continue;
    uint64_t Value = 0, Junk = 0;
    std::memcpy(&Value, &T.Arguments[A.Offset], A.Size);
    std::memset(&Junk, JunkByte, A.Size);
    std::optional<uint64_t> Expected = expectedValueOf(A.Kind, T);
    // Dimensions of size 1 may be counted or not.
    if (A.Kind == "hidden_grid_dims")
      Expected = std::clamp<uint64_t>(Value, UsedDimensions, T.Contents.Dispatch.setup);
    if (Expected && Value != *Expected)
      blame("H33", T, fmt::format("has {} = {}, and the packet says {}", A.Kind, Value, *Expected));
    else if (!Expected && Value == Junk)
      blame("H33", T, fmt::format("has left {} unwritten", A.Kind));
  }
}

} // namespace

void decodeDispatch(Driver &D, Task &T) {
  checkShape(T);
  uint64_t Object = T.Contents.Dispatch.kernel_object;
  auto Found = D.KernelsByAddress.find(Object);
  if (Found == D.KernelsByAddress.end() || !Found->second || !Found->second->Home->Frozen) {
    if (Found != D.KernelsByAddress.end())
      breach("H39", "a dispatch names a kernel whose executable is destroyed, or not frozen");
    throw Rejection{HSA_STATUS_ERROR_INVALID_CODE_OBJECT,
                    fmt::format("{:#x} is not the address of a kernel descriptor", Object)};
  }
  T.Kernel = Found->second;
  const Kernel &K = *T.Kernel->Kernel;
  if (&T.Kernel->Gpu != &T.Runner)
    blame("H43", T,
          fmt::format("is in a queue of device {}, but the kernel was loaded for device {}",
                      T.Runner.Device, T.Kernel->Gpu.Device));
  checkResources(T, K);
  readArguments(D, T, K);
  checkHiddenArguments(T, K);
  if (std::optional<Status> Injected = D.countCall(DispatchPseudoCall))
    throw Rejection{*Injected, fmt::format("FERRY_SIM_FAIL asked for '{}' to fail", K.Name)};
}

void recordDispatch(Task &T) {
  T.LaunchId = nextNumber(Numbered::Launch);
  Dim3 Group = groupOf(T), Grid = workItemsOf(T);
  for (uint32_t Axis = 0; Axis < 3; ++Axis)
    Grid[Axis] = (Grid[Axis] - 1) / Group[Axis] + 1;
  record().launch({"hsa", T.LaunchId, T.Thread, T.Home->Public.id, T.Runner.Device,
                   T.Kernel->Kernel->Name, Grid, Group, T.Words});
}

Launch launchOf(const Task &T) {
  const Kernel &K = *T.Kernel->Kernel;
  const hsa_kernel_dispatch_packet_t &P = T.Contents.Dispatch;
  Launch L = makeLaunch(T.Kernel->Code, *T.Kernel->Code->findKernel(K.Name),
                        {P, K.WaveSize, K.GroupBytes, K.UsesDynamicStack});
  L.Id = T.LaunchId;
  L.Name = K.Name;
  uint32_t Waves = (volume(groupOf(T)) - 1) / K.WaveSize + 1;
  L.MaxResidentBlocks =
      T.Runner.computeUnits() * std::min(Agent::WavesPerComputeUnit / Waves,
                                         GroupSegmentBytes / std::max(P.group_segment_size, 1U));
  return L;
}

void checkArgumentsAreUnchanged(const Driver &D, const Task &T) {
  if (T.Kernarg.Home && D.bufferAt(T.Kernarg.Bytes.Begin) &&
      std::memcmp(T.Kernarg.data(), T.Arguments.data(), T.Arguments.size()) != 0)
    blame("H32", T, "had its arguments changed before it was complete");
}

} // namespace ferry::sim::hsa

#include "runtime/launch/launch_states.h"

#include "runtime/launch/device.h"
#include "support/errors.h"
#include <ferry/device_abi.h>

namespace ferry {
namespace {

/// Only deferred regions that share a stream need more than one. Past this, they wait their turn.
constexpr size_t MostBuffersPerStream = 4;
/// Enough for the usual reduction, so that a buffer seldom has to grow.
constexpr size_t LeastReductionBytes = 250 << 10;

constexpr size_t aligned(size_t Bytes) {
  return (Bytes + plugin::AllocationAlignment - 1) & ~(plugin::AllocationAlignment - 1);
}

} // namespace

Expected<LaunchStates::Buffer *> LaunchStates::findIdle(Stream &On) {
  auto Oldest = std::ranges::min_element(Buffers, {}, &Buffer::LastUse);
  if (Oldest == Buffers.end() ||
      (!Ticket{&On, Oldest->LastUse}.done() && Buffers.size() < MostBuffersPerStream))
    return &Buffers.emplace_back();
  FERRY_TRY((Ticket{&On, Oldest->LastUse}.wait()));
  return &*Oldest;
}

Expected<LaunchStates::Buffer *> LaunchStates::take(Stream &On, size_t ReductionBytes) {
  Expected<Buffer *> Found = findIdle(On);
  if (!Found || ((*Found)->Ready && (*Found)->ReductionBytes >= ReductionBytes)) [[likely]]
    return Found;

  // The state comes first, then the overflow area, and the rest of the block is for reductions.
  Buffer &Idle = **Found;
  size_t OverflowBytes = On.device().settings().OverflowBytes;
  size_t OverflowAt = aligned(sizeof(abi::LaunchState));
  size_t ReductionAt = aligned(OverflowAt + OverflowBytes);
  if (!Idle.Memory.Address || Idle.ReductionBytes < ReductionBytes) {
    if (Idle.Memory.Address)
      On.free(std::exchange(Idle, {}).Memory);
    size_t Bytes = ReductionAt + std::max(ReductionBytes, LeastReductionBytes);
    Expected<Block> Memory = On.allocate(Bytes);
    if (!Memory)
      return Memory.takeError().context(format("allocating {} bytes of launch state", Bytes));
    Idle.Memory = *Memory;
    Idle.ReductionBytes = Memory->Bytes - ReductionAt;
  }

  abi::LaunchState Fresh{};
  Fresh.Environment.ReductionBuffer = Idle.Memory.Address + ReductionAt;
  Fresh.ReductionBytes = Idle.ReductionBytes;
  Fresh.Overflow = Idle.Memory.Address + OverflowAt;
  Fresh.OverflowBytes = OverflowBytes;
  FERRY_TRY(On.upload(Idle.Memory.Address, &Fresh, sizeof Fresh));
  Idle.Ready = true;
  return &Idle;
}

} // namespace ferry

#include "runtime/launch/launch_states.h"

#include "runtime/launch/device.h"
#include "support/errors.h"
#include <ferry/device_abi.h>

namespace ferry {
namespace {

/// Enough for the usual reduction, so that a buffer seldom has to grow.
constexpr size_t LeastReductionBytes = 250 << 10;
/// A buffer with more serves one launch, and then goes back to the heap for any thread to use.
constexpr size_t MostKeptReductionBytes = 4 << 20;

constexpr size_t aligned(size_t Bytes) {
  return (Bytes + plugin::AllocationAlignment - 1) & ~(plugin::AllocationAlignment - 1);
}

Block takeMemory(LaunchStates::Buffer &From) {
  From.Ready = false;
  From.ReductionBytes = 0;
  return std::exchange(From.Memory, {});
}

/// The state comes first, then the overflow area, and the rest of the block is for reductions.
Error prepare(Stream &On, LaunchStates::Buffer &Idle, size_t ReductionBytes) {
  size_t OverflowBytes = On.device().settings().OverflowBytes;
  size_t OverflowAt = aligned(sizeof(abi::LaunchState));
  size_t ReductionAt = aligned(OverflowAt + OverflowBytes);
  if (!Idle.Memory.Address || Idle.ReductionBytes < ReductionBytes) {
    if (Idle.Memory.Address)
      On.freeAfterTail(takeMemory(Idle));
    size_t Bytes = ReductionAt + std::max(ReductionBytes, LeastReductionBytes);
    Expected<Block> Memory = On.allocate(Bytes);
    if (!Memory)
      return Memory.takeError().context(format("allocating {} bytes of launch state", Bytes));
    Idle.Memory = *Memory;
    Idle.ReductionBytes = Memory->Bytes - ReductionAt;
  }

  abi::LaunchState Fresh{};
  Fresh.Environment.ReductionBuffer = Idle.reductions();
  Fresh.ReductionBytes = Idle.ReductionBytes;
  Fresh.Overflow = Idle.Memory.Address + OverflowAt;
  Fresh.OverflowBytes = OverflowBytes;
  return On.upload(Idle.Memory.Address, &Fresh, sizeof Fresh);
}

} // namespace

Expected<LaunchStates::Buffer *> LaunchStates::claim(Stream &On) {
  if (InheritsLast && Latest && Latest->LastUse.exchange(Taken) != Taken)
    return Latest;
  for (Backoff Wait;; Wait.pause()) {
    uint64_t Oldest = Taken;
    for (Buffer &Each : Buffers) {
      uint64_t LastUse = Each.LastUse.load(std::memory_order_relaxed);
      if (Ticket{&On, LastUse}.done() && Each.LastUse.compare_exchange_strong(LastUse, Taken))
        return &Each;
      Oldest = std::min(Oldest, LastUse);
    }
    if (Oldest != Taken)
      FERRY_TRY((Ticket{&On, Oldest}.wait()));
  }
}

Expected<LaunchStates::Buffer *> LaunchStates::take(Stream &On, size_t ReductionBytes) {
  if (Reserved) [[unlikely]]
    return std::exchange(Reserved, nullptr);
  Expected<Buffer *> Found = claim(On);
  if (!Found || ((*Found)->Ready && (*Found)->ReductionBytes >= ReductionBytes)) [[likely]]
    return Found;
  Error Failure = prepare(On, **Found, ReductionBytes);
  if (!Failure)
    return Found;
  giveBack(On, **Found, /*StaysReady=*/false);
  return Failure;
}

Error LaunchStates::reserve(Stream &On, size_t ReductionBytes) {
  Expected<Buffer *> Found = take(On, ReductionBytes);
  if (Found)
    Reserved = *Found;
  return Found.takeError();
}

void LaunchStates::giveBack(Stream &On, Buffer &Used, bool StaysReady) {
  Latest = &Used;
  Used.Ready = StaysReady;
  if (Used.ReductionBytes > MostKeptReductionBytes) [[unlikely]]
    On.freeAfterTail(takeMemory(Used));
  Used.LastUse.store(On.tail().Sequence, std::memory_order_release);
}

void LaunchStates::releaseIdle(uint64_t DoneThrough, StreamPool &Into) {
  for (Buffer &Each : Buffers) {
    uint64_t LastUse = Each.LastUse.load(std::memory_order_relaxed);
    if (LastUse > DoneThrough || !Each.LastUse.compare_exchange_strong(LastUse, Taken))
      continue;
    const Block Unused = takeMemory(Each);
    Each.LastUse.store(0, std::memory_order_release);
    if (Unused.Address)
      Into.giveBack(Unused);
  }
}

} // namespace ferry

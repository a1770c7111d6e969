// Reductions over a parallel region's threads, and over a launch's teams.
//
// Only clang's callbacks know the types and operators. A `List` points at the caller's private
// copies. The caller that gets 1 holds the result there, and updates the original variables.
#include "runtime/gpu/arithmetic.h"
#include "runtime/gpu/openmp/barrier.h"
#include "runtime/gpu/openmp/deposit.h"
#include "runtime/gpu/openmp/team.h"

using namespace ferry;
using namespace ferry::device;

namespace {

enum class ShuffleKind : int16_t {
  /// Every lane combines its value with the fetched one.
  FullWarp = 0,
  /// Lanes below the offset combine; the others take the fetched value.
  LeadingLanes = 1,
};

/// Fetches from lane + Offset. All of the region's lanes in a warp call it together.
using ShuffleFn = void (*)(void *List, int16_t Lane, int16_t Offset, ShuffleKind);
/// Moves the value of warp W's lane 0 to thread W. The whole region calls it.
using GatherWarpsFn = void (*)(void *List, int32_t Warps);
using RecordFn = void (*)(void *Records, int32_t Index, void *List);

struct RecordAccess {
  RecordFn Store, CombineIntoRecord, Load, CombineIntoList;
};

/// Leaves in lane 0 the combination of the first \p Holders lanes' values.
[[gnu::always_inline]] void reduceWarp(void *List, ShuffleFn Shuffle, uint32_t Holders) {
  if (Holders == gpu::warpSize()) {
    for (uint32_t Offset = gpu::warpSize() / 2; Offset > 0; Offset /= 2)
      Shuffle(List, 0, Offset, ShuffleKind::FullWarp);
    return;
  }
  for (; Holders > 1; Holders = divideCeil(Holders, 2U))
    Shuffle(List, laneId(), Holders / 2, ShuffleKind::LeadingLanes);
}

/// Leaves in thread 0 the combination of the first \p Holders threads' values. The whole outermost
/// region calls it.
[[gnu::always_inline]] void reduceThreads(void *List, ShuffleFn Shuffle, GatherWarpsFn GatherWarps,
                                          uint32_t Holders) {
  // Clang's callback between warps counts on their usual size.
  if (gpu::warpSize() == 1) {
    for (; Holders > 1; Holders = divideCeil(Holders, 2U))
      Shuffle(List, gpu::threadId(), Holders / 2, ShuffleKind::LeadingLanes);
    return;
  }
  gatherWarp(team().RegionSize);
  reduceWarp(List, Shuffle, lanesAmongFirst(Holders));
  if (Holders <= gpu::warpSize())
    return;
  const uint32_t Warps = divideCeil(Holders, gpu::warpSize());
  GatherWarps(List, Warps);
  gatherWarp(team().RegionSize); // That callback loops over volatile accesses.
  reduceWarp(List, Shuffle, lanesAmongFirst(Warps));
}

/// Puts the team's value into a record, and returns whether every other team has done so already.
/// One thread per team calls it.
[[gnu::always_inline]] bool deposit(const ReductionScratch &Scratch, RecordAccess Access,
                                    void *List) {
  const RecordClaim Record = claimRecord(Scratch);
  if (Record.IsEmpty)
    Access.Store(Scratch.Records, Record.Index, List);
  else
    Access.CombineIntoRecord(Scratch.Records, Record.Index, List);
  return finishDeposit(Scratch);
}

ReductionScratch teamsScratch(uint32_t CompiledCapacity) {
  return reductionScratch(*team().Launch, team().ReductionRecordBytes, CompiledCapacity);
}

/// Replaces the caller's value with the combination of its share of the records, if it has one.
[[gnu::always_inline]] void collect(const ReductionScratch &Scratch, RecordAccess Access,
                                    void *List, Place Collector) {
  const uint32_t Count = recordsInUse(Scratch);
  if (Collector.Id >= Count)
    return;
  Access.Load(Scratch.Records, Collector.Id, List);
  for (uint32_t Index = Collector.Id + Collector.Size; Index < Count; Index += Collector.Size)
    Access.CombineIntoList(Scratch.Records, Index, List);
}

/// Where each thread is a warp of its own, the region's threads stand in for the lanes.
uint32_t shuffleThroughMemory(uint32_t Value, uint32_t Offset) {
  constexpr uint32_t MostWarps = 32;
  FERRY_SHARED static uint32_t Values[MostWarps];
  const uint32_t Size = team().RegionSize;
  Values[gpu::threadId()] = Value;
  regionBarrier(Size);
  Value = Values[min(gpu::threadId() + Offset, Size - 1)];
  regionBarrier(Size);
  return Value;
}

uint32_t shuffleDown(uint32_t Value, uint32_t Offset) {
  if (gpu::warpSize() == 1)
    return shuffleThroughMemory(Value, Offset);
  // The team's size gives the mask: which lanes happen to be active says nothing.
  const uint32_t Lanes = lanesAmongFirst(team().RegionSize);
  const uint32_t Source = laneId() + Offset;
  return gpu::readLane(firstLanes(Lanes), Value, Source < Lanes ? Source : laneId());
}

} // namespace

extern "C" {

uint32_t __kmpc_shuffle_int32(uint32_t Value, int16_t Offset, int16_t /*Width*/) {
  return shuffleDown(Value, Offset);
}

uint64_t __kmpc_shuffle_int64(uint64_t Value, int16_t Offset, int16_t /*Width*/) {
  const uint64_t High = shuffleDown(Value >> 32, Offset);
  return High << 32 | shuffleDown(Value, Offset);
}

[[gnu::always_inline]] int32_t __kmpc_nvptx_parallel_reduce_nowait_v2(const Ident *,
                                                                      uint64_t /*Bytes*/,
                                                                      void *List, ShuffleFn Shuffle,
                                                                      GatherWarpsFn GatherWarps) {
  const Place Self = currentPlace();
  if (Self.Size > 1)
    reduceThreads(List, Shuffle, GatherWarps, Self.Size);
  return Self.Id == 0;
}

/// Clang only passes the result on to the teams reduction, which finds the buffer by itself.
void *__kmpc_reduction_get_fixed_buffer() { return nullptr; }

/// Each team deposits its value and leaves; the last one to do so combines them all.
[[gnu::always_inline]] int32_t __kmpc_nvptx_teams_reduce_nowait_v2(
    const Ident *, void * /*Buffer*/, uint32_t CompiledCapacity, uint64_t /*Bytes*/, void *List,
    ShuffleFn Shuffle, GatherWarpsFn GatherWarps, RecordFn Store, RecordFn CombineIntoRecord,
    RecordFn Load, RecordFn CombineIntoList) {
  const RecordAccess Access = {Store, CombineIntoRecord, Load, CombineIntoList};
  const ReductionScratch Scratch = teamsScratch(CompiledCapacity);
  if (team().ExecMode == Mode::Generic) {
    // The team has a single copy of the variables, so nobody can help.
    const bool IsLast = deposit(Scratch, Access, List);
    if (IsLast)
      collect(Scratch, Access, List, {.Id = 0, .Size = 1});
    return IsLast;
  }
  // Only the leader's list holds the team's value.
  if (gpu::threadId() == 0)
    team().FinishesReduction = deposit(Scratch, Access, List);
  gatherWarp(gpu::blockSize());
  gpu::alignedBarrier();
  if (!team().FinishesReduction)
    return 0;

  // The threads of the kernel's parallel region enter it once more, to share the work.
  const Place Self = {gpu::threadId(), team().RegionSize};
  if (Self.Id < Self.Size) {
    setLevel(1);
    collect(Scratch, Access, List, Self);
    reduceThreads(List, Shuffle, GatherWarps, min(Self.Size, recordsInUse(Scratch)));
    setLevel(0);
  }
  return Self.Id == 0;
}

void __kmpc_barrier(const Ident *, RegionHint);

/// The same for flang, whose teams reduce inside their parallel region. All of its members call.
[[gnu::always_inline]] int32_t __ferry_teams_reduce_in_region(
    const Ident *Where, void * /*Buffer*/, uint32_t CompiledCapacity, uint64_t /*Bytes*/,
    void *List, ShuffleFn Shuffle, GatherWarpsFn GatherWarps, RecordFn Store,
    RecordFn CombineIntoRecord, RecordFn Load, RecordFn CombineIntoList) {
  const RecordAccess Access = {Store, CombineIntoRecord, Load, CombineIntoList};
  const ReductionScratch Scratch = teamsScratch(CompiledCapacity);
  const Place Self = currentPlace();
  if (Self.Id == 0)
    team().FinishesReduction = deposit(Scratch, Access, List);
  __kmpc_barrier(Where, RegionHint::None);
  if (!team().FinishesReduction)
    return 0;
  collect(Scratch, Access, List, Self);
  if (Self.Size > 1)
    reduceThreads(List, Shuffle, GatherWarps, min(Self.Size, recordsInUse(Scratch)));
  return Self.Id == 0;
}

} // extern "C"

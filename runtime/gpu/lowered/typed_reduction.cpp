// The reductions of lowered kernels. A *record* holds one value of each of a reduction's variables.
// The link makes the functions that know its type, and inlining leaves it all in registers.
#include "runtime/gpu/arithmetic.h"
#include "runtime/gpu/openmp/deposit.h"
#include "runtime/gpu/openmp/team.h"

using namespace ferry;
using namespace ferry::device;

namespace {

using RecordFn = void (*)(void *Into, const void *From);
/// All lanes of a warp call it. Each gets the record of the lane \p Offset places up.
using ShuffleFn = void (*)(void *Into, const void *From, uint32_t Offset);

struct Reduction {
  /// The caller's record, and room for another.
  void *Own, *Spare;
  /// In the team's shared memory: a record for each warp.
  char *Partials;
  uint32_t Bytes;
  RecordFn Copy, Combine;
  ShuffleFn Shuffle;

  /// Leaves in lane 0 what the warp has of the first \p Holders threads' values.
  [[gnu::always_inline]] void reduceAnyWarp(uint32_t Holders) const {
    const int32_t HoldersFromHere = Holders - gpu::threadId();
#pragma nounroll
    for (int32_t Offset = gpu::warpSize() / 2; Offset > 0; Offset /= 2) {
      Shuffle(Spare, Own, Offset);
      if (Offset < HoldersFromHere)
        Combine(Own, Spare);
    }
  }

  /// The same where all lanes have one.
  [[gnu::always_inline]] void reduceFullWarp() const {
    for (uint32_t Offset = gpu::warpSize() / 2; Offset > 0; Offset /= 2) {
      Shuffle(Spare, Own, Offset);
      Combine(Own, Spare);
    }
  }

  /// Leaves each warp's value in Partials. The whole team calls it.
  [[gnu::always_inline]] void publish() const {
    if (laneId() == 0)
      Copy(Partials + gpu::threadId() / gpu::warpSize() * Bytes, Own);
    gpu::alignedBarrier();
  }

  /// After publish(): makes the team's total the caller's record.
  [[gnu::always_inline]] void fold(uint32_t Holders) const {
    Copy(Own, Partials);
#pragma nounroll
    for (uint32_t Warp = 1; Warp * gpu::warpSize() < Holders; ++Warp)
      Combine(Own, Partials + Warp * Bytes);
  }

  /// The same without a loop.
  [[gnu::always_inline]] void foldUsualTeam() const {
    Copy(Own, Partials);
    for (uint32_t Warp = 1; Warp * gpu::warpSize() < abi::UsualTeamSize; ++Warp)
      Combine(Own, Partials + Warp * Bytes);
  }

  [[gnu::always_inline]] char *record(const ReductionScratch &Scratch, uint32_t Index) const {
    return static_cast<char *>(Scratch.Records) + Index * Bytes;
  }

  [[gnu::always_inline]] bool deposit(const ReductionScratch &Scratch) const {
    const RecordClaim Claim = claimRecord(Scratch);
    if (!Claim.IsEmpty)
      Combine(Own, record(Scratch, Claim.Index));
    Copy(record(Scratch, Claim.Index), Own);
    return finishDeposit(Scratch);
  }

  /// Deals the teams' records to the first \p Holders threads. One warp reads them all, so each
  /// lane has two small ones on their way at once.
  [[gnu::always_inline]] void collect(const ReductionScratch &Scratch, uint32_t Holders) const {
    constexpr uint32_t SmallBytes = 16, MostAtOnce = 2;
    const uint32_t Count = recordsInUse(Scratch), AtOnce = Bytes <= SmallBytes ? MostAtOnce : 1;
    Copy(Own, record(Scratch, min(gpu::threadId(), Count - 1)));
#pragma nounroll
    for (uint32_t Next = gpu::threadId() + Holders; Next < Count; Next += AtOnce * Holders) {
      alignas(SmallBytes) char Ahead[MostAtOnce][SmallBytes];
      for (uint32_t I = 1; I < AtOnce; ++I)
        Copy(Ahead[I], record(Scratch, min(Next + I * Holders, Count - 1)));
      Combine(Own, record(Scratch, Next));
      for (uint32_t I = 1; I < AtOnce; ++I)
        if (Next + I * Holders < Count)
          Combine(Own, Ahead[I]);
    }
  }
};

} // namespace

// Passed one by one, the functions are known as soon as the call is inlined.
#define FERRY_REDUCTION_PARAMETERS                                                                 \
  void *Own, void *Spare, char *Partials, uint32_t Bytes, RecordFn Copy, RecordFn Combine,         \
      ShuffleFn Shuffle
#define FERRY_REDUCTION                                                                            \
  Reduction { Own, Spare, Partials, Bytes, Copy, Combine, Shuffle }

extern "C" {

[[gnu::always_inline]] uint32_t __ferry_shuffle_down(uint32_t Value, uint32_t Offset) {
  return gpu::readLaneAbove(Value, Offset);
}

[[gnu::always_inline]] void __ferry_publish(FERRY_REDUCTION_PARAMETERS, uint32_t Holders) {
  const Reduction Values = FERRY_REDUCTION;
  if (Holders % gpu::warpSize() == 0) [[likely]]
    Values.reduceFullWarp();
  else
    Values.reduceAnyWarp(Holders);
  Values.publish();
}

[[gnu::always_inline]] void __ferry_fold(FERRY_REDUCTION_PARAMETERS, uint32_t Holders) {
  if (Holders == abi::UsualTeamSize) [[likely]]
    FERRY_REDUCTION.foldUsualTeam();
  else
    FERRY_REDUCTION.fold(Holders);
}

/// All \p Threads of each team call it, and the first \p Holders have a value. The one thread of
/// the launch that gets true has the total.
[[gnu::always_inline]] bool __ferry_reduce_teams(FERRY_REDUCTION_PARAMETERS, uint32_t Holders,
                                                 uint32_t Threads, abi::LaunchEnvironment *Launch,
                                                 uint32_t CompiledCapacity) {
  const Reduction Values = FERRY_REDUCTION;
  const bool IsLeader = gpu::threadId() == 0;
  Values.reduceAnyWarp(Holders);
  Values.publish();
  if (gpu::threadId() >= gpu::warpSize())
    return false;
  const ReductionScratch Scratch = reductionScratch(*Launch, Bytes, CompiledCapacity);
  bool IsLastTeam = false;
  if (IsLeader) {
    Values.fold(Holders);
    IsLastTeam = Values.deposit(Scratch);
  }
  if (!gpu::anyLane(IsLastTeam))
    return false;
  const uint32_t Lanes = min(Threads, gpu::warpSize());
  Values.collect(Scratch, Lanes);
  Values.reduceAnyWarp(min(Lanes, recordsInUse(Scratch)));
  return IsLeader;
}

} // extern "C"

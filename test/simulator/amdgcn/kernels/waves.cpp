// Kernels whose results, or whose failure, come from a wave's one program counter.
#include "test/simulator/kernels/kernel.h"

using Mask = unsigned long;

static Mask active() { return __gpu_lane_mask(); }
[[gnu::noinline]] static void noteActive(Mask *Where) { Where[thread()] = active(); }
[[gnu::noinline]] static void noteActiveAndOne(Mask *Where) { Where[thread()] = active() + 1; }

/// Each row of Masks has 64 entries.
KERNEL masks(Mask *Masks) {
  if (thread() % 2)
    noteActive(Masks);
  else
    Masks[thread()] = active();
  noteActive(Masks + 64);
  void (*const Targets[])(Mask *) = {noteActive, noteActiveAndOne};
  opaque(Targets)[thread() % 2](Masks + 128);
  if (thread() >= 8)
    return;
  noteActive(Masks + 192);
}

/// A lane takes part in as many iterations as its number says, and votes in every other one.
KERNEL masksInLoop(Mask *Masks, Mask *After) {
  for (unsigned Round = 0; Round < thread(); ++Round)
    if ((thread() + Round) % 2)
      Masks[64 * Round + thread()] = active();
  After[thread()] = active();
}

/// Each lane adds up the masks that it sees on a path that its own random \p Choices decide.
KERNEL masksOnRandomPaths(Mask *Sums, const unsigned *Choices) {
  unsigned Bits = Choices[thread()];
  auto Choose = [&] { return (Bits = Bits >> 1 | Bits << 31) & 1; };
  Mask Sum = 0;
  for (int Outer = 0; Outer < 4; ++Outer) {
    for (int Inner = 0; Inner < 3 && Choose(); ++Inner) {
      if (Choose())
        Sum += 3 * active();
      Sum += 5 * active();
    }
    if (bool Tired = Choose(); Tired && Choose())
      break;
    Sum += 7 * active();
  }
  Sums[thread()] = Sum + active();
}

KERNEL loopWithTwoEntries(int *Count, Mask *After) {
  int Left = static_cast<int>(thread());
  if (Left % 2)
    goto Middle;
  while (Left > 0) {
    atomicAdd(Count, 1);
    --Left;
  Middle:
    atomicAdd(Count + 1, 1);
    --Left;
  }
  After[thread()] = active();
}

[[gnu::noinline]] static void descend(Mask *Masks, unsigned Depth) {
  if (Depth < thread() % 4)
    descend(Masks, Depth + 1);
  Masks[64 * Depth + thread()] = active();
}

KERNEL masksInRecursion(Mask *Masks) { descend(Masks, 0); }

KERNEL crossLanes(int *Result) {
  int *Own = Result + 8 * thread();
  const int Value = 100 + static_cast<int>(thread()), Lane = static_cast<int>(thread());
  if (Lane < 3)
    return;
  Own[0] = __builtin_amdgcn_readfirstlane(Value);
  Own[1] = __builtin_amdgcn_readlane(Value, 7);
  Own[2] = __builtin_amdgcn_readlane(Value, 1);
  Own[3] = __builtin_amdgcn_ds_bpermute(4 * (Lane + 1), Value);
  Own[4] = __builtin_amdgcn_ds_permute(4 * (Lane + 1), Value);
  Mask Thirds = __gpu_ballot(~0UL, Lane % 3 == 0);
  Own[5] = __builtin_amdgcn_mbcnt_hi(Thirds >> 32, __builtin_amdgcn_mbcnt_lo(Thirds, 0));
}

/// Only one lane waits, and the rest read what it waited for.
KERNEL waitForAnotherWave(int *Flag, int *Data, int *Seen) {
  if (thread() == __gpu_num_lanes()) {
    *Data = 42;
    atomicStore(Flag, 1);
  }
  if (thread() == 0)
    while (!atomicLoad(Flag))
      __gpu_thread_suspend();
  if (thread() < __gpu_num_lanes())
    Seen[thread()] = *Data;
}

KERNEL rotateThroughLds(int *Result) {
  SHARED int Slots[64];
  Slots[thread()] = thread();
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
  Result[thread()] = Slots[(thread() + 1) % __gpu_num_lanes()];
}

static void increment(int *Lock, int *Total) {
  while (__atomic_exchange_n(Lock, 1, __ATOMIC_ACQUIRE))
    __gpu_thread_suspend();
  *opaque(Total) += 1;
  atomicStore(Lock, 0);
}

KERNEL lockInEveryLane(int *Lock, int *Total) { increment(Lock, Total); }

KERNEL lockLaneByLane(int *Lock, int *Total) {
  for (unsigned Turn = 0; Turn < __gpu_num_lanes(); ++Turn) {
    if (Turn == __gpu_lane_id())
      increment(Lock, Total);
    __builtin_amdgcn_wave_barrier();
  }
}

KERNEL signalThenWait(int *Flag) {
  if (thread() == 0)
    atomicStore(Flag, 1);
  else
    while (!atomicLoad(Flag))
      ;
}

KERNEL waitThenSignal(int *Flag) {
  if (thread() != 0)
    while (!atomicLoad(Flag))
      ;
  else
    atomicStore(Flag, 1);
}

KERNEL followAnEndlessSpin(const int *Flag) {
  while (!__gpu_ballot(~0UL, thread() == 0 && atomicLoad(Flag)))
    ;
}

/// Lane 0 of the first wave passes a barrier for all of it, while the rest wait further on.
KERNEL barrierOfOneLane(int *Data, int *Seen) {
  if (thread() == __gpu_num_lanes())
    *Data = 42;
  if (thread() == 0 || thread() >= __gpu_num_lanes())
    __gpu_sync_threads();
  Seen[thread()] = *opaque(Data);
}

[[gnu::noinline]] static void meet(int *Word) {
  atomicAdd(Word, 1);
  __gpu_sync_threads();
}

KERNEL barrierOnBothSides(int *Words) {
  if (thread() % 2) {
    meet(Words);
  } else {
    __gpu_sync_threads();
    Words[1] = 1;
  }
}

/// The threads from \p Survivors on end.
KERNEL endWaves(int *Arrivals, int *Seen, unsigned Survivors) {
  atomicAdd(Arrivals, 1);
  if (thread() >= Survivors)
    __builtin_amdgcn_endpgm();
  __gpu_sync_threads();
  Seen[thread()] = atomicLoad(Arrivals);
}
